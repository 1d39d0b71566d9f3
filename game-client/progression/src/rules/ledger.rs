//! A player's progress in one catalogue, present or not.

use std::collections::{BTreeMap, HashMap};

use outrigger_proto_progression::{List, TextSet};

use super::IndexedCatalogue;
use super::fact::{Cell, Choice, Counter, Mark};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    marks: [Marks; Mark::COUNT],
    pub counters: [HashMap<String, u64>; Counter::COUNT],
    pub trails: HashMap<String, Trail>,
    pub choices: HashMap<String, Choice>,
    /// Every mark, oldest first once the record is loaded.
    pub history: Vec<Happening>,
    /// The state version of the last change that bears on its quests.
    pub changed_at: u64,
    /// The discoveries again, by position in the present catalogue. With this
    /// every total is cheap enough to count when asked, so none can go stale.
    found: Vec<bool>,
}

/// The ids that have one kind of mark, and when each got it.
#[derive(Debug, Default)]
struct Marks {
    ids: TextSet,
    times_ms: Vec<i64>,
}

/// A mark in the history.
#[derive(Clone, Copy, Debug)]
pub(super) struct Happening {
    /// Its place among the marks of every catalogue.
    pub order: u64,
    pub mark: Mark,
    position: u32,
}

/// Where a player has been on one map.
#[derive(Debug, Default)]
pub(super) struct Trail {
    pub colors: BTreeMap<Cell, String>,
    pub position: Option<Cell>,
}

impl Ledger {
    pub fn mark(&mut self, mark: Mark, id: &str, at_ms: i64, order: u64) {
        let marks = &mut self.marks[mark as usize];
        if let (position, true) = marks.ids.insert(id) {
            marks.times_ms.push(at_ms);
            self.history.push(Happening {
                order,
                mark,
                position: position as u32,
            });
        }
    }

    /// Finds the discoveries in a catalogue that is new or has changed.
    pub fn index(&mut self, indexed: &IndexedCatalogue) {
        self.found.clear();
        for id in self.marks[Mark::Entry as usize].ids.iter() {
            set_found(&mut self.found, indexed, id);
        }
    }

    pub fn index_entry(&mut self, indexed: &IndexedCatalogue, id: &str) {
        set_found(&mut self.found, indexed, id);
    }

    /// What a happening is about, and when it was.
    pub fn recall(&self, happening: Happening) -> (&str, i64) {
        let marks = &self.marks[happening.mark as usize];
        let position = happening.position as usize;
        (marks.ids.get(position), marks.times_ms[position])
    }

    pub fn marked_at(&self, mark: Mark, id: &str) -> Option<i64> {
        let marks = &self.marks[mark as usize];
        Some(marks.times_ms[marks.ids.position(id)?])
    }

    pub fn has(&self, mark: Mark, id: &str) -> bool {
        self.marked_at(mark, id).is_some()
    }

    pub fn value(&self, counter: Counter, id: &str) -> u64 {
        let value = self.counters[counter as usize].get(id);
        value.copied().unwrap_or(0)
    }

    pub fn has_explored(&self, map: &str, cell: Cell) -> bool {
        let trail = self.trails.get(map);
        trail.is_some_and(|trail| trail.colors.contains_key(&cell))
    }

    pub fn has_found(&self, entry: usize) -> bool {
        self.found.get(entry) == Some(&true)
    }

    /// How many of these entries are discovered.
    pub fn found_among(&self, entries: &[u32]) -> u32 {
        let found = |&entry: &u32| u32::from(self.has_found(entry as usize));
        entries.iter().map(found).sum()
    }

    /// Its marks, counters and explored cells.
    pub fn size(&self) -> usize {
        let cells = self.trails.values().map(|trail| trail.colors.len());
        let counters = self.counters.iter().map(HashMap::len);
        self.history.len() + cells.chain(counters).sum::<usize>()
    }
}

fn set_found(found: &mut Vec<bool>, indexed: &IndexedCatalogue, id: &str) {
    if let Some(entry) = indexed.catalogue.position(List::Entries, id) {
        found.resize(indexed.catalogue.entries().len(), false);
        found[entry] = true;
    }
}
