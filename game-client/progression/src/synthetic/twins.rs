//! Pairs of catalogues that a player must not be able to tell apart.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{SYLLABLES, words};
use crate::Report;

/// Entries that both twins have. The first 18 are in open sets.
const COMMON: usize = 30;
/// Entries that a twin may have by itself.
const EXTRA: usize = 8;
const SETS: usize = 5;
const OPEN_SETS: usize = 3;

/// Two catalogues that differ only in what their player does not know: the
/// texts of undiscovered entries, feats and plans, undiscovered legendaries and
/// whatever mentions them, and the contents of locked sets.
#[derive(Debug)]
pub struct Twins {
    /// The two catalogues.
    pub catalogues: [Value; 2],
    /// What the player did, in either.
    pub reports: Vec<Report>,
}

impl Twins {
    /// The same seed gives the same pair.
    pub fn new(seed: u64) -> Self {
        let (first, reports) = twin(seed, !seed);
        let (second, _) = twin(seed, seed.wrapping_add(1 << 32));
        Self {
            catalogues: [first, second],
            reports,
        }
    }

    /// The id of every entry that either twin may have.
    pub fn entries() -> impl Iterator<Item = String> {
        (0..COMMON + EXTRA).map(entry_id)
    }

    /// The id of every set. The last two are locked.
    pub fn sets() -> impl Iterator<Item = String> {
        (0..SETS).map(|set| format!("s{set}"))
    }

    /// Every `<set>/<quest>` that either twin may have.
    pub fn quests() -> impl Iterator<Item = String> {
        let within = |set| ["q0", "q1", "milestone-2"].map(|quest| format!("{set}/{quest}"));
        let tiers = ["whole-sets/tier-1", "finds/tier-5"].map(String::from);
        Self::sets().flat_map(within).chain(tiers)
    }

    /// The pieces that all names and descriptions are made of.
    pub fn queries() -> impl Iterator<Item = &'static str> {
        SYLLABLES.into_iter().chain([""])
    }
}

fn entry_id(entry: usize) -> String {
    format!("e{entry}")
}

/// `known` draws what the player may learn and `secret` all the rest. No draw
/// from `known` may depend on one from `secret`.
fn twin(known: u64, secret: u64) -> (Value, Vec<Report>) {
    let (known, secret) = (&mut Rng::with_seed(known), &mut Rng::with_seed(secret));
    let mut reports = Vec::new();
    let mut entries = Vec::new();
    for at in 0..COMMON {
        let is_found = known.u8(..10) < 7;
        reports.extend(is_found.then(|| Report::Discover(entry_id(at))));
        let is_legendary = at >= COMMON - 2;
        let random = if is_found { &mut *known } else { &mut *secret };
        entries.push(entry(at, is_legendary, random));
    }
    let (mut extras, mut legendaries) = (Vec::new(), Vec::new());
    for at in COMMON..COMMON + secret.usize(..=EXTRA) {
        let is_legendary = secret.bool();
        entries.insert(
            secret.usize(..entries.len()),
            entry(at, is_legendary, secret),
        );
        extras.push(entry_id(at));
        legendaries.extend(is_legendary.then(|| entry_id(at)));
    }

    let sets: Vec<Value> = (0..SETS)
        .map(|at| match at {
            ..OPEN_SETS => set(at, (at * 6..at * 6 + 6).map(entry_id), &legendaries, known),
            _ => {
                let first = secret.usize(..COMMON - 14);
                let members = (first..first + secret.usize(6..12)).map(entry_id);
                set(at, members, &extras, secret)
            }
        })
        .collect();

    let quantities = |random: &mut Rng| -> Value {
        let ids = (0..3).map(|_| entry_id(random.usize(..COMMON)));
        let ids = extras.iter().cloned().chain(ids);
        ids.map(|entry| json!({ "entry": entry })).collect()
    };
    let made = extras.iter().cloned().chain((0..8).map(entry_id));
    let recipes: Vec<Value> = made
        .map(|id| {
            let random = if extras.contains(&id) { &mut *secret } else { &mut *known };
            json!({ "id": id, "result": { "entry": id }, "ingredients": quantities(random), "revealed": random.bool() })
        })
        .collect();
    let named = || extras.iter().cloned().chain((0..6).map(entry_id));
    let markers = named().map(|id| json!({ "name": id, "x": 0, "y": 0, "entry": id }));
    let far = json!({ "name": words(secret, 1), "x": 3, "y": 3 });
    let catalogue = json!({
        "currencies": [{ "id": "coin", "name": "Coin" }],
        "categories": [{ "id": "c0", "name": "First", "favourite": {} }, { "id": "c1", "name": "Second" }],
        "entries": entries,
        "sets": sets,
        "longQuests": [
            { "id": "whole-sets", "title": "Whole sets", "condition": { "kind": "sets", "family": "f0" },
              "tiers": [{ "count": 1, "reward": { "coin": 1 } }, { "count": 5, "reward": { "coin": 1 } }] },
            { "id": "finds", "title": "Finds", "condition": { "kind": "entries" },
              "tiers": [{ "count": 5, "reward": { "coin": 1 } }, { "count": 99, "reward": { "coin": 1 } }] },
        ],
        "feats": [{ "id": "hidden", "name": words(secret, 2), "hidden": true }, { "id": "plain", "name": "Plain" }],
        "recipes": recipes,
        "plans": [
            { "id": "withheld", "name": words(secret, 2), "materials": quantities(secret) },
            { "id": "given", "name": "Given", "materials": quantities(known) },
        ],
        "maps": [{ "id": "map", "name": "Map", "width": 4, "height": 4, "markers": markers.chain([far]).collect::<Value>() }],
        "moments": [{ "id": "lived", "text": "It happened.", "entries": named().collect::<Value>() }],
    });
    reports.extend([
        Report::Award("plain".to_owned()),
        Report::GivePlan("given".to_owned()),
        Report::Remember("lived".to_owned()),
        Report::Reveal(entry_id(0)),
        Report::Explore(outrigger_proto::v1::Exploration {
            map: "map".to_owned(),
            color: "#336699".to_owned(),
            ..Default::default()
        }),
    ]);
    (catalogue, reports)
}

fn entry(at: usize, is_legendary: bool, random: &mut Rng) -> Value {
    let rarity = ["common", "uncommon", "rare"][random.usize(..3)];
    json!({
        "id": entry_id(at),
        "category": format!("c{}", random.usize(..2)),
        "name": words(random, 1),
        "description": words(random, 2),
        "family": format!("f{}", at % 2),
        "rarity": if is_legendary { "legendary" } else { rarity },
        "color": format!("#{:06x}", random.u32(..1 << 24)),
        "bonus": { "luck": f64::from(random.u8(1..9)) / 100.0 },
    })
}

fn set(
    at: usize,
    members: impl Iterator<Item = String>,
    more: &[String],
    random: &mut Rng,
) -> Value {
    let quests: Value = (0..random.usize(1..=2))
        .map(|family| {
            json!({ "id": format!("q{family}"), "title": words(random, 2),
                    "criterion": { "family": format!("f{family}") }, "reward": { "coin": random.u8(1..) } })
        })
        .collect();
    json!({
        "id": format!("s{at}"),
        "name": words(random, 1),
        "members": members.chain(more.iter().cloned()).collect::<Value>(),
        "unlock": match at {
            ..OPEN_SETS => json!({}),
            OPEN_SETS => json!({ "discovered": 100 }),
            _ => json!({ "sets": [format!("s{OPEN_SETS}")] }),
        },
        "milestones": [{ "count": 2, "reward": { "coin": random.u8(1..) } }],
        "quests": quests,
    })
}
