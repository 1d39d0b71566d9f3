//! Turns a file into what the catalogue stores. This is the slow part, and needs no lock.

use outrigger_proto::v1::ChartInfo;
use outrigger_scoring::formats::{self, ChartFile, Contents, ErrorKind, Format, FormatError};
use outrigger_scoring::{Chart, Replay};
use xxhash_rust::xxh3::xxh3_128;

use super::rows::Original;

pub struct Prepared {
    pub original: Original,
    pub digest: u128,
    /// Where the journal has it already.
    pub offset: Option<u64>,
    pub derived: Derived,
}

pub enum Derived {
    Charts(Vec<PreparedChart>),
    Play { md5: String, packed: Vec<u8> },
}

pub struct PreparedChart {
    pub index: u32,
    pub md5s: Vec<String>,
    pub info: ChartInfo,
    pub packed: Vec<u8>,
}

/// What one file gave. An archive gives an original for each chart in it.
#[derive(Default)]
pub struct Reading {
    pub usable: Vec<Prepared>,
    pub refused: Vec<FormatError>,
}

impl Prepared {
    pub fn bytes(&self) -> usize {
        self.original.bytes.len()
    }
}

pub fn digest(bytes: &[u8]) -> u128 {
    xxh3_128(bytes)
}

/// Reads a file. `path` decides the format and names the file in errors.
/// The charts at the places in `kept` are in the library, and are never refused.
pub fn prepare(path: &str, bytes: &[u8], kept: &[usize]) -> Reading {
    let read = formats::reread(path, bytes, kept).and_then(|contents| match contents {
        Contents::Charts(charts) => Ok(Reading {
            usable: charts.files.into_iter().map(chart_file).collect(),
            refused: charts.refused,
        }),
        Contents::Replay(replay) => Ok(Reading {
            usable: vec![play(path, bytes, replay)?],
            refused: Vec::new(),
        }),
    });
    read.unwrap_or_else(|error| Reading {
        usable: Vec::new(),
        refused: vec![error],
    })
}

fn chart_file(file: ChartFile) -> Prepared {
    let charts = file.charts.iter().map(|entry| PreparedChart {
        index: entry.index as u32,
        md5s: file.md5s(entry),
        info: describe(&entry.chart, &file.name),
        packed: entry.chart.pack(),
    });
    Prepared {
        derived: Derived::Charts(charts.collect()),
        digest: digest(&file.bytes),
        offset: None,
        original: original(&file.name, file.bytes.into_owned()),
    }
}

fn play(path: &str, bytes: &[u8], replay: Replay) -> Result<Prepared, FormatError> {
    let digest = match Format::of(path) {
        // It is text, and the same play however an editor has saved it.
        Some(Format::Play) => digest(&formats::write_play(&replay)?),
        _ => digest(bytes),
    };
    let packed = replay.pack().map_err(|error| FormatError {
        file: path.to_owned(),
        line: None,
        kind: ErrorKind::Unsupported,
        message: error.to_string(),
    })?;
    let md5 = replay.info.chart_md5;
    Ok(Prepared {
        original: original(path, bytes.to_vec()),
        digest,
        offset: None,
        derived: Derived::Play { md5, packed },
    })
}

fn original(path: &str, bytes: Vec<u8>) -> Original {
    Original {
        name: file_name(path).to_owned(),
        bytes,
        ..Original::default()
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

fn describe(chart: &Chart, path: &str) -> ChartInfo {
    let (names, metrics) = (chart.metadata.clone(), chart.metrics());
    ChartInfo {
        title: match names.title.is_empty() {
            true => file_name(path).to_owned(),
            false => names.title,
        },
        artist: names.artist,
        difficulty: names.difficulty,
        creator: names.creator,
        keys: metrics.keys.into(),
        notes: metrics.notes,
        holds: metrics.holds,
        hold_ratio: metrics.hold_ratio,
        duration_ms: metrics.duration_ms,
        bpm: metrics.bpm,
        average_nps: metrics.average_nps,
        peak_nps: metrics.peak_nps,
        ..ChartInfo::default()
    }
}
