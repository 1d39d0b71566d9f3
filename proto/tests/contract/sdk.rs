//! The contract as mods see it.

use outrigger_proto::Contract;
use outrigger_proto::sdk::typescript;
use serde_json::json;

#[test]
fn the_sdks_types_have_not_drifted_from_the_contract() {
    let (committed, generated) = (
        include_str!("../../../sdk-ts/src/contract.ts"),
        typescript(),
    );
    assert!(
        committed.lines().eq(generated.lines()),
        "sdk-ts/src/contract.ts is out of date: run `make generate`"
    );
}

#[test]
fn the_types_carry_comments_and_bounds() {
    let generated = typescript();
    for text in [
        "How many entries to return.",
        "rom 1 to 100",
        "1 to 24 characters",
    ] {
        assert!(generated.contains(text), "{text}");
    }
}

#[test]
fn an_event_reaches_a_mod_with_numbers_zeros_and_nulls() {
    let event = Contract::built_in()
        .event_from_json("game.hit", &json!({ "seq": 7, "timeMs": 1.5 }))
        .unwrap();
    let hit = json!({
        "seq": 7, "timeMs": 1.5, "column": 0, "tier": 0, "part": "tap", "offsetMs": null,
        "combo": 0, "accuracy": 0.0,
    });
    assert_eq!(
        Contract::built_in().event_to_json(&event),
        Some(("game.hit", hit))
    );
}
