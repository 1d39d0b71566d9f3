//! One player's facts, arranged for reading.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::fact::{Fact, Mark, Profile, Receipt};
use super::ledger::{Ledger, Trail};
use super::{Catalogues, IndexedCatalogue};

/// Everything that is known of a player.
#[derive(Debug, Default)]
pub struct Record {
    pub profile: Profile,
    pub state_version: u64,
    pub(super) pinned: Vec<String>,
    pub(super) receipts: HashMap<String, Receipt>,
    /// The order of the next mark.
    pub(super) next_order: u64,
    /// By owner.
    pub(super) ledgers: HashMap<String, Ledger>,
}

impl Record {
    /// Takes in a fact that has just been stored.
    pub fn apply(&mut self, fact: Fact, catalogues: &Catalogues) {
        if let Fact::Marked {
            catalogue,
            mark: Mark::Entry,
            id,
            ..
        } = &fact
            && let Some(indexed) = catalogues.owned_by(catalogue)
        {
            self.ledger_mut(catalogue.clone()).index_entry(indexed, id);
        }
        self.load(fact);
    }

    /// Takes in a stored fact, in any order, until [`finish_loading`](Self::finish_loading).
    pub fn load(&mut self, fact: Fact) {
        match fact {
            Fact::Profile(profile) => self.profile = profile,
            Fact::StateVersion(version) => self.state_version = self.state_version.max(version),
            Fact::Changed { catalogue, version } => {
                self.state_version = self.state_version.max(version);
                self.ledger_mut(catalogue).changed_at = version;
            }
            Fact::Pinned(feats) => self.pinned = feats,
            Fact::Paid {
                idempotency_key,
                receipt,
            } => drop(self.receipts.insert(idempotency_key, receipt)),
            Fact::Marked {
                catalogue,
                mark,
                id,
                at_ms,
                order,
            } => {
                self.next_order = self.next_order.max(order.saturating_add(1));
                self.ledger_mut(catalogue).mark(mark, &id, at_ms, order);
            }
            Fact::Counted {
                catalogue,
                counter,
                id,
                value,
            } => {
                self.ledger_mut(catalogue).counters[counter as usize].insert(id, value);
            }
            Fact::Explored {
                catalogue,
                map,
                cell,
                color,
            } => drop(self.trail_mut(catalogue, map).colors.insert(cell, color)),
            Fact::Stood {
                catalogue,
                map,
                cell,
            } => self.trail_mut(catalogue, map).position = Some(cell),
            Fact::Chose {
                catalogue,
                category,
                choice,
            } => drop(self.ledger_mut(catalogue).choices.insert(category, choice)),
        }
    }

    pub fn finish_loading(&mut self) {
        for ledger in self.ledgers.values_mut() {
            ledger.history.sort_unstable_by_key(|it| it.order);
        }
    }

    /// Finds the discoveries in a catalogue that is new or has changed.
    pub fn index(&mut self, indexed: &IndexedCatalogue) {
        if let Some(ledger) = self.ledgers.get_mut(&indexed.owner) {
            ledger.index(indexed);
        }
    }

    pub(super) fn ledger(&self, catalogue: &str) -> &Ledger {
        static BLANK: LazyLock<Ledger> = LazyLock::new(Ledger::default);
        self.ledgers.get(catalogue).unwrap_or(&BLANK)
    }

    fn ledger_mut(&mut self, catalogue: String) -> &mut Ledger {
        self.ledgers.entry(catalogue).or_default()
    }

    fn trail_mut(&mut self, catalogue: String, map: String) -> &mut Trail {
        self.ledger_mut(catalogue).trails.entry(map).or_default()
    }
}
