//! Each kind of call: its rate until the game has it, and what it costs its mod.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::rig::Contender;
use crate::table::{self, Samples, interleaved, show};
use crate::wire::{self, Wire};

const ROUNDS: usize = 60;
const ENTRIES: usize = 2 * ROUNDS * 200;

/// The name, how many a turn makes, the function, and its argument.
const CALLS: [(&str, u32, &str, &str); 10] = [
    (
        "A studio's own, one number",
        2000,
        "camera.shake",
        "({ strength: at / 2000 })",
    ),
    (
        "A studio's own, 256 objects",
        4,
        "wave.spawn",
        "({ enemies })",
    ),
    (
        "`values.set`, a number",
        2000,
        "((it) => values.set(it.key, it.value))",
        "({ key: 'n', value: at })",
    ),
    (
        "`values.set`, 256 points",
        20,
        "((it) => values.set('s', it))",
        "points",
    ),
    ("`stage.draw`, 4 shapes", 200, "stage.draw", "few"),
    ("`stage.draw`, 256 shapes", 4, "stage.draw", "shapes"),
    (
        "`storage.set`, one field",
        2000,
        "((it) => storage.set('small', it))",
        "({ at })",
    ),
    (
        "`storage.set`, 100 kB",
        2,
        "((it) => storage.set('large', it))",
        "large",
    ),
    (
        "`progression.count`",
        2000,
        "((it) => progression.count(it.id, it.amount))",
        "({ id: 'steps', amount: 2 })",
    ),
    (
        "`progression.discover`, each entry new",
        200,
        "((it) => progression.discover(it.id))",
        "({ id: `e${found++}` })",
    ),
];

/// The name, how many a turn makes, and the code.
const TIME: [(&str, u32, &str); 3] = [
    (
        "`setTimeout` and `clearTimeout`",
        200,
        "clearTimeout(setTimeout(() => {}, 1000))",
    ),
    ("`Date.now`", 5000, "Date.now()"),
    ("`performance.now`", 5000, "performance.now()"),
];

pub fn run() {
    let runtime = wire::runtime();
    let mut wires = [Contender::Outrigger, Contender::Node]
        .map(|contender| Some(runtime.block_on(Wire::open(contender, 1, &setup()))));
    // For each contender, the times until the game had a call and those that the mod spent on one.
    let mut measure = |case: usize, repeats: u32| {
        let mut rounds = || {
            interleaved(ROUNDS, &mut wires, |place| {
                let times;
                (times, *place) = wire::in_task(&runtime, turn(place.take().unwrap(), case));
                Vec::from(times.map(|time| time / repeats))
            })
        };
        rounds();
        let samples = rounds();
        // A mod's clock does not move in under 50 µs.
        assert!(
            !samples[0].every(2, 1).median().is_zero(),
            "loop {case} is too short to time"
        );
        [0, 1].map(|contender| [0, 1].map(|nth| samples[contender].every(2, nth).median()))
    };

    table::header(&[
        "Call",
        "Until the game has it",
        "The peer",
        "Cost to the mod",
        "JSON round trip",
    ]);
    let rows = CALLS
        .iter()
        .enumerate()
        .map(|(index, &(name, repeats, ..))| {
            let [[ours, cost], [peer, _]] = measure(2 * index, repeats);
            let [[_, json], _] = measure(2 * index + 1, repeats);
            table::row(&[&name, &show(ours), &show(peer), &show(cost), &show(json)]);
            (name, [ours, peer, cost, json])
        });
    let calls = Vec::from_iter(rows);
    table::header(&["Time", "In a mod", "Bare Deno"]);
    let rows = TIME
        .iter()
        .enumerate()
        .map(|(index, &(name, repeats, code))| {
            let [[_, cost], _] = measure(2 * CALLS.len() + index, repeats);
            let bare = in_bare_deno(repeats, code);
            table::row(&[&name, &show(cost), &show(bare)]);
            (name, cost, bare)
        });
    let times = Vec::from_iter(rows);

    table::targets_header();
    for (name, [ours, peer, cost, json]) in calls {
        table::faster(&format!("{name}: 2× the peer's rate"), ours, peer, 2.0);
        table::at_most(
            &format!("{name}: at most 3× the JSON round trip"),
            cost,
            json,
            3.0,
        );
    }
    for (name, cost, bare) in times {
        table::at_most(&format!("{name}: at most 5× bare Deno"), cost, bare, 5.0);
    }
}

async fn turn(mut wire: Wire, case: usize) -> ([Duration; 2], Option<Wire>) {
    let started = Instant::now();
    wire.send_step(case as u32);
    let in_mod = Duration::from_nanos(wire.answer().await);
    ([started.elapsed(), in_mod], Some(wire))
}

/// A function that gives the nanoseconds that the loop took.
fn timed_loop(repeats: u32, code: &str) -> String {
    // A mod's first read in a handler is the time of the event.
    format!(
        "() => {{ performance.now(); const start = performance.now();
          for (let at = 0; at < {repeats}; at++) kept = {code};
          return (performance.now() - start) * 1e6; }}"
    )
}

/// A step's column says which loop to run.
fn setup() -> String {
    let calls = CALLS.iter().flat_map(|&(_, repeats, function, argument)| {
        let json = format!("JSON.parse(JSON.stringify({argument}))");
        [format!("{function}({argument})"), json].map(|code| timed_loop(repeats, &code))
    });
    let time = TIME
        .iter()
        .map(|&(_, repeats, code)| timed_loop(repeats, code));
    let loops = Vec::from_iter(calls.chain(time)).join(",\n");
    format!(
        r##"const many = (length, item) => Array.from({{ length }}, (_, at) => item(at));
        const large = many(4000, (at) => ({{ at, score: at * 7 }})), points = many(256, (at) => ({{ x: at / 3, y: at * 0.37 }}));
        const shapes = many(256, (at) => ({{ kind: "rect", x: at / 256, y: 0.5, width: 0.01, height: 0.1, color: "#ff8800" }}));
        const few = shapes.slice(0, 4), enemies = many(256, (at) => ({{ name: `Gull ${{at}}`, health: at, x: at / 8, y: 1.5 }}));
        progression.register({{
          categories: [{{ id: "c", name: "C" }}], statistics: [{{ id: "steps", name: "Steps" }}],
          entries: many({ENTRIES}, (at) => ({{ id: `e${{at}}`, category: "c", name: "Entry" }})),
        }});
        let found = 0, kept;
        const loops = [{loops}];
        ctx.on("step", ({{ column = 0 }}) => values.set("answer", loops[column]()));"##
    )
}

fn in_bare_deno(repeats: u32, code: &str) -> Duration {
    let script = format!(
        "let kept; const run = {}; for (let round = 0; round < {}; round++) console.log(run().toFixed());",
        timed_loop(repeats, code),
        2 * ROUNDS
    );
    let printed = harness::run(Command::new(harness::engine()).args(["eval", &script])).success();
    let times = printed
        .lines()
        .skip(ROUNDS)
        .map(|nanos| Duration::from_nanos(nanos.parse().unwrap()));
    Samples(times.collect()).median() / repeats
}
