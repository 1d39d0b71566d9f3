//! One record: a marker, a length, a checksum and the payload.

use std::fs::File;
use std::io::{self, BufReader, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::os;

/// Lets a salvage find the next record after damage.
pub const MARKER: [u8; 4] = *b"\xf7ORr";
/// Takes the marker's place. It differs in one byte, which a crash cannot half write.
pub const ERASED: [u8; 4] = *b"\xf7OR\x8d";
pub const FRAME_BYTES: usize = 16;
/// Where the checksum starts in a frame.
pub const CHECKSUM_AT: usize = 8;
/// Above any real record, so that a damaged length cannot exhaust memory.
pub const MAX_PAYLOAD_BYTES: usize = 256 << 20;

/// What was appended to a journal, and where.
#[derive(Debug)]
pub struct Record {
    /// Where it starts.
    pub offset: u64,
    /// What was appended.
    pub payload: Vec<u8>,
    /// Its payload means nothing any more.
    pub is_erased: bool,
}

impl Record {
    /// Where the next record starts.
    pub fn end(&self) -> u64 {
        self.offset + (FRAME_BYTES + self.payload.len()) as u64
    }
}

/// Reads the records between two offsets of a file that others use too.
pub struct Reader<'a> {
    source: BufReader<Span<'a>>,
    pub offset: u64,
    limit: u64,
}

struct Span<'a> {
    file: &'a File,
    offset: u64,
    limit: u64,
}

impl<'a> Reader<'a> {
    /// For one record, with nothing read ahead.
    pub fn one(file: &'a File, offset: u64, limit: u64) -> Self {
        Self::new(file, offset, limit, 0)
    }

    pub fn many(file: &'a File, offset: u64, limit: u64) -> Self {
        Self::new(file, offset, limit, 64 << 10)
    }

    fn new(file: &'a File, offset: u64, limit: u64, ahead: usize) -> Self {
        let span = Span {
            file,
            offset,
            limit,
        };
        Self {
            source: BufReader::with_capacity(ahead, span),
            offset,
            limit,
        }
    }

    /// The next record, if a whole one is there. After `None` it must not be asked again.
    pub fn next(&mut self) -> io::Result<Option<Record>> {
        let offset = self.offset;
        let Some(room) = (self.limit).checked_sub(offset.saturating_add(FRAME_BYTES as u64)) else {
            return Ok(None);
        };
        let mut found = [0; FRAME_BYTES];
        self.source.read_exact(&mut found)?;
        let length = u32::from_le_bytes(found.as_chunks().0[1]) as usize;
        let is_erased = found.starts_with(&ERASED);
        let is_marked = is_erased || found.starts_with(&MARKER);
        if !is_marked || length as u64 > room || length > MAX_PAYLOAD_BYTES {
            return Ok(None);
        }
        let mut payload = vec![0; length];
        self.source.read_exact(&mut payload)?;
        if !is_erased && found != frame(offset, &payload) {
            return Ok(None);
        }
        let record = Record {
            offset,
            payload,
            is_erased,
        };
        self.offset = record.end();
        Ok(Some(record))
    }
}

impl Read for Span<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = (self.limit - self.offset).min(into.len() as u64) as usize;
        os::read_at(self.file, self.offset, &mut into[..length])?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// What precedes a payload. The checksum covers the offset, so that bytes
/// inside an imported file are not mistaken for a record.
pub fn frame(offset: u64, payload: &[u8]) -> [u8; FRAME_BYTES] {
    let mut frame = [0; FRAME_BYTES];
    frame[..4].copy_from_slice(&MARKER);
    frame[4..CHECKSUM_AT].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    frame[CHECKSUM_AT..].copy_from_slice(&xxh3_64_with_seed(payload, offset).to_le_bytes());
    frame
}
