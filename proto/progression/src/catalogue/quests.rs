//! The checks of sets, quests, milestones and long quests.

use std::collections::{BTreeMap, HashSet};

use outrigger_proto::check::{Refusal, quote};
use outrigger_proto::v1::{self, Rarity, long_quest_condition::Kind};

use super::{Entries, Ids, List, check_rising, each};

/// The most members of all the sets of one catalogue together.
const MAX_SET_MEMBERS: usize = 1_000_000;

/// The fewest members that make a quest.
const QUEST_MEMBERS: usize = 3;

/// A set's members as positions among the entries, in rising order.
#[derive(Debug)]
pub struct LinkedSet {
    /// The members that count, so none that is legendary.
    pub members: Vec<u32>,
    /// The legendary members.
    pub legendaries: Vec<u32>,
    /// The members that each quest asks for.
    pub quests: Vec<Vec<u32>>,
    /// The sets that must be complete before it opens.
    pub after: Vec<usize>,
}

/// What a long quest counts.
#[derive(Debug)]
pub enum Tally {
    /// Sets in which these members are all found: one list for each set.
    Sets(Vec<Vec<u32>>),
    /// Those of these entries that are found.
    Entries(Vec<u32>),
    /// The value of this statistic.
    Statistic(usize),
}

/// The id under which a set's milestone is claimed.
pub fn milestone_id(milestone: &v1::RewardStep) -> String {
    format!("milestone-{}", milestone.count)
}

/// The id under which a long quest's tier is claimed.
pub fn tier_id(tier: &v1::RewardStep) -> String {
    format!("tier-{}", tier.count)
}

pub(super) fn link_sets(
    declared: &v1::CatalogueDeclaration,
    entries: &Entries,
    ids: &Ids,
) -> Result<Vec<LinkedSet>, Refusal> {
    let members: usize = declared.sets.iter().map(|set| set.members.len()).sum();
    if members > MAX_SET_MEMBERS {
        let problem =
            format!("must have at most {MAX_SET_MEMBERS} members together, got {members}");
        return Err(Refusal::new("sets", problem));
    }
    each("sets", &declared.sets, |set| link_set(set, entries, ids))
}

fn link_set(set: &v1::SetDeclaration, entries: &Entries, ids: &Ids) -> Result<LinkedSet, Refusal> {
    let mut seen = HashSet::with_capacity(set.members.len());
    let mut all = each("members", &set.members, |id| {
        let entry = ids.field("", List::Entries, id)?;
        if !seen.insert(entry) {
            let problem = format!("must be in the set once, got {} again", quote(id));
            return Err(Refusal::new("", problem));
        }
        Ok(entry as u32)
    })?;
    all.sort_unstable();
    let (legendaries, members): (Vec<u32>, Vec<u32>) =
        all.iter().partition(|&&entry| entries.is_legendary(entry));

    let mut claimed_as: HashSet<String> = set.milestones.iter().map(milestone_id).collect();
    let quests = each("quests", &set.quests, |quest| {
        if !claimed_as.insert(quest.id.clone()) {
            let problem = format!("must be unique in its set, got {} again", quote(&quest.id));
            return Err(coded("id", "duplicate-quest", problem));
        }
        let criterion = quest.criterion.clone().unwrap_or_default();
        let targets = link_targets(&criterion, &members, &legendaries, entries, ids)
            .map_err(|error| error.within("criterion"))?;
        check_reward(&quest.reward, ids)?;
        Ok(targets)
    })?;
    check_steps("milestones", &set.milestones, ids)?;
    each("milestones", &set.milestones, |milestone| {
        let (count, most) = (milestone.count as usize, members.len());
        if count <= most {
            return Ok(());
        }
        let problem = format!("must be at most the {most} members that count, got {count}");
        Err(Refusal::new("count", problem))
    })?;

    let awaited = set.unlock.as_ref().map_or(&[][..], |unlock| &unlock.sets);
    let after = each("unlock.sets", awaited, |id| ids.field("", List::Sets, id))?;
    Ok(LinkedSet {
        members,
        legendaries,
        quests,
        after,
    })
}

/// The members that a quest asks for, if they are enough.
fn link_targets(
    criterion: &v1::Criterion,
    members: &[u32],
    legendaries: &[u32],
    entries: &Entries,
    ids: &Ids,
) -> Result<Vec<u32>, Refusal> {
    check_criterion(criterion, ids)?;
    let targets = entries.matching(criterion, members, ids);
    if targets.is_empty() && !entries.matching(criterion, legendaries, ids).is_empty() {
        return Err(legendary_only());
    }
    if targets.len() < QUEST_MEMBERS {
        let problem = format!(
            "must match at least {QUEST_MEMBERS} members that are not legendary, got {}",
            targets.len()
        );
        return Err(coded("", "quest-too-small", problem));
    }
    Ok(targets)
}

pub(super) fn link_long_quest(
    quest: &v1::LongQuestDeclaration,
    entries: &Entries,
    ids: &Ids,
    sets: &[LinkedSet],
) -> Result<Tally, Refusal> {
    if ids.position(List::Sets, &quest.id).is_some() {
        let problem = format!("must differ from every set's id, got {}", quote(&quest.id));
        return Err(coded("id", "duplicate-quest", problem));
    }
    let condition = quest.condition.as_ref().and_then(|it| it.kind.as_ref());
    let tally =
        link_condition(condition, entries, ids, sets).map_err(|error| error.within("condition"))?;
    check_steps("tiers", &quest.tiers, ids)?;
    Ok(tally)
}

fn link_condition(
    condition: Option<&Kind>,
    entries: &Entries,
    ids: &Ids,
    sets: &[LinkedSet],
) -> Result<Tally, Refusal> {
    match condition {
        Some(Kind::Sets(criterion)) => {
            check_criterion(criterion, ids)?;
            let targets = |set: &LinkedSet| entries.matching(criterion, &set.members, ids);
            Ok(Tally::Sets(sets.iter().map(targets).collect()))
        }
        Some(Kind::Entries(criterion)) => {
            check_criterion(criterion, ids)?;
            let counted: Vec<u32> = (0..entries.len() as u32)
                .filter(|&entry| !entries.is_legendary(entry))
                .collect();
            Ok(Tally::Entries(entries.matching(criterion, &counted, ids)))
        }
        Some(Kind::Statistic(statistic)) => ids
            .field("id", List::Statistics, &statistic.id)
            .map(Tally::Statistic),
        _ => Err(Refusal::new("", "is required, got nothing")),
    }
}

/// The sets, each after those that it waits for, unless some wait in a circle.
pub(super) fn unlock_order(
    declared: &v1::CatalogueDeclaration,
    sets: &[LinkedSet],
) -> Result<Vec<usize>, Refusal> {
    let mut waiting: Vec<usize> = sets.iter().map(|set| set.after.len()).collect();
    let mut followers = vec![Vec::new(); sets.len()];
    for (set, linked) in sets.iter().enumerate() {
        for &awaited in &linked.after {
            followers[awaited].push(set);
        }
    }
    let mut ready: Vec<usize> = (0..sets.len()).filter(|&set| waiting[set] == 0).collect();
    let mut order = Vec::with_capacity(sets.len());
    while let Some(set) = ready.pop() {
        order.push(set);
        for &follower in &followers[set] {
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(follower);
            }
        }
    }
    let Some(stuck) = waiting.iter().position(|&count| count > 0) else {
        return Ok(order);
    };
    // A stuck set may only stand behind a circle. This many steps end inside it.
    let blocker = |&set: &usize| sets[set].after.iter().copied().find(|&it| waiting[it] > 0);
    let walk = std::iter::successors(Some(stuck), blocker);
    let circling = walk.take(sets.len()).last().unwrap_or(stuck);
    let id = quote(&declared.sets[circling].id);
    let problem = format!("must not lead back to this set, got a circle through {id}");
    Err(coded("unlock.sets", "cyclic-unlock", problem)
        .at(circling)
        .within("sets"))
}

fn check_criterion(criterion: &v1::Criterion, ids: &Ids) -> Result<(), Refusal> {
    if let Some(category) = &criterion.category {
        ids.field("category", List::Categories, category)?;
    }
    if criterion.rarity() == Rarity::Legendary {
        return Err(legendary_only());
    }
    Ok(())
}

fn check_steps(name: &str, steps: &[v1::RewardStep], ids: &Ids) -> Result<(), Refusal> {
    let mut before = 0;
    each(name, steps, |step| {
        check_rising("count", step.count.into(), &mut before)?;
        check_reward(&step.reward, ids)
    })
    .map(drop)
}

fn check_reward(reward: &BTreeMap<String, u32>, ids: &Ids) -> Result<(), Refusal> {
    for currency in reward.keys() {
        ids.field(&format!("reward.{currency}"), List::Currencies, currency)?;
    }
    if reward.values().all(|&amount| amount == 0) {
        let problem = "must pay at least 1 of a currency, got nothing";
        return Err(coded("reward", "quest-without-reward", problem.to_owned()));
    }
    Ok(())
}

fn legendary_only() -> Refusal {
    let problem = "must not aim at legendary entries alone, because they never count";
    coded("", "legendary-only-quest", problem.to_owned())
}

/// A refusal that ends with a code for scripts to match.
fn coded(path: &str, code: &str, problem: String) -> Refusal {
    Refusal::new(path, format!("{problem} [{code}]"))
}
