//! From beats to milliseconds.
//!
//! A negative stop or tempo turns the clock back. The song cannot follow, so the game skips the
//! rows until the clock has caught up, just as it skips the rows of a warp.

use crate::Tempo;

/// The game rounds every position to this grid.
const ROWS_PER_BEAT: f64 = 48.0;
/// The tempo of a chart that gives none.
const DEFAULT_BPM: f64 = 60.0;

/// Something that happens to the clock.
#[derive(Clone, Copy)]
pub(super) enum Change {
    /// An infinite tempo is a warp.
    Bpm(f64),
    /// A pause in seconds, after the row's notes.
    Stop(f64),
    /// A pause in seconds, before the row's notes.
    Delay(f64),
    /// This many beats take no time and are not judged.
    Warp(f64),
    /// This many beats take their time but are not judged.
    Fake(f64),
}

/// When a row is reached, and whether its notes count.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub ms: f64,
    pub judged: bool,
}

/// The time of every row of a chart.
pub(super) struct Timing {
    /// In order of row. The first is at row 0.
    spans: Vec<Span>,
}

/// The rows from one change up to the next.
#[derive(Clone, Copy)]
struct Span {
    row: i64,
    /// The first row, which stops and delays set apart from the others.
    first: Moment,
    /// The clock on leaving the first row.
    clock_ms: f64,
    /// The furthest that the clock has been by then.
    song_ms: f64,
    bpm: f64,
    /// Zero in a warp.
    ms_per_row: f64,
    faked: bool,
}

/// The nearest row to a beat.
pub(super) fn row_at(beat: f64) -> i64 {
    // Through i32, which saturates, so that sums of rows cannot overflow.
    i64::from((beat * ROWS_PER_BEAT).round() as i32)
}

impl Timing {
    /// Takes changes with their beats, in any order.
    pub fn new(mut changes: Vec<(f64, Change)>, beat_zero_ms: f64) -> Self {
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first_bpm = changes.iter().find_map(|(_, change)| match change {
            Change::Bpm(bpm) => Some(*bpm),
            _ => None,
        });
        let mut bpm = first_bpm.unwrap_or(DEFAULT_BPM);
        let mut changes = changes.into_iter().peekable();
        let rows = rows_with_changes(changes.clone());

        let mut spans: Vec<Span> = Vec::with_capacity(rows.len());
        let (mut warp_end, mut fake_end) = (0, 0);
        for row in rows {
            let [mut stop_ms, mut skip_ms, mut delay_ms, mut lead_in_ms] = [0.0; 4];
            while let Some((beat, change)) = changes.next_if(|(beat, _)| row_at(*beat) <= row) {
                let start = row_at(beat);
                match change {
                    Change::Bpm(new) => bpm = new,
                    Change::Stop(seconds) if start < 0 => lead_in_ms += seconds * 1e3,
                    // From a negative stop on, a row's stops add up. Before it, the last stands.
                    Change::Stop(seconds) if seconds < 0.0 || skip_ms < 0.0 => {
                        skip_ms += seconds * 1e3;
                    }
                    Change::Stop(seconds) => stop_ms = seconds * 1e3,
                    Change::Delay(seconds) => delay_ms = seconds * 1e3,
                    Change::Warp(beats) => warp_end = warp_end.max(start + row_at(beats)),
                    Change::Fake(beats) => fake_end = fake_end.max(start + row_at(beats)),
                }
            }
            let (arrival_ms, song_ms) = match spans.last() {
                Some(last) => (last.clock_at(row), last.song_ms.max(last.clock_at(row))),
                None => (beat_zero_ms + lead_in_ms, beat_zero_ms + lead_in_ms),
            };
            let ms = song_ms.max(arrival_ms + delay_ms);
            let stopped_ms = arrival_ms + delay_ms + stop_ms;
            let clock_ms = stopped_ms + skip_ms;
            let paused_ms = if stop_ms > 0.0 { stopped_ms } else { clock_ms };
            let tempo_ms = 60e3 / bpm / ROWS_PER_BEAT;
            let warping = row < warp_end || bpm.is_infinite();
            // A pause inside a warp gives its row time to be played.
            let takes_time = stop_ms > 0.0 || delay_ms > 0.0 || (!warping && bpm > 0.0);
            let faked = row < fake_end;
            let judged = takes_time && !faked && caught_up(paused_ms, ms, tempo_ms);
            spans.push(Span {
                row,
                first: Moment { ms, judged },
                clock_ms,
                song_ms: ms.max(stopped_ms).max(clock_ms),
                bpm,
                ms_per_row: if warping { 0.0 } else { tempo_ms },
                faked,
            });
        }
        Self { spans }
    }

    /// The moment of a row, which is not negative.
    pub fn at(&self, row: i64) -> Moment {
        let span = &self.spans[self.spans.partition_point(|span| span.row <= row) - 1];
        if row == span.row {
            return span.first;
        }
        let clock_ms = span.clock_at(row);
        let running = span.ms_per_row > 0.0 && caught_up(clock_ms, span.song_ms, span.ms_per_row);
        Moment {
            ms: clock_ms.max(span.song_ms),
            judged: running && !span.faked,
        }
    }

    /// The tempos that the player hears.
    pub fn tempos(&self) -> Vec<Tempo> {
        let running = self.spans.iter().filter(|span| span.ms_per_row > 0.0);
        let tempo = |span: &Span| Tempo {
            time_ms: span.first.ms,
            bpm: span.bpm,
        };
        let mut tempos: Vec<_> = running.map(tempo).collect();
        tempos.dedup_by(|later, earlier| later.bpm == earlier.bpm);
        tempos
    }
}

impl Span {
    fn clock_at(&self, row: i64) -> f64 {
        self.clock_ms + (row - self.row) as f64 * self.ms_per_row
    }
}

/// Files round their stops, and the game ends a skip on the nearest row.
fn caught_up(clock_ms: f64, song_ms: f64, ms_per_row: f64) -> bool {
    clock_ms >= song_ms - ms_per_row.abs() / 2.0
}

/// Row 0, and each later row on which a change starts or ends, in order.
fn rows_with_changes(changes: impl Iterator<Item = (f64, Change)>) -> Vec<i64> {
    let mut rows = vec![0];
    for (beat, change) in changes {
        rows.push(row_at(beat));
        if let Change::Warp(beats) | Change::Fake(beats) = change {
            rows.push(row_at(beat) + row_at(beats));
        }
    }
    rows.retain(|&row| row >= 0);
    rows.sort_unstable();
    rows.dedup();
    rows
}
