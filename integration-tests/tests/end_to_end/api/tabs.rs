//! `tabs.*` and `values.set`.

use harness::v1::resolved_panel::Content;
use harness::v1::{Availability, ResolvedPanel};
use harness::{Mod, assert_mentions, wait_until};
use serde_json::json;

use super::{game_with, poke, texts, wait_texts};

#[test]
fn every_panel_and_source_is_resolved_for_the_selected_chart() {
    let (game, _home) = game_with(&[Mod::setup(
        "all",
        r#"const chart = (metric) => ({ label: metric, source: { kind: "chart", metric } });
        const stat = (stat, decimals) => ({ label: stat, source: { kind: "leaderboard", stat }, decimals });
        const value = (key) => ({ label: key, source: { kind: "value", key } });
        values.set("curve", [1, 4, 2]);
        tabs.register({ id: "main", title: "All", icon: "gauge", order: 0, panels: [
          { kind: "metrics", title: "Chart", fields: ["keys", "notes", "bpm"].map(chart) },
          { kind: "bars", title: "Plays", max: 100, fields: [stat("plays", 0), stat("bestAccuracy", 3), stat("bestPerformance", 1)] },
          { kind: "radar", title: "Shape", max: 9, fields: ["holds", "holdRatio", "durationMs", "averageNps", "peakNps"].map(chart) },
          { kind: "timeline", title: "Density", series: [chart("notes"), value("curve")] },
          { kind: "leaderboard", title: "Best", limit: 2 },
          { kind: "text", text: "<b>as written</b>" },
        ] });"#,
    )]);
    assert_eq!(texts(&game.resolve().tabs[0].panels[0]), [None; 3]);

    game.select(1);
    let (panels, ranking) = (game.resolve().tabs.remove(0).panels, game.ranking(1));
    let best = |name: &str| ranking["entries"][0][name].as_f64().unwrap();
    assert_eq!(texts(&panels[0]), ["4", "120", "150"].map(Some));
    let (accuracy, performance) = (
        format!("{:.3}", best("accuracy")),
        format!("{:.1}", best("performance")),
    );
    assert_eq!(texts(&panels[1]), ["3", &accuracy, &performance].map(Some));
    let [
        Some(Content::Radar(radar)),
        Some(Content::Timeline(timeline)),
        Some(Content::Leaderboard(top)),
        Some(Content::Text(text)),
    ] = [2, 3, 4, 5].map(|index| panels[index].content.clone())
    else {
        panic!("{panels:#?}");
    };
    let chart = game.state().selected.unwrap();
    let numbers: Vec<_> = radar
        .fields
        .iter()
        .map(|field| field.number.unwrap())
        .collect();
    assert_eq!(
        numbers,
        [
            chart.holds.into(),
            chart.hold_ratio,
            chart.duration_ms,
            chart.average_nps,
            chart.peak_nps
        ]
    );
    assert!(
        timeline.series[0]
            .points
            .iter()
            .any(|&density| density > 5.0),
        "{timeline:?}"
    );
    assert_eq!(timeline.series[1].points, [1.0, 4.0, 2.0]);
    let names: Vec<_> = top
        .entries
        .iter()
        .map(|entry| entry.player_name())
        .collect();
    assert_eq!(
        (top.availability(), names),
        (Availability::Ready, vec!["Steady Bot", "Loose Bot"])
    );
    assert_eq!(text, "<b>as written</b>");

    game.select(2);
    let panels = game.resolve().tabs.remove(0).panels;
    assert_eq!(texts(&panels[0]), ["7", "40", "150"].map(Some));
    assert_eq!(texts(&panels[1]), [Some("0"), None, None]);
}

#[test]
fn values_show_live_with_no_chart_selected() {
    let (game, _home) = game_with(&[Mod::setup(
        "live",
        r#"const fields = ["count", "mood"].map((key) => ({ label: key, source: { kind: "value", key } }));
        tabs.register({ id: "main", title: "Live", order: 0, panels: [{ kind: "metrics", title: "Now", fields }] });
        values.set("count", 0);
        ctx.on("library.chartAdd", () => {
          for (let count = 1; count <= 100; count++) values.set("count", count);
          values.set("mood", "calm");
        });"#,
    )]);
    let watch = game.watch_tabs();
    assert_eq!(texts(&watch.all()[0].tabs[0].panels[0]), [Some("0"), None]);
    poke(&game, "live");
    watch.wait("the latest values", |tabs| {
        texts(&tabs.tabs[0].panels[0]) == [Some("100"), Some("calm")]
    });
}

/// Numbers under a known key do not wait for the sidecar.
#[test]
fn a_key_that_took_numbers_still_refuses_at_the_call() {
    let (game, _home) = game_with(&[Mod::setup(
        "live",
        r#"ctx.on("library.chartAdd", () => {
          for (const number of [1, -0, 1e21, 5e-324]) values.set("a", number);
          const wrong = [NaN, Infinity, 1n, {}].map((value) => {
            values.set("a", 1);
            return refusal(() => values.set("a", value));
          });
          values.set("a", 1);
          values.set("a", null);
          for (let key = 0; key < 256; key++) values.set(`k${key}`, key);
          report("refusals", [...wrong, refusal(() => values.set("a", 2))]);
        });"#,
    )]);
    poke(&game, "live");
    let refusals = game.report("live", "refusals");
    let causes = ["NaN", "Infinity", "bigint", "value", "256 keys"];
    for (index, cause) in causes.into_iter().enumerate() {
        harness::assert_mentions(refusals[index].as_str().unwrap_or("none"), &[cause]);
    }
    assert_eq!(game.mod_info("live").fault, None);
}

#[test]
fn tabs_and_extensions_are_sorted_by_order_and_then_by_key() {
    let extend = r#"const extend = (tab, slot, order) =>
        tabs.extend({ tab, slot, order, panels: [{ kind: "text", text: "x" }] });"#;
    let (game, _home) = game_with(&[
        Mod::setup(
            "a",
            &format!(
                r#"{extend} textTab("z", 5); textTab("last", 9); extend("info", "top", 2); extend("mods", "bottom", 0);"#
            ),
        ),
        Mod::setup(
            "b",
            &format!(
                r#"{extend} textTab("y", 5); textTab("first", 1); extend("info", "top", 1); extend("leaderboard", "top", 0);"#
            ),
        ),
    ]);
    assert_eq!(game.tab_keys(), ["b/first", "a/z", "b/y", "a/last"]);
    let owners = |panels: &[ResolvedPanel]| {
        panels
            .iter()
            .map(|panel| &*panel.mod_id)
            .collect::<String>()
    };
    let game_tabs = game.resolve().game_tabs;
    let slots: Vec<_> = game_tabs
        .iter()
        .map(|tab| format!("{}:{}/{}", tab.key, owners(&tab.top), owners(&tab.bottom)))
        .collect();
    assert_eq!(slots[..3], ["info:ba/", "leaderboard:b/", "mods:/a"]);
}

#[test]
fn the_shared_limits_fall_on_the_last_mod_in_load_order_whichever_starts_first() {
    let body = r#"for (const id of ["1", "2", "3", "4"]) {
          textTab(id);
          tabs.extend({ tab: "info", slot: "top", order: 0, panels: [{ kind: "text", text: id }] });
        }
        ctx.on("declaration.rejected", (event) => report(event.call, event));"#;
    let (game, home) = game_with(&["b", "c", "d", "e", "f", "g"].map(|id| Mod::setup(id, body)));
    let owners = || {
        game.tab_keys()
            .iter()
            .map(|key| &key[..1])
            .collect::<String>()
    };
    assert_eq!(owners(), "bbbbccccdddd");

    home.install(&Mod::setup("a", body));
    game.wait_all_running(7);
    assert_eq!(owners(), "aaaabbbbcccc");
    assert_eq!(game.resolve().game_tabs[0].top.len(), 24);
    let rejected = game.wait_reports("d", "tabs.register", 4);
    assert_eq!(rejected[0]["id"], json!("1"));
    assert_mentions(&rejected[0]["reason"].to_string(), &["12"]);
    assert_mentions(
        &game.report("g", "tabs.extend")["reason"].to_string(),
        &["24"],
    );
    game.wait_log(&["[d]", "withheld"]);

    game.set_enabled("b", false);
    wait_until("the withheld tabs to appear", || owners() == "aaaaccccdddd");
}

#[test]
fn an_edit_swaps_a_mods_tab_in_one_step() {
    let version = |text: &str| {
        let panel = r#"{ kind: "metrics", title: "T", fields: [{ label: "L", source: { kind: "value", key: "v" } }] }"#;
        Mod::setup(
            "edited",
            &format!(
                r#"tabs.register({{ id: "main", title: "T", order: 0, panels: [{panel}] }}); values.set("v", "{text}");"#
            ),
        )
    };
    let (game, home) = game_with(&[version("old")]);
    let (watch, revision) = (game.watch_tabs(), game.state().revision);
    home.install(&version("new"));
    wait_texts(&game, &["new"]);
    assert!(game.state().revision > revision);
    for tabs in watch.all() {
        assert!(texts(&tabs.tabs[0].panels[0])[0].is_some(), "{tabs:?}");
    }

    home.uninstall("edited");
    game.wait_tabs(&[]);
}

#[test]
fn a_disabled_mod_loses_its_tab_and_its_process_until_it_is_enabled() {
    let (game, home) = game_with(&[Mod::setup("toggled", r#"textTab("main");"#)]);
    let worker = game.wait_running("toggled").pid;
    game.set_enabled("toggled", false);
    game.wait_tabs(&[]);
    harness::os::wait_gone(&[worker]);

    let game = game.restart_as(home.game());
    game.wait_state("toggled", harness::v1::ModState::Disabled);
    game.update_mod(json!({ "modId": "toggled", "enabled": true }));
    game.wait_tabs(&["toggled/main"]);
}
