//! One judgement for a whole hold, as osu!stable gives under ScoreV1.
//!
//! The game acts on a deadline in its first frame at or after it. A key edge
//! marks a frame, so a deadline less than a frame before an edge falls in that
//! edge's frame; any other deadline is taken to wait half a frame.

use super::Turn;
use crate::judge::Part;
use crate::judge::keys::Stroke;
use crate::judge::tally::{Tally, Verdict};
use crate::judge::timing::Grader;
use crate::time::{MILLISECOND, Micros};

pub(in crate::judge) struct Combined {
    /// Twice the lenient windows.
    pub both_ends: Grader,
    pub broken_tier: usize,
    pub tick: Option<Micros>,
}

impl Combined {
    #[inline(always)]
    pub fn judge(&self, turn: &mut Turn, tally: &mut Tally) {
        let (note, timing) = (turn.note, turn.timing);
        let head_closes = note.start + timing.widest;
        let tail_opens = note.end - timing.widest;
        let mut dies_at = note.end + timing.late + 1;
        let mut broken = false;

        // An untouched hold is looked at once, when its head has gone by and the key is up.
        let looked_at = turn.key_up_from(head_closes + turn.waits.usual);
        if head_closes + turn.waits.longest <= turn.strokes[turn.next][0] && looked_at < dies_at {
            if looked_at >= tail_opens {
                // The miss comes before a press in the same millisecond.
                return tally.miss(looked_at.min(turn.strokes[turn.next][0] - 1), Part::Tail);
            }
            tally.combo.reset(looked_at);
            broken = true;
        }

        while let Some(stroke @ [down, up]) = turn.take_before(dies_at) {
            if let Some(tick) = self.tick {
                let last = (note.end - turn.waits.usual).min(up - 1 - turn.waits.longest);
                tally.combo.ticks(down, last, tick);
            }
            if up >= tail_opens {
                return tally.count_hold(self.verdict(turn, stroke, broken));
            }
            tally.combo.reset(up);
            broken = true;
            if tail_opens <= head_closes {
                dies_at = tail_opens + turn.waits.longest;
            }
        }
        tally.miss(dies_at, Part::Tail);
    }

    #[inline(always)]
    fn verdict(&self, turn: &Turn, [down, up]: Stroke, broken: bool) -> Verdict {
        let (note, timing) = (turn.note, turn.timing);
        let offset = down - note.start;
        // A press too early for any tier counts as one at the very end.
        let head = if offset < -timing.widest {
            note.end - MILLISECOND - note.start
        } else {
            offset
        }
        .abs();
        // A release that is too late is not seen, and the hold runs out by itself.
        let time = if up > note.end + timing.late {
            note.end + timing.widest + turn.waits.usual
        } else {
            up
        };
        let error = (head + (time - note.end).abs()).max(2 * head);
        let best = if broken { self.broken_tier } else { 0 };
        Verdict {
            time,
            part: Part::Tail,
            tier: self.both_ends.grade(error).max(best),
            offset,
            error: error / 2,
        }
    }
}
