//! `outrigger diff`.

use std::fs;

use harness::{Finished, Home, assert_mentions, repository, run};
use serde_json::{Value, json};

use super::format_contract;

const EVENT: &str = r#"message Events { oneof event { A a = 1000 [(sdk) = {name: "a"}]; } }"#;
const CALL: &str = r#"message Calls { oneof call { A a = 1000 [(sdk) = {name: "a"}]; } }"#;
const HOOK: &str = r#"message B {} message Hooks { oneof hook { B a = 1000 [(sdk) = {name: "a", answer: "A"}]; } }"#;
const RULE: &str =
    r#"message Rules { oneof rule { A a = 1000 [(sdk) = {name: "a", writable: ["x", "y"]}]; } }"#;

fn run_diff(home: &Home, old: &str, new: &str, flags: &[&str]) -> Finished {
    home.write("old/game.proto", old);
    home.write("new/game.proto", new);
    run(home
        .command("outrigger")
        .args(["diff", "old/game.proto", "new/game.proto"])
        .args(flags))
}

fn list_changes(home: &Home, [old, new]: [String; 2]) -> Vec<Value> {
    let finished = run_diff(home, &old, &new, &["--json"]);
    let report: Value = serde_json::from_str(&finished.stdout).expect(&finished.stderr);
    let changes = report["changes"].as_array().unwrap().clone();
    let is_breaking = classify(changes.iter()) != "none";
    assert_eq!(finished.code, Some(is_breaking.into()), "{finished:?}");
    changes
}

/// Returns what `changes` break: "mods", "data", "mods data" or "none".
fn classify<'a>(changes: impl Iterator<Item = &'a Value> + Clone) -> &'static str {
    let has_impact = |impact: &str| changes.clone().any(|it| it["impact"] == impact);
    match (has_impact("breaksMods"), has_impact("breaksStoredData")) {
        (true, true) => "mods data",
        (true, false) => "mods",
        (false, true) => "data",
        (false, false) => "none",
    }
}

/// Each row has the old fields, the new fields, and what breaks if mods send and if they receive them.
const FIELD_CHANGES: &str = "
    | int32 x = 1; | mods | none
    | optional int32 x = 1; bool y = 2; repeated int32 z = 3; int32 w = 4 [(bounds).default = 1]; | none | none
    | repeated int32 x = 1 [(bounds).min_items = 1]; | mods | none
    int32 x = 1; | | mods | mods
    int32 x = 1; | int32 y = 1; | mods | mods
    int32 x = 1; | int32 renamed = 1 [json_name = 'x']; | none | none
    int32 x = 1; | int32 x = 2; | data | data
    int32 x = 1; | sint32 x = 1; | data | data
    uint32 x = 1; | uint64 x = 1; | none | none
    uint64 x = 1; | uint32 x = 1; | mods data | data
    uint32 x = 1; | int64 x = 1; | none | mods
    uint32 x = 1; | double x = 1; | data | mods data
    uint64 x = 1; | uint64 x = 1 [jstype = JS_STRING]; | mods | mods
    int32 x = 1; | repeated int32 x = 1; | mods | mods
    int32 x = 1; | optional int32 x = 1; | none | mods
    optional bool x = 1; | bool x = 1; | mods | none
    optional int32 x = 1; | google.protobuf.Int32Value x = 1; | data | data
    int32 x = 1 [(bounds).default = 1]; | int32 x = 1 [(bounds).default = 2]; | mods | none
    int32 x = 1 [(bounds).default = 1]; | int32 x = 1; | mods | none
    float x = 1 [(bounds).max = 2]; | float x = 1 [(bounds).max = 1]; | mods | none
    float x = 1 [(bounds).above = 0]; | float x = 1 [(bounds).min = 0]; | none | mods
    int32 x = 1 [(bounds).above = 0]; | int32 x = 1 [(bounds).min = 1]; | none | none
    string x = 1; | string x = 1 [(bounds).id = true]; | mods | none
    string x = 1 [(bounds).max_length = 1]; | string x = 1; | none | mods
    string x = 1; | string x = 1 [(bounds).asset = true]; | mods | mods
    map<string, bool> x = 1; | map<string, bool> x = 1 [(bounds).max_items = 1]; | mods | none
    google.protobuf.FloatValue x = 1; | google.protobuf.FloatValue x = 1 [(bounds).max = 1]; | mods | none
    optional bool x = 1; optional bool y = 2; | oneof o { bool x = 1; bool y = 2; } | mods | none
    enum E { E_P = 0; } E x = 1; | enum E { E_P = 0; E_Q = 1; } E x = 1; | none | mods
    enum E { E_P = 0; E_Q = 1; } E x = 1; | enum E { E_P = 0; } E x = 1; | mods | none
    enum E { E_P = 0; E_Q = 1; } E x = 1; | enum F { F_P = 0; F_Q = 2; } F x = 1; | data | data
    message I { A a = 1; } I x = 1; | message J { A a = 1; } J x = 1; | none | none
    message I { A a = 1; } repeated I x = 1; | message I { A a = 1; string s = 2; } repeated I x = 1; | mods | none";

#[test]
fn a_change_of_a_field_is_judged_by_its_direction() {
    let rows = FIELD_CHANGES.lines().skip(1);
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split('|').map(str::trim))));
    // How each entry uses the row's message `A`, and the column of the expected result.
    let uses = [
        ("call", "Calls", "A", "", 2),
        ("event", "Events", "A", "", 3),
        ("hook", "Hooks", "Empty", r#", answer: "A""#, 2),
        ("call", "Calls", "Empty", r#", answer: "A""#, 3),
    ];
    for (kind, group, payload, options, expected_column) in uses {
        // One contract has all rows, each with an entry and a message of its own.
        let contracts = [0, 1].map(|column| {
            let (mut entries, mut messages) = (String::new(), "message Empty {}".to_owned());
            for (number, row) in (1000..).zip(&rows) {
                let rename = |text: String| text.replace('A', &format!("A{number}"));
                entries += &rename(format!(
                    r#"{payload} a{number} = {number} [(sdk) = {{name: "a{number}"{options}}}];"#
                ));
                messages += &rename(format!("message A {{ {} }}", row[column]));
            }
            format_contract(
                "1.0.0",
                "",
                &format!("message {group} {{ oneof all {{ {entries} }} }} {messages}"),
            )
        });
        let changes = list_changes(&Home::new(), contracts);
        for (number, row) in (1000..).zip(&rows) {
            let entry = format!("{kind} a{number}");
            let actual = classify(changes.iter().filter(|it| it["entry"] == entry));
            assert_eq!(actual, row[expected_column], "{row:?} in {group}{options}");
        }
    }
}

#[test]
fn a_change_of_an_entry_or_of_the_game_is_judged() {
    let home = Home::new();
    let options =
        r#", tabs: ["barn"], kits: ["progression"], permissions: [{id: "p", label: "P"}]"#;
    let message = "enum E { E_P = 0; E_Q = 1; } message A { string x = 1; E y = 2; }";
    let named = r#"name: "a""#;
    let with = |option: &str| format!("{named}, {option}");
    // The entries, a replacement in the contract, and what breaks from it and from its reverse.
    for (entries, from, to, expected) in [
        (EVENT, named, r#"name: "b""#.to_owned(), ["mods", "mods"]),
        (EVENT, "1000", "1001".to_owned(), ["data", "data"]),
        (EVENT, EVENT, String::new(), ["mods", "none"]),
        (EVENT, named, with("droppable: true"), ["mods", "none"]),
        (EVENT, named, with("retained: true"), ["none", "mods"]),
        (CALL, named, with(r#"permission: "p""#), ["mods", "none"]),
        (CALL, named, with("mods_only: true"), ["mods", "none"]),
        (CALL, named, with("setup_only: true"), ["mods", "none"]),
        (
            CALL,
            named,
            with(r#"setup_only: true, key: "x""#),
            ["mods", "mods"],
        ),
        (CALL, named, with(r#"answer: "A""#), ["none", "mods"]),
        (HOOK, named, with("budget_ms: 5000"), ["none", "mods"]),
        (RULE, r#""x", "y""#, r#""x""#.to_owned(), ["mods", "none"]),
        (RULE, "E_Q = 1;", String::new(), ["mods", "mods"]),
        (EVENT, r#""barn""#, String::new(), ["mods", "none"]),
        (EVENT, r#""progression""#, String::new(), ["mods", "none"]),
        (
            EVENT,
            r#"{id: "p", label: "P"}"#,
            String::new(),
            ["mods", "none"],
        ),
        (
            EVENT,
            r#"id: "farm""#,
            r#"id: "ranch""#.to_owned(),
            ["mods data", "mods data"],
        ),
    ] {
        let old = format_contract("1.0.0", options, &format!("{entries} {message}"));
        let new = old.replace(&from.replace("(sdk)", "(outrigger.v1.sdk)"), &to);
        let actual = [[old.clone(), new.clone()], [new, old]]
            .map(|pair| classify(list_changes(&home, pair).iter()));
        assert_eq!(actual, expected, "{from} -> {to}");
    }
}

#[test]
fn the_status_says_whether_the_version_is_high_enough() {
    let home = Home::new();
    for (old_version, new_version, added_field, required, status) in [
        ("1.2.3", "1.9.0", "int32 x = 1;", "2.0.0", 1),
        ("1.2.3", "2.0.0-beta", "int32 x = 1;", "2.0.0", 0),
        ("0.2.3", "0.2.4", "int32 x = 1;", "0.3.0", 1),
        ("0.2.3", "0.3.0", "int32 x = 1;", "0.3.0", 0),
        ("0.0.3", "0.0.4", "int32 x = 1;", "0.0.4", 0),
        ("1.2.3", "1.2.3", "bool x = 1;", "1.2.3", 0),
        ("1.2.3", "1.2.2", "", "1.2.3", 1),
    ] {
        let [old, new] =
            [(old_version, ""), (new_version, added_field)].map(|(version, fields)| {
                format_contract(version, "", &format!("{CALL} message A {{ {fields} }}"))
            });
        let finished = run_diff(&home, &old, &new, &["--json"]);
        let report: Value = serde_json::from_str(&finished.stdout).unwrap();
        assert_eq!(
            (&report["requiredVersion"], finished.code),
            (&json!(required), Some(status)),
            "{report}"
        );
    }
}

#[test]
fn the_report_on_arena_names_each_change_and_the_version() {
    let home = Home::new();
    let old = fs::read_to_string(repository().join("game-client/arena/arena.proto")).unwrap();
    let resaved = format!("\u{feff}{}", old.replace('\n', "\r\n"));
    assert_eq!(
        run_diff(&home, &old, &resaved, &[])
            .success()
            .lines()
            .count(),
        1
    );

    let new = old.replace("message Shake {", "message Shake { float seconds = 2;");
    let new = new.replace("message Frame {", "message Frame { uint32 score = 9;");
    let finished = run_diff(&home, &old, &new, &[]);
    assert_eq!(finished.code, Some(1));
    let expected = [
        "Breaks mods:\n  arena.Shake.seconds (in call camera.shake) was added as a required field",
        "Compatible:\n  arena.Frame.score (in event frame.played) was added\n",
        "The version must be at least 2.0.0",
    ];
    assert_mentions(&finished.stdout, &expected);
    assert_mentions(
        &run_diff(&home, &old, "message {", &[]).failure(),
        &["new/game.proto"],
    );
}
