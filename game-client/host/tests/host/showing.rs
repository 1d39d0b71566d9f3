//! Plots that follow their values, and what a click lets a mod do.

use v1::resolved_panel::Content;

use crate::rig::*;

fn with_buttons() -> Rig {
    let mut rig = Rig::new(&["a", "b"]);
    let buttons = json!([{ "kind": "buttons", "buttons": [{ "id": "go", "label": "Go" }] }]);
    for mod_id in ["a", "b"] {
        rig.commit(mod_id, 1, vec![tab_of("main", 0, buttons.clone())]);
    }
    rig
}

fn click(rig: &mut Rig) {
    let request = v1::ActRequest {
        mod_id: "a".into(),
        id: "go".into(),
        row: None,
    };
    rig.control.act(&request).unwrap();
    let action = json!({ "id": "go", "row": null });
    assert_eq!(rig.delivery(), (worker("a", 1), "ui.action", action));
}

fn select(rig: &Rig, mod_id: &str, chart_id: u64) {
    rig.call(
        mod_id,
        0,
        call("library.select", json!({ "chartId": chart_id })),
    );
}

#[test]
fn a_click_lets_its_own_mod_select_one_chart() {
    let mut rig = with_buttons();
    click(&mut rig);
    select(&rig, "b", 2);
    rig.log.find("[b] the game refused library.select");
    select(&rig, "a", 1);
    rig.until(|snapshot| snapshot.tabs.chart_id == Some(1));
    select(&rig, "a", 2);
    rig.log.find("[a] the game refused library.select");
    assert_eq!(rig.sync().tabs.chart_id, Some(1));
}

#[test]
fn a_chart_that_the_player_chose_after_the_click_stays_selected() {
    let mut rig = with_buttons();
    click(&mut rig);
    click(&mut rig);
    rig.control.select(2, None).unwrap();
    select(&rig, "a", 1);
    // Charts load in order, so the first selection has been dealt with by this one's end.
    select(&rig, "a", 99);
    rig.log.find("library.select: unknown chart 99");
    assert_eq!(rig.sync().tabs.chart_id, Some(2));
}

#[test]
fn a_plot_and_a_timeline_follow_their_value() {
    let mut rig = Rig::new(&["a"]);
    let source = json!({ "kind": "value", "key": "k" });
    let panels = json!([
        { "kind": "plot", "title": "Plot", "style": "line", "series": [{ "label": "K", "value": "k" }] },
        { "kind": "timeline", "title": "Time", "series": [{ "label": "K", "source": source }] },
    ]);
    rig.commit("a", 1, vec![tab_of("main", 0, panels)]);
    for (count, shown) in [(3, 3), (20_000, 500)] {
        let mut numbers = vec![1; count];
        numbers[1] = -7;
        rig.call(
            "a",
            0,
            call("values.set", json!({ "key": "k", "value": numbers })),
        );
        rig.until(|snapshot| {
            let [plot, timeline] = [0, 1].map(|at| &snapshot.tabs.tabs[0].panels[at].content);
            let (Some(Content::Plot(plot)), Some(Content::Timeline(timeline))) = (plot, timeline)
            else {
                panic!("{plot:?} {timeline:?}");
            };
            let counts = (plot.series[0].points.len(), timeline.series[0].points.len());
            counts == (count, shown) && (timeline.min, timeline.max) == (-7.0, 1.0)
        });
    }
}
