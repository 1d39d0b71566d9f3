//! `outrigger docs`.

use std::path::PathBuf;

use outrigger_proto::Contract;

use super::report::say;
use crate::studio::docs::generate_docs;

const EXAMPLES: &str = "\
Examples:
  outrigger docs --game farm.proto --out site";

/// Generates a game's API reference for modders as static pages, and prints the path of the first.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Docs {
    /// The game's contract.
    #[arg(long, value_name = "FILE.proto")]
    game: PathBuf,
    /// The directory to write to. It is created if necessary.
    #[arg(long = "out", value_name = "DIRECTORY")]
    output_directory: PathBuf,
}

impl Docs {
    pub fn run(self) -> anyhow::Result<()> {
        let files = generate_docs(&Contract::load(&self.game)?);
        let paths = files
            .iter()
            .map(|file| file.write_into(&self.output_directory));
        say(paths.collect::<anyhow::Result<Vec<_>>>()?[0].to_string_lossy());
        Ok(())
    }
}
