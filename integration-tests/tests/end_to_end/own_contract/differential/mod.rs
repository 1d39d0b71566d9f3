//! The Rust and JavaScript codecs against prost-reflect, on seeded random schemas and values.

mod generate;
mod oracle;

use fastrand::Rng;
use harness::v1::game_message::Message as ToSidecar;
use harness::{Home, Mod, StandIn};
use outrigger_proto::schema::Flow;
use outrigger_proto::{Contract, Envelope, event_batch};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use serde_json::Value;

use self::generate::{MESSAGE_COUNT, generate_contract, generate_message};
use super::codecs::as_floats;

/// Field 18,999 as a varint, as bytes, and as a group that contains field 1.
const UNKNOWN_FIELDS: &[u8] = b"\xb8\xa3\x09\x01\xba\xa3\x09\x02hi\xbb\xa3\x09\x08\x01\xbc\xa3\x09";

struct Case {
    event: Envelope,
    descriptor: MessageDescriptor,
    expected: Value,
}

impl Case {
    fn decode(&self, encoded: &[u8]) -> Value {
        let message = DynamicMessage::decode(self.descriptor.clone(), encoded).unwrap();
        oracle::convert_message(&message)
    }

    #[track_caller]
    fn assert_matches(&self, actual: Value) {
        assert_eq!(as_floats(actual), as_floats(self.expected.clone()));
    }
}

fn generate_cases(seed: u64, values_per_message: usize) -> (Contract, Vec<Case>) {
    println!("seed {seed}");
    let mut random = Rng::with_seed(seed);
    let source = generate_contract(&mut random);
    let contract = Contract::from_sources(&[("random.proto", &source)]).unwrap();
    let pool = DescriptorPool::from_file_descriptor_set(contract.descriptor_set()).unwrap();
    let generate_case = |index: usize| {
        let index = index % MESSAGE_COUNT;
        let descriptor = pool
            .get_message_by_name(&format!("random.M{index}"))
            .unwrap();
        // Concatenation repeats scalars, splits lists, merges messages and replaces oneof members.
        let parts = (0..random.usize(1..4)).map(|_| generate_message(&mut random, &descriptor, 0));
        let payload = Vec::from_iter(parts.map(|part| part.encode_to_vec())).join(UNKNOWN_FIELDS);
        let decoded = DynamicMessage::decode(descriptor.clone(), &payload[..]).unwrap();
        let (number, payload) = (1000 + index as u32, payload.into());
        Case {
            event: Envelope { number, payload },
            descriptor,
            expected: oracle::convert_message(&decoded),
        }
    };
    let cases = (0..MESSAGE_COUNT * values_per_message).map(generate_case);
    (contract, cases.collect())
}

#[test]
fn rust_codecs_match_prost_reflect() {
    for seed in 0..30 {
        let (contract, cases) = generate_cases(seed, 5);
        for case in cases {
            let schema = &contract.events().at(case.event.number).unwrap().payload;
            let mut scratch = Vec::new();
            let accepted = schema
                .accept_bytes(&case.event.payload, &mut scratch)
                .unwrap();
            case.assert_matches(case.decode(accepted));
            case.assert_matches(schema.json_value(accepted, Flow::ToMod));
            for flow in [Flow::FromMod, Flow::ToMod] {
                let mut encoded = Vec::new();
                schema
                    .read_json(&case.expected.to_string(), flow, &mut encoded)
                    .unwrap();
                case.assert_matches(case.decode(&encoded));
            }
        }
    }
}

/// Reports each event as JSON, and passes it back twice: as JSON, then through the encoder.
const ECHO_MOD: &str = r#"import { defineMod } from "@outrigger/sdk";
import { echo, report } from "@outrigger/game";
const toBase64 = (_, value) => value instanceof Uint8Array ? btoa(String.fromCharCode(...value)) : value;
// The runtime's request for a codec is JSON too, and has a `kind`.
let jsonCount = 0;
const countJson = { configurable: true, value() { if (this.kind !== "codec") jsonCount++; return this; } };
export default defineMod({ setup(ctx) {
  for (const name of NAMES) ctx.on(name, (event) => {
    report({ json: JSON.stringify(event, toBase64) });
    echo[name](Object.assign(Object.create(null), event));
    Object.defineProperty(Object.prototype, "toJSON", countJson);
    echo[name](event);
    delete Object.prototype.toJSON;
    if (jsonCount > 0) throw new Error("the encoder gave up");
  });
} });"#;

#[test]
fn javascript_codecs_match_prost_reflect() {
    let names = Vec::from_iter((0..MESSAGE_COUNT).map(|index| format!("m{index}")));
    let echo = Mod::new("echo", &ECHO_MOD.replace("NAMES", &format!("{names:?}")));
    for seed in 100..106 {
        let (contract, cases) = generate_cases(seed, 8);
        let home = Home::new().with_mod(&echo);
        let game = StandIn::start(home.sidecar().budget(super::BUDGETS), &contract, false);
        game.wait_commits(1);
        let events = cases.iter().map(|case| case.event.clone());
        game.send(ToSidecar::Events(event_batch::encode(events)));

        let calls = game.wait_calls("echo", 3 * cases.len());
        for (case, calls) in cases.iter().zip(calls.chunks(3)) {
            let (_, report) = game.read(&calls[0].call);
            case.assert_matches(serde_json::from_str(report["json"].as_str().unwrap()).unwrap());
            for echoed in &calls[1..] {
                let envelope = echoed.call.clone().unwrap().call.unwrap();
                case.assert_matches(case.decode(&envelope.payload));
            }
        }
    }
}
