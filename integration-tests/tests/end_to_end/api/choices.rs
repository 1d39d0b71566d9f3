//! What mods offer the player: judgements, modifiers, scroll speeds and options.

use harness::{Mod, Server, answer, v1};
use serde_json::{Value, json};
use tonic::Code;

use super::{game_with, poke};

/// Only hits that are far off earn anything, so the worst player leads.
fn contrary() -> Mod {
    Mod::setup(
        "contrary",
        r#"judgements.register({ id: "off", name: "Off the beat", curve: { kind: "linear", points: [
            { offsetMs: 0, weight: 1 }, { offsetMs: 1, weight: 0 }, { offsetMs: 30, weight: 0 }, { offsetMs: 31, weight: 1 },
          ] }, tiers: [{ name: "Hit", window: 150 }] });"#,
    )
}

fn leader(ranking: &Value) -> Value {
    json!([ranking["judgement"], ranking["entries"][0]["playerName"]])
}

fn applied(game: &Server) -> v1::AppliedSettings {
    game.state().applied.unwrap()
}

#[test]
fn a_mods_judgement_ranks_for_the_player_and_for_mods_while_it_is_there() {
    let asker = Mod::setup(
        "asker",
        r#"ctx.on("library.chartAdd", () => leaderboard.best(1));
        ctx.on("leaderboard.result", (result) => report("result", result));"#,
    );
    let (game, _home) = game_with(&[contrary(), asker]);
    let usual = leader(&game.ranking(1));
    assert_eq!(usual[1], "Steady Bot");

    game.update_settings(json!({ "judgement": "contrary/off" }));
    let reversed = json!(["Off the beat", "Wild Bot"]);
    assert_eq!(leader(&game.ranking(1)), reversed);
    poke(&game, "asker");
    assert_eq!(leader(&game.report("asker", "result")), reversed);

    game.set_enabled("contrary", false);
    let state = game.wait_game("the default to apply", |state| {
        state.applied.as_ref().unwrap().judgement != "contrary/off"
    });
    assert_eq!(state.settings.unwrap().judgement, "contrary/off");
    assert_eq!(leader(&game.ranking(1)), usual);

    game.set_enabled("contrary", true);
    game.wait_all_running(2);
    assert_eq!(leader(&game.ranking(1)), reversed);
}

#[test]
fn a_play_keeps_the_rules_that_it_started_with() {
    let watcher = Mod::setup(
        "watcher",
        r#"ctx.on("play.end", (end) => report("accuracy", end.accuracy));"#,
    );
    let (game, _home) = game_with(&[contrary(), watcher]);
    game.update_settings(json!({ "judgement": "contrary/off" }));
    let expected = game.ranking(1)["entries"][0]["accuracy"].clone();
    game.play(1, 8.0);
    game.set_enabled("contrary", false);
    assert_eq!(game.report("watcher", "accuracy"), expected);
}

#[test]
fn a_modifier_changes_the_notes_of_a_play_that_still_ranks_after_its_mod_is_gone() {
    let (game, home) = game_with(&[Mod::setup(
        "flat",
        r#"gameplay.register({ id: "taps", name: "Taps", operations: [{ kind: "holdsToTaps" }, { kind: "mirror" }] });
        const look = () => [game.notes[0].column, game.notes.some((note) => note.kind === "hold")];
        ctx.on("chart.selected", () => report("plain", look()));
        ctx.on("play.start", ({ modified, playback }) => report("played", [...look(), modified, playback]));"#,
    )]);
    game.select(1);
    let plain = game.report("flat", "plain");
    assert_eq!(plain[1], true);

    game.update_settings(json!({ "modifier": "flat/taps" }));
    let request = v1::PlayRequest {
        bot: "Exact Bot".into(),
        error_ms: Some(0.0),
        speed: Some(100.0),
        wait: true,
        ..Default::default()
    };
    let played = answer(game.game_client().play(request)).unwrap();
    assert_eq!(
        game.report("flat", "played"),
        json!([3 - plain[0].as_u64().unwrap(), false, true, false])
    );

    home.uninstall("flat");
    let ranking = game.restart_as(home.game()).ranking(1);
    let entries = ranking["entries"].as_array().unwrap();
    let entry = entries
        .iter()
        .find(|entry| entry["replayId"] == played.replay_id)
        .unwrap();
    let facts = ["playerName", "modified", "received", "accuracy"];
    assert_eq!(
        json!(facts.map(|name| &entry[name])),
        json!(["Exact Bot", true, false, 100])
    );
}

#[test]
fn a_scroll_speed_sets_the_notes_travel_time() {
    let (game, _home) = game_with(&[Mod::setup(
        "speedy",
        r#"scrollSpeed.register({ id: "x", name: "X", default: 2,
          points: [{ setting: 1, travelMs: 4000 }, { setting: 10, travelMs: 400 }] });"#,
    )]);
    let usual = applied(&game).travel_ms;
    game.update_settings(json!({ "scrollSpeed": "speedy/x" }));
    assert_eq!(applied(&game).travel_ms.round(), 2000.0);
    game.update_settings(json!({ "scrollSetting": 8 }));
    assert_eq!(applied(&game).travel_ms.round(), 500.0);

    game.set_enabled("speedy", false);
    game.wait_game("the usual speed", |state| {
        state.applied.as_ref().unwrap().travel_ms == usual
    });
}

#[test]
fn options_reach_their_mod_and_outlive_the_game() {
    let (game, home) = game_with(&[Mod::setup(
        "tunable",
        r#"settings.register({ options: [
          { kind: "toggle", id: "on", label: "On", default: true },
          { kind: "number", id: "size", label: "Size", default: 2, min: 1, max: 9 },
          { kind: "choice", id: "side", label: "Side", default: "left", choices: ["left", "right"] },
        ] });
        const read = () => ["on", "size", "side"].map((id) => settings.get(id));
        report("start", read());
        ctx.on("settings.changed", (event) => event.resumed || report("changed", [event.rate, event.options.size, read()]));"#,
    )]);
    assert_eq!(game.report("tunable", "start"), json!([true, 2, "left"]));
    game.update_mod(json!({ "modId": "tunable", "options": { "size": 5, "side": "right" } }));
    game.report("tunable", "changed");
    game.update_settings(json!({ "rate": 1.5 }));
    let chosen = json!([true, 5, "right"]);
    assert_eq!(
        json!(game.wait_reports("tunable", "changed", 2)),
        json!([[1, 5, chosen], [1.5, 5, chosen]])
    );

    let too_large = json!({ "modId": "tunable", "options": { "size": 10 } });
    let update: v1::ModUpdate = outrigger_proto::sdk::from_json(&too_large).unwrap();
    assert_eq!(
        answer(game.game_client().update_mod(update))
            .unwrap_err()
            .code(),
        Code::InvalidArgument
    );
    assert_eq!(
        game.restart_as(home.game()).report("tunable", "start"),
        chosen
    );
}
