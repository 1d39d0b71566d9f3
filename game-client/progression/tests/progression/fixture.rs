//! A game with the catalogue of `isle.json`, on a clock and a disk that tests control.

use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use outrigger_host::{Change, MemoryStore, Store, StoreError, v1};
use outrigger_progression::{
    Catalogue, Error, LOCAL_PLAYER, Progression, Report, Viewer, parse_catalogue,
};
use serde_json::Value;

/// 23:00 UTC on 1 March 2026.
pub const START_MS: i64 = 1_772_406_000_000;
pub const OPERATOR: i32 = v1::CodexView::Operator as i32;

pub struct Game {
    pub progression: Progression,
    pub player: Viewer,
    pub disk: Arc<Disk>,
    pub now_ms: Arc<AtomicI64>,
}

/// A store that can fail, and that loses in a crash what was not flushed.
#[derive(Default)]
pub struct Disk {
    visible: MemoryStore,
    unflushed: Mutex<Vec<Change>>,
    durable: MemoryStore,
    pub is_full: AtomicBool,
    /// A flush reports an error, though the data has reached the disk.
    pub fails_to_flush: AtomicBool,
    /// Such a flush leaves the disk full.
    pub then_fills: AtomicBool,
    pub writes: AtomicUsize,
}

pub fn isle() -> Value {
    serde_json::from_str(include_str!("isle.json")).unwrap()
}

impl Game {
    pub fn new() -> Self {
        Self::with(&isle())
    }

    pub fn with(catalogue: &Value) -> Self {
        let game = Self::open(Arc::default(), START_MS).unwrap();
        game.install("isle", catalogue);
        game
    }

    pub fn open(disk: Arc<Disk>, now_ms: i64) -> Result<Self, Error> {
        let now_ms = Arc::new(AtomicI64::new(now_ms));
        let clock = Arc::clone(&now_ms);
        let progression =
            Progression::open_with_clock(disk.clone(), Arc::new(move || clock.load(SeqCst)))?;
        Ok(Self {
            player: progression.viewer(LOCAL_PLAYER),
            progression,
            disk,
            now_ms,
        })
    }

    /// The game that would start if the power failed now.
    pub fn after_crash(&self) -> Self {
        let disk = Disk::default();
        disk.write(contents(&self.disk.durable)).unwrap();
        disk.flush().unwrap();
        let game = Self::open(Arc::new(disk), self.now_ms.load(SeqCst)).unwrap();
        game.install("isle", &isle());
        game
    }

    pub fn install(&self, id: &str, catalogue: &Value) {
        let catalogue = Catalogue::new(&parse_catalogue(&catalogue.to_string()).unwrap());
        let catalogue = Arc::new(catalogue.unwrap());
        self.progression.install(id, id, catalogue, &[]).unwrap();
    }

    pub fn report(&self, reports: &[Report]) {
        (self.progression.report(LOCAL_PLAYER, "isle", reports)).unwrap();
    }

    /// Reports each of the ids, which are separated by spaces.
    pub fn each(&self, report: fn(String) -> Report, ids: &str) {
        self.report(
            &ids.split(' ')
                .map(|id| report(id.into()))
                .collect::<Vec<_>>(),
        );
    }

    pub fn discover(&self, ids: &str) {
        self.each(Report::Discover, ids);
    }

    pub fn codex(&self) -> v1::CodexPage {
        self.player.get_codex(&Default::default()).unwrap()
    }

    pub fn quests(&self) -> v1::QuestPage {
        self.player.list_quests(&Default::default()).unwrap()
    }

    pub fn passport(&self) -> v1::Passport {
        self.player.get_passport(&Default::default()).unwrap()
    }

    /// Claims with the current state version.
    pub fn claim(&self, quest: &str, key: &str) -> Result<v1::ClaimReceipt, Error> {
        (self.player).claim(&claim(quest, key, self.quests().state_version))
    }

    pub fn steps(&self) -> u64 {
        let page = self.player.list_statistics(&Default::default()).unwrap();
        page.statistics[0].value
    }

    pub fn ink(&self) -> u64 {
        self.quests().wallet[0].amount
    }
}

pub fn claim(quest: &str, key: &str, state_version: u64) -> v1::ClaimRequest {
    v1::ClaimRequest {
        quest: format!("isle/{quest}"),
        idempotency_key: key.to_owned(),
        state_version,
        view: 0,
    }
}

pub fn item(id: &str) -> v1::CodexItemRequest {
    v1::CodexItemRequest {
        key: format!("isle/{id}"),
        view: 0,
    }
}

/// The ids in some keys, separated by spaces.
pub fn ids<T>(items: &[T], key: fn(&T) -> &String) -> String {
    let ids = items
        .iter()
        .map(|item| key(item).trim_start_matches("isle/"));
    ids.collect::<Vec<_>>().join(" ")
}

pub fn contents(store: &dyn Store) -> Vec<Change> {
    let mut all = Vec::new();
    let mut keep = |key: &[u8], value: &[u8]| {
        all.push(Change {
            key: key.to_vec(),
            value: Some(value.to_vec()),
        });
    };
    store.scan(b"", &mut keep).unwrap();
    all
}

impl Store for Disk {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.visible.get(key)
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        self.visible.scan(prefix, visit)
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        if self.is_full.load(SeqCst) {
            return Err(StoreError("the disk is full".to_owned()));
        }
        self.writes.fetch_add(1, SeqCst);
        self.unflushed.lock().unwrap().extend(changes.clone());
        self.visible.write(changes)
    }

    fn flush(&self) -> Result<(), StoreError> {
        let mut unflushed = self.unflushed.lock().unwrap();
        self.durable.write(std::mem::take(&mut unflushed))?;
        if self.fails_to_flush.load(SeqCst) {
            self.is_full.store(self.then_fills.load(SeqCst), SeqCst);
            return Err(StoreError("the disk gave no answer".to_owned()));
        }
        Ok(())
    }
}
