//! Generated charts, and plays by bots, for demos, tests and benchmarks.
//! The same seed always gives the same result, on whole milliseconds.

use crate::seeded::Seeded;
use crate::{Chart, KeyEdge, MAX_KEYS, Metadata, Note, NoteKind, PlayInfo, Replay, Tempo};

/// How long a bot keeps a key down for a tap, in chart time.
const TAP_MS: f64 = 40.0;
/// How often a bot presses during a roll.
const ROLL_MS: f64 = 80.0;

/// What to generate.
#[derive(Clone, Debug)]
pub struct ChartPlan {
    /// The song's title.
    pub title: String,
    /// Columns, from 1 to [`MAX_KEYS`].
    pub keys: u8,
    /// Exactly how many taps and holds.
    pub notes: usize,
    /// The chance that a note is a hold.
    pub hold_ratio: f64,
    /// Notes fall on quarters of a beat.
    pub bpm: f64,
    /// Picks the pattern.
    pub seed: u64,
}

impl Default for ChartPlan {
    fn default() -> Self {
        Self {
            title: "Generated Etude".to_owned(),
            keys: 4,
            notes: 600,
            hold_ratio: 0.15,
            bpm: 150.0,
            seed: 1,
        }
    }
}

impl ChartPlan {
    /// Streams and chords that can be played, starting at one second.
    pub fn generate(&self) -> Chart {
        let keys = self.keys.clamp(1, MAX_KEYS);
        let time_ms = |row: usize| (1000.0 + row as f64 * 15_000.0 / self.bpm).round();
        let mut random = Seeded(self.seed);
        let mut free_from_row = vec![0; keys.into()];
        let mut notes = Vec::with_capacity(self.notes);
        let mut row: usize = 0;
        while notes.len() < self.notes {
            let mut free: Vec<u8> = (0..keys)
                .filter(|&column| free_from_row[usize::from(column)] <= row)
                .collect();
            random.shuffle(&mut free);
            // Every other four bars have more chords, so that the density has a shape.
            let chord_chance = if (row / 64).is_multiple_of(2) {
                0.15
            } else {
                0.55
            };
            let chord = 1 + usize::from(random.fraction() < chord_chance);
            for &column in free.iter().take(chord.min(self.notes - notes.len())) {
                let length = if random.fraction() < self.hold_ratio {
                    2 + random.below(4)
                } else {
                    0
                };
                notes.push(match length {
                    0 => Note::tap(column, time_ms(row)),
                    _ => Note::hold(column, time_ms(row), time_ms(row + length)),
                });
                free_from_row[usize::from(column)] = row + length + 2;
            }
            row += 1;
        }
        let metadata = Metadata {
            title: self.title.clone(),
            artist: "Outrigger".to_owned(),
            creator: "Chart Bot".to_owned(),
            difficulty: format!("{keys}K seed {}", self.seed),
            ..Metadata::default()
        };
        let tempos = vec![Tempo {
            time_ms: time_ms(0),
            bpm: self.bpm,
        }];
        Chart {
            metadata,
            keys,
            overall_difficulty: Chart::DEFAULT_OD,
            notes,
            tempos,
        }
    }
}

/// A player whose timing errors follow a bell curve.
#[derive(Clone, Debug)]
pub struct Bot {
    /// The player name on its replays.
    pub name: String,
    /// The standard deviation of its presses and releases, in chart time.
    pub error_ms: f64,
    /// The chance that it skips a note.
    pub miss_ratio: f64,
    /// Picks the errors, and the date of the play.
    pub seed: u64,
}

impl Bot {
    /// A bot that skips no note.
    pub fn new(name: &str, error_ms: f64, seed: u64) -> Self {
        Self {
            name: name.to_owned(),
            error_ms,
            miss_ratio: 0.0,
            seed,
        }
    }

    /// Plays `chart` as it is, at rate 1. The caller fills in `info.chart_md5`;
    /// for a modified play, pass [`Chart::modified`] and fill in `info.modifiers` too.
    pub fn play(&self, chart: &Chart) -> Replay {
        const NEW_YEAR_2025_MS: i64 = 1_735_689_600_000;
        let mut random = Seeded(self.seed);
        let mut edges = Vec::with_capacity(2 * chart.notes.len());
        for column in 0..chart.keys {
            let mut strokes = Vec::new();
            for note in chart.notes.iter().filter(|note| note.column == column) {
                if random.fraction() >= self.miss_ratio {
                    self.strike(note, &mut random, &mut strokes);
                }
            }
            strokes.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (index, &(down, up)) in strokes.iter().enumerate() {
                let next_down = strokes.get(index + 1).map_or(f64::INFINITY, |next| next.0);
                let up = up.min(next_down - 1.0).max(down + 1.0);
                // One finger cannot press twice within a stroke.
                if up < next_down {
                    edges.extend([(down, true), (up, false)].map(|(time_ms, down)| KeyEdge {
                        time_ms,
                        column,
                        down,
                    }));
                }
            }
        }
        edges.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        let info = PlayInfo {
            player_name: Some(self.name.clone()),
            played_at_ms: NEW_YEAR_2025_MS + (self.seed % 1_000_000) as i64 * 60_000,
            ..PlayInfo::default()
        };
        Replay { info, edges }
    }

    fn strike(&self, note: &Note, random: &mut Seeded, strokes: &mut Vec<(f64, f64)>) {
        let mut near = |time_ms: f64| (time_ms + random.bell() * self.error_ms).round();
        let mut time = near(note.time_ms);
        match note.kind {
            NoteKind::Tap => strokes.push((time, time + TAP_MS)),
            NoteKind::Hold => strokes.push((time, near(note.end_ms))),
            NoteKind::Lift => strokes.push((time - TAP_MS, time)),
            NoteKind::Roll => loop {
                strokes.push((time, time + TAP_MS));
                time += ROLL_MS;
                if time >= note.end_ms {
                    break;
                }
            },
            NoteKind::Mine => {}
        }
    }
}
