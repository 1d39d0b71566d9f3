//! `storage.*`.

use harness::os::{self, Signal};
use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::game_with;

#[test]
fn saved_values_outlive_a_reload_and_a_kill_of_each_process() {
    let (game, home) = game_with(&[Mod::setup(
        "diary",
        r#"const starts = (storage.get("starts") ?? 0) + 1;
        const kept = storage.get("kept");
        storage.set("kept", { list: [1.5, "é𝄞", null], starts });
        storage.set("scrap", true);
        storage.delete("scrap");
        const last = storage.set("starts", starts);
        ctx.on("storage.saved", ({ writeId }) => writeId >= last && report("saved", [starts, storage.keys(), kept]));"#,
    )]);
    game.report("diary", "saved");
    game.reload("diary");
    game.wait_reports("diary", "saved", 2);
    os::signal(game.wait_running("diary").pid, Signal::KILL);
    game.wait_reports("diary", "saved", 3);
    os::signal(game.mods().sidecar_pid, Signal::KILL);
    game.wait_reports("diary", "saved", 4);
    assert_eq!(
        game.restart_as(home.game()).report("diary", "saved"),
        json!([5, ["kept", "starts"], { "list": [1.5, "é𝄞", null], "starts": 4 }])
    );
}

#[cfg(unix)]
#[test]
fn reads_in_key_order_return_fresh_current_values() {
    let (game, _home) = game_with(&[Mod::setup(
        "scanner",
        r#"const lengths = [1, 20000, 20000, 50000, 0, 3, 3];
        lengths.forEach((length, index) => storage.set(`k${index}`, ["x".repeat(length)]));
        const readLength = (key) => storage.get(key)?.pop().length;
        const plain = storage.keys().map(readLength);
        const repeated = storage.keys().map((key) => readLength(key) + readLength(key));
        const written = storage.keys().map((key) => {
          if (key === "k5") storage.set("k5", ["new value"]);
          if (key === "k6") storage.delete("k6");
          return readLength(key);
        });
        report("lengths", [plain, repeated, written]);"#,
    )]);
    assert_eq!(
        game.report("scanner", "lengths"),
        json!([
            [1, 20000, 20000, 50000, 0, 3, 3],
            [2, 40000, 40000, 100000, 0, 6, 6],
            [1, 20000, 20000, 50000, 0, 9, null],
        ])
    );
}

#[test]
fn writes_of_a_setup_that_fails_are_not_kept() {
    let home = Home::new().with_mod(&Mod::setup(
        "clumsy",
        r#"storage.set("k", 1); throw new Error("no");"#,
    ));
    let game = home.game().start();
    game.wait_fault("clumsy");
    home.install(&Mod::setup("clumsy", r#"report("keys", storage.keys());"#));
    assert_eq!(game.report("clumsy", "keys"), json!([]));
}

#[test]
fn a_write_past_the_quota_throws_and_keeps_the_old_value() {
    let (game, _home) = game_with(&[Mod::setup(
        "hoarder",
        r#"storage.set("k", "small");
        report("outcome", [refusal(() => storage.set("k", "x".repeat(1 << 20))), storage.get("k")]);"#,
    )]);
    let outcome = game.report("hoarder", "outcome");
    assert_mentions(
        &outcome[0].to_string(),
        &["storage.set", "quota of 1048576 bytes"],
    );
    assert_eq!(outcome[1], "small");
}
