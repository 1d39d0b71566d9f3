//! The extension's API. The test cases are GDScript, in `integration-tests/godot/extension/suites`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use harness::os::{self, Signal};
use harness::{Process, assert_mentions, repository, run, wait_until};

use super::project::{Display, Project, assert_no_errors, clear_executable_bits};

fn create_project() -> Project {
    let project = Project::copy_from("integration-tests/godot/extension");
    for (source, name) in [
        ("game-client/arena/mods/kraken-pack/kraken.png", "icon.png"),
        ("game-client/arena/mods/kraken-pack/roar.wav", "sound.wav"),
        ("docs/arena.webp", "large.webp"),
    ] {
        let bytes = fs::read(repository().join(source)).unwrap();
        project.write(&format!("mods/echo/{name}"), bytes);
    }
    // The header of an Ogg file whose codec is not Vorbis.
    project.write("mods/echo/opus.ogg", format!("{:\0<28}OpusHead", "OggS"));
    project
}

/// The runner fails a test case that logs an error which it does not expect.
#[track_caller]
fn run_suites(mut command: Command, suites: &[&str]) {
    let finished = run(command.arg("--").args(suites));
    let output = format!("{}{}", finished.stdout, finished.stderr);
    for text in ["leaked", "panic", "godot_core::"] {
        assert!(!output.contains(text), "{output}");
    }
    assert_mentions(&finished.success(), &["every test passed"]);
}

#[test]
#[ignore = "make test-godot"]
fn values_survive_a_round_trip_and_invalid_ones_are_errors() {
    let project = create_project();
    run_suites(project.create_headless_command(), &["values"]);
}

#[test]
#[ignore = "make test-godot"]
fn a_misused_host_reports_errors() {
    let project = create_project();
    run_suites(project.create_headless_command(), &["misuse"]);
}

#[test]
#[ignore = "make test-godot"]
fn the_api_works_in_a_window_and_while_a_mod_hangs() {
    let (project, display) = (create_project(), Display::start());
    run_suites(project.create_window_command(&display), &["api", "hang"]);
}

#[test]
#[ignore = "make test-godot"]
fn the_api_works_in_an_export_whose_executable_bits_were_dropped() {
    let project = create_project();
    let executable = project.export();
    clear_executable_bits(executable.parent().unwrap());
    fs::set_permissions(&executable, fs::Permissions::from_mode(0o755)).unwrap();
    // What an earlier version of the game extracted, and what the player has added.
    let packed = "defaults/godot/app_userdata/Extension tests/outrigger/packed";
    let write = |name: &str, text: &str| project.home.write(&format!("{packed}/{name}"), text);
    write(
        "files-mods.txt",
        "outrigger extracted files, version 1\nremoved/mod.json",
    );
    let (removed, added) = (
        write("res-mods/removed/mod.json", "{}"),
        write("res-mods/notes.txt", ""),
    );

    let mut command = project.create_command(&executable);
    command.arg("--headless");
    run_suites(command, &["api", "exported"]);
    assert!(!removed.parent().unwrap().exists() && added.exists());
}

#[test]
#[ignore = "make test-godot"]
fn starting_and_stopping_50_times_leaks_nothing() {
    let project = create_project();
    run_suites(project.create_headless_command(), &["leaks"]);
}

/// The editor's Stop button kills the game.
#[test]
#[ignore = "make test-godot"]
fn killing_the_game_leaves_no_process() {
    let project = create_project();
    let game = Process::spawn(project.create_headless_command().args(["--", "idle"]));
    game.wait_log(&["the mods are running"]);
    let processes = os::family(game.pid());
    assert!(processes.len() >= 3, "{processes:?}");
    game.signal(Signal::KILL);
    wait_until("the game to end", || game.exit_status().is_some());
    os::wait_gone(&processes);
}

#[test]
#[ignore = "make test-godot"]
fn the_editor_starts_no_sidecar() {
    let project = create_project();
    let (log, sidecar) = (
        project.home.write("commands.txt", ""),
        harness::program("outrigger"),
    );
    let script = format!("#!/bin/sh\necho \"$1\" >>{log:?}\nexec {sidecar:?} \"$@\"\n");
    let wrapper = project.home.write("outrigger", script);
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let run_scene = |flags: &[&str]| {
        let mut command = project.create_headless_command();
        command.env("OUTRIGGER_SIDECAR", &wrapper).args(flags);
        let output = assert_no_errors(run(command.arg("res://editor_scene.tscn")));
        assert_mentions(&output, &["the scene has a host"]);
        fs::read_to_string(&log).unwrap().contains("serve")
    };
    assert!(!run_scene(&["--editor"]));
    assert!(run_scene(&[]), "the same scene starts one in a game");
}
