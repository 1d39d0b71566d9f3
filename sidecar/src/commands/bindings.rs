//! `outrigger bindings`.

use std::path::PathBuf;

use outrigger_proto::Contract;

use super::report::say;
use crate::studio::bindings::{Language, generate_bindings};

const EXAMPLES: &str = "\
Examples:
  outrigger bindings --language csharp --game farm.proto --out Assets/Mods
  outrigger bindings --language gdscript --game farm.proto --out generated";

/// Generates a game's typed classes for its contract, and prints the path of their file.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Bindings {
    /// The language of the game's scripts.
    #[arg(long, ignore_case = true)]
    language: Language,
    /// The game's contract.
    #[arg(long, value_name = "FILE.proto")]
    game: PathBuf,
    /// The directory to write to. It is created if necessary.
    #[arg(long = "out", value_name = "DIRECTORY")]
    output_directory: PathBuf,
}

impl Bindings {
    pub fn run(self) -> anyhow::Result<()> {
        let file = generate_bindings(&Contract::load(&self.game)?, self.language);
        say(file.write_into(&self.output_directory)?.to_string_lossy());
        Ok(())
    }
}
