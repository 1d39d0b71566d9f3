//! Real mods' rules, applied on the game thread.

use harness::{Home, assert_mentions, v1, wait_until};
use serde_json::json;

use super::{Dungeon, create_mod};

const DOUBLE_FIRE: &str = r#"
const rule = ctx.rule("damage.taken", (hit, { factor }) => ({
  amount: hit.kind === "fire" ? hit.amount * factor : hit.amount,
}), { factor: 2 });
ctx.on("command.typed", ({ text }) => rule.update({ factor: Number(text) }));
ctx.on("monster.killed", () => { throw new Error("expected"); });"#;
const ADD_FIVE: &str = r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount + 5 }));"#;

fn get_damage(dungeon: &mut Dungeon, kind: &str, amount: f64) -> f64 {
    let result = dungeon.apply("damage.taken", json!({ "kind": kind, "amount": amount }));
    result["amount"].as_f64().unwrap()
}

#[test]
fn rules_stack_in_load_order_and_follow_their_parameters() {
    let home = Home::new()
        .with_mod(&create_mod("a", DOUBLE_FIRE))
        .with_mod(&create_mod("b", ADD_FIVE));
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(get_damage(&mut dungeon, "fire", 10.0), 25.0);
    assert_eq!(get_damage(&mut dungeon, "ice", 10.0), 15.0);
    assert_eq!(get_damage(&mut dungeon, "fire", 9000.0), 9999.0);

    dungeon.emit("command.typed", "3");
    wait_until("the new factor", || {
        get_damage(&mut dungeon, "fire", 10.0) == 35.0
    });

    dungeon.update_mod(json!({ "modId": "b", "enabled": false }));
    wait_until("the rule's removal", || {
        get_damage(&mut dungeon, "fire", 10.0) == 30.0
    });
}

#[test]
fn a_rule_outlives_its_mods_faults_and_quarantine() {
    let home = Home::new().with_mod(&create_mod("a", DOUBLE_FIRE));
    let mut dungeon = Dungeon::start(&home);
    wait_until("the quarantine", || {
        dungeon.emit("monster.killed", "");
        assert_eq!(get_damage(&mut dungeon, "fire", 10.0), 20.0);
        dungeon.sidecar.mod_info("a").state() == v1::ModState::Quarantined
    });
    dungeon.wait_for_state("a", v1::ModState::Quarantined);
    assert_eq!(get_damage(&mut dungeon, "fire", 10.0), 20.0);
}

#[test]
fn a_result_that_is_not_finite_skips_its_rule_and_tells_the_mod() {
    let divide = r#"ctx.rule("damage.taken", (hit) => ({ amount: 100 / hit.amount, critical: true }));
        ctx.on("rule.skipped", ({ name }) => say(name));"#;
    let home = Home::new()
        .with_mod(&create_mod("a", divide))
        .with_mod(&create_mod("b", ADD_FIVE));
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(get_damage(&mut dungeon, "", 4.0), 30.0);
    let result = dungeon.apply("damage.taken", json!({}));
    assert_eq!(
        (&result["amount"], &result["critical"]),
        (&json!(5.0), &json!(false))
    );
    assert_eq!(dungeon.next_said(), "damage.taken");
}

#[test]
fn a_construct_outside_the_language_fails_setup_with_its_line() {
    let looping = r#"ctx.rule("damage.taken", (hit) => {
      for (const tag of hit.tags) if (tag === "weak") return { amount: 0 };
    });"#;
    let home = Home::new().with_mod(&create_mod("a", looping));
    let mut dungeon = Dungeon::start(&home);
    let fault = dungeon.sidecar.wait_fault("a");
    assert_mentions(&format!("{fault:?}"), &["a loop", "includes", "main.ts:6"]);
    assert_eq!(get_damage(&mut dungeon, "", 1.0), 1.0);
}

#[test]
fn a_rule_applies_only_with_its_permission() {
    let free = create_mod(
        "a",
        r#"ctx.rule("shop.price", ({ coins }) => ({ coins: coins / 3 }));"#,
    );
    let home = Home::new().with_mod(&free.manifest("permissions", ["cheat"]));
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(
        dungeon.apply("shop.price", json!({ "coins": 10 }))["coins"],
        10
    );
    dungeon.update_mod(json!({ "modId": "a", "permissions": { "cheat": true } }));
    wait_until("the grant", || {
        dungeon.apply("shop.price", json!({ "coins": 10 }))["coins"] == 3
    });
}
