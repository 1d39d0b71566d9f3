//! A worker that is killed, stops reading, or writes what the runtime never would.

use std::fs;

use harness::os::{self, Signal};
use harness::v1::{self, Fault, FaultKind};
use harness::{Bot, ChartPlan, Mod, assert_mentions, wait_until};
use outrigger_proto::Envelope;
use serde_json::json;

use super::enclosure::{CULPRIT, Enclosure, WITNESS};

const LISTENER: &str = r#"ctx.on("game.hit", () => {});"#;

fn fault_after(kind: FaultKind, mischief: impl FnOnce(u32)) -> Fault {
    restarting_fault("", LISTENER, kind, |_, pid| mischief(pid))
}

/// The fault that `mischief` brings on a mod with this `setup`, which must then be restarted.
fn restarting_fault(
    budgets: &str,
    setup: &str,
    kind: FaultKind,
    mischief: impl FnOnce(&Enclosure, u32),
) -> Fault {
    let enclosure = Enclosure::new(budgets);
    let pid = enclosure.admit(&Mod::setup(CULPRIT, setup));
    let fault = enclosure.fault_after(kind, || mischief(&enclosure, pid));
    os::wait_gone(&[pid]);
    assert_eq!(enclosure.game.wait_running(CULPRIT).restarts, 1);
    fault
}

/// Writes into the worker's own pipe, as code that had taken the engine over could.
fn forge(pid: u32, length: u32, kind: u8, payload: &[u8]) {
    fs::write(
        format!("/proc/{pid}/fd/1"),
        [&length.to_le_bytes()[..], &[kind], payload].concat(),
    )
    .unwrap();
}

/// Forges a frame while a handler runs, which is when the sidecar reads what it holds.
fn forged_in_a_turn(fault: FaultKind, length: u32, kind: u8, payload: &[u8]) -> Fault {
    let budgets = "handlerCpuMs=600000,handlerWallMs=3000,sustainedCores=2";
    let body = r#"ctx.on("library.chartAdd", () => { report("entered"); for (;;); });"#;
    restarting_fault(budgets, body, fault, |enclosure, pid| {
        enclosure.provoke();
        enclosure.game.report(CULPRIT, "entered");
        os::signal(pid, Signal::STOP);
        forge(pid, length, kind, payload);
        os::signal(pid, Signal::CONT);
    })
}

#[test]
fn sigkill() {
    let fault = fault_after(FaultKind::Exit, |pid| os::signal(pid, Signal::KILL));
    assert_mentions(&fault.message, &["SIGKILL"]);
}

#[test]
fn sigsegv() {
    let fault = fault_after(FaultKind::Exit, os::crash);
    assert_mentions(&fault.message, &["SIGSEGV"]);
}

#[test]
fn a_frame_of_an_unknown_kind() {
    let fault = forged_in_a_turn(FaultKind::Protocol, 0, 200, b"");
    assert_mentions(&fault.message, &["unknown kind 200"]);
}

#[test]
fn an_oversized_frame() {
    let fault = forged_in_a_turn(FaultKind::Protocol, u32::MAX, 1, b"");
    assert_mentions(&fault.message, &["over the limit"]);
}

#[test]
fn a_request_that_is_not_json() {
    let fault = forged_in_a_turn(FaultKind::Protocol, 3, 2, b"\xff{[");
    assert_mentions(&fault.message, &["bad request"]);
}

#[test]
fn a_posted_call_that_breaks_a_bound() {
    let call = v1::LeaderboardQuery {
        chart_id: 1,
        limit: Some(101),
        ..Default::default()
    };
    let call = Envelope::from(v1::call::Call::LeaderboardQuery(call));
    let call = &[&call.number.to_le_bytes(), &call.payload[..]].concat();
    let fault = forged_in_a_turn(FaultKind::Protocol, call.len() as u32, 7, call);
    assert_mentions(&fault.message, &["limit: must be from 1 to 100"]);
}

#[test]
fn a_frame_that_is_cut_short() {
    forged_in_a_turn(FaultKind::Wall, 100_000, 1, b"[\"tabs.reg");
}

#[test]
fn a_frame_between_turns() {
    let fault = restarting_fault("", "", FaultKind::Protocol, |_, pid| {
        forge(pid, 2, 3, b"1x")
    });
    assert_mentions(&fault.message, &["between dispatches"]);
}

#[test]
fn a_slow_reader_loses_hits_in_a_marked_gap_and_nothing_else() {
    let enclosure = Enclosure::new("handlerWallMs=600000");
    let pid = enclosure.admit(&Mod::setup(
        CULPRIT,
        r#"let next = 1, dropped = 0, isMarked = true;
        ctx.on("game.hit", ({ seq }) => { isMarked &&= seq === next++; });
        ctx.on("events.dropped", ({ count }) => { next += count; dropped += count; });
        ctx.on("play.end", () => report("ended", { accounted: next - 1, dropped, isMarked }));"#,
    ));
    let game = &enclosure.game;
    let dropped = || game.mod_info(CULPRIT).cost.unwrap().dropped_events;
    let home = &enclosure.home;
    let marathon = ChartPlan {
        notes: 3000,
        bpm: 600.0,
        ..Default::default()
    };
    home.import(&[home.write_song(&marathon, &[Bot::new("Tireless Bot", 5.0, 1)])]);
    os::signal(pid, Signal::STOP);
    wait_until("its queue to overflow", || {
        enclosure.play(3, 200.0);
        dropped() > 0
    });
    enclosure.assert_unharmed();

    os::signal(pid, Signal::CONT);
    let plays = game.reports(WITNESS, "seen");
    let hits = &plays.last().unwrap()["hits"];
    let ended = game.wait_reports(CULPRIT, "ended", plays.len()).pop();
    assert_eq!(
        ended,
        Some(json!({ "accounted": hits, "dropped": dropped(), "isMarked": true }))
    );
    assert_eq!(game.mod_info(CULPRIT).fault, None);
}
