//! `outrigger-game completions`

use anyhow::Result;
use clap_complete::Shell;

use super::report::print;

const EXAMPLES: &str = "\
Examples:
  source <(outrigger-game completions bash)
  outrigger-game completions fish > ~/.config/fish/completions/outrigger-game.fish";

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(args.shell, &mut command, name, &mut script);
    print(&String::from_utf8(script)?)
}
