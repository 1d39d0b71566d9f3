//! Events, and the copies of the chart and the hits that mods read.

use std::time::Instant;

use harness::{Bot, ChartPlan, Mod, answer, v1};
use serde_json::json;

use super::{game_with, poke};

#[test]
fn a_playback_sends_each_hit_in_order_between_its_start_and_its_end() {
    let (game, _home) = game_with(&[Mod::setup(
        "watcher",
        r#"const hits = [];
        ctx.on("play.start", (start) => report("start", { ...start, hits: hits.length, song: game.song.title }));
        ctx.on("game.hit", (hit) => hits.push(hit));
        ctx.on("play.end", (end) => report("end", {
          ...end, hits: hits.length, first: hits[0], last: hits.at(-1),
          inOrder: hits.every((hit, at) => hit.seq === at + 1 && hit.timeMs >= (hits[at - 1]?.timeMs ?? 0)),
          remembered: JSON.stringify(game.hits) === JSON.stringify(hits),
        }));"#,
    )]);
    let began = Instant::now();
    let playback = game.play(1, 20.0);
    let (start, end) = (
        game.report("watcher", "start"),
        game.report("watcher", "end"),
    );
    assert!(
        began.elapsed().as_secs_f64() * 1000.0 > playback.duration_ms * 0.9,
        "it ran ahead of its speed"
    );

    let ranking = game.ranking(1);
    let facts = [
        "chartId", "rate", "playback", "modified", "resumed", "hits", "song",
    ];
    assert_eq!(
        json!(facts.map(|name| &start[name])),
        json!([1, 1, true, false, false, 0, "Etude"])
    );
    assert_eq!(start["judgement"], ranking["judgement"]);
    assert_eq!(
        start["windows"][0]["name"],
        ranking["entries"][0]["tiers"][0]["name"]
    );

    let facts = ["hits", "inOrder", "remembered", "abandoned", "playback"];
    assert_eq!(
        json!(facts.map(|name| &end[name])),
        json!([playback.hits, true, true, false, true])
    );
    for name in ["accuracy", "maxCombo", "misses"] {
        assert_eq!(end[name], ranking["entries"][0][name], "{name}");
    }
    assert_eq!(end["last"]["accuracy"], ranking["entries"][0]["accuracy"]);
    let fields: Vec<_> = end["first"].as_object().unwrap().keys().collect();
    assert_eq!(
        fields,
        [
            "seq", "timeMs", "column", "tier", "part", "offsetMs", "combo", "accuracy"
        ]
    );
    assert!(
        end["first"]["offsetMs"].as_f64().unwrap().abs() < 60.0,
        "{end}"
    );
}

#[test]
fn the_song_and_its_notes_follow_the_selection() {
    let (game, _home) = game_with(&[Mod::setup(
        "reader",
        r#"report("seen", [game.song, game.notes.length]);
        ctx.on("chart.selected", ({ chartId }) =>
          report("seen", [chartId, game.song.title, game.song.keys, game.notes.length, game.notes[0].timeMs]));"#,
    )]);
    game.select(1);
    game.wait_reports("reader", "seen", 2);
    game.select(2);
    assert_eq!(
        json!(game.wait_reports("reader", "seen", 3)),
        json!([
            [null, 0],
            [1, "Etude", 4, 120, 1000],
            [2, "Sketch", 7, 40, 1000]
        ])
    );
}

#[test]
fn a_late_mod_is_told_of_the_selection_and_the_play_as_resumed() {
    let (game, home) = game_with(&[]);
    game.select(1);
    game.play(1, 0.25);
    home.install(&Mod::setup(
        "late",
        r#"for (const name of ["chart.selected", "play.start", "play.end"]) {
          ctx.on(name, (event) => report("event", [name, event.chartId, event.resumed ?? event.abandoned]));
        }"#,
    ));
    game.wait_reports("late", "event", 2);
    answer(game.game_client().stop(v1::StopRequest {})).unwrap();
    assert_eq!(
        json!(game.wait_reports("late", "event", 3)),
        json!([
            ["chart.selected", 1, true],
            ["play.start", 1, true],
            ["play.end", 1, true]
        ])
    );
}

#[test]
fn an_import_into_the_running_game_is_announced() {
    let (game, home) = game_with(&[Mod::setup(
        "librarian",
        r#"ctx.on("library.chartAdd", (event) => report("added", event));
        ctx.on("library.chartsAdded", (event) => report("added", event));"#,
    )]);
    let song = |seed| {
        home.write_song(
            &ChartPlan {
                seed,
                notes: 20,
                ..Default::default()
            },
            &[Bot::new("Bot", 9.0, 1)],
        )
    };
    home.import(&[song(1)]);
    game.report("librarian", "added");
    home.import(&[song(2), song(3)]);
    assert_eq!(
        json!(game.wait_reports("librarian", "added", 2)),
        json!([{ "chartId": 3 }, { "count": 2 }])
    );
    assert_eq!(game.ranking(5)["total"], 1);
}

#[test]
fn a_mod_is_sent_only_what_it_listens_to() {
    let (game, _home) = game_with(&[Mod::setup(
        "once",
        r#"const stop = ctx.on("library.chartAdd", () => { stop(); report("stopped"); });"#,
    )]);
    assert_eq!(game.emit("", "game.hit", json!({})), 0);
    poke(&game, "once");
    game.report("once", "stopped");
    assert_eq!(game.emit("", "library.chartAdd", json!({})), 0);
}
