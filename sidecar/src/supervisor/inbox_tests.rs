use outrigger_proto::schema::Flow;
use serde_json::json;

use super::*;
use crate::worker::Event;

const CONTRACT: &str = r#"syntax = "proto3"; package test;
    import "outrigger/v1/options.proto";
    option (outrigger.v1.game) = { id: "test", version: "1.0.0" };
    message Events { oneof event {
      Item step = 1000 [(outrigger.v1.sdk) = {name: "step", droppable: true}];
      Item end = 1001 [(outrigger.v1.sdk) = {name: "end"}];
      Item position = 1002 [(outrigger.v1.sdk) = {name: "position", droppable: true, retained: true}];
    } }
    message Item { string text = 1; }"#;
const MEBIBYTE: usize = 1 << 20;

/// Sends a busy worker each `(name, count, text length)` as one message, and then drains its inbox.
/// Returns the number of events in each run of one name and length.
fn deliver(subscribed: &[&str], sent: &[(&str, usize, usize)]) -> Result<Vec<String>, Overflow> {
    let contract = Contract::from_sources(&[("test.proto", CONTRACT)]).unwrap();
    let inbox = Inbox::default();
    inbox.open(RetainedState::default(), Vec::new(), None);
    let get_number = |name: &&str| contract.events().get(name).unwrap().number;
    inbox.set_subscriptions(Subscriptions {
        events: subscribed.iter().map(get_number).collect(),
        ..Subscriptions::default()
    });
    for &(name, count, length) in sent {
        let event = contract.event_from_json(name, &json!({ "text": "x".repeat(length) }));
        let event = Event::validate(&contract, &event.unwrap()).unwrap();
        let mut builder = BatchBuilder::default();
        (0..count).for_each(|_| builder.push(&event.entry, &event.payload));
        for batch in builder.take_batches() {
            inbox.push(&Input::Events(batch), Scope::Mod);
        }
    }
    let mut received = Vec::new();
    while let Some(Input::Events(batch)) = inbox.pop()?.map(|it| it.input) {
        received.extend(
            batch
                .iter()
                .map(|Event { entry, payload }| match entry.name() {
                    "events.dropped" => entry.payload.json_value(&payload, Flow::ToMod).to_string(),
                    name => format!("{name}/{}", payload.len().saturating_sub(2).min(9)),
                }),
        );
    }
    let runs = received.chunk_by(|a, b| a == b);
    Ok(runs.map(|it| format!("{} {}", it.len(), it[0])).collect())
}

#[test]
fn a_gap_is_marked_in_place_and_required_events_are_kept() {
    let sent = [
        ("step", 16_384, 0),
        ("step", 3, 0),
        ("end", 1, 0),
        ("step", 7, 0),
    ];
    let expected = [
        "16384 step/0",
        r#"1 {"count":3}"#,
        "1 end/0",
        r#"1 {"count":7}"#,
    ];
    assert_eq!(deliver(&["step", "end"], &sent).unwrap(), expected);
}

#[test]
fn large_droppable_events_are_limited_by_bytes() {
    let received = deliver(&["step"], &[("step", 20, MEBIBYTE)]).unwrap();
    assert_eq!(received, ["8 step/9", r#"1 {"count":12}"#]);
}

#[test]
fn the_latest_retained_event_survives_a_gap_with_or_without_a_listener() {
    let sent = [("step", 16_384, 0), ("position", 6, 1), ("position", 1, 2)];
    let received = deliver(&["step", "position"], &sent).unwrap();
    assert_eq!(received[1..], [r#"1 {"count":6}"#, "1 position/2"]);
    assert_eq!(deliver(&["step"], &sent).unwrap()[1..], ["1 position/2"]);
}

#[test]
fn required_events_overflow_by_bytes_and_only_with_a_listener() {
    let burst = deliver(&["end"], &[("end", 50_000, 0)]);
    assert_eq!(burst.unwrap(), ["50000 end/0"]);
    let sent = [("end", 65, MEBIBYTE), ("step", 5, 0)];
    assert!(deliver(&["end"], &sent).is_err());
    assert_eq!(deliver(&["step"], &sent).unwrap(), ["4 end/9", "5 step/0"]);
}

#[test]
fn an_idle_worker_is_not_woken_by_an_event_with_no_listener() {
    let (inbox, contract) = (Inbox::default(), Contract::default());
    inbox.open(RetainedState::default(), Vec::new(), None);
    let event = contract.event_from_json("storage.saved", &json!({}));
    let event = Input::from_event(&contract, &event.unwrap()).unwrap();
    inbox.push(&event, Scope::Mod);
    assert!(inbox.pop().unwrap().is_some() && !inbox.update_busy_flag());
    inbox.push(&event, Scope::Mod);
    assert!(!inbox.is_busy());
}
