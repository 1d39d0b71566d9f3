//! The matching rules under which a press goes to the earliest unjudged note.

use super::holds::{Holds, Turn};
use super::keys::{Keys, Stroke};
use super::layout::Target;
use super::tally::Tally;
use super::{Part, Timing};
use crate::time::Micros;

pub(super) fn judge(notes: &[Target], keys: &Keys, timing: &Timing, tally: &mut Tally) {
    let lane = Lane {
        notes,
        keys,
        timing,
    };
    match &timing.holds {
        Holds::HeadOnly => lane.walk(tally, |turn, tally| {
            turn.judge_press(Part::Head, tally);
        }),
        Holds::Combined(rule) => lane.walk(tally, |turn, tally| rule.judge(turn, tally)),
        Holds::Separate(rule) => {
            lane.walk(tally, |turn, tally| rule.judge_with_regrab(turn, tally))
        }
        Holds::SeparateStable(rule) => {
            lane.walk(tally, |turn, tally| rule.judge_as_stable(turn, tally))
        }
        Holds::SingleRelease(rule) => {
            lane.walk(tally, |turn, tally| rule.judge_single_release(turn, tally))
        }
        Holds::Sustain(rule) => lane.walk(tally, |turn, tally| {
            let from_press = &turn.strokes[turn.next..];
            let head = turn.judge_press(Part::Head, tally);
            let judged_at = from_press[0][0].min(turn.note.start + timing.late + 1);
            let strokes = head.filter(|&tier| tier != timing.miss).map(|_| from_press);
            rule.judge(turn.note, judged_at, strokes, tally);
        }),
    }
}

struct Lane<'a> {
    notes: &'a [Target],
    keys: &'a Keys,
    timing: &'a Timing,
}

impl Lane<'_> {
    /// Gives each note its turn. It is compiled once for each hold rule, so that
    /// a turn stays in registers.
    #[inline(never)]
    fn walk(self, tally: &mut Tally, judge_hold: impl Fn(&mut Turn, &mut Tally)) {
        let Self {
            notes,
            keys,
            timing,
        } = self;
        let strokes = keys.strokes();
        let mut next = 1;
        for note in notes {
            let opens = note.locked_until.max(note.start - timing.early);
            while strokes[next][0] < opens {
                next += 1;
            }
            let mut turn = Turn {
                note,
                strokes,
                next,
                waits: &keys.waits,
                timing,
            };
            if note.kind.is_long() {
                judge_hold(&mut turn, tally);
            } else {
                turn.judge_press(Part::Tap, tally);
            }
            next = turn.next;
        }
    }
}

/// A mine goes off if the key is down at any moment from a window before it to a window after it.
pub(super) fn judge_mines(
    mines: &[Target],
    strokes: &[Stroke],
    timing: &Timing,
    tally: &mut Tally,
) {
    let window = timing.mine_window.unwrap_or(0);
    let mut next = 1;
    for mine in mines {
        while strokes[next][1] < mine.start - window {
            next += 1;
        }
        let [down, _] = strokes[next];
        if down + Micros::from(timing.late_exclusive) <= mine.end + window {
            tally.mine(down.max(mine.start - window));
        }
    }
}
