//! `outrigger-game export`

use std::path::PathBuf;

use anyhow::Result;
use outrigger_proto::v1::ExportRequest;

use super::access::{Access, DataDir, path_for_game};
use super::report::{Output, count};

const EXAMPLES: &str = "\
Imported files come back byte for byte. A play that the game recorded becomes an .orplay
file, which a friend can import.

Examples:
  outrigger-game export ./everything
  outrigger-game export ./for-a-friend --replay 4503599627370496";

/// Write the original files and recorded plays to a folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to write; no file in it is replaced
    folder: PathBuf,
    /// Only this chart, with all of its plays (repeatable)
    #[arg(long = "chart", value_name = "CHART_ID")]
    chart_ids: Vec<u64>,
    /// Only this play, as `plays` lists it (repeatable)
    #[arg(long = "replay", value_name = "REPLAY_ID")]
    replay_ids: Vec<u64>,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let report = match args.data.existing()?.open()? {
        Access::Direct(library) => {
            library.export(&args.folder, &args.chart_ids, &args.replay_ids)?
        }
        Access::Game(game) => game.last(game.library().export(ExportRequest {
            folder: path_for_game(&args.folder)?,
            chart_ids: args.chart_ids,
            replay_ids: args.replay_ids,
        }))?,
    };
    args.output.one(&report, |report| {
        let written = count(report.written, "file");
        match report.already_present {
            0 => format!("Wrote {written}.\n"),
            present => format!("Wrote {written}; the folder had {present} already.\n"),
        }
    })
}
