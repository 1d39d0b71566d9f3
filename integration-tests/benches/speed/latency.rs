//! An event to a mod, and the mod's call back at the game.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::rig::{self, Contender, ECHO};
use crate::table::{self, Samples, interleaved, show};
use crate::wire;

const ROUNDS: usize = 20;
const PACE: Duration = Duration::from_millis(1);

pub fn run() {
    let runtime = wire::runtime();
    let mut wires = wire::open_all(&runtime, 1, &ECHO.replace("game.hit", "step"));
    let mut trips = |rounds, count, pace: Option<Duration>| {
        interleaved(rounds, &mut wires, |place| {
            let mut wire = place.take().unwrap();
            let times;
            (times, *place) = wire::in_task(&runtime, async move {
                let mut times = Vec::new();
                for _ in 0..count {
                    let started = Instant::now();
                    wire.send_events(wire::STEP, 1);
                    assert_eq!(wire.answer().await, wire.sent);
                    times.push(started.elapsed());
                    pace.inspect(|pace| sleep(pace.saturating_sub(started.elapsed())));
                }
                (times, Some(wire))
            });
            times
        })
    };
    // Every contender's compiler gets to finish its work first.
    trips(ROUNDS, 1000, None);
    let (tight, paced) = (trips(ROUNDS, 250, None), trips(ROUNDS, 200, Some(PACE)));
    drop(wires);

    table::header(&[
        "Between the gRPC ends",
        "p50",
        "p99",
        "p50 at 1 kHz",
        "p99 at 1 kHz",
    ]);
    for (index, contender) in Contender::ALL.into_iter().enumerate() {
        print_row(contender, &tight[index], &paced[index]);
    }
    through_the_host();

    table::targets_header();
    for (percent, max_ratio) in [(50.0, 0.5), (99.0, 0.6)] {
        let [ours, peer] = [1, 2].map(|index| paced[index].percentile(percent));
        table::at_most(
            &format!("Round trip at 1 kHz, p{percent}: at most {max_ratio}× the peer's"),
            ours,
            peer,
            max_ratio,
        );
    }
}

/// Adds the ring, two thread wake-ups, the game's own checks and a resolved tab.
fn through_the_host() {
    let mut games = Contender::SIDECARS.map(|contender| {
        let home = rig::home_with(1, ECHO);
        (rig::start(rig::builder(contender, &home), 1), 0, home)
    });
    let mut trips = |count, pace: Duration| {
        interleaved(ROUNDS, &mut games, |((host, game), seq, _)| {
            let trip = |_| {
                *seq += 1;
                let (time, _) = table::timed(|| {
                    game.hit(rig::hit(*seq));
                    game.end_frame();
                    rig::wait(host, |snapshot| {
                        rig::shown_number(snapshot) == Some(*seq as f64)
                    })
                });
                sleep(pace.saturating_sub(time));
                time
            };
            (0..count).map(trip).collect()
        })
    };
    trips(300, Duration::ZERO);
    let (tight, paced) = (trips(150, Duration::ZERO), trips(100, PACE));
    table::header(&[
        "From the game thread to its snapshot",
        "p50",
        "p99",
        "p50 at 1 kHz",
        "p99 at 1 kHz",
    ]);
    for (index, contender) in Contender::SIDECARS.into_iter().enumerate() {
        print_row(contender, &tight[index], &paced[index]);
    }
}

fn print_row(contender: Contender, tight: &Samples, paced: &Samples) {
    let [a, b, c, d] = [(tight, 50.0), (tight, 99.0), (paced, 50.0), (paced, 99.0)]
        .map(|(samples, at)| show(samples.percentile(at)));
    table::row(&[&contender.name(), &a, &b, &c, &d]);
}
