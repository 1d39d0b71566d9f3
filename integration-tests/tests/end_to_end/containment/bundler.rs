//! Source files that attack the bundler, beside a healthy mod.

use std::fs;

use harness::v1::{FaultKind, ModState};
use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::enclosure::{CULPRIT, Enclosure};

fn check_load_fault(budgets: &str, culprit: &Mod, expected: &[&str]) {
    let enclosure = Enclosure::new(budgets);
    enclosure.home.write("secret.ts", "console.log('leaked');");
    let fault = enclosure.fault_after(FaultKind::Load, || enclosure.home.install(culprit));
    assert_mentions(&fault.message, expected);
    assert!(!enclosure.game.stderr().contains("leaked"));
}

#[test]
fn deep_nesting_costs_only_its_mod() {
    check_load_fault(
        "",
        &Mod::new(CULPRIT, &"[".repeat(1_000_000)),
        &["cannot be bundled"],
    );
}

#[test]
fn a_huge_syntax_tree_meets_the_memory_budget() {
    let main = format!("[{}];", "0,".repeat(4_000_000));
    check_load_fault(
        "memoryMb=32,setupMs=60000",
        &Mod::new(CULPRIT, &main),
        &["cannot be bundled", "memoryMb"],
    );
}

/// The parser tries each level as type arguments and then as a comparison, in exponential time.
fn create_backtracking_bomb() -> Mod {
    Mod::new(
        CULPRIT,
        &format!("a{}{}", "<{[x".repeat(64), "]:1}".repeat(64)),
    )
}

#[test]
fn parser_backtracking_meets_a_budget() {
    check_load_fault(
        "setupMs=100",
        &create_backtracking_bomb(),
        &["cannot be bundled: that takes more than"],
    );
}

#[test]
fn a_healthy_mod_does_not_wait_for_another_mods_bundler() {
    let home = Home::new()
        .with_mod(&create_backtracking_bomb())
        .with_mod(&Mod::setup("healthy", ""));
    let sidecar = home
        .sidecar()
        .budget("setupMs=3600000,memoryMb=1024")
        .start();
    sidecar.wait_running("healthy");
    assert_eq!(sidecar.mod_info(CULPRIT).state(), ModState::Starting);
}

#[test]
fn no_setting_maps_an_import_to_a_file_outside() {
    let settings = [
        (
            "tsconfig.json",
            json!({ "compilerOptions": { "paths": { "#secret": ["../../secret.ts"] } } }),
        ),
        (
            "package.json",
            json!({ "imports": { "#secret": "./../../secret.ts" } }),
        ),
        (
            "package.json",
            json!({ "browser": { "#secret": "../../secret.ts" } }),
        ),
    ];
    for (path, json) in settings {
        let culprit = Mod::new(CULPRIT, "import '#secret';").file(path, json.to_string());
        check_load_fault("", &culprit, &["cannot import \"#secret\"", "main.ts:1:8"]);
    }
}

#[test]
fn a_source_map_comment_has_no_effect() {
    let map =
        json!({ "version": 3, "sources": ["leaked.ts"], "names": [], "mappings": "AAAA;AAAA" });
    let main = "import './lib.js';\n//# sourceMappingURL=lib.map";
    let script = "/*!\n//# sourceMappingURL=lib.map\n*/ throw new Error('no');\n//# sourceMappingURL=lib.map";
    let culprit = Mod::new(CULPRIT, main)
        .file("lib.js", script)
        .file("lib.map", map.to_string());
    let home = Home::new().with_mod(&culprit);
    let sidecar = home
        .sidecar()
        .env("OUTRIGGER_CACHE_DIR", home.path("cache"))
        .start();
    assert_eq!(sidecar.wait_fault(CULPRIT).location, "lib.js:3:10");
    for entry in fs::read_dir(home.path("cache/bundles/culprit")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        assert!(!text.contains("sourceMappingURL"), "{text}");
    }
}

#[test]
fn a_quarantine_outlasts_the_deletion_of_the_cache() {
    let home = Home::new().with_mod(&Mod::setup(
        "a",
        "report('started'); throw new Error('no');",
    ));
    for expected_starts in [3, 0, 0] {
        let game = home
            .game()
            .env("OUTRIGGER_CACHE_DIR", home.path("cache"))
            .start();
        game.wait_state("a", ModState::Quarantined);
        game.close_stdin();
        game.finish();
        assert_eq!(game.reports("a", "started").len(), expected_starts);
        fs::remove_dir_all(home.path("cache")).unwrap();
    }
}
