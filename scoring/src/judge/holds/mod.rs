//! The hold rules, resolved to chart time.

mod combined;
mod separate;
mod sustain;

use super::keys::{FrameWaits, Stroke};
use super::layout::Target;
use super::tally::Tally;
use super::{Part, Timing};
use crate::time::Micros;

pub(super) use combined::Combined;
pub(super) use separate::Separate;
pub(super) use sustain::Sustain;

pub(super) enum Holds {
    HeadOnly,
    Combined(Combined),
    Separate(Separate),
    SeparateStable(Separate),
    SingleRelease(Separate),
    Sustain(Sustain),
}

/// A note's turn at its column's strokes.
pub(super) struct Turn<'a> {
    pub note: &'a Target,
    pub strokes: &'a [Stroke],
    /// The first stroke that is neither used up nor too early for the note.
    pub next: usize,
    pub waits: &'a FrameWaits,
    pub timing: &'a Timing,
}

impl Turn<'_> {
    /// Judges the start of the note. Gives the tier, or none if no press came in time.
    #[inline(always)]
    pub fn judge_press(&mut self, part: Part, tally: &mut Tally) -> Option<usize> {
        let dies_at = self.note.start + self.timing.late + 1;
        if let Some([down, _]) = self.take_before(dies_at) {
            return Some(tally.press(down, self.note.start, part));
        }
        // A press that goes to a later note ends this one just before it counts.
        tally.miss(dies_at.min(self.strokes[self.next][0] - 1), part);
        None
    }

    /// Uses up the next stroke, if it starts before `deadline`.
    #[inline(always)]
    fn take_before(&mut self, deadline: Micros) -> Option<Stroke> {
        let stroke = self.strokes[self.next];
        if stroke[0] >= deadline.min(self.note.yields_at) {
            return None;
        }
        self.next += 1;
        Some(stroke)
    }

    /// The first moment from `time` on at which no stroke that is used up has the key down.
    /// Only a hold that overlaps this one can have used up a stroke that starts later.
    fn key_up_from(&self, time: Micros) -> Micros {
        let mut used = &self.strokes[..self.next];
        if used[self.next - 1][0] > time {
            used = &used[..used.partition_point(|&[down, _]| down <= time)];
        }
        used[used.len() - 1][1].max(time)
    }

    /// When the key came up before the next stroke.
    fn last_release(&self) -> Micros {
        self.strokes[self.next - 1][1]
    }
}
