//! Readers and writers of chart and replay files: bytes in, values out.
//!
//! ```
//! use outrigger_scoring::formats::{self, Contents};
//!
//! let file = b"#BPMS:0=120; #NOTES:dance-single::Hard:9::1000\n0100;";
//! let Contents::Charts(charts) = formats::read("song.sm", file)? else {
//!     unreachable!("an .sm holds charts");
//! };
//! assert_eq!(charts.files[0].charts[0].chart.notes[1].time_ms, 1000.0);
//! # Ok::<(), formats::FormatError>(())
//! ```

mod charts;
mod error;
mod fields;
mod format;
mod identity;
mod keyboard;
pub mod limits;
mod lzma;
mod osr;
mod osu;
mod osz;
mod play;
mod qr;
mod quaver;
mod stepmania;
mod text;

pub use charts::{ChartEntry, ChartFile, Charts};
pub use error::{ErrorKind, FormatError};
pub use format::Format;
pub use identity::file_md5;
pub use osr::{read_osr, write_osr};
pub use osu::{read_osu, write_osu};
pub use play::{read_play, write_play};
pub use qr::read_qr;

use crate::Replay;

/// Reads a file of any [`Format`], which [`Format::recognise`] decides.
///
/// A chart that cannot be used does not stop the others in its file: it is listed in
/// [`Charts::refused`]. A file whose only chart is refused is an error.
pub fn read<'a>(name: &str, bytes: &'a [u8]) -> Result<Contents<'a>, FormatError> {
    reread(name, bytes, &[])
}

/// Reads a file that a library holds, whose charts have the [`ChartEntry::index`]es in `kept`.
///
/// A chart's index and identity are the same in every [reading](Format::reading_version), and no
/// kept chart is refused: one for two players stays as one wide chart, and one in which the game
/// finds nothing to play stays without notes.
pub fn reread<'a>(
    name: &str,
    bytes: &'a [u8],
    kept: &[usize],
) -> Result<Contents<'a>, FormatError> {
    let mut contents = read_by_format(name, bytes, kept).map_err(|error| error.in_file(name))?;
    if let Contents::Charts(Charts { files, refused }) = &mut contents
        && files.is_empty()
        && refused.len() == 1
    {
        return Err(refused.remove(0));
    }
    Ok(contents)
}

fn read_by_format<'a>(
    name: &str,
    bytes: &'a [u8],
    kept: &[usize],
) -> Result<Contents<'a>, FormatError> {
    let format = Format::recognise(name, bytes).ok_or_else(unknown_format)?;
    format.check_size(bytes.len() as u64)?;
    let results = match format {
        Format::Osr => return read_osr(bytes).map(Contents::Replay),
        Format::Qr => return read_qr(bytes).map(Contents::Replay),
        Format::Play => return read_play(bytes).map(Contents::Replay),
        Format::Osz | Format::Olz => return osz::read(name, bytes).map(Contents::Charts),
        Format::Osu => vec![read_osu(bytes)],
        Format::Qua => vec![quaver::read(bytes)],
        Format::Sm | Format::Ssc => stepmania::read(bytes, kept)?,
    };
    let mut charts = Charts::default();
    charts.add_file(name.to_owned(), bytes.into(), results);
    Ok(Contents::Charts(charts))
}

/// What a file holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Contents<'a> {
    /// The charts of a chart file or an archive.
    Charts(Charts<'a>),
    /// One play.
    Replay(Replay),
}

fn unknown_format() -> FormatError {
    let known = Format::ALL.map(Format::extension).join(", .");
    let message = format!("not a chart or a replay; the name must end in one of .{known}");
    FormatError::new(ErrorKind::UnknownFormat, message)
}
