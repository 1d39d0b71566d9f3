//! The demo's songs and plays. All are generated, and every player is a bot.

use outrigger_library::SledLibrary;
use outrigger_library::scoring::synthetic::{Bot, ChartPlan};
use outrigger_proto::unix_ms;

use crate::game::PRACTICE_BOT;

/// Title, difficulty, keys, tempo, notes and the share of holds.
const SONGS: [(&str, &str, u8, f64, usize, f64); 12] = [
    ("Crossing the Reef", "Expert", 4, 186.0, 900, 0.14),
    ("First Paddle", "Beginner", 4, 56.0, 120, 0.0),
    ("Slack Water", "Easy", 4, 78.0, 240, 0.45),
    ("Trade Winds", "Normal", 4, 112.0, 480, 0.1),
    ("Star Compass", "Hard", 7, 140.0, 720, 0.2),
    ("Lagoon Lights", "Normal", 5, 104.0, 420, 0.35),
    ("Squall Line", "Master", 4, 250.0, 1400, 0.02),
    ("Long Swell", "Hard", 6, 132.0, 700, 0.6),
    ("Flying Fish", "Expert", 4, 205.0, 1100, 0.0),
    ("Night Passage", "Hard", 4, 158.0, 800, 0.25),
    ("Spindrift", "Master", 7, 232.0, 1500, 0.08),
    ("Landfall", "Easy", 4, 70.0, 200, 0.15),
];

/// Each bot's timing error in milliseconds, and the share of notes that it skips. The practice
/// bot gets better with each try.
const BOTS: [(&str, f64, f64); 9] = [
    ("Metronome Bot", 11.0, 0.0),
    ("Steady Bot", 17.0, 0.002),
    ("Eager Bot", 24.0, 0.004),
    ("Sleepy Bot", 38.0, 0.03),
    (PRACTICE_BOT, 42.0, 0.02),
    (PRACTICE_BOT, 31.0, 0.01),
    (PRACTICE_BOT, 34.0, 0.01),
    (PRACTICE_BOT, 26.0, 0.006),
    (PRACTICE_BOT, 20.0, 0.002),
];

/// How many of the songs have been played.
const PLAYED: usize = 5;
const DAY_MS: i64 = 86_400_000;

/// Fills an empty library, and gives the number of charts and of plays.
pub fn fill(library: &SledLibrary) -> anyhow::Result<(usize, usize)> {
    let generate = |(seed, (title, difficulty, keys, bpm, notes, hold_ratio)): (
        u64,
        (&str, &str, _, _, _, _),
    )| {
        let plan = ChartPlan {
            title: title.to_owned(),
            keys,
            notes,
            hold_ratio,
            bpm,
            seed,
        };
        let mut chart = plan.generate();
        difficulty.clone_into(&mut chart.metadata.difficulty);
        chart
    };
    let charts: Vec<_> = (1..).zip(SONGS).map(generate).collect();
    for (chart, chart_id) in charts.iter().zip(library.add_charts(&charts)?).take(PLAYED) {
        for (turn, (name, error_ms, miss_ratio)) in (0..).zip(BOTS) {
            let bot = Bot {
                miss_ratio,
                ..Bot::new(name, error_ms, 100 * chart_id + turn)
            };
            let mut replay = bot.play(chart);
            replay.info.played_at_ms = unix_ms() - (BOTS.len() as i64 - turn as i64) * DAY_MS;
            library.record(chart_id, replay)?;
        }
    }
    Ok((SONGS.len(), PLAYED * BOTS.len()))
}
