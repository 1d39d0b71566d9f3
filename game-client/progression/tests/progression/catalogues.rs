//! A bad catalogue is refused with the path of the field.

use outrigger_progression::{Catalogue, Error, parse_catalogue};
use serde_json::{Value, json};

use crate::fixture::isle;

/// Why the fixture is refused once the field at `pointer` holds `value`.
fn refusal(pointer: &str, value: Value) -> String {
    let mut catalogue = isle();
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    match catalogue.pointer_mut(parent).unwrap() {
        Value::Array(items) if field == "-" => items.push(value),
        parent => parent[field] = value,
    }
    let checked = parse_catalogue(&catalogue.to_string())
        .and_then(|declared| Catalogue::new(&declared).map_err(Error::from));
    checked.map(drop).expect_err(pointer).to_string()
}

#[test]
fn each_fault_is_refused_at_its_path() {
    let absent = || json!("absent");
    #[rustfmt::skip]
    let faults = [
        ("/entries/1/category", absent(), "entries[1].category"),
        ("/entries/1/id", json!("pre"), "entries[1].id"),
        ("/entries/1/id", json!("a/b"), "entries[1].id"),
        ("/entries/1/rarity", json!("mythic"), "entries[1].rarity"),
        ("/entries/1/color", json!("red;"), "entries[1].color"),
        ("/entries/5/bonus/taming", json!(2), "entries[5].bonus.taming"),
        ("/sets/0/members/-", absent(), "sets[0].members[5]"),
        ("/sets/0/members/-", json!("pre"), "sets[0].members[5]"),
        ("/sets/2/unlock/sets/-", absent(), "sets[2].unlock.sets[1]"),
        ("/sets/0/milestones/0/count", json!(5), "sets[0].milestones[0].count"),
        ("/sets/0/quests/0/reward/ink", json!(-1), "sets[0].quests[0].reward.ink"),
        ("/sets/0/quests/0/reward/ink", json!(0.5), "sets[0].quests[0].reward.ink"),
        ("/sets/0/quests/0/reward/ink", json!(1e20), "sets[0].quests[0].reward.ink"),
        ("/sets/0/quests/0/reward/gold", json!(1), "sets[0].quests[0].reward.gold"),
        ("/sets/0/quests/0/criterion/category", absent(), "sets[0].quests[0].criterion.category"),
        ("/sets/0/quests/0/criterion/difficulty", json!(3), "sets[0].quests[0].criterion.difficulty"),
        ("/longQuests/0/tiers/1/count", json!(1), "longQuests[0].tiers[1].count"),
        ("/longQuests/0/condition/kind", json!("screen"), "longQuests[0].condition.kind"),
        ("/longQuests/2/condition/id", absent(), "longQuests[2].condition.id"),
        ("/feats/0/goal/statistic", absent(), "feats[0].goal.statistic"),
        ("/skills/0/levels/-", json!(30), "skills[0].levels[2]"),
        ("/aptitudes/2/feature", json!("recipes"), "aptitudes[2].feature"),
        ("/recipes/0/result/entry", absent(), "recipes[0].result.entry"),
        ("/recipes/0/ingredients/1/entry", absent(), "recipes[0].ingredients[1].entry"),
        ("/plans/0/materials/0/entry", absent(), "plans[0].materials[0].entry"),
        ("/maps/0/markers/0/x", json!(20), "maps[0].markers[0].x"),
        ("/maps/0/markers/1/entry", absent(), "maps[0].markers[1].entry"),
        ("/moments/0/entries/-", absent(), "moments[0].entries[2]"),
    ];
    for (pointer, value, path) in faults {
        let refusal = refusal(pointer, value);
        assert!(refusal.starts_with(&format!("{path}: ")), "{refusal}");
    }
}

#[test]
fn each_bad_quest_has_its_own_code() {
    let quest = isle()["sets"][0]["quests"][0].clone();
    let lone_legendary = json!({ "id": "x", "name": "X", "members": ["ur"], "quests": [quest] });
    #[rustfmt::skip]
    let faults = [
        ("/sets/0/quests/-", quest, "sets[0].quests[1].id", "duplicate-quest"),
        ("/sets/0/quests/0/id", json!("milestone-2"), "sets[0].quests[0].id", "duplicate-quest"),
        ("/longQuests/0/id", json!("first"), "longQuests[0].id", "duplicate-quest"),
        ("/sets/0/quests/0/criterion/rarity", json!("legendary"), "sets[0].quests[0].criterion", "legendary-only-quest"),
        ("/sets/-", lone_legendary, "sets[3].quests[0].criterion", "legendary-only-quest"),
        ("/entries/0/family", json!("suffix"), "sets[0].quests[0].criterion", "quest-too-small"),
        ("/sets/0/quests/0/reward", json!({}), "sets[0].quests[0].reward", "quest-without-reward"),
        ("/sets/0/quests/0/reward", json!({ "ink": 0 }), "sets[0].quests[0].reward", "quest-without-reward"),
        ("/sets/1/unlock/sets", json!(["third"]), "sets[1].unlock.sets", "cyclic-unlock"),
        ("/sets/0/unlock", json!({ "sets": ["first"] }), "sets[0].unlock.sets", "cyclic-unlock"),
    ];
    for (pointer, value, path, code) in faults {
        let refusal = refusal(pointer, value);
        let (start, end) = (format!("{path}: "), format!("[{code}]"));
        assert!(
            refusal.starts_with(&start) && refusal.ends_with(&end),
            "{refusal}"
        );
    }
}
