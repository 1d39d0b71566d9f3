//! Ratings, their backfill, and the filters that read them.

use std::sync::Arc;

use outrigger_host::{Play, Transport};
use outrigger_proto::transport::{self, Listener, Role, TransportError};

use crate::rig::*;

fn column(rating: &str, column: &str) -> Value {
    json!({ "kind": "column", "rating": rating, "column": column })
}

/// With panels of its own, a rating follows the selected rate.
fn declarations(has_panels: bool) -> Vec<v1::Call> {
    let panels = if has_panels {
        json!([metrics(&[column("r", "level")])])
    } else {
        json!([])
    };
    let columns =
        json!([{ "id": "level", "label": "Level" }, { "id": "broken", "label": "Broken" }]);
    vec![
        call(
            "ratings.register",
            json!({ "id": "r", "name": "R", "columns": columns, "panels": panels }),
        ),
        tab_of(
            "t",
            0,
            json!([metrics(&[column("r", "level"), column("r", "broken")])]),
        ),
        call(
            "library.filters.register",
            json!({ "id": "hard", "name": "Hard", "all": [
            { "source": column("r", "level"), "op": "gte", "value": 6 },
            { "source": { "kind": "chart", "metric": "bpm" }, "op": "lt", "value": 110 },
        ] }),
        ),
    ]
}

fn backfill() -> v1::Call {
    call("ratings.backfill", json!({ "id": "r" }))
}

fn stars_backfill() -> Vec<v1::Call> {
    let columns = json!([{ "id": "stars", "label": "Stars" }]);
    let rating = json!({ "id": "r", "name": "R", "calculator": "osu", "columns": columns });
    vec![call("ratings.register", rating), backfill()]
}

fn rated(rig: &Rig) -> Vec<(u64, f64)> {
    rig.sidecar.script.rated.lock().unwrap().clone()
}

fn until_done(rig: &Rig, done: u32) {
    rig.until(|now| {
        now.state.mods[0]
            .backfills
            .first()
            .is_some_and(|progress| progress.done == done)
    });
}

fn found(rig: &Rig, request: v1::FindChartsRequest) -> (Vec<u64>, v1::FoundCharts) {
    let found = rig.control.find_charts(&request).unwrap();
    (
        found.charts.iter().map(|info| info.chart_id).collect(),
        found,
    )
}

#[test]
fn a_column_is_pending_until_the_mod_answers_and_never_waits_for_it() {
    let mut rig = Rig::new(&["a"]);
    rig.sidecar.script.rate_allowance.send_replace(0);
    rig.commit("a", 1, declarations(true));
    rig.control.select(4, Some(1.5)).unwrap();
    assert_eq!(
        texts(&rig.control.resolve_tabs(&Default::default()).unwrap()),
        ["pending"; 2]
    );
    rig.sidecar.script.rate_allowance.send_replace(9);
    let now = rig.until(|now| texts(&now.tabs) == ["6", "unavailable"]);
    assert_eq!(now.tabs.game_tabs[0].bottom[0].title, "Numbers");
    rig.set(json!({ "rate": 1 })).unwrap();
    rig.until(|now| texts(&now.tabs)[0] == "4");
    assert_eq!(rated(&rig), [(4, 1.5), (4, 1.0)]);
}

#[test]
fn a_rating_without_panels_shows_its_base_value_at_any_rate() {
    let mut rig = Rig::new(&["a"]);
    rig.control.select(4, Some(1.5)).unwrap();
    rig.commit("a", 1, declarations(false));
    rig.until(|now| texts(&now.tabs)[0] == "4");
}

#[test]
fn a_calculator_needs_no_call_to_the_mod() {
    let mut rig = Rig::new(&["a"]);
    let rating = call(
        "ratings.register",
        json!({ "id": "sr", "name": "Stars", "calculator": "osu", "columns": [{ "id": "stars", "label": "Stars" }] }),
    );
    rig.commit(
        "a",
        1,
        vec![
            rating,
            tab_of("t", 0, json!([metrics(&[column("sr", "stars")])])),
        ],
    );
    let unselected = v1::ResolveTabsRequest {
        chart_id: 3,
        rate: None,
    };
    eventually(|| texts(&rig.control.resolve_tabs(&unselected).unwrap()) == ["4"]);
    assert_eq!(
        (rated(&rig), rig.control.snapshot().tabs.chart_id),
        (vec![], None)
    );
}

#[test]
fn values_are_kept_until_the_mods_files_change() {
    let mut rig = Rig::new(&["a"]);
    rig.control.select(4, None).unwrap();
    for (generation, fingerprint, calls) in [(1, "first", 1), (2, "first", 1), (3, "edited", 2)] {
        rig.say(ToGame::Commit(v1::Commit {
            fingerprint: fingerprint.into(),
            ..commit("a", generation, declarations(false))
        }));
        rig.sync();
        rig.until(|now| texts(&now.tabs)[0] == "4");
        assert_eq!(rated(&rig).len(), calls, "generation {generation}");
    }
}

#[test]
fn a_backfill_starts_with_the_selection_and_covers_new_charts() {
    let mut rig = Rig::new(&["a"]);
    rig.control.select(7, None).unwrap();
    rig.commit("a", 1, [declarations(false), vec![backfill()]].concat());
    while rig.delivery().2 != json!({ "id": "r", "done": 10, "total": 10, "requestId": 4 }) {}
    assert_eq!(
        rated(&rig).iter().map(|&(id, _)| id).collect::<Vec<_>>(),
        [7, 1, 2, 3, 4, 5, 6, 8, 9, 10]
    );
    rig.library.add_charts(2);
    until_done(&rig, 12);
    assert_eq!(rated(&rig).len(), 12);
}

#[test]
fn a_backfill_resumes_unasked_after_a_crash() {
    let mut rig = Rig::new(&["a"]);
    rig.library.add_charts(990);
    let allowance = rig.sidecar.script.rate_allowance.clone();
    allowance.send_replace(0);
    rig.commit("a", 1, declarations(false));
    rig.call("a", 0, backfill());
    until_done(&rig, 0);
    let mut reported = 0;
    // Charts are let through a few at a time, so that the crash comes midway.
    eventually(|| {
        allowance.send_replace((rated(&rig).len() + 2).min(900));
        reported = rig.control.snapshot().state.mods[0].backfills[0].done as usize;
        reported > 10
    });
    // The backfill's mark is durable once any later change is.
    rig.set(json!({ "theme": "dark" })).unwrap();
    let disk = rig.disk.after_crash();
    drop(rig);

    let mut next = Rig::with(&["a"], disk, |builder| builder);
    next.library.add_charts(990);
    next.commit("a", 1, declarations(false));
    until_done(&next, 1000);
    assert!(rated(&next).len() <= 1000 - reported);
}

#[test]
fn a_backfill_waits_during_a_play_though_the_selection_does_not() {
    let mut rig = Rig::new(&["a"]);
    rig.game.start_play(&Arc::new(Play::new(
        1,
        1.0,
        &rig.control.snapshot().rules.judgement,
        5.0,
    )));
    rig.game.end_frame();
    rig.until(|now| now.state.playing.is_some());
    rig.commit("a", 1, [declarations(false), vec![backfill()]].concat());
    until_done(&rig, 0);
    rig.control.select(5, None).unwrap();
    rig.until(|now| texts(&now.tabs)[0] == "5");
    assert_eq!(rated(&rig), [(5, 1.0)]);
    rig.game.end_play(Default::default());
    rig.game.end_frame();
    until_done(&rig, 10);
}

#[test]
fn choosing_a_filter_rates_what_it_needs_at_the_selected_rate() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, declarations(true));
    let (ids, unchosen) = found(
        &rig,
        v1::FindChartsRequest {
            filter: Some("a/hard".into()),
            ..Default::default()
        },
    );
    assert_eq!((ids, unchosen.unrated), (vec![], 9));
    for (rate, passing) in [(1.0, vec![6, 7, 8, 9]), (1.5, vec![4, 5, 6, 7, 8, 9])] {
        rig.set(json!({ "filter": "a/hard", "rate": rate }))
            .unwrap();
        eventually(|| found(&rig, Default::default()).1.unrated == 0);
        assert_eq!(found(&rig, Default::default()).0, passing);
    }
    let before = rig.sync().state.charts_revision;
    rig.say(ToGame::Withdraw("a".into()));
    assert!(rig.sync().state.charts_revision > before);
    assert_eq!(found(&rig, Default::default()).1.total, 10);
}

#[test]
fn a_search_needs_every_word_in_any_letter_case() {
    let rig = Rig::new(&[]);
    rig.control.select(8, None).unwrap();
    let (ids, page) = found(
        &rig,
        v1::FindChartsRequest {
            search: " EVEN  étude".into(),
            offset: 1,
            limit: Some(2),
            filter: None,
        },
    );
    assert_eq!(
        (ids, page.total, page.selected_position),
        (vec![4, 6], 5, Some(3))
    );
}

#[test]
fn the_values_of_a_renamed_rating_or_an_uninstalled_mod_leave_the_store() {
    let mut rig = Rig::new(&["a", "b"]);
    for mod_id in ["a", "b"] {
        rig.commit(mod_id, 1, [declarations(false), vec![backfill()]].concat());
    }
    // The host does not flush a lone value.
    let flush = || outrigger_host::Store::flush(&*rig.disk).is_ok();
    eventually(|| flush() && rig.disk.count("host/rating/") >= 22);
    let columns = json!([{ "id": "level", "label": "Level" }]);
    let renamed = json!({ "id": "s", "name": "S", "columns": columns });
    rig.commit("a", 2, vec![call("ratings.register", renamed)]);
    eventually(|| rig.disk.count("host/rating/a/") == 0);
    assert!(rig.disk.count("host/rating/b/") >= 10);
    rig.list(vec![info("a")]);
    eventually(|| rig.disk.count("host/rating/") == 0);
}

#[test]
fn each_chart_gets_its_own_values_once_from_batches_that_are_cut_short() {
    let mut rig = Rig::new(&["a"]);
    rig.library.add_charts(40);
    let more_charts = &rig.sidecar.script.more_charts;
    more_charts.store(5, std::sync::atomic::Ordering::SeqCst);
    rig.control.select(7, None).unwrap();
    rig.commit("a", 1, [declarations(false), vec![backfill()]].concat());
    until_done(&rig, 50);
    assert_eq!(rated(&rig).len(), 50);
    for chart_id in 1..=50 {
        let request = v1::ResolveTabsRequest {
            chart_id,
            rate: None,
        };
        let tabs = rig.control.resolve_tabs(&request).unwrap();
        assert_eq!(texts(&tabs)[0], chart_id.to_string());
    }
}

#[test]
fn each_rating_is_written_once() {
    let mut rig = Rig::new(&["a"]);
    rig.library.add_charts(4990);
    rig.commit("a", 1, stars_backfill());
    until_done(&rig, 5000);
    let written = rig
        .disk
        .bytes_written
        .load(std::sync::atomic::Ordering::SeqCst);
    assert!(written < 5000 * 50, "{written} bytes");
}

#[test]
fn ratings_and_commands_go_on_after_the_run_directory_is_deleted() {
    for transport in [Transport::default(), Transport::Tcp(0)] {
        let mut rig = Rig::with(&["a"], Arc::default(), |it| it.transport(transport));
        let run_dir = rig.host.run_dir().to_owned();
        // The servers may be making it again already.
        eventually(|| std::fs::remove_dir_all(&run_dir).is_ok());
        rig.commit("a", 1, [declarations(false), vec![backfill()]].concat());
        until_done(&rig, 10);
        eventually(|| {
            runtime().block_on(async {
                let Ok(connection) = transport::connect(&run_dir, Role::Game).await else {
                    return false;
                };
                let mut game = v1::game_client::GameClient::new(connection);
                game.get_state(v1::GameStateRequest {}).await.is_ok()
            })
        });
        let second = Listener::bind(&run_dir, Role::Game, transport);
        assert!(matches!(second, Err(TransportError::InUse { .. })));
    }
}

#[test]
fn all_mods_backfills_together_keep_to_their_share() {
    let mods = ["a", "b", "c", "d"];
    let (mut rig, started) = (Rig::new(&mods), std::time::Instant::now());
    rig.library
        .rating_ms
        .store(100, std::sync::atomic::Ordering::SeqCst);
    for mod_id in mods {
        rig.commit(mod_id, 1, stars_backfill());
    }
    rig.until(|now| {
        let backfills = now.state.mods.iter().flat_map(|it| &it.backfills);
        backfills.map(|progress| progress.done).sum::<u32>() == 40
    });
    // Side by side they would take one second. Four of work, less two in hand and
    // each mod's last chart, take more than three at half a core.
    assert!(started.elapsed().as_secs() >= 3, "{:?}", started.elapsed());
}
