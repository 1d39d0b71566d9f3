//! Every panel and source, resolved for the selected chart.

use outrigger_proto::sdk::to_json;

use crate::rig::*;

fn set(key: &str, value: Value) -> v1::Call {
    call("values.set", json!({ "key": key, "value": value }))
}

fn value(key: &str) -> Value {
    json!({ "kind": "value", "key": key })
}

fn stat(stat: &str) -> Value {
    json!({ "kind": "leaderboard", "stat": stat })
}

fn metric(metric: &str) -> Value {
    json!({ "kind": "chart", "metric": metric })
}

#[test]
fn chart_metrics_follow_the_selection() {
    let mut rig = Rig::new(&["a"]);
    let sources = [
        "keys",
        "notes",
        "holds",
        "holdRatio",
        "durationMs",
        "bpm",
        "averageNps",
        "peakNps",
    ]
    .map(metric);
    let unselected = rig.commit("a", 1, vec![tab_of("t", 0, json!([metrics(&sources)]))]);
    assert_eq!(texts(&unselected.tabs), ["unavailable"; 8]);
    rig.control.select(2, Some(1.5)).unwrap();
    assert_eq!(
        texts(&rig.control.snapshot().tabs),
        ["4", "3", "1", "0.33", "2000", "102", "1.5", "2"]
    );
}

#[test]
fn statistics_are_pending_then_exact_or_unavailable() {
    let mut rig = Rig::new(&["a"]);
    rig.commit(
        "a",
        1,
        vec![tab_of(
            "t",
            0,
            json!([metrics(
                &["plays", "bestAccuracy", "bestPerformance"].map(stat)
            )]),
        )],
    );
    let closed = rig.library.ranking_gate.close();
    rig.control.select(SLOW_CHART, None).unwrap();
    assert_eq!(texts(&rig.control.snapshot().tabs), ["pending"; 3]);
    drop(closed);
    rig.until(|now| texts(&now.tabs) == ["30", "96", "321.5"]);

    rig.library.add_play(SLOW_CHART);
    rig.until(|now| {
        texts(&now.tabs)[0] == "31" && now.state.selected.as_ref().unwrap().plays == 31
    });
    rig.set(json!({ "judgement": "quaver" })).unwrap();
    rig.until(|now| texts(&now.tabs) == ["31", "96", "unavailable"]);
    rig.control.select(CURSED_CHART, None).unwrap();
    rig.until(|now| texts(&now.tabs) == ["unavailable"; 3]);
}

#[test]
fn values_are_live_private_and_need_no_chart() {
    let mut rig = Rig::new(&["a", "b"]);
    let declared = tab_of("t", 0, json!([metrics(&["n", "s", "unset"].map(value))]));
    assert_eq!(
        texts(
            &rig.commit("a", 1, vec![declared.clone(), set("n", json!(1))])
                .tabs
        ),
        ["1", "unavailable", "unavailable"]
    );
    rig.commit("b", 1, vec![set("unset", json!(5))]);
    (2..=500).for_each(|number| rig.call("a", 0, set("n", json!(number))));
    rig.call("a", 0, set("s", json!("<b>")));
    rig.until(|now| texts(&now.tabs) == ["500", "<b>", "unavailable"]);
    assert_eq!(
        texts(&rig.commit("a", 2, vec![declared]).tabs),
        ["unavailable"; 3]
    );
}

#[test]
fn a_bar_follows_each_change_of_its_values_sign_and_type() {
    let mut rig = Rig::new(&["a"]);
    let fields = json!([{ "label": "L", "source": value("n") }]);
    let panel = json!({ "kind": "bars", "title": "B", "max": 10, "fields": fields });
    rig.commit("a", 1, vec![tab_of("t", 0, json!([panel]))]);
    for (new_value, text, min) in [
        (json!(-2), "-2", -10.0),
        (json!("low"), "low", 0.0),
        (json!("high"), "high", 0.0),
        (json!(3), "3", 0.0),
    ] {
        rig.call("a", 0, set("n", new_value));
        rig.until(|now| {
            let bars = &to_json(&now.tabs.tabs[0])["panels"][0]["bars"];
            bars["fields"][0]["text"] == text && bars["min"] == min
        });
    }
}

#[test]
fn numbers_are_written_as_people_expect() {
    let cases = [
        (2.5, json!(0), "3"),
        (-0.001, json!(null), "0"),
        (-0.001, json!(1), "0.0"),
        (1.0, json!(3), "1.000"),
        (0.125, json!(null), "0.13"),
        (99.998, json!(2), "99.99"),
        (1e300, json!(6), "1.00e300"),
    ];
    let mut rig = Rig::new(&["a"]);
    for (generation, (number, decimals, text)) in (1..).zip(cases) {
        let mut panel = metrics(&[value("n")]);
        if !decimals.is_null() {
            panel["fields"][0]["decimals"] = decimals;
        }
        assert_eq!(
            texts(
                &rig.commit(
                    "a",
                    generation,
                    vec![tab_of("t", 0, json!([panel])), set("n", json!(number))]
                )
                .tabs
            ),
            [text]
        );
    }
}

#[test]
fn every_kind_of_panel_resolves() {
    let mut rig = Rig::new(&["a"]);
    let field = |source| json!({ "label": "L", "source": source });
    let panels = json!([
        { "kind": "bars", "title": "B", "max": 10, "fields": [field(metric("keys"))] },
        { "kind": "radar", "title": "R", "max": 5, "fields": [field(metric("keys")), field(metric("notes")), field(metric("holds"))] },
        { "kind": "timeline", "title": "D", "series": [field(metric("notes")), field(metric("holds"))] },
        { "kind": "timeline", "title": "V", "max": 9, "series": [field(value("curve"))] },
        { "kind": "leaderboard", "title": "Top", "limit": 2 },
        { "kind": "text", "text": "Plain" },
    ]);
    rig.commit(
        "a",
        1,
        vec![tab_of("t", 0, panels), set("curve", json!([1, 3]))],
    );
    rig.control.select(1, None).unwrap();
    let tab = to_json(&rig.until(|now| now.leaderboard.is_some()).tabs.tabs[0]);
    let expected = [
        ("/0/bars/max", 10.0),
        ("/0/bars/fields/0/number", 4.0),
        ("/1/radar/fields/2/number", 1.0),
        ("/2/timeline/max", 2.0),
        ("/2/timeline/durationMs", 2000.0),
        ("/2/timeline/series/0/points/1", 1.0),
        ("/2/timeline/series/1/points/0", 1.0),
        ("/2/timeline/series/1/points/1", 0.0),
        ("/3/timeline/max", 9.0),
        ("/3/timeline/series/0/points/1", 3.0),
        ("/4/leaderboard/entries/1/rank", 2.0),
    ];
    for (path, number) in expected {
        assert_eq!(
            tab["panels"].pointer(path).and_then(Value::as_f64),
            Some(number),
            "{path} in {tab:#}"
        );
    }
    assert_eq!(
        (
            tab.pointer("/panels/4/leaderboard/entries/2"),
            &tab["panels"][5]["text"]
        ),
        (None, &json!("Plain"))
    );
}

#[test]
fn extensions_sit_in_their_slots_by_order() {
    let mut rig = Rig::new(&["a", "b"]);
    let extend = |slot: &str, order: u32, title: &str| {
        call(
            "tabs.extend",
            json!({ "tab": "leaderboard", "slot": slot, "order": order, "panels": [{ "kind": "text", "title": title, "text": "x" }] }),
        )
    };
    rig.commit(
        "a",
        1,
        vec![extend("top", 2, "second"), extend("bottom", 0, "below")],
    );
    let now = rig.commit("b", 1, vec![extend("top", 1, "first")]);
    let titles = |panels: &[v1::ResolvedPanel]| {
        panels
            .iter()
            .map(|panel| panel.title.clone())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let slots: Vec<_> = now
        .tabs
        .game_tabs
        .iter()
        .map(|tab| {
            format!(
                "{}: {} | {}",
                tab.key,
                titles(&tab.top),
                titles(&tab.bottom)
            )
        })
        .collect();
    assert_eq!(
        slots,
        [
            "info:  | ",
            "leaderboard: first second | below",
            "mods:  | "
        ]
    );
}

#[test]
fn the_last_value_shows_even_when_full_tabs_are_resting() {
    let mut rig = Rig::new(&["a", "b", "c"]);
    let panels = json!(vec![metrics(&vec![value("n"); 16]); 8]);
    for mod_id in ["a", "b", "c"] {
        rig.commit(
            mod_id,
            1,
            ["w", "x", "y", "z"]
                .map(|id| tab_of(id, 0, panels.clone()))
                .into(),
        );
    }
    for last in [1000, 2000, 3000] {
        (last - 999..=last).for_each(|number| rig.call("a", 0, set("n", json!(number))));
        rig.until(|now| texts(&now.tabs)[15] == last.to_string());
    }
}

#[test]
fn a_layer_shows_only_while_the_player_grants_the_stage() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![]);
    rig.call("a", 0, dot());
    assert_eq!(rig.sync().stage.len(), 0);
    for (granted, layers) in [(true, 1), (false, 0), (true, 1)] {
        rig.control.update_mod(grant_stage("a", granted)).unwrap();
        assert_eq!(rig.control.snapshot().stage.len(), layers);
    }
    rig.say(ToGame::Withdraw("a".into()));
    assert_eq!(rig.sync().stage.len(), 0);
}

#[test]
fn the_last_of_many_drawings_shows_and_leaves_the_state_alone() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![]);
    rig.control.update_mod(grant_stage("a", true)).unwrap();
    let (changes, state_changes) = (rig.control.changes(), rig.control.state_changes());
    for count in 1..=100 {
        let shapes = vec![json!({ "kind": "text", "x": 0, "y": 0, "text": "Hi" }); count];
        rig.call("a", 0, call("stage.draw", json!({ "shapes": shapes })));
    }
    assert_eq!(rig.sync().stage[0].shapes.len(), 100);
    assert!(changes.has_changed().unwrap() && !state_changes.has_changed().unwrap());
    rig.control.select(1, None).unwrap();
    assert!(state_changes.has_changed().unwrap());
}
