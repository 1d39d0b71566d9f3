//! Figures that describe a chart.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Chart, Length};

/// A chart in numbers, at rate 1. All are zero for what the chart lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChartMetrics {
    /// Columns.
    pub keys: u8,
    /// Taps, holds, rolls and lifts.
    pub notes: u32,
    /// Holds and rolls.
    pub holds: u32,
    /// Mines, which are not among `notes`.
    pub mines: u32,
    /// `holds` over `notes`, from 0 to 1.
    pub hold_ratio: f64,
    /// When the first note starts.
    pub first_note_ms: f64,
    /// When the last note starts.
    pub last_note_ms: f64,
    /// From the start of the first note until the last one ends.
    pub duration_ms: f64,
    /// The tempo that lasts longest over that time.
    pub bpm: f64,
    /// Notes a second over that time, which counts as one second at least.
    pub average_nps: f64,
    /// The most notes that start within any one second.
    pub peak_nps: f64,
}

impl Chart {
    /// Measures the chart, in linear time.
    pub fn metrics(&self) -> ChartMetrics {
        let starts: Vec<f64> = self.playable_notes().map(|note| note.time_ms).collect();
        let Length { holds, mines, .. } = self.length();
        let first = starts.first().copied().unwrap_or(0.0);
        let end = self
            .playable_notes()
            .map(|note| note.end_ms)
            .fold(first, f64::max);
        ChartMetrics {
            keys: self.keys,
            notes: starts.len() as u32,
            holds,
            mines,
            hold_ratio: f64::from(holds) / starts.len().max(1) as f64,
            first_note_ms: first,
            last_note_ms: starts.last().copied().unwrap_or(0.0),
            duration_ms: end - first,
            bpm: self.main_bpm(first, end),
            average_nps: starts.len() as f64 / ((end - first) / 1000.0).max(1.0),
            peak_nps: most_in_one_second(&starts) as f64,
        }
    }

    fn main_bpm(&self, first_ms: f64, end_ms: f64) -> f64 {
        // Keyed in thousandths, since a tempo stored as a beat length is rarely exact.
        let mut lengths = BTreeMap::<u64, f64>::new();
        for (index, tempo) in self.tempos.iter().enumerate() {
            let from = if index == 0 {
                first_ms
            } else {
                tempo.time_ms.max(first_ms)
            };
            let to = self
                .tempos
                .get(index + 1)
                .map_or(end_ms, |next| next.time_ms.min(end_ms));
            if to >= from {
                *lengths
                    .entry((tempo.bpm * 1000.0).round() as u64)
                    .or_default() += to - from;
            }
        }
        let longest = lengths.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        longest.map_or(0.0, |(thousandths, _)| thousandths as f64 / 1000.0)
    }
}

fn most_in_one_second(starts: &[f64]) -> usize {
    let mut oldest = 0;
    let mut most = 0;
    for (newest, time) in starts.iter().enumerate() {
        while time - starts[oldest] >= 1000.0 {
            oldest += 1;
        }
        most = most.max(newest - oldest + 1);
    }
    most
}
