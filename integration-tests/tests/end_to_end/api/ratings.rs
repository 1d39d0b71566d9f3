//! `ratings.*` and the filters that they feed.

use harness::{ChartPlan, Home, Mod, Server, answer, repository, v1, wait_for};
use outrigger_library::SledLibrary;
use serde_json::json;

use super::{game_with, texts, wait_texts};

/// Rates by rate, by the first note's time and by the count of notes, and reports each call.
const RATING: &str = r#"const column = (rating, column) => ({ label: column, source: { kind: "column", rating, column } });
    const columns = ["rate", "first", "notes"].map((id) => ({ id, label: id }));
    const compute = (chart) => {
      report("rated", chart.chartId);
      return { rate: chart.rate, first: chart.notes[0].timeMs, notes: chart.notes.length };
    };"#;

fn rater(body: &str) -> Mod {
    Mod::setup("rater", &format!("{RATING}\n{body}"))
}

#[test]
fn a_chart_too_long_for_any_mod_is_left_unrated() {
    let body = r#"ratings.register({ id: "r", name: "R", columns: [{ id: "n", label: "N" }],
          compute: (chart) => { report("rated", chart.notes.length); return {}; } });
        ratings.backfill("r");
        ctx.on("ratings.progress", ({ done, total }) => done === total && report("done"));"#;
    let home = Home::new().with_mod(&Mod::setup("rater", body));
    let songs = [100, 200_001].map(|notes| {
        let plan = ChartPlan {
            title: format!("{notes} notes"),
            notes,
            bpm: 600.0,
            ..Default::default()
        };
        home.write_song(&plan, &[])
    });
    home.import(&songs);
    let game = home.game().start();
    game.report("rater", "done");
    game.wait_log(&["200001 notes", "at most 200000"]);
    assert_eq!(game.reports("rater", "rated"), [100]);
}

#[test]
fn the_opening_example_runs_unchanged() {
    let (game, _home) = game_with(&[Mod::from_folder(
        &repository().join("integration-tests/browser/mods/skills"),
    )]);
    game.select(1);
    wait_texts(&game, &["1.20", "3"]);
    game.wait_log(&[&format!(
        "[skills] 3 {}",
        game.ranking(1)["entries"][0]["accuracy"]
    )]);
}

#[test]
fn a_rating_with_panels_follows_the_rate_and_one_without_keeps_its_base_value() {
    let (game, _home) = game_with(&[rater(
        r#"const fields = columns.map(({ id }) => column("scaled", id));
        ratings.register({ id: "scaled", name: "Scaled", columns, compute, panels: [{ kind: "radar", title: "Radar", max: 1000, fields }] });
        ratings.register({ id: "base", name: "Base", columns, compute });
        tabs.register({ id: "main", title: "Rated", order: 0, panels: [
          { kind: "metrics", title: "Both", fields: [column("scaled", "rate"), column("base", "rate"), column("base", "first")] },
        ] });"#,
    )]);
    game.select(1);
    wait_texts(&game, &["1", "1", "1000"]);
    game.update_settings(json!({ "rate": 1.5 }));
    wait_texts(&game, &["1.5", "1", "1000"]);
    assert_eq!(
        texts(&game.resolve().game_tabs[0].bottom[0]),
        ["1.5", "666.67", "120"].map(Some)
    );
}

#[test]
fn a_built_in_calculator_fills_a_rating() {
    let (game, _home) = game_with(&[rater(
        r#"ratings.register({ id: "osu", name: "Stars", calculator: "osu", columns: [{ id: "stars", label: "Stars" }],
          panels: [{ kind: "bars", title: "Stars", max: 10, fields: [column("osu", "stars")] }] });"#,
    )]);
    game.select(1);
    let stars = [1.0, 1.5].map(|rate| {
        game.update_settings(json!({ "rate": rate }));
        wait_for("the stars", || {
            texts(&game.resolve().game_tabs[0].bottom[0])[0]?
                .parse::<f64>()
                .ok()
        })
    });
    assert!(0.5 < stars[0] && stars[0] < stars[1], "{stars:?}");
}

#[test]
fn values_outlive_the_game_and_go_stale_with_the_mods_code() {
    let version = |factor: u32| {
        rater(&format!(
            r#"ratings.register({{ id: "r", name: "R", columns, compute: (chart) => ({{ notes: {factor} * compute(chart).notes }}) }});
            tabs.register({{ id: "main", title: "R", order: 0, panels: [{{ kind: "metrics", title: "R", fields: [column("r", "notes")] }}] }});
            ctx.on("ratings.progress", (progress) => progress.done === progress.total && report("done"));
            ratings.backfill("r");"#
        ))
    };
    let (game, home) = game_with(&[version(1)]);
    game.report("rater", "done");
    game.close_stdin();
    game.finish().success();

    let game = home.game().start();
    game.select(1);
    wait_texts(&game, &["120"]);
    game.report("rater", "done");
    assert_eq!(game.reports("rater", "rated").len(), 0);

    home.install(&version(2));
    wait_texts(&game, &["240"]);
}

#[test]
fn a_backfill_of_10_000_charts_resumes_after_a_kill_and_feeds_a_filter() {
    const CHARTS: u32 = 10_000;
    let home = Home::new().with_mod(&Mod::setup(
        "rater",
        r#"let rated = 0;
        ratings.register({ id: "size", name: "Size", columns: [{ id: "notes", label: "Notes" }],
          compute: (chart) => (rated++, { notes: chart.notes.length }) });
        library.filters.register({ id: "long", name: "Long", all: [
          { source: { kind: "column", rating: "size", column: "notes" }, op: "gte", value: 4 },
          { source: { kind: "chart", metric: "keys" }, op: "eq", value: 4 },
        ] });
        ctx.on("ratings.progress", ({ done, total }) => {
          report("progress", done);
          if (done === total) report("done", { total, rated });
        });
        ratings.backfill("size");"#,
    ));
    // Not imported from files, since Wine takes over a minute to read so many.
    let charts = Vec::from_iter((0..CHARTS).map(|seed| {
        let plan = ChartPlan {
            seed: seed.into(),
            notes: 1 + seed as usize % 4,
            title: format!("Song {seed}"),
            ..Default::default()
        };
        plan.generate()
    }));
    let library = SledLibrary::open(home.path("data")).unwrap();
    library.add_charts(&charts).unwrap();
    drop(library);
    let game = home.game().start();
    wait_progress(&game, CHARTS / 3);

    let game = game.restart_as(home.game());
    wait_progress(&game, CHARTS);
    let done = game.report("rater", "done");
    assert_eq!(done["total"], CHARTS);
    assert!(
        done["rated"].as_u64().unwrap() < CHARTS.into(),
        "it started over: {done}"
    );
    assert_eq!(found(&game), (CHARTS, 0));
    game.update_settings(json!({ "filter": "rater/long" }));
    assert_eq!(found(&game), (CHARTS / 4, 0));
}

/// Waits until `chart_count` charts are rated. The timeout applies to each step, since a backfill
/// yields to other processes, and so has no bound on its duration.
#[track_caller]
fn wait_progress(game: &Server, chart_count: u32) {
    let mut rated_count = 0;
    while rated_count < u64::from(chart_count) {
        rated_count = wait_for(&format!("more than {rated_count} rated charts"), || {
            let latest = game.reports("rater", "progress").pop()?.as_u64();
            latest.filter(|&count| count > rated_count)
        });
    }
}

/// How many charts the list shows, and how many it leaves out as unrated.
fn found(game: &Server) -> (u32, u32) {
    let found = answer(
        game.game_client()
            .find_charts(v1::FindChartsRequest::default()),
    )
    .unwrap();
    (found.total, found.unrated)
}
