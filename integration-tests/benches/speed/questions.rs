//! Work that waits for an answer: a query, a hook, and a page of a ranking.

use std::time::Instant;

use crate::rig::Contender;
use crate::table::{self, interleaved, show};
use crate::wire::{self, Wire};

const ROUNDS: usize = 20;
const TRIPS: usize = 100;

const QUERY: &str = r#"ctx.on("step", async () => values.set("answer", (await inventory.count({ id: "arrow" })).count));"#;
const HOOK: &str =
    r#"ctx.answer("loot.roll", ({ health }) => ({ id: health > 5 ? "gem" : "coin" }));"#;
const ROWS: &str = r#"ctx.on("step", () => leaderboard.query({ chartId: 1, limit: 100 }));
    ctx.on("leaderboard.result", ({ entries }) => values.set("answer", entries.length));"#;

pub fn run() {
    let runtime = wire::runtime();
    table::header(&["Work", "Outrigger", "The peer"]);
    let cases = [
        (
            "An event, a query and its promise, to the game",
            1,
            QUERY,
            wire::COUNT,
        ),
        ("A hook over 16 mods", 16, HOOK, 16),
        (
            "An event, 100 rows of a ranking, to the game",
            1,
            ROWS,
            wire::ROWS,
        ),
    ];
    let medians = cases.map(|(name, mods, setup, expected)| {
        let mut wires = [Contender::Outrigger, Contender::Node]
            .map(|contender| Some(runtime.block_on(Wire::open(contender, mods, setup))));
        let mut rounds = || {
            interleaved(ROUNDS, &mut wires, |place| {
                let mut wire = place.take().unwrap();
                let (times, wire) = wire::in_task(&runtime, async move {
                    let mut times = Vec::new();
                    for _ in 0..TRIPS {
                        let started = Instant::now();
                        if setup == HOOK {
                            wire.send_hook()
                        } else {
                            wire.send_step(0)
                        }
                        assert_eq!(wire.answer().await, expected);
                        times.push(started.elapsed());
                    }
                    (times, wire)
                });
                *place = Some(wire);
                times
            })
        };
        rounds();
        let samples = rounds();
        let [ours, peer] = [0, 1].map(|index| samples[index].median());
        table::row(&[&name, &show(ours), &show(peer)]);
        (name, ours, peer)
    });
    table::targets_header();
    for ((name, ours, peer), max_ratio) in medians.into_iter().zip([0.4, 0.4, 0.5]) {
        table::at_most(
            &format!("{name}: {max_ratio}× the peer's time"),
            ours,
            peer,
            max_ratio,
        );
    }
}
