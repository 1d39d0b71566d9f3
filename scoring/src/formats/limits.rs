//! What the readers accept at most. Each limit is far above real files.
//!
//! [`MAX_NOTES`](crate::MAX_NOTES), [`MAX_EDGES`](crate::MAX_EDGES) and
//! [`MAX_TIME_MS`](crate::MAX_TIME_MS) apply as well.

const MIB: usize = 1 << 20;

/// The size of a chart file, on its own or unpacked from an archive.
pub const MAX_CHART_BYTES: usize = 32 * MIB;
/// The size of a replay file.
pub const MAX_REPLAY_BYTES: usize = 32 * MIB;
/// The size of an `.osz`, with its audio and video.
pub const MAX_ARCHIVE_BYTES: usize = 1024 * MIB;
/// What the frames of one `.osr` unpack to. An hour of play takes about 4 MiB.
pub const MAX_UNPACKED_REPLAY_BYTES: usize = 64 * MIB;
/// What lazer's list of mods and statistics unpacks to.
pub const MAX_UNPACKED_SCORE_BYTES: usize = MIB;
/// What all the charts of one `.osz` unpack to.
pub const MAX_UNPACKED_ARCHIVE_BYTES: usize = 128 * MIB;
/// Charts in one archive or StepMania file.
pub const MAX_CHARTS_PER_FILE: usize = 1_000;
/// Notes and mines over all the charts of one archive or StepMania file.
pub const MAX_NOTES_PER_FILE: usize = 4_000_000;
/// Tempo changes, stops, delays, warps and fake ranges over all the charts of one chart file.
pub const MAX_TIMING_CHANGES: usize = 1_000_000;
/// The modifiers of a recorded play, as JSON.
pub const MAX_MODIFIER_BYTES: usize = 64 << 10;
/// Characters kept of a title, an artist or another name. The rest is cut off.
pub const MAX_NAME_CHARS: usize = 256;
