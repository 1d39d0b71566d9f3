//! Plays by bots, for a machine that has no real ones.

use std::error::Error;

use outrigger_scoring::formats::{self, Contents};
use outrigger_scoring::synthetic::{Bot, ChartPlan};

use super::plays::{self, File, Play};

/// Keys and share of holds.
const CHARTS: [(u8, f64); 4] = [(4, 0.0), (4, 0.3), (7, 0.05), (7, 0.3)];
const PLAYS_A_CHART: u64 = 30;

pub fn plays() -> Result<Vec<Play>, Box<dyn Error>> {
    let mut files = Vec::new();
    for (seed, (keys, hold_ratio)) in (1..).zip(CHARTS) {
        let plan = ChartPlan {
            keys,
            hold_ratio,
            seed,
            notes: 4000,
            bpm: 200.0,
            ..ChartPlan::default()
        };
        let chart = plan.generate();
        let bytes = formats::write_osu(&chart);
        let Contents::Charts(read) = formats::read("chart.osu", &bytes)? else {
            unreachable!("an .osu holds a chart");
        };
        for play in 0..PLAYS_A_CHART {
            let bot = Bot {
                miss_ratio: 0.005,
                ..Bot::new("Bot", 12.0 + play as f64 / 2.0, 100 * seed + play)
            };
            let mut replay = bot.play(&chart);
            replay
                .info
                .chart_md5
                .clone_from(&read.files[0].charts[0].identity);
            files.push(File {
                path: format!("{seed}-{play}.osr").into(),
                bytes: formats::write_osr(&replay)?,
            });
        }
        files.push(File {
            path: format!("{seed}.osu").into(),
            bytes,
        });
    }
    plays::pair(files)
}
