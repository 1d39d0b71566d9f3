//! A library and a store that a test can stall or break.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::task::Poll;
use std::time::Duration;

use outrigger_host::rules::{Calculator, Judgement};
use outrigger_host::{
    Change, Judging, Library, LibraryChange, LibraryError, MemoryStore, Ranking, RankingRequest,
    Store, StoreError, v1,
};

/// Ranking this chart waits at the gate.
pub const SLOW_CHART: u64 = 9;
/// Ranking this chart panics.
pub const CURSED_CHART: u64 = 8;

/// Open unless a test closes it.
#[derive(Default)]
pub struct Gate {
    is_closed: Mutex<bool>,
    changed: Condvar,
    pub waiting: AtomicU32,
}

/// Opens the gate when dropped, so that a failed test still ends.
pub struct Closed(Arc<Gate>);

impl Gate {
    pub fn close(self: &Arc<Self>) -> Closed {
        *self.is_closed.lock().unwrap() = true;
        Closed(Arc::clone(self))
    }

    pub fn pass(&self) {
        self.waiting.fetch_add(1, SeqCst);
        drop(
            self.changed
                .wait_while(self.is_closed.lock().unwrap(), |is_closed| *is_closed),
        );
        self.waiting.fetch_sub(1, SeqCst);
    }
}

impl Drop for Closed {
    fn drop(&mut self) {
        *self.0.is_closed.lock().unwrap() = false;
        self.0.changed.notify_all();
    }
}

type Listener = Box<dyn Fn(LibraryChange) + Send + Sync>;

/// Ten charts and 30 plays of each, until a test adds more.
#[derive(Default)]
pub struct Charts {
    added_charts: AtomicU64,
    added_plays: AtomicU32,
    /// How long the calculator takes for a chart.
    pub rating_ms: AtomicU64,
    /// The list of all plays stays pending.
    pub is_judging: AtomicBool,
    pub chart_gate: Arc<Gate>,
    pub ranking_gate: Arc<Gate>,
    listeners: Mutex<Vec<Listener>>,
}

impl Charts {
    pub fn add_charts(&self, count: u64) {
        let first = 11 + self.added_charts.fetch_add(count, SeqCst);
        self.tell(&LibraryChange::ChartsAdded(
            (first..first + count).collect(),
        ));
    }

    pub fn add_play(&self, chart_id: u64) {
        self.added_plays.fetch_add(1, SeqCst);
        self.tell(&LibraryChange::PlaysAdded(vec![chart_id]));
    }

    fn tell(&self, change: &LibraryChange) {
        self.listeners
            .lock()
            .unwrap()
            .iter()
            .for_each(|listener| listener(change.clone()));
    }

    fn info(&self, chart_id: u64) -> Result<v1::ChartInfo, LibraryError> {
        if !(1..=10 + self.added_charts.load(SeqCst)).contains(&chart_id) {
            return Err(LibraryError::UnknownChart(chart_id));
        }
        Ok(v1::ChartInfo {
            chart_id,
            title: format!("Étude {chart_id}"),
            artist: if chart_id.is_multiple_of(2) {
                "Even"
            } else {
                "Odd"
            }
            .to_owned(),
            keys: 4,
            notes: 3,
            holds: 1,
            hold_ratio: 1.0 / 3.0,
            duration_ms: 2000.0,
            bpm: 100.0 + chart_id as f64,
            average_nps: 1.5,
            peak_nps: 2.0,
            plays: 30 + self.added_plays.load(SeqCst),
            ..Default::default()
        })
    }
}

impl Library for Charts {
    fn all_plays(
        &self,
        _: &v1::PlaysQuery,
        _: &Judging,
    ) -> Result<Poll<v1::PlaysPage>, LibraryError> {
        Ok(match self.is_judging.load(SeqCst) {
            true => Poll::Pending,
            false => Poll::Ready(v1::PlaysPage::default()),
        })
    }

    /// As many as the replay's id.
    fn hits(&self, replay_id: u64, _: &Judgement) -> Result<Vec<v1::Hit>, LibraryError> {
        Ok(vec![v1::Hit::default(); replay_id as usize])
    }

    fn charts(&self) -> Result<Arc<[v1::ChartInfo]>, LibraryError> {
        Ok((1..).map_while(|id| self.info(id).ok()).collect())
    }

    fn chart(&self, chart_id: u64) -> Result<v1::Chart, LibraryError> {
        use v1::NoteKind::{Hold, Mine, Tap};
        self.chart_gate.pass();
        let notes = v1::Notes {
            time_ms: vec![5000.0, 5500.0, 6200.0, 7000.0],
            end_ms: vec![5000.0, 5900.0, 6200.0, 7000.0],
            column: vec![0, 1, 2, 3],
            kind: [Tap, Hold, Mine, Tap].map(i32::from).into(),
        };
        Ok(v1::Chart {
            info: Some(self.info(chart_id)?),
            notes: Some(notes),
        })
    }

    /// The best accuracy is 90 plus the judgement's number of tiers.
    fn ranking(&self, request: &RankingRequest) -> Result<Ranking, LibraryError> {
        assert_ne!(
            request.chart_id, CURSED_CHART,
            "this chart is meant to panic"
        );
        if request.chart_id == SLOW_CHART {
            self.ranking_gate.pass();
        }
        let total = self.info(request.chart_id)?.plays;
        let best = 90.0 + request.judgement.tiers().len() as f64;
        let entry = |place: u32| v1::LeaderboardEntry {
            replay_id: (100 + place).into(),
            accuracy: best - f64::from(place),
            ..Default::default()
        };
        Ok(Ranking {
            entries: (request.offset..total)
                .take(request.limit as usize)
                .map(entry)
                .collect(),
            total,
            unavailable_replays: 2,
            best_accuracy: Some(best),
            best_performance: request.calculator.map(|_| 321.5),
        })
    }

    fn judgements(&self) -> &[Judgement] {
        Judgement::built_ins()
    }

    fn calculators(&self) -> &[Calculator] {
        &[Calculator::Osu]
    }

    fn rate(
        &self,
        chart_id: u64,
        _: Calculator,
        rate: f64,
    ) -> Result<BTreeMap<String, f64>, LibraryError> {
        std::thread::sleep(Duration::from_millis(self.rating_ms.load(SeqCst)));
        Ok([("stars".to_owned(), chart_id as f64 + rate)].into())
    }

    fn performance(
        &self,
        chart_id: u64,
        _: Calculator,
        accuracy: f64,
        rate: f64,
    ) -> Result<f64, LibraryError> {
        self.info(chart_id).map(|_| accuracy * rate)
    }

    fn watch(&self, listener: Listener) {
        self.listeners.lock().unwrap().push(listener);
    }
}

/// Knows what a crash would leave: only what was flushed.
#[derive(Default)]
pub struct Disk {
    cache: MemoryStore,
    flushed: Mutex<Vec<Change>>,
    pub flush_gate: Arc<Gate>,
    pub is_full: AtomicBool,
    pub panics: AtomicBool,
    /// Of keys and values.
    pub bytes_written: AtomicU64,
}

impl Disk {
    /// How many keys with this prefix a crash would leave.
    pub fn count(&self, prefix: &str) -> usize {
        let flushed = self.flushed.lock().unwrap();
        flushed
            .iter()
            .filter(|it| it.key.starts_with(prefix.as_bytes()))
            .count()
    }

    pub fn after_crash(&self) -> Arc<Self> {
        let disk = Self::default();
        disk.write(self.flushed.lock().unwrap().clone()).unwrap();
        disk.flush().unwrap();
        Arc::new(disk)
    }
}

impl Store for Disk {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.cache.get(key)
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        self.cache.scan(prefix, visit)
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        if self.is_full.load(SeqCst) {
            return Err(StoreError("the disk is full".to_owned()));
        }
        assert!(!self.panics.load(SeqCst), "this store is meant to panic");
        let size = |it: &Change| (it.key.len() + it.value.as_ref().map_or(0, Vec::len)) as u64;
        (self.bytes_written).fetch_add(changes.iter().map(size).sum(), SeqCst);
        self.cache.write(changes)
    }

    fn flush(&self) -> Result<(), StoreError> {
        self.flush_gate.pass();
        let mut flushed = self.flushed.lock().unwrap();
        flushed.clear();
        self.cache.scan(b"", &mut |key, value| {
            flushed.push(Change {
                key: key.to_vec(),
                value: Some(value.to_vec()),
            })
        })
    }
}
