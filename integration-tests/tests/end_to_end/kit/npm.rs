//! npm packages and WebAssembly, in each of the modder's commands.

use std::fs::File;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use harness::v1::FaultKind;
use harness::{Home, Mod, assert_mentions};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::{findings, outrigger};

/// Exports `memory`, `spin()`, and `twice(n)`, which calls `add` of "./host.ts".
const WASM: &[u8] = b"\0asm\x01\0\0\0\
    \x01\x0f\x03\x60\x02\x7f\x7f\x01\x7f\x60\x01\x7f\x01\x7f\x60\0\0\
    \x02\x11\x01\x09./host.ts\x03add\0\0\
    \x03\x03\x02\x01\x02\
    \x05\x03\x01\0\x01\
    \x07\x19\x03\x05twice\0\x01\x04spin\0\x02\x06memory\x02\0\
    \x0a\x12\x02\x08\0\x20\0\x20\0\x10\0\x0b\x07\0\x03\x40\x0c\0\x0b\x0b";

/// A mod that starts with `imports`, and whose `setup(ctx)` has this body.
pub fn importing(id: &str, imports: &str, body: &str) -> Mod {
    let start = format!("import {{ defineMod }} from '@outrigger/sdk'; {imports}");
    Mod::new(
        id,
        &format!("{start}\nexport default defineMod({{ setup(ctx) {{\n{body}\n}} }});"),
    )
}

/// Adds a package. Its folder is given from within `node_modules`.
pub fn with_package(files: Mod, folder: &str, manifest: Value, contents: &[(&str, &str)]) -> Mod {
    let manifest = manifest.to_string();
    let contents = contents
        .iter()
        .copied()
        .chain([("package.json", &*manifest)]);
    contents.fold(files, |files, (name, text)| {
        files.file(&format!("node_modules/{folder}/{name}"), text)
    })
}

/// `modern` is an ES module with an `exports` map, and `old` is CommonJS. Each has its own `shared`.
fn with_packages(files: Mod) -> Mod {
    let exports = json!({
        ".": { "types": "./index.d.ts", "node": "./node.js", "import": "./lib/index.js" },
        "./tools/*": "./lib/tools/*.js",
    });
    let modern =
        json!({ "type": "module", "exports": exports, "imports": { "#mode": "./lib/mode.js" } });
    let index =
        "import shared from 'shared'; import mode from '#mode'; import data from './data.json';
        export * from './tools'; export const facts = [shared, mode, data.n];";
    let files = with_package(
        files,
        "@scope/modern",
        modern,
        &[
            (
                "index.d.ts",
                "export const facts: unknown[]; export function half(n: number): number;",
            ),
            ("node.js", "import 'node:fs';"),
            ("lib/index.js", index),
            ("lib/mode.js", "export default process.env.NODE_ENV;"),
            ("lib/data.json", "{ \"n\": 7 }"),
            ("lib/tools/index.js", "export const half = (n) => n / 2;"),
            (
                "lib/tools/fail.js",
                "export function fail() {\nthrow new Error('no');\n}",
            ),
            ("LICENSE", "the terms"),
            ("README.md", ""),
        ],
    );
    let index = "\u{feff}#!/usr/bin/env node\r\nvar api = module.exports = function () { return 'called'; };
        sloppy = require('./cycle.cjs');
        ['late' + 'Name'].forEach(function (name) { api[name] = require('shared').version; });
        try { require('fs'); } catch (error) { api.optional = error.code; }
        api.replaced = [sloppy, require('crypto'), require('./node')];";
    let browser = json!({ "crypto": false, "./lib/node.js": "./lib/web.js" });
    let files = with_package(
        files,
        "old",
        json!({ "main": "lib", "browser": browser }),
        &[
            ("lib/index.js", index),
            ("lib/cycle.cjs", "module.exports = typeof require('.');"),
            ("lib/node.js", "require('os');"),
            ("lib/web.js", "module.exports = 'web';"),
            ("licence.txt", "the terms"),
        ],
    );
    let files = with_package(
        files,
        "old/node_modules/shared",
        json!({}),
        &[("index.js", "export const version = 1;")],
    );
    let files = with_package(
        files,
        "shared",
        json!({}),
        &[("index.js", "module.exports = 2;")],
    );
    with_package(
        files,
        "unused",
        json!({}),
        &[("index.js", ""), ("LICENSE", "")],
    )
}

#[test]
fn packages_of_each_kind_run_and_only_what_is_reached_is_packed() {
    let imports = "import { facts, half } from '@scope/modern'; import old, { lateName } from 'old'; import * as all from 'old';";
    let body = "console.log('got', JSON.stringify([facts, half(8), old(), lateName, all.optional, old.replaced]));";
    let expected = json!([
        [2, "production", 7],
        4,
        "called",
        1,
        "MODULE_NOT_FOUND",
        ["function", {}, "web"]
    ]);
    let test = "import { assertEquals, startMod, test } from '@outrigger/sdk/testing';
        import { one } from 'helper';
        test('it starts', () => assertEquals(startMod().logs.length, one));";
    let files = with_packages(importing("a", imports, body)).file("main.test.ts", test);
    let home = Home::new();
    let source = "mes modules, été [1] #2";
    with_package(
        files,
        "helper",
        json!({}),
        &[("index.js", "exports.one = 1;")],
    )
    .write(&home.path(source));
    let there = |command: &str| {
        harness::run(
            home.command("outrigger")
                .args(command.split(' '))
                .arg(source),
        )
    };
    assert_mentions(
        &there("check --no-types").success(),
        &[&expected.to_string()],
    );
    assert_mentions(&there("test").success(), &["1 test passed"]);
    there("pack").success();

    let archive = ZipArchive::new(File::open(home.path("a-1.2.3.zip")).unwrap()).unwrap();
    let names = Vec::from_iter(
        archive
            .file_names()
            .map(|name| name.unwrap().replace("node_modules/", "+")),
    );
    let packed = "main.ts mod.json +@scope/modern/LICENSE +@scope/modern/lib/data.json \
        +@scope/modern/lib/index.js +@scope/modern/lib/mode.js +@scope/modern/lib/tools/index.js \
        +@scope/modern/package.json +old/lib/cycle.cjs +old/lib/index.js +old/lib/node.js +old/lib/web.js \
        +old/licence.txt +old/+shared/index.js +old/+shared/package.json +old/package.json \
        +shared/index.js +shared/package.json";
    assert_eq!(names.join(" "), packed);
    outrigger(&home, "install a-1.2.3.zip --mods mods").success();
    assert_eq!(home.sidecar().start().report("a", "got"), expected);
    outrigger(&home, "uninstall a --mods mods").success();
}

#[test]
fn check_knows_a_packages_types() {
    let typed = |id, kind| {
        let body = format!("const n: {kind} = half(old().length);");
        with_packages(importing(
            id,
            "import { half } from '@scope/modern'; import old from 'old';",
            &body,
        ))
    };
    let home = Home::new()
        .with_mod(&typed("right", "number"))
        .with_mod(&typed("wrong", "string"));
    let report = findings(outrigger(&home, "check mods"));
    assert_mentions(
        &report,
        &[
            "right 1.2.3 is fine",
            "'number' is not assignable to type 'string'",
        ],
    );
}

#[test]
fn a_fault_in_a_package_is_placed_and_replayed_and_a_new_version_reloads() {
    let imports = "import { fail } from '@scope/modern/tools/fail';";
    let home = Home::new().with_mod(&with_packages(importing(
        "a",
        imports,
        "ctx.on('play.end', fail);",
    )));
    let sidecar = home.sidecar().start();
    sidecar.wait_running("a");
    sidecar.emit("a", "play.end", json!({}));
    let file = "node_modules/@scope/modern/lib/tools/fail.js";
    assert_eq!(sidecar.wait_fault("a").location, format!("{file}:2:7"));
    assert_mentions(
        &findings(outrigger(&home, "replay")),
        &["Reproduced", "2 | throw new Error"],
    );

    home.write(
        &format!("mods/a/{file}"),
        "console.log('mended'); export function fail() {}",
    );
    sidecar.wait_log(&["[a] mended"]);
    assert_mentions(&outrigger(&home, "replay").success(), &["Fixed"]);
}

#[test]
fn an_import_that_cannot_work_gets_one_message() {
    let inner = |code| (json!({}), "import 'inner';", code);
    let cases: [(_, _, &[_]); 10] = [
        (
            "outer",
            inner("import 'node:fs'; import 'os';"),
            &["the package outer, which needs Node", "inner/index.js:1"],
        ),
        (
            "outer",
            inner("\nrequire('child_process');"),
            &[
                "outer, which needs Node",
                "\"child_process\"",
                "inner/index.js:2:1",
            ],
        ),
        (
            "outer",
            inner("require('./fast.node');"),
            &["outer, which needs Node", "fast.node"],
        ),
        (
            "outer",
            inner("exports.a = Buffer.alloc(1);"),
            &["outer, which needs Node", "Buffer"],
        ),
        (
            "outer",
            inner("export default document.title;"),
            &["outer, which needs a browser", "document"],
        ),
        ("outer", inner("require('peer/x');"), &["npm install peer`"]),
        ("absent", inner(""), &["npm install absent`", "main.ts:1"]),
        (
            "outer/index.js",
            (json!({ "exports": "./index.js" }), "", ""),
            &["does not export"],
        ),
        (
            "outer",
            (json!([[]]), "import '../../main.ts';", ""),
            &["leads out of node_modules"],
        ),
        ("./far", inner(""), &["matches no file", "main.ts:1"]),
    ];
    for (specifier, (manifest, outer, inner), parts) in cases {
        let files = importing(
            "a",
            &format!("import * as x from '{specifier}';"),
            "void x;",
        );
        let files = with_package(files, "outer", manifest, &[("index.js", outer)]);
        let files = with_package(
            files,
            "inner",
            json!({}),
            &[("index.js", inner), ("fast.node", "")],
        );
        let report = findings(outrigger(&Home::new().with_mod(&files), "check mods/a"));
        assert_mentions(&report, parts);
        assert_eq!(report.matches("error: ").count(), 1, "{report}");
        assert!(
            !report.contains("deno add") && !report.contains("sloppy"),
            "{report}"
        );
    }
}

#[cfg(unix)]
#[test]
fn no_package_brings_in_a_file_from_outside() {
    let cases = [
        ("node_modules", "outside", json!({})),
        ("node_modules/p", "outside/p", json!({})),
        ("node_modules/p/index.js", "outside/p/index.js", json!({})),
        (
            "",
            "",
            json!({ "exports": "./../../../../outside/p/index.js" }),
        ),
        (
            "",
            "",
            json!({ "browser": { "./index.js": "../../../../outside/p/index.js" } }),
        ),
    ];
    for (link, target, manifest) in cases {
        let files = with_package(
            importing("a", "import 'p';", ""),
            "p",
            manifest,
            &[("index.js", "")],
        );
        let home = Home::new().with_mod(&files);
        home.write("outside/p/index.js", "console.log('leaked');");
        if !link.is_empty() {
            let link = home.path("mods/a").join(link);
            std::fs::rename(&link, home.path("replaced")).unwrap();
            symlink(home.path(target), link).unwrap();
        }
        let report = findings(outrigger(&home, "check mods/a --no-types"));
        assert_mentions(&report, &["leads out of node_modules"]);
        assert!(!report.contains("leaked"));
    }
}

#[test]
fn a_package_has_no_more_rights_than_its_mod() {
    let probe = r#"for (const name of ["fs", "node:fs", "./package.json"]) {
          try { require(name); found.push(name); } catch {}
        }
        found.push(typeof module.require, typeof process);"#;
    let index = r#"globalThis.found = [];
        await import('./a.cjs');
        const runtime = new URL('../runtime/pipe.js', import.meta.resolve('@outrigger/sdk')).href;
        for (const name of [runtime, 'node:fs', 'fs', './b.cjs', import.meta.resolve('./b.cjs')]) {
          for (const load of [() => import(name), () => (0, eval)(`import("${name}")`)]) {
            await load().then(() => found.push(name), () => {});
          }
        }
        console.log('found', JSON.stringify([...new Set(found)]));"#;
    let contents = [("index.mjs", index), ("a.cjs", probe), ("b.cjs", "")];
    let manifest = json!({ "type": "commonjs", "main": "index.mjs" });
    let files = with_package(importing("a", "import 'p';", ""), "p", manifest, &contents);
    let home = Home::new().with_mod(&files);
    assert_eq!(
        home.sidecar().start().report("a", "found"),
        json!(["undefined"])
    );
}

#[test]
fn a_tests_own_import_gets_the_same_message() {
    let home =
        Home::new().with_mod(&Mod::setup("a", "").file("a.test.ts", "export * from 'absent';"));
    for command in ["test mods/a", "check mods/a"] {
        let report = findings(outrigger(&home, command));
        assert_mentions(&report, &["\"absent\"", "a.test.ts:1"]);
        assert!(!report.contains("deno add"), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn a_package_behind_a_link_runs_and_pack_says_what_to_do() {
    let files = with_package(
        importing("a", "import 'p';", ""),
        ".store/node_modules/p",
        json!({}),
        &[("index.js", "")],
    );
    let home = Home::new().with_mod(&files);
    symlink(".store/node_modules/p", home.path("mods/a/node_modules/p")).unwrap();
    outrigger(&home, "check mods/a --no-types").success();
    assert_mentions(
        &outrigger(&home, "pack mods/a").failure(),
        &["node_modules/p is a link", "npm install"],
    );
}

fn with_wasm(id: &str, body: &str) -> Mod {
    importing(
        id,
        "import { memory, spin, twice } from './math.wasm';",
        body,
    )
    .file("math.wasm", WASM)
    .file(
        "host.ts",
        "export const add = (a: number, b: number) => a + b;",
    )
}

#[test]
fn webassembly_is_checked_packed_and_reloaded() {
    let body = "const n: number = twice(21); console.log('got', JSON.stringify([n, memory.buffer.byteLength]));";
    let home = Home::new();
    with_wasm("a", body).write(&home.path("source"));
    for command in [
        "check source",
        "pack source -o a.zip",
        "install a.zip --mods mods",
    ] {
        outrigger(&home, command).success();
    }
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("a", "got"), json!([42, 65536]));
    home.write("mods/a/host.ts", "export const add = () => 5;");
    assert_eq!(sidecar.wait_reports("a", "got", 2)[1][0], 5);

    home.write("source/math.wasm", &WASM[..40]);
    assert_mentions(&findings(outrigger(&home, "check source")), &["math.wasm"]);
}

#[test]
fn the_budgets_cover_webassembly() {
    let hoard = "for (;;) { const end = memory.grow(256) * 65536; new Uint8Array(memory.buffer).fill(1, end); }";
    let home = Home::new()
        .with_mod(&with_wasm("spinner", "ctx.on('play.end', spin);"))
        .with_mod(&with_wasm(
            "hoarder",
            &format!("ctx.on('play.end', () => {{ {hoard} }});"),
        ));
    let sidecar = home.sidecar().budget("memoryMb=32").start();
    for (id, kinds) in [
        ("spinner", &[FaultKind::Cpu, FaultKind::Wall][..]),
        ("hoarder", &[FaultKind::Memory]),
    ] {
        sidecar.wait_running(id);
        sidecar.emit(id, "play.end", json!({}));
        let fault = sidecar.wait_fault(id);
        assert!(kinds.contains(&fault.kind()), "{fault:?}");
    }
}
