//! Spinners, which some old mania charts have. The file gives them no column:
//! osu! draws one, from a generator that the chart's difficulty settings seed.

use super::Settings;
use crate::Note;

/// A shorter spinner is a tap.
const SHORTEST_HOLD_MS: f64 = 100.0;
/// The bit of a note's sound for a cymbal.
const FINISH: u32 = 4;

pub(super) struct Spinners {
    keys: u8,
    /// Marsaglia's xorshift128.
    state: [u32; 4],
}

impl Spinners {
    pub fn new(settings: &Settings, keys: u8) -> Self {
        let difficulty = settings.overall_difficulty;
        let seed = (settings.drain_rate + f64::from(keys)).round_ties_even() * 20.0
            + (f64::from(difficulty as f32) * 41.2).trunc()
            + settings
                .approach_rate
                .unwrap_or(difficulty)
                .round_ties_even();
        Self {
            keys,
            state: [seed as u32, 842_502_087, 3_579_807_591, 273_326_509],
        }
    }

    /// The note for the chart's next spinner.
    pub fn note(&mut self, time_ms: f64, end_ms: f64, sound: u32) -> Note {
        let length_ms = end_ms - time_ms;
        // With eight keys, the first is a turntable that only a short cymbal gets.
        let column = match self.keys {
            8 if sound & FINISH != 0 && length_ms < 1000.0 => 0,
            8 => 1 + self.below(7),
            keys => self.below(keys),
        };
        if length_ms >= SHORTEST_HOLD_MS {
            Note::hold(column, time_ms, end_ms)
        } else {
            Note::tap(column, time_ms)
        }
    }

    fn below(&mut self, bound: u8) -> u8 {
        let [x, y, z, w] = self.state;
        let mixed = x ^ (x << 11);
        let next = w ^ (w >> 19) ^ mixed ^ (mixed >> 8);
        self.state = [y, z, w, next];
        ((u64::from(next & 0x7fff_ffff) * u64::from(bound)) >> 31) as u8
    }
}
