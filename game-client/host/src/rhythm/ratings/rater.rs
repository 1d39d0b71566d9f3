//! The thread that fills one worker's ratings.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use outrigger_proto::v1::{self, LogLevel};
use parking_lot::Mutex;

use super::source::{Failure, POLL_INTERVAL, Source};
use super::table::{BASE_RATE, RowKey, Rows, Table};
use crate::kit::TokenBucket;
use crate::rhythm::library::shielded;
use crate::store::Change;

/// How often a sweep saves and reports.
const REPORT_EVERY: Duration = Duration::from_millis(100);
const BATCH_CHARTS: usize = 128;
/// The most that one chart counts for. Beyond it, the rater was waiting and not working.
const LONGEST_CHART: Duration = Duration::from_secs(2);

/// What the game wants rated.
#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    /// Charts and rates that somebody is looking at. They come first.
    pub urgent: [Option<(u64, f64)>; 2],
    /// Charts that the mod is reading. They come next, even during a play.
    pub demand: Option<Demand>,
    /// Tables to fill for the whole library, and at which rate.
    pub sweeps: Vec<(usize, f64)>,
    /// Sweeps wait during a play.
    pub is_playing: bool,
    pub library_revision: u64,
}

/// The charts of one `ratings.read`.
#[derive(Clone, PartialEq)]
pub struct Demand {
    /// The number of the call.
    pub number: u64,
    pub table: usize,
    pub rate: f64,
    pub chart_ids: Vec<u64>,
}

/// What is new in one table.
#[derive(Default)]
pub struct Report {
    pub rows: Rows,
    pub progress: Option<v1::RatingProgress>,
    /// The number of a demand whose charts are all rated.
    pub finished_demand: Option<u64>,
}

/// Takes what is new in each table, and the changes that store it.
pub type Reporter = Box<dyn FnMut(Vec<Report>, Vec<Change>) + Send>;

pub struct Rater {
    source: Source,
    reporter: Reporter,
    /// The time that all raters together may spend on sweeps.
    share: Arc<Mutex<TokenBucket>>,
    rests_until: Instant,
    /// How many charts the last batch of a sweep got through.
    last_batch: usize,
    tables: Vec<Arc<Table>>,
    plans: Receiver<Plan>,
    plan: Plan,
    /// Over the charts of the plan's demand, until they are rated.
    demand_sweep: Option<Sweep>,
    sweeps: Vec<Sweep>,
    rated: HashSet<(usize, RowKey)>,
    reports: Vec<Report>,
    unsaved: Vec<Change>,
    has_news: bool,
    has_warned: bool,
}

struct Sweep {
    table: usize,
    rate: f64,
    /// Chart ids, the next one last.
    left: Vec<u64>,
    total: usize,
}

impl Rater {
    /// `rated` has the rows that each table holds already.
    pub fn new(
        source: Source,
        tables: Vec<Arc<Table>>,
        rated: HashSet<(usize, RowKey)>,
        share: Arc<Mutex<TokenBucket>>,
        plans: Receiver<Plan>,
        reporter: Reporter,
    ) -> Self {
        Self {
            reports: tables.iter().map(|_| Report::default()).collect(),
            source,
            reporter,
            share,
            rests_until: Instant::now(),
            last_batch: 0,
            tables,
            plans,
            plan: Plan::default(),
            demand_sweep: None,
            sweeps: Vec::new(),
            rated,
            unsaved: Vec::new(),
            has_news: false,
            has_warned: false,
        }
    }

    /// Runs until the worker is withdrawn.
    pub fn run(mut self) {
        let (mut reported, mut pause) = (Instant::now(), Duration::ZERO);
        while self.follow_plan(pause) {
            let urgent = self.next_urgent();
            pause = match urgent {
                Some((table, key)) => self.rate(table, key, &[]),
                None => self.sweep(),
            };
            if urgent.is_some() || reported.elapsed().saturating_add(pause) >= REPORT_EVERY {
                self.report();
                reported = Instant::now();
            }
        }
    }

    /// Rates the next chart of the library unless the share is used up, and says
    /// how long to pause.
    fn sweep(&mut self) -> Duration {
        let (Some((table, key)), started) = (self.next_swept(), Instant::now()) else {
            return Duration::MAX;
        };
        if started < self.rests_until {
            return self.rests_until - started;
        }
        let pause = self.rate(table, key, &self.charts_after(table, key));
        let mut share = self.share.lock();
        let cost = started.elapsed() + std::mem::take(&mut self.source.prefetch_time);
        let (cost, now) = (cost.min(LONGEST_CHART), Instant::now());
        self.rests_until = now + share.charge(cost.as_secs_f64(), now);
        pause
    }

    /// Takes the latest plan, waiting for one for `pause` at most. False when
    /// there will be no more.
    fn follow_plan(&mut self, pause: Duration) -> bool {
        let mut latest = self.plans.recv_timeout(pause).ok();
        let is_wanted = take_latest(&self.plans, &mut latest);
        if let Some(plan) = latest.filter(|_| is_wanted) {
            self.adopt(plan);
        }
        is_wanted
    }

    fn adopt(&mut self, plan: Plan) {
        let old = std::mem::replace(&mut self.plan, plan);
        if old.demand != self.plan.demand {
            self.demand_sweep = self.plan_demand_sweep();
        }
        if (&old.sweeps, old.library_revision) == (&self.plan.sweeps, self.plan.library_revision) {
            return;
        }
        self.sweeps.clear();
        if self.plan.sweeps.is_empty() {
            return;
        }
        let charts = match shielded(|| self.source.library.charts()) {
            Ok(charts) => charts,
            Err(error) => return self.warn(format!("the library cannot be rated: {error}")),
        };
        for &(table, rate) in &self.plan.sweeps {
            let ids = charts.iter().rev().map(|info| info.chart_id);
            let left = ids.filter(|&id| !self.rated.contains(&(table, RowKey::new(id, rate))));
            self.sweeps.push(Sweep {
                table,
                rate,
                left: left.collect(),
                total: charts.len(),
            });
        }
        // At once, since the first chart may be slow.
        self.has_news = true;
        self.report();
    }

    /// Skips unknown ids, which would otherwise get empty rows without bound.
    fn plan_demand_sweep(&self) -> Option<Sweep> {
        let demand = self.plan.demand.as_ref()?;
        let charts = shielded(|| self.source.library.charts()).unwrap_or_default();
        let exists = |id: &u64| charts.binary_search_by_key(id, |it| it.chart_id).is_ok();
        let ids: BTreeSet<u64> = demand.chart_ids.iter().copied().filter(exists).collect();
        Some(Sweep {
            table: demand.table,
            rate: demand.rate,
            total: ids.len(),
            left: ids.into_iter().collect(),
        })
    }

    fn next_urgent(&self) -> Option<(usize, RowKey)> {
        let rows = self
            .plan
            .urgent
            .iter()
            .flatten()
            .flat_map(|&(chart_id, rate)| {
                let tables = self.tables.iter().enumerate();
                tables
                    .map(move |(index, table)| (index, RowKey::new(chart_id, table.rate_for(rate))))
            });
        rows.into_iter().find(|row| !self.rated.contains(row))
    }

    fn next_swept(&mut self) -> Option<(usize, RowKey)> {
        if let Some(sweep) = &mut self.demand_sweep {
            if let Some(row) = sweep.find_unrated(&self.rated) {
                return Some(row);
            }
            self.reports[sweep.table].finished_demand =
                self.plan.demand.as_ref().map(|demand| demand.number);
            (self.demand_sweep, self.has_news) = (None, true);
        }
        let mut sweeps = self.sweeps.iter_mut().filter(|_| !self.plan.is_playing);
        sweeps.find_map(|sweep| {
            let left_count = sweep.left.len();
            let row = sweep.find_unrated(&self.rated);
            self.has_news |= sweep.left.len() < left_count;
            row
        })
    }

    /// The charts that follow this row in its sweep: twice as many as last got through.
    fn charts_after(&self, table: usize, key: RowKey) -> Vec<u64> {
        let mut sweeps = self.demand_sweep.iter().chain(&self.sweeps);
        let sweep = sweeps.find(|it| (it.table, it.rate) == (table, key.rate()));
        let left = sweep
            .into_iter()
            .flat_map(|it| it.left.iter().rev())
            .copied();
        let unrated = left.filter(|&id| {
            id != key.chart_id && !self.rated.contains(&(table, RowKey::new(id, key.rate())))
        });
        unrated
            .take((2 * self.last_batch).min(BATCH_CHARTS))
            .collect()
    }

    /// Rates one row and perhaps the `next` charts, and says how long to pause then.
    fn rate(&mut self, index: usize, key: RowKey, next: &[u64]) -> Duration {
        let table = Arc::clone(&self.tables[index]);
        let mut latest = None;
        let is_wanted = || take_latest(&self.plans, &mut latest);
        let values = self.source.values(&table, key, next, is_wanted);
        latest.into_iter().for_each(|plan| self.adopt(plan));
        let (rows, is_worth_storing) = match values {
            Ok(rows) => (rows, true),
            Err(Failure::NoWorker) => return POLL_INTERVAL,
            Err(Failure::Chart(why)) => {
                self.warn(format!(
                    "rating {:?} has no values for chart {}: {why}",
                    table.rating.id, key.chart_id
                ));
                (vec![BTreeMap::new()], false)
            }
        };
        self.last_batch = rows.len();
        for (&chart_id, values) in [key.chart_id].iter().chain(next).zip(rows) {
            let (key, row) = (RowKey::new(chart_id, key.rate()), table.row(&values));
            (self.unsaved).extend(is_worth_storing.then(|| table.stored_row(key, &row)));
            self.rated.insert((index, key));
            self.reports[index].rows.insert(key, row);
        }
        self.has_news = true;
        Duration::ZERO
    }

    fn report(&mut self) {
        if !std::mem::take(&mut self.has_news) {
            return;
        }
        let mut reports: Vec<Report> = self.reports.iter_mut().map(std::mem::take).collect();
        for sweep in self.sweeps.iter().filter(|sweep| sweep.rate == BASE_RATE) {
            reports[sweep.table].progress = Some(v1::RatingProgress {
                request_id: 0,
                id: self.tables[sweep.table].rating.id.clone(),
                done: (sweep.total - sweep.left.len()) as u32,
                total: sweep.total as u32,
            });
        }
        (self.reporter)(reports, std::mem::take(&mut self.unsaved));
    }

    /// Once, since the same would be said of every chart.
    fn warn(&mut self, text: String) {
        if !std::mem::replace(&mut self.has_warned, true) {
            (self.source.environment).log(&self.source.worker.mod_id, LogLevel::Warn, text);
        }
    }
}

impl Sweep {
    /// Drops the charts that are in `rated`, up to the first that is not.
    fn find_unrated(&mut self, rated: &HashSet<(usize, RowKey)>) -> Option<(usize, RowKey)> {
        loop {
            let row = (self.table, RowKey::new(*self.left.last()?, self.rate));
            if !rated.contains(&row) {
                return Some(row);
            }
            self.left.pop();
        }
    }
}

/// False when there will be no more plans.
fn take_latest(plans: &Receiver<Plan>, latest: &mut Option<Plan>) -> bool {
    loop {
        match plans.try_recv() {
            Ok(plan) => *latest = Some(plan),
            Err(error) => return error == TryRecvError::Empty,
        }
    }
}
