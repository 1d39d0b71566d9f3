//! The matching rule under which a press goes to the nearest unjudged note, as in Etterna's
//! `Player::Step`. Lifts and mines are among the notes, so either can stand in a press's way.

use std::collections::VecDeque;

use super::holds::Holds;
use super::keys::Stroke;
use super::layout::Target;
use super::tally::Tally;
use super::{Part, Timing};
use crate::NoteKind;
use crate::time::{Micros, NEVER, micros};

/// While a hold runs, no tap or lift is reached from further away than this, in real time.
const REACH_DURING_HOLD_MS: f64 = 135.0;

pub(super) fn judge(notes: &[Target], strokes: &[Stroke], timing: &Timing, tally: &mut Tally) {
    let heeds_releases = |note: &Target| matches!(note.kind, NoteKind::Lift | NoteKind::Mine);
    let heeds_releases = notes.iter().any(heeds_releases);
    let mut column = Column {
        passed: VecDeque::new(),
        coming: notes,
        unstarted: notes,
        hold_ends_at: -NEVER,
        timing,
        tally,
    };
    for (index, &[down, up]) in strokes.iter().enumerate().skip(1) {
        column.advance(down, false);
        if down == NEVER {
            return;
        }
        column.step(down, Some(&strokes[index..]));
        if heeds_releases {
            column.advance(up, true);
            column.step(up, None);
        }
    }
}

/// The unjudged notes on each side of the present. The nearest is at the
/// inner end of one of the two, however many there are.
struct Column<'a, 'b> {
    passed: VecDeque<&'a Target>,
    coming: &'a [Target],
    /// Judged or not.
    unstarted: &'a [Target],
    /// The end of the last hold to start, whatever became of it.
    hold_ends_at: Micros,
    timing: &'a Timing,
    tally: &'a mut Tally<'b>,
}

impl<'a> Column<'a, '_> {
    /// Lets time pass up to `now`, with the key down all the while or up all the while.
    fn advance(&mut self, now: Micros, is_down: bool) {
        while let [note, rest @ ..] = self.coming
            && note.start < now
        {
            self.coming = rest;
            match note.kind {
                NoteKind::Mine if is_down => self.tally.mine(note.start),
                _ => self.passed.push_back(note),
            }
        }
        while let Some(&note) = self.passed.front()
            && note.start + self.timing.late < now
        {
            self.passed.pop_front();
            if note.kind != NoteKind::Mine {
                let missed_at = note.start + self.timing.late + 1;
                self.tally.miss(missed_at, part_of(note));
                self.end_hold(note, missed_at, None);
            }
        }
    }

    /// A press, which starts `strokes`, or else a release.
    fn step(&mut self, now: Micros, strokes: Option<&[Stroke]>) {
        let Some(note) = self.nearest(now) else {
            return;
        };
        let error = (note.start - now).abs();
        if (note.kind == NoteKind::Lift) == strokes.is_some() || error > self.reach(note, now) {
            return;
        }
        if note.start < now {
            self.passed.pop_back();
        } else {
            self.coming = &self.coming[1..];
        }
        if note.kind == NoteKind::Mine {
            return self.tally.mine(now);
        }
        let tier = self.tally.press(now, note.start, part_of(note));
        self.end_hold(note, now, strokes.filter(|_| tier != self.timing.miss));
    }

    /// `Player::GetClosestNote`. A tie goes to the later note.
    fn nearest(&self, now: Micros) -> Option<&'a Target> {
        let (Some(&behind), Some(ahead)) = (self.passed.back(), self.coming.first()) else {
            return self.passed.back().copied().or(self.coming.first());
        };
        let bound = match behind.kind {
            // A mine that has passed gives way to any note as far as the game looks ahead.
            NoteKind::Mine => self.timing.late + Micros::from(behind.beat),
            _ => now - behind.start,
        };
        Some(if ahead.start - now <= bound {
            ahead
        } else {
            behind
        })
    }

    fn reach(&mut self, note: &Target, now: Micros) -> Micros {
        while let [started, rest @ ..] = self.unstarted
            && started.start <= now
        {
            self.unstarted = rest;
            if started.kind.is_long() && matches!(self.timing.holds, Holds::Sustain(_)) {
                self.hold_ends_at = started.end;
            }
        }
        match note.kind {
            NoteKind::Mine => self.timing.mine_window.unwrap_or(0),
            NoteKind::Tap | NoteKind::Lift if now < self.hold_ends_at => {
                micros(REACH_DURING_HOLD_MS * self.timing.rate).min(self.timing.early)
            }
            _ => self.timing.early,
        }
    }

    fn end_hold(&mut self, note: &Target, judged_at: Micros, strokes: Option<&[Stroke]>) {
        if let Holds::Sustain(rule) = &self.timing.holds
            && note.kind.is_long()
        {
            rule.judge(note, judged_at, strokes, self.tally);
        }
    }
}

fn part_of(note: &Target) -> Part {
    if note.kind.is_long() {
        Part::Head
    } else {
        Part::Tap
    }
}
