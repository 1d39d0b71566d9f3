//! `outrigger test`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;

use super::game::GameContract;
use super::report::{count, say, with_source};
use super::target;
use crate::test_runner::suite::{self, Failure, Progress};
use crate::worker::Engine;

const EXAMPLES: &str = "\
Examples:
  outrigger test
  outrigger test my-mod --filter leaderboard

A test file is named *.test.ts, and imports test and startMod from \"@outrigger/sdk/testing\".";

/// Runs a mod's tests against the real runtime and validators, with no game.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// A mod's folder, or a folder of mods.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Run only the tests whose names hold this text.
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    game: GameContract,
}

impl Test {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let contract = self.game.of(&[&self.dir])?;
        let found = target::mods_in(&self.dir, &contract).await?;
        let engine = Engine::find(&contract)?;
        let filter = self.filter.as_deref().unwrap_or_default();
        let (mut passed, mut failed) = (0, 0);
        for one in &found {
            let source = target::usable(one)?;
            for file in source.tests()? {
                say(format!("{}/{}", one.id, file.display()));
                let report = |progress| match progress {
                    Progress::Log(text) => say(indented(&text)),
                    Progress::Passed(name) => {
                        passed += 1;
                        say(format!("  ok      {name}"));
                    }
                    Progress::Failed(name, failure) => {
                        failed += 1;
                        say(format!(
                            "  FAILED  {name}\n{}",
                            indented(&account(&failure, &one.dir))
                        ));
                    }
                };
                suite::run_file(&engine, &source, &file, filter, report).await;
            }
        }
        ensure!(
            passed + failed > 0,
            match &self.filter {
                Some(filter) => format!("no test's name holds {filter:?}"),
                None => "there is no test; write a *.test.ts file that calls `test` from \"@outrigger/sdk/testing\"".to_owned(),
            }
        );
        say(format!("{} passed, {failed} failed", count(passed, "test")));
        Ok(ExitCode::from(u8::from(failed > 0)))
    }
}

fn account(failure: &Failure, dir: &Path) -> String {
    let error = with_source(&failure.message, dir, &failure.location);
    match &failure.mod_log[..] {
        [] => error,
        lines => format!("{error}\nThe mod's log:\n  {}", lines.join("\n  ")),
    }
}

fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}
