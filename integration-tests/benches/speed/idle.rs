//! What a mod costs while nothing happens.

use std::thread::sleep;
use std::time::Duration;

use harness::os;

use crate::rig::{self, Contender, ECHO};
use crate::table;

const SETTLING: Duration = Duration::from_secs(4);
const WATCH: Duration = Duration::from_secs(10);

pub fn run() {
    let games = [Contender::Outrigger, Contender::Node].map(|contender| {
        let home = rig::home_with(1, ECHO);
        (
            contender,
            rig::start(rig::builder(contender, &home), 1),
            home,
        )
    });
    let bare_deno_megabytes = bare_deno();
    let pids = games.each_ref().map(|(_, (host, _), _)| {
        let snapshot = host.control().snapshot();
        [
            rig::mods(&snapshot).next().unwrap().pid,
            snapshot.state.sidecar.as_ref().unwrap().pid,
        ]
    });
    let before = pids.map(|pids| pids.map(os::wakeups));
    sleep(WATCH);
    let costs = [0, 1].map(|game| {
        [0, 1].map(|process| {
            let pid = pids[game][process];
            (
                os::private_kib(pid) as f64 * 1024.0 / 1e6,
                os::wakeups(pid).saturating_sub(before[game][process]),
            )
        })
    });

    table::header(&[
        "Idle for 10 s",
        "Mod's private memory",
        "Its wake-ups",
        "Sidecar's private memory",
        "Its wake-ups",
    ]);
    for ((contender, ..), [worker, sidecar]) in games.iter().zip(costs) {
        table::row(&[
            &contender.name(),
            &format!("{:.1} MB", worker.0),
            &worker.1,
            &format!("{:.1} MB", sidecar.0),
            &sidecar.1,
        ]);
    }
    let (megabytes, wakeups) = costs[0][0];
    table::targets_header();
    table::target(
        "An idle mod has less private memory than the peer's",
        format!("{megabytes:.1} MB, and Deno with an empty script {bare_deno_megabytes:.1} MB"),
        megabytes < costs[1][0].0,
    );
    table::target("An idle mod has no wake-ups", wakeups, wakeups == 0);
}

/// Takes [`SETTLING`], in which the contenders settle too.
fn bare_deno() -> f64 {
    let home = harness::Home::new();
    let script = home.write("wait.js", "Deno.stdin.readSync(new Uint8Array(1));");
    let mut deno = std::process::Command::new(harness::engine());
    deno.env("DENO_DIR", home.path("cache"))
        .env("DENO_CACHE_DB_MODE", "memory");
    let deno = harness::Process::spawn(deno.args(["run", "--no-config"]).arg(script));
    sleep(SETTLING);
    os::private_kib(deno.pid()) as f64 * 1024.0 / 1e6
}
