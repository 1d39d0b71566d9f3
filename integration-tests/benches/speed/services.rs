//! Messages between two mods, against sending the same value to the game.

use std::time::Duration;

use harness::Home;
use serde_json::json;

use crate::rig::{self, Contender};
use crate::table::{self, interleaved};
use crate::wire::{self, Wire};

const OBJECT_COUNTS: [usize; 2] = [10, 100];
const ROUNDS: usize = 15;
/// Messages in one turn.
const REPEATS: u32 = 100;

/// A step's column selects the work. The answer is the number of objects that arrived.
const PROVIDER: &str = r#"
    ctx.provide("count", ({ enemies }) => ({ count: enemies.length }));
    ctx.on("step", ({ column }) => {
      if (column === 2) for (let index = 0; index < REPEATS; index++) ctx.publish("wave", { enemies });
    });"#;
const CALLER: &str = r#"
    let count = 0;
    const add = (amount) => (count += amount) === REPEATS * enemies.length && values.set("answer", count);
    const cases = {
      0: async () => add((await ctx.request("provider", "count", { enemies })).count),
      1: async () => { wave.spawn({ enemies }); await inventory.count({ id: "arrow" }); add(enemies.length); },
      3: () => { wave.spawn({ enemies }); add(enemies.length); },
    };
    ctx.subscribe("provider", "wave", ({ enemies }) => add(enemies.length));
    ctx.on("step", async ({ column }) => {
      if (count === REPEATS * enemies.length) count = 0;
      for (let index = 0; column in cases && index < REPEATS; index++) await cases[column]();
    });"#;

pub fn run() {
    let [requests, publications] = table::transpose(OBJECT_COUNTS.map(measure));
    table::start_comparisons("A value of 10 and 100 objects");
    let round_trip = "A call with it and a query, to the game and back";
    table::compare("`ctx.request`, to its result", round_trip, 2.0, requests);
    let call = "A call with it, to the game";
    table::compare("`ctx.publish`, to the subscriber", call, 2.0, publications);
}

fn measure(object_count: usize) -> [[Duration; 2]; 2] {
    let create_mod = |id, body: &str| {
        let constants = format!(
            "const REPEATS = {REPEATS}, enemies = Array.from({{ length: {object_count} }},
              (_, index) => ({{ name: `Gull ${{index}}`, health: index, x: index / 8, y: 1.5 }}));"
        );
        rig::portable_mod(id, &(constants + body))
    };
    let caller = create_mod("caller", CALLER).manifest("dependencies", json!({ "provider": "*" }));
    let home = (Home::new().with_mod(&create_mod("provider", PROVIDER))).with_mod(&caller);
    let runtime = wire::runtime();
    let mut idle_wire = Some(runtime.block_on(Wire::open_in(Contender::Outrigger, home, 2)));
    let mut run_rounds = |rounds| {
        interleaved(rounds, &mut [0, 1, 2, 3], |&mut column| {
            let mut wire = idle_wire.take().unwrap();
            let time;
            (time, idle_wire) = wire::in_task(&runtime, async move {
                let started = std::time::Instant::now();
                wire.send_step(column);
                assert_eq!(
                    wire.answer().await,
                    u64::from(REPEATS) * object_count as u64
                );
                (started.elapsed(), Some(wire))
            });
            vec![time / REPEATS]
        })
    };
    run_rounds(3);
    let samples = run_rounds(ROUNDS);
    [[0, 1], [2, 3]].map(|pair| pair.map(|column| samples[column].median()))
}
