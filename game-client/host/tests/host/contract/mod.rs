//! A game of another genre, with its own contract and prost types.

mod calls;
mod diagnostics;
mod events;
mod hooks;
mod isolation;
mod panics;
mod start;

use std::sync::Arc;

use outrigger_host::{Contract, ModCall, Polled};
use outrigger_proto::Envelope;

use crate::rig::*;

#[derive(Clone, PartialEq, prost::Message)]
struct Enemy {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint32, tag = "2")]
    health: u32,
}

/// Stands for `Events`, `Calls` and `Hooks`, whose fields all hold an `Enemy`.
#[derive(Clone, PartialEq, prost::Message)]
struct Any {
    #[prost(oneof = "Field", tags = "1000, 1001, 1002, 1003")]
    field: Option<Field>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
enum Field {
    #[prost(message, tag = "1000")]
    First(Enemy),
    #[prost(message, tag = "1001")]
    Second(Enemy),
    #[prost(message, tag = "1002")]
    Third(Enemy),
    #[prost(message, tag = "1003")]
    Fourth(Enemy),
}

type Shape = fn(Enemy) -> Field;

const SPAWNED: Shape = Field::First;
const MOVED: Shape = Field::Second;
const BOSS: Shape = Field::Third;
const BOSS_MOVED: Shape = Field::Fourth;
const FOLLOW: Shape = Field::First;
const FIND: Shape = Field::Second;
const REGISTER: Shape = Field::Third;
const SPAWN: Shape = Field::Fourth;
const SPLIT: Shape = Field::First;

const ARENA: &str = include_str!("arena.proto");

fn contract() -> Contract {
    Contract::from_sources(&[("arena.proto", ARENA)]).unwrap()
}

fn gull(health: u32) -> Enemy {
    let name = "Gull".to_owned();
    Enemy { name, health }
}

fn any(shape: Shape, health: u32) -> Any {
    let field = Some(shape(gull(health)));
    Any { field }
}

/// These mods, each asking for the camera, have committed nothing.
fn arena(mods: &[&str]) -> Rig {
    let listed = mods.iter().map(|id| v1::ModInfo {
        permissions: vec!["camera".to_owned()],
        ..info(id)
    });
    let set_up = |builder: Builder| builder.contract(contract()).calls::<Any>().json();
    let mut rig = Rig::listing(listed.collect(), Arc::default(), set_up);
    for mod_id in mods {
        rig.commit(mod_id, 1, vec![]);
    }
    rig
}

fn numbered(number: u64, call: &Any) -> v1::NumberedCall {
    let call = Some(Envelope::of(call));
    v1::NumberedCall { number, call }
}

fn call_game(rig: &Rig, mod_id: &str, number: u64, call: &Any) {
    rig.send_batch(mod_id, vec![numbered(number, call)], 0);
}

fn next_polled(rig: &mut Rig) -> Polled {
    let mut polled = None;
    eventually(|| {
        polled = rig.game.poll();
        rig.game.end_frame();
        polled.is_some()
    });
    polled.unwrap()
}

fn next_call(rig: &mut Rig) -> Arc<ModCall> {
    match next_polled(rig) {
        Polled::Call(call) => call,
        other => panic!("{other:?} is no call"),
    }
}

fn next_answer(rig: &mut Rig) -> (u64, v1::query_answer::Outcome) {
    rig.game.end_frame();
    rig.expect(|message| match message {
        FromGame::Answer(answer) => Some((answer.number, answer.outcome.clone()?)),
        _ => None,
    })
}
