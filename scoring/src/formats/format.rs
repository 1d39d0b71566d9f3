//! The kinds of file, and how each is recognised.

use super::{FormatError, limits, osr, osu};

/// The kinds of file that [`read`](super::read) knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// An osu!mania chart.
    Osu,
    /// A zip archive of osu! charts.
    Osz,
    /// The same, as lazer exports it.
    Olz,
    /// A StepMania song with its charts.
    Sm,
    /// A StepMania song whose charts may each have their own timing.
    Ssc,
    /// A Quaver chart.
    Qua,
    /// An osu! replay, from stable or lazer.
    Osr,
    /// A Quaver replay.
    Qr,
    /// A play that a game recorded through this crate.
    Play,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 9] = [
        Self::Osu,
        Self::Osz,
        Self::Olz,
        Self::Sm,
        Self::Ssc,
        Self::Qua,
        Self::Osr,
        Self::Qr,
        Self::Play,
    ];

    /// How much of a file's start [`Format::recognise`] looks at.
    pub const START_BYTES: usize = 256;

    /// The format of a file name or path, by its extension in any letter case.
    pub fn of(name: &str) -> Option<Self> {
        let extension = extension(name)?;
        let matches = |format: &Self| format.extension().eq_ignore_ascii_case(extension);
        Self::ALL.into_iter().find(matches)
    }

    /// Whether only its content can tell what a file is, as in lazer's `files` folder.
    pub fn needs_content(name: &str) -> bool {
        extension(name).is_none()
    }

    /// As [`Format::of`], but a file with no extension is an `.osu` or an `.osr` if it starts as one.
    pub fn recognise(name: &str, bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(Self::START_BYTES)];
        match Self::needs_content(name) {
            false => Self::of(name),
            true if osu::is_start(start) => Some(Self::Osu),
            true if osr::is_start(start) => Some(Self::Osr),
            true => None,
        }
    }

    /// The extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Osu => "osu",
            Self::Osz => "osz",
            Self::Olz => "olz",
            Self::Sm => "sm",
            Self::Ssc => "ssc",
            Self::Qua => "qua",
            Self::Osr => "osr",
            Self::Qr => "qr",
            Self::Play => "orplay",
        }
    }

    /// StepMania reads no file of this format in a folder that has one of the returned format.
    pub fn hidden_by(self) -> Option<Self> {
        (self == Self::Sm).then_some(Self::Ssc)
    }

    /// Rises, from 1, whenever the same bytes come to be read differently. Store it with whatever
    /// was derived from a file, and [`reread`](super::reread) the file when it has changed.
    pub const fn reading_version(self) -> u32 {
        match self {
            Self::Sm | Self::Ssc => 3,
            Self::Osu | Self::Osz | Self::Olz | Self::Qua => 2,
            Self::Osr | Self::Qr | Self::Play => 1,
        }
    }

    /// Refuses an empty or oversized file. The readers do so too; call it to spare loading one.
    pub fn check_size(self, bytes: u64) -> Result<(), FormatError> {
        let limit = match self {
            Self::Osu | Self::Sm | Self::Ssc | Self::Qua => limits::MAX_CHART_BYTES,
            Self::Osz | Self::Olz => limits::MAX_ARCHIVE_BYTES,
            Self::Osr | Self::Qr | Self::Play => limits::MAX_REPLAY_BYTES,
        };
        match bytes {
            0 => Err(FormatError::truncated("and is empty")),
            _ if bytes > limit as u64 => Err(FormatError::too_big("the file is", limit)),
            _ => Ok(()),
        }
    }
}

fn extension(path: &str) -> Option<&str> {
    let name = path.rsplit(['/', '\\']).next()?;
    name.rsplit_once('.').map(|(_, extension)| extension)
}
