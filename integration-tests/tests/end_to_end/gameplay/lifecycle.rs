//! What the supervisor holds for mods that are starting, and sends for mods that do not run.

use harness::v1::ModState;

use super::*;

const SLOW_START: &str = "for (const end = Date.now() + 300; Date.now() < end;);";

fn list_item_ids(dungeon: &Dungeon) -> Value {
    let items = dungeon.list_items();
    items.iter().map(|it| it["value"]["id"].clone()).collect()
}

/// Adds a content file with one item.
fn with_item(files: Mod, id: &str) -> Mod {
    let item = json!({ "id": id, "damage": 1 });
    (files.manifest("content", json!({ "items.register": ["item.json"] })))
        .file("item.json", item.to_string())
}

#[test]
fn an_early_hook_waits_for_the_mods_that_are_starting() {
    let answerer = format!(r#"{SLOW_START} ctx.answer("loot.roll", () => ({{ text: "gem" }}));"#);
    let home = Home::new()
        .with_mod(&create_mod("answers", &answerer))
        .with_mod(&create_mod(
            "declines",
            r#"ctx.answer("loot.roll", () => {});"#,
        ))
        .with_mod(&create_mod("fails", r#"throw new Error("bug");"#))
        .with_mod(&create_mod("ignores", SLOW_START));
    let mut dungeon = Dungeon::start_with(&home, |builder| builder);
    let result = dungeon.ask("loot.roll", Duration::from_secs(60));
    let mod_ids = Vec::from_iter(result.answers.iter().map(|it| it.mod_id.as_str()));
    assert_eq!(mod_ids, ["answers"]);
    let is_wrongly_missed = |id: &String| ["declines", "ignores"].contains(&id.as_str());
    assert!(!result.missed.iter().any(is_wrongly_missed), "{result:?}");
}

#[test]
fn a_handler_that_is_added_after_setup_can_miss_a_hook() {
    let body = r#"ctx.on("command.typed", () => {
          ctx.answer("loot.roll", () => new Promise(() => {}));
          setTimeout(() => say("added"), 1);
        });"#;
    let home = Home::new().with_mod(&create_mod("late", body));
    let mut dungeon = Dungeon::start(&home);
    let deadline = Duration::from_millis(50);
    assert!(dungeon.ask("loot.roll", deadline).missed.is_empty());
    dungeon.emit("command.typed", "");
    assert_eq!(dungeon.next_said(), "added");
    assert_eq!(dungeon.ask("loot.roll", deadline).missed, ["late"]);
}

#[test]
fn content_is_in_force_at_ready_whether_its_mod_fails_or_is_quarantined() {
    let fragile = r#"items.register({ id: "axe", damage: 2 });
        say("started");
        ctx.on("command.typed", () => { throw new Error("bug"); });"#;
    let home = Home::new()
        .with_mod(&with_item(Mod::new("broken", "not typescript"), "bow"))
        .with_mod(&create_mod("fragile", fragile));
    let expected = json!(["dagger", "bow", "axe"]);
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(list_item_ids(&dungeon), expected);
    for _ in 0..3 {
        assert_eq!(dungeon.next_said(), "started");
        dungeon.emit("command.typed", "");
    }
    dungeon.wait_for_state("fragile", ModState::Quarantined);
    assert_eq!(list_item_ids(&dungeon), expected);

    drop(dungeon);
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(list_item_ids(&dungeon), expected);
    dungeon.wait_for_state("fragile", ModState::Quarantined);
    assert!(dungeon.game.poll().is_none(), "its other calls were sent");
}

#[test]
fn events_behind_a_throw_and_after_a_new_game_reach_the_next_worker() {
    let body = format!(
        r#"{SLOW_START}
        ctx.on("monster.killed", ({{ text }}) => {{
          if (text === "bug") throw new Error("bug");
          save.set("kills", (save.get("kills") ?? "") + text);
        }});
        ctx.on("command.typed", () => say(save.get("kills")));"#
    );
    let home = Home::new().with_mod(&create_mod("tally", &body));
    let mut dungeon = Dungeon::start(&home);
    for text in ["a", "bug", "b"] {
        let note = json!({ "text": text }).to_string();
        (dungeon.game.emit_named("monster.killed", Body::Json(&note))).unwrap();
    }
    dungeon.emit("monster.killed", "c");
    let exported = dungeon
        .control()
        .export_save(Duration::from_secs(50))
        .unwrap();
    assert!(exported.late_mods.is_empty());

    dungeon.control().new_save(1).unwrap();
    dungeon.emit("monster.killed", "d");
    dungeon.emit("command.typed", "");
    assert_eq!(dungeon.next_said(), "d");
    dungeon.control().load_save(&exported.data).unwrap();
    dungeon.emit("command.typed", "");
    assert_eq!(dungeon.next_said(), "abc");
    assert_eq!(dungeon.sidecar.mod_info("tally").restarts, 1);
}

#[test]
fn a_targeted_event_reaches_one_mod() {
    let body = r#"ctx.on("command.typed", ({ text }) => say(`${ctx.id} ${text}`));"#;
    let home = Home::new()
        .with_mod(&create_mod("a", body))
        .with_mod(&create_mod("b", body));
    let mut dungeon = Dungeon::start(&home);
    for (mod_id, text) in [("b", "first"), ("absent", "second"), ("a", "third")] {
        let note = json!({ "text": text }).to_string();
        (dungeon
            .game
            .emit_named_to(mod_id, "command.typed", Body::Json(&note)))
        .unwrap();
    }
    dungeon.game.end_frame();
    let mut said = [dungeon.next_said(), dungeon.next_said()].map(|it| it.to_string());
    said.sort();
    assert_eq!(said, [r#""a third""#, r#""b first""#]);
}
