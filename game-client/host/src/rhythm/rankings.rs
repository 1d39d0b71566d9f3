//! Rankings. The screen's has a thread of its own, so no mod's query delays it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use outrigger_proto::check::checked;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::v1;
use prost::Message;

use super::choices::Choices;
use super::library::{Library, LibraryError, Ranking, RankingRequest, shielded};
use super::view::Rules;
use crate::error::Error;
use crate::kit::{Core, KitHandle, Lane, Priority};

const SCREEN_ROWS: u32 = 100;

pub struct Rankings {
    /// The selected chart's, unless it is being worked out.
    pub selected: Option<Ranked>,
    library: Arc<dyn Library>,
    lane: Lane,
    /// Counts the requests. Only the latest is worth answering.
    latest: Arc<AtomicU64>,
    handle: KitHandle<Self>,
}

/// A page of a ranking, and the statistics of all of it.
#[derive(Clone)]
pub struct Ranked {
    pub page: Arc<v1::LeaderboardResult>,
    pub best_accuracy: Option<f64>,
    pub best_performance: Option<f64>,
}

impl Rankings {
    pub fn new(library: &Arc<dyn Library>, core: &Core, handle: KitHandle<Self>) -> Self {
        Self {
            selected: None,
            library: Arc::clone(library),
            lane: Lane::new(&core.environment().threads, "ranking", Priority::Relay),
            latest: Arc::default(),
            handle,
        }
    }

    pub fn rank(&mut self, core: &mut Core, selected: Option<u64>, rules: &Arc<Rules>) {
        self.selected = None;
        core.state_and_tabs_changed();
        let number = self.latest.fetch_add(1, Relaxed) + 1;
        let Some(chart_id) = selected else {
            return;
        };
        let (library, rules) = (Arc::clone(&self.library), Arc::clone(rules));
        let (latest, handle) = (Arc::clone(&self.latest), self.handle.clone());
        self.lane.run(move || {
            if latest.load(Relaxed) != number {
                return;
            }
            let ranked = Ranked::top(&*library, chart_id, &rules);
            handle.post(move |rankings, core| {
                if latest.load(Relaxed) == number {
                    rankings.selected = Some(ranked);
                    core.state_and_tabs_changed();
                }
            });
        });
    }
}

impl Ranked {
    /// Blocks. A failure is the page's `error`.
    pub fn top(library: &dyn Library, chart_id: u64, rules: &Rules) -> Self {
        let request = request(chart_id, 0, SCREEN_ROWS, rules);
        let ranking = shielded(|| library.ranking(&request));
        let known = ranking.as_ref().ok();
        Self {
            best_accuracy: known.and_then(|ranking| ranking.best_accuracy),
            best_performance: known.and_then(|ranking| ranking.best_performance),
            page: Arc::new(page(&request, ranking)),
        }
    }
}

/// Blocks. The answer to `Leaderboard/Query`.
pub fn answer(
    library: &dyn Library,
    choices: &Choices,
    settings: &v1::Settings,
    query: &v1::RankingQuery,
) -> Result<v1::LeaderboardResult, Error> {
    let (query, mut settings) = (checked(query)?, settings.clone());
    if !query.judgement.is_empty() {
        settings.judgement = choices.judgement(&query.judgement)?.id().to_owned();
    }
    let request = request(
        query.chart_id,
        query.offset(),
        query.limit(),
        &choices.apply(&settings).1,
    );
    Ok(page(&request, Ok(library.ranking(&request)?)))
}

pub fn request(chart_id: u64, offset: u32, limit: u32, rules: &Rules) -> RankingRequest {
    RankingRequest {
        chart_id,
        offset,
        limit,
        judgement: Arc::clone(&rules.judgement),
        calculator: rules.calculator,
    }
}

pub fn page(
    request: &RankingRequest,
    ranking: Result<Ranking, LibraryError>,
) -> v1::LeaderboardResult {
    let ranking = ranking.and_then(checked_rows);
    let error = ranking.as_ref().err().map(ToString::to_string);
    let mut ranking = ranking.unwrap_or_default();
    ranking.entries.truncate(request.limit as usize);
    for (entry, rank) in ranking.entries.iter_mut().zip(request.offset + 1..) {
        (entry.rank, entry.chart_id) = (rank, request.chart_id);
    }
    v1::LeaderboardResult {
        request_id: 0,
        chart_id: request.chart_id,
        offset: request.offset,
        total: ranking.total,
        judgement: request.judgement.name().to_owned(),
        performance: request.calculator.map(|calculator| v1::PerformanceScale {
            calculator: calculator.id().to_owned(),
            unit: calculator.unit().to_owned(),
        }),
        unavailable_replays: ranking.unavailable_replays,
        error,
        entries: ranking.entries,
    }
}

/// A row that no mod could be given fails its page, so that the query still has an answer.
fn checked_rows(ranking: Ranking) -> Result<Ranking, LibraryError> {
    let schema = MessageSchema::of::<v1::LeaderboardEntry>();
    let mut encoded = Vec::new();
    for entry in &ranking.entries {
        encoded.clear();
        entry.encode_raw(&mut encoded);
        if !schema.is_valid(&encoded, Flow::ToMod)
            && let Err(refusal) = schema.check(encoded.clone().into(), Flow::ToMod)
        {
            let problem = format!("its replay {} is faulty: {refusal}", entry.replay_id);
            return Err(LibraryError::Unavailable(problem));
        }
    }
    Ok(ranking)
}
