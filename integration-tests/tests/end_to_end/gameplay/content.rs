//! Content packs: JSON files, patches, conflicts, and the commands that work on them.

use std::fs;

use harness::{Finished, Home, Mod, assert_mentions, run};
use outrigger_host::v1::{ConflictKind, ModState};
use serde_json::{Value, json};

use super::{Dungeon, get_contract_path};

/// A mod without code, whose manifest lists `section/*.json` in `section`.
pub fn write_pack(home: &Home, directory: &str, section: &str, text: &str) {
    let id = directory.rsplit('/').next().unwrap();
    let manifest = json!({
        "id": id, "name": id, "version": "1.0.0", "apiVersion": 1,
        section: { "items.register": [format!("{section}/*.json")] },
    });
    let staged = home.write("temporary", text);
    fs::create_dir_all(home.path(&format!("{directory}/{section}"))).unwrap();
    fs::rename(staged, home.path(&format!("{directory}/{section}/a.json"))).unwrap();
    let staged = home.write("temporary", manifest.to_string());
    fs::rename(staged, home.path(&format!("{directory}/mod.json"))).unwrap();
}

pub fn run_command(home: &Home, arguments: &str) -> Finished {
    let mut command = home.command("outrigger");
    run(command
        .args(arguments.split(' '))
        .arg("--game")
        .arg(get_contract_path()))
}

/// Each item's id, damage, mod and patching mods.
fn summarize_items(dungeon: &Dungeon) -> Value {
    let summarize = |item: Value| {
        json!([
            item["value"]["id"],
            item["value"]["damage"],
            item["mod"],
            item["patchedBy"]
        ])
    };
    dungeon.list_items().into_iter().map(summarize).collect()
}

fn write_conflicting_packs(home: &Home) {
    let swords = "\u{feff}// Swords\r\n[\r\n{ \"id\": \"sabre\", \"damage\": 12, },\r\n{ \"id\": \"club\" }, /* last */\r\n]";
    write_pack(home, "mods/a", "content", swords);
    let patches = r#"[{ "id": "sabre", "damage": 13 }, { "id": "dagger", "damage": 5 }, { "id": "club", "$remove": true }]"#;
    write_pack(home, "mods/b", "patches", patches);
    write_pack(
        home,
        "mods/c",
        "patches",
        r#"[{ "id": "sabre", "damage": 14 }, { "id": "absent", "damage": 1 }]"#,
    );
}

#[test]
fn packs_without_code_are_merged_in_load_order_and_start_no_process() {
    let home = Home::new();
    write_conflicting_packs(&home);
    let dungeon = Dungeon::start(&home);
    let expected = json!([["dagger", 5, "", ["b"]], ["sabre", 14, "a", ["b", "c"]]]);
    assert_eq!(summarize_items(&dungeon), expected);
    let snapshot = dungeon.control().snapshot();
    let mut kinds = Vec::from_iter(snapshot.state.conflicts.iter().map(|it| it.kind()));
    kinds.sort();
    assert_eq!(
        kinds,
        [ConflictKind::PatchedTwice, ConflictKind::MissingTarget]
    );
    let info = dungeon.sidecar.mod_info("a");
    assert_eq!((info.state(), info.pid), (ModState::Running, 0));
}

#[test]
fn check_prints_the_conflicts_of_a_directory() {
    let home = Home::new();
    write_conflicting_packs(&home);
    home.write("base.json", r#"{ "items.register": [{ "id": "dagger" }] }"#);
    let report = run_command(&home, "check mods --base base.json").success();
    assert_mentions(
        &report,
        &[
            "a 1.0.0 is fine",
            "items.register 2 times",
            "sabre",
            "absent",
        ],
    );
    assert_eq!(report.matches("conflict: ").count(), 2, "{report}");
    assert_mentions(
        &run_command(&home, "check mods").success(),
        &["dagger", "--base"],
    );
}

#[test]
fn an_invalid_file_is_reported_with_its_line_and_field() {
    let cases: [(_, _, &[_]); 7] = [
        (
            "content",
            "[{ \"id\": \"a\" },\n{ \"id\": \"b\",\n  \"damage\": 1000 }]",
            &["a.json:3:3", "damage", "999"],
        ),
        (
            "content",
            "{ \"id\": \"a\",\n\"tags\": [\"x\",\n7] }",
            &["a.json:3:1", "tags[1]"],
        ),
        (
            "content",
            "{ \"id\": \"a\",\n\"icon\": \"absent.png\" }",
            &["a.json:2:1", "absent.png"],
        ),
        ("content", "{\n\"id\": ? }", &["a.json:2:7", "fix the JSON"]),
        ("content", "", &["a.json:1:1", "is empty"]),
        ("content", &"[".repeat(100_000), &["a.json:1:", "nesting"]),
        (
            "patches",
            "{ \"id\": \"a\",\n\"damge\": 1 }",
            &["a.json:", "did you mean \"damage\""],
        ),
    ];
    for (section, text, expected) in cases {
        let home = Home::new();
        write_pack(&home, "mods/a", section, text);
        assert_mentions(&run_command(&home, "check mods/a").failure(), expected);
    }
    let home = Home::new()
        .with_mod(&Mod::new("a", "").manifest("content", json!({ "items.register": ["*.json"] })));
    assert_mentions(
        &run_command(&home, "check mods/a").failure(),
        &["\"*.json\" matches no file"],
    );
}

#[test]
fn an_edit_reloads_a_pack_and_an_invalid_edit_keeps_its_entries() {
    let home = Home::new();
    write_pack(
        &home,
        "mods/a",
        "content",
        r#"{ "id": "sabre", "damage": 1 }"#,
    );
    let dungeon = Dungeon::start(&home);
    write_pack(
        &home,
        "mods/a",
        "content",
        r#"{ "id": "sabre", "damage": 2 }"#,
    );
    harness::wait_until("the edited entry", || summarize_items(&dungeon)[1][1] == 2);
    write_pack(
        &home,
        "mods/a",
        "content",
        r#"{ "id": "sabre", "damage": -3 }"#,
    );
    assert_eq!(
        dungeon.sidecar.wait_fault("a").location,
        "content/a.json:1:18"
    );
    assert_eq!(summarize_items(&dungeon)[1][1], 2);
}

#[test]
fn types_maps_the_globs_to_schemas_and_keeps_other_settings() {
    let home = Home::new();
    write_pack(&home, "mods/a", "content", "");
    home.write("mods/a/.vscode/settings.json", r#"{ "editor.tabSize": 2 }"#);
    let read_json = |path: &str| -> Value {
        serde_json::from_slice(&fs::read(home.path("mods/a").join(path)).unwrap()).unwrap()
    };
    for _ in 0..2 {
        run_command(&home, "types mods/a").success();
    }
    let settings = read_json(".vscode/settings.json");
    let url = "./.outrigger/content/items.register.schema.json";
    assert_eq!(
        settings["json.schemas"],
        json!([{ "fileMatch": ["/content/*.json"], "url": url }])
    );
    assert_eq!(settings["editor.tabSize"], 2);
    assert_mentions(&read_json(url).to_string(), &["damage", "999"]);
}
