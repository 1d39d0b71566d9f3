//! Runs the program in a folder of its own, with a chart and three plays in `songs/`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use outrigger_library::scoring::formats::{file_md5, write_osr, write_osu, write_play};
use outrigger_library::scoring::synthetic::{Bot, ChartPlan};
use serde_json::Value;
use tempfile::TempDir;

/// A name that would set a terminal's title and then reverse its text.
pub const SLY_NAME: &str = "Sly\u{1b}]0;title\u{7}\u{9b}2J\u{202e}Bot";

pub struct Terminal(TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Terminal {
    pub fn new() -> Self {
        let terminal = Self(TempDir::new().unwrap());
        let plan = ChartPlan {
            title: "雪の歌".to_owned(),
            notes: 60,
            ..ChartPlan::default()
        };
        let chart = plan.generate();
        let play = |name, error_ms| {
            let mut replay = Bot::new(name, error_ms, 1).play(&chart);
            replay.info.chart_md5 = file_md5(&write_osu(&chart));
            replay
        };
        fs::create_dir(terminal.path("songs")).unwrap();
        terminal.write("songs/song.osu", write_osu(&chart));
        terminal.write("songs/best.osr", write_osr(&play("Best Bot", 0.0)).unwrap());
        terminal.write(
            "songs/fair.osr",
            write_osr(&play("Fair Bot", 25.0)).unwrap(),
        );
        terminal.write(
            "songs/sly.orplay",
            write_play(&play(SLY_NAME, 60.0)).unwrap(),
        );
        terminal
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs a line of shell, in which `game` is the program.
    pub fn shell(&self, line: &str) -> Outcome {
        self.run(Command::new("sh"), line)
    }

    /// Makes a folder read-only, and gives a shell that this binds, as it does not bind root.
    /// It may write to `out`.
    pub fn reader_of(&self, folder: &str) -> impl Fn(&str) -> Outcome + use<'_> {
        const NOBODY: u32 = 65534;
        let program = r#"ln "$GAME" out/game || cp "$GAME" out/game"#;
        let modes = format!("chmod a+rx .; chmod -R a+rX,a-w {folder}; chmod 777 out out/tmp");
        self.shell(&format!("mkdir -p out/tmp; {program}; {modes}"));
        move |line| {
            let mut shell = Command::new("sh");
            if self.path("out").metadata().unwrap().uid() == 0 {
                shell.uid(NOBODY).gid(NOBODY);
            }
            self.run(
                shell,
                &format!("GAME=out/game; export TMPDIR=out/tmp; {line}"),
            )
        }
    }

    fn run(&self, mut shell: Command, line: &str) -> Outcome {
        let output = shell
            .args(["-c", &format!("game() {{ \"$GAME\" \"$@\"; }}; {line}")])
            .env("GAME", env!("CARGO_BIN_EXE_outrigger-game"))
            .env("HOME", self.path("home"))
            .env_remove("XDG_DATA_HOME")
            .current_dir(&self.0)
            .output()
            .unwrap();
        let outcome = Outcome {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        for text in [&outcome.stdout, &outcome.stderr] {
            let steers = ['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}'];
            assert!(!text.contains(steers), "{line}: {text:?}");
        }
        outcome
    }

    pub fn text(&self, args: &str) -> String {
        let outcome = self.shell(&format!("game {args}"));
        assert_eq!(outcome.code, 0, "{args}: {}", outcome.stderr);
        outcome.stdout
    }

    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{args} --json"))).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, args: &str, code: i32, saying: &[&str]) {
        let outcome = self.shell(&format!("game {args}"));
        assert_eq!(outcome.code, code, "{args}: {}", outcome.stderr);
        for words in saying {
            assert!(outcome.stderr.contains(words), "{args}: {}", outcome.stderr);
        }
    }
}
