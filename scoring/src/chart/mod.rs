//! A chart, whatever file it came from.

mod length;
mod metrics;
mod modify;
mod packed;

use outrigger_rules::MAX_KEYS;
use serde::{Deserialize, Serialize};

use crate::time::{micros, millis};

pub(crate) use length::Length;
pub use metrics::ChartMetrics;

/// The most notes in a chart, mines included.
pub const MAX_NOTES: usize = 1_000_000;
/// How far a note or a key edge may be from time zero: one day.
pub const MAX_TIME_MS: f64 = 86_400_000.0;

/// The notes of one difficulty of a song. Times are milliseconds from the
/// start of the audio, at rate 1. Build one, then call [`Chart::checked`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    /// Names.
    pub metadata: Metadata,
    /// The number of columns.
    pub keys: u8,
    /// What osu!'s windows depend on; [`Chart::DEFAULT_OD`] for formats without it.
    pub overall_difficulty: f64,
    /// By time; a chord keeps the order of its file, on which osu!'s stars
    /// depend. Fakes and notes inside warps are left out.
    pub notes: Vec<Note>,
    /// Changes of tempo, by time.
    pub tempos: Vec<Tempo>,
}

/// What a chart is called. A name that the file lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    /// The song's title, romanised where the file has both forms.
    pub title: String,
    /// The title in its own script.
    pub title_unicode: String,
    /// The song's artist, romanised where the file has both forms.
    pub artist: String,
    /// The artist in their own script.
    pub artist_unicode: String,
    /// Who made the chart.
    pub creator: String,
    /// The name of this difficulty.
    pub difficulty: String,
}

/// One object in one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    /// When it starts.
    pub time_ms: f64,
    /// When a hold, a roll or a long mine ends; `time_ms` for the other kinds.
    pub end_ms: f64,
    /// From 0, on the left.
    pub column: u8,
    /// What the player must do.
    pub kind: NoteKind,
}

/// What a note asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NoteKind {
    /// A press.
    Tap,
    /// A press, kept down to the end.
    Hold,
    /// A press, repeated to the end.
    Roll,
    /// No press. One of Quaver's may last a while.
    Mine,
    /// A release.
    Lift,
}

/// The tempo from one moment on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tempo {
    /// When it takes effect.
    pub time_ms: f64,
    /// Beats a minute.
    pub bpm: f64,
}

/// Why a chart cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum ChartError {
    #[error("the chart has {0} keys; 1 to {MAX_KEYS} are supported")]
    Keys(u8),
    #[error("the chart has {0} notes; the limit is {MAX_NOTES}")]
    TooManyNotes(usize),
    #[error("the overall difficulty is {0}; it must be from -20 to 20")]
    OverallDifficulty(f64),
    #[error("a note is at {0:?} ms, not within 24 hours of the start")]
    Time(f64),
    #[error("the note at {time_ms} ms is in column {} of {keys}", u16::from(*column) + 1)]
    Column { time_ms: f64, column: u8, keys: u8 },
}

impl Chart {
    /// The overall difficulty of a chart whose format has none.
    pub const DEFAULT_OD: f64 = 8.0;

    /// Checks the limits and puts the chart in its one canonical form: notes
    /// and tempos sorted, notes to the microsecond, no hold that ends before
    /// it starts, and only positive, finite tempos.
    pub fn checked(mut self) -> Result<Self, ChartError> {
        if !(1..=MAX_KEYS).contains(&self.keys) {
            return Err(ChartError::Keys(self.keys));
        }
        if self.notes.len() > MAX_NOTES {
            return Err(ChartError::TooManyNotes(self.notes.len()));
        }
        if !(-20.0..=20.0).contains(&self.overall_difficulty) {
            return Err(ChartError::OverallDifficulty(self.overall_difficulty));
        }
        for note in &mut self.notes {
            if matches!(note.kind, NoteKind::Tap | NoteKind::Lift) || note.end_ms < note.time_ms {
                note.end_ms = note.time_ms;
            }
            if let Some(time) = [note.time_ms, note.end_ms]
                .into_iter()
                .find(|&time| !in_range(time))
            {
                return Err(ChartError::Time(time));
            }
            if note.column >= self.keys {
                return Err(ChartError::Column {
                    time_ms: note.time_ms,
                    column: note.column,
                    keys: self.keys,
                });
            }
            note.time_ms = millis(micros(note.time_ms));
            note.end_ms = millis(micros(note.end_ms));
        }
        self.notes.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        self.tempos
            .retain(|tempo| tempo.time_ms.is_finite() && tempo.bpm.is_finite() && tempo.bpm > 0.0);
        self.tempos.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        Ok(self)
    }

    /// The notes that are to be hit: all but the mines.
    pub fn playable_notes(&self) -> impl DoubleEndedIterator<Item = &Note> + Clone {
        self.notes.iter().filter(|note| note.kind != NoteKind::Mine)
    }
}

pub(crate) fn in_range(time_ms: f64) -> bool {
    time_ms.abs() <= MAX_TIME_MS
}

impl Note {
    /// A note of a kind that has no length.
    pub fn new(kind: NoteKind, column: u8, time_ms: f64) -> Self {
        Self {
            time_ms,
            end_ms: time_ms,
            column,
            kind,
        }
    }

    /// A tap.
    pub fn tap(column: u8, time_ms: f64) -> Self {
        Self::new(NoteKind::Tap, column, time_ms)
    }

    /// A hold.
    pub fn hold(column: u8, time_ms: f64, end_ms: f64) -> Self {
        Self {
            time_ms,
            end_ms,
            column,
            kind: NoteKind::Hold,
        }
    }
}

impl NoteKind {
    /// Whether it is a hold or a roll.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Hold | Self::Roll)
    }
}
