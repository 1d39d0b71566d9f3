//! Forgetting one owner's progress.

use super::Record;
use super::fact::Fact;

/// What must be stored for a record to hold nothing of one owner, once the
/// facts under [`Fact::subjects_in`] are gone.
pub struct Removal {
    /// To be written: those that named the owner among others.
    pub rewritten: Vec<Fact>,
    /// To be deleted.
    pub dropped: Vec<Fact>,
}

impl Record {
    /// The owners whose progress it holds.
    pub fn owners(&self) -> impl Iterator<Item = &String> {
        self.ledgers.keys()
    }

    pub fn removal(&self, owner: &str) -> Removal {
        let is_its = |key: &str| key.split_once('/').is_some_and(|(it, _)| it == owner);
        // The version never goes back, whichever catalogue held the highest.
        let mut rewritten = vec![Fact::StateVersion(self.state_version + 1)];
        let pinned = self.pinned.iter().filter(|key| !is_its(key));
        rewritten.push(Fact::Pinned(pinned.cloned().collect()));
        let mut dropped = Vec::new();
        for (key, stored) in &self.receipts {
            let mut receipt = stored.clone();
            receipt.wallet.retain(|sum| !is_its(&sum.currency));
            let list = match is_its(&receipt.quest) {
                true => &mut dropped,
                false if receipt != *stored => &mut rewritten,
                false => continue,
            };
            list.push(Fact::Paid {
                idempotency_key: key.clone(),
                receipt,
            });
        }
        Removal { rewritten, dropped }
    }

    /// Takes in a removal that is stored.
    pub fn remove(&mut self, owner: &str, removal: Removal) {
        self.ledgers.remove(owner);
        for fact in removal.dropped {
            if let Fact::Paid {
                idempotency_key, ..
            } = fact
            {
                self.receipts.remove(&idempotency_key);
            }
        }
        removal.rewritten.into_iter().for_each(|it| self.load(it));
    }
}
