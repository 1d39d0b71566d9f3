//! The commands for a studio. Generated code runs in the tests under `engines` and `godot`, and
//! the reference's pages in `integration-tests/browser`.

mod check;
mod diff;
mod generation;

use std::fs;
use std::path::PathBuf;

use harness::{Home, repository, run};
use serde_json::Value;

/// A path in the directory of the game that has every type.
pub fn get_typed_game_path(name: &str) -> PathBuf {
    repository()
        .join("integration-tests/engines/typed")
        .join(name)
}

/// Generates that game's bindings, and returns the path of their file.
pub fn generate_bindings(home: &Home, language: &str, output_directory: &str) -> PathBuf {
    let mut command = home.command("outrigger");
    command.args([
        "bindings",
        "--language",
        language,
        "--out",
        output_directory,
    ]);
    let path = run(command.arg("--game").arg(get_typed_game_path("game.proto"))).success();
    home.path(path.trim())
}

/// Compares the line of JSON in `output` with the file that says how the sample looks to a mod.
#[track_caller]
pub fn assert_mod_saw_every_type(output: &str) {
    let line = output.lines().find(|line| line.starts_with('{'));
    let mut actual: Value = serde_json::from_str(line.expect(output)).unwrap();
    let next = actual.as_object_mut().unwrap().remove("next").unwrap();
    assert_eq!(next["scalars"]["steamId"], "0");
    let expected = fs::read(get_typed_game_path("expected.json")).unwrap();
    assert_eq!(actual, serde_json::from_slice::<Value>(&expected).unwrap());
}

/// A contract of the game `farm` with `body` after its options.
fn format_contract(version: &str, options: &str, body: &str) -> String {
    let body = body.replace("(sdk)", "(outrigger.v1.sdk)");
    let body = body.replace("(bounds)", "(outrigger.v1.bounds)");
    format!(
        r#"syntax = "proto3"; package farm;
        import "outrigger/v1/options.proto"; import "google/protobuf/wrappers.proto";
        option (outrigger.v1.game) = {{ id: "farm", version: "{version}" {options} }};
        {body}"#
    )
}
