//! Rankings, kept between queries.
//!
//! No lock is held while judging. Two queries may therefore judge the same
//! plays, but a mod's slow one can never make the screen's wait.

mod board;
mod history;
mod kept;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use outrigger_host::{Judging, Ranking, RankingRequest};
use parking_lot::Mutex;

pub use self::board::leaderboard_entry;
use self::history::Overview;
use self::kept::Kept;
use crate::catalogue::{Catalogue, ChartRow};
use crate::error::Result;
use crate::library::SledLibrary;

/// The most rankings that are kept, and the most plays in all but the latest.
const KEPT_RANKINGS: usize = 64;
const KEPT_PLAYS: u64 = 250_000;

#[derive(Default)]
pub struct Rankings {
    /// The latest used first, each with its number of plays.
    kept: Mutex<VecDeque<(Arc<Kept>, u64)>>,
    /// The whole library with no scores, and under the latest rules that were asked for.
    listed: Mutex<Arc<Overview>>,
    judged: Mutex<Arc<Overview>>,
    plays_judged: AtomicUsize,
}

impl SledLibrary {
    /// How many plays rankings have judged since the library was opened.
    pub fn plays_judged(&self) -> u64 {
        self.rankings.plays_judged.load(Ordering::Relaxed) as u64
    }
}

impl Rankings {
    pub fn page(&self, catalogue: &Catalogue, request: &RankingRequest) -> Result<Ranking> {
        let offset = catalogue.head()?.offset;
        let chart = catalogue.chart_row(request.chart_id)?;
        let kept = self.find_or_keep(&chart, &request.judging());
        let update = kept.update(catalogue, &chart, offset, usize::MAX)?;
        self.count_judged(update.plays_judged);
        Ok(kept.board.lock().page(request))
    }

    pub fn forget(&self) {
        self.kept.lock().clear();
        *self.listed.lock() = Arc::default();
        *self.judged.lock() = Arc::default();
    }

    pub fn forget_chart(&self, chart_id: u64) {
        self.kept
            .lock()
            .retain(|(kept, _)| kept.chart_id != chart_id);
        self.listed.lock().forget_chart(chart_id);
        self.judged.lock().forget_chart(chart_id);
    }

    fn count_judged(&self, plays: usize) {
        self.plays_judged.fetch_add(plays, Ordering::Relaxed);
    }

    fn find_or_keep(&self, chart: &ChartRow, rules: &Judging) -> Arc<Kept> {
        let mut all = self.kept.lock();
        let place = all
            .iter()
            .position(|(kept, _)| kept.is_for(chart, Some(rules)));
        let kept = match place.and_then(|place| all.remove(place)) {
            Some((kept, _)) => kept,
            None => Arc::new(Kept::new(chart, Some(rules))),
        };
        let mut plays = 0;
        let fits = |(_, count): &&(_, u64)| {
            plays += count;
            plays <= KEPT_PLAYS
        };
        let room = all.iter().take(KEPT_RANKINGS - 1).take_while(fits).count();
        let _evicted = all.split_off(room);
        all.push_front((kept.clone(), chart.info.plays.into()));
        // Freeing a large ranking takes a while, and others may be waiting.
        drop(all);
        kept
    }
}
