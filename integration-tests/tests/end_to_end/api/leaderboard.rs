//! `leaderboard.*` and `metron.performance`.

use harness::os::Signal;
use harness::{Home, Mod, assert_mentions, wait_for};
use serde_json::{Value, json};

use super::{game_with, poke};

const REPORT_RESULTS: &str =
    r#"ctx.on("leaderboard.result", (result) => report("result", result));"#;

fn asker(id: &str, body: &str) -> Mod {
    Mod::setup(id, &format!("{REPORT_RESULTS}\n{body}"))
}

fn answer_to<'a>(request: &Value, results: &'a [Value]) -> &'a Value {
    results
        .iter()
        .find(|result| result["requestId"] == *request)
        .unwrap()
}

#[test]
fn a_mod_reads_the_ranking_that_the_player_sees() {
    let (game, _home) = game_with(&[
        asker(
            "asker",
            r#"ctx.on("chart.selected", ({ chartId }) => report("id", leaderboard.query({ chartId })));"#,
        ),
        asker(
            "bystander",
            r#"ctx.on("library.chartAdd", () => report("poked"));"#,
        ),
    ]);
    game.select(1);
    let result = game.report("asker", "result");
    let mut players = game.ranking(1);
    players["requestId"] = game.report("asker", "id");
    assert_eq!(result, players);

    assert_eq!(
        [
            &result["total"],
            &result["unavailableReplays"],
            &result["error"],
            &result["performance"]
        ],
        [
            &json!(3),
            &json!(0),
            &json!(null),
            &json!({ "calculator": "osu", "unit": "pp" })
        ]
    );
    for (index, name) in ["Steady Bot", "Loose Bot", "Wild Bot"]
        .into_iter()
        .enumerate()
    {
        let entry = &result["entries"][index];
        let facts = [
            "rank",
            "playerName",
            "received",
            "rate",
            "modified",
            "performanceNonstandard",
        ];
        assert_eq!(
            json!(facts.map(|name| &entry[name])),
            json!([index + 1, name, true, 1, false, false])
        );
        let tiers = entry["tiers"].as_array().unwrap();
        assert_eq!(
            tiers
                .iter()
                .map(|tier| tier["count"].as_u64().unwrap())
                .sum::<u64>(),
            120
        );
        assert_eq!(
            tiers.last().unwrap(),
            &json!({ "name": "Miss", "count": entry["misses"] })
        );
    }

    poke(&game, "bystander");
    game.report("bystander", "poked");
    assert_eq!(game.reports("bystander", "result"), Vec::<Value>::new());
}

#[test]
fn pages_best_plays_and_unknown_charts() {
    let (game, _home) = game_with(&[asker(
        "pager",
        r#"const asks = [
            () => leaderboard.query({ chartId: 1, limit: 1, offset: 1 }),
            () => leaderboard.best(1),
            () => leaderboard.query({ chartId: 1, offset: 100000 }),
            () => leaderboard.best(2),
            () => leaderboard.best(999),
        ];
        ctx.on("leaderboard.result", () => asks.shift()?.());
        asks.shift()();"#,
    )]);
    let results = game.wait_reports("pager", "result", 5);
    let summary = |result: &Value| {
        let ranks: Vec<_> = result["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| &entry["rank"])
            .collect();
        json!([result["chartId"], result["offset"], result["total"], ranks])
    };
    assert_eq!(
        json!(results.iter().map(summary).collect::<Vec<_>>()),
        json!([
            [1, 1, 3, [2]],
            [1, 0, 3, [1]],
            [1, 100_000, 3, []],
            [2, 0, 0, []],
            [999, 0, 0, []]
        ])
    );
    assert_eq!(results[3]["error"], json!(null));
    assert_mentions(&results[4]["error"].to_string(), &["unknown chart 999"]);
}

#[test]
fn a_third_pending_request_is_null() {
    let (game, _home) = game_with(&[asker(
        "hasty",
        r#"ctx.on("library.chartAdd", () => report("ids", [1, 2, 1].map((id) => leaderboard.best(id))));"#,
    )]);
    for round in 1..=2 {
        poke(&game, "hasty");
        let results = game.wait_reports("hasty", "result", 2 * round);
        let ids = &game.reports("hasty", "ids")[round - 1];
        assert_eq!(answer_to(&ids[0], &results)["chartId"], 1);
        assert_eq!(answer_to(&ids[1], &results)["chartId"], 2);
        assert_eq!(ids[2], json!(null));
    }
}

#[test]
fn a_seventeenth_pending_request_of_all_mods_is_null() {
    let body = r#"ctx.on("library.chartAdd", () => report("ids", [1, 1].map((id) => leaderboard.best(id))));"#;
    let mods: Vec<_> = (0..9)
        .map(|number| asker(&format!("m{number}"), body))
        .collect();
    let (game, _home) = game_with(&mods);
    // A game that is paused answers nothing, so every request stays pending.
    game.signal(Signal::STOP);
    game.emit("", "library.chartAdd", json!({}));
    let logs = game.follow_logs();
    let reports = wait_for("nine reports", || {
        let texts = logs.all().into_iter().map(|line| line.text);
        let reports: Vec<_> = texts.filter(|text| text.starts_with("ids ")).collect();
        (reports.len() == 9).then_some(reports)
    });
    assert_eq!(reports.concat().matches("null").count(), 2, "{reports:?}");
}

#[test]
fn with_no_game_the_library_is_unavailable() {
    let home = Home::new().with_mod(&asker("alone", "leaderboard.best(1);"));
    let result = home.sidecar().start().report("alone", "result");
    assert_mentions(&result["error"].to_string(), &["library", "unavailable"]);
    assert_eq!(result["entries"], json!([]));
}

#[test]
fn a_better_play_would_be_worth_more() {
    let (game, _home) = game_with(&[Mod::setup(
        "dreamer",
        r#"const asks = [[1, 90, 1], [1, 100, 1], [1, 100, 1.5], [999, 100, 1]];
        const ask = ([chartId, accuracy, rate]) => metron.performance({ chartId, calculator: "osu", accuracy, rate });
        ctx.on("metron.performanceResult", (result) => {
          report("worth", result);
          if (asks.length) ask(asks.shift());
        });
        ask(asks.shift());"#,
    )]);
    let results = game.wait_reports("dreamer", "worth", 4);
    let worth: Vec<f64> = results
        .iter()
        .filter_map(|result| result["performance"].as_f64())
        .collect();
    assert!(
        worth.len() == 3 && worth.is_sorted_by(|a, b| a < b),
        "{results:?}"
    );
    assert_eq!(results[0]["unit"], "pp");
    assert_mentions(&results[3]["error"].to_string(), &["unknown chart 999"]);
}
