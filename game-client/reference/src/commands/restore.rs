//! `outrigger-game restore`

use std::path::PathBuf;

use anyhow::{Result, bail};
use outrigger_library::SledLibrary;
use outrigger_proto::log::printable;

use super::access::{Access, DataDir};
use super::report::print;

const EXAMPLES: &str = "\
Examples:
  outrigger-game restore ~/library.orbackup --data ./new-library
  outrigger-game restore ~/library.orbackup --replace";

/// Make a library from a backup
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file that `backup` wrote
    file: PathBuf,
    /// Move a library that is there already to a subfolder
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    data: DataDir,
}

pub fn run(args: Args) -> Result<()> {
    let restore = |dir: &_| SledLibrary::restore(dir, &args.file, args.replace);
    let Access::Direct(former) = args.data.reach(restore)? else {
        // Its mods hold copies of what they stored, and would write them back.
        bail!("a game has this library open; stop it and restore again");
    };
    print("Restored.\n")?;
    former.map_or(Ok(()), |folder| {
        let folder = folder.to_string_lossy();
        print(&format!(
            "The former library is in {}.\n",
            printable(&folder)
        ))
    })
}
