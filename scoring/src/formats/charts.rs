//! The charts found in a file, each with the bytes that it came from.

use std::borrow::Cow;

use super::{ErrorKind, FormatError, identity};
use crate::Chart;

/// The charts of a chart file or an archive.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Charts<'a> {
    /// The file itself, or the chart files of an archive. Each has at least one chart.
    pub files: Vec<ChartFile<'a>>,
    /// The charts that cannot be used.
    pub refused: Vec<FormatError>,
}

/// One `.osu`, `.sm`, `.ssc` or `.qua`.
#[derive(Debug, Clone, PartialEq)]
pub struct ChartFile<'a> {
    /// The name that was given or, inside an archive, that name, a `/` and the entry's own.
    /// An entry's name has no folders, so its last part is safe to export under.
    pub name: String,
    /// The original bytes.
    pub bytes: Cow<'a, [u8]>,
    /// In file order.
    pub charts: Vec<ChartEntry>,
}

/// A chart and its identity.
#[derive(Debug, Clone, PartialEq)]
pub struct ChartEntry {
    /// Its place in its file, from 0. Refused charts count too.
    pub index: usize,
    /// 32 hexadecimal digits that a BOM or other line endings do not change. For a file's first
    /// chart it is the MD5 of the file with CRLF and no BOM, which is how osu! stable saves.
    /// A recorded play names its chart by this.
    pub identity: String,
    /// The chart, checked.
    pub chart: Chart,
}

impl<'a> Charts<'a> {
    /// Every usable chart, in order, with its file.
    pub fn iter(&self) -> impl Iterator<Item = (&ChartFile<'a>, &ChartEntry)> {
        let files = self.files.iter();
        files.flat_map(|file| file.charts.iter().map(move |entry| (file, entry)))
    }

    pub(super) fn add_file(
        &mut self,
        name: String,
        bytes: Cow<'a, [u8]>,
        results: Vec<Result<Chart, FormatError>>,
    ) {
        let mut of_file = None;
        let mut charts = Vec::new();
        for (index, result) in results.into_iter().enumerate() {
            match result {
                Ok(chart) => {
                    let of_file = of_file.get_or_insert_with(|| identity::of_file(&bytes));
                    charts.push(ChartEntry {
                        index,
                        identity: identity::of_chart(of_file, index),
                        chart,
                    });
                }
                Err(error) => self.refused.push(error.in_file(&name)),
            }
        }
        if !charts.is_empty() {
            self.files.push(ChartFile {
                name,
                bytes,
                charts,
            });
        }
    }
}

impl ChartFile<'_> {
    /// Every MD5 under which a replay may know one of this file's charts: its identity first,
    /// then for the first chart the file as it is, and with LF or CRLF, with or without a BOM.
    /// It hashes the file three or four times.
    pub fn md5s(&self, entry: &ChartEntry) -> Vec<String> {
        let mut md5s = vec![entry.identity.clone()];
        if entry.index == 0 {
            md5s.extend(identity::other_md5s(&self.bytes));
        }
        md5s
    }
}

/// The last step of every chart reader.
pub(super) fn finish(chart: Chart) -> Result<Chart, FormatError> {
    if chart.playable_notes().next().is_none() {
        return Err(FormatError::new(ErrorKind::Empty, "the chart has no notes"));
    }
    Ok(chart.checked()?)
}
