//! The catalogues that are present, in the order that the codex shows them.

use std::sync::Arc;

use outrigger_proto::v1::{self, Rarity};
use outrigger_proto_progression::{Catalogue, Entry, List};

use super::search::TextIndex;

/// The id of the game's own catalogue. No mod can have it.
pub const GAME: &str = "_game";

/// The game's catalogue, then the mods' by id.
#[derive(Debug, Default)]
pub struct Catalogues(Vec<IndexedCatalogue>);

/// A catalogue, whose it is, and its indexes.
#[derive(Debug)]
pub struct IndexedCatalogue {
    pub id: String,
    /// What its progress is stored under: its id, with `~` and a number after it
    /// if a mod of another name had the id first.
    pub owner: String,
    /// The name of the mod or game.
    pub(super) source: String,
    pub(super) catalogue: Arc<Catalogue>,
    /// For each category, the entries that count, so none that is legendary.
    pub(super) counted: Vec<Vec<u32>>,
    /// For each statistic, the value that each of its feats asks, and the feat, rising.
    pub(super) goals: Vec<Vec<(u64, usize)>>,
    /// The entry that each recipe makes.
    pub(super) results: Vec<usize>,
    pub(super) names: TextIndex,
    pub(super) descriptions: TextIndex,
}

impl Catalogues {
    /// Adds a catalogue, and returns the one that it replaces.
    pub fn put(&mut self, indexed: IndexedCatalogue) -> Option<IndexedCatalogue> {
        let replaced = self.remove(&indexed.id);
        let is_before =
            |it: &IndexedCatalogue| (it.id != GAME, &it.id) < (indexed.id != GAME, &indexed.id);
        self.0.insert(self.0.partition_point(is_before), indexed);
        replaced
    }

    pub fn remove(&mut self, id: &str) -> Option<IndexedCatalogue> {
        let at = self.0.iter().position(|indexed| indexed.id == id)?;
        Some(self.0.remove(at))
    }

    pub fn get(&self, id: &str) -> Option<&IndexedCatalogue> {
        self.0.iter().find(|indexed| indexed.id == id)
    }

    pub fn owned_by(&self, owner: &str) -> Option<&IndexedCatalogue> {
        self.0.iter().find(|indexed| indexed.owner == owner)
    }

    pub fn iter(&self) -> impl Iterator<Item = &IndexedCatalogue> {
        self.0.iter()
    }
}

impl IndexedCatalogue {
    /// Indexes a catalogue, in time linear in its size.
    pub fn new(id: &str, owner: &str, source: &str, catalogue: Arc<Catalogue>) -> Self {
        let declared = catalogue.declared();
        let mut counted = vec![Vec::new(); declared.categories.len()];
        for entry in catalogue.entries() {
            if entry.rarity() != Rarity::Legendary {
                counted[entry.category_position()].push(entry.position as u32);
            }
        }
        counted.iter_mut().for_each(Vec::shrink_to_fit);
        let linked = |list, id: &str| catalogue.position(list, id).expect("ids are checked");
        let mut goals = vec![Vec::new(); declared.statistics.len()];
        for (position, feat) in declared.feats.iter().enumerate() {
            if let Some(goal) = &feat.goal {
                goals[linked(List::Statistics, &goal.statistic)].push((goal.count, position));
            }
        }
        goals.iter_mut().for_each(|goals| goals.sort_unstable());
        let made = declared.recipes.iter().flat_map(|recipe| &recipe.result);
        Self {
            id: id.to_owned(),
            owner: owner.to_owned(),
            source: source.to_owned(),
            counted,
            goals,
            results: made.map(|it| linked(List::Entries, &it.entry)).collect(),
            names: TextIndex::new(catalogue.entries().map(Entry::name)),
            descriptions: TextIndex::new(catalogue.entries().map(Entry::description)),
            catalogue,
        }
    }

    pub(super) fn declared(&self) -> &v1::CatalogueDeclaration {
        self.catalogue.declared()
    }

    /// The name of one of its ids outside the catalogue.
    pub(super) fn key(&self, id: &str) -> String {
        [&self.id, "/", id].concat()
    }

    /// The name of one of its ids in a record.
    pub(super) fn stored_key(&self, id: &str) -> String {
        [&self.owner, "/", id].concat()
    }

    pub(super) fn link(&self, id: &str, name: &str) -> v1::CodexLink {
        v1::CodexLink {
            key: self.key(id),
            name: name.to_owned(),
        }
    }
}

/// The [key](IndexedCatalogue::key) that a [stored](IndexedCatalogue::stored_key) one stands for.
pub(super) fn public_key(stored: &str) -> String {
    let (owner, id) = stored.split_once('/').unwrap_or_default();
    [owner.split('~').next().unwrap_or_default(), "/", id].concat()
}
