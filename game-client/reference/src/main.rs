//! A small rhythm game with mods, and the commands that look after its library.

mod commands;
mod demo;
mod game;
mod os;
mod screen;
mod serve;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use outrigger_proto::log::printable;

const EXAMPLES: &str = "\
Examples:
  outrigger-game import ~/osu/Songs ~/osu/Replays
  outrigger-game charts
  outrigger-game leaderboard 1 --judgement wife3-j4
  outrigger-game serve --http 127.0.0.1:8080

A command on a library that a running game has open goes through that game.
The exit status is 0 for success, 1 for a failure and 2 for wrong usage.";

/// A small rhythm game with mods: import charts and replays, rank them, play them back.
#[derive(Parser)]
#[command(name = "outrigger-game", version, after_help = EXAMPLES)]
enum Command {
    Serve(serve::Args),
    Demo(demo::Args),
    Import(commands::import::Args),
    Charts(commands::charts::Args),
    Leaderboard(commands::leaderboard::Args),
    Plays(commands::plays::Args),
    Judge(commands::judge::Args),
    Inspect(commands::inspect::Args),
    Settings(commands::settings::Args),
    Export(commands::export::Args),
    Remove(commands::remove::Args),
    RemoveModData(commands::remove_mod_data::Args),
    RestoreModData(commands::restore_mod_data::Args),
    Backup(commands::backup::Args),
    Restore(commands::restore::Args),
    Rebuild(commands::rebuild::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    match os::as_main(|| run(Command::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(args) => serve::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Import(args) => commands::import::run(args),
        Command::Charts(args) => commands::charts::run(args),
        Command::Leaderboard(args) => commands::leaderboard::run(args),
        Command::Plays(args) => commands::plays::run(args),
        Command::Judge(args) => commands::judge::run(args),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Settings(args) => commands::settings::run(args),
        Command::Export(args) => commands::export::run(args),
        Command::Remove(args) => commands::remove::run(args),
        Command::RemoveModData(args) => commands::remove_mod_data::run(args),
        Command::RestoreModData(args) => commands::restore_mod_data::run(args),
        Command::Backup(args) => commands::backup::run(args),
        Command::Restore(args) => commands::restore::run(args),
        Command::Rebuild(args) => commands::rebuild::run(args),
        Command::Completions(args) => commands::completions::run(args, Command::command()),
    }
}

/// The reader, such as `head`, has all that it wants.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<io::Error>();
    error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
