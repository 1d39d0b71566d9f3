//! The generated codecs agree with the checks in Rust.

use outrigger_proto::schema::Flow;
use serde_json::{Value, json};

use super::{setup, start};

const SAFE: i64 = (1 << 53) - 1;

/// JSON does not tell 1 from 1.0.
pub fn as_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(as_floats).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, it)| (name, as_floats(it)))
            .collect(),
        other => other,
    }
}

#[test]
fn an_event_reaches_a_mod_as_its_json_would() {
    let body = r#"ctx.on("every", (event) => report("got", {
        ...event, data: event.data && btoa(String.fromCharCode(...event.data)),
    }));"#;
    let (_home, game) = start(&[setup("mirror", body)]);
    let mut events = vec![
        json!({}),
        json!({ "i32": i32::MIN, "i64": -SAFE, "u32": u32::MAX, "u64": SAFE, "s32": i32::MIN, "s64": -SAFE,
            "f32": u32::MAX, "f64": SAFE, "sf32": -1, "sf64": -SAFE, "real": -1e300, "flag": true }),
        json!({ "i32": -1, "i64": SAFE, "s32": 64, "s64": SAFE, "sf64": -1, "numbers": [-65, 0, 63], "limit": 128 }),
        json!({ "text": "\u{feff}\u{feff}é🎵", "data": "AP8=", "mood": "veryCross", "enemy": {}, "right": {},
            "enemies": [{ "name": "a".repeat(200) }, {}], "json": { "a": [1, null] } }),
        json!({ "byName": { "__proto__": 0.5, "": 0 }, "byNumber": { "-4": { "count": 1 }, "0": {} },
            "byFlag": { "true": "", "false": "no" }, "left": "" }),
    ];
    let floats = (1..200u32).map(|seed| f32::from_bits(seed.wrapping_mul(2_654_435_761)));
    let floats = floats
        .chain((1..200).map(|step| step as f32 * 0.37))
        .chain([0.1, 1e-45, f32::MAX]);
    events.extend(
        floats
            .filter(|it| it.is_finite())
            .map(|short| json!({ "short": short })),
    );
    game.publish(events.iter().map(|event| ("every", event.clone())));

    let schema = &game.contract.events().get("every").unwrap().payload;
    for (got, sent) in game
        .wait_reports("mirror", "got", events.len())
        .into_iter()
        .zip(&events)
    {
        let encoded = game
            .contract
            .event_from_json("every", sent)
            .unwrap()
            .payload;
        assert_eq!(
            as_floats(got),
            as_floats(schema.json_value(&encoded, Flow::ToMod))
        );
    }
}

/// An object with no prototype is never plainly valid, so it always takes the way of JSON.
#[test]
fn a_posted_call_fares_as_one_that_waits() {
    let body = r##"const fields = `real short i32 i64 u32 u64 s32 s64 f32 f64 sf32 sf64 flag text data mood enemy numbers
          enemies byName byNumber byFlag left right share limit id color pair json other`.split(/\s+/);
        const nested = (levels) => levels ? [nested(levels - 1)] : 0;
        const samples = [
          undefined, null, true, false, 0, -0, 1, -1, 0.1, 0.10000001, 0.5, 1e-46, 63, 64, -65, 128, 129, 1e39, NaN, Infinity,
          ...[31, 32, 53].flatMap((bits) => [2 ** bits - 1, 2 ** bits, 1 - 2 ** bits, -(2 ** bits), -1 - 2 ** bits]),
          "", "a", "ab", "🎵", "🎵🎵", "é", "a\ud800", "a b", "a\n", "calm", "veryCross", "#12aB9f", "#12aB9f0", "AP8=",
          "a".repeat(64), "a".repeat(65), "é".repeat(200), "a".repeat(20000), 1n, () => {}, new Date(0), new Map(),
          new Uint8Array(200), new Uint8Array(301), [], [1, -(2 ** 40)], [1, 2, 3, 4], [0.5], [undefined], [{}], nested(32), nested(33),
          {}, { count: 1 }, { count: 1, more: undefined }, { name: "a", health: 100 }, { name: "a", health: 101 }, { name: "a" },
          [{ name: "é".repeat(99), health: 0 }], { a: 1, b: 0.1 }, { a: 2 }, { a: 0, b: 0, c: 0 }, { overlylong: 0 }, { a: NaN },
          { "-3": { count: 2 } }, { "03": { count: 2 } }, { "2147483648": { count: 2 } }, { true: "a", false: "" }, { yes: "a" },
          { "\0notJson": "a" }, { "\ud800": 1 },
        ];
        ctx.on("step", () => {
          const cases = fields.flatMap((field) => samples.map((sample) => ({ [field]: sample })));
          cases.push({ left: "a", right: { count: 1 } }, { left: null, right: { count: 1 } });
          const differing = [];
          let accepted = 0;
          for (const plain of cases) {
            const waited = refusal(() => echo(Object.assign(Object.create(null), plain)));
            if (refusal(() => echo(plain)) !== waited) differing.push(waited);
            if (!waited) accepted++;
          }
          report("done", { accepted, differing, refused: cases.length - accepted });
        });"##;
    let (_home, game) = start(&[setup("twin", body)]);
    game.publish([("step", json!({}))]);
    let done = &game.wait_reports("twin", "done", 1)[0];
    assert_eq!(done["differing"], json!([]));
    let [accepted, refused] =
        ["accepted", "refused"].map(|name| done[name].as_u64().unwrap() as usize);
    assert!(accepted > 300 && refused > 1000, "{done}");
    for pair in game.wait_calls("twin", 2 * accepted).chunks(2) {
        assert_eq!(game.read(&pair[0].call), game.read(&pair[1].call));
    }
}

#[test]
fn plain_calls_do_not_wait_and_a_quota_still_throws_at_once() {
    let body = r#"const round = (at) => {
          echo({ enemy: { name: "Gull", health: at } });
          values.set("text", `${at}`);
          stage.draw([{ kind: "rect", x: 0, y: 0, width: 1, height: at / 100 }]);
          return storage.set("at", at);
        };
        ctx.on("step", () => {
          round(0);
          round(1);
          let waits = 0;
          // Only a call that waits is turned into JSON.
          Object.defineProperty(Object.prototype, "toJSON", { configurable: true, value() { waits++; return this; } });
          const ids = [2, 3, 4].map(round);
          delete Object.prototype.toJSON;
          for (let at = 0; at < 30; at++) storage.set("k0", "x".repeat(at % 2 ? 10 : 400_000));
          let [stored, shown] = [0, 1];
          report("done", [waits, ids, storage.get("at"),
            refusal(() => { for (;; stored++) storage.set(`k${stored}`, "x".repeat(100_000)); }), stored,
            refusal(() => { for (;; shown++) values.set(`k${shown}`, 1); }), shown]);
        });"#;
    let (_home, game) = start(&[setup("eager", body).manifest("permissions", ["stage"])]);
    game.publish([("step", json!({}))]);
    let done = &game.wait_reports("eager", "done", 1)[0];
    let counts = json!([done[0], done[1], done[2], done[4], done[6]]);
    assert_eq!(counts, json!([0, [3, 4, 5], 4, 10, 256]));
    harness::assert_mentions(&done.to_string(), &["storage quota", "quota of 256 keys"]);
}
