//! Reads what is left of a corrupt journal.

use std::fs::File;
use std::io;
use std::path::Path;

use super::error::{At, JournalError, Result};
use super::record::{FRAME_BYTES, MARKER, Reader};
use super::{Header, Journal, Kind, Record};
use crate::os;

const SEARCH_BYTES: u64 = 64 << 10;

/// A part of a corrupt journal.
pub(crate) enum Fragment<'a> {
    /// The payload of a valid record.
    Intact(&'a [u8]),
    /// The start of what was a record's payload.
    Corrupt(&'a [u8]),
}

/// Copies every intact record of the file at `path`, which does not change.
/// Returns how many bytes were lost.
pub fn salvage(path: &Path, kind: Kind, into: &Journal) -> Result<u64> {
    if let Err(error @ JournalError::Newer { .. }) =
        Journal::open(path, kind, super::Access::ReadOnly)
    {
        return Err(error);
    }
    scan_fragments(path, kind, |fragment| match fragment {
        Fragment::Intact(payload) => into.append(payload),
        Fragment::Corrupt(_) => Ok(()),
    })
}

/// Visits the file's fragments in order, whatever its header says, and returns how
/// many bytes were lost.
pub(crate) fn scan_fragments(
    path: &Path,
    kind: Kind,
    mut visit: impl FnMut(Fragment) -> Result<()>,
) -> Result<u64> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        opened => opened.at(path)?,
    };
    let length = file.metadata().at(path)?.len();
    let header = Header::read(&file, kind, path);
    let mut lost_bytes = header.map_or(0, |header| header.committed.saturating_sub(length));
    let (mut offset, mut is_at_boundary) = (Journal::START, true);
    while offset < length {
        // An erased record has no checksum, so only its zeros confirm its length.
        let is_intact = |it: &Record| !it.is_erased || it.payload.iter().all(|&byte| byte == 0);
        let record = Reader::one(&file, offset, length).next().at(path)?;
        if let Some(record) = record.filter(is_intact) {
            if !record.is_erased {
                visit(Fragment::Intact(&record.payload))?;
            }
            (offset, is_at_boundary) = (record.end(), true);
            continue;
        }
        let mut bytes = vec![0; (length - offset).min(SEARCH_BYTES) as usize];
        os::read_at(&file, offset, &mut bytes).at(path)?;
        let skipped = find_next_marker(&bytes);
        if std::mem::take(&mut is_at_boundary) {
            visit(Fragment::Corrupt(
                bytes.get(FRAME_BYTES..skipped).unwrap_or_default(),
            ))?;
        }
        lost_bytes += skipped as u64;
        offset += skipped as u64;
    }
    Ok(lost_bytes)
}

/// The first index after 0 at which a record may start, or else the length of `bytes`.
fn find_next_marker(bytes: &[u8]) -> usize {
    // The first bytes of a marker at the very end count too.
    let starts_marker = |&index: &usize| bytes[index..].iter().zip(MARKER).all(|(&a, b)| a == b);
    (1..bytes.len()).find(starts_marker).unwrap_or(bytes.len())
}
