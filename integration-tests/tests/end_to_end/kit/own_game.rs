//! The modder's commands, for a game with a contract of its own.

use std::fs;

use harness::{Home, Mod, Role, assert_mentions, repository, v1::ModState};
use serde_json::json;

use super::debugger::attach;
use super::dev::dev;
use super::{findings, outrigger};

/// A home with `farm.proto`, which uses all of proto3 and no kit, and a new mod for it.
fn farm() -> Home {
    let home = Home::new();
    for file in ["farm.proto", "shared/things.proto"] {
        let games = repository().join("proto/tests/contract/games");
        home.write(file, fs::read(games.join(file)).unwrap());
    }
    outrigger(&home, "new mods/hoe --game farm.proto").success();
    home
}

fn write_main(home: &Home, imports: &str, setup: &str) {
    let sdk = "import { defineMod } from '@outrigger/sdk';";
    let main =
        format!("{sdk} {imports}\nexport default defineMod({{ setup(ctx) {{\n{setup}\n}} }});");
    home.write("mods/hoe/main.ts", main);
}

#[test]
fn a_new_mod_needs_no_flag_and_installs_in_its_games_folder() {
    let home = farm();
    fs::remove_file(home.path("farm.proto")).unwrap();
    for command in [
        "check mods/hoe",
        "test mods",
        "types mods/hoe",
        "pack mods/hoe",
    ] {
        outrigger(&home, command).success();
    }
    let installed = outrigger(&home, "install hoe-0.1.0.zip").success();
    assert_mentions(&installed, &["outrigger/games/farm/mods"]);
    assert_eq!(
        outrigger(&home, "list --game farm --json").json()[0]["id"],
        "hoe"
    );
    assert_eq!(outrigger(&home, "list --json").json(), json!([]));
    outrigger(&home, "uninstall hoe --game farm").success();
}

#[test]
fn the_types_are_the_games() {
    let home = farm();
    write_main(
        &home,
        "import { class as crops, debug } from '@outrigger/game';",
        "crops.register({ name: 'Rye', weeks: 1 });
        ctx.on('everything', async (all) => { const word: number = (await debug.deep.echo({ ...all, season: 'winter' })).word; });
        ctx.on('play.start', (start) => start.chartId);
        ctx.on('chart.selected', () => {});
        ctx.answer('crop.price', (crop) => ({ items: [crop.days] }));",
    );
    let report = findings(outrigger(&home, "check mods/hoe"));
    let lines = (3..=7).map(|line| format!("main.ts:{line}:"));
    lines.for_each(|line| assert_mentions(&report, &[&line]));
    assert_mentions(&report, &["Found 5 errors"]);
}

#[test]
fn a_test_emits_answers_refuses_and_asks() {
    let home = farm();
    write_main(
        &home,
        "import { debug } from '@outrigger/game';",
        "ctx.on('everything', (all) => debug.deep.echo({ ...all, season: 'winter' })
          .then((echo) => console.log(echo.data.join(), echo.aFloat), (error) => console.log(error.message)));
        ctx.answer('crop.price', async ({ name, days }) => {
          if (days > 0) await new Promise<void>((resolve) => setTimeout(resolve, days));
          return name ? { items: [name, ctx.latest('play.start')?.name ?? 'none'] } : null;
        });",
    );
    home.write(
        "mods/hoe/main.test.ts",
        r#"import { assert, assertEquals, assertThrows, startMod, test } from "@outrigger/sdk/testing";
        test("queries", () => {
          const mod = startMod();
          mod.emit("everything", { data: Uint8Array.of(1, 255) });
          mod.emit("everything");
          assertEquals(mod.calls("debug.deep.echo")[0].data, Uint8Array.of(1, 255));
          assertThrows(() => mod.emit("everything", { rain: { strength: 1 } }), "rain.strength: must be");
          mod.answer("debug.deep.echo", { data: Uint8Array.of(7), aFloat: 0.1 });
          mod.refuse("debug.deep.echo", "not today");
          assertEquals(mod.logs[0], "7 0.1");
          assert(mod.logs[1].includes("not today"));
          assertThrows(() => mod.answer("debug.deep.echo"), "no debug.deep.echo that waits");
        });
        test("hooks", () => {
          const mod = startMod();
          assertEquals(mod.ask("crop.price", { days: 0 }), undefined);
          mod.emit("play.start", { name: "winter" });
          assertEquals(mod.ask("crop.price", { name: "Rye", days: 0 }), { items: ["Rye", "winter"] });
          assertEquals(mod.ask("crop.price", { name: "Oat", days: 5 }), undefined);
          mod.emit("play.end");
          mod.advance(5);
          assertEquals(mod.answers("crop.price")[1], { items: ["Oat", "none"] });
        });"#,
    );
    outrigger(&home, "check mods/hoe").success();
    assert_mentions(
        &outrigger(&home, "test mods/hoe").success(),
        &["2 tests passed"],
    );
}

#[test]
fn a_mod_for_another_game_is_listed_with_the_reason() {
    let for_game = |id, game| Mod::setup(id, "").manifest("game", game);
    let home = farm()
        .with_mod(&for_game("other", json!({ "id": "arena" })))
        .with_mod(&for_game("newer", json!({ "id": "farm", "version": "^3" })))
        .with_mod(&Mod::setup("needy", "").manifest("dependencies", json!({ "newer": "*" })));
    let sidecar = home.sidecar().start();
    sidecar.wait_running("hoe");
    for (id, reason) in [
        (
            "other",
            r#"is for the game "arena", and this is farm 2.1.0"#,
        ),
        ("newer", "needs farm ^3, and this is farm 2.1.0"),
        ("needy", "needs newer"),
    ] {
        let fault = sidecar.wait_state(id, ModState::Failed).fault.unwrap();
        assert_mentions(&fault.message, &[reason]);
    }
    fs::remove_dir_all(home.path("mods/hoe/.outrigger")).unwrap();
    assert_mentions(
        &findings(outrigger(&home, "check mods/hoe")),
        &["give --game"],
    );
    outrigger(&home, "check mods/hoe --game farm.proto").success();
}

#[test]
fn a_fault_is_debugged_and_replayed_with_the_contract_in_its_recording() {
    let home = farm();
    write_main(
        &home,
        "",
        "const tally = { misses: 0 };
        ctx.on('everything', ({ anInt32 }) => {
          tally.misses += anInt32;
          if (tally.misses > 40) throw new Error(`${tally.misses} crows`);
        });",
    );
    // The folder that the debugger's client looks for.
    fs::rename(home.path("mods/hoe"), home.path("mods/a")).unwrap();
    let dev = dev(&home, "mods/a --inspect=0");
    dev.wait_running("hoe");
    let debugger = attach(&home, &dev, 6);
    debugger.wait_log(&["console between events"]);
    let event = json!({ "event": { "everything": { "anInt32": 42 } } });
    dev.grpcurl(Role::Sidecar)
        .call("Mods/Emit", event)
        .success();
    debugger.wait_log(&["paused at main.ts:6 with 42"]);
    home.write("resume", "");
    let recording = dev.wait_fault("hoe").recording;
    drop(dev);

    fs::remove_dir_all(home.path("mods/a/.outrigger")).unwrap();
    assert_mentions(
        &findings(outrigger(&home, &format!("replay {recording}"))),
        &["42 crows"],
    );
}

#[test]
fn a_bad_contract_stops_each_command_with_its_line() {
    let home = farm();
    let text = fs::read_to_string(home.path("farm.proto")).unwrap();
    home.write("farm.proto", text.replace("rain = 1001", "rain = 11"));
    for command in [
        "new x",
        "types mods/hoe",
        "check mods",
        "test mods",
        "dev mods",
        "serve",
        "pack mods/hoe",
    ] {
        let refusal = outrigger(&home, &format!("{command} --game farm.proto")).failure();
        assert_mentions(&refusal, &["farm.proto:28:", "use 1000 or more"]);
    }
    assert!(!home.path("x").exists());
}
