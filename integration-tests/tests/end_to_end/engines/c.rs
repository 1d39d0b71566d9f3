//! The header, and C programs that are built against it.

use std::fs;
use std::path::PathBuf;
#[cfg(unix)]
use std::process::Command;

use harness::{Home, Mod, Process, repository, wait_until};
#[cfg(unix)]
use harness::{run, tool};
use serde_json::{Value, json};

use super::{command, patient, quay};

const HEADER: &str = "game-client/c/include/outrigger.h";

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

#[cfg(unix)]
pub(super) fn built(home: &Home, name: &str) -> PathBuf {
    let mut compiler = Command::new("cc");
    compiler.args(["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-I"]);
    compiler.arg(repository().join(HEADER).parent().unwrap());
    compiler
        .arg(super::source(name).with_extension("c"))
        .arg("-Wl,--as-needed")
        .arg(super::library());
    run(compiler.arg("-o").arg(home.path(name))).success();
    home.path(name)
}

/// Wine has no compiler, so `make test-windows` builds them beside the library.
#[cfg(windows)]
pub(super) fn built(_: &Home, name: &str) -> PathBuf {
    harness::program(name)
}

/// Runs one of a program's scenarios to a good end.
pub(super) fn passes(home: &Home, name: &str, scenario: &str, config: &Value) -> Process {
    let mut game = command(home, built(home, name));
    let game = Process::spawn(game.args([scenario, &config.to_string()]));
    // Each line is a sign of progress, which earns a long scenario more time.
    while game.exit_status().is_none() {
        let so_far = game.stdout();
        wait_until(scenario, || {
            game.exit_status().is_some() || game.stdout() != so_far
        });
    }
    assert_eq!(game.finish().success().lines().last(), Some("ok"));
    game
}

pub(super) fn passes_on_the_quay(name: &str, scenario: &str) {
    let home = Home::new();
    passes(&home, name, scenario, &quay(&home));
}

#[cfg(unix)]
#[test]
fn the_header_is_what_the_source_gives() {
    let mut cbindgen = Command::new(tool("bin/cbindgen", "cbindgen"));
    cbindgen.current_dir(repository().join("game-client/c"));
    let generated = run(cbindgen.args(["--config", "cbindgen.toml", "src/lib.rs"])).success();
    assert!(generated == read(HEADER), "run `make generate`");
}

#[test]
fn the_bindings_keep_to_the_header() {
    let declarations = |text: &str| -> Vec<String> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let ends = text.split_inclusive(");").filter(|it| it.ends_with(");"));
        ends.map(|it| it.rsplit(['/', '[']).next().unwrap().trim().into())
            .collect()
    };
    let header = declarations(&read(HEADER));
    let lua = read("game-client/arena/outrigger/init.lua");
    let lua = declarations(
        lua.split_once("OutriggerHost;")
            .unwrap()
            .1
            .split("]]")
            .next()
            .unwrap(),
    );
    assert!(lua.len() > 10);
    for declaration in lua {
        assert!(header.contains(&declaration), "{declaration}");
    }
    // C# has other types, so the names of each function and of its parameters must do.
    let names = |declaration: &str| -> Vec<String> {
        let parts = declaration.trim_end_matches(");").split(['(', ',']);
        let names = parts.filter_map(|part| part.rsplit([' ', '*']).next());
        (names
            .filter(|name| !["", "void"].contains(name))
            .map(Into::into))
        .collect()
    };
    let csharp = read("game-client/c/csharp/Native.cs");
    let csharp = csharp
        .lines()
        .filter_map(|line| line.split_once(" extern "));
    assert_eq!(
        csharp.map(|(_, it)| names(it)).collect::<Vec<_>>(),
        header.iter().map(|it| names(it)).collect::<Vec<_>>()
    );
}

#[test]
fn a_c_game_has_all_five_shapes() {
    passes_on_the_quay("game", "shapes");
}

#[test]
fn bad_input_gives_a_failure_value_and_its_cause() {
    passes_on_the_quay("game", "bad_input");
}

#[cfg(unix)]
#[test]
fn starting_200_times_leaks_nothing() {
    passes_on_the_quay("guest", "restarts");
}

#[cfg(unix)]
#[test]
fn a_dead_sidecar_or_a_closed_log_sends_the_game_no_signal() {
    passes_on_the_quay("guest", "deaths");
}

#[cfg(unix)]
#[test]
fn no_file_takes_the_place_of_a_closed_standard_error() {
    passes_on_the_quay("guest", "silence");
}

#[cfg(unix)]
#[test]
fn the_game_thread_allocates_nothing() {
    passes_on_the_quay("guest", "allocations");
}

const LISTENER: &str = r#"
const fields = [{ label: "Step", source: { kind: "value", key: "step" } }];
tabs.register({ id: "it", title: "It", order: 0, panels: [{ kind: "metrics", title: "It", fields }] });
ctx.on("play.end", () => {
  report("played", [game.song.title, game.notes.length, game.hits.map((hit) => [hit.seq, hit.offsetMs])]);
  leaderboard.best(game.song.chartId);
});
ctx.on("leaderboard.result", ({ entries }) => {
  report("best", entries[0]);
  values.set("step", "ranked");
});
ctx.on("library.chartAdd", () => values.set("step", "added"));"#;

fn with_mods(home: &Home, key: &str, value: Value) -> Value {
    json!({"mods": ["mods"], "data": home.path("data"), "budgets": patient(), key: value})
}

#[test]
fn a_rhythm_game_answers_for_its_library_from_its_poll() {
    let home = Home::new().with_mod(&Mod::setup("fan", LISTENER));
    let game = passes(
        &home,
        "kits",
        "polled",
        &with_mods(&home, "pollLibrary", json!(true)),
    );
    let played = game.report("fan", "played");
    assert_eq!(played, json!(["Undertow", 2, [[1, -3.5], [2, null]]]));
    assert_eq!(game.report("fan", "best")["playerName"], "Mo");
}

#[test]
fn control_knows_no_method_of_an_absent_kit() {
    let home = Home::new().with_mod(&Mod::setup("idle", ""));
    let contract = r#"syntax = "proto3"; package bare; import "outrigger/v1/options.proto";
        option (outrigger.v1.game) = { id: "bare", version: "1.0.0" };"#;
    let config = with_mods(&home, "contractText", json!(contract));
    passes(&home, "kits", "absent", &config);
}

#[test]
fn a_rhythm_game_uses_the_ready_made_library() {
    let home = Home::new()
        .with_library()
        .with_mod(&Mod::setup("fan", LISTENER));
    let game = passes(
        &home,
        "kits",
        "ready_made",
        &with_mods(&home, "library", json!("data")),
    );
    assert_eq!(game.report("fan", "played")[1], 120);
    assert_eq!(game.report("fan", "best")["rank"], 1);
}

#[test]
fn a_game_and_a_mod_both_fill_the_codex() {
    let catalogue = |bird: &str| {
        json!({
            "categories": [{"id": "birds", "name": "Birds"}],
            "entries": [{"id": bird, "category": "birds", "name": bird}],
        })
    };
    let birder = Mod::registering(
        "birder",
        &catalogue("skua"),
        "progression.discover('skua');",
    );
    let home = Home::new().with_mod(&birder);
    passes(
        &home,
        "kits",
        "progression",
        &with_mods(&home, "catalogue", catalogue("tern")),
    );
}

#[test]
fn a_c_game_reads_content_and_assets_and_applies_rules() {
    let home = Home::new();
    passes(
        &home,
        "dungeon",
        "play",
        &super::build_dungeon_config(&home),
    );
}

#[cfg(unix)]
#[test]
fn a_game_installs_packages_from_its_index() {
    let home = Home::new();
    for id in ["bank", "shop"] {
        Mod::setup(id, "").write(&home.path(id));
        run(home.command("outrigger").args(["pack", id, "-o", "site/"])).success();
    }
    run(home.command("outrigger").args(["index", "site"])).success();
    let mut config = quay(&home);
    (config["mods"], config["index"]) = (json!([home.path("mods")]), json!("site"));
    passes(&home, "packages", "install", &config);
}
