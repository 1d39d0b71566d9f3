//! What a catalogue costs to hold, which its mod is charged.

use prost::Message;

use outrigger_proto::MAX_FOLD_GROWTH;
use outrigger_proto::v1;

use super::{Catalogue, LinkedSet, Schematic, Tally};

/// The smallest block that an allocator hands out.
const BLOCK: usize = 32;
/// A node of a reward's map, which holds five currencies or more.
const REWARD_NODE: usize = 420;
/// For each entry: its place in its category, in both search indexes, and its found flag.
const INDEXES_PER_ENTRY: usize = 4 + 2 * 8 + 1;

impl Catalogue {
    /// No less than the bytes that a game holds for it, with the indexes that
    /// the progression kit adds. The sidecar's own copy is smaller.
    pub fn memory_bytes(&self) -> usize {
        let searched = [&self.entries.names, &self.entries.descriptions].map(|texts| {
            let text = texts.joined();
            let wide = text.bytes().filter(|byte| !byte.is_ascii()).count();
            text.len() + wide * (MAX_FOLD_GROWTH - 1) + self.entries.len()
        });
        let tally = |tally: &Tally| match tally {
            Tally::Sets(targets) => position_lists(targets),
            Tally::Entries(targets) => size_of_val(&targets[..]),
            Tally::Statistic(_) => 0,
        };
        let set = |set: &LinkedSet| {
            4 * (set.members.capacity() + set.legendaries.capacity()) + position_lists(&set.quests)
        };
        let schematic = |schematic: &Option<Schematic>| {
            let materials = schematic.as_ref().map_or(&[][..], |it| &it.materials);
            items(materials, 1, |material| material.block.len())
        };
        self.entries.memory_bytes()
            + self.ids.memory_bytes()
            + searched.iter().sum::<usize>()
            + self.entries.len() * INDEXES_PER_ENTRY
            + items(&self.sets, 6, set)
            + items(&self.tallies, 1, tally)
            + items(&self.schematics, 2, schematic)
            + declared_bytes(&self.declared)
    }
}

/// The texts are counted once, as they are encoded, and each allocation as a block more.
fn declared_bytes(declared: &v1::CatalogueDeclaration) -> usize {
    let reward = |currencies: usize| currencies.div_ceil(5) * REWARD_NODE + currencies * BLOCK;
    let steps = |steps: &[v1::RewardStep]| items(steps, 0, |step| reward(step.reward.len()));
    let set = |set: &v1::SetDeclaration| {
        steps(&set.milestones)
            + items(&set.quests, 4, |quest| reward(quest.reward.len()))
            + set.unlock.as_ref().map_or(0, |it| flat(&it.sets, 2))
    };
    declared.encoded_len()
        + flat(&declared.currencies, 2)
        + flat(&declared.categories, 4)
        + items(&declared.sets, 5, set)
        + items(&declared.long_quests, 5, |quest| steps(&quest.tiers))
        + flat(&declared.feats, 5)
        + flat(&declared.statistics, 4)
        + items(&declared.skills, 4, |it| flat(&it.levels, 0))
        + flat(&declared.aptitudes, 3)
        + items(&declared.recipes, 4, |it| flat(&it.ingredients, 1))
        + items(&declared.plans, 4, |it| flat(&it.materials, 1))
        + items(&declared.maps, 3, |it| flat(&it.markers, 2))
        + items(&declared.moments, 3, |it| flat(&it.entries, 1))
}

fn position_lists(lists: &[Vec<u32>]) -> usize {
    items(lists, 1, |list| size_of_val(&list[..]))
}

/// A list whose items each have some allocations, and more within.
fn items<T>(list: &[T], allocations: usize, within: impl Fn(&T) -> usize) -> usize {
    flat(list, allocations) + list.iter().map(within).sum::<usize>()
}

fn flat<T>(list: &[T], allocations: usize) -> usize {
    size_of_val(list) + list.len() * allocations * BLOCK
}
