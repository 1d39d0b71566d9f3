//! The rules that hold for every call.

use harness::{Mod, assert_mentions};
use serde_json::json;

use super::{game_with, poke};

#[test]
fn a_refused_call_throws_with_path_value_and_bound_and_changes_nothing() {
    let (game, _home) = game_with(&[Mod::setup(
        "careless",
        r#"report("refusals", [
            () => leaderboard.query({ chartId: 1, limit: 101 }),
            () => leaderboard.query({ chartId: NaN }),
            () => leaderboard.query({ chartId: 1, limt: 5 }),
            () => textTab("main", 0, "x".repeat(281)),
            () => ctx.on("chart.selcted", () => {}),
            () => stage.draw([]),
        ].map(refusal));
        textTab("main");"#,
    )]);
    let expected: [&[&str]; 6] = [
        &["leaderboard.query", "limit: must be from 1 to 100, got 101"],
        &["chartId: must be an integer, got NaN"],
        &[r#"did you mean "limit"?"#],
        &[
            "tabs.register",
            "panels[0].text: must be 1 to 280 characters, got 281",
        ],
        &[r#"did you mean "chart.selected"?"#],
        &["stage.draw", r#"needs "permissions": ["stage"]"#],
    ];
    let refusals = game.report("careless", "refusals");
    for (index, parts) in expected.iter().enumerate() {
        assert_mentions(refusals[index].as_str().unwrap_or("no refusal"), parts);
    }
    assert_eq!(game.tab_keys(), ["careless/main"]);
}

#[test]
fn calls_wait_for_setup_and_declarations_end_with_it() {
    let (game, _home) = game_with(&[Mod::new(
        "eager",
        r#"import { defineMod, leaderboard, tabs } from "@outrigger/sdk";
        const attempt = (name: string, call: () => unknown) => {
          try { call(); } catch (error) { console.log(name, JSON.stringify(`${error}`)); }
        };
        attempt("loading", () => leaderboard.best(1));
        export default defineMod({ setup(ctx) {
          const tab = { id: "late", title: "Late", order: 0, panels: [{ kind: "text", text: "x" }] };
          ctx.on("library.chartAdd", () => attempt("handling", () => tabs.register(tab)));
        } });"#,
    )]);
    assert_mentions(
        &game.report("eager", "loading").to_string(),
        &["leaderboard.query", "load"],
    );
    poke(&game, "eager");
    assert_mentions(
        &game.report("eager", "handling").to_string(),
        &["tabs.register", "setup only"],
    );
    assert_eq!(game.tab_keys(), [""; 0]);
}

#[test]
fn skins_and_map_scripts_run_without_leaderboard_and_tabs() {
    let body = r#"report("refusals", [() => leaderboard.best(1), () => textTab("a"), () => values.set("k", 1)].map(refusal));"#;
    let kinds = ["skin", "map-script"];
    let (game, _home) = game_with(&kinds.map(|kind| Mod::setup(kind, body).manifest("kind", kind)));
    for kind in kinds {
        let refusals = game.report(kind, "refusals");
        assert_mentions(&refusals[0].to_string(), &["is not open to a", kind]);
        assert_mentions(&refusals[1].to_string(), &["is not open to a", kind]);
        assert_eq!(refusals[2], json!(null));
    }
}

#[test]
fn a_mod_imports_its_own_files_and_uses_timers_with_no_build_step() {
    let main = r#"import { defineMod } from "@outrigger/sdk";
        import { greet } from "./lib/greet.ts";
        import data from "../data.json" with { type: "json" };
        export default defineMod({ setup(ctx) {
          const order: string[] = [greet(ctx.id, data.count)];
          clearTimeout(setTimeout(() => order.push("cleared"), 0));
          Promise.resolve().then(() => order.push("microtask"));
          const interval = setInterval(() => {
            if (order.push("tick") < 5) return;
            clearInterval(interval);
            setTimeout((last: string) => console.log("order", JSON.stringify([...order, last])), 20, "end");
          }, 1);
        } });"#;
    let greet = "enum Mood { Glad }\nexport const greet = (id: string, n: number): string => `${Mood[0]} ${id} ${n}`;";
    let (game, _home) = game_with(&[Mod::new("split", "")
        .manifest("main", "src/start.ts")
        .file("src/start.ts", main)
        .file("src/lib/greet.ts", greet)
        .file("data.json", r#"{ "count": 3 }"#)]);
    let expected = json!(["Glad split 3", "microtask", "tick", "tick", "tick", "end"]);
    assert_eq!(game.report("split", "order"), expected);
}

#[test]
fn a_logged_error_shows_only_the_mods_own_frames() {
    let main = "export default { setup() {\n  console.error(new Error('50%20'));\n  console.log('end');\n} };";
    let (game, _home) = game_with(&[Mod::new("noisy", main)]);
    game.wait_log(&["[noisy] end"]);
    let log = game.stderr();
    assert_mentions(&log, &["Error: 50%20", "(main.ts:2:"]);
    assert_eq!(log.matches("[noisy]").count(), 3, "{log}");
}

#[test]
fn mods_load_by_dependencies_and_then_by_id() {
    let (game, _home) = game_with(&[
        Mod::setup("a", "").manifest("dependencies", json!({ "c": "^1.2" })),
        Mod::setup("b", ""),
        Mod::setup("c", ""),
    ]);
    let order: Vec<_> = game.mods().mods.into_iter().map(|info| info.id).collect();
    assert_eq!(order, ["b", "c", "a"]);
}
