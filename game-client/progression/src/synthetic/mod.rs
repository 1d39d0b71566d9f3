//! Made-up catalogues for tests and benchmarks, in the shape that
//! `progression.register` takes.

mod twins;

use serde_json::{Value, json};

pub use self::twins::Twins;

const SYLLABLES: [&str; 12] = [
    "ka", "lo", "mi", "ren", "su", "tha", "vé", "dor", "ny", "qua", "zi", "bel",
];

/// A catalogue of the entries `e0`, `e1`… in ten categories, shared evenly
/// between the sets `s0`, `s1`…, each with two quests and a milestone. A set
/// needs at least ten entries.
pub fn large(entries: usize, sets: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(1);
    let entry = |at: usize| {
        json!({
            "id": format!("e{at}"),
            "category": format!("c{}", at % 10),
            "name": words(&mut random, 2),
            "description": words(&mut random, 12),
            "family": if at.is_multiple_of(2) { "even" } else { "odd" },
        })
    };
    let size = entries / sets;
    let quest = |family: &str| json!({ "id": family, "title": family, "criterion": { "family": family }, "reward": { "coin": 5 } });
    let set = |at: usize| {
        json!({
            "id": format!("s{at}"),
            "name": format!("Set {at}"),
            "members": (at * size..(at + 1) * size).map(|it| format!("e{it}")).collect::<Value>(),
            "unlock": { "discovered": at },
            "milestones": [{ "count": size / 2, "reward": { "coin": 1 } }],
            "quests": [quest("even"), quest("odd")],
        })
    };
    let category = |at| json!({ "id": format!("c{at}"), "name": format!("Category {at}") });
    json!({
        "currencies": [{ "id": "coin", "name": "Coin" }],
        "categories": (0..10).map(category).collect::<Value>(),
        "entries": (0..entries).map(entry).collect::<Value>(),
        "sets": (0..sets).map(set).collect::<Value>(),
        "longQuests": [{
            "id": "long", "title": "Every even entry",
            "condition": { "kind": "sets", "family": "even" },
            "tiers": [{ "count": 1, "reward": { "coin": 9 } }],
        }],
    })
}

fn words(random: &mut fastrand::Rng, count: usize) -> String {
    let mut syllable = || SYLLABLES[random.usize(..SYLLABLES.len())];
    let words = (0..count).map(|_| [syllable(), syllable(), syllable()].concat());
    words.collect::<Vec<_>>().join(" ")
}
