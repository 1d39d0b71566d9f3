//! `make soak`: 32 mods and random faults, for as long as `SOAK_SECONDS` says.

use std::env;
use std::time::{Duration, Instant};

use harness::os::{self, Signal};
use harness::v1::ModState;
use harness::{Home, Mod, Server, wait_until};
use serde_json::json;

use super::enclosure::{WITNESS, animal};

const VICTIMS: u64 = 31;
/// What allocators may keep back, beyond a tenth of the memory at the start.
const SLACK_KIB: u64 = 4 << 10;

/// Uses much of the API all the time, and misbehaves as an event's chart id tells it to.
fn victim(number: u64, edition: u64) -> Mod {
    Mod::setup(
        &format!("victim-{number}"),
        &format!(
            r#"const edition = {edition}, hoard = [];
            textTab("main", 1);
            let hits = 0;
            ctx.on("game.hit", () => ++hits % 40 || values.set("hits", hits));
            ctx.on("play.end", () => storage.set("hits", hits));
            // Only some ask, since all mods share 16 pending requests and the witness needs one.
            if ({number} % 5 === 0) ctx.on("play.end", ({{ chartId }}) => leaderboard.best(chartId));
            ctx.on("leaderboard.result", () => {{}});
            ctx.on("library.chartAdd", ({{ chartId }}) => [
              () => {{ throw new Error("as planned"); }},
              () => {{ for (;;); }},
              () => {{ for (;;) hoard.push(new Uint8Array(8 << 20).fill(1)); }},
              () => Promise.reject(new Error("as planned")),
            ][chartId]());"#
        ),
    )
}

/// What the game and the sidecar each hold while every mod runs.
#[derive(Clone, Copy, Debug)]
struct Holdings {
    descriptors: [usize; 2],
    memory_kib: [u64; 2],
}

#[test]
#[ignore = "takes ten minutes: run `make soak`"]
fn memory_descriptors_and_processes_stay_flat() {
    let length =
        Duration::from_secs(env::var("SOAK_SECONDS").map_or(600, |text| text.parse().unwrap()));
    let home = Home::new()
        .with_library()
        .with_mod(&Mod::new(WITNESS, &animal("witness")));
    (0..VICTIMS).for_each(|number| home.install(&victim(number, 0)));
    let game = home.game().start();
    let witness = game.wait_running(WITNESS).pid;
    game.wait_all_running(32);

    let (start, mut seed, mut plays, mut hits) = (Instant::now(), 1_u64, 0, 0);
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let mut samples = Vec::new();
    for tenth in 1..=10 {
        while plays < tenth as usize || start.elapsed() < length * tenth / 10 {
            hits += game.play(1, 25.0).hits;
            plays += 1;
            strike(&game, &home, random(VICTIMS), random(8), plays as u64);
            game.wait_reports(WITNESS, "seen", plays);
        }
        let holdings = settled_holdings(&game);
        println!(
            "{:4} s, {plays:4} faults, 34 processes, {holdings:?}",
            start.elapsed().as_secs()
        );
        samples.push(holdings);
    }

    let seen = game.reports(WITNESS, "seen").pop();
    assert_eq!(
        seen,
        Some(json!({ "starts": plays, "hits": hits, "gaps": 0 }))
    );
    assert_eq!(game.mod_info(WITNESS).pid, witness);
    // Caches and logs fill during the first part. Each worker's recording grows until its next
    // fault, so one sample says little.
    let (early, late) = (&samples[3..6], &samples[7..]);
    for side in 0..2 {
        let mean = |samples: &[Holdings]| {
            let total: u64 = samples.iter().map(|held| held.memory_kib[side]).sum();
            total / samples.len() as u64
        };
        assert!(
            late[2].descriptors[side] <= early[0].descriptors[side] + 2
                && mean(late) <= mean(early) * 11 / 10 + SLACK_KIB,
            "{early:?} became {late:?}"
        );
    }
}

/// Costs a victim its worker in one of eight ways, and waits until it has another.
fn strike(game: &Server, home: &Home, number: u64, way: u64, edition: u64) {
    let id = format!("victim-{number}");
    let pid = game.wait_running(&id).pid;
    match way {
        0..4 => assert_eq!(
            game.emit(&id, "library.chartAdd", json!({ "chartId": way })),
            1
        ),
        4 => os::signal(pid, Signal::KILL),
        5 => {
            os::signal(pid, Signal::STOP);
            game.emit(&id, "library.chartAdd", json!({ "chartId": 0 }));
        }
        6 => home.install(&victim(number, edition)),
        _ => [false, true]
            .into_iter()
            .for_each(|enabled| game.set_enabled(&id, enabled)),
    }
    os::wait_gone(&[pid]);
    wait_until(&format!("{id} to run again"), || {
        let info = game.mod_info(&id);
        if info.state() == ModState::Quarantined {
            game.retry(&id);
        }
        info.state() == ModState::Running && info.pid != pid
    });
}

fn settled_holdings(game: &Server) -> Holdings {
    let pids = [game.pid(), game.mods().sidecar_pid];
    wait_until(
        "there to be just the game, the sidecar and 32 workers",
        || os::family(pids[0]).len() == 34,
    );
    Holdings {
        descriptors: pids.map(os::descriptors),
        memory_kib: pids.map(os::private_kib),
    }
}
