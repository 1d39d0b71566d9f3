//! What the bundler resolves, how it is cached, and whether `check` agrees with it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use harness::v1::FaultKind;
use harness::{Home, Mod, assert_mentions};
use serde_json::{Value, json};

use super::npm::{importing, with_package};
use super::{findings, outrigger};

/// A mod that logs the value of `expression` as "result".
fn create_mod(id: &str, imports: &str, expression: &str) -> Mod {
    importing(
        id,
        imports,
        &format!("console.log('result', JSON.stringify({expression}));"),
    )
}

fn with_files(files: Mod, contents: &[(&str, &str)]) -> Mod {
    contents
        .iter()
        .fold(files, |files, (path, text)| files.file(path, *text))
}

#[test]
fn own_files_resolve_as_in_esbuild_when_checked_and_when_packed() {
    let imports = "import { a } from './a'; import { b } from './b.js'; import { c } from './c';
        import { d } from '@/d'; import { e } from '#e'; import { f } from './f.cjs';
        import data from './data.json'; import story from './story.txt';
        import shader from './light.glsl' with { type: 'text' };
        import { type Hp } from 'only-types';
        const keys: string[] = [];
        const saved = (_target: object, key: string) => void keys.push(key);
        class Hero { @saved hp: Hp = 1 }";
    let tsconfig = "\u{feff}// A comment\r\n{ \"extends\": [\"./.outrigger/tsconfig.json\", \"./config/base\"], }";
    let base = r#"{ "compilerOptions": { "experimentalDecorators": true, "paths": { "@/*": ["../src/*"] } } }"#;
    let files = with_files(
        create_mod(
            "a",
            imports,
            "[a + b + c + d + e + f + data.n, story, shader, keys, Hero.name]",
        ),
        &[
            ("a.ts", "export const a = 1; export class Hero {}"),
            ("b.ts", "export const b = 2;"),
            ("c/index.ts", "export const c = 4;"),
            ("src/d.ts", "export const d = 8;"),
            ("src/e.ts", "export const e = 16;"),
            ("f.cjs", "exports.f = 32;"),
            ("data.json", "\u{feff}{ \"n\": 64 }"),
            ("story.txt", "once"),
            ("light.glsl", "void"),
            (".eslintrc.cjs", "module.exports = {};"),
            ("tsconfig.json", tsconfig),
            ("config/base.json", base),
            ("package.json", r##"{ "imports": { "#e": "./src/e.ts" } }"##),
        ],
    );
    let types = [("index.d.ts", "export type Hp = number;")];
    let files = with_package(
        files,
        "only-types",
        json!({ "types": "index.d.ts" }),
        &types,
    );
    let home = Home::new();
    files.write(&home.path("source"));
    for command in [
        "types source",
        "check source",
        "pack source -o a.zip",
        "install a.zip --mods mods",
    ] {
        outrigger(&home, command).success();
    }
    let expected = json!([127, "once", "void", ["hp"], "Hero"]);
    assert_eq!(home.sidecar().start().report("a", "result"), expected);
}

#[test]
fn commonjs_gives_the_values_that_esbuild_gives() {
    let hidden_export = "(function (out) { out.roll = () => 4; })(module.exports);";
    let counter = "exports.count = 0; exports.bump = function () { exports.count++; };";
    let compiled =
        "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = 5;";
    let sloppy = "(function () { this.root = 1; })(); implicit = 2;
        exports.value = [root, implicit, (function () { 'use strict'; return typeof this; })()];";
    let cases: [(_, _, _, Value); 9] = [
        (
            hidden_export,
            "import * as p from 'p'; const { roll } = p;",
            "roll()",
            json!(4),
        ),
        (
            hidden_export,
            "import { roll } from './star.ts';",
            "roll()",
            json!(4),
        ),
        (
            counter,
            "import { count, bump } from 'p';",
            "(bump(), count)",
            json!(1),
        ),
        (compiled, "import p from 'p';", "p", json!(5)),
        (
            compiled,
            "import { p } from './node.mts';",
            "p",
            json!({ "default": 5 }),
        ),
        (
            sloppy,
            "import { value } from 'p';",
            "value",
            json!([1, 2, "undefined"]),
        ),
        (
            "export const value = require('./two.js').two;",
            "import { value } from 'p';",
            "value",
            json!(2),
        ),
        (
            "var of=8,h=of/2;exports.value=h+require('./two').two;",
            "import { value } from 'p';",
            "value",
            json!(6),
        ),
        (
            "exports.load = () => import('./two.js');",
            "import { load } from 'p'; const { two } = await load();",
            "two",
            json!(2),
        ),
    ];
    let home = Home::new();
    for (index, (code, imports, expression, _)) in cases.iter().enumerate() {
        let files = create_mod(&format!("m{index}"), imports, expression)
            .file("star.ts", "export * from 'p';")
            .file("node.mts", "export { default as p } from 'p';");
        let package = [("index.js", *code), ("two.js", "exports.two = 2;")];
        home.install(&with_package(files, "p", json!({}), &package));
    }
    let sidecar = home.sidecar().start();
    for (index, (code, _, _, expected)) in cases.into_iter().enumerate() {
        assert_eq!(
            sidecar.report(&format!("m{index}"), "result"),
            expected,
            "{code}"
        );
    }
}

#[test]
fn a_computed_import_fails_only_for_the_file_that_has_an_error() {
    let imports = "const load = (name: string) => import(`./parts/${name}.ts`).then((it) => it.value, (error) => error.message);
        const results = await Promise.all(['valid', 'syntax', 'indirect', 'absent'].map(load));";
    let files = with_files(
        create_mod("a", imports, "results"),
        &[
            (
                "parts/valid.ts",
                "export const value = await Promise.resolve(1);",
            ),
            ("parts/syntax.ts", "\nlet = = 3;"),
            ("parts/indirect.ts", "import '../build.ts';"),
            ("build.ts", "import 'node:fs';"),
        ],
    );
    let home = Home::new().with_mod(&files);
    let results = home.sidecar().start().report("a", "result");
    assert_eq!(results[0], 1);
    for (index, part) in [
        (1, "parts/syntax.ts:2:"),
        (2, "node:fs"),
        (3, "./parts/absent.ts"),
    ] {
        assert_mentions(results[index].as_str().unwrap(), &[part]);
    }
}

#[test]
fn an_error_in_any_kind_of_file_has_its_location() {
    let cases = [
        (
            "import './lib/a.ts';",
            "lib/a.ts",
            "type T = 1;\n\nthrow new Error('no');",
            "lib/a.ts:3:7",
        ),
        (
            "import './lib/a.ts';",
            "lib/a.ts",
            "\nimport './absent';",
            "lib/a.ts:2:8",
        ),
        (
            "import './lib/a.ts';",
            "lib/a.ts",
            "import { typo } from '../main.ts'; typo();",
            "lib/a.ts:1:10",
        ),
        (
            "import './a.json';",
            "a.json",
            "{\n  \"a\": ?\n}",
            "a.json:2:8",
        ),
        ("", "tsconfig.json", "{\n  ?\n}", "tsconfig.json:2:3"),
    ];
    let home = Home::new();
    for (index, (imports, path, text, _)) in cases.into_iter().enumerate() {
        home.install(&importing(&format!("m{index}"), imports, "").file(path, text));
    }
    let sidecar = home.sidecar().start();
    for (index, (.., location)) in cases.into_iter().enumerate() {
        let fault = sidecar.wait_fault(&format!("m{index}"));
        assert_eq!(
            (fault.kind(), &*fault.location),
            (FaultKind::Load, location),
            "{fault:?}"
        );
    }
}

#[test]
fn standard_decorators_run_on_deno_and_keep_fault_locations() {
    let imports = "const log = (_method: unknown, context: ClassMethodDecoratorContext) => console.log('decorated', context.name);
        class Hero { @log jump() {\nthrow new Error('no'); } }";
    let home = Home::new().with_mod(&importing("a", imports, "new Hero().jump();"));
    let report = findings(outrigger(&home, "check mods/a"));
    assert_mentions(&report, &["decorated jump", "main.ts:3:7"]);
}

#[test]
fn a_warm_start_bundles_nothing_and_a_corrupt_cache_is_rebuilt() {
    let home = Home::new().with_mod(&create_mod("a", "", "1"));
    let run_once = || {
        let sidecar = home
            .sidecar()
            .env("OUTRIGGER_CACHE_DIR", home.path("cache"))
            .start();
        assert_eq!(sidecar.report("a", "result"), 1);
        let entries = fs::read_dir(home.path("cache/bundles/a"))
            .unwrap()
            .flatten();
        let mut files = Vec::from_iter(
            entries.map(|it| (it.path(), it.metadata().unwrap().modified().unwrap())),
        );
        files.sort();
        files
    };
    let files = run_once();
    // The same bytes with a new modification time.
    home.write(
        "mods/a/main.ts",
        fs::read(home.path("mods/a/main.ts")).unwrap(),
    );
    assert_eq!(run_once(), files);
    for (path, _) in &files {
        fs::write(path, "").unwrap();
        run_once();
        assert_ne!(fs::read(path).unwrap(), b"");
    }
}

#[test]
fn a_full_cache_does_not_evict_an_old_bundle_that_is_built_again() {
    const MAX_FILE_COUNT: usize = 96;
    let home = Home::new().with_mod(&create_mod("a", "", "1"));
    check_with_own_cache(&home);
    for path in list_cached_files(&home) {
        if has_extension(&path, "json") {
            fs::remove_file(path).unwrap();
        } else {
            let file = File::options().write(true).open(path).unwrap();
            (file.set_modified(SystemTime::now() - Duration::from_hours(1))).unwrap();
        }
    }
    // The new index is then one file too many, and the code and its source map are the oldest.
    for index in 2..MAX_FILE_COUNT {
        home.write(&format!("cache/bundles/a/{index}.js"), "");
    }
    check_with_own_cache(&home);
    assert_eq!(list_cached_files(&home).len(), MAX_FILE_COUNT);
}

#[test]
fn check_builds_a_bundle_again_whose_code_was_deleted_from_the_cache() {
    let home = Home::new().with_mod(&create_mod("a", "", "1"));
    check_with_own_cache(&home);
    let mut paths = list_cached_files(&home).into_iter();
    let code_path = paths.find(|path| has_extension(path, "js")).unwrap();
    fs::remove_file(&code_path).unwrap();
    check_with_own_cache(&home);
    assert!(code_path.exists());
}

#[track_caller]
fn check_with_own_cache(home: &Home) {
    let mut command = home.command("outrigger");
    command.env("OUTRIGGER_CACHE_DIR", home.path("cache"));
    harness::run(command.args(["check", "--no-types", "mods/a"])).success();
}

fn list_cached_files(home: &Home) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.path("cache/bundles/a")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

#[test]
fn a_setting_or_a_new_file_reloads_a_mod_only_if_it_changes_the_bundle() {
    let write_tsconfig = |home: &Home, is_strict: bool, [first, second]: [&str; 2]| {
        let paths = json!({ "first": [first], "second": [second] });
        let config = json!({ "compilerOptions": { "strict": is_strict, "paths": paths } });
        fs::rename(
            home.write("temporary", config.to_string()),
            home.path("mods/a/tsconfig.json"),
        )
        .unwrap();
    };
    let files = create_mod(
        "a",
        "import first from 'first'; import second from 'second';",
        "first - second",
    );
    let files = with_files(
        files,
        &[
            ("one.js", "export default 1;"),
            ("two.js", "export default 2;"),
        ],
    );
    let home = Home::new().with_mod(&files);
    write_tsconfig(&home, true, ["./one", "./two"]);
    let sidecar = home.sidecar().start();
    let initial = sidecar.wait_running("a");

    write_tsconfig(&home, false, ["./one", "./two"]);
    home.write("mods/a/unused.ts", "");
    home.install(&Mod::setup("other", ""));
    // This waits for every bundle.
    sidecar.reload("other");
    let unchanged = sidecar.mod_info("a");
    assert_eq!(
        (unchanged.pid, &unchanged.fingerprint),
        (initial.pid, &initial.fingerprint)
    );

    write_tsconfig(&home, false, ["./two", "./one"]);
    assert_eq!(sidecar.wait_reports("a", "result", 2), [-1, 1]);
    assert_ne!(sidecar.mod_info("a").fingerprint, initial.fingerprint);
    // TypeScript takes precedence over the JavaScript file that was found before.
    fs::rename(
        home.write("temporary", "export default 12;"),
        home.path("mods/a/two.ts"),
    )
    .unwrap();
    assert_eq!(sidecar.wait_reports("a", "result", 3)[2], 11);
}

#[test]
fn check_finds_a_type_error_in_javascript_without_annotations() {
    let create_script = |id, event: &str| {
        let main = format!(
            "import {{ defineMod }} from '@outrigger/sdk';\nconst twice = (n) => n * 2;
            export default defineMod({{ setup(ctx) {{ ctx.on('play.end', (end) => twice(end.{event})); }} }});"
        );
        Mod::new(id, "")
            .manifest("main", "main.js")
            .file("main.js", main)
    };
    let home = Home::new()
        .with_mod(&create_script("valid", "misses"))
        .with_mod(&create_script("typo", "mises"));
    let report = findings(outrigger(&home, "check mods"));
    assert_mentions(
        &report,
        &[
            "valid 1.2.3 is fine",
            "'mises' does not exist",
            "main.js:3:",
        ],
    );
}

#[test]
fn node_types_that_a_package_refers_to_do_not_clash_with_the_globals() {
    let node_types = "declare function setInterval(run: () => void): object;
        declare var console: object; declare var URL: object; declare var crypto: object;";
    let files = importing(
        "a",
        "import { one } from 'p';",
        "console.log(one); setInterval(() => {}, 1000);",
    );
    let package = [
        ("index.js", "exports.one = 1;"),
        (
            "index.d.ts",
            "/// <reference types=\"node\" />\nexport const one: number;",
        ),
    ];
    let files = with_package(files, "p", json!({}), &package);
    let files = with_package(
        files,
        "@types/node",
        json!({}),
        &[("index.d.ts", node_types)],
    );
    outrigger(&Home::new().with_mod(&files), "check mods/a").success();
}

#[cfg(unix)]
#[test]
fn a_second_build_of_the_same_code_keeps_the_file_that_a_worker_may_read() {
    use std::os::unix::fs::MetadataExt;

    let home = Home::new();
    let inodes = ["first", "second"].map(|directory| {
        create_mod("a", "", "1").write(&home.path(directory));
        let mut command = super::command(&home, &format!("check --no-types {directory}"));
        harness::run(command.env("OUTRIGGER_CACHE_DIR", home.path("cache"))).success();
        let entries = fs::read_dir(home.path("cache/bundles/a")).unwrap();
        let mut paths = entries.map(|entry| entry.unwrap().path());
        let bundle = paths.find(|path| path.extension().is_some_and(|it| it == "js"));
        bundle.unwrap().metadata().unwrap().ino()
    });
    assert_eq!(inodes[0], inodes[1]);
}
