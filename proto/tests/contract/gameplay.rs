//! `gameplay.proto` and the rules' own specs describe the same data.

use std::collections::BTreeSet;

use outrigger_proto::sdk::{from_json, to_json};
use outrigger_proto::{BuiltIn, v1};
use outrigger_proto_rhythm::rules::{Judgement, JudgementSpec, ModifierSpec};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// With the built-ins, it has every kind of curve and hold rule.
fn linear_judgement() -> Value {
    json!({
        "id": "ramp", "name": "Ramp", "tiers": [{ "name": "Hit", "window": 100 }],
        "curve": { "kind": "linear", "points": [{ "offsetMs": 0, "weight": 2 }, { "offsetMs": 9, "weight": 1 }] },
        "matching": "earliest", "holds": { "kind": "headOnly" }, "rounding": "exact", "calculator": "osu",
    })
}

fn every_operation() -> Value {
    json!({ "id": "all", "name": "All", "operations": [
        { "kind": "mirror" },
        { "kind": "permute", "columns": [1, 0] },
        { "kind": "shuffle", "seed": 7 },
        { "kind": "holdsToTaps" },
        { "kind": "tapsToHolds", "gapMs": 50, "minLengthMs": 60 },
    ]})
}

/// Both sides write every field, even as null, so a field that only one has fails.
#[track_caller]
fn check_round_trip<M: BuiltIn, S: Serialize>(spec: &S) {
    let spec = json!(spec);
    let declared: M = from_json(&normal(&spec, false)).unwrap();
    assert_eq!(normal(&to_json(&declared), true), normal(&spec, true));
}

/// With whole numbers as integers, and without nulls unless they are kept.
fn normal(json: &Value, keep_nulls: bool) -> Value {
    match json {
        Value::Array(items) => items.iter().map(|item| normal(item, keep_nulls)).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, value)| keep_nulls || !value.is_null())
            .map(|(name, value)| (name, normal(value, keep_nulls)))
            .collect(),
        other => match other.as_f64() {
            Some(number) if number.fract() == 0.0 => json!(number as i64),
            _ => other.clone(),
        },
    }
}

#[test]
fn every_field_of_a_spec_is_in_its_message_and_no_other() {
    let linear: JudgementSpec = serde_json::from_value(linear_judgement()).unwrap();
    for spec in Judgement::built_ins()
        .iter()
        .map(Judgement::spec)
        .chain([&linear])
    {
        check_round_trip::<v1::JudgementDeclaration, _>(spec);
    }
    let modifier: ModifierSpec = serde_json::from_value(every_operation()).unwrap();
    check_round_trip::<v1::ModifierDeclaration, _>(&modifier);
}

/// Each side lists the choices that it knows when it refuses an unknown one.
#[track_caller]
fn check_choices<M: BuiltIn, S: DeserializeOwned>(mut sample: Value, pointer: &str) {
    *sample.pointer_mut(pointer).unwrap() = json!("?");
    let of_message = from_json::<M>(&sample).err().unwrap().to_string();
    let (_, of_message) = of_message
        .rsplit_once(", got")
        .unwrap()
        .0
        .split_once("one of")
        .unwrap();
    let of_spec = serde_json::from_value::<S>(sample)
        .err()
        .unwrap()
        .to_string();
    let (_, of_spec) = of_spec.split_once("expected").unwrap();
    let of_message: BTreeSet<_> = of_message
        .split(',')
        .map(|name| name.trim_matches([' ', '"']))
        .collect();
    assert_eq!(
        of_message,
        of_spec.split('`').skip(1).step_by(2).collect(),
        "{pointer}"
    );
}

#[test]
fn both_know_the_same_choices() {
    for pointer in [
        "/curve/kind",
        "/matching",
        "/holds/kind",
        "/rounding",
        "/calculator",
    ] {
        check_choices::<v1::JudgementDeclaration, JudgementSpec>(linear_judgement(), pointer);
    }
    check_choices::<v1::ModifierDeclaration, ModifierSpec>(every_operation(), "/operations/0/kind");
}
