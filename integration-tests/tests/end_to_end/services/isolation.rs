//! The costliest senders, each beside a healthy mod.

use harness::v1::{FaultKind, ModState};
use harness::{Home, Mod, assert_mentions, wait_until};
use serde_json::json;

use super::{assert_undisturbed, create_client, emit_trigger, on_trigger};

#[test]
fn the_costliest_caller_is_slowed_down_and_neither_the_provider_nor_another_caller_pays() {
    let bank = r#"
      const counts = { greedy: 0, healthy: 0 };
      ctx.provide("work", (_, callerId) => {
        counts[callerId]++;
        for (let call = 0; call < 400; call++) values.set("a", call);
        return "x".repeat(100000);
      });
      ctx.provide("count", (_, callerId) => (counts[callerId]++, counts));"#;
    let greedy = r#"for (let index = 0; index < 256; index++) {
      (async () => { for (;;) report("served", (await ask("work")).length); })();
    }"#;
    let healthy =
        "let counts; for (let index = 0; index < 20; index++) counts = await ask('count');
      report('counts', counts);";
    let home = Home::new()
        .with_mod(&Mod::setup("bank", bank))
        .with_mod(&create_client("greedy", greedy))
        .with_mod(&create_client("healthy", &on_trigger(healthy)));
    // Unthrottled, the first 13 requests would exceed the provider's burst of 5,000 calls.
    let sidecar = home.sidecar().budget("callsPerSecond=1000").start();
    sidecar.report("greedy", "served");
    emit_trigger(&sidecar, "healthy");
    let counts = sidecar.report("healthy", "counts");
    assert_eq!(counts["healthy"], 20);
    assert!(counts["greedy"].as_u64().unwrap() < 256, "{counts}");
    sidecar.wait_reports("greedy", "served", 4);
    for mod_id in ["bank", "greedy", "healthy"] {
        assert_undisturbed(&sidecar, mod_id);
    }
}

#[test]
fn cpu_time_in_provided_functions_stays_out_of_the_providers_share() {
    let bank =
        "ctx.provide('work', () => { for (const end = Date.now() + 100; Date.now() < end;); });";
    let caller = "(async () => { for (;;) await ask('work'); })();";
    let home = Home::new().with_mod(&Mod::setup("bank", bank));
    for id in ["a", "b", "c", "d", "e", "f"] {
        home.install(&create_client(id, caller));
    }
    let sidecar = home.sidecar().budget("sustainedCores=0.25").start();
    // Its own handlers would be stopped at 2 seconds more than a quarter of the elapsed time.
    sidecar.wait_mod("bank", "use 3.5 seconds of CPU time", |info| {
        info.restarts > 0 || info.cost.is_some_and(|cost| cost.cpu_ms > 3500.0)
    });
    assert_undisturbed(&sidecar, "bank");
}

#[test]
fn an_input_that_stops_the_provider_is_not_counted_against_it() {
    let bank = r#"
      const retained = [];
      ctx.provide("count", () => storage.get("count"));
      const provide = (name, run) => ctx.provide(name, () => {
        storage.set("count", (storage.get("count") ?? 0) + 1);
        return run();
      });
      provide("spin", () => { for (;;); });
      provide("spinLater", () => new Promise(() => setTimeout(() => { for (;;); })));
      provide("throwLater", () => new Promise(() => setTimeout(() => { throw new Error("late"); })));
      provide("allocate", () => new Promise(() => setInterval(() => retained.push(new Uint8Array(20 << 20).fill(1)))));"#;
    let cases = ["spin", "spinLater", "throwLater", "allocate"];
    let home = Home::new()
        .with_mod(&Mod::setup("bank", bank))
        .with_mod(&create_client(
            "healthy",
            &on_trigger("report('count', await ask('count'));"),
        ));
    for name in cases {
        let body =
            format!("report('outcomes', await Promise.all([ask({name:?}), ask({name:?})]));");
        let body = if name == "spin" {
            body
        } else {
            format!("report('outcomes', [await ask({name:?})]);")
        };
        home.install(&create_client(&name.to_lowercase(), &on_trigger(&body)));
    }
    let sidecar = home.sidecar().budget("memoryMb=32").start();
    for id in cases.map(str::to_lowercase) {
        emit_trigger(&sidecar, &id);
        let outcomes = sidecar.report(&id, "outcomes");
        assert_mentions(
            outcomes[0].as_str().unwrap(),
            &["bank restarted before it responded"],
        );
        sidecar.wait_log(&["error [bank]", &format!("a message from {id} led to that")]);
    }
    let outcomes = sidecar.report("spin", "outcomes");
    assert_mentions(
        outcomes[1].as_str().unwrap(),
        &["this mod is suspended for"],
    );
    // The write of the handler that never returned was rolled back.
    emit_trigger(&sidecar, "healthy");
    assert_eq!(sidecar.report("healthy", "count"), 3);
    let info = sidecar.wait_running("bank");
    assert_eq!((info.restarts, info.fault), (4, None));
}

#[test]
fn a_provider_is_still_quarantined_for_its_own_faults() {
    let bank = format!(
        "ctx.provide('a', () => 1); {}",
        on_trigger("throw new Error('own');")
    );
    let shop = create_client("shop", &on_trigger("report('outcome', await ask('a'));"));
    let home = Home::new()
        .with_mod(&Mod::setup("bank", &bank))
        .with_mod(&shop);
    let sidecar = home.sidecar().start();
    for count in 1..=3 {
        emit_trigger(&sidecar, "shop");
        assert_eq!(sidecar.wait_reports("shop", "outcome", count)[count - 1], 1);
        let pid = sidecar.wait_running("bank").pid;
        emit_trigger(&sidecar, "bank");
        sidecar.wait_mod("bank", "fault", |info| info.pid != pid);
    }
    sidecar.wait_state("bank", ModState::Quarantined);
    emit_trigger(&sidecar, "shop");
    let outcomes = sidecar.wait_reports("shop", "outcome", 4);
    assert_eq!(outcomes[3], "ctx.request: bank/a: bank is quarantined");
}

#[test]
fn a_flood_of_publications_stops_only_the_publisher() {
    let bank = r#"const padding = "x".repeat(50000);
      ctx.on("library.chartAdd", () => { for (let index = 0; index < 200; index++) ctx.publish("tick", [index, padding]); });
      ctx.on("library.chartsAdded", () => { for (;;) ctx.publish("tick", [-1, padding]); });"#;
    let slow = r#"ctx.subscribe("bank", "tick", async ([index]) => {
        if (index === 198) throw new Error("unexpected");
        if (index === 199) report("last", index);
        await new Promise((resolve) => setTimeout(resolve, 2));
      });"#;
    let home = Home::new()
        .with_mod(&Mod::setup("bank", bank))
        .with_mod(&create_client("slow", slow));
    let budgets = "handlerCpuMs=60000,handlerWallMs=60000,callsPerSecond=4000";
    let sidecar = home.sidecar().budget(budgets).start();
    sidecar.wait_running("slow");
    emit_trigger(&sidecar, "bank");
    assert_eq!(sidecar.report("slow", "last"), 199);
    sidecar.wait_log(&["warning [slow]", "the oldest are being dropped"]);
    sidecar.wait_log(&[
        "error [slow]",
        "a handler of bank/tick threw Error: unexpected",
    ]);

    sidecar.emit("bank", "library.chartsAdded", json!({}));
    assert_eq!(sidecar.wait_fault("bank").kind(), FaultKind::CallRate);
    wait_until("the publisher to restart", || {
        sidecar.wait_running("bank").restarts == 1
    });
    assert_undisturbed(&sidecar, "slow");
}
