//! The one thread that reads and writes stored ratings, so that a removal is never
//! overtaken by an older write.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outrigger_proto::v1::LogLevel;

use super::stored::{self, forget_ratings};
use super::table::{Rows, Table};
use crate::kit::{Environment, FairLane, Priority, Removal};
use crate::store::{Change, Store, StoreError};

pub struct StoreLane {
    lane: FairLane,
    environment: Arc<Environment>,
    /// A full disk is worth one line, not ten a second.
    is_failing: Arc<AtomicBool>,
}

impl StoreLane {
    pub fn new(environment: &Arc<Environment>) -> Self {
        Self {
            lane: FairLane::new(&environment.threads, "ratings", Priority::Relay),
            environment: Arc::clone(environment),
            is_failing: Arc::default(),
        }
    }

    /// Gives `then` each table's rows and backfill mark, and removes the ratings
    /// that the mod no longer declares.
    pub fn load(
        &mut self,
        mod_id: &str,
        tables: Vec<Arc<Table>>,
        then: impl FnOnce(Vec<(Rows, bool)>) + Send + 'static,
    ) {
        let owner = mod_id.to_owned();
        self.run(mod_id, "read", move |store| {
            let loaded: Result<Vec<_>, _> = tables.iter().map(|table| table.load(store)).collect();
            let outcome = loaded.as_ref().map(drop).map_err(Clone::clone);
            then(loaded.unwrap_or_else(|_| vec![Default::default(); tables.len()]));
            stored::remove(store, Some(&owner), |key| {
                (tables.iter()).all(|table| table.rating.id.as_bytes() != key.rating)
            })?;
            outcome
        });
    }

    pub fn save(
        &mut self,
        mod_id: &str,
        changes: Vec<Change>,
        then: impl FnOnce() + Send + 'static,
    ) {
        self.run(mod_id, "saved", |store| {
            // Ratings can be worked out again, so only a sweep's are worth a flush.
            let outcome = match changes.len() {
                0 => Ok(()),
                1 => store.write(changes),
                _ => store.write(changes).and_then(|()| store.flush()),
            };
            then();
            outcome
        });
    }

    pub fn keep_mods(&mut self, installed: BTreeSet<String>) {
        self.run("", "removed", move |store| {
            let is_gone = |id: &[u8]| str::from_utf8(id).is_ok_and(|id| !installed.contains(id));
            stored::remove(store, None, |key| is_gone(key.mod_id)).map(drop)
        });
    }

    pub fn forget_charts(&mut self, chart_ids: Vec<u64>) {
        self.run("", "removed", move |store| {
            forget_ratings(store, &chart_ids)
        });
    }

    pub fn remove_mod(&mut self, removal: &Removal) {
        let (mod_id, outcome) = (removal.mod_id.clone(), removal.outcome.clone());
        self.run(&removal.mod_id, "removed", move |store| {
            let removed = stored::remove(store, Some(&mod_id), |_| true).map(drop);
            let _ = outcome.send(removed.clone());
            removed
        });
    }

    fn run(
        &mut self,
        mod_id: &str,
        done: &'static str,
        job: impl FnOnce(&dyn Store) -> Result<(), StoreError> + Send + 'static,
    ) {
        let (environment, is_failing) =
            (Arc::clone(&self.environment), Arc::clone(&self.is_failing));
        let owner = mod_id.to_owned();
        self.lane.run(mod_id, move || {
            let outcome = job(&*environment.store);
            if let (false, Err(error)) = (is_failing.swap(outcome.is_err(), Relaxed), outcome) {
                let text = format!("stored ratings cannot be {done}: {error}");
                environment.log(&owner, LogLevel::Warn, text);
            }
        });
    }
}
