//! Mods' ratings: the values that the game holds, and which to work out next.

mod filter;
mod rater;
mod reads;
mod source;
mod store_lane;
mod stored;
mod table;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use outrigger_proto::v1::{self, event::Event};
use outrigger_proto_rhythm::RhythmDeclarations;
use parking_lot::Mutex;

pub use self::filter::{Test, find_charts, tests};
use self::rater::{Plan, Rater, Report};
use self::reads::PendingRead;
use self::source::Source;
use self::store_lane::StoreLane;
pub use self::stored::{forget_ratings, remove as remove_stored};
pub use self::table::ChartValues;
use self::table::{BASE_RATE, Column, RowKey, Rows, Table};
use super::library::Library;
use crate::kit::{Core, KitHandle, Priority, Removal, Request, Running, TokenBucket};
use crate::store::Change;

/// What rating the whole library may keep using, for all mods together.
const BACKGROUND_CORES: f64 = 0.5;
const BACKGROUND_BURST: Duration = Duration::from_secs(2);
const MAX_DELAY: Duration = Duration::from_secs(10);

pub struct Ratings {
    /// By mod id.
    mods: HashMap<String, Rated>,
    /// The mods whose values have changed since `take_news`.
    news: Vec<String>,
    /// The installed mods, as of the last time that others' values were removed.
    installed: Option<BTreeSet<String>>,
    library: Arc<dyn Library>,
    store: StoreLane,
    share: Arc<Mutex<TokenBucket>>,
    handle: KitHandle<Self>,
}

/// One worker's ratings. Dropping them ends their rater.
struct Rated {
    worker: v1::WorkerId,
    held: Vec<Held>,
    /// None until the stored values have been read.
    plans: Option<mpsc::Sender<Plan>>,
    plan: Plan,
    reads: VecDeque<PendingRead>,
    /// The number of the last demand that the rater has finished.
    finished_demand: Option<u64>,
}

struct Held {
    table: Arc<Table>,
    rows: Arc<Rows>,
    is_backfilling: bool,
    /// Of the worker's latest call for a backfill.
    request_id: u64,
    /// Over the whole library, at rate 1.
    progress: Option<v1::RatingProgress>,
}

/// What the game is looking at.
pub struct Wanted<'a> {
    /// Charts and rates.
    pub urgent: [Option<(u64, f64)>; 2],
    pub rate: f64,
    /// The chosen filter and its mod.
    pub filter: Option<(&'a v1::FilterDeclaration, &'a str)>,
    pub is_playing: bool,
    pub library_revision: u64,
}

impl Ratings {
    pub fn new(library: &Arc<dyn Library>, core: &Core, handle: KitHandle<Self>) -> Self {
        Self {
            mods: HashMap::new(),
            news: Vec::new(),
            installed: None,
            library: Arc::clone(library),
            store: StoreLane::new(core.environment()),
            share: Arc::new(Mutex::new(
                TokenBucket::new(BACKGROUND_CORES, BACKGROUND_BURST.as_secs_f64())
                    .with_max_delay(MAX_DELAY),
            )),
            handle,
        }
    }

    /// Ends the ratings of workers that are gone, and loads those of new ones.
    pub fn follow(&mut self, core: &Core) {
        (self.mods).retain(|_, rated| core.mods().current(&rated.worker).is_some());
        for running in core.mods().in_load_order() {
            if !self.mods.contains_key(&running.worker.mod_id) {
                self.load(running);
            }
        }
    }

    /// Removes the stored values of every mod but these.
    pub fn keep_installed(&mut self, listed: &[v1::ModInfo]) {
        let installed: BTreeSet<_> = listed.iter().map(|info| info.id.clone()).collect();
        let known = self.installed.replace(installed.clone());
        if known.is_none_or(|known| !known.is_subset(&installed)) {
            self.store.keep_mods(installed);
        }
    }

    pub fn remove(&mut self, removal: &Removal) {
        self.store.remove_mod(removal);
    }

    pub fn forget_charts(&mut self, chart_ids: Vec<u64>) {
        self.store.forget_charts(chart_ids);
    }

    /// A mod's column as it reads while `selected_rate` is selected.
    pub fn column(
        &self,
        mod_id: &str,
        source: &v1::ColumnSource,
        selected_rate: f64,
    ) -> Option<Column> {
        let held = &self.mods.get(mod_id)?.held;
        let held = held.iter().find(|it| it.table.rating.id == source.rating)?;
        held.table.column(&held.rows, &source.column, selected_rate)
    }

    /// Copies every rating's values for one chart, for the render thread.
    pub fn copy_chart_values(&self, chart_id: u64, selected_rate: f64) -> ChartValues {
        let copy = |Held { table, rows, .. }: &Held| {
            let row = rows.get(&RowKey::new(chart_id, table.rate_for(selected_rate)));
            (Arc::clone(table), row.cloned())
        };
        let mods = self.mods.iter();
        ChartValues(
            mods.map(|(id, it)| (id.clone(), it.held.iter().map(copy).collect()))
                .collect(),
        )
    }

    pub fn backfills(&self, mod_id: &str) -> Vec<v1::RatingProgress> {
        let held = self.mods.get(mod_id).into_iter().flat_map(|it| &it.held);
        let backfilling = held.filter(|held| held.is_backfilling);
        backfilling.filter_map(|it| it.progress.clone()).collect()
    }

    pub fn backfill(&mut self, core: &mut Core, by: &Request, id: &str) {
        let worker = &by.worker;
        let mut held = self
            .mods
            .get_mut(&worker.mod_id)
            .into_iter()
            .flat_map(|it| &mut it.held);
        let Some(held) = held.find(|held| held.table.rating.id == id) else {
            return;
        };
        held.request_id = by.number;
        if !std::mem::replace(&mut held.is_backfilling, true) {
            (self.store).save(&worker.mod_id, vec![held.table.backfill_mark()], || {});
            self.news.push(worker.mod_id.clone());
        }
        held.tell_progress(core, worker);
    }

    pub fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }

    /// Tells each rater what is wanted now, if that has changed.
    pub fn plan(&mut self, wanted: &Wanted) {
        for (mod_id, rated) in &mut self.mods {
            let filter = wanted.filter.filter(|(_, owner)| owner == mod_id);
            let mut sweeps = Vec::new();
            for (index, held) in rated.held.iter().enumerate() {
                // The chosen filter needs every chart's value, backfill or not.
                if filter.is_some_and(|(filter, _)| filter::reads(filter, &held.table.rating.id)) {
                    sweeps.insert(0, (index, held.table.rate_for(wanted.rate)));
                }
                if held.is_backfilling && !sweeps.contains(&(index, BASE_RATE)) {
                    sweeps.push((index, BASE_RATE));
                }
            }
            let plan = Plan {
                urgent: wanted.urgent,
                demand: rated.get_demand(),
                sweeps,
                is_playing: wanted.is_playing,
                library_revision: wanted.library_revision,
            };
            if let Some(plans) = rated.plans.as_ref().filter(|_| plan != rated.plan) {
                rated.plan = plan.clone();
                let _ = plans.send(plan);
            }
        }
    }

    fn load(&mut self, running: &Running) {
        let worker = running.worker.clone();
        let declared = RhythmDeclarations::get(running.declarations())
            .ratings
            .iter();
        let tables =
            declared.map(|it| Arc::new(Table::new(&worker.mod_id, it, &running.fingerprint)));
        let tables: Vec<_> = tables.collect();
        let held = tables.iter().map(|table| Held {
            table: Arc::clone(table),
            rows: Arc::default(),
            is_backfilling: false,
            request_id: 0,
            progress: None,
        });
        let rated = Rated {
            worker: worker.clone(),
            held: held.collect(),
            plans: None,
            plan: Plan::default(),
            reads: VecDeque::new(),
            finished_demand: None,
        };
        let (mod_id, handle) = (worker.mod_id.clone(), self.handle.clone());
        self.store.load(&mod_id, tables, move |stored| {
            handle.post(move |ratings, core| ratings.start(core, &worker, stored));
        });
        self.mods.insert(mod_id, rated);
    }

    /// `stored` has each table's rows, and whether it was being backfilled.
    fn start(&mut self, core: &Core, worker: &v1::WorkerId, stored: Vec<(Rows, bool)>) {
        let running = core.mods().current(worker).filter(|_| !stored.is_empty());
        let Some((running, rated)) = running.zip(self.mods.get_mut(&worker.mod_id)) else {
            return;
        };
        let known = stored.iter().enumerate();
        let known = known.flat_map(|(index, (rows, _))| rows.keys().map(move |&key| (index, key)));
        let known = known.collect();
        for (held, (rows, was_backfilling)) in rated.held.iter_mut().zip(stored) {
            held.rows = Arc::new(rows);
            held.is_backfilling |= was_backfilling;
        }
        let (handle, environment) = (self.handle.clone(), core.environment());
        let expect_answer = Box::new(move || handle.post(|_, core| core.expect_answer()));
        let source = Source::new(
            &self.library,
            environment,
            running.on_wire.clone(),
            expect_answer,
        );
        let (handle, reporting) = (self.handle.clone(), worker.clone());
        let reporter = Box::new(move |reports, changes| {
            let worker = reporting.clone();
            handle.post(|ratings, core| ratings.save(core, worker, reports, changes));
        });
        let tables = rated.held.iter().map(|it| Arc::clone(&it.table)).collect();
        let (plans, inbox) = mpsc::channel();
        let rater = Rater::new(
            source,
            tables,
            known,
            Arc::clone(&self.share),
            inbox,
            reporter,
        );
        (environment.threads).spawn("rater", Priority::Background, || rater.run());
        rated.plans = Some(plans);
        self.news.push(worker.mod_id.clone());
    }

    /// Saves first, so that reported progress survives a restart.
    fn save(
        &mut self,
        core: &Core,
        worker: v1::WorkerId,
        reports: Vec<Report>,
        changes: Vec<Change>,
    ) {
        if core.mods().current(&worker).is_some() {
            let handle = self.handle.clone();
            self.store.save(&worker.mod_id.clone(), changes, move || {
                handle.post(move |ratings, core| ratings.receive(core, &worker, reports));
            });
        }
    }

    fn receive(&mut self, core: &mut Core, worker: &v1::WorkerId, reports: Vec<Report>) {
        let Some(rated) = (self.mods.get_mut(&worker.mod_id)).filter(|it| it.worker == *worker)
        else {
            return;
        };
        for (held, report) in rated.held.iter_mut().zip(reports) {
            rated.finished_demand = report.finished_demand.or(rated.finished_demand);
            if !report.rows.is_empty() {
                Arc::make_mut(&mut held.rows).extend(report.rows);
            }
            if let Some(progress) = report
                .progress
                .filter(|it| Some(it) != held.progress.as_ref())
            {
                held.progress = Some(progress);
                if held.is_backfilling {
                    held.tell_progress(core, worker);
                }
            }
        }
        self.news.push(worker.mod_id.clone());
    }
}

impl Held {
    fn tell_progress(&self, core: &mut Core, worker: &v1::WorkerId) {
        if let Some(mut progress) = self.progress.clone() {
            progress.request_id = self.request_id;
            core.deliver(worker, Event::RatingProgress(progress));
        }
    }
}
