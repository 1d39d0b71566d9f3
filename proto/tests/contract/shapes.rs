//! Wrong types, unknown fields and defaults, from JSON and from the wire.

use outrigger_proto::Contract;
use outrigger_proto::check::CheckedCall;
use outrigger_proto::v1::{self, call::Call};
use serde_json::{Value, json};

use crate::samples::{argument, checked_call, with};

#[test]
fn a_wrong_type_or_an_unknown_field_is_named_by_its_path() {
    let nan = json!({ "\0notJson": "NaN" });
    #[rustfmt::skip]
    let cases = [
        ("leaderboard.query", "chartId", json!("1"), r#"must be an integer, got "1""#),
        ("leaderboard.query", "chartId", json!(1.5), "must be an integer, got 1.5"),
        ("leaderboard.query", "limit", json!(null), "must be an integer, got null"),
        ("leaderboard.query", "limit", nan.clone(), "must be an integer, got NaN"),
        ("leaderboard.query", "chartID", json!(1), r#"unknown field "chartID"; did you mean "chartId"?"#),
        ("leaderboard.query", "chart_id", json!(1), r#"unknown field "chart_id"; did you mean "chartId"?"#),
        ("tabs.register", "title", json!(7), "must be a string, got 7"),
        ("tabs.register", "panels", json!({}), "must be an array, got an object"),
        ("tabs.register", "panels[0]", json!([]), "must be an object, got an array"),
        ("tabs.register", "panels[0].html", json!("<b>"), r#"unknown field "html"; expected one of title, text"#),
        ("tabs.register", "panels[0].kind", json!("html"), r#"must be one of metrics, bars, radar, timeline, leaderboard, text, table, plot, image, buttons, got "html""#),
        ("values.set", "value", json!(true), "must be a finite number or a string or an array, got true"),
        ("values.set", "value[0]", nan.clone(), "must be a finite number, got NaN"),
        ("settings.register", "options[0].default", json!(1), "must be true or false, got 1"),
        ("storage.set", "value", nan, "must be a JSON value, got NaN"),
        ("storage.set", "value", nested(33), "must be at most 32 levels deep, got 33"),
    ];
    for (call, path, value, problem) in cases {
        assert_eq!(
            refusal(call, &with(argument(call), path, value)),
            format!("{path}: {problem}")
        );
    }
    checked_call("storage.set", &json!({ "key": "k", "value": nested(32) })).unwrap();
}

#[test]
fn a_missing_field_or_function_is_named() {
    assert_eq!(
        refusal("leaderboard.query", &json!({})),
        "chartId: is required, got undefined"
    );
    assert_eq!(
        refusal("leaderboard.query", &json!(3)),
        "must be an object, got 3"
    );
    assert_eq!(
        refusal("tabs.regster", &json!({})),
        r#"unknown call "tabs.regster"; did you mean "tabs.register"?"#
    );
}

#[test]
fn a_refusal_stays_short_whatever_it_quotes() {
    let long = "x".repeat(100_000);
    for (path, value) in [("title", &*long), ("order", &long), (&long, "")] {
        let message = refusal(
            "tabs.register",
            &with(argument("tabs.register"), path, value),
        );
        assert!(message.len() < 300, "{} bytes", message.len());
    }
}

#[test]
fn absent_fields_get_their_defaults() {
    let call = checked_call("leaderboard.query", &json!({ "chartId": 7 })).unwrap();
    let expected = v1::LeaderboardQuery {
        chart_id: 7,
        limit: Some(20),
        offset: Some(0),
    };
    assert_eq!(call.built_in(), Some(Call::LeaderboardQuery(expected)));
}

#[test]
fn the_wire_is_held_to_the_same_bounds() {
    let text = v1::TextPanel {
        title: None,
        text: "Hello".into(),
    };
    let extension = |slot, kind| {
        let panels = vec![v1::Panel { kind }];
        Some(Call::TabsExtend(v1::TabExtension {
            tab: 0,
            tab_key: "info".into(),
            slot,
            order: 0,
            panels,
        }))
    };
    let query = v1::LeaderboardQuery {
        chart_id: 1,
        limit: Some(101),
        offset: None,
    };
    let value = v1::LiveValue {
        value: Some(v1::live_value::Value::Number(f64::NAN)),
    };
    let update = v1::ValueUpdate {
        key: "k".into(),
        value: Some(value),
    };
    let write = v1::StorageWrite {
        key: "k".into(),
        value: Some("{".into()),
    };
    let cases = [
        (None, "call: is required"),
        (
            Some(Call::LeaderboardQuery(query)),
            "limit: must be from 1 to 100, got 101",
        ),
        (extension(1, None), "panels[0]: is required"),
        (
            extension(99, Some(v1::panel::Kind::Text(text))),
            "slot: must be one of its named values, got 99",
        ),
        (
            Some(Call::ValuesSet(update)),
            "value: must be a finite number, got NaN",
        ),
        (Some(Call::StorageWrite(write)), "value: must be JSON"),
    ];
    for (call, expected) in cases {
        let message = CheckedCall::from_wire(Contract::built_in(), &v1::Call { call }.into())
            .unwrap_err()
            .to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

fn refusal(call: &str, argument: &Value) -> String {
    checked_call(call, argument).unwrap_err().to_string()
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!(0), |inner, _| json!([inner]))
}
