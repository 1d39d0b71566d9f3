//! The rules that count a hold's head and tail apart.

use super::Turn;
use crate::judge::Part;
use crate::judge::tally::{Tally, Verdict};
use crate::judge::timing::Grader;
use crate::time::{Micros, NEVER};

/// The windows of a release, named as those of a press are in `Timing`.
pub(in crate::judge) struct Separate {
    pub release: Grader,
    pub release_scale: f64,
    pub early: Micros,
    pub widest: Micros,
    pub late: Micros,
    /// The rule's `brokenTier` or `worstTier`.
    pub named_tier: usize,
}

impl Separate {
    /// osu!lazer. A press that takes a dropped hold again is not used up: it
    /// also reaches the following note, and a hit there ends this hold.
    #[inline(always)]
    pub fn judge_with_regrab(&self, turn: &mut Turn, tally: &mut Tally) {
        let (note, timing) = (turn.note, turn.timing);
        let dies_at = note.end + self.late + 1;
        let head = turn.judge_press(Part::Head, tally);
        let mut broken = head.is_none_or(|tier| tier == timing.miss);
        let mut dropped = false;
        let mut release = head.map(|_| turn.last_release());
        let overtaken_from = if note.end < note.yields_at {
            note.yields_at - timing.widest
        } else {
            NEVER
        };

        let grab_closes = (note.end + timing.late + 1).min(note.yields_at);
        let mut next = turn.next;
        loop {
            match release {
                Some(up) if up >= dies_at => return tally.miss(dies_at, Part::Tail),
                Some(up) if up >= note.end - self.early => {
                    return tally.count_hold(self.tail(turn, up, self.cap(broken)));
                }
                // Only the first drop costs the combo.
                Some(up) if !dropped => {
                    tally.combo.reset(up);
                    (broken, dropped) = (true, true);
                }
                _ => {}
            }
            let [down, up] = turn.strokes[next];
            if down >= overtaken_from {
                return tally.miss(dies_at.min(down - 1), Part::Tail);
            }
            if down >= grab_closes {
                return tally.miss(dies_at, Part::Tail);
            }
            release = Some(up);
            next += 1;
            // Without a matching rule that says when the following note takes over, none shares the press.
            if note.yields_at == NEVER {
                turn.next = next;
            }
        }
    }

    /// osu!stable under ScoreV2. A hold takes every press until it closes.
    #[inline(always)]
    pub fn judge_as_stable(&self, turn: &mut Turn, tally: &mut Tally) {
        let (note, timing) = (turn.note, turn.timing);
        let head_closes = note.start + timing.widest;
        let last_chance = note.end + timing.late + 1;
        let head = turn.judge_press(Part::Head, tally);
        let mut broken = head.is_none();
        let mut release = head.map(|_| turn.last_release());

        loop {
            match release {
                Some(up) if up > note.end + self.late => {
                    return tally.miss(note.end + self.late + 1, Part::Tail);
                }
                Some(up) if up >= note.end - timing.widest => {
                    return tally.count_hold(self.tail(turn, up, self.cap(broken)));
                }
                Some(up) => {
                    tally.combo.reset(up);
                    broken = true;
                }
                None => {}
            }
            // A short hold closes as soon as it has ended with the key up.
            let idle_at = note
                .end
                .max(release.unwrap_or_else(|| turn.key_up_from(head_closes)));
            let closes_at = if idle_at <= head_closes {
                idle_at.min(last_chance)
            } else {
                last_chance
            };
            if let Some([_, up]) = turn.take_before(closes_at) {
                release = Some(up);
            } else if let Some(up) = release.filter(|up| note.end - up <= self.widest) {
                return tally.count_hold(Verdict {
                    time: closes_at,
                    ..self.tail(turn, up, self.named_tier)
                });
            } else {
                return tally.miss(closes_at, Part::Tail);
            }
        }
    }

    /// Quaver. A missed head takes the tail with it, and the first release is final.
    #[inline(always)]
    pub fn judge_single_release(&self, turn: &mut Turn, tally: &mut Tally) {
        let (note, timing) = (turn.note, turn.timing);
        let [down, up] = turn.strokes[turn.next];
        match turn.judge_press(Part::Head, tally) {
            None => tally.miss((note.start + timing.late + 1).min(down - 1), Part::Tail),
            Some(tier) if tier == timing.miss => tally.miss(down, Part::Tail),
            Some(_) if up < note.end - self.widest => tally.miss(up, Part::Tail),
            Some(_) => {
                let verdict = self.tail(turn, up.min(note.end + self.widest), 0);
                tally.count_hold(Verdict {
                    tier: verdict.tier.min(self.named_tier),
                    ..verdict
                });
            }
        }
    }

    fn cap(&self, broken: bool) -> usize {
        if broken { self.named_tier } else { 0 }
    }

    /// The verdict on a release at `time`, no better than the tier `best`.
    #[inline(always)]
    fn tail(&self, turn: &Turn, time: Micros, best: usize) -> Verdict {
        let offset = time - turn.note.end;
        let scaled_offset = (offset as f64 / self.release_scale) as Micros;
        Verdict {
            time,
            part: Part::Tail,
            tier: self.release.grade(offset.abs()).max(best),
            offset: scaled_offset,
            error: scaled_offset.abs(),
        }
    }
}
