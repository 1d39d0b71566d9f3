//! Bursts of events, and workers that fall behind.

use super::*;

const COUNTER: &str = r#"let count = 0, dropped = 0;
    ctx.on("tick", () => { count++; });
    ctx.on("frame", () => { count++; });
    ctx.on("events.dropped", (gap) => { dropped += gap.count; });
    ctx.on("probe", () => report("counts", [count, dropped, ctx.latest("position")?.n]));"#;

#[test]
fn bursts_of_required_events_are_all_delivered() {
    let (_home, game) = start_game(&[create_mod("counter", COUNTER)], "", 0);
    (0..3).for_each(|_| emit_copies(&game, "tick", json!({}), 50_000));
    emit(&game, "probe", 1);
    let counts = game.wait_reports("counter", "counts", 1);
    assert_eq!(counts, [json!([150_000, 0, null])]);
    assert_eq!(game.sidecar.mod_info("counter").fault, None);
}

#[cfg(target_os = "linux")]
mod stalled {
    use harness::os::{self, Signal};
    use harness::v1::{FaultKind, ModState};
    use harness::{assert_mentions, wait_until};

    use super::*;

    /// Stops the mod's worker while the sidecar reads all that `send` sends.
    fn stall_during(game: &StandIn, mod_id: &str, send: impl FnOnce()) {
        let pid = game.sidecar.wait_running(mod_id).pid;
        os::signal(pid, Signal::STOP);
        send();
        game.send(Message::Ping(pid.into()));
        let pong = ToGame::Pong(pid.into());
        wait_until("the pong", || game.messages().any(|it| it == pong));
        os::signal(pid, Signal::CONT);
    }

    fn read_peak_memory_kb(pid: u32) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let line = status.lines().find_map(|it| it.strip_prefix("VmHWM:"));
        line.unwrap().trim_end_matches("kB").trim().parse().unwrap()
    }

    #[test]
    fn large_droppable_events_take_bounded_memory_and_the_retained_value_survives() {
        let (_home, game) = start_game(&[create_mod("counter", COUNTER)], "", 0);
        let peak_before_kb = read_peak_memory_kb(game.sidecar.pid());
        stall_during(&game, "counter", || {
            emit_copies(&game, "frame", json!({ "text": "x".repeat(50_000) }), 4000);
            (1..=100).for_each(|n| emit(&game, "position", n));
            emit(&game, "probe", 1);
        });
        let counts = &game.wait_reports("counter", "counts", 1)[0];
        let [count, dropped, position] = [0, 1, 2].map(|index| counts[index].as_u64().unwrap());
        assert!(dropped > 3000, "{counts}");
        assert_eq!((count + dropped, position), (4000, 100));
        let growth_kb = read_peak_memory_kb(game.sidecar.pid()) - peak_before_kb;
        assert!(growth_kb < 40 << 10, "200 MB of events took {growth_kb} kB");
    }

    #[test]
    fn an_overflow_restarts_only_that_mod_and_never_quarantines_it() {
        let witness = create_mod("witness", r#"ctx.on("probe", () => report("probed"));"#);
        let (_home, game) = start_game(&[create_mod("counter", COUNTER), witness], "", 0);
        for round in 1..=3 {
            stall_during(&game, "counter", || {
                emit_copies(&game, "tick", json!({ "text": "x".repeat(1 << 20) }), 70);
            });
            game.wait_commits(2 + round);
        }
        let info = game.sidecar.mod_info("counter");
        assert_eq!((info.state(), info.restarts), (ModState::Running, 3));
        let fault = info.fault.unwrap();
        assert_eq!(fault.kind(), FaultKind::Backlog);
        assert_mentions(&fault.message, &["counter 1.2.3", "64 MiB"]);
        emit(&game, "probe", 1);
        game.wait_reports("witness", "probed", 1);
        assert_eq!(game.sidecar.mod_info("witness").restarts, 0);
    }

    #[test]
    fn thousands_of_unread_small_frames_do_not_end_the_session() {
        let (_home, game) = start_game(&[create_mod("counter", COUNTER)], "", 0);
        os::signal(game.sidecar.pid(), Signal::STOP);
        for n in 0..6000 {
            emit(&game, "tick", n);
            // The connection's task runs in between, so each event is a frame of its own.
            let task = harness::runtime().spawn(tokio::task::yield_now());
            harness::runtime().block_on(task).unwrap();
        }
        os::signal(game.sidecar.pid(), Signal::CONT);
        emit(&game, "probe", 1);
        assert_eq!(game.wait_reports("counter", "counts", 1)[0][0], 6000);
    }
}
