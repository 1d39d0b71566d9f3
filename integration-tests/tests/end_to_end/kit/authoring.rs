//! `new`, `types`, `check` and the help.

use std::fs;

use harness::{Home, Mod, assert_mentions, repository, run};
use serde_json::json;

use super::{findings, outrigger};

#[test]
fn a_new_mod_passes_its_check_and_its_test_wherever_it_lies() {
    let home = Home::new();
    let dir = "mes modules, été [1] #2/Hit Counter";
    let at = |subcommand| run(home.command("outrigger").args([subcommand, dir]));
    at("new").success();
    assert_mentions(
        &at("check").success(),
        &["hit-counter 0.1.0 is fine", "tabs.register"],
    );
    assert_mentions(&at("test").success(), &["2 tests passed, 0 failed"]);
}

#[test]
fn new_and_types_overwrite_nothing_of_the_modders() {
    let home = Home::new().with_mod(&Mod::new("mine", "// my work").file("tsconfig.json", "{}"));
    assert_mentions(
        &outrigger(&home, "new mods/mine").failure(),
        &["exists already"],
    );
    assert_mentions(
        &outrigger(&home, "new é").failure(),
        &["lower-case letters"],
    );
    outrigger(&home, "types mods/mine").success();
    let read = |file| fs::read_to_string(home.path("mods/mine").join(file)).unwrap();
    assert_eq!(
        [read("main.ts"), read("tsconfig.json")],
        ["// my work", "{}"]
    );
    assert_mentions(&read(".outrigger/src/mod.ts"), &["defineMod"]);
}

#[test]
fn each_kind_of_error_shows_its_file_line_and_source() {
    let with_body = |id, body| {
        let import = r#"import { defineMod, leaderboard } from "@outrigger/sdk";"#;
        Mod::new(
            id,
            &format!("{import}\nexport default defineMod({{ setup() {{\n{body}\n}} }});"),
        )
    };
    let home = Home::new()
        .with_mod(&with_body("typed", "const n: number = 'one';"))
        .with_mod(&with_body(
            "bound",
            "leaderboard.query({ chartId: 1, limit: 101 });",
        ))
        .with_mod(&with_body("syntax", "let = = 3;"))
        .with_mod(&with_body("key", "").file("mod.json", "{\n\"verison\": 1 }"))
        .with_mod(&with_body("needy", "").manifest("dependencies", json!({ "gone": "1" })));
    let cases: [(_, &[_]); 4] = [
        (
            "typed",
            &["TS2322", "main.ts:3:7", "const n: number = 'one';"],
        ),
        (
            "bound",
            &[
                "limit",
                "101",
                "mods/bound/main.ts:3:13",
                "3 | leaderboard.query(",
            ],
        ),
        ("syntax --no-types", &["main.ts:3:", "let = = 3;"]),
        (
            "key",
            &[
                "mods/key/mod.json:2:1",
                "did you mean \"version\"",
                "2 | \"verison\"",
            ],
        ),
    ];
    for (arguments, parts) in cases {
        assert_mentions(
            &findings(outrigger(&home, &format!("check mods/{arguments}"))),
            parts,
        );
    }
    let all = findings(outrigger(&home, "check mods --no-types"));
    assert_mentions(&all, &["needs gone 1", "typed 1.2.3 is fine"]);
    assert_mentions(
        &outrigger(&home, "check nowhere").failure(),
        &["nowhere is not a mod's folder"],
    );
}

#[test]
fn the_types_know_exactly_the_globals_that_a_mod_has() {
    let list = Mod::setup(
        "list",
        r#"report("names", Object.getOwnPropertyNames(globalThis));"#,
    );
    let home = Home::new().with_mod(&list);
    let present: Vec<String> =
        serde_json::from_value(home.sidecar().start().report("list", "names")).unwrap();
    let absent = "Deno fetch process window Atomics SharedArrayBuffer WeakRef WebAssembly";
    // Only the engine uses that one.
    let useful = present.iter().filter(|name| *name != "dispatchEvent");
    let uses = useful.map(|name| format!("void {name};\n"));
    let misuses = absent
        .split(' ')
        .map(|name| format!("// @ts-expect-error\nvoid typeof {name};\n"));
    let main: String = uses.chain(misuses).collect();
    home.install(&Mod::new(
        "uses",
        &format!("{main}export default {{ setup() {{}} }};"),
    ));
    assert!(present.len() > 50);
    outrigger(&home, "check mods/uses").success();
}

#[test]
fn the_examples_pass_the_check() {
    let home = Home::new();
    // One process for each, since a type check takes seconds and the timeout is per process.
    for entry in fs::read_dir(repository().join("sdk-ts/examples")).unwrap() {
        let directory = entry.unwrap().path();
        let report = run(home.command("outrigger").arg("check").arg(directory)).success();
        assert_mentions(&report, &["is fine"]);
    }
}

#[test]
fn every_command_has_examples_and_is_completed() {
    let home = Home::new();
    let completions = outrigger(&home, "completions bash").success();
    for name in "new types dev check test replay top pack install list uninstall serve completions"
        .split(' ')
    {
        let help = outrigger(&home, &format!("{name} --help")).success();
        let (_, examples) = help.split_once("Examples:").expect(name);
        assert_mentions(examples, &[&format!("outrigger {name}")]);
        assert_mentions(&completions, &[&format!("outrigger,{name})")]);
    }
    assert_eq!(outrigger(&home, "dev --inspect=0.0.0.0:9229").code, Some(2));
}
