//! Why a file cannot be used.

use std::fmt;

use crate::ChartError;

/// A file that cannot be used. It prints as `name, line 12: cause; remedy`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    /// The file's name, as `pack.osz/chart.osu` inside an archive. Empty if none was given.
    pub file: String,
    /// The line at fault, counted from 1, if one is.
    pub line: Option<usize>,
    /// The kind of fault.
    pub kind: ErrorKind,
    /// What is wrong, and what to do about it.
    pub message: String,
}

/// The kinds of [`FormatError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file's extension is none of ours.
    UnknownFormat,
    /// A sound file, but for a game mode other than falling notes in columns.
    OtherMode,
    /// A sound chart, but for two players.
    TwoPlayers,
    /// Written in a later version of the format than this program knows.
    NewerVersion,
    /// The file ends too early.
    Truncated,
    /// Past one of the [`limits`](super::limits).
    TooLarge,
    /// The content breaks the rules of its format.
    Malformed,
    /// A chart with nothing to play, or a file with no chart.
    Empty,
    /// Sound content that the chart or the file to be written has no way to hold.
    Unsupported,
}

impl ErrorKind {
    /// A few words to count refusals by, as in "12 for two players".
    pub fn cause(self) -> &'static str {
        match self {
            Self::UnknownFormat => "not a chart or a replay",
            Self::OtherMode => "for another game mode",
            Self::TwoPlayers => "for two players",
            Self::NewerVersion => "in a newer format",
            Self::Truncated => "cut short",
            Self::TooLarge => "past a limit",
            Self::Malformed => "damaged",
            Self::Empty => "with nothing to play",
            Self::Unsupported => "with something unsupported",
        }
    }
}

impl FormatError {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            file: String::new(),
            line: None,
            kind,
            message: message.into(),
        }
    }

    /// A fault in a text file, which its owner can edit.
    pub(super) fn malformed(cause: impl fmt::Display) -> Self {
        let message = format!("{cause}; correct the file or download it again");
        Self::new(ErrorKind::Malformed, message)
    }

    /// A fault in a binary file.
    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        let message = format!("{cause}; the file is damaged, so export or download it again");
        Self::new(ErrorKind::Malformed, message)
    }

    pub(super) fn truncated(place: impl fmt::Display) -> Self {
        let message = format!("the file is cut short {place}; export or download it again");
        Self::new(ErrorKind::Truncated, message)
    }

    pub(super) fn newer(
        format: &str,
        version: impl fmt::Display,
        newest: impl fmt::Display,
    ) -> Self {
        let message = format!(
            "the file has {format} format version {version}, and the newest known is {newest}; \
             update the game"
        );
        Self::new(ErrorKind::NewerVersion, message)
    }

    pub(super) fn too_many(things: &str, limit: usize) -> Self {
        let message = format!("the file is past the limit of {limit} {things}");
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(super) fn too_big(subject: &str, limit_bytes: usize) -> Self {
        let message = format!("{subject} past the limit of {} MiB", limit_bytes >> 20);
        Self::new(ErrorKind::TooLarge, message)
    }

    /// Sets the line, unless a more exact one is already known.
    pub(super) fn at_line(mut self, line: usize) -> Self {
        self.line.get_or_insert(line);
        self
    }

    pub(super) fn in_file(mut self, name: &str) -> Self {
        name.clone_into(&mut self.file);
        self
    }
}

impl From<ChartError> for FormatError {
    fn from(error: ChartError) -> Self {
        match error {
            ChartError::TooManyNotes(_) => Self::new(ErrorKind::TooLarge, error.to_string()),
            _ => Self::malformed(error),
        }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (self.file.as_str(), self.line) {
            ("", None) => String::new(),
            ("", Some(line)) => format!("line {line}: "),
            (file, None) => format!("{file}: "),
            (file, Some(line)) => format!("{file}, line {line}: "),
        };
        // Both parts quote the file, which must not get to steer a terminal.
        f.write_str(&(place + &self.message).replace(char::is_control, "\u{fffd}"))
    }
}
