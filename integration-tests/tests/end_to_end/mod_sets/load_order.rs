//! `Game/SetLoadOrder` and `Game/GetModSet`.

use std::time::Duration;

use harness::{Home, Mod, v1, wait_until};
use serde_json::json;

use super::{get_damage, list_ids, restart_game, set_enabled, set_load_order};
use crate::gameplay::content::run_command;
use crate::gameplay::{Dungeon, create_mod};

/// A mod with a patch, a rule, a hook, a key and a stage layer.
fn create_rival(id: &str, damage: u32, amount: &str) -> Mod {
    let body = format!(
        r#"ctx.patch("items.register", {{ id: "dagger", damage: {damage} }});
ctx.rule("damage.taken", (hit) => ({{ amount: {amount} }}));
ctx.answer("loot.roll", () => ({{ text: ctx.id }}));
settings.register({{ options: [{{ kind: "key", id: "use", label: "Use", default: "F3" }}] }});
ctx.on("input.pressed", () => say(ctx.id));
stage.draw([{{ kind: "rect", x: 0, y: 0, width: 1, height: 1 }}]);"#
    );
    create_mod(id, &body).manifest("permissions", ["stage"])
}

#[test]
fn the_load_order_decides_patches_rules_hooks_keys_and_layers_and_restarts_no_mod() {
    let home = Home::new()
        .with_mod(&create_rival("a", 7, "hit.amount * 2"))
        .with_mod(&create_rival("b", 9, "hit.amount + 5"));
    let mut dungeon = Dungeon::start(&home);
    let list_pids = |dungeon: &Dungeon| ["a", "b"].map(|id| dungeon.sidecar.wait_running(id).pid);
    let pids = list_pids(&dungeon);
    for id in ["a", "b"] {
        dungeon.update_mod(json!({ "modId": id, "permissions": { "stage": true } }));
    }
    for (order, damage, amount) in [(["a", "b"], 9, 25.0), (["b", "a"], 7, 30.0)] {
        set_load_order(&dungeon, &order).unwrap();
        let snapshot = dungeon.control().snapshot();
        assert_eq!(list_ids(&snapshot), order);
        assert_eq!(
            Vec::from_iter(snapshot.stage.iter().map(|it| &*it.mod_id)),
            order
        );
        assert_eq!(dungeon.list_items()[0]["value"]["damage"], damage);
        assert_eq!(get_damage(&mut dungeon), amount);
        let result = dungeon.ask("loot.roll", Duration::from_secs(30));
        assert_eq!(
            Vec::from_iter(result.answers.iter().map(|it| &*it.mod_id)),
            order
        );
        dungeon.game.press_key("F3").unwrap();
        assert_eq!(dungeon.next_said(), order[1]);
        wait_until("the sidecar's order", || {
            dungeon.sidecar.mods().mods[0].id == order[0]
        });
    }
    assert_eq!(list_pids(&dungeon), pids);

    let mut dungeon = restart_game(dungeon, &home);
    assert_eq!(get_damage(&mut dungeon), 30.0);
    assert_eq!(dungeon.sidecar.mods().mods[0].id, "b");
}

#[cfg(unix)]
#[test]
fn the_load_order_yields_to_relations_and_rejects_a_wrong_list() {
    let home = Home::new()
        .with_mod(&create_mod("addon", "").manifest("loadAfter", ["core", "absent"]))
        .with_mod(&create_mod("core", ""))
        .with_mod(&create_mod("extra", ""));
    let dungeon = Dungeon::start(&home);
    let get_order = || list_ids(&dungeon.control().snapshot());
    assert_eq!(get_order(), ["core", "addon", "extra"]);
    set_load_order(&dungeon, &["extra", "addon"]).unwrap();
    assert_eq!(get_order(), ["extra", "core", "addon"]);
    for (mod_ids, expected) in [
        (["core", "core"], "twice"),
        (["core", "exxtra"], "\"extra\""),
    ] {
        let error = set_load_order(&dungeon, &mod_ids).unwrap_err();
        harness::assert_mentions(&error.to_string(), &[expected]);
    }
    assert_eq!(get_order(), ["extra", "core", "addon"]);
    set_load_order(&dungeon, &[]).unwrap();
    assert_eq!(get_order(), ["core", "addon", "extra"]);
}

/// The expected hash is a constant, so that every system and every release must agree on it.
#[test]
fn the_mod_set_depends_only_on_the_active_mods_their_files_and_their_order() {
    const EXPECTED_HASH: &str = "7e551056070bb9dc4816e1e84c760a37";
    let main = r#"import "./lib/x.ts"; export default { setup() { return "art/icon.txt"; } };"#;
    let first = Mod::new("a", main)
        .manifest("loadAfter", ["z"])
        .manifest("content", json!({ "items.register": ["items/*.json"] }))
        .file(
            "items/axe.json",
            r#"{ "id": "axe", "icon": "art/axe.txt" }"#,
        )
        .file("art/axe.txt", "axe")
        .file("art/icon.txt", "icon")
        .file("lib/x.ts", "export {};");
    let second = Mod::new("b", "export const b = 1;");
    let get_mod_set = |dungeon: &Dungeon| dungeon.control().get_mod_set().unwrap();

    let home = Home::new().with_mod(&first).with_mod(&second);
    let mod_set = get_mod_set(&Dungeon::start(&home));
    assert_eq!(
        Vec::from_iter(mod_set.mods.iter().map(|it| &*it.id)),
        ["a", "b"]
    );

    // The other player has archives, a disabled mod, an unloadable one, and a file that no mod uses.
    let other_home = Home::new()
        .with_mod(&create_mod("z", ""))
        .with_mod(&create_mod("y", "").manifest("dependencies", json!({ "absent": "*" })));
    first
        .file("README.md", "")
        .write(&other_home.path("source/a"));
    second.write(&other_home.path("source/b"));
    run_command(&other_home, "pack source/a -o a.zip").success();
    run_command(&other_home, "install a.zip --mods mods").success();
    run_command(&other_home, "pack source/b -o mods/b.zip").success();
    let dungeon = Dungeon::start(&other_home);
    assert_ne!(get_mod_set(&dungeon).hash, mod_set.hash);
    set_enabled(&dungeon, "z", false);
    assert_eq!(get_mod_set(&dungeon), mod_set);

    set_load_order(&dungeon, &["b"]).unwrap();
    assert_ne!(get_mod_set(&dungeon).hash, mod_set.hash);
    set_load_order(&dungeon, &[]).unwrap();
    other_home.write("mods/a/art/axe.txt", "edited");
    let is_edited = |it: v1::ModSet| it.mods.len() == 2 && it.hash != mod_set.hash;
    wait_until("a new hash", || {
        dungeon.control().get_mod_set().is_ok_and(is_edited)
    });
    assert_eq!(mod_set.hash, EXPECTED_HASH);
}
