//! `.osz`: a zip archive of osu! charts. Only its `.osu` entries are ever unpacked.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::limits::{
    MAX_CHART_BYTES, MAX_CHARTS_PER_FILE, MAX_NOTES_PER_FILE, MAX_UNPACKED_ARCHIVE_BYTES,
};
use super::{Charts, ErrorKind, Format, FormatError, read_osu};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Charts<'static>, FormatError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
        if bytes.starts_with(b"PK") {
            FormatError::truncated(format_args!("or its zip index is damaged ({error})"))
        } else {
            FormatError::damaged("it is not a zip archive")
        }
    })?;

    let mut charts = Charts::default();
    let (mut unpacked_bytes, mut notes) = (0, 0);
    for (index, entry_name) in chart_entries(&archive)? {
        let mut original = Vec::new();
        let unpacked = unpack(&mut archive, index, &mut original);
        // What a refused entry unpacked to counts as well, or many bombs would add up.
        unpacked_bytes += original.len();
        if unpacked_bytes > MAX_UNPACKED_ARCHIVE_BYTES {
            let limit = MAX_UNPACKED_ARCHIVE_BYTES;
            return Err(FormatError::too_big("its charts unpack", limit));
        }
        let chart = unpacked.and_then(|()| read_osu(&original));
        notes += chart.as_ref().map_or(0, |chart| chart.notes.len());
        if notes > MAX_NOTES_PER_FILE {
            return Err(FormatError::too_many("notes", MAX_NOTES_PER_FILE));
        }
        charts.add_file(format!("{name}/{entry_name}"), original.into(), vec![chart]);
    }
    Ok(charts)
}

/// The index of each chart, and its name without folders.
fn chart_entries(archive: &Archive) -> Result<Vec<(usize, String)>, FormatError> {
    let mut entries = Vec::new();
    for (index, path) in archive.file_names().enumerate() {
        let path = path.map_err(FormatError::damaged)?;
        let name = path.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        // macOS adds a `._` twin of each file to the archives that it makes.
        if Format::of(name) != Some(Format::Osu) || name.starts_with("._") {
            continue;
        }
        if entries.len() == MAX_CHARTS_PER_FILE {
            return Err(FormatError::too_many("charts", MAX_CHARTS_PER_FILE));
        }
        entries.push((index, name.replace(char::is_control, " ")));
    }
    if entries.is_empty() {
        let message = "the archive has no .osu chart; unpack any other charts and import those";
        return Err(FormatError::new(ErrorKind::Empty, message));
    }
    Ok(entries)
}

fn unpack(archive: &mut Archive, index: usize, into: &mut Vec<u8>) -> Result<(), FormatError> {
    let entry = archive.by_index(index).map_err(|error| {
        let message = format!("it cannot be unpacked ({error}); unpack the archive yourself");
        FormatError::new(ErrorKind::Unsupported, message)
    })?;
    Format::Osu.check_size(entry.size())?;
    // The stated size may be a lie. One byte more than the limit lets `read_osu` refuse it.
    let unpacked = entry.take(MAX_CHART_BYTES as u64 + 1).read_to_end(into);
    unpacked.map_err(|error| FormatError::damaged(format_args!("it does not unpack ({error})")))?;
    Ok(())
}
