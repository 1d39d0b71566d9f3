//! Holds that only have to be kept alive, as in Etterna.

use crate::NoteKind;
use crate::judge::keys::Stroke;
use crate::judge::layout::Target;
use crate::judge::tally::Tally;
use crate::time::Micros;

pub(in crate::judge) struct Sustain {
    pub grace: Micros,
    pub roll_grace: Micros,
}

impl Sustain {
    /// Follows a hold whose head was judged at `judged_at`. `strokes` starts with the one that hit
    /// the head, if one did. As in `Player::UpdateHoldNotes`, a missed hold counts at its end.
    pub fn judge(
        &self,
        note: &Target,
        judged_at: Micros,
        strokes: Option<&[Stroke]>,
        tally: &mut Tally,
    ) {
        let dropped_at = match strokes {
            Some(strokes) => self.runs_out_at(note, strokes),
            None => Some(judged_at.max(note.end)),
        };
        if let Some(time) = dropped_at {
            tally.drop_hold(time);
        }
    }

    fn runs_out_at(&self, note: &Target, strokes: &[Stroke]) -> Option<Micros> {
        for pair in strokes.windows(2) {
            let ([down, up], [next_down, _]) = (pair[0], pair[1]);
            let runs_out = match note.kind {
                NoteKind::Roll => down.max(note.start) + self.roll_grace,
                _ => up.max(note.start) + self.grace,
            };
            if runs_out >= note.end {
                break;
            }
            if runs_out < next_down {
                return Some(runs_out);
            }
        }
        None
    }
}
