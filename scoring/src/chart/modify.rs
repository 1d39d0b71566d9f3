//! Applies chart modifiers.

use std::borrow::Cow;

use outrigger_rules::{Modifier, Operation};

use super::{Chart, Note, NoteKind};
use crate::seeded::Seeded;

impl Chart {
    /// The chart as it is played under these modifiers, applied in order.
    pub fn modified(&self, modifiers: &[Modifier]) -> Cow<'_, Self> {
        let mut chart = Cow::Borrowed(self);
        for operation in modifiers.iter().flat_map(Modifier::operations) {
            chart.to_mut().apply(operation);
        }
        chart
    }

    fn apply(&mut self, operation: &Operation) {
        let mut targets: Vec<u32> = (0..self.keys.into()).collect();
        match operation {
            Operation::Mirror {} => targets.reverse(),
            Operation::Permute { columns } if columns.len() == targets.len() => {
                targets.clone_from(columns)
            }
            Operation::Permute { .. } => {}
            Operation::Shuffle { seed } => Seeded(u64::from(*seed)).shuffle(&mut targets),
            Operation::HoldsToTaps {} => return self.holds_to_taps(),
            Operation::TapsToHolds {
                gap_ms,
                min_length_ms,
            } => {
                return self.taps_to_holds(f64::from(*gap_ms), f64::from(*min_length_ms));
            }
            other => unreachable!("unhandled operation {other:?}"),
        }
        for note in &mut self.notes {
            if let Some(&target) = targets.get(usize::from(note.column)) {
                note.column = target as u8;
            }
        }
    }

    fn holds_to_taps(&mut self) {
        for note in &mut self.notes {
            note.end_ms = note.time_ms;
            if note.kind.is_long() {
                note.kind = NoteKind::Tap;
            }
        }
    }

    fn taps_to_holds(&mut self, gap_ms: f64, min_length_ms: f64) {
        let mut following = [None; 1 << u8::BITS];
        for note in self.notes.iter_mut().rev() {
            if let Some(next_ms) = following[usize::from(note.column)].replace(note.time_ms)
                && note.kind == NoteKind::Tap
                && next_ms - gap_ms - note.time_ms >= min_length_ms
            {
                *note = Note::hold(note.column, note.time_ms, next_ms - gap_ms);
            }
        }
    }
}
