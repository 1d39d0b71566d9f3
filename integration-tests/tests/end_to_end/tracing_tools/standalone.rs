//! A tester in the game's role, with grpcurl alone.

use harness::v1::sidecar_message::Message;
use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::{Mine, create_mod};

const LONG_DEADLINE_MS: u32 = 50_000;

#[test]
fn a_query_waits_for_an_answer_which_also_settles_later_ones() {
    let body = r#"ctx.on("ore.found", async ({ text }) =>
      report("load", await cart.weigh({ text }).catch((error) => error.message)));"#;
    let home = Home::new().with_mod(&create_mod("scale", body));
    let mine = Mine::start(&home, &[]);
    mine.emit_ore("first");
    mine.wait_log(&["[scale]", "cart.weigh waits for Mods/Answer"]);
    assert_eq!(mine.answer_weight(12), 1);
    mine.emit_ore("second");
    mine.wait_reports("scale", "load", 2);

    let refusal = json!({ "name": "cart.weigh", "refusal": "the scale is broken" });
    mine.call_method("Answer", refusal).success();
    mine.emit_ore("third");
    let loads = mine.wait_reports("scale", "load", 3);
    assert_eq!(loads[..2], vec![json!({ "kilograms": 12 }); 2]);
    assert_mentions(loads[2].as_str().unwrap(), &["the scale is broken"]);
    assert_eq!(mine.mod_info("scale").fault, None);
}

#[test]
fn a_query_of_the_library_rejects_until_it_is_given_an_answer() {
    let body = r#"ctx.on("play.end", async () =>
      report("total", await library.plays().then((it) => it.total, (error) => error.message)));"#;
    let home = Home::new().with_mod(&Mod::setup("reader", body));
    let sidecar = Mine(home.sidecar().start());
    sidecar.wait_running("reader");
    sidecar.emit("", "play.end", json!({}));
    let rejection = sidecar.report("reader", "total");
    assert_mentions(rejection.as_str().unwrap(), &["no game is attached"]);
    let answer = json!({ "name": "library.plays", "answer": { "total": 7 } });
    sidecar.call_method("Answer", answer).success();
    sidecar.emit("", "play.end", json!({}));
    assert_eq!(sidecar.wait_reports("reader", "total", 2)[1], 7);
}

#[test]
fn a_hook_gives_each_mods_answer_in_load_order_and_names_those_that_gave_none() {
    let home = Home::new();
    for (id, handler) in [
        (
            "a-late",
            "async () => { await new Promise((it) => setTimeout(it, 20)); return { kilograms: 1 }; }",
        ),
        ("b-prompt", "({ text }) => ({ kilograms: text.length })"),
        (
            "c-silent",
            r#"({ text }) => text === "hang" ? new Promise(() => {}) : undefined"#,
        ),
    ] {
        home.install(&create_mod(
            id,
            &format!(r#"ctx.answer("vein.roll", {handler});"#),
        ));
    }
    let mine = Mine::start(&home, &[]);
    let expected = json!({
        "answers": [
            { "modId": "a-late", "answer": { "kilograms": 1 } },
            { "modId": "b-prompt", "answer": { "kilograms": 6 } },
            { "modId": "c-silent", "answer": null },
        ],
        "unansweredModIds": [],
    });
    assert_eq!(mine.ask_vein("copper", LONG_DEADLINE_MS), expected);
    let unanswered = mine.ask_vein("hang", 50)["unansweredModIds"].to_string();
    assert_mentions(&unanswered, &["c-silent"]);
}

#[test]
fn content_is_merged_and_rules_are_applied_for_the_enabled_mods() {
    let pack = Mod::new("a-pack", "")
        .manifest("content", json!({ "tools.register": ["tools.json"] }))
        .file("main.ts", "export default { setup() {} };")
        .file("tools.json", r#"[{ "id": "drill", "power": 9 }]"#);
    let doubler = r#"tools.register({ id: "drill", power: 20 });
      ctx.patch("tools.register", { id: "pick", power: 2 });
      const rule = ctx.rule("ore.yield", (it, { factor }) => ({ kilograms: it.kilograms * factor }), { factor: 2 });
      ctx.on("ore.found", () => rule.update({ factor: 3 }));"#;
    let divider =
        r#"ctx.rule("ore.yield", (it) => ({ kilograms: it.kilograms + 60 / it.kilograms }));"#;
    let home = Home::new()
        .with_mod(&pack)
        .with_mod(&create_mod("b-doubler", doubler))
        .with_mod(&create_mod("c-divider", divider));
    home.write(
        "base.json",
        r#"{ "tools.register": [{ "id": "pick", "power": 1 }] }"#,
    );
    let mine = Mine::start(&home, &["--base", "base.json"]);
    let list_content = || mine.call_method("ListContent", json!({})).json();
    let apply_rules = |kilograms: u32| {
        let request = json!({ "name": "ore.yield", "message": { "kilograms": kilograms } });
        mine.call_method("ApplyRules", request).json()
    };

    let content = list_content();
    let expected = json!([
        { "name": "tools.register", "modId": "", "patchedBy": ["b-doubler"], "value": { "id": "pick", "power": 2 } },
        { "name": "tools.register", "modId": "b-doubler", "patchedBy": [], "value": { "id": "drill", "power": 20 } },
    ]);
    assert_eq!(content["entries"], expected);
    assert_eq!(
        content["conflicts"][0]["mods"],
        json!(["a-pack", "b-doubler"])
    );
    assert_eq!(apply_rules(10)["message"], json!({ "kilograms": 23 }));
    assert_eq!(apply_rules(0)["skippedModIds"], json!(["c-divider"]));
    mine.emit_ore("");
    harness::wait_until("the rule's update", || {
        apply_rules(10)["message"]["kilograms"] == 32
    });

    mine.set_enabled("b-doubler", false);
    let content = list_content();
    assert_eq!(content["entries"][1]["value"]["power"], 9);
    assert_eq!(content["conflicts"], json!([]));
    assert_eq!(apply_rules(10)["appliedModIds"], json!(["c-divider"]));
}

#[test]
fn a_bad_request_names_its_cause() {
    let home = Home::new();
    let mine = Mine::start(&home, &[]);
    #[rustfmt::skip]
    let cases = [
        ("Answer", json!({ "name": "cart.wiegh", "answer": {} }), r#"did you mean "cart.weigh"?"#),
        ("Answer", json!({ "name": "chat.say", "answer": {} }), r#"unknown query "chat.say""#),
        ("Answer", json!({ "name": "cart.weigh" }), "either answer or refusal"),
        ("Answer", json!({ "name": "cart.weigh", "answer": { "kilograms": 1001 } }), "answer.kilograms: must be"),
        ("Answer", json!({ "name": "cart.weigh", "answer": [1] }), "must be an object"),
        ("Ask", json!({}), "hook: is required"),
        ("Ask", json!({ "hook": { "veinRoll": {} }, "deadlineMs": 60_000 }), "at most 55000"),
        ("ListContent", json!({ "name": "chat.say" }), "is not content"),
        ("ApplyRules", json!({ "name": "ore.yeild" }), r#"did you mean "ore.yield"?"#),
        ("ApplyRules", json!({ "name": "ore.yield", "message": { "tons": 1 } }), r#"unknown field "tons""#),
        ("Trace", json!({ "names": ["ore.fuond"] }), r#"did you mean "ore.found"?"#),
        ("Trace", json!({ "modId": "nobody" }), r#"unknown mod "nobody""#),
    ];
    for (method, request, expected) in cases {
        assert_mentions(&mine.call_method(method, request).failure(), &[expected]);
    }
}

#[test]
fn a_hello_with_no_contract_keeps_that_of_the_sidecar_and_its_game_sees_no_testers_hook() {
    let body = r#"ctx.answer("vein.roll", () => ({ kilograms: 3 }));
      ctx.on("ore.found", ({ text }) => chat.say({ text }));"#;
    let home = Home::new().with_mod(&create_mod("echo", body));
    let mine = Mine::start(&home, &[]);
    let (_session, received) = mine.attach(1).unwrap();
    received.wait("a commit", |it| {
        matches!(it.message, Some(Message::Commit(_)))
    });
    assert_eq!(mine.mods().game_id, "mine");

    let answers = mine.ask_vein("", LONG_DEADLINE_MS)["answers"].clone();
    assert_eq!(
        answers,
        json!([{ "modId": "echo", "answer": { "kilograms": 3 } }])
    );
    mine.emit_ore("tin");
    received.wait("a call", |it| matches!(it.message, Some(Message::Call(_))));
    let mut messages = received.all().into_iter();
    assert!(!messages.any(|it| matches!(it.message, Some(Message::HookAnswer(_)))));

    let answer = json!({ "name": "cart.weigh", "answer": {} });
    for (method, request) in [("Answer", answer), ("ListContent", json!({}))] {
        let error = mine.call_method(method, request).failure();
        assert_mentions(&error, &["FailedPrecondition", "a game is attached"]);
    }
}
