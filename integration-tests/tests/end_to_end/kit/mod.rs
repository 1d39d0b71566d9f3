//! The modder's commands.

mod authoring;
mod bundling;
mod debugger;
mod dev;
mod folders;
mod globals;
mod libraries;
mod npm;
#[cfg(unix)]
mod own_game;
mod packages;
#[cfg(unix)]
mod pages;
#[cfg(unix)]
mod profiling;
mod reloads;
mod replay;
mod testing;
#[cfg(unix)]
mod timers;

use std::process::Command;

use harness::{Finished, Home, run};

/// `outrigger` with arguments that hold no space, in the home.
fn command(home: &Home, arguments: &str) -> Command {
    let mut command = home.command("outrigger");
    command.args(arguments.split(' '));
    command
}

#[track_caller]
fn outrigger(home: &Home, arguments: &str) -> Finished {
    run(&mut command(home, arguments))
}

/// The report of a command that found a fault in the mod.
#[track_caller]
fn findings(finished: Finished) -> String {
    assert_eq!(finished.code, Some(1), "{finished:?}");
    finished.stdout + &finished.stderr
}
