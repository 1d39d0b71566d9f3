//! Kills a real process again and again, and finds everything that it acknowledged.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use outrigger_host::{Library, Store};
use outrigger_library::SledLibrary;

use crate::fixture::*;

const KILLS: u64 = 200;
/// No kill leaves this status. It is what a failed test exits with.
const FAILED: i32 = 101;
const TEST: &str = "crash::two_hundred_kills_lose_nothing_that_was_acknowledged";
const ROUND: &str = "OUTRIGGER_TEST_ROUND";
/// The most steps of one kind in a round, which keeps each round's numbers apart.
const STEPS: u64 = 1000;

#[derive(Default)]
struct Acknowledged {
    imported: BTreeSet<u64>,
    recorded: BTreeSet<u64>,
    stored: BTreeSet<u64>,
}

#[test]
fn two_hundred_kills_lose_nothing_that_was_acknowledged() {
    if let Ok(round) = env::var(ROUND) {
        work_until_killed(round.parse().unwrap());
    }
    let dir = folder();
    let mut random = fastrand::Rng::with_seed(6);
    let mut acknowledged = Acknowledged::default();
    for round in 0..KILLS {
        for line in run_and_kill(dir.path(), round, &mut random) {
            let (kind, number) = line.split_once(' ').unwrap();
            let numbers = match kind {
                "imported" => &mut acknowledged.imported,
                "recorded" => &mut acknowledged.recorded,
                _ => &mut acknowledged.stored,
            };
            numbers.insert(number.parse().unwrap());
        }
        // Not each time, so that most victims have to recover from the last kill themselves.
        if round % 20 == 19 {
            acknowledged.check(&open(dir.path().join("library")));
        }
    }
    let all = [
        &acknowledged.imported,
        &acknowledged.recorded,
        &acknowledged.stored,
    ];
    assert!(all.iter().all(|numbers| !numbers.is_empty()));

    let library = open(dir.path().join("library"));
    let recovered = contents(&library);
    assert_eq!(library.rebuild().unwrap().damaged_files, None);
    assert!(contents(&library) == recovered);
}

/// Kills some time after a random number of acknowledgements, and returns all that came.
fn run_and_kill(dir: &Path, round: u64, random: &mut fastrand::Rng) -> Vec<String> {
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--exact", TEST, "--nocapture"])
        .env(ROUND, round.to_string())
        .current_dir(dir)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(victim.stdout.take().unwrap()).lines();
    let mut said = lines.filter_map(|line| Some(line.unwrap().split_once("> ")?.1.to_owned()));
    assert_eq!(said.next().as_deref(), Some("starting"));
    let mut acknowledgements: Vec<String> = said.by_ref().take(random.usize(0..6)).collect();
    thread::sleep(Duration::from_micros(random.u64(0..15_000)));
    victim.kill().unwrap();
    assert_ne!(victim.wait().unwrap().code(), Some(FAILED));
    acknowledgements.extend(said);
    acknowledgements
}

fn work_until_killed(round: u64) -> ! {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(FAILED);
    }));
    println!("> starting");
    let library = &open("library");
    let steps = || round * STEPS + 1..(round + 1) * STEPS;
    thread::scope(|scope| {
        scope.spawn(|| {
            for seed in steps() {
                import(library, &write_files(".".as_ref(), seed..seed + 1, 2));
                println!("> imported {seed}");
            }
        });
        scope.spawn(|| {
            let chart = chart(0);
            let chart_id = library.add_chart(&chart).unwrap();
            for seed in steps() {
                let replay_id = library.record(chart_id, play(&chart, seed)).unwrap();
                println!("> recorded {replay_id}");
            }
        });
        scope.spawn(|| {
            for step in steps() {
                let text = step.to_string();
                // The large value makes the journal compact now and then.
                let mut changes = vec![set("last", &*text), set("large", text.repeat(2000))];
                changes.push(set(&format!("step/{step}"), text));
                library.write(changes).unwrap();
                library.flush().unwrap();
                println!("> stored {step}");
            }
        });
        // It must not outlive a test that fails.
        let _ = std::io::stdin().read(&mut [0]);
        std::process::exit(FAILED)
    })
}

impl Acknowledged {
    fn check(&self, library: &SledLibrary) {
        let charts = library.charts().unwrap();
        for seed in &self.imported {
            let title = format!("Song {seed}");
            let chart = charts.iter().find(|chart| chart.title == title);
            assert_eq!(library.plays(chart.unwrap().chart_id).unwrap().len(), 2);
        }
        for &replay_id in &self.recorded {
            assert!(library.replay(replay_id).unwrap().chart_id.is_some());
        }
        let get = |key: &str| library.get(key.as_bytes()).unwrap().unwrap_or_default();
        for step in &self.stored {
            assert_eq!(get(&format!("step/{step}")), step.to_string().as_bytes());
        }
        assert!(get("large") == get("last").repeat(2000), "half a write");
    }
}
