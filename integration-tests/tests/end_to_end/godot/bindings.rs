//! The GDScript that `outrigger bindings` generates, in a project that makes warnings errors.

use std::process::Command;

use harness::{assert_mentions, run};

use super::project::{Project, assert_no_errors};
use crate::studio::{assert_mod_saw_every_type, generate_bindings, get_typed_game_path};

#[test]
#[ignore = "make test-godot"]
fn generated_gdscript_carries_every_type_and_rejects_a_misspelt_field() {
    let project = Project::copy_from("integration-tests/godot/bindings");
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(get_typed_game_path(""));
    run(copy.arg(project.get_path("typed"))).success();
    generate_bindings(&project.home, "gdscript", "project");
    project.import();
    assert_mod_saw_every_type(&assert_no_errors(run(
        &mut project.create_headless_command()
    )));

    let script =
        "extends Node\nfunc _ready() -> void:\n\tTypedMods.HitMessage.new().amuont = 1.0\n";
    project.write("misspelt.gd", script);
    let mut check = project.create_headless_command();
    let checked = run(check.args(["--check-only", "--script", "misspelt.gd"]));
    assert_mentions(&checked.stderr, &["Parse Error", "amuont"]);
}
