//! Generated charts and plays, imported as real files by the real command.

use std::fs;
use std::path::PathBuf;

use md5::{Digest, Md5};
use outrigger_scoring::formats::{write_osr, write_osu};

use crate::{Bot, ChartPlan, Home, run};

impl Home {
    /// This home, with a small library:
    ///
    /// | Id | Title | Keys | Notes | Plays, best first |
    /// | --- | --- | --- | --- | --- |
    /// | 1 | Etude | 4 | 120, some of them holds | Steady Bot, Loose Bot, Wild Bot |
    /// | 2 | Sketch | 7 | 40 taps | none |
    pub fn with_library(self) -> Self {
        let etude = ChartPlan {
            title: "Etude".into(),
            notes: 120,
            ..ChartPlan::default()
        };
        let sketch = ChartPlan {
            title: "Sketch".into(),
            keys: 7,
            notes: 40,
            hold_ratio: 0.0,
            ..etude
        };
        let wild = Bot {
            miss_ratio: 0.1,
            ..Bot::new("Wild Bot", 45.0, 3)
        };
        let bots = [
            Bot::new("Loose Bot", 28.0, 2),
            Bot::new("Steady Bot", 14.0, 1),
            wild,
        ];
        self.import(&[
            self.write_song(&etude, &bots),
            self.write_song(&sketch, &[]),
        ]);
        self
    }

    /// Writes an `.osu` file and an `.osr` file for each bot, and returns their folder.
    pub fn write_song(&self, plan: &ChartPlan, bots: &[Bot]) -> PathBuf {
        let folder = self.path(&format!("songs/{} {}", plan.title, plan.seed));
        fs::create_dir_all(&folder).unwrap();
        let chart = plan.generate();
        let bytes = write_osu(&chart);
        for bot in bots {
            let mut replay = bot.play(&chart);
            replay.info.chart_md5 = hex::encode(Md5::digest(&bytes));
            let file = folder.join(format!("{} {}.osr", bot.name, bot.seed));
            fs::write(file, write_osr(&replay).unwrap()).unwrap();
        }
        fs::write(folder.join("chart.osu"), bytes).unwrap();
        folder
    }

    /// Imports files or folders, through the game if one is running.
    #[track_caller]
    pub fn import(&self, paths: &[PathBuf]) {
        run(self.game_command("import").args(paths)).success();
    }
}
