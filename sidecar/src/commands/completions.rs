//! `outrigger completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  source <(outrigger completions bash)
  outrigger completions fish > ~/.config/fish/completions/outrigger.fish";

/// Prints a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell.
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::Command::command(),
            "outrigger",
            &mut script,
        );
        Ok(io::stdout().write_all(&script)?)
    }
}
