//! Games in other languages, on the C library. Their programs are in `integration-tests/engines`.
//! The ignored tests need what `make test-engines` installs.

#[cfg(unix)]
mod arena;
mod c;
#[cfg(unix)]
mod csharp;
#[cfg(unix)]
mod lua;
mod process;
#[cfg(unix)]
mod python;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use harness::{Home, program, repository};
use serde_json::{Value, json};

fn source(name: &str) -> PathBuf {
    repository().join("integration-tests/engines").join(name)
}

fn library() -> PathBuf {
    program(&format!("{DLL_PREFIX}outrigger{DLL_SUFFIX}"))
}

/// A program that finds the library and the sidecar, with its default folders in the home.
fn command(home: &Home, name: impl AsRef<OsStr>) -> Command {
    let mut command = home.foreign_command(name);
    command.env("LD_LIBRARY_PATH", library().parent().unwrap());
    command.env("OUTRIGGER_SIDECAR", program("outrigger"));
    command
}

/// Budgets that a busy machine does not use up.
fn patient() -> Value {
    json!({
        "handlerCpuMs": 600_000,
        "handlerWallMs": 600_000,
        "setupMs": 600_000,
        "sustainedCores": 64,
        "logsPerSecond": 100_000,
    })
}

fn quay(home: &Home) -> Value {
    json!({
        "contract": source("quay.proto"),
        "mods": [home.path("mods"), source("mods")],
        "data": home.path("data"),
        "runDir": home.path("run"),
        "sidecar": program("outrigger"),
        "budgets": patient(),
    })
}

/// The config of the game whose only mod echoes each event.
#[cfg(unix)]
fn build_values_config(home: &Home) -> String {
    let mut config = quay(home);
    config["contract"] = json!(source("values/game.proto"));
    config["mods"] = json!([source("values/mods")]);
    config.to_string()
}

/// The config of the game with content and rules.
fn build_dungeon_config(home: &Home) -> Value {
    let mut config = quay(home);
    config["contract"] = json!(source("../tests/end_to_end/gameplay/dungeon.proto"));
    config["mods"] = json!([source("dungeon/mods")]);
    config["baseContent"] = json!({ "items.register": [{ "id": "dagger", "damage": 3 }] });
    config
}
