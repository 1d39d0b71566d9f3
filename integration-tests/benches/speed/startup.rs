//! From nothing to a tab, and from a killed worker to its tab again.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use harness::os::{self, Signal};
use harness::{Home, Mod};

use crate::rig::{self, Contender, ECHO};
use crate::table::{self, Samples, interleaved, show};

const ROUNDS: usize = 15;
/// For samples that take seconds, or that have a wide margin to their target.
const FEW_ROUNDS: usize = 9;

pub fn run() {
    let [one, many] = [starts(1, ROUNDS), starts(16, FEW_ROUNDS)];
    let restarts = restarts();
    table::header(&[
        "",
        "First tab, 1 mod",
        "First tab, 16 mods",
        "All 16 running",
        "Killed worker's tab back",
    ]);
    for (index, contender) in Contender::SIDECARS.into_iter().enumerate() {
        let restart = restarts
            .get(index)
            .map_or("never".to_owned(), |samples| show(samples.median()));
        table::row(&[
            &contender.name(),
            &show(one[index].0),
            &show(many[index].0),
            &show(many[index].1),
            &restart,
        ]);
    }
    let [game, node] = whole_game();
    table::timings_header();
    table::timing("The reference game, from exec to a mod's `setup`", &game);
    table::timing("`node -e ''`", &node);
    table::timing(
        "First tab of a mod that has never run, with an empty cache",
        &first_ever(),
    );

    table::targets_header();
    table::faster(
        "First tab with 1 mod at least 8× as fast as the peer",
        one[0].0,
        one[1].0,
        8.0,
    );
    table::faster(
        "First tab with 16 mods at least 5× as fast as the peer",
        many[0].0,
        many[1].0,
        5.0,
    );
    table::at_most(
        "The whole game beats `node -e ''`",
        game.median(),
        node.median(),
        1.0,
    );
    table::at_most(
        "A restart at most 2× a cold start",
        restarts[0].median(),
        one[0].0,
        2.0,
    );
}

/// For each sidecar, the median times to the first tab and to the last mod.
fn starts(mods: usize, rounds: usize) -> Vec<(Duration, Duration)> {
    let home = rig::home_with(mods, ECHO);
    let samples = interleaved(rounds, &mut Contender::SIDECARS.clone(), |&mut contender| {
        start(contender, &home, mods).to_vec()
    });
    let nth = |samples: &Samples, nth| samples.every(2, nth).median();
    samples
        .iter()
        .map(|samples| (nth(samples, 0), nth(samples, 1)))
        .collect()
}

fn start(contender: Contender, home: &Home, mods: usize) -> [Duration; 2] {
    let started = Instant::now();
    let (host, _game) = rig::builder(contender, home).start().unwrap();
    rig::wait(&host, |snapshot| !snapshot.tabs.tabs.is_empty());
    let first = started.elapsed();
    let all = rig::wait(&host, |snapshot| rig::running(snapshot) == mods);
    let times = [first, started.elapsed()];
    drop(host);
    os::wait_gone(&rig::mods(&all).map(|info| info.pid).collect::<Vec<_>>());
    times
}

/// A worker's cache goes by its mod's id.
fn first_ever() -> Samples {
    let fresh_id = |run| format!("fresh-{}-{run}", outrigger_proto::unix_ms());
    let time = |run| {
        start(
            Contender::Outrigger,
            &Home::new().with_mod(&Mod::setup(&fresh_id(run), ECHO)),
            1,
        )[0]
    };
    Samples((0..5).map(time).collect())
}

fn restarts() -> Vec<Samples> {
    let home = rig::home_with(1, ECHO);
    interleaved(
        FEW_ROUNDS,
        &mut [Contender::Outrigger, Contender::Node],
        |&mut contender| {
            let (host, _game) = rig::start(rig::builder(contender, &home), 1);
            let pid_of = |snapshot: &outrigger_host::Snapshot| {
                rig::mods(snapshot).next().map_or(0, |info| info.pid)
            };
            let pid = pid_of(&rig::wait(&host, |snapshot| pid_of(snapshot) != 0));
            let started = Instant::now();
            os::signal(pid, Signal::KILL);
            rig::wait(&host, |snapshot| snapshot.tabs.tabs.is_empty());
            rig::wait(&host, |snapshot| !snapshot.tabs.tabs.is_empty());
            vec![started.elapsed()]
        },
    )
}

fn whole_game() -> [Samples; 2] {
    let home = Home::new()
        .with_library()
        .with_mod(&Mod::setup("early", r#"console.log("in setup");"#));
    let mut game = home.game_command("serve");
    game.arg("--exit-on-eof")
        .arg("--mods")
        .arg(home.path("mods"))
        .arg("--run-dir")
        .arg(home.path("run"));
    let mut node = Command::new("node");
    node.args(["-e", ""]);
    let samples = interleaved(2 * ROUNDS, &mut [game, node], |command| {
        let started = Instant::now();
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // Node writes nothing, so this waits for it to exit.
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let said = lines.any(|line| line.unwrap().contains("[early] in setup"));
        let time = started.elapsed();
        assert!(child.wait().unwrap().success() && said != (command.get_program() == "node"));
        vec![time]
    });
    samples.try_into().ok().unwrap()
}
