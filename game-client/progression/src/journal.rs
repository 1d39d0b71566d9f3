//! Facts in the game's store, one to a key.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use outrigger_host::{Change, Store, StoreError};
use parking_lot::FairMutex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::rules::{Fact, Record, Removal};

/// Keys are `progression/<player>/<subject>`.
const PREFIX: &str = "progression/";
/// The version that each value carries. Reading never rewrites a value.
/// Format 2 added [`Fact::Changed`].
const FORMAT: u32 = 2;

pub struct Journal {
    store: Arc<dyn Store>,
    /// The latest of each frequent fact, by key, until the next flush. So what
    /// a mod costs the disk does not grow with how often it counts. The lock is
    /// held over every write, which keeps a key's values in order.
    held: FairMutex<HashMap<String, Fact>>,
    /// Writes that no player may be shown before they are on disk.
    urgent: AtomicU64,
    /// How many of those are on disk.
    settled: AtomicU64,
}

#[derive(Serialize, Deserialize)]
struct Stamped<T> {
    format: u32,
    fact: T,
}

impl Journal {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            held: FairMutex::default(),
            urgent: AtomicU64::new(0),
            settled: AtomicU64::new(0),
        }
    }

    /// Every player's record, by id.
    pub fn load(&self) -> Result<HashMap<String, Record>, StoreError> {
        let mut records = HashMap::<String, Record>::new();
        let mut unreadable = None;
        let mut load = |key: &str, fact| {
            let player = key[PREFIX.len()..].split('/').next().unwrap_or_default();
            records.entry(player.to_owned()).or_default().load(fact);
        };
        let held = self.held.lock();
        self.store.scan(PREFIX.as_bytes(), &mut |key, value| {
            let key = String::from_utf8_lossy(key);
            match decode(value) {
                Ok(fact) => load(&key, fact),
                Err(problem) => {
                    unreadable.get_or_insert(StoreError(format!("the record {key:?} {problem}")));
                }
            }
        })?;
        held.iter().for_each(|(key, fact)| load(key, fact.clone()));
        records.values_mut().for_each(Record::finish_loading);
        unreadable.map_or(Ok(records), Err)
    }

    /// Takes all of the facts or none. They are on disk after the next flush.
    pub fn write(&self, player: &str, facts: &[Fact]) -> Result<(), StoreError> {
        if facts.iter().all(Fact::is_frequent) {
            self.defer(player, facts);
            return Ok(());
        }
        self.apply(changes(player, facts))
    }

    /// Keeps the facts in memory until a flush succeeds.
    pub fn defer(&self, player: &str, facts: &[Fact]) {
        let keyed = facts.iter().map(|fact| (key(player, fact), fact.clone()));
        self.held.lock().extend(keyed);
    }

    pub fn is_read_only(&self) -> bool {
        !self.store.get_status().save_error.is_empty()
    }

    /// Returns whether another copy of the game has changed the records since they were
    /// loaded. Its facts replace the deferred ones about the same subjects.
    pub fn take_external_changes(&self) -> bool {
        let changes = self.store.take_external_changes(PREFIX.as_bytes());
        for Change { key, .. } in &changes {
            self.held.lock().remove(&*String::from_utf8_lossy(key));
        }
        !changes.is_empty()
    }

    /// Puts the facts on disk. After an error none of them ever takes effect.
    pub fn write_durably(&self, player: &str, facts: &[Fact]) -> Result<(), StoreError> {
        self.apply_durably(changes(player, facts))
    }

    /// Deletes an owner's facts from these players' records, durably and in one write.
    pub fn remove(&self, owner: &str, removals: &[(String, Removal)]) -> Result<(), StoreError> {
        self.flush()?;
        let (mut all, deletion) = (Vec::new(), |key| Change { key, value: None });
        for (player, Removal { rewritten, dropped }) in removals {
            let prefix = [PREFIX, player, "/", &Fact::subjects_in(owner)].concat();
            let mut delete = |key: &[u8], _: &[u8]| all.push(deletion(key.to_vec()));
            self.store.scan(prefix.as_bytes(), &mut delete)?;
            all.extend(dropped.iter().map(|it| deletion(key(player, it).into())));
            all.extend(changes(player, rewritten));
        }
        self.apply_durably(all)
    }

    /// Flushes, unless nothing but counters and steps is waiting.
    pub fn settle(&self) -> Result<(), StoreError> {
        if self.settled.load(Ordering::SeqCst) < self.urgent.load(Ordering::SeqCst) {
            self.sync()?;
        }
        Ok(())
    }

    pub fn flush(&self) -> Result<(), StoreError> {
        let mut held = self.held.lock();
        if !held.is_empty() {
            let changes = held.iter().map(|(key, fact)| change(key.clone(), fact));
            self.store.write(changes.collect())?;
            *held = HashMap::new();
        }
        drop(held);
        self.sync()
    }

    fn apply(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        let mut held = self.held.lock();
        let keys = changes.iter().flat_map(|it| str::from_utf8(&it.key));
        let outdated = keys.filter(|key| held.contains_key(*key));
        let outdated: Vec<String> = outdated.map(str::to_owned).collect();
        self.store.write(changes)?;
        for key in outdated {
            held.remove(&key);
        }
        self.urgent.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    fn apply_durably(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        let undo = changes.iter().map(|Change { key, .. }| {
            let (key, value) = (key.clone(), self.store.get(key)?);
            Ok(Change { key, value })
        });
        let undo = undo.collect::<Result<_, StoreError>>()?;
        self.apply(changes)?;
        let Err(error) = self.sync() else {
            return Ok(());
        };
        // A write that was not flushed may still reach the disk. So it is refused only once it is
        // taken back, and otherwise stands, for a later flush to finish.
        match self.apply(undo) {
            Ok(()) => self.sync().and(Err(error)),
            Err(_) => Ok(()),
        }
    }

    fn sync(&self) -> Result<(), StoreError> {
        let written = self.urgent.load(Ordering::SeqCst);
        self.store.flush()?;
        self.settled.fetch_max(written, Ordering::SeqCst);
        Ok(())
    }
}

fn key(player: &str, fact: &Fact) -> String {
    [PREFIX, player, "/", &fact.subject()].concat()
}

fn changes(player: &str, facts: &[Fact]) -> Vec<Change> {
    let changes = facts.iter().map(|fact| change(key(player, fact), fact));
    changes.collect()
}

fn change(key: String, fact: &Fact) -> Change {
    let stamped = Stamped {
        format: FORMAT,
        fact,
    };
    Change {
        key: key.into_bytes(),
        value: Some(serde_json::to_vec(&stamped).expect("facts are plain data")),
    }
}

fn decode(value: &[u8]) -> Result<Fact, String> {
    let (format, damage) = match serde_json::from_slice::<Stamped<Fact>>(value) {
        Ok(Stamped { format, fact }) if format <= FORMAT => return Ok(fact),
        Ok(newer) => (newer.format, String::new()),
        Err(error) => {
            let stamp = serde_json::from_slice::<Stamped<IgnoredAny>>(value);
            (stamp.map_or(0, |it| it.format), error.to_string())
        }
    };
    Err(if format > FORMAT {
        format!("has format {format} and this game reads up to format {FORMAT}; update the game")
    } else {
        format!("is damaged ({damage}); restore a backup")
    })
}
