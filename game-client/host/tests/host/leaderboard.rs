//! Mods' queries: one answer each, to the asker alone, apart from the screen's.

use std::sync::atomic::Ordering::SeqCst;

use crate::rig::*;

fn query(chart_id: u64) -> v1::Call {
    call(
        "leaderboard.query",
        json!({ "chartId": chart_id, "limit": 3, "offset": 28 }),
    )
}

fn running() -> Rig {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![]);
    rig
}

#[test]
fn a_query_gets_its_page_of_the_players_ranking() {
    let mut rig = running();
    rig.call("a", 5, query(1));
    let (to, name, result) = rig.delivery();
    assert_eq!((to, name), (worker("a", 1), "leaderboard.result"));
    let facts = [
        "requestId",
        "chartId",
        "offset",
        "total",
        "unavailableReplays",
    ]
    .map(|field| result[field].as_u64().unwrap());
    assert_eq!(facts, [5, 1, 28, 30, 2]);
    assert_eq!(
        result["performance"],
        json!({ "calculator": "osu", "unit": "pp" })
    );
    let ranks: Vec<_> = result["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["rank"])
        .collect();
    assert_eq!(
        (ranks, &result["error"]),
        (vec![&json!(29), &json!(30)], &Value::Null)
    );
}

#[test]
fn an_unknown_chart_and_a_panic_are_answered_in_words() {
    let mut rig = running();
    for (chart_id, words) in [
        (99, "unknown chart 99"),
        (CURSED_CHART, "the library is unavailable"),
        (99, "unknown chart 99"),
    ] {
        rig.call("a", 1, query(chart_id));
        let error = rig.delivery().2["error"].to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_slow_query_does_not_delay_the_screen() {
    let mut rig = running();
    let closed = rig.library.ranking_gate.close();
    rig.call("a", 1, query(SLOW_CHART));
    eventually(|| rig.library.ranking_gate.waiting.load(SeqCst) == 1);
    rig.control.select(1, None).unwrap();
    assert_eq!(
        rig.until(|now| now.leaderboard.is_some())
            .leaderboard
            .as_ref()
            .unwrap()
            .entries
            .len(),
        30
    );
    drop(closed);
    assert_eq!(rig.delivery().2["chartId"], SLOW_CHART);
}

#[test]
fn the_screen_never_shows_the_ranking_of_an_earlier_selection() {
    let rig = running();
    let closed = rig.library.ranking_gate.close();
    rig.control.select(SLOW_CHART, None).unwrap();
    eventually(|| rig.library.ranking_gate.waiting.load(SeqCst) == 1);
    rig.control.select(1, None).unwrap();
    drop(closed);
    assert_eq!(
        rig.until(|now| now.leaderboard.is_some())
            .leaderboard
            .as_ref()
            .unwrap()
            .chart_id,
        1
    );
}

#[test]
fn a_third_pending_query_is_refused_and_a_new_worker_gets_no_stale_answer() {
    let mut rig = running();
    let closed = rig.library.ranking_gate.close();
    (1..=3).for_each(|number| rig.call("a", number, query(SLOW_CHART)));
    let refused = rig.delivery().2;
    assert_eq!(
        (&refused["requestId"], &refused["error"]),
        (
            &json!(3),
            &json!("the library is unavailable: too many requests are pending")
        )
    );

    rig.commit("a", 2, vec![query(2)]);
    drop(closed);
    let (to, _, result) = rig.delivery();
    assert_eq!((to, &result["chartId"]), (worker("a", 2), &json!(2)));
}

#[test]
fn performance_is_answered_with_its_unit_or_an_error() {
    let mut rig = running();
    for chart_id in [1, 99] {
        rig.call(
            "a",
            chart_id,
            call(
                "metron.performance",
                json!({ "chartId": chart_id, "calculator": "osu", "accuracy": 90, "rate": 1.5 }),
            ),
        );
    }
    let (known, unknown) = (rig.delivery().2, rig.delivery().2);
    assert_eq!(
        (known["performance"].as_f64(), &known["unit"]),
        (Some(135.0), &json!("pp"))
    );
    assert!(
        unknown["performance"].is_null()
            && unknown["error"].to_string().contains("unknown chart 99")
    );
}

#[test]
fn a_slow_query_counts_against_its_mod_and_delays_only_that_mods_answer() {
    let mut rig = Rig::new(&["a", "b"]);
    rig.commit("b", 1, vec![]);
    let closed = rig.library.ranking_gate.close();
    rig.commit("a", 1, vec![query(SLOW_CHART)]);
    eventually(|| rig.library.ranking_gate.waiting.load(SeqCst) == 1);
    // This stands for the library's threads. A mod has one second in hand.
    let working = outrigger_host::kit::Stopwatch::start();
    while working.elapsed().as_millis() < 1400 {}
    rig.call("b", 1, query(1));
    rig.sync();
    drop(closed);
    assert_eq!(rig.delivery().0, worker("b", 1));
    assert!(rig.control.mod_costs().unwrap()["a"].cpu_ms >= 1400.0);
    assert_eq!(rig.delivery().0, worker("a", 1));
}
