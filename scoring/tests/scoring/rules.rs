//! A judgement or a modifier that breaks a bound is refused by its field.

use outrigger_scoring::{Judgement, Modifier};
use serde_json::{Value, json};

#[test]
fn the_built_ins_have_their_public_ids() {
    let ids: Vec<_> = Judgement::built_ins().iter().map(Judgement::id).collect();
    let expected =
        "osu-v1 osu-v2 osu-lazer wife3-j4 wife3-j5 wife3-j6 wife3-j7 wife3-j8 wife3-j9 quaver";
    assert_eq!(ids.join(" "), expected);
}

#[test]
fn a_wrong_judgement_names_its_field() {
    let tier = |name: &str, window: f64, weight: f64| json!({ "name": name, "window": window, "weight": weight });
    let best = tier("Best", 20.0, 2.0);
    for (field, value, path) in [
        ("id", json!("My Rules"), "id"),
        ("name", json!("two\nlines"), "name"),
        ("tiers", json!([]), "tiers"),
        ("tiers", json!(vec![&best; 12]), "tiers"),
        ("tiers", json!([best, best]), "tiers[1].name"),
        (
            "tiers",
            json!([tier("Miss", 10.0, 1.0), best]),
            "tiers[0].name",
        ),
        (
            "tiers",
            json!([best, tier("Next", 19.0, 1.0)]),
            "tiers[1].window",
        ),
        (
            "tiers",
            json!([best, tier("Next", 1001.0, 1.0)]),
            "tiers[1].window",
        ),
        (
            "tiers",
            json!([best, tier("Next", 30.0, 3.0)]),
            "tiers[1].weight",
        ),
        ("tiers", json!([tier("Best", 20.0, 0.0)]), "tiers[0].weight"),
        ("lateTier", json!("Miss"), "lateTier"),
        (
            "curve",
            json!({ "kind": "wife3", "scale": 0 }),
            "curve.scale",
        ),
        (
            "curve",
            json!({ "kind": "wife3", "scale": 1 }),
            "tiers[0].weight",
        ),
        (
            "holds",
            json!({ "kind": "separate", "releaseScale": 9 }),
            "holds.releaseScale",
        ),
        (
            "holds",
            json!({ "kind": "combined", "comboTickMs": 0 }),
            "holds.comboTickMs",
        ),
        ("holds", json!({ "kind": "combined" }), "holds.kind"),
        (
            "mines",
            json!({ "window": 10, "weight": 1 }),
            "mines.weight",
        ),
    ] {
        let mut spec =
            json!({ "id": "mine", "name": "Mine", "tiers": [best], "matching": "nearest" });
        spec[field] = value;
        let error = Judgement::new(serde_json::from_value(spec).unwrap()).unwrap_err();
        assert_eq!(error.path, path, "{error}");
    }
}

#[test]
fn a_wrong_modifier_names_its_field() {
    let path = |operations: Value| {
        let spec = json!({ "id": "mine", "name": "Mine", "operations": operations });
        Modifier::new(serde_json::from_value(spec).unwrap())
            .unwrap_err()
            .path
    };
    assert_eq!(path(json!([])), "operations");
    assert_eq!(
        path(json!([{ "kind": "permute", "columns": [0, 0] }])),
        "operations[0].columns[1]"
    );
    assert_eq!(
        path(json!([{ "kind": "permute", "columns": [0, 2] }])),
        "operations[0].columns[1]"
    );
    assert_eq!(
        path(json!([{ "kind": "tapsToHolds", "gapMs": 0 }])),
        "operations[0].gapMs"
    );
}
