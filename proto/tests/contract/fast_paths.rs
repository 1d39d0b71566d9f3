//! Each fast path agrees with the general code that it bypasses.

use fastrand::Rng;
use outrigger_proto::Contract;
use outrigger_proto::check::check_json_value;
use outrigger_proto::rule::widen_float;
use outrigger_proto::schema::{Flow, MessageSchema};
use prost::encoding::{WireType, encode_key, encode_varint};

/// The checker's table of scalars has no field with a number this high.
const UNTABULATED_OFFSET: u32 = 100;
#[rustfmt::skip]
const FIELDS: [(&str, &str, WireType); 12] = [
    ("double real", "min: 0, max: 100", WireType::SixtyFourBit),
    ("float share", "above: 0, max: 0.1", WireType::ThirtyTwoBit),
    ("int32 level", "min: -1.5, max: 100.5", WireType::Varint),
    ("uint32 count", "", WireType::Varint),
    ("int64 gold", "", WireType::Varint),
    ("uint64 seed", "", WireType::Varint),
    ("sint32 delta", "max: 1", WireType::Varint),
    ("bool flag", "", WireType::Varint),
    ("optional string name", "min_length: 1, max_length: 3", WireType::LengthDelimited),
    ("optional string id", "id: true", WireType::LengthDelimited),
    ("oneof side { string left", "", WireType::LengthDelimited),
    ("float right", "", WireType::ThirtyTwoBit),
];

/// Returns a contract whose event `sample` has [`FIELDS`], numbered from `offset + 1`.
/// Zero is out of bounds for `share`, so it is required unless `share_label` is "optional".
fn create_contract(offset: u32, share_label: &str) -> Contract {
    let fields = FIELDS
        .iter()
        .zip(offset + 1..)
        .map(|((field, bounds, _), number)| {
            format!("{field} = {number} [(outrigger.v1.bounds) = {{{bounds}}}];")
        });
    let source = format!(
        r#"syntax = "proto3";
        package sample;
        import "outrigger/v1/options.proto";
        option (outrigger.v1.game) = {{ id: "sample", version: "1.0.0" }};
        message Events {{
          oneof event {{ Sample sample = 1000 [(outrigger.v1.sdk).name = "sample"]; }}
        }}
        message Sample {{ {} }} }}"#,
        String::from_iter(fields)
    );
    let source = source.replace("float share", &format!("{share_label} float share"));
    Contract::from_sources(&[("sample.proto", &source)]).unwrap()
}

fn get_schema(contract: &Contract) -> &MessageSchema {
    &contract.events().get("sample").unwrap().payload
}

/// Returns an encoded value that is at or near a bound of some field.
fn generate_value(rng: &mut Rng, wire_type: WireType) -> Vec<u8> {
    let numbers = [
        0.0,
        -0.0,
        0.05,
        0.1,
        0.100_000_01,
        100.0,
        100.1,
        -1.0,
        f64::NAN,
        f64::INFINITY,
    ];
    let integers = [
        0,
        1,
        2,
        -1,
        -2,
        100,
        101,
        1 << 14,
        (1 << 32) - 1,
        1 << 32,
        (1 << 53) - 1,
        1 << 53,
        i64::MIN,
    ];
    let strings: [&[u8]; 9] = [
        b"",
        b"a",
        b"abc",
        b"abcd",
        b"a b",
        b"a\n",
        b"\xff",
        "éé".as_bytes(),
        &[b'a'; 65],
    ];
    let (number, mut value) = (rng.choice(numbers).unwrap(), Vec::new());
    match wire_type {
        WireType::SixtyFourBit => value.extend(f64::to_le_bytes(number)),
        WireType::ThirtyTwoBit => value.extend((number as f32).to_le_bytes()),
        WireType::Varint => encode_varint(rng.choice(integers).unwrap() as u64, &mut value),
        _ => {
            let text = rng.choice(strings).unwrap();
            encode_varint(text.len() as u64, &mut value);
            value.extend(text);
        }
    }
    value
}

#[test]
fn the_table_of_scalars_accepts_only_what_the_checker_does() {
    let contract_pairs = ["", "optional"].map(|label| {
        [0, UNTABULATED_OFFSET].map(|offset| (offset, create_contract(offset, label)))
    });
    let (mut rng, mut valid_count) = (Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        // The first is `share`, and a later one may repeat any field.
        let mut records = vec![(2, WireType::ThirtyTwoBit, 0.05_f32.to_le_bytes().to_vec())];
        records.truncate(rng.usize(..8));
        for _ in 0..rng.usize(1..4) {
            let index = rng.usize(..FIELDS.len());
            let type_index = if rng.u8(..20) == 0 {
                rng.usize(..FIELDS.len())
            } else {
                index
            };
            let wire_type = FIELDS[type_index].2;
            records.push((
                index as u32 + 1,
                wire_type,
                generate_value(&mut rng, wire_type),
            ));
        }
        let removed_length = usize::from(rng.u8(..20) == 0);
        let flow = rng.choice([Flow::FromMod, Flow::ToMod]).unwrap();
        let contracts = rng.choice(&contract_pairs).unwrap();
        let [actual, expected] = contracts.each_ref().map(|(offset, contract)| {
            let (schema, mut encoded) = (get_schema(contract), Vec::new());
            for (number, wire_type, value) in &records {
                encode_key(number + offset, *wire_type, &mut encoded);
                encoded.extend(value);
            }
            encoded.truncate(encoded.len() - removed_length);
            (schema.is_valid(&encoded, flow))
                .then(|| schema.expanded_size(&encoded) - encoded.len())
        });
        assert_eq!(actual, expected, "{records:?}");
        valid_count += usize::from(actual.is_some());
    }
    assert!((2000..18_000).contains(&valid_count), "{valid_count}");
}

#[test]
fn a_short_json_number_reads_as_it_does_with_an_exponent() {
    let (contract, mut rng, mut valid_count) = (create_contract(0, ""), Rng::with_seed(2), 0);
    let read = |field: &str, literal: &str| {
        let (text, mut encoded) = (
            format!(r#"{{"share":0.1,"{field}":{literal}}}"#),
            Vec::new(),
        );
        let outcome = get_schema(&contract).read_json(&text, Flow::ToMod, &mut encoded);
        outcome.ok().map(|()| encoded)
    };
    for _ in 0..10_000 {
        // Some have a leading zero, or no digit on one side of the point.
        let mut literal = String::from(if rng.u8(..4) == 0 { "-" } else { "" });
        literal.extend((0..rng.usize(..4)).map(|_| rng.digit(10)));
        if rng.bool() {
            let base = rng.choice([1, 10]).unwrap();
            literal.push('.');
            literal.extend((0..rng.usize(..13)).map(|_| rng.digit(base)));
        }
        let field = rng
            .choice(["real", "level", "count", "gold", "delta", "right"])
            .unwrap();
        let (actual, with_exponent) = (read(field, &literal), format!("{literal}e0"));
        assert_eq!(actual, read(field, &with_exponent), "{field}: {literal}");
        let is_json = serde_json::from_str::<f64>(&literal).is_ok();
        assert_eq!(check_json_value(&literal).is_ok(), is_json, "{literal}");
        valid_count += usize::from(actual.is_some());
    }
    assert!((1000..9000).contains(&valid_count), "{valid_count}");
}

#[test]
fn a_float_widens_to_its_shortest_decimal() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let integer = (rng.i32(..) >> rng.u32(..32)) as f32;
        for float in [integer, integer / 1000.0, integer / 7.0, -0.0] {
            let expected: f64 = float.to_string().parse().unwrap();
            assert_eq!(widen_float(float).to_bits(), expected.to_bits(), "{float}");
        }
    }
}
