//! A game's own messages between JSON and protobuf, with prost-reflect as the other party.

use std::sync::Arc;

use outrigger_proto::check::{Caller, CheckedCall, Declarations};
use outrigger_proto::schema::{Flow, MAX_SAFE_INTEGER, MessageSchema};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage, Value as Wire,
};
use serde_json::{Value, json};

use crate::samples::{farm, panel, tab, with};

fn schema() -> Arc<MessageSchema> {
    Arc::clone(&farm().events().get("everything").unwrap().payload)
}

fn descriptor() -> MessageDescriptor {
    let pool = DescriptorPool::from_file_descriptor_set(farm().descriptor_set()).unwrap();
    pool.get_message_by_name("farm.api.Everything").unwrap()
}

fn read(json: &Value, flow: Flow) -> Result<Vec<u8>, String> {
    let mut encoded = Vec::new();
    let outcome = schema().read_json(&json.to_string(), flow, &mut encoded);
    outcome
        .map(|()| encoded)
        .map_err(|refusal| refusal.to_string())
}

/// As a mod gets it. No map has two keys, since a map has no order.
fn sample(random: &mut fastrand::Rng) -> Value {
    let mut text = |most| -> String {
        let letters = ['a', 'é', '"', '\\', '\n', '\0', '😀'];
        (0..random.usize(..most))
            .map(|_| letters[random.usize(..7)])
            .collect()
    };
    let (short, long, key) = (text(4), text(300), text(9));
    let wide = |random: &mut fastrand::Rng| {
        random.i64(-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER) >> random.u8(..53)
    };
    let rain = json!({ "strength": 0.1, "seconds": random.u32(1..) });
    let is_word = random.bool();
    json!({
        "aDouble": random.f64() * 1e9, "aFloat": f64::from(random.i16(..)) / 10.0,
        "anInt32": random.i32(..), "anInt64": wide(random),
        "aUint32": random.u32(..), "aUint64": wide(random).abs(),
        "aSint32": random.i32(..), "aSint64": wide(random),
        "aFixed32": random.u32(..), "aFixed64": wide(random).abs(),
        "anSfixed32": random.i32(..), "anSfixed64": wide(random),
        "flag": random.bool(), "text": long, "data": "AP8/+w==",
        "season": (["earlySpring", "winter"][random.usize(..2)]),
        "note": random.bool().then_some(&short),
        "numbers": Vec::from_iter((0..random.usize(..40)).map(|_| wide(random))),
        "unpacked": [0.5, -0.1],
        "crops": vec![json!({ "name": long, "days": random.u32(..=90) }); random.usize(..3)],
        "byNumber": { random.i32(..).to_string(): short },
        "byName": { key: rain }, "byFlag": { random.bool().to_string(): "" },
        "word": is_word.then_some(&short), "rain": (!is_word).then_some(&rain),
        "basket": { "items": [short] },
    })
}

#[test]
fn every_type_survives_the_way_through_another_protobuf_library() {
    let (schema, descriptor, mut random) = (schema(), descriptor(), fastrand::Rng::with_seed(7));
    for _ in 0..200 {
        let given = sample(&mut random);
        let theirs = DynamicMessage::decode(
            descriptor.clone(),
            &read(&given, Flow::FromMod).unwrap()[..],
        )
        .unwrap();
        for name in [
            "anInt32",
            "anInt64",
            "aSint32",
            "aSint64",
            "anSfixed32",
            "anSfixed64",
        ] {
            let value = theirs.get_field(&descriptor.get_field_by_json_name(name).unwrap());
            assert_eq!(
                value.as_i64().or(value.as_i32().map(i64::from)),
                given[name].as_i64()
            );
        }
        let data = theirs.get_field_by_name("data").unwrap();
        assert_eq!(data.as_bytes().unwrap()[..], [0, 255, 63, 251]);
        let checked = schema
            .check(theirs.encode_to_vec().into(), Flow::ToMod)
            .unwrap();
        assert_eq!(schema.json_value(&checked, Flow::ToMod), given);
    }
}

#[test]
fn whatever_passes_the_check_decodes_and_keeps_the_bounds() {
    let (schema, descriptor, mut random) = (schema(), descriptor(), fastrand::Rng::with_seed(8));
    let mut passed = 0;
    for _ in 0..40 {
        let whole = read(&sample(&mut random), Flow::FromMod).unwrap();
        for _ in 0..100 {
            let mut damaged = whole.clone();
            match random.u8(..3) {
                0 => damaged[random.usize(..whole.len())] = random.u8(..),
                1 => damaged.truncate(random.usize(..whole.len())),
                _ => damaged.extend_from_slice(&whole[random.usize(..whole.len())..]),
            }
            let checked = schema.check(damaged.clone().into(), Flow::ToMod);
            assert_eq!(
                checked.is_ok(),
                schema.accept_bytes(&damaged, &mut Vec::new()).is_ok()
            );
            if let Ok(checked) = checked {
                passed += 1;
                let theirs = DynamicMessage::decode(descriptor.clone(), checked).unwrap();
                assert!(schema.is_valid(&theirs.encode_to_vec(), Flow::ToMod));
            }
        }
    }
    assert!((100..3900).contains(&passed), "{passed}");
}

#[test]
fn a_bad_argument_is_refused_by_its_path() {
    let legal = with(
        with(sample(&mut fastrand::Rng::with_seed(1)), "word", "w"),
        "rain",
        Value::Null,
    );
    #[rustfmt::skip]
    let cases = [
        ("aFloat", json!(1e39), "aFloat: must be a finite 32-bit float, got 1e+39"),
        ("aUint64", json!(1_u64 << 53), "aUint64: must be from 0 to 9007199254740991, got 9007199254740992"),
        ("aSint32", json!(1_u64 << 31), "aSint32: must be from -2147483648 to 2147483647, got 2147483648"),
        ("data", json!("!"), r#"data: must be a Uint8Array, or its base64, got "!""#),
        ("text", json!({ "\0bytes": "AA==" }), "text: must be a string, got a Uint8Array"),
        ("season", json!("unspecified"), r#"season: must be one of winter, earlySpring, got "unspecified""#),
        ("rain", json!({ "strength": 0 }), "rain: only one of word, rain may be given"),
        ("byNumber", json!({ "x": "" }), "byNumber.x: must be a key that is an integer from -2147483648 to 2147483647"),
        ("byName", json!({ "k": { "strength": 0.2 } }), "byName.k.strength: must be from 0 to 0.1, got 0.2"),
        ("crops", json!([{ "days": 1 }]), "crops[0].name: is required, got undefined"),
        ("basket", json!([]), "basket: must be an object, got an array"),
    ];
    for (path, value, expected) in cases {
        assert_eq!(
            read(&with(legal.clone(), path, value), Flow::FromMod).unwrap_err(),
            expected
        );
    }
    for text in [
        "",
        "{",
        r#"{"text":"a",}"#,
        r#"{"text":"\ud800"}"#,
        "{} 1",
        r#"{"flag":tru}"#,
    ] {
        let mut out = vec![7];
        let refusal = schema().read_json(text, Flow::ToMod, &mut out).unwrap_err();
        assert!(
            refusal.to_string().contains("must be JSON"),
            "{text}: {refusal}"
        );
        assert_eq!(out, [7]);
    }
}

#[test]
fn a_game_may_leave_fields_out_but_not_break_a_bound() {
    let (schema, mut event) = (schema(), DynamicMessage::new(descriptor()));
    let rain = event.descriptor().get_field_by_name("rain").unwrap().kind();
    let rain = DynamicMessage::new(rain.as_message().unwrap().clone());
    event.set_field_by_name("rain", Wire::Message(rain));
    let checked = schema
        .check(event.encode_to_vec().into(), Flow::ToMod)
        .unwrap();
    let seen = schema.json_value(&checked, Flow::ToMod);
    assert_eq!(seen["rain"], json!({ "strength": 0.0, "seconds": 60 }));
    assert_eq!(
        [&seen["season"], &seen["basket"]],
        [&Value::Null, &json!({ "items": [] })]
    );

    event.set_field_by_name("a_uint64", Wire::U64(u64::MAX));
    let refusal = schema
        .check(event.encode_to_vec().into(), Flow::ToMod)
        .unwrap_err();
    assert_eq!(refusal.path, "aUint64");
}

#[test]
fn the_game_threads_checks_allocate_nothing() {
    let (schema, mut out) = (schema(), Vec::with_capacity(1 << 16));
    let mut given = sample(&mut fastrand::Rng::with_seed(2));
    given["text"] = "é\"\n".repeat(100).into();
    let text = given.to_string();
    let counted = allocation_counter::measure(|| {
        schema.read_json(&text, Flow::ToMod, &mut out).unwrap();
        assert!(schema.is_valid(&out, Flow::ToMod));
        out.extend([0x08, 1]);
        assert!(!schema.is_valid(&out, Flow::ToMod));
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn calls_are_held_to_the_games_permissions_tabs_and_kits() {
    let caller = Caller {
        contract: farm(),
        ..Caller::default()
    };
    let mut declared = Declarations::default();
    let mut call = |name, argument: Value| {
        let call = CheckedCall::from_json(&caller.contract, name, &argument.to_string());
        let outcome = call.and_then(|call| declared.accept_in_setup(&caller, &call));
        outcome.map_or_else(|refusal| refusal.to_string(), |()| "accepted".into())
    };
    assert_eq!(call("class.register", json!({ "name": "Rye" })), "accepted");
    assert_eq!(
        call("weather.rain", json!({ "strength": 0 })),
        r#"needs "permissions": ["weather"] in mod.json"#
    );
    let extension = json!({ "tab": "barn", "slot": "top", "order": 0, "panels": [panel("text")] });
    assert_eq!(call("tabs.extend", extension), "accepted");
    assert_eq!(
        call("tabs.register", tab(panel("metrics"))),
        r#"panels[0].fields[0].source: "chart" needs the rhythm kit, which farm 2.1.0 lacks"#
    );
    let crops = declared
        .own
        .iter()
        .map(|it| caller.contract.call_to_json(it));
    assert_eq!(
        Vec::from_iter(crops),
        [Some((
            "class.register",
            json!({ "name": "Rye", "days": 7 })
        ))]
    );
}
