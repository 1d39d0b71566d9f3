//! `outrigger-game rebuild`

use anyhow::Result;
use outrigger_library::SledLibrary;
use outrigger_proto::log::printable;
use outrigger_proto::v1::{RebuildReport, RebuildRequest};

use super::access::{Access, DataDir};
use super::report::{Output, count};

const EXAMPLES: &str = "\
Ids stay as they are. Damaged files are moved to a subfolder, never changed or deleted.

Example:
  outrigger-game rebuild --data ./library";

/// Check the library and make it anew from its originals
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let report = match args.data.existing()?.reach(SledLibrary::rebuild_in)? {
        Access::Direct(report) => report,
        Access::Game(game) => game.last(game.library().rebuild(RebuildRequest {}))?,
    };
    args.output.one(&report, text)
}

fn text(report: &RebuildReport) -> String {
    let (charts, plays) = (count(report.charts, "chart"), count(report.plays, "play"));
    let mut text = format!("Rebuilt with {charts} and {plays}.\n");
    if let Some(folder) = &report.damaged_files {
        text += &format!("The damaged files are kept in {}.\n", printable(folder));
    }
    if report.lost_bytes > 0 {
        let lost = report.lost_bytes;
        text += &format!("{lost} bytes could not be saved: import again, or restore a backup.\n");
    }
    text
}
