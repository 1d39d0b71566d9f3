//! What the game thread does: typed rules, keys, and events for one mod.

use super::*;

#[derive(Clone, PartialEq, prost::Message)]
struct Rules {
    #[prost(oneof = "Rule", tags = "1000")]
    rule: Option<Rule>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
enum Rule {
    #[prost(message, tag = "1000")]
    DamageTaken(Hit),
}

#[derive(Clone, PartialEq, prost::Message)]
struct Hit {
    #[prost(string, tag = "1")]
    kind: String,
    #[prost(double, tag = "2")]
    amount: f64,
    #[prost(bool, tag = "3")]
    critical: bool,
    #[prost(string, repeated, tag = "4")]
    tags: Vec<String>,
}

fn create_hit(amount: f64, critical: bool) -> Rules {
    let (kind, tags) = ("fire".to_owned(), vec!["boss".to_owned()]);
    let rule = Some(Rule::DamageTaken(Hit {
        kind,
        amount,
        critical,
        tags,
    }));
    Rules { rule }
}

#[test]
fn rules_change_a_prost_message_in_place_without_allocating_and_outlive_the_sidecar() {
    let double = r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount * 2 }));"#;
    let add =
        r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount + 5, critical: false }));"#;
    let home = Home::new()
        .with_mod(&create_mod("a", double))
        .with_mod(&create_mod("b", add));
    let Dungeon {
        host,
        mut game,
        sidecar,
    } = Dungeon::start(&home);
    drop(sidecar);
    host.control()
        .wait_for(TIMEOUT, |it| it.state.mods.is_empty())
        .unwrap();
    game.snapshot();

    let mut hit = create_hit(10.0, true);
    let allocations = allocation_counter::measure(|| {
        game.apply(&mut hit).unwrap();
        game.apply_named("damage.taken", Body::Json(r#"{"amount": 1}"#))
            .unwrap();
    });
    assert_eq!(
        (hit, allocations),
        (create_hit(25.0, false), Default::default())
    );
    assert!(game.apply(&mut create_hit(-1.0, false)).is_err());
}

#[test]
fn a_rule_applies_only_while_its_permission_is_granted() {
    let free = r#"ctx.rule("shop.price", () => ({ coins: 0 }));"#;
    let home = Home::new().with_mod(&create_mod("a", free).manifest("permissions", ["cheat"]));
    let mut dungeon = Dungeon::start(&home);
    for (is_granted, coins) in [(false, 7), (true, 0), (false, 7)] {
        dungeon.update_mod(json!({ "modId": "a", "permissions": { "cheat": is_granted } }));
        assert_eq!(
            dungeon.apply("shop.price", json!({ "coins": 7 }))["coins"],
            coins
        );
    }
}

#[test]
fn a_key_reaches_only_the_last_mod_that_binds_it_until_the_player_rebinds_it() {
    let body = r#"
settings.register({ options: [{ kind: "key", id: "toggle", label: "Toggle", default: "F3" }] });
ctx.on("input.pressed", ({ id }) => say(id));"#;
    let home = Home::new()
        .with_mod(&create_mod("a", body))
        .with_mod(&create_mod("b", body));
    let mut dungeon = Dungeon::start(&home);
    let conflicts = dungeon.control().snapshot().state.conflicts.clone();
    assert_eq!(
        (conflicts[0].kind(), &conflicts[0].mods[..]),
        (
            v1::ConflictKind::KeyBinding,
            &["a", "b"].map(String::from)[..]
        )
    );
    for key in ["x", "f3"] {
        dungeon.game.press_key(key).unwrap();
    }
    assert_eq!(dungeon.next_call().0, "b");

    dungeon.update_mod(json!({ "modId": "b", "options": { "toggle": "F4" } }));
    assert_eq!(dungeon.control().snapshot().state.conflicts, []);
    dungeon.game.press_key("F3").unwrap();
    let (mod_id, _, argument) = dungeon.next_call();
    assert_eq!((&*mod_id, &argument["text"]), ("a", &json!(r#""toggle""#)));
}

#[test]
fn a_base_entry_that_violates_a_bound_stops_the_start() {
    let home = Home::new();
    let builder = Host::builder().contract(get_contract_path()).attach_only();
    let builder = builder
        .run_dir(home.path("run"))
        .store_dir(home.path("data"));
    let entries = [r#"{"id": "axe"}"#, r#"{"id": "bow", "damage": 1000}"#];
    let error = builder
        .base_content("items.register", entries)
        .start()
        .unwrap_err();
    harness::assert_mentions(&error.to_string(), &["baseContent", "[1].damage", "999"]);
}
