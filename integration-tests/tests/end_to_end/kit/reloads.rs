//! Which files count for a reload, and what `dev` and `check` notice.

use std::fs;

use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::dev::dev;
use super::npm::importing;
use super::{findings, outrigger};

#[test]
fn only_the_files_that_a_mod_uses_count() {
    let imports = "import './lib/a.ts'; import data from './data.json' with { type: 'json' };";
    let used = [
        "lib/a.ts",
        "lib/b.js",
        "data.json",
        "Hut.litematic",
        "icons/x.webp",
        "logo.png",
        "mod.json",
    ];
    let unused = [
        "README.md",
        "shot.png",
        "spare.ts",
        "types.ts",
        "package.json",
        "main.test.ts",
    ];
    let files = importing(
        "a",
        imports,
        "void [data, './hut.litematic', `icons/${data}.webp`];",
    );
    let files = (used[..6].iter().chain(&unused)).fold(files, |files, name| files.file(name, "{}"));
    let files = files
        .file(
            "lib/a.ts",
            "export * from './b.js'; import type { T } from '../types.ts';",
        )
        .file("data.json", r#"{ "picture": "logo.png" }"#);
    let home = Home::new().with_mod(&files);
    let sidecar = home.sidecar().start();
    let edit = |name: &str| {
        let text = fs::read_to_string(home.path("mods/a").join(name)).unwrap();
        fs::rename(
            home.write("draft", text + "\n"),
            home.path("mods/a").join(name),
        )
        .unwrap();
    };
    let mut before = sidecar.wait_running("a");
    unused.into_iter().for_each(edit);
    outrigger(&home, "pack mods/a -o mods/a").success();
    // The scan that finds this mod has seen the edits.
    home.install(&Mod::setup("later", ""));
    sidecar.wait_running("later");
    let after = sidecar.mod_info("a");
    assert_eq!(
        (after.pid, &after.fingerprint),
        (before.pid, &before.fingerprint)
    );

    for name in used {
        edit(name);
        before = sidecar.wait_mod("a", name, |now| {
            now.pid != before.pid && now.fingerprint != before.fingerprint
        });
    }
}

#[test]
fn any_script_counts_for_a_mod_that_computes_an_import() {
    let files =
        importing("a", "await import(`./${'en'}.ts`);", "").file("en.ts", "console.log('first');");
    let home = Home::new().with_mod(&files);
    let sidecar = home.sidecar().start();
    sidecar.wait_log(&["[a] first"]);
    home.write("mods/a/en.ts", "console.log('second');");
    sidecar.wait_log(&["[a] second"]);
}

#[test]
fn check_finds_a_declaration_that_comes_after_a_wait() {
    let with_setup = |id, body: &str| {
        let wait = "await new Promise((r) => setTimeout(r, 1500));";
        let setup = format!("async setup() {{ setInterval(() => {{}}, 16); {wait}\n{body} }}");
        Mod::new(
            id,
            &format!(
                "import {{ defineMod, tabs, values }} from '@outrigger/sdk';\nexport default defineMod({{ {setup} }});"
            ),
        )
    };
    let register =
        "tabs.register({ id: 'a', title: 'A', order: 0, panels: [{ kind: 'text', text: 'a' }] });";
    let home = Home::new()
        .with_mod(&with_setup("late", register))
        .with_mod(&with_setup("patient", "values.set('a', 1);"));
    let report = findings(outrigger(&home, "check mods"));
    assert_mentions(
        &report,
        &[
            "patient 1.2.3 is fine",
            "tabs.register",
            "setup only",
            "late/main.ts:3",
        ],
    );
    assert_eq!(report.matches("error: ").count(), 1, "{report}");
}

#[test]
fn dev_tells_of_a_folder_that_has_gone() {
    let home = Home::new().with_mod(&Mod::setup("a", ""));
    let dev = dev(&home, "mods/a --no-game");
    dev.wait_running("a");
    fs::rename(home.path("mods/a"), home.path("mods/b")).unwrap();
    dev.wait_log(&["stopped a", "mods/a", "renamed"]);
    fs::rename(home.path("mods/b"), home.path("mods/a")).unwrap();
    dev.wait_running("a");
}

#[test]
fn dev_tells_of_drawing_that_the_player_has_not_allowed() {
    let draws = Mod::setup("a", "ctx.on('play.end', () => stage.draw([]));");
    let home = Home::new().with_mod(&draws.manifest("permissions", json!(["stage"])));
    let dev = dev(&home, "mods/a");
    dev.wait_log(&["[a]", "\"stage\" is not granted", "stage.draw", "Mods tab"]);
    dev.update_mod(json!({ "modId": "a", "permissions": { "stage": true } }));
    dev.reload("a");
    dev.wait_log(&["reloaded a"]);
    assert_eq!(dev.stderr().matches("not granted").count(), 1);
}
