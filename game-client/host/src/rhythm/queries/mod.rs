//! What mods ask of the library. Each request gets exactly one answer, unless its
//! worker is gone. Mods take turns, and each is held to its share of the game's time.

mod promises;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::limits::PENDING_PER_MOD;
use outrigger_proto::v1::{self, event::Event};
use outrigger_proto_rhythm::convert_calculator;
use tokio::sync::Semaphore;

use self::promises::Promise;
use crate::kit::{Core, FairLane, KitHandle, Priority, Request, Stopwatch, TokenBucket};
use crate::rhythm::library::{Library, LibraryError, shielded};
use crate::rhythm::rankings::{page, request};
use crate::rhythm::view::Rules;

/// What one mod's queries may keep using. Past that, its answers come later.
const CORES: f64 = 0.1;
const MAX_DELAY: Duration = Duration::from_secs(10);
const BURST: Duration = Duration::from_secs(1);
/// What a query counts for at least, since carrying it costs the game time too.
const LEAST_COST: Duration = Duration::from_micros(100);

pub struct Queries {
    library: Arc<dyn Library>,
    /// A thread for each kind, so that a slow ranking delays no performance.
    lanes: [FairLane; 2],
    /// By mod id.
    accounts: HashMap<String, Account>,
    handle: KitHandle<Self>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// It may have to judge many plays.
    Ranking,
    /// It concerns one chart or one play.
    Chart,
}

struct Account {
    worker: v1::WorkerId,
    /// For each kind. They are closed when the worker goes, which ends its queued requests.
    pending: [Arc<Semaphore>; 2],
    /// Those that wait for the one that is being answered.
    promises: VecDeque<Promise>,
    is_answering: bool,
    cpu_limit: TokenBucket,
    spent: Duration,
}

impl Queries {
    pub fn new(library: &Arc<dyn Library>, core: &Core, handle: KitHandle<Self>) -> Self {
        let lane = |name| FairLane::new(&core.environment().threads, name, Priority::Background);
        Self {
            library: Arc::clone(library),
            lanes: ["queries", "metron"].map(lane),
            accounts: HashMap::new(),
            handle,
        }
    }

    pub fn keep_current(&mut self, core: &Core) {
        (self.accounts).retain(|_, account| core.mods().current(&account.worker).is_some());
    }

    pub fn spent(&self, mod_id: &str) -> Duration {
        (self.accounts.get(mod_id)).map_or(Duration::ZERO, |account| account.spent)
    }

    pub fn ranking(
        &mut self,
        core: &mut Core,
        by: &Request,
        query: v1::LeaderboardQuery,
        rules: &Rules,
    ) {
        let request_id = by.number;
        let request = request(query.chart_id, query.offset(), query.limit(), rules);
        self.ask(core, Kind::Ranking, &by.worker, move |library| {
            let ranking = library.and_then(|library| shielded(|| library.ranking(&request)));
            Event::LeaderboardResult(v1::LeaderboardResult {
                request_id,
                ..page(&request, ranking)
            })
        });
    }

    pub fn performance(&mut self, core: &mut Core, by: &Request, query: v1::PerformanceQuery) {
        let (request_id, Some(calculator)) = (by.number, convert_calculator(query.calculator()))
        else {
            return;
        };
        self.ask(core, Kind::Chart, &by.worker, move |library| {
            let value = shielded(|| {
                match library?.performance(
                    query.chart_id,
                    calculator,
                    query.accuracy,
                    query.rate(),
                )? {
                    value if value.is_finite() => Ok(value),
                    value => Err(LibraryError::NoValue(format!(
                        "the calculator gave {value}"
                    ))),
                }
            });
            Event::PerformanceResult(v1::PerformanceResult {
                request_id,
                chart_id: query.chart_id,
                unit: calculator.unit().to_owned(),
                error: value.as_ref().err().map(ToString::to_string),
                performance: value.ok(),
            })
        });
    }

    /// `answer` gets the library, or at once the reason why it may not use it.
    fn ask(
        &mut self,
        core: &mut Core,
        kind: Kind,
        worker: &v1::WorkerId,
        answer: impl FnOnce(Result<&dyn Library, LibraryError>) -> Event + Send + 'static,
    ) {
        let account = self.account(worker);
        let Ok(place) = Arc::clone(&account.pending[kind as usize]).try_acquire_owned() else {
            let refusal = LibraryError::Unavailable("too many requests are pending".to_owned());
            return core.deliver(worker, answer(Err(refusal)));
        };
        let (library, handle, worker) = (
            Arc::clone(&self.library),
            self.handle.clone(),
            worker.clone(),
        );
        self.lanes[kind as usize].run(&worker.mod_id.clone(), move || {
            if place.semaphore().is_closed() {
                return;
            }
            let started = Stopwatch::start();
            let (event, cost) = (answer(Ok(&*library)), started.elapsed());
            handle.post(move |queries, core| {
                let rest = queries.charge(&worker, cost.max(LEAST_COST));
                let deliver = move |_: &mut Self, core: &mut Core| {
                    drop(place);
                    core.deliver(&worker, event);
                };
                match rest {
                    Duration::ZERO => deliver(queries, core),
                    rest => queries.handle.after(rest, deliver),
                }
            });
        });
    }

    fn account(&mut self, worker: &v1::WorkerId) -> &mut Account {
        let account = self.accounts.entry(worker.mod_id.clone());
        account.or_insert_with(|| Account::new(worker))
    }

    /// Unless the worker is gone.
    fn current(&mut self, worker: &v1::WorkerId) -> Option<&mut Account> {
        (self.accounts.get_mut(&worker.mod_id)).filter(|it| it.worker == *worker)
    }

    /// How long the worker must wait for having cost this.
    fn charge(&mut self, worker: &v1::WorkerId, cost: Duration) -> Duration {
        self.current(worker).map_or(Duration::ZERO, |account| {
            account.spent += cost;
            account.cpu_limit.charge(cost.as_secs_f64(), Instant::now())
        })
    }
}

impl Account {
    fn new(worker: &v1::WorkerId) -> Self {
        Self {
            worker: worker.clone(),
            pending: [(); 2].map(|()| Arc::new(Semaphore::new(PENDING_PER_MOD))),
            promises: VecDeque::new(),
            is_answering: false,
            cpu_limit: TokenBucket::new(CORES, BURST.as_secs_f64()).with_max_delay(MAX_DELAY),
            spent: Duration::ZERO,
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.pending.iter().for_each(|places| places.close());
    }
}
