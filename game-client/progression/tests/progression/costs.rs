//! What a mod's catalogue and reports cost the game.

use std::sync::atomic::Ordering::SeqCst;

use outrigger_progression::{Catalogue, Report, parse_catalogue, synthetic};
use serde_json::{Value, json};

use crate::fixture::Game;

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn with_entries(count: usize, name: &str, more: Value) -> Value {
    let entry = |at| json!({ "id": format!("e{at}"), "category": "c", "name": name });
    let mut catalogue = more;
    catalogue["currencies"] = json!([{ "id": "coin", "name": "Coin" }]);
    catalogue["categories"] = json!([{ "id": "c", "name": "C" }]);
    catalogue["entries"] = list(count, entry);
    catalogue
}

/// The bytes that installing leaves allocated, and those that the mod is charged.
fn held_and_charged(catalogue: &Value) -> (usize, usize) {
    let (game, mut charged) = (Game::new(), 0);
    let declared = parse_catalogue(&catalogue.to_string()).unwrap();
    let measured = allocation_counter::measure(|| {
        let catalogue = Catalogue::new(&declared).unwrap();
        charged = catalogue.memory_bytes();
        (game
            .progression
            .install("big", "Big", catalogue.into(), &[]))
        .unwrap();
    });
    (measured.bytes_current as usize, charged)
}

#[test]
fn a_short_entry_takes_under_a_hundred_bytes() {
    let (held, charged) = held_and_charged(&with_entries(10_000, "Entry name", json!({})));
    assert!(held.max(charged) < 10_000 * 100, "{held} and {charged}");
}

#[test]
fn a_catalogue_of_any_shape_is_charged_what_it_holds() {
    let all = list(300, |at| format!("e{at}").into());
    let quest = |at| json!({ "id": format!("q{at}"), "title": "Q", "criterion": {}, "reward": { "coin": 1 } });
    let set = |at| json!({ "id": format!("s{at}"), "name": "S", "members": all, "quests": list(32, quest) });
    let amount = |at| json!({ "entry": format!("e{at}") });
    let recipe = |at| json!({ "id": format!("r{at}"), "result": amount(0), "ingredients": list(32, amount) });
    let shapes = [
        synthetic::large(2000, 20),
        with_entries(2000, &"한글".repeat(60), json!({})),
        with_entries(2000, &"ﷺ".repeat(100), json!({})),
        with_entries(300, "E", json!({ "sets": list(20, set) })),
        with_entries(32, "E", json!({ "recipes": list(300, recipe) })),
        goals(2000),
    ];
    for (shape, catalogue) in shapes.iter().enumerate() {
        let (held, charged) = held_and_charged(catalogue);
        let is_fair = (held..held * 5 / 2).contains(&charged);
        assert!(
            is_fair,
            "shape {shape} holds {held} and is charged {charged}"
        );
    }
}

/// Feats for the counts from 1 to `count`, the greatest first.
fn goals(count: usize) -> Value {
    let feat = |at| json!({ "id": format!("f{at}"), "name": "F", "goal": { "statistic": "n", "count": count - at } });
    json!({ "statistics": [{ "id": "n", "name": "N" }], "feats": list(count, feat) })
}

#[test]
fn each_goal_is_earned_by_the_count_that_passes_it() {
    let game = Game::with(&goals(100));
    for (amount, earned) in [(1, 1), (0, 1), (40, 41), (58, 99), (5, 100), (5, 100)] {
        game.report(&[Report::Count("n".into(), amount)]);
        assert_eq!(game.passport().feats, earned);
    }
}

#[test]
fn many_counts_share_one_write() {
    let game = Game::new();
    game.report(&[Report::Count("steps".into(), 1000)]);
    let before = game.disk.writes.load(SeqCst);
    (0..10_000).for_each(|_| game.report(&[Report::Count("steps".into(), 1)]));
    game.progression.flush().unwrap();
    let writes = game.disk.writes.load(SeqCst) - before;
    assert!(writes < 100, "{writes}");
    assert_eq!(game.after_crash().steps(), 11_000);
}

#[test]
fn a_count_that_waits_never_overwrites_a_later_one() {
    let game = Game::new();
    let step = Report::Count("steps".into(), 1);
    game.report(std::slice::from_ref(&step));
    game.report(&[step, Report::Discover("fox".into())]);
    game.progression.flush().unwrap();
    assert_eq!(game.after_crash().steps(), 2);
}

#[test]
fn counts_made_on_a_full_disk_are_saved_once_it_has_room() {
    let game = Game::new();
    game.disk.is_full.store(true, SeqCst);
    game.report(&[Report::Count("steps".into(), 3)]);
    game.progression.flush().unwrap_err();
    game.disk.is_full.store(false, SeqCst);
    game.progression.flush().unwrap();
    assert_eq!(game.after_crash().steps(), 3);
}
