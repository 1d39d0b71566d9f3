//! How many judgements a chart gives.

use outrigger_rules::Judgement;

use super::{Chart, Note, NoteKind};

#[derive(Clone, Copy)]
pub(crate) struct Length {
    notes: u32,
    pub holds: u32,
    pub mines: u32,
}

impl Length {
    /// The judgements of a whole play that touches no mine.
    pub fn judgements(self, judgement: &Judgement) -> u32 {
        self.notes + self.holds * u32::from(judgement.counts_tails())
    }
}

impl Chart {
    pub(crate) fn length(&self) -> Length {
        let count = |is: fn(&&Note) -> bool| self.notes.iter().filter(is).count() as u32;
        let mines = count(|note| note.kind == NoteKind::Mine);
        Length {
            notes: self.notes.len() as u32 - mines,
            holds: count(|note| note.kind.is_long()),
            mines,
        }
    }

    /// The start of the chart that gives exactly this many judgements.
    pub(crate) fn opening(&self, mut judgements: u32, judgement: &Judgement) -> Self {
        let notes = self.playable_notes().map_while(|&note| {
            let wanted = 1 + u32::from(note.kind.is_long() && judgement.counts_tails());
            let given = wanted.min(judgements);
            judgements -= given;
            match given {
                0 => None,
                _ if given == wanted => Some(note),
                _ => Some(Note::tap(note.column, note.time_ms)),
            }
        });
        Self {
            notes: notes.collect(),
            metadata: self.metadata.clone(),
            tempos: self.tempos.clone(),
            ..*self
        }
    }
}
