//! The game thread's whole frame, against the same mods in embedded Lua.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use harness::Home;
use mlua::{Function, Lua};
use outrigger_host::GameThread;
use outrigger_proto::Contract;

use crate::rig::{self, Contender};
use crate::table::{self, interleaved, timed};

const MODS: usize = 16;
const EVENTS: u64 = 100;
/// 250 frames a second.
const FRAME: Duration = Duration::from_millis(4);
const FRAMES: usize = 100;

/// Each frame, every mod shakes the camera and changes a value in its tab.
const SCRIPT: &str = r#"
    const fields = [{ label: "Mean", source: { kind: "value", key: "mean" } }];
    if (ctx.id < "m12") tabs.register({ id: "t", title: "T", order: 0, panels: [{ kind: "metrics", title: "M", fields }] });
    let count = 0, mean = 0;
    ctx.on("step", (step) => {
      mean += (step.offsetMs - mean) / ++count;
      if (count % 100 === 0) { camera.shake({ strength: 0.5 }); values.set("mean", mean); }
    });"#;
const LUA_SCRIPT: &str = r#"
    local count, mean = 0, 0
    table.insert(listeners, function(step)
      count = count + 1
      mean = mean + (step.offsetMs - mean) / count
      if count % 100 == 0 then shake({ strength = 0.5 }); set_value("mean", mean) end
    end)"#;
/// One table and one call from Rust for each event, which is the cheapest way to do it.
const LUA_DISPATCH: &str = r#"
    listeners = {}
    return function(seq, timeMs, column, tier, part, offsetMs, combo, accuracy)
      local step = { seq = seq, timeMs = timeMs, column = column, tier = tier, part = part,
        offsetMs = offsetMs, combo = combo, accuracy = accuracy }
      for _, listener in ipairs(listeners) do pcall(listener, step) end
    end"#;

#[derive(prost::Message)]
struct Events {
    #[prost(message, optional, tag = "1000")]
    step: Option<harness::v1::Hit>,
}

/// Runs one frame, and gives how many calls the game got in it.
type Frame<'a> = Box<dyn FnMut(u64) -> usize + 'a>;

pub fn run() {
    let home = rig::home_with(MODS, SCRIPT);
    let (_host, game) = rig::start(builder(&home), MODS);
    let mut contenders = [(in_rust(game), 0, 0), (in_lua(), 0, 0)];
    let mut rounds = |rounds| {
        interleaved(rounds, &mut contenders, |(frame, number, calls)| {
            let one = |_| {
                let started = Instant::now();
                *number += 1;
                let (time, made) = timed(|| frame(*number));
                *calls += made;
                // A game keeps its core busy between frames.
                while started.elapsed() < FRAME {}
                time
            };
            (0..FRAMES).map(one).collect()
        })
    };
    rounds(2);
    let samples = rounds(8);
    for (_, frames, calls) in contenders {
        assert!(
            calls as u64 > frames * MODS as u64 * 9 / 10,
            "only {calls} calls came"
        );
    }
    table::header(&["A frame of 100 events and 16 mods", "Median", "p99"]);
    table::timing("The Rust host", &samples[0]);
    table::timing("Lua 5.4 in the game, through mlua", &samples[1]);
    table::targets_header();
    for (percent, max_ratio) in [(50.0, 0.05), (99.0, 0.5)] {
        let [ours, lua] = [0, 1].map(|index| samples[index].percentile(percent));
        table::at_most(
            &format!("A frame, p{percent}: {max_ratio}× Lua's"),
            ours,
            lua,
            max_ratio,
        );
    }
}

fn builder(home: &Home) -> outrigger_host::Builder {
    let contract: Contract = rig::contract().amended(|info| info.kits.clear()).unwrap();
    rig::builder(Contender::Outrigger, home).contract(contract)
}

fn hits(frame: u64) -> impl Iterator<Item = harness::v1::Hit> {
    (0..EVENTS).map(move |at| black_box(rig::hit(frame * EVENTS + at)))
}

fn in_rust(mut game: GameThread) -> Frame<'static> {
    Box::new(move |frame| {
        for hit in hits(frame) {
            game.emit(&Events { step: Some(hit) }).unwrap();
        }
        let calls = std::iter::from_fn(|| game.poll()).count();
        black_box(Arc::as_ptr(&game.snapshot().tabs));
        game.end_frame();
        calls
    })
}

fn in_lua() -> Frame<'static> {
    let lua = Lua::new();
    lua.set_app_data(0usize);
    let shake = |lua: &Lua, shake: mlua::Table| {
        black_box(shake.get::<f32>("strength")?);
        *lua.app_data_mut::<usize>().unwrap() += 1;
        Ok(())
    };
    let set_value = |_: &Lua, value: (String, f64)| {
        black_box(value);
        Ok(())
    };
    lua.globals()
        .set("shake", lua.create_function(shake).unwrap())
        .unwrap();
    lua.globals()
        .set("set_value", lua.create_function(set_value).unwrap())
        .unwrap();
    let dispatch: Function = lua.load(LUA_DISPATCH).eval().unwrap();
    (0..MODS).for_each(|_| lua.load(LUA_SCRIPT).exec().unwrap());
    Box::new(move |frame| {
        for hit in hits(frame) {
            dispatch.call::<()>(rig::list_fields(hit)).unwrap();
        }
        lua.set_app_data(0usize).unwrap()
    })
}
