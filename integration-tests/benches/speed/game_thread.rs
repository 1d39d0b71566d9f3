//! What mods cost the game thread.

use std::hint::black_box;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use harness::Mod;
use harness::os::{self, Signal};
use outrigger_host::{GameThread, MemoryStore};

use crate::rig::{self, Contender, TALLY};
use crate::table::{self, Samples, interleaved, show, timed};

const FRAME: Duration = Duration::from_millis(1);
const FRAMES: usize = 2000;
const HITS_PER_FRAME: usize = 16;

pub fn calls() {
    let home = rig::home_with(1, TALLY);
    let (host, mut game) = rig::start(rig::builder(Contender::Outrigger, &home), 1);
    let sidecar_pid = || {
        host.control()
            .snapshot()
            .state
            .sidecar
            .as_ref()
            .unwrap()
            .pid
    };
    table::header(&[
        "Sidecar",
        "`hit` p50",
        "`hit` p99",
        "`snapshot` p50",
        "`snapshot` p99",
        "Allocations",
        "`end_frame` p50",
        "`end_frame` p99",
    ]);
    let mut worst = (Duration::ZERO, 0);
    let mut measure = |state: &str| {
        let ([hits, snapshots, ends], allocations) = frames(&mut game);
        let [a, b, c, d, e, f] = [&hits, &snapshots, &ends]
            .map(|samples| [50.0, 99.0].map(|at| show(samples.percentile(at))))
            .as_flattened()
            .to_vec()
            .try_into()
            .unwrap();
        table::row(&[&state, &a, &b, &c, &d, &allocations, &e, &f]);
        worst = (
            worst
                .0
                .max(hits.percentile(99.0))
                .max(snapshots.percentile(99.0)),
            worst.1 + allocations,
        );
    };
    measure("Running");
    os::signal(sidecar_pid(), Signal::STOP);
    measure("Stopped");
    while host
        .control()
        .snapshot()
        .state
        .sidecar
        .as_ref()
        .unwrap()
        .state()
        != harness::v1::SidecarState::Quarantined
    {
        Some(sidecar_pid())
            .filter(|&pid| pid != 0)
            .inspect(|&pid| os::signal(pid, Signal::KILL));
        sleep(10 * FRAME);
    }
    measure("Dead");
    println!(
        "\nEach time includes {} for reading the clock.",
        show(Samples::of(10_000, |_| ()).median())
    );
    table::targets_header();
    let wording = "One event or snapshot, p99: 0.5× one call into Lua";
    table::at_most(wording, worst.0, time_lua_calls().percentile(99.0), 0.5);
    table::target("No allocation on the game thread", worst.1, worst.1 == 0);
}

/// Passes each hit to a Lua function that does nothing, at the pace of [`frames`].
fn time_lua_calls() -> Samples {
    let lua = mlua::Lua::new();
    let function: mlua::Function = lua.load("return function() end").eval().unwrap();
    let mut times = Samples::default();
    for frame in 0..FRAMES {
        let started = Instant::now();
        for _ in 0..HITS_PER_FRAME {
            let fields = black_box(rig::list_fields(rig::hit(frame as u64)));
            times
                .0
                .push(timed(|| function.call::<()>(fields).unwrap()).0);
        }
        while started.elapsed() < FRAME {}
    }
    times
}

/// A game that keeps its core busy between frames, as one that draws does.
fn frames(game: &mut GameThread) -> ([Samples; 3], u64) {
    let mut times = [(); 3].map(|()| Samples(Vec::with_capacity(FRAMES * HITS_PER_FRAME)));
    game.snapshot();
    let counted = allocation_counter::measure(|| {
        for frame in 0..FRAMES {
            let started = Instant::now();
            for _ in 0..HITS_PER_FRAME {
                let hit = black_box(rig::hit(frame as u64));
                times[0].0.push(timed(|| game.hit(hit)).0);
                times[1].0.push(timed(|| game.snapshot().tabs.tabs.len()).0);
            }
            times[2].0.push(timed(|| game.end_frame()).0);
            while started.elapsed() < FRAME {}
        }
    });
    (times, counted.count_total)
}

pub fn lateness() {
    let none = rig::home_with(0, "");
    let unruly = rig::home_with(14, TALLY)
        .with_mod(&Mod::setup(
            "spinning",
            r#"ctx.on("game.hit", () => { for (;;); });"#,
        ))
        .with_mod(&Mod::setup(
            "throwing",
            r#"ctx.on("game.hit", () => { throw new Error("again"); });"#,
        ));
    let samples = interleaved(6, &mut [(&none, 0), (&unruly, 16)], |&mut (home, mods)| {
        // A store on disk would keep the last round's quarantines.
        let builder =
            rig::builder(Contender::Outrigger, home).store(Arc::new(MemoryStore::default()));
        let (_host, mut game) = rig::start(builder, mods);
        ticks(&mut game)
    });
    table::header(&["Lateness of a 1 kHz tick", "Median", "p99"]);
    table::timing("No mods", &samples[0]);
    table::timing("16 mods, one spinning and one throwing", &samples[1]);
    table::targets_header();
    let [without, with] = [0, 1].map(|index| samples[index].percentile(99.0));
    table::at_most(
        "p99 tick lateness at most 1.2× that with no mods",
        with,
        without,
        1.2,
    );
}

/// Sleeps until each tick, and sends 50 hits a second, which is a very dense chart.
fn ticks(game: &mut GameThread) -> Vec<Duration> {
    let mut due = Instant::now();
    let tick = |tick| {
        due += FRAME;
        sleep(due.saturating_duration_since(Instant::now()));
        let late = due.elapsed();
        // A long pause counts once, not again in each tick that would catch up.
        due += FRAME * (late.as_micros() / FRAME.as_micros()) as u32;
        if tick % 20 == 0 {
            game.hit(rig::hit(tick as u64));
        }
        black_box(game.snapshot().tabs.tabs.len());
        game.end_frame();
        late
    };
    (0..FRAMES).map(tick).collect()
}
