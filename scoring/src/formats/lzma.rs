//! The LZMA blocks of a replay file.

use std::io::Read;

use liblzma::read::XzEncoder;
use liblzma::stream::{Action, Error, LzmaOptions, Status, Stream};

use super::FormatError;
use super::limits::MAX_UNPACKED_REPLAY_BYTES;

/// Small enough to stay in the CPU's cache until it is parsed.
const CHUNK_BYTES: usize = 32 << 10;
/// The largest dictionary of any LZMA preset is 64 MiB; osu! uses 2 MiB.
const MAX_DECODER_BYTES: usize = 80 << 20;
/// Where a block states its unpacked size, after the coder's properties.
const SIZE_FIELD: std::ops::Range<usize> = 5..13;
const MAX_FRAME_BYTES: usize = 1024;

/// Unpacks a block of frames, and visits what stands between its commas.
pub(super) fn for_each_frame(
    block: &[u8],
    mut visit: impl FnMut(&[u8]) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    let mut pending = Vec::new();
    unpack(block, MAX_UNPACKED_REPLAY_BYTES, |chunk| {
        pending.extend_from_slice(chunk);
        let mut start = 0;
        for comma in memchr::memchr_iter(b',', &pending) {
            visit(&pending[start..comma])?;
            start = comma + 1;
        }
        pending.drain(..start);
        if pending.len() > MAX_FRAME_BYTES {
            return Err(FormatError::too_many("bytes in a frame", MAX_FRAME_BYTES));
        }
        Ok(())
    })?;
    // Lazer puts no comma after its last frame.
    visit(&pending)
}

/// Unpacks `block` piece by piece into `consume`, and stops once past `limit` bytes.
pub(super) fn unpack(
    block: &[u8],
    limit: usize,
    mut consume: impl FnMut(&[u8]) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    if block.is_empty() {
        return Ok(());
    }
    let mut stream = Stream::new_lzma_decoder(MAX_DECODER_BYTES as u64).map_err(refusal)?;
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    loop {
        chunk.clear();
        let rest = &block[stream.total_in() as usize..];
        let status = stream.process_vec(rest, &mut chunk, Action::Run);
        let status = status.map_err(refusal)?;
        if stream.total_out() > limit as u64 {
            return Err(FormatError::too_big("its compressed data unpacks", limit));
        }
        consume(&chunk)?;
        match status {
            Status::StreamEnd => return Ok(()),
            _ if chunk.is_empty() => return Err(FormatError::truncated("in its compressed data")),
            _ => {}
        }
    }
}

fn refusal(error: Error) -> FormatError {
    match error {
        Error::MemLimit => FormatError::too_big("its LZMA dictionary is", MAX_DECODER_BYTES),
        _ => FormatError::damaged("its compressed data is not valid LZMA"),
    }
}

/// Packs `data` into a block.
pub(super) fn pack(data: &[u8]) -> Vec<u8> {
    let options = LzmaOptions::new_preset(1).expect("1 is a preset");
    let stream = Stream::new_lzma_encoder(&options).expect("a preset is valid");
    let mut block = Vec::new();
    XzEncoder::new_stream(data, stream)
        .read_to_end(&mut block)
        .expect("packing from memory into memory cannot fail");
    // liblzma leaves the size unstated, and osu! states it.
    block[SIZE_FIELD].copy_from_slice(&(data.len() as u64).to_le_bytes());
    block
}
