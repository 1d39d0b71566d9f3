//! `[TimingPoints]`: the tempo, and the speed that gives a slider its length.

use super::{Values, for_each_line};
use crate::Tempo;
use crate::formats::FormatError;
use crate::formats::limits::MAX_TIMING_CHANGES;
use crate::formats::text::number;

pub(super) struct TimingPoints {
    /// By time.
    tempos: Vec<Tempo>,
    /// Times and the slider speeds that start then, by time.
    speeds: Vec<(f64, f64)>,
    pixels_per_beat: f64,
}

impl TimingPoints {
    pub fn read(text: &str, slider_multiplier: f64) -> Result<Self, FormatError> {
        let mut tempos = Vec::new();
        let mut speeds = Vec::new();
        for_each_line(text, "TimingPoints", |line| {
            if speeds.len() == MAX_TIMING_CHANGES {
                return Err(FormatError::too_many("timing points", MAX_TIMING_CHANGES));
            }
            let mut values = Values::of(line);
            let time_ms = values.number("the timing point's time")?;
            let beat = values.required("the beat length")?;
            // NaN and infinity are tricks that real charts use.
            let beat_ms = beat.parse().or_else(|_| number("the beat length", beat))?;
            // A negative length is a speed instead: -50 is twice as fast.
            if beat_ms < 0.0 {
                speeds.push((time_ms, (-100.0 / beat_ms).clamp(0.1, 10.0)));
                return Ok(());
            }
            speeds.push((time_ms, 1.0));
            if !beat_ms.is_nan() {
                let bpm = 60e3 / beat_ms.clamp(6.0, 60e3);
                tempos.push(Tempo { time_ms, bpm });
            }
            Ok(())
        })?;
        tempos.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        // A speed outranks the reset that a tempo at the same moment brings.
        speeds.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1 != 1.0).cmp(&(b.1 != 1.0))));
        Ok(Self {
            tempos,
            speeds,
            pixels_per_beat: 100.0 * slider_multiplier.clamp(0.4, 3.6),
        })
    }

    /// How long a slider that starts at `time_ms` takes to cover `pixels`.
    pub fn slider_ms(&self, time_ms: f64, pixels: f64) -> f64 {
        // The first tempo also holds before its time; a speed does not.
        let tempos_so_far = self
            .tempos
            .partition_point(|tempo| tempo.time_ms <= time_ms);
        let tempo = self.tempos.get(tempos_so_far.saturating_sub(1));
        let beat_ms = tempo.map_or(1e3, |tempo| 60e3 / tempo.bpm);
        let speeds_so_far = self.speeds.partition_point(|&(start, _)| start <= time_ms);
        let speed = self.speeds[..speeds_so_far]
            .last()
            .map_or(1.0, |last| last.1);
        pixels / (self.pixels_per_beat * speed) * beat_ms
    }

    pub fn into_tempos(self) -> Vec<Tempo> {
        self.tempos
    }
}
