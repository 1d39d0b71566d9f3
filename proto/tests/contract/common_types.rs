//! Recursive messages, well-known types, 64-bit ids, proto2, and the limits on a whole value.

use outrigger_proto::Contract;
use outrigger_proto::check::CheckedCall;
use outrigger_proto::schema::{Flow, MAX_EXPANDED_BYTES, MAX_VALUE_DEPTH, MessageSchema};
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

fn load_contract() -> Contract {
    Contract::from_sources(&[("quest.proto", include_str!("games/quest.proto"))]).unwrap()
}

fn get_event<'a>(contract: &'a Contract, name: &str) -> &'a MessageSchema {
    &contract.events().get(name).unwrap().payload
}

/// Reads JSON as protobuf, and returns what a mod would see or the error.
fn round_trip(schema: &MessageSchema, text: &str, flow: Flow) -> Result<Value, String> {
    let mut encoded = Vec::new();
    let outcome = schema.read_json(text, flow, &mut encoded);
    outcome.map_err(|error| error.to_string())?;
    Ok(schema.json_value(&encoded, Flow::ToMod))
}

#[test]
fn values_arrive_in_their_documented_form() {
    let contract = load_contract();
    #[rustfmt::skip]
    let cases = [
        ("{}", "score", json!(null)),
        ("{}", "seenAt", json!(null)),
        ("{}", "metadata", json!(null)),
        (r#"{"score":0}"#, "score", json!(0)),
        (r#"{"score":{"value":0}}"#, "score", json!(0)),
        (r#"{"seenAt":{}}"#, "seenAt", json!({ "seconds": 0, "nanos": 0 })),
        (r#"{"metadata":{"a":[1,null,{"b":0.5}],"c":""}}"#, "metadata", json!({ "a": [1, null, { "b": 0.5 }], "c": "" })),
        (r#"{"steamId":76561197960265731}"#, "steamId", json!("76561197960265731")),
        (r#"{"steamId":"18446744073709551615"}"#, "steamId", json!("18446744073709551615")),
        (r#"{"MaxHP":3}"#, "maxHp", json!(3)),
        (r#"{"max_hp":3}"#, "maxHp", json!(3)),
    ];
    for (text, field, expected) in cases {
        let seen = round_trip(get_event(&contract, "player"), text, Flow::ToMod).unwrap();
        assert_eq!(seen[field], expected, "{text}");
    }
}

#[test]
fn errors_quote_numbers_as_given() {
    let contract = load_contract();
    #[rustfmt::skip]
    let cases = [
        (r#"{"gold":76561197960265731}"#, "gold: must be from -9007199254740991 to 9007199254740991, got 76561197960265731"),
        (r#"{"gold":1e300}"#, "gold: must be from -9007199254740991 to 9007199254740991, got 1e300"),
        (r#"{"speed":1e39}"#, "speed: must be a finite 32-bit float, got 1e39"),
        (r#"{"score":101}"#, "score: must be at most 100, got 101"),
        (r#"{"steamId":"-1"}"#, "steamId: must be from 0 to 18446744073709551615, got -1"),
        (r#"{"steamId":76561197960265730}"#, "steamId: must be an integer in a string, got 76561197960265730"),
        (r#"{"MaxHP":3}"#, r#"MaxHP: unknown field "MaxHP"; did you mean "maxHp"?"#),
    ];
    for (text, expected) in cases {
        let error = round_trip(get_event(&contract, "player"), text, Flow::FromMod).unwrap_err();
        assert_eq!(error, expected);
    }
}

#[test]
fn depth_limit_is_that_of_protobuf_parsers() {
    let contract = load_contract();
    let schema = get_event(&contract, "node");
    let pool = DescriptorPool::from_file_descriptor_set(contract.descriptor_set()).unwrap();
    let descriptor = pool.get_message_by_name("quest.Node").unwrap();
    for (open, close, levels) in [(r#"{"next":"#, "}", 1), (r#"{"named":{"a":"#, "}}", 2)] {
        let nest = |count| format!("{}{{}}{}", open.repeat(count), close.repeat(count));
        let (max_count, mut encoded) = ((MAX_VALUE_DEPTH - 1) / levels, Vec::new());
        schema
            .read_json(&nest(max_count), Flow::FromMod, &mut encoded)
            .unwrap();
        DynamicMessage::decode(descriptor.clone(), &encoded[..]).unwrap();
        for count in [max_count + 1, 100_000] {
            let error = round_trip(schema, &nest(count), Flow::FromMod).unwrap_err();
            assert!(
                error.ends_with("at most 100 protobuf levels deep"),
                "{error}"
            );
            assert!(error.len() < 400, "{error}");
        }
    }
    let mut encoded = Vec::new();
    for _ in 0..2000 {
        prost::encoding::bytes::encode(1, &std::mem::take(&mut encoded), &mut encoded);
    }
    let error = schema.accept_bytes(&encoded, &mut Vec::new()).unwrap_err();
    assert!(error.problem.contains("at most 100"), "{error}");
}

#[test]
fn bounds_and_defaults_apply_inside_recursive_messages() {
    let contract = load_contract();
    let schema = get_event(&contract, "node");
    let text = r#"{"choices":[{"target":{"choices":[{"weight":11}]}}]}"#;
    assert_eq!(
        round_trip(schema, text, Flow::FromMod).unwrap_err(),
        "choices[0].target.choices[0].weight: must be at most 10, got 11"
    );
    let seen = round_trip(schema, r#"{"next":{"choices":[{}]}}"#, Flow::FromMod).unwrap();
    assert_eq!(
        seen["next"]["choices"],
        json!([{ "target": null, "weight": 1 }])
    );
    assert!(
        std::ptr::eq(schema, get_event(&load_contract(), "node")),
        "a reload must not leak"
    );
}

#[test]
fn a_game_may_use_any_valid_encoding_without_allocating() {
    let (contract, mut scratch) = (load_contract(), Vec::with_capacity(1024));
    let schema = get_event(&contract, "player");
    let records: [&[u8]; 8] = [
        b"\x42\x02\x01\x02",         // levels: [1, 2]
        b"\x48\x01",                 // max_hp: 1
        b"\x12\x02\x08\x05",         // seen_at.seconds: 5
        b"\x78\x09",                 // an unknown field
        b"\x40\xff\xff\xff\xff\x0f", // levels: -1, unpacked and in five bytes
        b"\x48\x02",                 // max_hp: 2
        b"\x12\x02\x10\x06",         // seen_at.nanos: 6
        b"\x42\x00",                 // levels: []
    ];
    let encoded = records.concat();
    let allocations = allocation_counter::measure(|| {
        schema.accept_bytes(&encoded, &mut scratch).unwrap();
    });
    assert_eq!(allocations.count_total, 0);
    let accepted = schema.accept_bytes(&encoded, &mut scratch).unwrap();
    let seen = schema.json_value(accepted, Flow::ToMod);
    assert_eq!(
        json!([seen["levels"], seen["maxHp"], seen["seenAt"]]),
        json!([[1, 2, -1], 2, { "seconds": 5, "nanos": 6 }])
    );
    assert!(schema.check(encoded.clone().into(), Flow::FromMod).is_err());
    assert!(schema.accept_bytes(&encoded[..3], &mut scratch).is_err());
}

#[test]
fn expanded_size_counts_omitted_fields() {
    let contract = load_contract();
    let gather = |count| {
        let text = json!({ "players": vec![json!({}); count] }).to_string();
        CheckedCall::from_json(&contract, "gather", &text)
    };
    let call = gather(1000).unwrap();
    let (schema, encoded) = (&call.entry().payload, &call.envelope().payload);
    let json_bytes = schema.json_value(encoded, Flow::ToMod).to_string().len();
    assert!((json_bytes..2 * json_bytes).contains(&call.expanded_bytes()));
    let received = CheckedCall::from_wire(&contract, call.envelope()).unwrap();
    assert_eq!(received.expanded_bytes(), call.expanded_bytes());

    let longest_posted = b"\x0a\x00".repeat(schema.max_safe_length() / 2);
    assert!(schema.expanded_size(&longest_posted) <= MAX_EXPANDED_BYTES);
    let error = gather(300_000).unwrap_err();
    assert!(error.problem.contains("over 33554432 bytes"), "{error}");
}

#[test]
fn typescript_types_match_the_values() {
    let types = load_contract().typescript();
    for expected in [
        "  next: Node | null;",
        "  next?: NodeInput | null;",
        "  choices?: readonly ChoiceInput[];",
        "/** Bounds: at most 100. */\n  score: number | null;",
        "  seenAt: Timestamp | null;",
        "  metadata: Record<string, sdk.Json> | null;",
        "  steamId: string | null;",
    ] {
        assert!(types.contains(expected), "{expected}\n{types}");
    }
}

#[test]
fn proto2_fields_are_optional_or_required() {
    let source = r#"syntax = "proto2";
        import "outrigger/v1/options.proto";
        option (outrigger.v1.game) = { id: "old", version: "1.0.0" };
        message Events { oneof event { Unit unit = 1000 [(outrigger.v1.sdk).name = "unit"]; } }
        enum Race { ELF = 1; }
        message Unit { required bool alive = 1; optional int32 age = 2 [default = 7]; optional Race race = 3; }"#;
    let contract = Contract::from_sources(&[("old.proto", source)]).unwrap();
    let read = |text| round_trip(get_event(&contract, "unit"), text, Flow::FromMod);
    assert_eq!(read("{}").unwrap_err(), "alive: is required, got undefined");
    assert_eq!(
        read(r#"{"alive":false,"race":"elf"}"#).unwrap(),
        json!({ "alive": false, "age": null, "race": "elf" })
    );
    assert!(contract.typescript().contains(r#"null means "7""#));
}
