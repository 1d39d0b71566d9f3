//! The ready controls, and the demo that uses them. The test cases are GDScript, in
//! `integration-tests/godot/controls/suites` and `integration-tests/godot/demo`.

use std::fs;
use std::process::Command;

use harness::{assert_mentions, program, repository, run};

use super::project::{Display, Project, assert_no_errors};

const DEMO: &str = "game-client/godot/demo";

/// The warnings that Godot enables by default and that a script can raise, and missing types.
const WARNINGS: &str = "unassigned_variable unused_variable unused_local_constant \
    unused_private_class_variable unused_parameter unused_signal shadowed_variable \
    shadowed_variable_base_class shadowed_global_identifier unreachable_code unreachable_pattern \
    standalone_expression standalone_ternary incompatible_ternary untyped_declaration \
    unsafe_void_return static_called_on_instance missing_tool redundant_await integer_division \
    narrowing_conversion int_as_enum_without_cast int_as_enum_without_match \
    enum_variable_without_default confusable_identifier confusable_local_declaration \
    confusable_local_usage confusable_capture_reassignment";

fn read_file(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// Adds the suites' runner, turns the addon's warnings into errors, and imports.
fn prepare_project(project: &Project) {
    for name in ["runner.gd", "runner.tscn", "suite.gd"] {
        let source = format!("integration-tests/godot/extension/{name}");
        project.write(name, read_file(&source));
    }
    let mut settings = fs::read_to_string(project.get_path("project.godot")).unwrap();
    settings += "[debug]\ngdscript/warnings/directory_rules={\"res://\": 0, \"res://addons\": 1}\n";
    for warning in WARNINGS.split(' ') {
        settings += &format!("gdscript/warnings/{warning}=2\n");
    }
    project.write("project.godot", settings);
    project.import();
}

#[track_caller]
fn run_suites(mut command: Command, suites: &[&str]) {
    let finished = run(command.args(["res://runner.tscn", "--"]).args(suites));
    assert_mentions(&assert_no_errors(finished), &["every test passed"]);
}

/// Signs `bank` 1.0.0 and 1.1.0 and `shop` into `packages/index`.
fn build_index(project: &Project) {
    let run_outrigger = |arguments: &str| {
        let mut command = project.home.command("outrigger");
        command.current_dir(project.get_path("packages"));
        run(command.args(arguments.split(' '))).success();
    };
    let pack_mod = |id: &str| {
        let flags = "--game ../contract/game.proto --key publisher.key --output index/";
        run_outrigger(&format!("pack {id} {flags}"));
    };
    fs::create_dir(project.get_path("packages/index")).unwrap();
    run_outrigger("keygen publisher.key");
    pack_mod("shop");
    pack_mod("bank");
    let manifest = fs::read_to_string(project.get_path("packages/bank/mod.json")).unwrap();
    project.write("packages/bank/mod.json", manifest.replace("1.0.0", "1.1.0"));
    pack_mod("bank");
    run_outrigger("index index");
}

#[test]
#[ignore = "make test-godot"]
fn the_controls_work_by_keyboard_and_gamepad() {
    let project = Project::copy_from("integration-tests/godot/controls");
    build_index(&project);
    prepare_project(&project);
    run_suites(project.create_headless_command(), &["sources", "manager"]);
    // This suite reads the pixels that were drawn.
    let display = Display::start();
    run_suites(project.create_window_command(&display), &["tabs"]);
}

#[test]
#[ignore = "make test-godot"]
fn a_bot_plays_the_demo() {
    let project = Project::copy_from(DEMO);
    let script = project.get_path("tools/build-index");
    run(project
        .home
        .foreign_command(script)
        .arg(program("outrigger")))
    .success();
    for (source, target) in [
        ("controls/control_suite.gd", "control_suite.gd"),
        ("demo/bot.gd", "suites/bot.gd"),
    ] {
        let source = format!("integration-tests/godot/{source}");
        project.write(target, read_file(&source));
    }
    prepare_project(&project);
    assert!(
        fs::read_to_string(project.get_path("tideline_mods.gd")).unwrap()
            == read_file(&format!("{DEMO}/tideline_mods.gd")),
        "{DEMO}/tideline_mods.gd is out of date; `make demo-godot` generates it again"
    );
    run_suites(project.create_headless_command(), &["bot"]);
}
