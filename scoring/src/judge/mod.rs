//! The judging engine. It knows rules only as data, and no judgement by name.
//!
//! Columns are independent, so each is judged in one pass over its notes and
//! key strokes. Only the combo needs all the columns together.

mod combo;
mod curve;
mod earliest;
mod holds;
mod keys;
mod layout;
mod nearest;
mod outcome;
mod tally;
mod timeline;
mod timing;
mod weights;

use outrigger_rules::{Judgement, Matching};

use crate::PackedReplay;
use keys::Keys;
use tally::Tally;

pub(crate) use layout::Layout;
pub use outcome::{Hit, Part, Playback, Progress, Score, TierCount, Window};
pub(crate) use timeline::Timeline;
pub(crate) use timing::Timing;
pub(crate) use weights::Weights;

/// Buffers that are reused from one play to the next.
#[derive(Default)]
pub(crate) struct Engine {
    keys: Keys,
}

impl Engine {
    /// Judges a play. A timeline takes several times as long as the score alone.
    pub fn judge(
        &mut self,
        judgement: &Judgement,
        timing: &Timing,
        layout: &Layout,
        replay: &PackedReplay,
        with_timeline: bool,
    ) -> (Score, Option<Timeline>) {
        let notes = layout.lanes.iter().map(|lane| lane.notes.len()).sum();
        let mut tally = Tally::new(judgement, timing, with_timeline, notes);
        for (column, lane) in (0..).zip(&layout.lanes) {
            tally.column = column;
            self.keys.load(replay, column, timing.whole_milliseconds);
            if timing.matching == Matching::Nearest {
                nearest::judge(&lane.notes, self.keys.strokes(), timing, &mut tally);
            } else {
                earliest::judge(&lane.notes, &self.keys, timing, &mut tally);
            }
            earliest::judge_mines(&lane.mines, self.keys.strokes(), timing, &mut tally);
            if !lane.lifts.is_empty() {
                self.keys.keep_releases();
                earliest::judge(&lane.lifts, &self.keys, timing, &mut tally);
            }
        }
        tally.finish()
    }
}
