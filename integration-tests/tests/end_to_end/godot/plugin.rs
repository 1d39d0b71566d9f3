//! The editor plugin, and the manual page that relies on it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use harness::{Process, assert_mentions, repository, wait_until};

use super::project::Project;

/// What the editor writes when the plugin is enabled and the main scene is chosen.
const SETTINGS: &str = r#"config_version=5
[application]
run/main_scene="res://main.tscn"
run/flush_stdout_on_print=true
[editor_plugins]
enabled=PackedStringArray("res://addons/outrigger/plugin.cfg")
"#;

const MAIN_SCENE_SETTING: &str = r#"run/main_scene="res://main.tscn""#;
const CLASS_CACHE: &str = ".godot/global_script_class_cache.cfg";

/// Debian's release template logs this for a `Container`'s own signals when a child is removed.
const TEMPLATE_ERROR: &str = "_changed', callable: ''.";

/// A User Interface scene with `main.gd` attached.
const MAIN_SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Control"]
anchor_right = 1.0
anchor_bottom = 1.0
script = ExtResource("1")
"#;

const CONTRACT: &str = r#"syntax = "proto3";
package farm;
import "outrigger/v1/options.proto";
import "types/crop.proto";
option (outrigger.v1.game) = { id: "farm", version: "1.0.0" };
message Events { oneof event { Crop grown = 1000 [(outrigger.v1.sdk).name = "crop.grown"]; } }
"#;

#[track_caller]
fn expect_output(mut command: Command, expected: &str) {
    let game = Process::spawn(&mut command);
    wait_until(expected, || {
        let (stdout, stderr) = (game.stdout(), game.stderr());
        let is_error = |line: &str| line.contains("ERROR") && !line.ends_with(TEMPLATE_ERROR);
        assert!(!stderr.lines().any(is_error), "{stdout}{stderr}");
        expected.lines().all(|line| stdout.contains(line))
    });
}

#[test]
#[ignore = "make test-godot"]
fn the_manual_gives_a_new_project_mods_in_the_editor_and_in_an_export() {
    let project = Project::create_from_zip();
    project.write("project.godot", SETTINGS.replace(MAIN_SCENE_SETTING, ""));
    let page = fs::read_to_string(repository().join("docs/godot.md")).unwrap();
    let mut expected = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        if let Some((_, path)) = fence.split_once(" file=") {
            project.write(path, body);
            if path.ends_with(".proto") {
                project.import();
                let class_cache = fs::read_to_string(project.get_path(CLASS_CACHE)).unwrap();
                assert_mentions(&class_cache, &["FarmMods"]);
            }
        } else {
            assert_eq!(fence, "text", "the test does not follow this block: {body}");
            expected += body;
        }
    }
    project.write("main.tscn", MAIN_SCENE);
    project.write("project.godot", SETTINGS);
    assert_mentions(&expected, &["[bumper-crop]"]);
    // Godot imports an image, and would export only the imported form.
    let image = fs::read(repository().join("docs/arena.webp")).unwrap();
    project.write("mods/bumper-crop/art/crop.webp", &image);
    project.import();
    expect_output(project.create_headless_command(), &expected);

    let executable = project.export();
    for name in ["outrigger", "deno"] {
        let metadata = fs::metadata(executable.with_file_name(name)).unwrap();
        assert_eq!(metadata.permissions().mode() & 0o777, 0o755, "{name}");
    }
    assert!(
        executable
            .with_file_name("licenses/outrigger.txt")
            .is_file()
    );
    let mut command = project.create_command(&executable);
    command.arg("--headless");
    expect_output(command, &expected);
    let extracted = project.home.path(
        "defaults/godot/app_userdata/[unnamed project]/outrigger/packed/res-mods/bumper-crop/art",
    );
    assert_eq!(fs::read_dir(&extracted).unwrap().count(), 1);
    assert!(fs::read(extracted.join("crop.webp")).unwrap() == image);
}

#[test]
#[ignore = "make test-godot"]
fn the_editor_generates_bindings_after_each_change_and_reports_errors() {
    let project = Project::create_from_zip();
    project.write("project.godot", SETTINGS.replace(MAIN_SCENE_SETTING, ""));
    // A shell would expand this name.
    let directory = "my $HOME contract";
    project.write(&format!("{directory}/farm.proto"), CONTRACT);
    let write_import = |fields: &str| {
        let text = format!("syntax = \"proto3\";\npackage farm;\nmessage Crop {{ {fields} }}\n");
        project.write(&format!("{directory}/types/crop.proto"), text);
    };
    let wait_for_field = |field: &str| {
        let path = project.get_path(&format!("{directory}/farm_mods.gd"));
        wait_until(field, || {
            fs::read_to_string(&path).is_ok_and(|script| script.contains(field))
        });
    };

    write_import("double height = 1;");
    let editor = Process::spawn(project.create_headless_command().arg("--editor"));
    wait_for_field("var height: float");
    write_import("Missing height = 1;");
    editor.wait_log(&["Outrigger: ", "types/crop.proto:3", "Missing"]);
    write_import("string variety = 1;");
    wait_for_field("var variety: String");
    let class_cache = project.get_path(CLASS_CACHE);
    wait_until("the editor to know the class", || {
        fs::read_to_string(&class_cache).is_ok_and(|cache| cache.contains("FarmMods"))
    });
}
