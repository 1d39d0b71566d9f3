//! Events, calls, queries, declarations and hooks.

use harness::v1::game_message::Message;
use harness::v1::query_answer::Outcome;
use harness::v1::sidecar_message::Message as ToGame;
use harness::v1::{self, FaultKind, ModState};
use harness::{Home, Mod, StandIn, assert_mentions, run, wait_for};
use outrigger_proto::Envelope;
use outrigger_proto::schema::Flow;
use serde_json::{Value, json};

use super::{contract, setup, start};

fn spawn(game: &StandIn) {
    game.publish([("enemy.spawned", json!({ "name": "Gull" }))]);
}

fn answer(game: &StandIn, query: &v1::WorkerCall, outcome: Result<u8, &str>) {
    let outcome = match outcome {
        Ok(count) => Outcome::Value(vec![8, count].into()),
        Err(reason) => Outcome::Refusal(reason.into()),
    };
    game.send(Message::Answer(v1::QueryAnswer {
        worker: query.worker.clone(),
        number: query.call.as_ref().unwrap().number,
        outcome: Some(outcome),
    }));
}

fn ask(game: &StandIn, ticket: u64, health: u32, deadline_ms: u32) {
    let entry = game.contract.hooks().get("loot.roll").unwrap();
    let hook = entry
        .read_json(&json!({ "health": health }).to_string(), Flow::ToMod)
        .ok();
    game.send(Message::Hook(v1::HookRequest {
        ticket,
        hook,
        deadline_ms,
    }));
}

/// The answers that came before the last, by mod.
fn answers(game: &StandIn, ticket: u64) -> Value {
    let item = game
        .contract
        .hooks()
        .get("loot.roll")
        .unwrap()
        .answer
        .clone()
        .unwrap();
    wait_for("the last answer", || {
        let mut answers = json!({});
        for message in game.messages() {
            let ToGame::HookAnswer(answer) = message else {
                continue;
            };
            match answer.worker.zip(answer.value) {
                _ if answer.ticket != ticket => {}
                Some((worker, value)) => {
                    answers[worker.mod_id] = item.json_value(&value, Flow::FromMod)
                }
                None => return answer.last.then_some(answers),
            }
        }
        None
    })
}

#[test]
fn events_calls_and_declarations_are_checked_both_ways() {
    let body = r#"enemies.register({ name: "Gull", health: 3 });
        ctx.on("enemy.spawned", ({ health }) => {
          camera.shake({ strength: health / 10 });
          report("refused", [
            refusal(() => camera.shake({ strength: 2 })),
            refusal(() => enemies.register({ name: "Late", health: 1 })),
          ]);
        });"#;
    let shy = r#"ctx.on("enemy.spawned", () => report("refused", refusal(() => camera.shake({ strength: 0 }))));"#;
    let (_home, game) = start(&[
        setup("bold", body).manifest("permissions", ["camera"]),
        setup("shy", shy),
    ]);
    let too_healthy = Envelope {
        number: 1000,
        payload: vec![16, 101].into(),
    };
    game.send(Message::Events(outrigger_proto::event_batch::encode([
        too_healthy,
    ])));
    game.publish([1, 2].map(|health| ("enemy.spawned", json!({ "health": health }))));

    let calls = Vec::from_iter(
        game.wait_calls("bold", 2)
            .iter()
            .map(|it| game.read(&it.call)),
    );
    assert_eq!(
        json!(calls),
        json!([["camera.shake", { "strength": 0.1 }], ["camera.shake", { "strength": 0.2 }]])
    );
    let refusals = [
        "camera.shake: strength: must be from 0 to 1, got 2",
        "enemies.register: is legal in setup only",
    ];
    assert_eq!(
        game.wait_reports("bold", "refused", 2),
        [json!(refusals), json!(refusals)]
    );
    assert_mentions(
        game.wait_reports("shy", "refused", 2)[1].as_str().unwrap(),
        &["permissions", "camera"],
    );
    assert_mentions(
        &game.log(),
        &["enemy.spawned: health: must be at most 100, got 101"],
    );
    let declared = game.messages().find_map(|message| match message {
        ToGame::Commit(mut commit) => commit.calls.pop(),
        _ => None,
    });
    assert_eq!(
        game.read(&declared).1,
        json!({ "name": "Gull", "health": 3 })
    );
}

#[test]
fn a_retained_event_is_read_as_of_the_event_in_hand_and_reaches_a_late_mod() {
    let reader = r#"ctx.on("step", () => report("level", ctx.latest("level.changed")?.name));
        report("refused", refusal(() => ctx.latest("step")));"#;
    let (home, game) = start(&[setup("reader", reader)]);
    let (step, level) = (
        || ("step", json!({})),
        |name| ("level.changed", json!({ "name": name })),
    );
    game.publish([
        step(),
        level("cave"),
        step(),
        ("level.left", json!({})),
        step(),
        level("sea"),
        step(),
    ]);
    assert_eq!(
        json!(game.wait_reports("reader", "level", 4)),
        json!([null, "cave", null, "sea"])
    );
    assert_mentions(&game.log(), &["does not retain"]);

    let late = r#"report("level", ctx.latest("level.changed")); ctx.on("level.changed", (level) => report("level", level));"#;
    home.install(&setup("late", late));
    let sea = json!({ "name": "sea", "resumed": true });
    assert_eq!(game.wait_reports("late", "level", 2), [sea.clone(), sea]);
}

#[test]
fn queries_settle_in_the_order_asked_and_only_so_many_may_wait() {
    let body = r#"ctx.on("enemy.spawned", () => {
          for (const id of ["a", "b", "c"]) {
            inventory.count({ id }).then(({ count }) => report(`got`, count), (error) => report("got", error.message));
          }
        });
        ctx.on("step", () => {
          for (let index = 0; index < 257; index++) {
            inventory.count({ id: "a" }).catch((error) => report("limit", [error.message, index]));
          }
        });"#;
    let (_home, game) = start(&[setup("asker", body)]);
    spawn(&game);
    let queries = game.wait_calls("asker", 3);
    for (index, outcome) in [(2, Ok(3)), (1, Err("no such item")), (0, Ok(1))] {
        answer(&game, &queries[index], outcome);
    }
    assert_eq!(
        json!(game.wait_reports("asker", "got", 3)),
        json!([1, "inventory.count: no such item", 3])
    );

    game.publish([("step", json!({}))]);
    let limit = &game.wait_reports("asker", "limit", 1)[0];
    assert_mentions(
        limit[0].as_str().unwrap(),
        &["inventory.count", "at most 256 queries"],
    );
    assert_eq!(limit[1], 256);
}

#[test]
fn a_hook_gets_each_answer_and_then_the_word_that_no_more_will_come() {
    let (_home, game) = start(&[
        setup(
            "quick",
            r#"ctx.answer("loot.roll", ({ health }) => health > 5 ? { id: "gem" } : null);"#,
        ),
        setup(
            "slow",
            r#"ctx.answer("loot.roll", async ({ health }) => {
            report("asked", health);
            await new Promise((resolve) => setTimeout(resolve, 5));
            return { id: health === 9 ? "no id" : "coin" };
        });"#,
        ),
        setup("deaf", ""),
    ]);
    ask(&game, 1, 7, 60_000);
    ask(&game, 2, 1, 60_000);
    assert_eq!(
        answers(&game, 1),
        json!({ "quick": { "id": "gem" }, "slow": { "id": "coin" } })
    );
    assert_eq!(answers(&game, 2), json!({ "slow": { "id": "coin" } }));
    ask(&game, 3, 8, 0);
    assert_eq!(answers(&game, 3), json!({}));

    ask(&game, 4, 9, 60_000);
    assert_eq!(answers(&game, 4), json!({ "quick": { "id": "gem" } }));
    assert_eq!(game.wait_reports("slow", "asked", 3), [7, 1, 9]);
    let fault = game.sidecar.wait_fault("slow");
    assert_mentions(
        &fault.message,
        &["bad answer: id: must be", "loot.roll handler", "main.ts:6"],
    );
}

#[test]
fn a_mod_that_uses_what_its_game_lacks_is_refused_by_name() {
    let importing = |name, from| {
        format!(r#"import {{ {name} }} from "{from}"; export default {{ setup() {{ {name}; }} }};"#)
    };
    let cases = [
        (
            Mod::new("a", &importing("leaderboard", "@outrigger/sdk")),
            ["leaderboard", "rhythm kit"],
        ),
        (
            Mod::new("b", &importing("progression", "@outrigger/sdk")),
            ["imports progression", "test 1.2.0"],
        ),
        (
            Mod::new("c", &importing("camra", "@outrigger/game")),
            ["test 1.2.0", "did you mean \"camera\""],
        ),
        (
            setup("d", r#"ctx.on("game.hit", () => {});"#),
            ["game.hit", "rhythm kit"],
        ),
        (
            setup("e", r#"ctx.answer("dice.roll", () => {});"#),
            ["dice.roll", "loot.roll"],
        ),
    ];
    let home = cases
        .iter()
        .fold(Home::new(), |home, (files, _)| home.with_mod(files));
    let game = StandIn::start(home.sidecar(), &contract(), false);
    for (id, (_, mentions)) in ["a", "b", "c", "d", "e"].into_iter().zip(cases) {
        let info = game.sidecar.wait_state(id, ModState::Failed);
        let fault = info.fault.unwrap();
        assert_eq!((fault.kind(), info.restarts), (FaultKind::Load, 0));
        assert_mentions(&fault.message, &mentions);
    }
}

#[cfg(unix)]
#[test]
fn grpcurl_emits_the_games_events_and_is_told_of_a_bad_one() {
    let body = r#"ctx.on("enemy.spawned", (enemy) => report("enemy", enemy));"#;
    let (_home, game) = start(&[setup("listener", body)]);
    let grpcurl = game.sidecar.grpcurl(harness::Role::Sidecar);
    let emit = |event: Value| grpcurl.call("Mods/Emit", json!({ "event": event }));
    for (event, refusal) in [
        (
            json!({ "enemySpawned": { "health": 101 } }),
            "health: must be at most 100",
        ),
        (
            json!({ "every": { "real": "NaN" } }),
            "real: must be a finite number",
        ),
    ] {
        assert_mentions(&emit(event).stderr, &["InvalidArgument", refusal]);
    }
    emit(json!({ "enemySpawned": { "name": "Gull" } }));
    assert_eq!(
        game.wait_reports("listener", "enemy", 1),
        [json!({ "name": "Gull", "health": 0 })]
    );
}

#[test]
fn a_recording_carries_its_contract_and_replays_exactly() {
    let body = r#"const seen = [];
        ctx.answer("loot.roll", ({ health }) => void seen.push(health));
        ctx.on("enemy.spawned", async () => {
          let reads = 0;
          for (const end = performance.now() + 20; performance.now() < end;) reads++;
          const { count } = await inventory.count({ id: "arrow" });
          throw new Error(JSON.stringify([count, seen, ctx.latest("level.changed").name, reads, Date.now()]));
        });"#;
    let (home, game) = start(&[setup("doomed", body)]);
    game.publish([("level.changed", json!({ "name": "cave" }))]);
    ask(&game, 1, 7, 60_000);
    spawn(&game);
    answer(&game, &game.wait_calls("doomed", 1)[0], Ok(5));
    let fault = game.sidecar.wait_fault("doomed");
    assert_mentions(
        &fault.message,
        &[
            r#"[5,[7],"cave","#,
            "after the answer to inventory.count",
            "main.ts:8",
        ],
    );
    assert_mentions(
        &fault.recording.replace('\\', "/"),
        &["games/test/recordings"],
    );

    let replayed = run(home.command("outrigger").arg("replay"));
    assert_mentions(
        &replayed.stdout,
        &[&format!("Reproduced the fault: {}", fault.message)],
    );
}

#[test]
fn each_handler_in_a_burst_is_counted_and_has_its_own_budget() {
    let body = r#"ctx.on("step", ({ count }) => {
          for (const end = count && Date.now() + count; count && Date.now() < end;);
        });
        ctx.on("enemy.spawned", () => report("done"));"#;
    let home = Home::new().with_mod(&setup("busy", body));
    let game = StandIn::start(
        home.sidecar().budget("sustainedCores=4"),
        &contract(),
        false,
    );
    game.wait_commits(1);
    let mut bursts = 0;
    let mut burst = |slow: usize| {
        let steps = [0; 1500].into_iter().chain(vec![100; slow]);
        game.publish(steps.map(|ms| ("step", json!({ "count": ms }))));
        spawn(&game);
        bursts += 1;
        game.wait_reports("busy", "done", bursts);
    };
    // A busy machine can hide one, since only processor time is held against a mod.
    harness::wait_until("a warning", || {
        burst(1);
        game.log().contains("slow handler")
    });
    // Together these take four times what one handler may.
    burst(10);
    let info = game.sidecar.wait_mod("busy", "count its runs", |info| {
        info.cost
            .is_some_and(|cost| cost.handler_runs == bursts as u64 * 1502 + 9)
    });
    assert_eq!(info.fault, None);
}
