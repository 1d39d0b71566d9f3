//! The C# binding, under both runtimes.

use std::fs;
use std::path::PathBuf;

use harness::{Home, assert_mentions, repository, run, tool};
use serde_json::json;

use super::{build_dungeon_config, build_values_config, command, quay, source};
use crate::studio::{assert_mod_saw_every_type, generate_bindings, get_typed_game_path};

fn sources(program: PathBuf) -> Vec<PathBuf> {
    let binding = fs::read_dir(repository().join("game-client/c/csharp")).unwrap();
    (binding.map(|file| file.unwrap().path()))
        .chain([program])
        .collect()
}

fn config(home: &Home) -> String {
    let mut config = quay(home);
    config["pollLogs"] = true.into();
    config.to_string()
}

#[test]
#[ignore = "make test-engines"]
fn a_game_runs_under_mono() {
    run_under_mono("Game.cs", config);
}

#[test]
#[ignore = "make test-engines"]
fn a_game_runs_under_dotnet() {
    run_under_dotnet("Game.cs", config);
}

#[test]
#[ignore = "make test-engines"]
fn values_survive_a_round_trip_under_mono() {
    run_under_mono("values/Values.cs", build_values_config);
}

#[test]
#[ignore = "make test-engines"]
fn values_survive_a_round_trip_under_dotnet() {
    run_under_dotnet("values/Values.cs", build_values_config);
}

#[test]
#[ignore = "make test-engines"]
fn a_csharp_game_reads_content_and_assets_and_applies_rules() {
    run_under_mono("dungeon/Dungeon.cs", |home| {
        build_dungeon_config(home).to_string()
    });
}

#[test]
#[ignore = "make test-engines"]
fn generated_classes_carry_every_type_with_no_garbage_under_mono() {
    run_typed_game(compile_and_run_with_mono);
}

#[test]
#[ignore = "make test-engines"]
fn generated_classes_carry_every_type_with_no_garbage_under_dotnet() {
    run_typed_game(compile_and_run_with_dotnet);
}

#[test]
#[ignore = "make test-engines"]
fn the_compiler_rejects_a_misspelt_field() {
    let home = Home::new();
    let program = "class Game { static void Main() { new TypedContract.Hit().Amuont = 1; } }";
    let mut files = sources(home.write("Game.cs", program));
    files.push(generate_bindings(&home, "csharp", "generated"));
    let errors = run(command(&home, "mcs").args(files)).failure();
    assert_mentions(&errors, &["Amuont", "error CS1061"]);
}

/// Takes the source files and the config, and returns the program's output.
type Runtime = fn(&Home, &[PathBuf], &str) -> String;

fn run_typed_game(runtime: Runtime) {
    let home = Home::new();
    let mut config = quay(&home);
    config["contract"] = json!(get_typed_game_path("game.proto"));
    config["mods"] = json!([get_typed_game_path("mods")]);
    config["baseContent"] = json!({ "items.register": [{ "id": "dagger", "damage": 3 }] });
    let mut files = sources(get_typed_game_path("Typed.cs"));
    files.push(generate_bindings(&home, "csharp", "generated"));
    assert_mod_saw_every_type(&runtime(&home, &files, &config.to_string()));
}

fn run_under_mono(program: &str, config: fn(&Home) -> String) {
    let home = Home::new();
    let output = compile_and_run_with_mono(&home, &sources(source(program)), &config(&home));
    assert_eq!(output, "ok\n");
}

fn run_under_dotnet(program: &str, config: fn(&Home) -> String) {
    let home = Home::new();
    let output = compile_and_run_with_dotnet(&home, &sources(source(program)), &config(&home));
    assert_eq!(output, "ok\n");
}

fn compile_and_run_with_mono(home: &Home, files: &[PathBuf], config: &str) -> String {
    let flags = ["-warnaserror", "-doc:Game.xml", "-out:Game.exe"];
    run(command(home, "mcs").args(flags).args(files)).success();
    run(command(home, "mono").args(["Game.exe", config])).success()
}

fn compile_and_run_with_dotnet(home: &Home, files: &[PathBuf], config: &str) -> String {
    // The project compiles every file below its directory, which may be where one already is.
    for file in files.iter().filter(|file| !file.starts_with(home.path(""))) {
        fs::copy(file, home.path("").join(file.file_name().unwrap())).unwrap();
    }
    fs::copy(source("Game.csproj"), home.path("Game.csproj")).unwrap();
    let dotnet = || {
        let mut dotnet = command(home, tool("dotnet", "engines"));
        dotnet.env("DOTNET_CLI_TELEMETRY_OPTOUT", "1");
        dotnet.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
        dotnet.env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
        dotnet.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        dotnet
    };
    // An empty folder is the only source of packages.
    let flags = [
        "--source",
        "mods",
        "--output",
        "out",
        "--disable-build-servers",
    ];
    // With no deadline, since a first build takes a minute on a busy machine.
    let built = dotnet().arg("build").args(flags).output().unwrap();
    assert!(built.status.success(), "{built:?}");
    // As under Godot, .NET's own search finds no library.
    let mut game = dotnet();
    game.env_remove("LD_LIBRARY_PATH")
        .env("OUTRIGGER_LIBRARY", super::library());
    run(game.args(["out/Game.dll", config])).success()
}
