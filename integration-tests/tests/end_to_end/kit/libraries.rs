//! Mods that import other mods.

use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::dev::dev;
use super::npm::{importing, with_package};
use super::{findings, outrigger};

/// `app` imports `words`, which imports a package and `base`.
fn home() -> Home {
    let base = Mod::new("base", "export const base: string = 'one';")
        .file("private.ts", "console.log('leaked');");
    let words = "import { storage } from '@outrigger/sdk'; import { base } from 'mod:base'; import mark from 'mark';
        export const word = (): string => base + mark;
        export const keep = () => storage.set('kept', word());
        export function fail() {\nthrow new Error('no'); }";
    let words = Mod::new("words", words).manifest("dependencies", json!({ "base": "^1" }));
    let words = with_package(
        words,
        "mark",
        json!({}),
        &[("index.js", "module.exports = '!';")],
    );
    let body = "keep(); console.log('word', JSON.stringify(word())); ctx.on('play.end', fail);";
    let test = "import { assertEquals, startMod, test } from '@outrigger/sdk/testing'; import { word } from 'mod:words';
        test('it stores as the importer', () => assertEquals(startMod().storage, { kept: word() }));";
    let app =
        user("import { fail, keep, word } from 'mod:words';", body).file("main.test.ts", test);
    Home::new().with_mod(&base).with_mod(&words).with_mod(&app)
}

fn user(imports: &str, body: &str) -> Mod {
    importing("app", imports, body).manifest("dependencies", json!({ "words": "^1" }))
}

#[test]
fn each_command_finds_the_libraries_beside_a_mod() {
    let home = home();
    assert_mentions(
        &outrigger(&home, "check mods/app").success(),
        &["[app] word \"one!\""],
    );
    assert_mentions(
        &outrigger(&home, "test mods/app").success(),
        &["1 test passed"],
    );
    assert_mentions(
        &outrigger(&home, "pack mods/app").success(),
        &["Packed 2 files"],
    );
    assert_mentions(
        &outrigger(&home, "install app-1.2.3.zip --mods other").success(),
        &["needs words ^1"],
    );
    assert_mentions(
        &findings(outrigger(&home, "check other/app")),
        &["needs words ^1, which is missing"],
    );

    for library in ["base", "words"] {
        outrigger(&home, &format!("pack mods/{library}")).success();
        outrigger(&home, &format!("install {library}-1.2.3.zip")).success();
    }
    outrigger(&home, "check other/app").success();

    home.install(&user(
        "import { word } from 'mod:words';",
        "const n: number = word();",
    ));
    assert_mentions(
        &findings(outrigger(&home, "check mods/app")),
        &["'string' is not assignable"],
    );
}

#[test]
fn a_change_to_a_library_reloads_its_importers_and_a_fault_in_it_is_theirs() {
    let home = home().with_mod(&Mod::setup("unrelated", ""));
    let dev = dev(&home, "mods/app --no-game");
    assert_eq!(dev.report("app", "word"), "one!");
    assert_eq!(dev.mods().mods.len(), 3);
    home.write("mods/base/main.ts", "export const base = 'two';");
    assert_eq!(dev.wait_reports("app", "word", 2)[1], "two!");
    dev.wait_log(&["reloaded app"]);

    dev.emit("app", "play.end", json!({}));
    assert_eq!(dev.wait_fault("app").location, "mod:words/main.ts:5:7");
    assert_eq!(dev.wait_running("words").fault, None);
    assert_mentions(&findings(outrigger(&home, "replay")), &["Reproduced"]);
}

#[test]
fn a_mod_reaches_only_what_its_declared_libraries_import() {
    let home = home();
    let beside =
        "await import(new URL('../base/private.ts', import.meta.resolve('mod:words')).href);";
    for (imports, problem) in [
        (
            "import 'mod:base';".to_owned(),
            "add it to \"dependencies\"",
        ),
        ("import 'mod:words/main.ts';".to_owned(), "main file"),
        (
            "import 'mod:words'; import 'mark';".to_owned(),
            "npm install mark",
        ),
        (
            "import 'mod:words'; import '../base/private.ts';".to_owned(),
            "may import only",
        ),
        (format!("import 'mod:words'; {beside}"), "may import only"),
    ] {
        home.install(&user(&imports, ""));
        let report = findings(outrigger(&home, "check mods/app --no-types"));
        assert_mentions(&report, &[problem]);
        assert!(!report.contains("leaked"));
    }
}

#[test]
fn a_cycle_gets_one_message() {
    let home = home();
    home.install(
        &Mod::new("base", "export * from 'mod:words';")
            .manifest("dependencies", json!({ "words": "*" })),
    );
    for folder in ["mods/base", "mods/words", "mods/app"] {
        let report = findings(outrigger(&home, &format!("check {folder}")));
        assert_mentions(&report, &["cycle", "base -> words"]);
        assert_eq!(report.matches("error: ").count(), 1, "{report}");
    }
}
