//! `outrigger-game import`

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use outrigger_proto::log::printable;
use outrigger_proto::v1::{ImportProgress, ImportRequest};

use super::access::{Access, DataDir, path_for_game};
use super::report::{Output, count};

const BAR_WIDTH: usize = 30;
const EXAMPLES: &str = "\
It reads .osu, .osz, .olz, .sm, .ssc and .qua charts, .osr, .qr and .orplay replays, and
osu!lazer's `files` folder. A replay waits for its chart. Importing again adds nothing, so
an interrupted import can be rerun.

Examples:
  outrigger-game import ~/osu/Songs ~/osu/Replays
  outrigger-game import --data ./library song.sm friend.orplay";

/// Add charts and replays to the library
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files, and folders to search, in any order
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Name every file that is left out, and not only the first few for each cause
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let mut display = Display::default();
    match args.data.open()? {
        Access::Direct(library) => {
            library.import(&args.paths, &mut |progress| {
                display.show(progress.clone());
                ControlFlow::Continue(())
            })?;
        }
        Access::Game(game) => {
            let paths = args.paths.iter().map(|path| path_for_game(path));
            let paths = paths.collect::<Result<_>>()?;
            let show = |progress| display.show(progress);
            game.each(game.library().import(ImportRequest { paths }), show)?;
        }
    }
    let totals = std::mem::take(&mut display.totals);
    drop(display);
    name_problems(&totals, args.verbose);
    args.output.one(&totals, summary)?;
    ensure!(
        totals.files_done == totals.files && !totals.is_searching,
        "the game stopped before the import ended; run it again"
    );
    ensure!(
        totals.refused == 0,
        "{} of the files or charts could not be used",
        totals.refused
    );
    ensure!(
        totals.files > 0,
        "there is no chart or replay there; `outrigger-game import --help` lists the formats"
    );
    Ok(())
}

/// A bar, in a terminal.
#[derive(Default)]
struct Display {
    /// With every problem so far.
    totals: ImportProgress,
    has_bar: bool,
}

impl Display {
    fn show(&mut self, mut progress: ImportProgress) {
        self.erase_bar();
        // The import goes on even if nobody reads this.
        let mut stderr = io::stderr().lock();
        let (done, all) = (progress.files_done as usize, progress.files as usize);
        if stderr.is_terminal() && (done < all || progress.is_searching) {
            let bar = "#".repeat(BAR_WIDTH * done / all.max(1));
            let _ = match progress.is_searching {
                true => write!(stderr, "Searching: {all} files so far"),
                false => write!(stderr, "[{bar:BAR_WIDTH$}] {done} of {all} files"),
            };
            self.has_bar = true;
        }
        self.totals.problems.append(&mut progress.problems);
        progress.problems = std::mem::take(&mut self.totals.problems);
        self.totals = progress;
    }

    fn erase_bar(&mut self) {
        if std::mem::take(&mut self.has_bar) {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.erase_bar();
    }
}

fn name_problems(totals: &ImportProgress, verbose: bool) {
    let mut stderr = io::stderr().lock();
    let mut say = |line: &str| drop(writeln!(stderr, "{}", printable(line)));
    if verbose {
        return totals.problems.iter().for_each(|problem| say(problem));
    }
    for cause in &totals.causes {
        cause.examples.iter().for_each(|problem| say(problem));
        let more = cause.count as usize - cause.examples.len();
        if more > 0 {
            say(&format!(
                "... and {more} more {}; --verbose names them",
                cause.cause
            ));
        }
    }
}

fn summary(totals: &ImportProgress) -> String {
    let mut text = format!(
        "Added {} and {} from {}.\n",
        count(totals.charts_added, "chart"),
        count(totals.plays_added, "play"),
        count(totals.files, "file"),
    );
    let notes = [
        ("Already in the library", totals.already_present, "file"),
        ("Waiting for a chart", totals.plays_waiting, "play"),
    ];
    for (note, number, noun) in notes.into_iter().filter(|note| note.1 > 0) {
        text += &format!("{note}: {}.\n", count(number, noun));
    }
    for (heading, is_failure) in [("Passed over", false), ("Could not be used", true)] {
        let causes = totals
            .causes
            .iter()
            .filter(|it| it.is_failure == is_failure);
        let counts: Vec<_> = causes
            .map(|it| format!("{} {}", it.count, it.cause))
            .collect();
        if !counts.is_empty() {
            text += &format!("{heading}: {}.\n", counts.join(", "));
        }
    }
    text
}
