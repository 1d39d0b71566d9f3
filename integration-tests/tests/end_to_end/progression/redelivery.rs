//! `progression.claimed` reaches its mod once, whatever happens to the worker.

use harness::{Home, Mod, Server, os};
use outrigger_progression::synthetic;
use rustix::process::Signal;
use serde_json::json;

use super::{Caller, launch};

fn start_game(home: &Home, handler_end: &str) -> Server {
    let body = format!(
        r#"for (const {{ id }} of catalogue.entries) progression.discover(id);
        ctx.on("progression.claimed", ({{ quest }}) => {{ report("claimed", quest); {handler_end} }});"#
    );
    home.install(&Mod::registering("big", &synthetic::large(10, 1), &body));
    let game = launch(home).budget("handlerWallMs=60000").start();
    game.wait_all_running(1);
    game
}

fn claim_quest(game: &Server, quest: &str) {
    let player = Caller::local(game);
    let version = &player.call("ListQuests", json!({})).json()["stateVersion"];
    let request = json!({ "quest": format!("big/{quest}"), "idempotencyKey": quest.replace('/', "-"), "stateVersion": version });
    player.call("Claim", request).success();
}

fn wait_for_next_worker(game: &Server, old_pid: u32) {
    game.wait_mod("big", "another worker", |info| {
        ![0, old_pid].contains(&info.pid)
    });
    game.wait_all_running(1);
}

#[test]
fn a_claim_reaches_the_next_worker_if_the_worker_or_the_sidecar_dies_first() {
    for kills_sidecar in [false, true] {
        let home = Home::new();
        let game = start_game(&home, "");
        let (worker_pid, sidecar_pid) = (game.mod_info("big").pid, game.mods().sidecar_pid);
        let pid = if kills_sidecar {
            sidecar_pid
        } else {
            worker_pid
        };
        os::signal(worker_pid, Signal::STOP);
        claim_quest(&game, "s0/even");
        os::signal(pid, Signal::KILL);
        assert_eq!(game.wait_reports("big", "claimed", 1), ["s0/even"]);

        game.wait_all_running(1);
        game.reload("big");
        claim_quest(&game, "s0/odd");
        assert_eq!(
            game.wait_reports("big", "claimed", 2),
            ["s0/even", "s0/odd"]
        );
    }
}

#[test]
fn a_claim_whose_handler_throws_is_not_sent_again() {
    let home = Home::new();
    let game = start_game(&home, r#"if (quest === "s0/even") throw new Error("bug");"#);
    let pid = game.mod_info("big").pid;
    claim_quest(&game, "s0/even");
    wait_for_next_worker(&game, pid);
    claim_quest(&game, "s0/odd");
    assert_eq!(
        game.wait_reports("big", "claimed", 2),
        ["s0/even", "s0/odd"]
    );
}
