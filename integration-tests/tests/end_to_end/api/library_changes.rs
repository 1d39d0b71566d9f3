//! `library.changed`, `chart.cleared`, and reads that follow the library.

use harness::{Bot, ChartPlan, Home, Mod, answer, run, v1};
use serde_json::json;

use super::{game_with, poke};

fn remove(home: &Home, arguments: &[&str]) {
    run(home.game_command("remove").args(arguments)).success();
}

#[test]
fn every_change_is_announced_once_it_can_be_read() {
    let (game, home) = game_with(&[Mod::setup(
        "watcher",
        r#"ctx.on("library.changed", ({ kind, chartIds }) => report("event", [kind, chartIds, game.song?.plays]));
        ctx.on("chart.cleared", ({ chartId }) =>
          report("event", [chartId, game.song, game.notes.length, ctx.latest("chart.selected")]));"#,
    )]);
    let plan = ChartPlan {
        seed: 9,
        notes: 20,
        ..Default::default()
    };
    home.import(&[home.write_song(&plan, &[])]);
    game.wait_reports("watcher", "event", 1);
    game.select(3);
    home.import(&[home.write_song(&plan, &[Bot::new("Bot", 9.0, 1)])]);
    game.wait_reports("watcher", "event", 2);
    let replay_id = game.ranking(3)["entries"][0]["replayId"].to_string();
    remove(&home, &["--replay", &replay_id]);
    game.wait_reports("watcher", "event", 3);
    remove(&home, &["--chart", "3"]);
    assert_eq!(
        json!(game.wait_reports("watcher", "event", 5)),
        json!([
            ["chartsAdded", [3], null],
            ["playsAdded", [3], 1],
            ["playsRemoved", [3], 0],
            [3, null, 0, null],
            ["chartsRemoved", [3], null]
        ])
    );
}

#[test]
fn a_selection_that_is_removed_during_a_play_is_cleared_after_it() {
    let (game, home) = game_with(&[Mod::setup(
        "watcher",
        r#"for (const name of ["library.changed", "play.end", "chart.cleared"]) {
          ctx.on(name, () => report("event", [name, game.song?.title]));
        }"#,
    )]);
    game.select(1);
    game.play(1, 0.25);
    remove(&home, &["--chart", "1"]);
    game.wait_reports("watcher", "event", 1);
    answer(game.game_client().stop(v1::StopRequest {})).unwrap();
    assert_eq!(
        json!(game.wait_reports("watcher", "event", 3)),
        json!([
            ["library.changed", "Etude"],
            ["play.end", "Etude"],
            ["chart.cleared", null]
        ])
    );
}

#[test]
fn a_mod_reads_its_ratings_for_charts_that_were_never_selected() {
    let (game, home) = game_with(&[Mod::setup(
        "rater",
        r#"const columns = ["notes", "absent"].map((id) => ({ id, label: id }));
        ratings.register({ id: "size", name: "Size", columns, compute: (chart) => ({ notes: chart.notes.length }) });
        ratings.register({ id: "osu", name: "Stars", calculator: "osu", columns: [{ id: "stars", label: "Stars" }] });
        const read = () => ratings.read({ id: "size", chartIds: [2, 99, 1] }).then((values) => report("size", values));
        read();
        ratings.read({ id: "osu", chartIds: [1] }).then(({ charts }) => report("stars", charts[0].values.stars));
        ctx.on("library.changed", read);
        ctx.on("library.chartAdd", () => {
          try { ratings.read({ id: "sise", chartIds: [1] }); } catch (error) { report("error", error.message); }
        });"#,
    )]);
    let rows = [(2, 40), (1, 120)]
        .map(|(id, notes)| json!({ "chartId": id, "values": { "notes": notes } }));
    assert_eq!(
        game.report("rater", "size"),
        json!({ "rate": 1, "charts": rows })
    );
    assert!(game.report("rater", "stars").as_f64().unwrap() > 0.5);

    remove(&home, &["--chart", "2"]);
    let reports = game.wait_reports("rater", "size", 2);
    assert_eq!(reports[1]["charts"], json!([rows[1]]));

    poke(&game, "rater");
    let message = game.report("rater", "error").to_string();
    harness::assert_mentions(&message, &["ratings.read", "sise", "size"]);
}

#[test]
fn spaces_around_the_player_name_are_ignored() {
    let (game, _home) = game_with(&[Mod::setup(
        "profile",
        r#"ctx.on("settings.changed", async ({ playerName, resumed }) => {
          if (!resumed) report("plays", [playerName, (await library.plays({ player: playerName + " " })).total > 0]);
        });"#,
    )]);
    let name = game.ranking(1)["entries"][0]["playerName"].clone();
    game.update_settings(json!({ "playerName": format!(" {} ", name.as_str().unwrap()) }));
    assert_eq!(game.report("profile", "plays"), json!([name, true]));
}
