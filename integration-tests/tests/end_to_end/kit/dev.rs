//! `outrigger dev` and `outrigger top`.

use std::fs;

use harness::{Home, Mod, Role, Server, assert_mentions, os, wait_until};
use serde_json::json;

use super::{command, outrigger};

pub fn dev(home: &Home, arguments: &str) -> Server {
    let mut dev = command(home, &format!("dev {arguments} --run-dir run"));
    fs::create_dir_all(home.path("tmp")).unwrap();
    Server::start(
        dev.env("TMPDIR", home.path("tmp")),
        Role::Sidecar,
        &home.path("run"),
    )
}

#[test]
fn a_save_reloads_and_a_broken_one_changes_nothing() {
    let home = Home::new().with_mod(&Mod::setup(
        "a",
        "textTab('one'); console.log('first start');",
    ));
    let dev = dev(&home, "mods/a");
    dev.wait_log(&["the screen is at http://127.0.0.1:"]);
    dev.wait_tabs(&["a/one"]);

    let main = home.path("mods/a/main.ts");
    let text = fs::read_to_string(&main).unwrap();
    fs::write(&main, text.replace("'one'", "'one")).unwrap();
    dev.wait_log(&["main.ts:", "the previous version keeps running"]);
    dev.wait_tabs(&["a/one"]);
    assert_eq!(dev.stderr().matches("[a] first start").count(), 1);

    let draft = home.write("mods/a/.main.ts.swp", text.replace("'one'", "'two'"));
    fs::rename(draft, main).unwrap();
    dev.wait_tabs(&["a/two"]);
}

#[test]
fn a_reload_is_reported_for_a_content_pack_and_for_a_mod_that_had_failed() {
    let home = Home::new().with_mod(&Mod::new("a", "throw new Error('no');"));
    home.write("dungeon.proto", include_bytes!("../gameplay/dungeon.proto"));
    let manifest = json!({
        "id": "pack", "name": "Pack", "version": "1.0.0", "apiVersion": 1,
        "content": { "items.register": ["items.json"] },
    });
    home.write("mods/pack/mod.json", manifest.to_string());
    home.write("mods/pack/items.json", "[]");
    let dev = dev(&home, "mods --game dungeon.proto");
    dev.wait_running("pack");
    dev.wait_fault("a");
    assert!(!dev.stderr().contains("reloaded"), "{}", dev.stderr());

    home.write("mods/pack/items.json", r#"[{ "id": "torch" }]"#);
    dev.wait_log(&["reloaded pack"]);
    home.install(&Mod::setup("a", ""));
    dev.wait_log(&["reloaded a"]);
}

#[cfg(unix)]
#[test]
fn a_stop_leaves_nothing() {
    let home = Home::new().with_mod(&Mod::setup("a", "textTab('one');"));
    let dev = dev(&home, "mods/a");
    dev.wait_tabs(&["a/one"]);
    let family = os::family(dev.pid());
    dev.signal(os::Signal::TERM);
    dev.finish().success();
    os::wait_gone(&family);
    assert_eq!(fs::read_dir(home.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_given_library_is_used_as_it_is_and_another_game_can_attach() {
    let notes = r#"ctx.on("chart.selected", () => report("notes", game.notes.length));"#;
    let home = Home::new().with_library().with_mod(&Mod::setup("a", notes));
    let first = dev(&home, "mods --data data");
    first.select(1);
    assert_eq!(first.report("a", "notes"), 120);
    let family = os::family(first.pid());
    drop(first);
    os::wait_gone(&family);

    let second = dev(&home, "mods --no-game");
    let game = home.game().start();
    game.select(1);
    assert_eq!(second.report("a", "notes"), 120);
}

#[test]
fn dev_says_why_it_cannot_start() {
    let home = Home::new()
        .with_mod(&Mod::setup("a", ""))
        .with_mod(&Mod::setup("b", ""));
    let cases = [
        ("dev nowhere", "not a mod's folder"),
        ("dev mods --inspect=0", "--mod: a, b"),
        ("dev mods --http example", "loopback"),
    ];
    for (arguments, problem) in cases {
        assert_mentions(&outrigger(&home, arguments).failure(), &[problem]);
    }
}

#[test]
fn top_shows_each_mods_cost_and_last_fault() {
    let home = Home::new()
        .with_mod(&Mod::setup("busy", r#"ctx.on("play.end", () => {});"#))
        .with_mod(&Mod::new("broken", "throw new Error('\x1b[2Jno');"));
    assert_mentions(&outrigger(&home, "top").failure(), &["no sidecar answers"]);
    let sidecar = home.sidecar().start();
    let pid = sidecar.wait_running("busy").pid.to_string();
    sidecar.wait_fault("broken");
    (0..3).for_each(|_| assert_eq!(sidecar.emit("busy", "play.end", json!({})), 1));
    wait_until("three runs", || {
        outrigger(&home, "top --run-dir run --json").json()["mods"][1]["cost"]["handlerRuns"] == 3
    });

    let screen = outrigger(&home, "top --run-dir run").success();
    let row = screen
        .lines()
        .find(|line| line.starts_with("busy"))
        .unwrap();
    let cells: Vec<_> = row.split_whitespace().collect();
    assert_eq!(
        [cells[1], cells[2], cells[5], cells[6]],
        ["running", &pid, "MB", "3"]
    );
    assert_mentions(
        &screen,
        &[
            "broken  failed",
            "Last fault: broken 1.2.3 threw Error: \\u{1b}[2Jno",
        ],
    );
}
