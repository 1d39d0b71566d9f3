//! Events a second that reach every mod, with none dropped.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::rig::{Contender, TALLY};
use crate::table::{self, interleaved};
use crate::wire::{self, Wire};

const BATCH: u64 = 1000;
/// How often [`TALLY`] reports.
const REPORT: u64 = 4000;
/// Events on their way at once: within what a mod's queue holds.
const WINDOW: u64 = 3 * REPORT;
const TURN: Duration = Duration::from_millis(250);
const MILLION: f64 = 1e6;

pub fn run() {
    let runtime = wire::runtime();
    let cases = [
        ("step", wire::STEP, 1),
        ("step", wire::STEP, 16),
        ("game.hit", wire::HIT, 1),
    ];
    let results = cases.map(|(event, number, mods)| {
        let mut wires = wire::open_all(&runtime, mods, &TALLY.replace("game.hit", event));
        let mut rounds = |rounds| {
            interleaved(rounds, &mut wires, |place| {
                let time;
                (time, *place) = wire::in_task(&runtime, flood(place.take().unwrap(), number));
                vec![time]
            })
        };
        rounds(2);
        Vec::from_iter(rounds(9).iter().map(table::Samples::median))
    });
    table::header(&[
        "Million events a second",
        "A studio's own, 1 mod",
        "To each of 16 mods",
        "`game.hit`, 1 mod",
    ]);
    for (index, contender) in Contender::ALL.into_iter().enumerate() {
        let [one, many, hits] = results
            .each_ref()
            .map(|times| format!("{:.3}", times[index].as_secs_f64().recip()));
        table::row(&[&contender.name(), &one, &many, &hits]);
    }
    table::targets_header();
    for (mods, times, least) in [(1, &results[0], 4.0), (16, &results[1], 6.0)] {
        let wording = format!("A studio's own events a second to {mods}: {least}× the peer's");
        table::faster(&wording, times[1], times[2], least);
    }
}

/// The time that a million events would take.
pub async fn flood(mut wire: Wire, event: u32) -> (Duration, Option<Wire>) {
    let (started, first) = (Instant::now(), wire.sent);
    let mut seen_by_all = first;
    let mut answers = BTreeMap::new();
    loop {
        while wire.sent < seen_by_all + WINDOW && started.elapsed() < TURN {
            (0..REPORT / BATCH).for_each(|_| wire.send_events(event, BATCH));
        }
        if seen_by_all == wire.sent {
            return (
                started
                    .elapsed()
                    .mul_f64(MILLION / (wire.sent - first) as f64),
                Some(wire),
            );
        }
        let count = wire.answer().await;
        let answered = answers.entry(count).or_insert(0);
        *answered += 1;
        if *answered == wire.answerers && count % REPORT == 0 {
            seen_by_all = count;
        }
    }
}
