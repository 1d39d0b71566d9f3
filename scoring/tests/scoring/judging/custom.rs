//! Judgements as a mod writes them.

use serde_json::json;

use super::*;

fn judgement(spec: serde_json::Value) -> Judgement {
    Judgement::new(serde_json::from_value(spec).unwrap()).unwrap()
}

#[test]
fn tiers_alone_make_a_judgement_that_ignores_releases_and_mines() {
    let simple = judgement(json!({ "id": "simple", "name": "Simple", "tiers": [
        { "name": "Great", "window": 30, "weight": 2 },
        { "name": "Good", "window": 90, "weight": 1 },
    ]}));
    let case = Case::under(simple, &[hold(START, 2000.0), mine(START)]);
    case.check_windows(&[30.0, 90.0], 0.001);
    assert_eq!(case.play(&[press(1050.0)]).score.accuracy, 50.0);
}

#[test]
fn a_linear_curve_weighs_the_exact_offset() {
    let ramp = judgement(json!({
        "id": "ramp", "name": "Ramp", "tiers": [{ "name": "Hit", "window": 150 }],
        "curve": { "kind": "linear", "points": [
            { "offsetMs": 10, "weight": 4 },
            { "offsetMs": 110, "weight": 1 },
        ]},
    }));
    let case = Case::under(ramp, &[tap(START)]);
    for (offset, accuracy) in [
        (10.0, 100.0),
        (-60.0, 62.5),
        (60.5, 62.125),
        (150.0, 25.0),
        (151.0, 0.0),
    ] {
        assert_near(case.play(&[press(START + offset)]).score.accuracy, accuracy);
    }
}

/// If each hold looked at every stroke, this would take many minutes.
#[test]
fn overlapping_sustained_holds_end_at_the_next_note() {
    let sustained = judgement(json!({
        "id": "sustained", "name": "Sustained",
        "tiers": [{ "name": "Hit", "window": 4, "weight": 1 }],
        "holds": { "kind": "sustain", "graceMs": 250, "rollGraceMs": 500, "dropWeight": -1 },
    }));
    let times = (0..200_000).map(|index| f64::from(index) * 10.0);
    let notes: Vec<_> = times.clone().map(|time| hold(time, 3e6)).collect();
    let score = Case::under(sustained, &notes)
        .play(&times.map(press).collect::<Vec<_>>())
        .score;
    assert_eq!((score.max_combo, score.dropped_holds), (200_000, 1));
}
