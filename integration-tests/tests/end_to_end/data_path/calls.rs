//! Batches, their size limits, and each worker's window.

use harness::assert_mentions;
use harness::v1::FaultKind;
use outrigger_proto::schema::Flow;

use super::*;

/// Lifts only the CPU limits, for handlers that build megabytes of arguments.
const SLOW_HANDLERS: &str = "handlerCpuMs=60000,handlerWallMs=60000,sustainedCores=4,setupMs=60000";

fn count_calls(batches: &[v1::CallBatch]) -> Vec<usize> {
    batches.iter().map(|batch| batch.calls.len()).collect()
}

#[test]
fn a_stopped_handler_applies_nothing_and_one_that_throws_applies_everything() {
    let body = r#"report("found", [storage.get("gold"), storage.get("sword")]);
        ctx.on("tick", ({ n }) => {
          storage.set("gold", n);
          storage.delete("sword");
          storage.set("sword", n);
          game.say({ text: "x".repeat(20_000) });
          while (n === 2);
          if (n === 3) throw new Error("after the purchase");
        });"#;
    let (_home, game) = start_game(&[create_mod("shop", body)], "", 0);
    game.publish([1, 2].map(|n| ("tick", json!({ "n": n }))));
    game.wait_commits(2);
    assert_eq!(count_calls(&list_batches(&game, "shop")), [4]);
    emit(&game, "tick", 3);
    game.wait_commits(3);
    assert_eq!(count_calls(&list_batches(&game, "shop")), [4, 4]);
    assert_eq!(
        json!(game.wait_reports("shop", "found", 3)),
        json!([[null, null], [1, 1], [3, 3]])
    );
}

#[test]
fn no_call_batch_or_hook_answer_exceeds_the_default_message_limit_of_grpc() {
    let body = r#"const createItems = (count) => ({ items: Array(count).fill(0) });
        ctx.on("tick", () => {
          report("error", getError(() => game.plot(createItems(589_824))));
          for (let index = 0; index < 3; index++) game.plot(createItems(490_000));
        });
        ctx.answer("sample", () => createItems(589_824));"#;
    let (_home, game) = start_game(&[create_mod("large", body)], SLOW_HANDLERS, 0);
    emit(&game, "tick", 1);
    assert_eq!(count_calls(&wait_for_batches(&game, "large", 3)), [1; 3]);
    let error = game.wait_reports("large", "error", 1)[0].to_string();
    assert_mentions(&error, &["game.plot", "at most 4000000 bytes"]);

    let hook = game.contract.hooks().get("sample").unwrap();
    game.send(Message::Hook(v1::HookRequest {
        ticket: 1,
        hook: hook.read_json("{}", Flow::ToMod).ok(),
        deadline_ms: 60_000,
    }));
    let fault = game.sidecar.wait_fault("large");
    assert_mentions(&fault.message, &["bad answer", "at most 4000000 bytes"]);
    game.wait_commits(2);
}

#[test]
fn calls_count_by_their_size_after_expansion() {
    let body = r#"const items = Array(30_000).fill({});
        report("error", getError(() => { for (let i = 0; i < 12; i++) game.declare({ items }); }));"#;
    let home = Home::new().with_mod(&create_mod("declarer", body));
    let contract = CONTRACT.replace("a_field_", &"a_field_".repeat(30));
    let contract = Contract::from_sources(&[("test.proto", &contract)]).unwrap();
    let game = StandIn::start(home.sidecar().budget(SLOW_HANDLERS), &contract, false);
    let error = game.wait_reports("declarer", "error", 1)[0].to_string();
    assert_mentions(&error, &["what setup declares", "128 MB (memoryMb)"]);

    // 90 kB as the mod writes it and 2 MB in the game, with a burst of 500 kB.
    let body = r#"ctx.on("tick", () => game.list({ items: Array(30_000).fill({}) }));"#;
    let budgets = format!("{SLOW_HANDLERS},callsPerSecond=100");
    let (_home, game) = start_game(&[create_mod("caller", body)], &budgets, 0);
    emit(&game, "tick", 1);
    assert_eq!(
        game.sidecar.wait_fault("caller").kind(),
        FaultKind::CallRate
    );
    assert_eq!(list_batches(&game, "caller"), []);
}

#[test]
fn a_file_that_is_read_for_a_rejected_call_counts_against_the_call_rate() {
    let create_uploader = |id: &str, file_bytes: usize| {
        let body = r#"ctx.on("tick", () => {
              for (let i = 0; i < 200; i++) getError(() => game.upload({ data: "file.bin", n: -1 }));
              report("done");
            });"#;
        create_mod(id, body).file("file.bin", vec![0; file_bytes])
    };
    let mods = [
        create_uploader("read", 1 << 20),
        create_uploader("oversized", 8 << 20),
    ];
    let (_home, game) = start_game(&mods, SLOW_HANDLERS, 0);
    emit(&game, "tick", 1);
    assert_eq!(game.sidecar.wait_fault("read").kind(), FaultKind::CallRate);
    game.wait_reports("oversized", "done", 1);
}

#[test]
fn a_worker_with_a_full_window_waits_alone_and_then_catches_up_without_a_fault() {
    const EVENT_COUNT: usize = 30_000;
    let caller = r#"ctx.on("tick", () => game.say({}));"#;
    let asker = r#"ctx.on("probe", () => {
          for (let index = 0; index < 257; index++) game.ask({}).catch(() => report("rejected", index));
        });"#;
    let mods = [create_mod("caller", caller), create_mod("asker", asker)];
    // The backlog is half as much again as the burst that this rate allows.
    let (_home, game) = start_game(&mods, "callsPerSecond=4000", WINDOW_BYTES);
    emit_copies(
        &game,
        "tick",
        json!({ "text": "x".repeat(16) }),
        EVENT_COUNT,
    );
    wait_for_batches(&game, "caller", 1);
    emit(&game, "probe", 1);
    assert_eq!(game.wait_reports("asker", "rejected", 1), [256]);
    let batches = list_batches(&game, "caller");
    let cost_before_last: u32 = batches.iter().rev().skip(1).map(|it| it.cost_bytes).sum();
    assert!(cost_before_last < WINDOW_BYTES, "{cost_before_last}");

    let (mut batch_count, mut call_count) = (0, 0);
    while call_count < EVENT_COUNT {
        for batch in wait_for_batches(&game, "caller", batch_count + 1).split_off(batch_count) {
            (batch_count, call_count) = (batch_count + 1, call_count + batch.calls.len());
            game.send(Message::CallCredit(v1::CallCredit {
                worker: batch.worker,
                bytes: batch.cost_bytes,
            }));
        }
    }
    let faults = ["caller", "asker"].map(|id| game.sidecar.mod_info(id).fault);
    assert_eq!((call_count, faults), (EVENT_COUNT, [None, None]));
}

#[test]
fn rows_and_points_are_encoded_in_the_worker_and_their_quota_still_throws() {
    let body = r#"const points = Array(20_000).fill({ x: 1, y: 2 }), rows = [{ cells: [1, "a"] }];
        values.set("rows", rows);
        ctx.on("tick", () => {
          let jsonCount = 0, keyCount = 0;
          const toJSON = function () { jsonCount += "key" in this; return this; };
          Object.defineProperty(Object.prototype, "toJSON", { configurable: true, value: toJSON });
          values.set("rows", rows);
          const error = getError(() => { for (;; keyCount++) values.set(`k${keyCount}`, points); });
          delete Object.prototype.toJSON;
          report("done", [jsonCount, keyCount, error]);
        });"#;
    let (_home, game) = start_game(&[create_mod("plots", body)], SLOW_HANDLERS, 0);
    emit(&game, "tick", 1);
    let done = &game.wait_reports("plots", "done", 1)[0];
    assert_eq!([&done[0], &done[1]], [0, 13]);
    assert_mentions(&done[2].to_string(), &["values.set", "quota of 4194304"]);
}

#[test]
fn a_delivery_is_acknowledged_after_its_calls_even_if_its_handler_throws() {
    let body =
        r#"ctx.on("tick", ({ n }) => { game.say({ n }); if (n === 2) throw new Error("no"); });"#;
    let (_home, game) = start_game(&[create_mod("receiver", body)], "", 0);
    let worker = game.messages().find_map(|message| match message {
        ToGame::Commit(commit) => commit.worker,
        _ => None,
    });
    for (ack_number, name, n) in [(1, "tick", 1), (2, "probe", 1), (3, "tick", 2)] {
        game.send(Message::Delivery(v1::Delivery {
            worker: worker.clone(),
            event: (game.contract.event_from_json(name, &json!({ "n": n }))).ok(),
            ack_number,
        }));
    }
    game.wait_commits(2);
    let order = game.messages().filter_map(|message| match message {
        ToGame::CallBatch(_) => Some("calls".to_owned()),
        ToGame::DeliveryAck(ack) => Some(ack.ack_number.to_string()),
        ToGame::Withdraw(_) => Some("withdraw".to_owned()),
        _ => None,
    });
    let expected = ["calls", "1", "2", "calls", "3", "withdraw"];
    assert_eq!(Vec::from_iter(order), expected);
}
