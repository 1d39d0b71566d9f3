//! `outrigger-game remove`

use anyhow::Result;
use outrigger_proto::v1::{RemovalReport, RemoveRequest};

use super::access::{Access, DataDir};
use super::copies::Copies;
use super::report::{Output, count};

const EXAMPLES: &str = "\
What is removed leaves the disk and later backups, and cannot be brought back but by
importing it again. To keep a copy, `export` it first.

Examples:
  outrigger-game remove --replay 4503599627370496
  outrigger-game remove --chart 12 --chart 13";

/// Remove charts or plays from the library for good
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("what").required(true).multiple(true).arg("delete_copies"))]
pub struct Args {
    /// This chart, with all of its plays and ratings (repeatable)
    #[arg(long = "chart", value_name = "CHART_ID", group = "what")]
    chart_ids: Vec<u64>,
    /// This play, as `plays` lists it (repeatable)
    #[arg(long = "replay", value_name = "REPLAY_ID", group = "what")]
    replay_ids: Vec<u64>,
    #[command(flatten)]
    copies: Copies,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let access = args.data.existing()?.open()?;
    let mut report = match &access {
        _ if args.chart_ids.is_empty() && args.replay_ids.is_empty() => RemovalReport::default(),
        Access::Direct(library) => library.remove(&args.chart_ids, &args.replay_ids)?,
        Access::Game(game) => game.last(game.library().remove(RemoveRequest {
            chart_ids: args.chart_ids,
            replay_ids: args.replay_ids,
        }))?,
    };
    let notice = args.copies.delete_or_offer(&access, &args.data)?;
    report
        .former_libraries
        .retain(|path| std::path::Path::new(path).exists());
    args.output.one(&report, |report| text(report) + &notice)
}

fn text(report: &RemovalReport) -> String {
    let (charts, plays) = (count(report.charts, "chart"), count(report.plays, "play"));
    let mut text = format!("Removed {charts} and {plays}.\n");
    if report.shared_files > 0 {
        let files = count(report.shared_files, "file");
        text += &format!("Kept for the sake of other charts in them: {files}.\n");
    }
    text
}
