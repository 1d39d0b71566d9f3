//! The order of a leaderboard.

use std::cmp::Ordering;

use crate::Score;

/// What decides a play's place. It sorts best first, and plays with
/// different ids never tie, so the order does not depend on how it was built.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// The play's result.
    pub score: Score,
    /// Unix milliseconds.
    pub played_at_ms: i64,
    /// The library's id for the play.
    pub replay_id: u64,
}

impl Ord for Standing {
    fn cmp(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (&self.score, &other.score);
        let performance = |score: &Score| score.performance.unwrap_or(f64::NEG_INFINITY);
        (performance(theirs).total_cmp(&performance(ours)))
            .then_with(|| theirs.accuracy.total_cmp(&ours.accuracy))
            .then(theirs.max_combo.cmp(&ours.max_combo))
            .then(ours.misses.cmp(&theirs.misses))
            .then(self.played_at_ms.cmp(&other.played_at_ms))
            .then(self.replay_id.cmp(&other.replay_id))
    }
}

impl PartialOrd for Standing {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Standing {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Standing {}
