//! The web globals that packages expect, on the recorded clock and seed.

use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::npm::importing;
use super::{findings, outrigger};

#[test]
fn crypto_and_temporal_give_the_same_values_in_a_replay() {
    let body = "ctx.on('play.end', () => {
        const words = crypto.getRandomValues(new Uint32Array(2));
        const now = Temporal.Now.instant();
        console.log('values', JSON.stringify([crypto.randomUUID(), crypto.randomUUID(), Math.abs(now.epochMilliseconds - Date.now()) < 60_000]));
        throw new Error(`${crypto.randomUUID()} ${words} ${now} ${Temporal.Now.plainDateTimeISO()}`);
    });
    console.log('day', JSON.stringify(Temporal.PlainDate.from('2024-02-28').add(Temporal.Duration.from('P1D'))));
    console.log(RegExp.escape('.'), Uint8Array.fromBase64(''), Math.sumPrecise([1]), new Map().getOrInsert(1, 2));";
    let home = Home::new().with_mod(&importing("a", "", body));
    outrigger(&home, "check mods/a").success();
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("a", "day"), "2024-02-29");
    sidecar.wait_running("a");
    sidecar.emit("a", "play.end", json!({}));
    let values = sidecar.report("a", "values");
    let uuid = values[0].as_str().unwrap();
    assert_eq!(
        (uuid.len(), &uuid[13..15], &values[2]),
        (36, "-4", &json!(true))
    );
    assert_ne!(values[0], values[1]);
    sidecar.wait_fault("a");
    assert_mentions(
        &findings(outrigger(&home, "replay")),
        &["Reproduced the fault"],
    );
}

#[test]
fn abort_signals_use_the_mods_timers_and_a_throwing_listener_is_a_fault() {
    let body = "const [target, controller, seen] = [new EventTarget(), new AbortController(), []];
        target.addEventListener('hit', (event) => seen.push(event.detail), { signal: controller.signal });
        target.dispatchEvent(new CustomEvent('hit', { detail: 1 }));
        controller.abort();
        target.dispatchEvent(new CustomEvent('hit', { detail: 2 }));
        const listenGlobally = () => EventTarget.prototype.addEventListener.call(globalThis, 'error', () => {});
        const signal = AbortSignal.any([AbortSignal.timeout(20)]);
        signal.addEventListener('abort', () => {
          report('seen', [seen, signal.reason.name, signal instanceof EventTarget, refusal(listenGlobally)]);
          throw new Error('in a listener');
        });";
    let home = Home::new().with_mod(&Mod::setup("a", body));
    let sidecar = home.sidecar().start();
    assert_eq!(
        sidecar.report("a", "seen"),
        json!([[1], "TimeoutError", true, "Illegal invocation"])
    );
    assert_mentions(
        &sidecar.wait_fault("a").message,
        &["threw Error: in a listener", "main.ts:18:17"],
    );
}
