//! Limits, atomicity and flow control between the game and the workers, with default budgets. The
//! tests act as a game that receives calls in batches.

mod calls;
mod events;
mod retained;

use harness::v1::game_message::Message;
use harness::v1::sidecar_message::Message as ToGame;
use harness::{Home, Mod, StandIn, v1, wait_for};
use outrigger_proto::Contract;
use serde_json::{Value, json};

const CONTRACT: &str = r#"syntax = "proto3"; package test;
    import "outrigger/v1/options.proto";
    option (outrigger.v1.game) = { id: "test", version: "1.0.0" };
    message Events { oneof event {
      Item tick = 1000 [(outrigger.v1.sdk) = {name: "tick"}];
      Item frame = 1001 [(outrigger.v1.sdk) = {name: "frame", droppable: true}];
      Item level = 1002 [(outrigger.v1.sdk) = {name: "level", retained: true}];
      Item probe = 1003 [(outrigger.v1.sdk) = {name: "probe"}];
      Item position = 1004 [(outrigger.v1.sdk) = {name: "position", droppable: true, retained: true}];
    } }
    message Calls { oneof call {
      Item say = 1000 [(outrigger.v1.sdk) = {name: "game.say"}];
      Item ask = 1001 [(outrigger.v1.sdk) = {name: "game.ask", answer: "Item"}];
      Numbers plot = 1002 [(outrigger.v1.sdk) = {name: "game.plot"}];
      File upload = 1003 [(outrigger.v1.sdk) = {name: "game.upload"}];
      Items declare = 1004 [(outrigger.v1.sdk) = {name: "game.declare", setup_only: true}];
      Items list = 1005 [(outrigger.v1.sdk) = {name: "game.list"}];
    } }
    message Hooks { oneof hook {
      Item sample = 1000 [(outrigger.v1.sdk) = {name: "sample", answer: "Numbers"}];
    } }
    message Item { optional uint32 n = 1; optional string text = 2; }
    message Wide { optional uint32 a_field_whose_long_name_makes_an_empty_message_large_as_json = 1; }
    message Items { repeated Wide items = 1; }
    message Numbers { repeated double items = 1; }
    message File { bytes data = 1 [(outrigger.v1.bounds).file = true]; uint32 n = 2; }"#;
const PRELUDE: &str = r#"import { defineMod, storage, values } from "@outrigger/sdk";
import { game } from "@outrigger/game";
const report = (name, value) => console.log(name, JSON.stringify(value ?? null));
const getError = (call) => { try { call(); } catch (error) { return error.message; } };
"#;
const WINDOW_BYTES: u32 = 64 << 10;

fn create_mod(id: &str, setup: &str) -> Mod {
    let main = format!("{PRELUDE}export default defineMod({{ setup(ctx) {{\n{setup}\n}} }});\n");
    Mod::new(id, &main)
}

/// Returns once every mod has committed. With a `window_bytes` of 0, the game owes no credit.
fn start_game(mods: &[Mod], budgets: &str, window_bytes: u32) -> (Home, StandIn) {
    let home = mods.iter().fold(Home::new(), Home::with_mod);
    let contract = Contract::from_sources(&[("test.proto", CONTRACT)]).unwrap();
    let hello = v1::Hello {
        call_batching: Some(v1::CallBatching { window_bytes }),
        ..Default::default()
    };
    let game = StandIn::start_with(home.sidecar().budget(budgets), &contract, hello);
    game.wait_commits(mods.len());
    (home, game)
}

fn emit(game: &StandIn, name: &str, n: usize) {
    game.publish([(name, json!({ "n": n }))]);
}

/// Sends `count` copies of one event, in messages of about 1 MiB.
fn emit_copies(game: &StandIn, name: &str, payload: Value, count: usize) {
    let event = game.contract.event_from_json(name, &payload).unwrap();
    let per_message = ((1 << 20) / (event.payload.len() + 8)).max(1);
    for events in vec![event; count].chunks(per_message) {
        let batch = outrigger_proto::event_batch::encode(events.to_vec());
        game.send(Message::Events(batch));
    }
}

fn list_batches(game: &StandIn, mod_id: &str) -> Vec<v1::CallBatch> {
    Vec::from_iter(game.messages().filter_map(|message| match message {
        ToGame::CallBatch(batch) if batch.worker.as_ref()?.mod_id == mod_id => Some(batch),
        _ => None,
    }))
}

#[track_caller]
fn wait_for_batches(game: &StandIn, mod_id: &str, count: usize) -> Vec<v1::CallBatch> {
    wait_for("batches of calls", || {
        Some(list_batches(game, mod_id)).filter(|batches| batches.len() >= count)
    })
}
