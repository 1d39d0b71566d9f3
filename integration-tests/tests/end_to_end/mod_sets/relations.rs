//! `dependencies`, `optionalDependencies`, `conflicts`, `loadAfter` and `ctx.mods`.

use harness::v1::{BlockReason, ModState, RelationKind};
use harness::{Home, Mod, assert_mentions};
use serde_json::json;

use super::{get_damage, get_status, restart_game, set_enabled};
use crate::gameplay::content::{run_command, write_pack};
use crate::gameplay::{Dungeon, create_mod};

#[track_caller]
fn assert_blocked(dungeon: &Dungeon, mod_id: &str, reason: BlockReason, parts: &[&str]) {
    let block = get_status(dungeon, mod_id)
        .info
        .unwrap()
        .block
        .expect("it is blocked");
    assert_eq!(block.reason(), reason, "{block:?}");
    assert_mentions(&block.message, parts);
    (dungeon.sidecar).wait_mod(mod_id, "stop", |it| {
        it.pid == 0 && it.block.as_ref() == Some(&block)
    });
}

#[test]
fn dependents_stop_with_their_dependency_and_resume_with_their_data() {
    let shop = r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount * 2 }));
        storage.set("runs", (storage.get("runs") ?? 0) + 1); say(storage.get("runs"));"#;
    let pack = json!({
        "id": "pack", "name": "Pack", "version": "1.0.0", "apiVersion": 1,
        "content": { "items.register": "content/*.json" }, "dependencies": { "shop": "^7 || ^1" },
    });
    let home = Home::new().with_mod(&create_mod("bank", "")).with_mod(
        &create_mod("shop", shop).manifest("dependencies", json!({ "bank": "1.0.0 - 2" })),
    );
    write_pack(&home, "mods/pack", "content", r#"{ "id": "axe" }"#);
    home.write("mods/pack/mod.json", pack.to_string());
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(dungeon.next_said(), 1);
    let get_effects = |it: &mut Dungeon| (get_damage(it), it.list_items().len());
    assert_eq!(get_effects(&mut dungeon), (20.0, 2));

    set_enabled(&dungeon, "bank", false);
    assert_eq!(get_effects(&mut dungeon), (10.0, 1));
    let reason = "needs bank 1.0.0 - 2, which is disabled";
    assert_blocked(&dungeon, "shop", BlockReason::DependencyDisabled, &[reason]);
    assert_blocked(
        &dungeon,
        "pack",
        BlockReason::DependencyBlocked,
        &["needs shop", reason],
    );
    dungeon.sidecar.wait_log(&["[shop]", reason]);

    let mut dungeon = restart_game(dungeon, &home);
    assert_eq!(get_effects(&mut dungeon), (10.0, 1));
    set_enabled(&dungeon, "bank", true);
    assert_eq!(dungeon.next_said(), 2);
    dungeon.wait_for_state("pack", ModState::Running);
    dungeon.wait_for_state("shop", ModState::Running);
    assert_eq!(get_effects(&mut dungeon), (20.0, 2));
    assert_eq!(get_status(&dungeon, "shop").info.unwrap().fault, None);

    home.uninstall("bank");
    dungeon.wait_for_state("shop", ModState::Failed);
    assert_blocked(
        &dungeon,
        "shop",
        BlockReason::DependencyMissing,
        &["install it"],
    );
    let info = get_status(&dungeon, "shop").info.unwrap();
    assert_eq!(
        (&*info.version, info.relations[0].kind()),
        ("1.2.3", RelationKind::Dependency)
    );
    dungeon.wait_until(|it| it.declarations.len() == 1);
    home.install(&create_mod("bank", "").manifest("version", "2.5.0-beta"));
    assert_eq!(dungeon.next_said(), 3);
    dungeon.wait_until(|it| it.declarations.len() == 2);
}

#[test]
fn an_optional_dependency_loads_first_and_shows_in_ctx_mods_while_it_is_active() {
    let optional = json!({ "z": "^1", "constructor": "*" });
    let body = "say([ctx.mods, ctx.mods.constructor === undefined]);";
    let home = Home::new()
        .with_mod(&create_mod("a", body).manifest("optionalDependencies", optional))
        .with_mod(&create_mod("unrelated", ""))
        .with_mod(&create_mod("z", ""));
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(dungeon.next_said(), json!([{ "z": "1.2.3" }, true]));
    assert_eq!(dungeon.sidecar.mods().mods[2].id, "a");
    set_enabled(&dungeon, "z", false);
    assert_eq!(dungeon.next_said(), json!([{}, true]));

    home.install(&create_mod("z", "").manifest("version", "2.0.0"));
    dungeon.wait_until(|it| {
        it.state
            .mods
            .iter()
            .flat_map(|it| &it.info)
            .any(|it| it.version == "2.0.0")
    });
    assert_eq!(get_status(&dungeon, "a").info.unwrap().block, None);
    set_enabled(&dungeon, "z", true);
    assert_blocked(
        &dungeon,
        "a",
        BlockReason::DependencyVersion,
        &["z ^1", "2.0.0 is installed"],
    );
    home.uninstall("z");
    assert_eq!(dungeon.next_said(), json!([{}, true]));
}

#[test]
fn a_conflict_stops_the_mod_that_declares_it_and_a_cycle_stops_its_members() {
    let conflicts = json!({ "old": "<2", "x": "^5" });
    let home = Home::new()
        .with_mod(&Mod::setup("new", "").manifest("conflicts", conflicts))
        .with_mod(&Mod::setup("old", ""))
        .with_mod(&Mod::setup("w", "").manifest("loadAfter", ["x"]))
        .with_mod(&Mod::setup("x", "").manifest("loadAfter", ["y"]))
        .with_mod(&Mod::setup("y", "").manifest("optionalDependencies", json!({ "x": "*" })));
    let expected = [
        ("new", "conflicts with old <2, and 1.2.3 is enabled"),
        ("x", "x -> y -> x"),
        ("y", "x -> y -> x"),
    ];
    let sidecar = home.sidecar().start();
    for (id, reason) in expected {
        let fault = sidecar.wait_state(id, ModState::Blocked).fault.unwrap();
        assert_mentions(&fault.message, &[reason]);
    }
    for (disabled_id, resumed_id) in [("old", "new"), ("y", "x")] {
        sidecar.wait_running("w");
        sidecar.set_enabled(disabled_id, false);
        assert_eq!(sidecar.wait_running(resumed_id).fault, None);
    }

    let report = harness::run(
        home.command("outrigger")
            .args(["check", "mods", "--no-types"]),
    );
    assert_eq!(report.code, Some(1), "{report:?}");
    assert_mentions(
        &(report.stdout + &report.stderr),
        &expected.map(|(_, reason)| reason),
    );
}

#[test]
fn ctx_mods_is_recorded_and_a_test_can_set_it() {
    let test = r#"import { assertEquals, assertThrows, startMod, test } from "@outrigger/sdk/testing";
test("ctx.mods", () => {
  assertEquals(startMod().storage, { mods: { bank: "1.2.3" } });
  assertEquals(startMod({ mods: { map: "2.1.0" } }).storage, { mods: { bank: "1.2.3", map: "2.1.0" } });
  assertThrows(() => startMod({ mods: { map: "3.0.0" } }), "must be a version in the range ^2");
  assertThrows(() => startMod({ mods: { other: "1.0.0" } }), "mods.other: is not in");
});"#;
    let body = r#"storage.set("mods", { ...ctx.mods });
        ctx.on("command.typed", () => { throw new Error(`map is ${ctx.mods.map}`); });"#;
    let shop = create_mod("shop", body)
        .manifest("dependencies", json!({ "bank": "^1" }))
        .manifest("optionalDependencies", json!({ "map": "^2" }))
        .file("main.test.ts", test);
    let home = Home::new()
        .with_mod(&create_mod("bank", ""))
        .with_mod(&create_mod("map", "").manifest("version", "2.4.0"))
        .with_mod(&shop);
    assert_mentions(
        &run_command(&home, "test mods/shop").success(),
        &["1 test passed"],
    );

    let mut dungeon = Dungeon::start(&home);
    dungeon.emit("command.typed", "");
    let recording = dungeon.sidecar.wait_fault("shop").recording;
    drop(dungeon);
    home.uninstall("map");
    let report = harness::run(home.command("outrigger").arg("replay").arg(recording));
    assert_mentions(&report.stdout, &["Reproduced the fault", "map is 2.4.0"]);
}
