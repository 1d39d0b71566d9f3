//! Nothing of the rhythm and progression kits shows in a game that lacks them.

use std::fs;

use harness::{Role, assert_mentions, run};
use serde_json::json;

use super::start_game;

const KIT_WORDS: [&str; 8] = [
    "chart",
    "judgement",
    "rating",
    "leaderboard",
    "calculator",
    "progression",
    "catalogue",
    "quest ",
];

#[track_caller]
fn assert_no_kit_words(text: &str) {
    // Comments of core messages may cite a kit, and mods may extend the default tabs in any game.
    let lines = (text.lines().map(str::trim)).filter(|line| {
        !["//", "GAME_TAB_", "ICON_"]
            .iter()
            .any(|it| line.starts_with(it))
    });
    for line in lines {
        let words = line.to_lowercase().replace("request", "");
        assert!(!KIT_WORDS.iter().any(|word| words.contains(word)), "{line}");
    }
}

#[test]
fn reflection_on_both_servers_omits_absent_kits() {
    let (home, game) = start_game("");
    game.wait_running("storm");
    for (role, expected) in [
        (Role::Game, "rpc UpdateMod"),
        (Role::Sidecar, "rpc FetchCommit"),
    ] {
        let grpcurl = game.grpcurl(role);
        let output_directory = home.path(&format!("{role}-protos"));
        let flags = ["-proto-out-dir", output_directory.to_str().unwrap()];
        run(&mut grpcurl.command(&flags, &["list"])).success();
        let described = grpcurl.ask(&["describe"]).success();
        assert_mentions(&described, &[expected]);
        assert_no_kit_words(&described);

        let files = fs::read_dir(output_directory.join("outrigger/v1")).unwrap();
        let sources =
            String::from_iter(files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()));
        assert_mentions(&sources, &["message ModInfo", "weather_changed"]);
        assert_no_kit_words(&sources);

        for symbol in [
            "Game.Select",
            "Session.Rate",
            "Library",
            "Progression",
            "Hit",
            "CatalogueId",
        ] {
            let error = grpcurl.ask(&["describe", &format!("outrigger.v1.{symbol}")]);
            assert_mentions(&error.failure(), &["not found"]);
        }
    }
    let grpcurl = game.grpcurl(Role::Game);
    let settings = grpcurl
        .call("Game/UpdateSettings", json!({ "language": "fr" }))
        .json();
    assert_eq!(
        settings["settings"],
        json!({ "language": "fr", "theme": "", "playerName": "" })
    );
}

#[test]
fn a_mods_errors_omit_absent_kits() {
    let (_home, game) = start_game(
        r#"const register = (panel) => getError(() => tabs.register({ id: "t", title: "T", order: 0, panels: [panel] }));
        report("error", getError(() => ctx.on("chart.selectd", () => {})).replace("chart.selectd", ""));
        report("error", register({ kind: "other" }));
        report("error", register({ kind: "metrics", title: "M", fields: [{ label: "L", source: {} }] }));"#,
    );
    let errors = game.wait_reports("storm", "error", 3);
    for (error, expected) in errors.iter().zip(["weather.changed", "metrics", "value"]) {
        assert_mentions(error.as_str().unwrap(), &[expected]);
        assert_no_kit_words(error.as_str().unwrap());
    }
}
