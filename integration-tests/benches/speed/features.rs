//! The mod API's features, through the Rust API and the SDK, on a library of 10,000 charts.

use std::time::Duration;

use harness::{Bot, ChartPlan, Home, Mod, v1};
use outrigger_host::{GameThread, Host};
use outrigger_library::SledLibrary;

use crate::rating_stages::time_slowest_stage;
use crate::rig::{self, Contender, ECHO};
use crate::table::{self, Samples, timed, timing};

pub const CHARTS: u64 = 10_000;
const RUNS: usize = 200;
/// Each turn makes many calls, and is followed by a pause.
const TURNS: usize = 50;

/// Four tabs with as many panels and fields as a tab may have.
pub const FULL_TABS: &str = r#"
    const sources = [{ kind: "chart", metric: "peakNps" }, { kind: "leaderboard", stat: "bestAccuracy" }];
    const fields = Array.from({ length: 16 }, (_, at) => ({ label: `Field ${at}`, source: sources[at % 2] }));
    const panels = Array(7).fill({ kind: "metrics", title: "Numbers", fields });
    panels.push({ kind: "leaderboard", title: "Best", limit: 10 });
    for (const id of ["a", "b", "c", "d"]) tabs.register({ id, title: id, order: 1, panels });"#;

const COMPUTE: &str = "({ notes }) => ({ count: notes.filter((note, at) => note.column === notes[at - 1]?.column).length })";
const RATER: &str = r#"
    ratings.register({ id: "jacks", name: "Jacks", columns: [{ id: "count", label: "Count" }],
      compute: COMPUTE });
    const source = { kind: "column", rating: "jacks", column: "count" };
    library.filters.register({ id: "jacky", name: "Jacky", all: [{ source, op: "gte", value: 20 }] });
    ctx.on("game.hit", () => ratings.backfill("jacks"));"#;

/// What a handler does, and how often in one turn.
const CALLS: [(&str, usize, &str); 7] = [
    ("`values.set`", 100, r#"values.set("n", at)"#),
    ("`storage.get`, small", 100, r#"storage.get("small")"#),
    (
        "`storage.set`, small",
        100,
        r#"storage.set("small", { at })"#,
    ),
    ("`storage.get`, 100 kB", 5, r#"storage.get("large")"#),
    ("`storage.set`, 100 kB", 2, r#"storage.set("large", large)"#),
    (
        "`stage.draw`, 4 shapes",
        50,
        "stage.draw(shapes.slice(0, 4))",
    ),
    ("`stage.draw`, 256 shapes", 5, "stage.draw(shapes)"),
];

/// Chart 1 has 2,000 notes and 100 plays. The others have 100 to 1,000 notes.
pub fn with_large_library(home: Home) -> Home {
    let library = SledLibrary::open(home.path("data")).unwrap();
    let plan = |seed: u64| ChartPlan {
        title: format!("Song {seed}"),
        notes: if seed == 0 {
            2000
        } else {
            100 + seed as usize % 900
        },
        seed,
        ..ChartPlan::default()
    };
    let charts = rig::generate_in_parallel(0..CHARTS, |seed| plan(seed).generate());
    let first = library.add_chart(&charts[0]).unwrap();
    library.add_charts(&charts[1..]).unwrap();
    for seed in 0..100 {
        library
            .record(
                first,
                Bot::new("Bot", 10.0 + seed as f64 / 4.0, seed).play(&charts[0]),
            )
            .unwrap();
    }
    home
}

pub fn run() {
    let home = with_large_library(Home::new());
    let library = SledLibrary::open(home.path("data")).unwrap();
    let with = |mods: &[Mod], measure: &mut dyn FnMut(&Host, &mut GameThread)| {
        let home = mods.iter().fold(Home::new(), Home::with_mod);
        let builder = rig::builder(Contender::Outrigger, &home)
            .library(library.clone())
            .store(library.clone());
        let (host, mut game) = rig::start(builder, mods.len());
        measure(&host, &mut game);
    };
    table::timings_header();
    let mut selecting = Samples::default();
    with(
        &["a", "b", "c"].map(|id| Mod::setup(id, FULL_TABS)),
        &mut |host, game| selecting = select(host, game, 12),
    );
    timing(
        "Select a chart, to its ranking and 12 full tabs in the snapshot",
        &selecting,
    );
    let mut bare_selecting = Samples::default();
    with(&[], &mut |host, game| {
        bare_selecting = select(host, game, 0)
    });
    timing("The same with no mod", &bare_selecting);
    let mut rating = Duration::ZERO;
    with(
        &[Mod::setup("rater", &RATER.replace("COMPUTE", COMPUTE))],
        &mut |host, game| rating = rate_and_filter(host, game),
    );
    let slowest_stage = time_slowest_stage(&*library, COMPUTE);
    with(&[asker()], &mut |host, game| {
        timing(
            "`leaderboard.query` of 100 rows, to its result",
            &turns(host, game, 0, 1),
        )
    });
    with(&[caller()], &mut |host, game| {
        for (column, (name, repeats, _)) in CALLS.into_iter().enumerate() {
            timing(name, &turns(host, game, column, repeats));
        }
    });
    let (starting, reloading) = reloads();
    timing("Save a file, to its reloaded tab", &reloading);

    table::targets_header();
    let wording = "Selecting with 12 full tabs: 5× that with no mod";
    table::at_most(wording, selecting.median(), bare_selecting.median(), 5.0);
    let wording = "Rating 10,000 charts: 1.3× the slowest of reading, sending and computing";
    table::at_most(wording, rating, slowest_stage, 1.3);
    let wording = "Save to reloaded tab: 2× a start with that mod";
    table::at_most(wording, reloading.median(), starting.median(), 2.0);
}

fn select(host: &Host, game: &mut GameThread, tab_count: usize) -> Samples {
    Samples::of(RUNS, |run| {
        let chart_id = 1 + run as u64 % 2;
        game.select(chart_id);
        game.end_frame();
        rig::wait(host, |snapshot| {
            let is_ranked = snapshot
                .leaderboard
                .as_ref()
                .is_some_and(|ranking| ranking.chart_id == chart_id);
            is_ranked
                && snapshot.tabs.chart_id == Some(chart_id)
                && snapshot.tabs.tabs.len() == tab_count
        })
    })
}

/// Gives the time that rating took.
fn rate_and_filter(host: &Host, game: &mut GameThread) -> Duration {
    let backfill = Samples::of(1, |_| {
        game.hit(rig::hit(1));
        game.end_frame();
        rig::wait(host, |snapshot| {
            snapshot.state.mods[0]
                .backfills
                .iter()
                .any(|progress| u64::from(progress.done) == CHARTS)
        })
    });
    timing("Backfill a mod's rating over 10,000 charts", &backfill);
    for (name, search, filter) in [
        ("Filter 10,000 charts by that rating", "", "rater/jacky"),
        ("Search 10,000 charts", "song 99", ""),
    ] {
        let request = v1::FindChartsRequest {
            search: search.into(),
            filter: Some(filter.into()),
            ..Default::default()
        };
        timing(
            name,
            &Samples::of(RUNS, |_| {
                assert!(host.control().find_charts(&request).unwrap().total > 0)
            }),
        );
    }
    backfill.median()
}

fn asker() -> Mod {
    let echo = ECHO.replace(
        r#"ctx.on("game.hit", (hit) => values.set("answer", hit.seq));"#,
        "",
    );
    let ask = r#"let last;
        ctx.on("game.hit", (hit) => { last = hit.timeMs; leaderboard.query({ chartId: 1, limit: 100 }); });
        ctx.on("leaderboard.result", ({ entries }) => entries.length === 100 && values.set("answer", last));"#;
    Mod::setup("asker", &(echo + ask))
}

/// A hit's column says which call to make.
fn caller() -> Mod {
    let cases = CALLS.map(|(_, repeats, call)| {
        format!("() => {{ for (let at = 0; at < {repeats}; at++) {call}; }}")
    });
    let setup = format!(
        r#"const large = Array.from({{ length: 4000 }}, (_, at) => ({{ at, score: at * 7 }}));
        const shapes = Array.from({{ length: 256 }}, (_, at) => ({{ kind: "rect", x: at / 256, y: 0.5, width: 0.01, height: 0.1 }}));
        storage.set("large", large);
        const cases = [{}];
        ctx.on("game.hit", (hit) => cases[hit.column]());
        {}"#,
        cases.join(","),
        ECHO.replace("hit.seq", "hit.timeMs"),
    );
    Mod::setup("caller", &setup).manifest("permissions", ["stage"])
}

/// The time for each of a turn's calls, until the game has taken in the last.
fn turns(host: &Host, game: &mut GameThread, column: usize, repeats: usize) -> Samples {
    let turn = |run| {
        let time_ms = (column * TURNS + run) as f64;
        let (time, _) = timed(|| {
            game.hit(v1::Hit {
                column: column as u32,
                time_ms,
                ..rig::hit(0)
            });
            game.end_frame();
            rig::wait(host, |snapshot| {
                rig::shown_number(snapshot) == Some(time_ms)
            })
        });
        // Keeps the mod within its budgets of calls and processor time.
        std::thread::sleep(2 * time);
        time / repeats as u32
    };
    Samples((0..TURNS).map(turn).collect())
}

/// Returns the times of starts, and those of reloads.
fn reloads() -> (Samples, Samples) {
    let version = |run| format!(r#"{ECHO} values.set("answer", {run});"#);
    let home = Home::new().with_mod(&Mod::setup("edited", ECHO));
    let start = |_| rig::start(rig::builder(Contender::Outrigger, &home), 1);
    let starting = Samples::of(9, start);
    let (host, _game) = start(0);
    let reloading = Samples::of(15, |run| {
        Mod::setup("edited", &version(run)).write(&home.path("mods/edited"));
        rig::wait(&host, |snapshot| {
            rig::shown_number(snapshot) == Some(run as f64)
        })
    });
    (starting, reloading)
}
