//! `outrigger-game backup`

use std::path::PathBuf;

use anyhow::Result;
use outrigger_proto::v1::BackupRequest;

use super::access::{Access, DataDir, path_for_game};
use super::report::{Output, count};

const EXAMPLES: &str = "\
Example:
  outrigger-game backup ~/library.orbackup";

/// Save charts, plays, settings, mod storage and progress in one file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file that does not exist yet
    file: PathBuf,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let report = match args.data.existing()?.open()? {
        Access::Direct(library) => library.backup(&args.file)?,
        Access::Game(game) => {
            let file = path_for_game(&args.file)?;
            game.last(game.library().backup(BackupRequest { file }))?
        }
    };
    args.output.one(&report, |report| {
        format!(
            "Saved {} and {} in {:.1} MB.\n",
            count(report.originals, "file"),
            count(report.values, "stored value"),
            report.bytes as f64 / 1e6,
        )
    })
}
