//! How far a player is with a catalogue's sets and quests.

use std::collections::BTreeMap;

use outrigger_proto::v1::{self, QuestState};
use outrigger_proto_progression::{Tally, milestone_id, tier_id};

use super::fact::{Counter, Mark};
use super::progress::Scope;

/// Which sets are open to a player. The view has no bearing on it.
pub(super) struct Standing<'a> {
    pub scope: Scope<'a>,
    /// Discoveries in this catalogue, legendaries aside.
    pub discovered: u32,
    pub unlocked: Vec<bool>,
}

/// Something to claim: a quest, a milestone or a tier.
pub(super) struct Goal<'a> {
    /// `<set>/<quest>`.
    pub id: String,
    pub title: &'a str,
    pub progress: u32,
    pub total: u32,
    pub reward: &'a BTreeMap<String, u32>,
}

impl<'a> Standing<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let catalogue = &scope.indexed.catalogue;
        let mut standing = Self {
            scope,
            discovered: scope.discovered(),
            unlocked: vec![false; catalogue.sets().len()],
        };
        for &set in catalogue.unlock_order() {
            let mut awaited = catalogue.sets()[set].after.iter();
            standing.unlocked[set] = standing.discovered >= standing.discoveries_needed(set)
                && awaited.all(|&other| standing.is_complete(other));
        }
        standing
    }

    pub fn discoveries_needed(&self, set: usize) -> u32 {
        let unlock = self.scope.declared().sets[set].unlock.as_ref();
        unlock.map_or(0, v1::UnlockCondition::discovered)
    }

    /// A locked set is never complete, or what waits for it would tell its contents.
    pub fn is_complete(&self, set: usize) -> bool {
        self.unlocked[set] && self.has_all(&self.scope.indexed.catalogue.sets()[set].members)
    }

    /// Whether the viewer may see more of a set than its unlock condition.
    pub fn shows(&self, set: usize) -> bool {
        self.scope.sees_all || self.unlocked[set]
    }

    /// Members found, and members in all.
    pub fn collected(&self, set: usize) -> (u32, u32) {
        let members = &self.scope.indexed.catalogue.sets()[set].members;
        (self.scope.ledger.found_among(members), members.len() as u32)
    }

    pub fn milestones(&self, set: usize) -> Vec<Goal<'a>> {
        let declared = &self.scope.declared().sets[set];
        let (found, _) = self.collected(set);
        steps(&declared.id, &declared.milestones, milestone_id, found)
    }

    pub fn quests(&self, set: usize) -> Vec<Goal<'a>> {
        let declared = &self.scope.declared().sets[set];
        let targets = &self.scope.indexed.catalogue.sets()[set].quests;
        let quests = declared.quests.iter().zip(targets);
        quests
            .map(|(quest, targets)| Goal {
                id: format!("{}/{}", declared.id, quest.id),
                title: &quest.title,
                progress: self.scope.ledger.found_among(targets),
                total: targets.len() as u32,
                reward: &quest.reward,
            })
            .collect()
    }

    pub fn tiers(&self, long_quest: usize) -> Vec<Goal<'a>> {
        let (declared, ledger) = (self.scope.declared(), self.scope.ledger);
        let count = match &self.scope.indexed.catalogue.tallies()[long_quest] {
            Tally::Sets(targets) => {
                let sets = targets.iter().zip(&self.unlocked);
                sets.filter(|&(targets, &open)| {
                    open && !targets.is_empty() && self.has_all(targets)
                })
                .count() as u32
            }
            Tally::Entries(targets) => ledger.found_among(targets),
            Tally::Statistic(statistic) => {
                let value = ledger.value(Counter::Statistic, &declared.statistics[*statistic].id);
                u32::try_from(value).unwrap_or(u32::MAX)
            }
        };
        let quest = &declared.long_quests[long_quest];
        steps(&quest.id, &quest.tiers, tier_id, count)
    }

    /// A claim stands even if an upgrade has since made the goal longer.
    pub fn state(&self, goal: &Goal) -> QuestState {
        if self.scope.ledger.has(Mark::Claim, &goal.id) {
            QuestState::Claimed
        } else if goal.progress >= goal.total {
            QuestState::Reached
        } else {
            QuestState::Open
        }
    }

    fn has_all(&self, entries: &[u32]) -> bool {
        let found = |&entry: &u32| self.scope.ledger.has_found(entry as usize);
        entries.iter().all(found)
    }
}

fn steps<'a>(
    parent: &str,
    steps: &'a [v1::RewardStep],
    id: fn(&v1::RewardStep) -> String,
    count: u32,
) -> Vec<Goal<'a>> {
    let goal = |step: &'a v1::RewardStep| Goal {
        id: format!("{parent}/{}", id(step)),
        title: "",
        progress: count.min(step.count),
        total: step.count,
        reward: &step.reward,
    };
    steps.iter().map(goal).collect()
}
