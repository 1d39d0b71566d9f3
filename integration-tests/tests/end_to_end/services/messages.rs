//! Delivery, order, validation, and each reason for a rejection.

use harness::v1::ModState;
use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::{assert_undisturbed, create_client, emit_trigger, on_trigger};

#[test]
fn messages_wait_for_a_mod_that_is_starting_and_keep_their_order() {
    let bank = r#"
      ctx.publish("changed", "opened");
      ctx.provide("echo", (value) => value);
      ctx.provide("deposit", async ({ amount }, callerId) => {
        await new Promise((resolve) => setTimeout(resolve, 5));
        for (let count = 0; count < 100; count++) ctx.publish("changed", count);
        return { amount, callerId };
      });"#;
    let shop = r#"
      const seen = [];
      ctx.subscribe("bank", "changed", (value) => seen.push(value));
      const unsubscribe = ctx.subscribe("bank", "changed", () => { seen.push("once"); unsubscribe(); });
      ask("deposit", { amount: 5 }).then(async (result) => {
        report("result", { result, first: seen.slice(0, 4), count: seen.length });
        const values = [undefined, null, "é\n😀", [{ a: -1.5 }]];
        const echoes = await Promise.all(values.map((value) => ask("echo", value)));
        report("echoes", [typeof echoes[0], ...echoes.slice(1)]);
      });"#;
    let delay = "for (const end = Date.now() + 300; Date.now() < end;);";
    for (bank_delay, shop_delay) in [(delay, ""), ("", delay)] {
        let home = Home::new()
            .with_mod(&Mod::setup("bank", &format!("{bank_delay}{bank}")))
            .with_mod(&create_client("shop", &format!("{shop_delay}{shop}")));
        let sidecar = home.sidecar().start();
        let result = json!({ "amount": 5, "callerId": "shop" });
        assert_eq!(
            sidecar.report("shop", "result"),
            json!({ "result": result, "first": ["opened", "once", 0, 1], "count": 102 })
        );
        assert_eq!(
            sidecar.report("shop", "echoes"),
            json!(["undefined", null, "é\n😀", [{ "a": -1.5 }]])
        );
    }
}

#[test]
fn each_invalid_message_and_each_throw_gives_its_reason_and_faults_nobody() {
    let bank = r#"
      ctx.provide("echo", (value) => value);
      ctx.provide("throw", () => { throw new RangeError("no funds"); });
      ctx.provide("reject", async () => { await null; throw { code: 7 }; });
      ctx.provide("recurse", function recurse() { return recurse() + 1; });
      ctx.provide("nan", () => ({ balance: NaN }));
      ctx.provide("huge", () => "x".repeat(3 << 20));
      ctx.provide("never", () => new Promise(() => {}));
      ctx.provide("removed", () => 1)();
      ctx.provide("twice", () => refusal(() => ctx.provide("echo", () => 1)));"#;
    let cases = [
        (
            "ask('throw')",
            "bank/throw: the provider threw RangeError: no funds",
        ),
        ("ask('reject')", r#"the provider threw {"code":7}"#),
        ("ask('recurse')", "the provider threw"),
        (
            "ask('nan')",
            "invalid result: TypeError: value.balance: must be a JSON value, got NaN",
        ),
        ("ask('huge')", "value: must be at most 131072 bytes"),
        (
            "ask('never', 0, { timeoutMs: 20 })",
            "timed out after 20 ms",
        ),
        ("ask('removed')", r#"bank does not provide "removed""#),
        ("ask('twice')", r#"ctx.provide: "echo" is provided already"#),
        (
            "ask('echo', 'é'.repeat(70000))",
            "value: must be at most 131072 bytes",
        ),
        (
            "ask('echo', { f() {} })",
            "value.f: must be a JSON value, got a function",
        ),
        (
            "ask('echo', JSON.parse('['.repeat(33) + ']'.repeat(33)))",
            "32 levels",
        ),
        (
            "ask('echo', 0, { timeoutMs: NaN })",
            "timeoutMs: must be a number from 1 to 60000",
        ),
        ("ask('')", "name: must have 1 to 64 characters"),
        (
            "ctx.request('other', 'a').catch(String)",
            r#""other" is not in the manifest's"#,
        ),
        (
            "refusal(() => ctx.subscribe('other', 'a', () => {}))",
            "optionalDependencies",
        ),
        (
            "refusal(() => ctx.subscribe('bank', 'a'))",
            "handler: must be a function",
        ),
        (
            "refusal(() => ctx.publish('a', new Map()))",
            "ctx.publish: value: must be a JSON value",
        ),
        (
            "Array.from({ length: 257 }, () => ask('echo')).at(-1)",
            "at most 256 requests",
        ),
    ];
    let reports = cases.iter().enumerate();
    let reports =
        reports.map(|(index, (code, _))| format!("report('case-{index}', await {code});"));
    let home = Home::new()
        .with_mod(&Mod::setup("bank", bank))
        .with_mod(&Mod::setup("other", "ctx.provide('a', () => 1);"))
        .with_mod(&create_client(
            "shop",
            &on_trigger(&String::from_iter(reports)),
        ));
    let sidecar = home.sidecar().start();
    emit_trigger(&sidecar, "shop");
    for (index, (_, expected)) in cases.iter().enumerate() {
        let message = sidecar.report("shop", &format!("case-{index}"));
        assert_mentions(message.as_str().unwrap(), &[expected]);
    }
    assert_undisturbed(&sidecar, "bank");
    assert_undisturbed(&sidecar, "shop");
}

#[test]
fn a_request_rejects_when_its_provider_is_absent_or_restarts() {
    let shop = create_client(
        "shop",
        &on_trigger("report('outcome', await ask('never'));"),
    );
    let home = Home::new().with_mod(&shop);
    let sidecar = home.sidecar().start();
    let assert_outcome = |count: usize, expected: &str| {
        let outcomes = sidecar.wait_reports("shop", "outcome", count);
        assert_mentions(outcomes[count - 1].as_str().unwrap(), &[expected]);
    };
    // The shop restarts when its `ctx.mods` changes, and a reload waits for that.
    let settle = || sidecar.reload("shop");
    emit_trigger(&sidecar, "shop");
    assert_outcome(1, "bank is not installed");

    home.install(&Mod::setup(
        "bank",
        "ctx.provide('never', () => new Promise(() => report('called')));",
    ));
    sidecar.wait_running("bank");
    settle();
    emit_trigger(&sidecar, "shop");
    sidecar.report("bank", "called");
    sidecar.reload("bank");
    assert_outcome(2, "bank restarted before it responded");

    sidecar.set_enabled("bank", false);
    sidecar.wait_state("bank", ModState::Disabled);
    settle();
    emit_trigger(&sidecar, "shop");
    assert_outcome(3, "bank is disabled");
}

#[test]
fn a_request_that_waits_rejects_when_its_provider_fails_to_start() {
    let bank = "for (const end = Date.now() + 300; Date.now() < end;); throw new Error('no');";
    let home = Home::new()
        .with_mod(&Mod::new("bank", bank))
        .with_mod(&create_client(
            "shop",
            "ask('a').then((it) => report('outcome', it));",
        ));
    let sidecar = home.sidecar().start();
    let outcome = sidecar.report("shop", "outcome");
    assert_eq!(outcome, "ctx.request: bank/a: bank could not start");
}
