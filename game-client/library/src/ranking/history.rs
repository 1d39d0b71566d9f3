//! The plays of the whole library, by date or by performance.
//!
//! By date, only the charts on the page are judged. Either way the work comes in slices, and
//! what is done is kept, so that a caller can do other things between them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::task::Poll;
use std::time::{Duration, Instant};

use outrigger_host::Judging;
use outrigger_proto::v1::{ChartInfo, LeaderboardEntry, PlayOrder, PlaysPage, PlaysQuery};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::kept::Kept;
use crate::error::{Error, Result};
use crate::library::SledLibrary;

/// A slice ends with the first chart that is done after this long, or after so many of its plays.
const SLICE: Duration = Duration::from_millis(50);
const SLICE_PLAYS: usize = 5000;

/// A board for every chart that has plays.
#[derive(Default)]
pub struct Overview {
    rules: Option<Judging>,
    boards: Mutex<HashMap<u64, Counted>>,
    order: Mutex<Option<Order>>,
}

/// A board, and how many plays its chart had when it was made whole, if it was.
type Counted = (Arc<Kept>, Option<u32>);

struct Order {
    /// The list of charts that it was made from. Any change makes a new list.
    charts: Weak<[ChartInfo]>,
    plays: Arc<[Listed]>,
}

#[derive(Clone, Copy)]
struct Listed {
    played_at_ms: i64,
    replay_id: u64,
    chart_id: u64,
    player: u64,
}

impl Overview {
    pub fn forget_chart(&self, chart_id: u64) {
        self.boards.lock().remove(&chart_id);
    }

    /// Newest first with no rules, and otherwise best first.
    fn sorted(&self) -> Arc<[Listed]> {
        let boards = self.boards.lock();
        let all: Vec<_> = boards.values().map(|(kept, _)| kept.clone()).collect();
        drop(boards);
        let (mut plays, mut standings) = (Vec::new(), Vec::new());
        for kept in all {
            for row in kept.board.lock().rows() {
                standings.extend(self.rules.as_ref().map(|_| (row.standing, plays.len())));
                plays.push(Listed {
                    played_at_ms: row.standing.played_at_ms,
                    replay_id: row.standing.replay_id,
                    chart_id: kept.chart_id,
                    player: player_key(row.player_name.as_deref().unwrap_or_default()),
                });
            }
        }
        if self.rules.is_none() {
            plays.sort_unstable_by_key(|play| (Reverse(play.played_at_ms), play.replay_id));
            return plays.into();
        }
        standings.sort_unstable();
        standings.iter().map(|&(_, place)| plays[place]).collect()
    }
}

impl SledLibrary {
    pub(crate) fn page_of_history(
        &self,
        query: &PlaysQuery,
        judging: &Judging,
    ) -> Result<Poll<PlaysPage>> {
        let deadline = Instant::now() + SLICE;
        let charts = self.with_disk(|disk| self.chart_list.get(&disk.catalogue))?;
        let judged = self.judged_overview(judging);
        let ordered = match query.order() {
            PlayOrder::Performance => judged.clone(),
            _ => self.rankings.listed.lock().clone(),
        };
        let Some(plays) = self.in_order(&ordered, &charts, deadline)? else {
            return Ok(Poll::Pending);
        };
        let player = query.player.as_deref().map(player_key);
        let since_ms = query.since_ms.unwrap_or(i64::MIN);
        let matching = || {
            let is_theirs = move |play: &Listed| player.is_none_or(|key| key == play.player);
            (plays.iter()).filter(move |play| play.played_at_ms >= since_ms && is_theirs(play))
        };
        let page = matching().skip(query.offset() as usize);
        let page: Vec<&Listed> = page.take(query.limit() as usize).collect();
        let places = page.iter().filter_map(|play| {
            (charts.binary_search_by_key(&play.chart_id, |info| info.chart_id)).ok()
        });
        if !self.update_all(&judged, places.map(|place| &charts[place]), deadline)? {
            return Ok(Poll::Pending);
        }
        let entry = |play: &&Listed| {
            let kept = judged.boards.lock().get(&play.chart_id)?.0.clone();
            let entry = kept
                .board
                .lock()
                .entry(play.replay_id, &judging.judgement)?;
            Some(LeaderboardEntry {
                chart_id: play.chart_id,
                ..entry
            })
        };
        Ok(Poll::Ready(PlaysPage {
            total: matching().count() as u32,
            plays: page.iter().filter_map(entry).collect(),
        }))
    }

    fn judged_overview(&self, rules: &Judging) -> Arc<Overview> {
        let mut kept = self.rankings.judged.lock();
        if kept.rules.as_ref() != Some(rules) {
            *kept = Arc::new(Overview {
                rules: Some(rules.clone()),
                ..Overview::default()
            });
        }
        kept.clone()
    }

    /// None if the slice ends first.
    fn in_order(
        &self,
        overview: &Overview,
        charts: &Arc<[ChartInfo]>,
        deadline: Instant,
    ) -> Result<Option<Arc<[Listed]>>> {
        let source = Arc::downgrade(charts);
        if let Some(order) = &*overview.order.lock()
            && order.charts.ptr_eq(&source)
        {
            return Ok(Some(order.plays.clone()));
        }
        if !self.update_all(overview, charts.iter(), deadline)? {
            return Ok(None);
        }
        let plays = overview.sorted();
        *overview.order.lock() = Some(Order {
            charts: source,
            plays: plays.clone(),
        });
        Ok(Some(plays))
    }

    /// False if the slice ends first. It always gets something done.
    fn update_all<'a>(
        &self,
        overview: &Overview,
        charts: impl Iterator<Item = &'a ChartInfo>,
        deadline: Instant,
    ) -> Result<bool> {
        let is_stale = |info: &&ChartInfo| {
            let boards = overview.boards.lock();
            let counted = boards.get(&info.chart_id).map_or(Some(0), |board| board.1);
            counted.is_none_or(|counted| counted < info.plays)
        };
        for (done, info) in charts.filter(is_stale).enumerate() {
            if (done > 0 && Instant::now() > deadline) || !self.update(overview, info.chart_id)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Says whether the chart's board is whole now.
    fn update(&self, overview: &Overview, chart_id: u64) -> Result<bool> {
        self.with_disk(|disk| {
            let (catalogue, rules) = (&disk.catalogue, overview.rules.as_ref());
            // Before the offset, so that it counts no play that the board lacks.
            let counted = match catalogue.chart_row(chart_id) {
                Err(Error::UnknownChart(_)) => return Ok(true),
                chart => chart?.info.plays,
            };
            let (offset, chart) = (catalogue.head()?.offset, catalogue.chart_row(chart_id)?);
            let known = overview.boards.lock().get(&chart_id).map(|it| it.0.clone());
            let kept = known.filter(|kept| kept.is_for(&chart, rules));
            let kept = kept.unwrap_or_else(|| Arc::new(Kept::new(&chart, rules)));
            let update = kept.update(catalogue, &chart, offset, SLICE_PLAYS)?;
            self.rankings.count_judged(update.plays_judged);
            if update.is_whole {
                // One for every chart would take more memory than all of the plays.
                *kept.scorer.lock() = None;
            }
            let counted = update.is_whole.then_some(counted);
            overview.boards.lock().insert(chart_id, (kept, counted));
            Ok(update.is_whole)
        })
    }
}

/// Stands for a name, so that going through every play touches little memory.
fn player_key(name: &str) -> u64 {
    xxh3_64(name.trim().as_bytes())
}
