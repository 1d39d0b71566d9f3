//! The queries that read the library, and what events say of a play.

use harness::v1::PlayRequest;
use harness::{Home, Mod, Server, answer, assert_mentions};
use serde_json::{Value, json};

use super::{game_with, poke};

/// It runs `body`, which may await, when it is poked.
fn reader(id: &str, body: &str) -> Mod {
    let failure =
        "const failure = (promise) => promise.then(() => null, (error) => error.message);";
    Mod::setup(
        id,
        &format!("{failure}\nctx.on('library.chartAdd', async () => {{ {body} }});"),
    )
}

fn read(game: &Server, mod_id: &str) -> Value {
    let before = game.reports(mod_id, "read").len();
    poke(game, mod_id);
    game.wait_reports(mod_id, "read", before + 1).remove(before)
}

#[test]
fn a_mod_reads_charts_plays_and_hits_as_the_leaderboard_has_them() {
    let (game, _home) = game_with(&[reader(
        "a",
        r#"const board = await leaderboard.read({ chartId: 1 });
        const { hits } = await library.hits({ replayId: board.entries[2].replayId });
        const { title, notes } = await library.chart({ chartId: 2 });
        const worth = ({ tiers, accuracy }) => metron.score({ chartId: 1, tiers, accuracy });
        report("read", {
          board,
          hits: hits.map((hit) => hit.tier),
          numbered: hits.every((hit, place) => hit.seq === place + 1),
          chart: [title, notes.length, notes[39].kind],
          charts: await library.charts(),
          found: await library.charts({ search: "SKETCH 7k", limit: 1 }),
          best: await library.plays({ order: "performance" }),
          theirs: await library.plays({ player: board.entries[1].playerName }),
          future: await library.plays({ sinceMs: 2 ** 50 }),
          worths: await Promise.all(board.entries.map(worth)),
          opening: await worth({ tiers: [30], accuracy: 100 }),
        });"#,
    )]);
    for judgement in ["osu-v1", "wife3-j4"] {
        game.update_settings(json!({ "judgement": judgement, "calculator": "osu" }));
        let (said, board) = (read(&game, "a"), game.ranking(1));
        let entries = board["entries"].as_array().unwrap();
        assert_eq!(said["board"], board);
        assert_eq!(said["best"], json!({ "total": 3, "plays": entries }));
        assert_eq!(said["theirs"], json!({ "total": 1, "plays": [entries[1]] }));
        assert_eq!(said["future"], json!({ "total": 0, "plays": [] }));
        let worth = |entry: &Value| json!({ "performance": entry["performance"], "unit": "pp" });
        assert_eq!(said["worths"], Value::from_iter(entries.iter().map(worth)));
        let (opening, whole) = (&said["opening"]["performance"], &entries[0]["performance"]);
        assert!((0.001..whole.as_f64().unwrap()).contains(&opening.as_f64().unwrap()));

        let hits = said["hits"].as_array().unwrap();
        for (tier, counted) in entries[2]["tiers"].as_array().unwrap().iter().enumerate() {
            assert_eq!(
                counted["count"],
                hits.iter().filter(|&hit| *hit == tier).count()
            );
        }
        assert_eq!(said["numbered"], true);
        assert_eq!(said["charts"]["charts"][0]["plays"], 3);
        assert_eq!(
            said["found"],
            json!({ "total": 1, "charts": [said["charts"]["charts"][1]] })
        );
        assert_eq!(said["chart"], json!(["Sketch", 40, "tap"]));
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    let asker = reader(
        "a",
        r#"report("read", [
          (await leaderboard.read({ chartId: 99 })).error,
          await failure(library.chart({ chartId: 99 })),
          await failure(library.hits({ replayId: 7 })),
          await failure(metron.score({ chartId: 1, tiers: [100000] })),
          refusal(() => library.plays({ order: "best" })),
          refusal(() => metron.score({ chartId: 1, tiers: [-1] })),
        ]);"#,
    );
    let skin = reader("b", r#"report("read", refusal(() => library.plays()));"#);
    let (game, _home) = game_with(&[asker.clone(), skin.manifest("kind", "skin")]);
    let causes = [
        "unknown chart 99",
        "unknown chart 99",
        "unknown replay 7",
        "100000",
        "order",
        "tiers",
    ];
    let said = read(&game, "a");
    for (place, cause) in causes.iter().enumerate() {
        assert_mentions(said[place].as_str().unwrap(), &[cause]);
    }
    assert_mentions(
        read(&game, "b").as_str().unwrap(),
        &["library.plays", "skin"],
    );

    let home = Home::new().with_mod(&asker);
    let alone = home.sidecar().start();
    alone.wait_running("a");
    let said = read(&alone, "a");
    for place in 0..4 {
        assert_mentions(
            said[place].as_str().unwrap(),
            &["the library is unavailable"],
        );
    }
}

#[test]
fn no_query_is_lost_when_many_mods_ask_at_once() {
    let body = r#"const asked = Array.from({ length: 256 }, (_, at) => leaderboard.read({ chartId: at % 2 + 1 }));
        report("read", (await Promise.all(asked)).map((page) => page.total).join(""));"#;
    let ids = ["a", "b", "c", "d"];
    let (game, _home) = game_with(&ids.map(|id| reader(id, body)));
    ids.iter().for_each(|id| poke(&game, id));
    for id in ids {
        assert_eq!(game.report(id, "read"), "30".repeat(128));
    }
}

#[test]
fn a_plays_events_say_whose_it_is_and_its_counts_end_at_its_leaderboard_value() {
    let (game, _home) = game_with(&[Mod::setup(
        "a",
        r#"gameplay.register({ id: "taps", name: "Taps", operations: [{ kind: "holdsToTaps" }] });
        ctx.on("settings.changed", ({ playerName }) => report(playerName));
        ctx.on("play.start", async (start) => {
          const { plays: [{ tiers }] } = await library.plays({ limit: 1 });
          const { performance } = await metron.score({ chartId: 1, tiers, rate: start.rate }).catch(() => ({}));
          report("start", { ...start, performance });
        });
        ctx.on("play.end", async (end) => {
          const { plays: [latest] } = await library.plays({ limit: 1 });
          report("end", { ...end, latest });
        });"#,
    )]);
    game.report("a", "Player");
    game.update_settings(json!({ "playerName": "Ada", "modifier": "a/taps", "rate": 1.5 }));
    game.report("a", "Ada");
    let mut request = PlayRequest {
        chart_id: 1,
        bot: "Test Bot".to_owned(),
        speed: Some(100.0),
        wait: true,
        ..PlayRequest::default()
    };
    let play = |request: &PlayRequest| answer(game.game_client().play(request.clone())).unwrap();
    let replay_id = play(&request).replay_id;
    game.update_settings(json!({ "modifier": "" }));
    (request.bot, request.replay_id) = (String::new(), replay_id);
    // So slowly that the mod asks while it runs.
    play(&PlayRequest {
        speed: Some(0.5),
        wait: false,
        ..request.clone()
    });
    let starts = game.wait_reports("a", "start", 2);
    play(&request);

    let ends = game.wait_reports("a", "end", 3);
    let who = |event: &Value| json!([event["playerName"], event["bot"], event["replayId"]]);
    assert_eq!(who(&starts[0]), json!(["Test Bot", true, null]));
    assert_eq!(who(&ends[0]), json!(["Test Bot", true, replay_id]));
    assert_eq!(who(&starts[1]), json!(["Test Bot", false, replay_id]));
    assert_eq!(who(&ends[2]), who(&starts[1]));
    let entry = &ends[0]["latest"];
    assert_eq!(
        (&entry["replayId"], &entry["modified"]),
        (&json!(replay_id), &json!(true))
    );
    assert!(entry["performance"].is_f64() && ends[1]["performance"].is_null());
    for event in [&ends[0], &starts[1], &ends[2]] {
        assert_eq!(event["performance"], entry["performance"]);
    }
}

#[test]
fn each_backfill_has_a_number_that_its_progress_carries() {
    let (game, _home) = game_with(&[Mod::setup(
        "a",
        r#"const asked = {};
        for (const id of ["x", "y", "z"]) {
          ratings.register({ id, name: id, calculator: "osu", columns: [{ id: "stars", label: "Stars" }] });
          asked[id] = ratings.backfill(id);
        }
        ctx.on("ratings.progress", ({ id, requestId, done }) => done === 2 && report(id, [asked[id], requestId]));"#,
    )]);
    for (id, number) in [("x", 1), ("y", 2), ("z", 3)] {
        assert_eq!(game.report("a", id), json!([number, number]));
    }
}
