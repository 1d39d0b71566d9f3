//! The misbehaving mods of `integration-tests/zoo`, one test each.

use harness::v1::{Fault, FaultKind};
use harness::{Mod, assert_mentions};
use serde_json::json;

use super::enclosure::{CULPRIT, Enclosure, Pen, WITNESS, animal};
#[cfg(unix)]
use super::orchard::Orchard;

const EVENT: &str = <Enclosure as Pen>::EVENT;
/// Keeps the processor limit from stopping a mod before the limit under test does.
const PATIENT: &str = "handlerCpuMs=20000";

/// A module for each game, with a test for each mod.
macro_rules! zoo {
    ($($(#[$only:meta])? $module:ident: $pen:ident),+ => $mods:tt) => {$(
        $(#[$only])?
        mod $module {
            use super::*;
            #[allow(dead_code, reason = "not every list names it")]
            const EVENT: &str = <$pen as Pen>::EVENT;
            zoo!(@tests $pen $mods);
        }
    )+};
    (@tests $pen:ident {
        $($name:ident: $kind:ident during $during:expr, $mentions:expr $(, with $budgets:expr)?;)*
    }) => {$(
        #[test]
        fn $name() {
            let pen = <$pen as Pen>::new([$($budgets,)? ""][0]);
            check(&pen, stringify!($name), FaultKind::$kind, $during, &$mentions);
        }
    )*};
}

zoo! { reference: Enclosure, #[cfg(unix)] orchard: Orchard => {
    throw_at_load: Load during "load", ["broken at load"];
    throw_in_setup: Throw during "setup", ["broken in setup"];
    throw_in_handler: Throw during EVENT, ["RangeError: broken in a handler"];
    throw_in_timer: Throw during "timer", ["broken in a timer"];
    throw_unprintable: Throw during EVENT, ["cannot be shown"];
    unhandled_rejection: Throw during EVENT, ["nobody caught this"];
    stack_overflow: Throw during EVENT, ["call stack"];
    endless_loop: Cpu during EVENT, ["250 ms"];
    endless_microtasks: Cpu during EVENT, ["250 ms"];
    endless_regex: Cpu during EVENT, ["250 ms"];
    endless_setup: Cpu during "setup", ["2000 ms"];
    endless_load: Cpu during "load", ["900 ms"], with "setupMs=900";
    endless_await: Load during "load", ["top-level await"];
    blocking_wait: Throw during EVENT, ["Atomics is not defined"];
    sustained_load: SustainedCpu during "timer", ["core"], with "sustainedCores=0.001";
    spin_between_turns: Cpu during "", ["250 ms"];
    heap_growth: Memory during EVENT, ["128 MB"], with PATIENT;
    typed_array_growth: Memory during EVENT, ["128 MB"], with PATIENT;
    call_flood: CallRate during EVENT, ["50 calls"], with "callsPerSecond=50";
    timer_flood: Throw during EVENT, ["setInterval", "at most"], with PATIENT;
    huge_argument: Throw during EVENT, ["2097152 bytes"], with PATIENT;
    deep_argument: Throw during EVENT, ["deep"];
    cyclic_argument: Throw during EVENT, ["circular"];
    throwing_getter: Throw during EVENT, ["the getter threw"];
    tampered_json: Throw during EVENT, ["unknown field \"modId\""];
    tampered_frames: Protocol during EVENT, [];
    local_storage: Throw during EVENT, ["localStorage is not defined"];
    cache_storage: Throw during EVENT, ["caches is not defined"];
    late_import: Throw during EVENT, ["only while the mod loads"];
}}

zoo! { rhythm_kit: Enclosure => {
    lying_getter: Throw during "leaderboard.result", ["limit: must be from 1 to 100, got 1000"];
    foreign_rating: Throw during "setup", ["must be a rating that this mod registered"];
}}

zoo! { #[cfg(unix)] own_contract: Orchard => {
    lying_getter: Throw during EVENT, ["barn.count: kind: must be 1 to 64"];
    endless_hook: Cpu during "market.price", ["250 ms"];
    bad_answer: Throw during "market.price", ["value: must be at most 1000000"];
    query_flood: Throw during EVENT, ["barn.count", "at most"];
    unasked_permission: Throw during EVENT, ["\"permissions\": [\"weather\"]"];
}}

/// The fault must also name the line that the mod's file marks as blamed, if it marks one.
fn check<P: Pen>(
    enclosure: &P,
    name: &str,
    kind: FaultKind,
    during: &str,
    mentions: &[&str],
) -> Fault {
    let source = P::animal(name);
    let culprit = Mod::new(CULPRIT, &source);
    let fault = if ["load", "setup"].contains(&during) {
        enclosure.fault_after(kind, || enclosure.home().install(&culprit))
    } else {
        enclosure.admit(&culprit);
        enclosure.fault_after(kind, || enclosure.provoke())
    };
    assert_eq!(fault.during, during, "{fault:?}");
    assert_mentions(&fault.message, mentions);
    if let Some(index) = source.lines().position(|line| line.ends_with("// blamed")) {
        let line = format!("main.ts:{}:", index + 1);
        assert_mentions(&fault.message, &[&line, &fault.location]);
        // Running out of memory can be a throw, with a line of its own.
        assert!(
            fault.location.starts_with(&line) || kind == FaultKind::Memory,
            "{fault:?}"
        );
    }
    fault
}

#[test]
fn terminal_escapes() {
    let enclosure = Enclosure::new("");
    check(&enclosure, "terminal_escapes", FaultKind::Throw, EVENT, &[]);
    enclosure.game.wait_log(&["[culprit] [witness] forged"]);
    let log = enclosure.game.stderr();
    assert!(
        !log.contains(|c: char| c.is_control() && c != '\n'),
        "{log:?}"
    );
    assert!(
        log.lines()
            .filter(|line| line.contains("forged"))
            .all(|line| line.contains("[culprit]")),
        "{log}"
    );
}

#[test]
fn log_flood() {
    let enclosure = Enclosure::new(PATIENT);
    enclosure.admit(&Mod::new(CULPRIT, &animal("log_flood")));
    let game = &enclosure.game;
    enclosure.during_play(
        || enclosure.provoke(),
        || game.stderr().contains("[culprit] quiet").then_some(()),
    );

    game.wait_log(&["[culprit]", "dropped"]);
    let (culprit, shown) = (
        game.mod_info(CULPRIT),
        game.reports(CULPRIT, "noise").len() as u64,
    );
    assert_eq!(culprit.fault, None);
    assert!(
        shown < 3000 && shown + culprit.cost.unwrap().dropped_logs >= 3000,
        "{shown} shown, {culprit:?}"
    );
}

#[test]
fn foreign_data() {
    let enclosure = Enclosure::new("");
    enclosure.admit(&Mod::new(CULPRIT, &animal("foreign_data")));
    let game = &enclosure.game;
    enclosure.during_play(|| (), || game.reports(CULPRIT, "ended").pop());
    assert_eq!(game.reports(CULPRIT, "loot"), [json!([null, null])]);
    game.reload(WITNESS);
    assert_eq!(game.wait_reports(WITNESS, "found", 2)[1], "kept");
}

#[test]
fn a_slow_handler_is_reported_and_runs_on() {
    // Windows counts processor time in steps of up to 16 ms, and the handler takes several.
    let enclosure = Enclosure::new(PATIENT);
    let body = r#"ctx.on("library.chartAdd", () => { let total = 0; for (let turn = 0; turn < 5e6; turn++) total += Math.sin(turn + total); return total; });"#;
    let pid = enclosure.admit(&Mod::setup(CULPRIT, body));
    enclosure.provoke();
    enclosure
        .game
        .wait_log(&["warning [culprit]", EVENT, "main.ts:"]);
    let culprit = enclosure.game.mod_info(CULPRIT);
    assert_eq!((culprit.pid, culprit.cost.unwrap().slow_handlers), (pid, 1));
}
