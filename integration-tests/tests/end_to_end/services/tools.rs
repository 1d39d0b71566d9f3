//! Services under `outrigger replay`, `test` and `check`.

use harness::{Home, Mod, assert_mentions, run};
use serde_json::json;

use super::create_client;

#[test]
fn a_caller_and_a_provider_each_replay_alone() {
    let bank = r#"
      let total = 0;
      ctx.provide("never", () => new Promise(() => {}));
      ctx.provide("roll", (seed) => { ctx.publish("rolled", total += seed + Math.random()); return total; });
      ctx.provide("close", () => void setTimeout(() => { throw new Error(`closed at ${total}`); }));"#;
    let shop = r#"
      if (storage.get("done")) return;
      const seen = [];
      ctx.subscribe("bank", "rolled", (value) => seen.push(value));
      (async () => {
        seen.push(await ask("roll", Math.random()), await ask("missing"));
        seen.push(await ask("never", 0, { timeoutMs: 10 }));
        await ask("close");
        storage.set("done", true);
        throw new Error(`saw ${seen}`);
      })();"#;
    let home = Home::new()
        .with_mod(&Mod::setup("bank", bank))
        .with_mod(&create_client("shop", shop));
    let sidecar = home.sidecar().start();
    let shop_fault = sidecar.wait_fault("shop");
    assert_mentions(&shop_fault.message, &["does not provide", "timed out"]);
    let bank_message = sidecar.wait_log(&["error [bank]", "closed at"]);
    let hint = sidecar.wait_log(&["error [bank]", "outrigger replay "]);
    drop(sidecar);

    let total = bank_message
        .split_once("closed at ")
        .unwrap()
        .1
        .split(' ')
        .next();
    let cases = [
        (shop_fault.recording.as_str(), shop_fault.message.as_str()),
        (
            hint.split_once("outrigger replay ").unwrap().1,
            total.unwrap(),
        ),
    ];
    for (recording, expected) in cases {
        let replay = run(home.command("outrigger").args(["replay", recording]));
        let verdict = replay
            .stdout
            .lines()
            .find(|it| it.starts_with("Reproduced the fault"));
        assert_mentions(verdict.unwrap_or_else(|| panic!("{replay:?}")), &[expected]);
    }
}

#[test]
fn a_test_plays_providers_callers_and_publishers() {
    let main = r#"import { defineMod } from "@outrigger/sdk";
      export default defineMod({ setup(ctx) {
        const ask = (name: string) => ctx.request<number>("bank", name, 1, { timeoutMs: 500 })
          .then((result) => console.log(result), (error) => console.log(error.message));
        ctx.provide("ask", ask);
        ctx.provide<number>("wait", (ms, callerId) => new Promise((resolve) => setTimeout(() => resolve(callerId), ms)));
        ctx.subscribe("bank", "changed", ({ balance }) => console.log(balance.toFixed(1)));
        setInterval(() => ask("tick"), 1000);
      } });"#;
    let tests = r#"import { assertEquals, assertRejects, assertThrows, startMod, test } from "@outrigger/sdk/testing";
      test("fakes", async () => {
        const bank = {
          tick: (step: number) => step + 1,
          later: () => Promise.resolve(3),
          never: () => new Promise(() => {}),
          fail: () => { throw new Error("no"); },
        };
        const mod = startMod({ services: { bank } });
        mod.advance(2400);
        for (const name of ["later", "fail", "toString"]) await mod.request("ask", name);
        const pending = mod.request("ask", "never");
        mod.advance(500);
        await pending;
        assertEquals(mod.logs.map((line) => line.replace(/ctx.request: \S+ /, "")), [
          "2", "2", "3", "the provider threw Error: no", 'bank does not provide "toString"', "timed out after 500 ms",
        ]);
        assertEquals(mod.requests("bank", "tick"), [1, 1]);
      });
      test("callers and publishers", async () => {
        const mod = startMod();
        const pending = mod.request("wait", 50, "other");
        mod.advance(50);
        assertEquals(await pending, "other");
        await assertRejects(mod.request("missing"), "does not provide");
        await mod.request("ask", "tick");
        mod.publish("bank", "changed", { balance: 1 });
        assertEquals(mod.logs, ["ctx.request: bank/tick: bank is not installed", "1.0"]);
        assertThrows(() => mod.publish("bank", "changed", {}), "bank/changed threw TypeError");
        assertThrows(() => mod.publish("bank", "changed", NaN), "must be a JSON value");
      });"#;
    let shop = Mod::new("shop", main)
        .manifest("optionalDependencies", json!({ "bank": "*" }))
        .file("main.test.ts", tests);
    let home = Home::new().with_mod(&shop);
    for (command, expected) in [("test", "2 tests passed"), ("check", "is fine")] {
        let output = run(home.command("outrigger").args([command, "mods/shop"])).success();
        assert_mentions(&output, &[expected]);
        assert!(!output.contains("warning"), "{output}");
    }
}
