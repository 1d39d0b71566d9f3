//! What the catalogue stores: one kind of journal record, and sled's keys and rows.

use std::collections::BTreeMap;
use std::ops::Range;

use outrigger_host::journal::{Journal, JournalError, Record};
use outrigger_proto::v1::ChartInfo;
use prost::Message;

/// A record of the journal: a file as it was imported or recorded, or else a removal.
#[derive(Message)]
pub struct Original {
    /// Without folders.
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes, tag = "2")]
    pub bytes: Vec<u8>,
    /// The game itself recorded this play.
    #[prost(bool, tag = "3")]
    pub recorded: bool,
    /// By each chart's place in the file, so that a rebuild gives the same ids.
    #[prost(btree_map = "uint32, uint64", tag = "4")]
    pub chart_ids: BTreeMap<u32, u64>,
    #[prost(message, optional, tag = "5")]
    pub removal: Option<Removal>,
}

/// These charts, with their plays, and these plays, of those that came before it.
#[derive(Clone, Message)]
pub struct Removal {
    #[prost(uint64, repeated, tag = "1")]
    pub chart_ids: Vec<u64>,
    #[prost(uint64, repeated, tag = "2")]
    pub replay_ids: Vec<u64>,
}

impl Removal {
    /// A chart's id must stay taken, and its file may stay for the sake of another chart.
    pub fn is_lasting(&self) -> bool {
        !self.chart_ids.is_empty()
    }
}

/// The records that a copy of the journal needs, each with whether it is a file.
pub fn lasting_records(
    originals: &Journal,
) -> impl Iterator<Item = Result<(Record, bool), JournalError>> {
    let lasting = |record: Result<Record, JournalError>| {
        let record = record?;
        Ok(match originals.decode::<Original>(&record)?.removal {
            Some(removal) => removal.is_lasting().then_some((record, false)),
            None => Some((record, true)),
        })
    };
    originals
        .records()
        .map(lasting)
        .filter_map(Result::transpose)
}

/// About what a payload takes in a journal.
pub fn stored_bytes(payload: usize) -> u64 {
    payload as u64 + 16
}

/// How much of which journal the index holds, with totals.
#[derive(Clone, Copy, Message)]
pub struct Head {
    #[prost(uint64, tag = "1")]
    pub originals_generation: u64,
    #[prost(uint64, tag = "2")]
    pub packed_generation: u64,
    #[prost(uint64, tag = "3")]
    pub offset: u64,
    #[prost(uint64, tag = "4")]
    pub last_chart_id: u64,
    #[prost(uint32, tag = "5")]
    pub charts: u32,
    #[prost(uint32, tag = "6")]
    pub plays: u32,
    #[prost(uint32, tag = "7")]
    pub plays_waiting: u32,
    #[prost(uint64, tag = "8")]
    pub packed_end: u64,
    /// Of both files, those bytes that removals have left in use.
    #[prost(uint64, tag = "9")]
    pub kept_bytes: u64,
    /// sled's files may still have the titles of charts that were removed.
    #[prost(bool, tag = "10")]
    pub has_traces: bool,
}

#[derive(Message)]
pub struct ChartRow {
    #[prost(message, required, tag = "1")]
    pub info: ChartInfo,
    /// What replays may call it, its identity first. The list only grows.
    #[prost(string, repeated, tag = "2")]
    pub md5s: Vec<String>,
    /// Offsets in the journal of originals, of each form in which its file is kept.
    #[prost(uint64, repeated, tag = "3")]
    pub originals: Vec<u64>,
    #[prost(uint64, tag = "4")]
    pub packed: u64,
    /// Of each form in which its file has come.
    #[prost(bytes, repeated, tag = "5")]
    pub digests: Vec<Vec<u8>>,
}

/// The charts that a file in the journal is kept for.
#[derive(Message)]
pub struct FileRow {
    #[prost(uint64, repeated, tag = "1")]
    pub chart_ids: Vec<u64>,
}

/// Plays are filed under the MD5 that they name, so they need not wait for their chart.
#[derive(PartialEq, Message)]
pub struct Md5Row {
    #[prost(uint64, optional, tag = "1")]
    pub chart_id: Option<u64>,
    #[prost(uint32, tag = "2")]
    pub plays: u32,
}

#[derive(Message)]
pub struct PlayRow {
    #[prost(uint64, tag = "1")]
    pub replay_id: u64,
    #[prost(uint64, tag = "2")]
    pub original: u64,
    #[prost(uint64, tag = "3")]
    pub packed: u64,
    #[prost(bool, tag = "4")]
    pub recorded: bool,
    /// The half of its digest that the id is not made from.
    #[prost(fixed64, tag = "5")]
    pub check: u64,
    /// What it calls its chart, unless the row's key says so.
    #[prost(string, optional, tag = "6")]
    pub md5: Option<String>,
}

pub const HEAD: &[u8] = b"h";
pub const CHARTS: u8 = b'c';
pub const UNNUMBERED: u8 = b'u';

/// The keys that start with a byte.
pub fn all(first: u8) -> Range<Vec<u8>> {
    vec![first]..vec![first + 1]
}

/// To a [`ChartRow`].
pub fn chart_key(chart_id: u64) -> Vec<u8> {
    [&[CHARTS][..], &chart_id.to_be_bytes()].concat()
}

/// To an [`Md5Row`].
pub fn md5_key(md5: &str) -> Vec<u8> {
    [b"m", md5.as_bytes()].concat()
}

/// To a [`PlayRow`]. A chart's plays sort in the order in which they came.
pub fn play_key(md5: &str, original: u64) -> Vec<u8> {
    [b"p", md5.as_bytes(), &original.to_be_bytes()].concat()
}

/// To the same [`PlayRow`].
pub fn replay_key(replay_id: u64) -> Vec<u8> {
    [&b"r"[..], &replay_id.to_be_bytes()].concat()
}

/// To nothing: the key says that a file with this digest need not be read again.
pub fn digest_key(digest: &[u8]) -> Vec<u8> {
    [b"d", digest].concat()
}

/// To a [`FileRow`].
pub fn file_key(original: u64) -> Vec<u8> {
    [&b"f"[..], &original.to_be_bytes()].concat()
}

/// To the offset of a file that holds a chart with no id yet.
pub fn unnumbered_key(digest: &[u8]) -> Vec<u8> {
    [&[UNNUMBERED], digest].concat()
}
