//! The compact form in which a library stores a chart: about five bytes a note.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Chart, Metadata, Note, NoteKind, Tempo};
use crate::stamp::{Stamp, UnpackError};
use crate::time::{Micros, micros, millis};

const STAMP: Stamp = Stamp {
    what: "chart",
    magic: *b"ORC",
    version: 1,
};

#[derive(Serialize, Deserialize)]
struct PackedChart<'a> {
    metadata: Cow<'a, Metadata>,
    keys: u8,
    overall_difficulty: f64,
    tempos: Cow<'a, [Tempo]>,
    notes: Vec<PackedNote>,
}

/// Differences are small, and postcard writes small numbers in few bytes.
#[derive(Serialize, Deserialize)]
struct PackedNote {
    since_previous: Micros,
    length: Micros,
    column: u8,
    kind: NoteKind,
}

impl Chart {
    /// The versioned bytes that [`Chart::unpack`] reads. A checked chart comes back equal.
    pub fn pack(&self) -> Vec<u8> {
        let mut previous = 0;
        let notes = self.notes.iter().map(|note| {
            let start = micros(note.time_ms);
            PackedNote {
                since_previous: start.saturating_sub(std::mem::replace(&mut previous, start)),
                length: micros(note.end_ms).saturating_sub(start),
                column: note.column,
                kind: note.kind,
            }
        });
        let packed = PackedChart {
            metadata: Cow::Borrowed(&self.metadata),
            keys: self.keys,
            overall_difficulty: self.overall_difficulty,
            tempos: Cow::Borrowed(&self.tempos),
            notes: notes.collect(),
        };
        postcard::to_extend(&packed, STAMP.bytes()).expect("plain data always serialises")
    }

    /// Reads what [`Chart::pack`] wrote, and checks it.
    pub fn unpack(bytes: &[u8]) -> Result<Self, UnpackError> {
        let packed: PackedChart =
            postcard::from_bytes(STAMP.strip(bytes)?).map_err(|_| STAMP.damaged())?;
        let mut start: Micros = 0;
        let notes = packed.notes.iter().map(|note| {
            start = start.saturating_add(note.since_previous);
            Note {
                time_ms: millis(start),
                end_ms: millis(start.saturating_add(note.length)),
                column: note.column,
                kind: note.kind,
            }
        });
        let chart = Self {
            notes: notes.collect(),
            metadata: packed.metadata.into_owned(),
            keys: packed.keys,
            overall_difficulty: packed.overall_difficulty,
            tempos: packed.tempos.into_owned(),
        };
        chart.checked().map_err(|_| STAMP.damaged())
    }
}
