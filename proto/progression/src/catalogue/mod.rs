//! A progression catalogue in which every id that is used exists.

mod entries;
mod litematic;
mod memory;
mod quests;
mod report;
mod schematic;
mod texts;
mod world;

use outrigger_proto::check::{Refusal, checked, create_duplicate_error, quote};
use outrigger_proto::v1;

use self::entries::Entries;
pub use self::entries::Entry;
pub use self::quests::{LinkedSet, Tally, milestone_id, tier_id};
pub use self::report::Report;
pub use self::schematic::{Material, Schematic, TopView};
pub use self::texts::TextSet;

/// A checked catalogue. It refers to its own items by their position in the
/// declaration's lists.
#[derive(Debug)]
pub struct Catalogue {
    declared: v1::CatalogueDeclaration,
    ids: Ids,
    entries: Entries,
    sets: Vec<LinkedSet>,
    unlock_order: Vec<usize>,
    tallies: Vec<Tally>,
    /// By plan.
    schematics: Vec<Option<Schematic>>,
}

/// One of a catalogue's lists. Each has ids of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum List {
    Currencies,
    Categories,
    Entries,
    Sets,
    LongQuests,
    Feats,
    Statistics,
    Skills,
    Aptitudes,
    Recipes,
    Plans,
    Maps,
    Moments,
}

impl Catalogue {
    /// Checks a catalogue that the game itself declares.
    pub fn new(declared: &v1::CatalogueDeclaration) -> Result<Self, Refusal> {
        Self::link(&checked(declared)?)
    }

    /// Checks the references of a declaration that keeps its bounds.
    pub(crate) fn link(declared: &v1::CatalogueDeclaration) -> Result<Self, Refusal> {
        let ids = Ids::new(declared)?;
        let entries = Entries::link(&declared.entries, &ids)?;
        let sets = quests::link_sets(declared, &entries, &ids)?;
        let unlock_order = quests::unlock_order(declared, &sets)?;
        let tallies = each("longQuests", &declared.long_quests, |quest| {
            quests::link_long_quest(quest, &entries, &ids, &sets)
        })?;
        world::check(declared, &ids)?;
        Ok(Self {
            declared: without_entries(declared),
            ids,
            entries,
            sets,
            unlock_order,
            tallies,
            schematics: schematic::link(declared)?,
        })
    }

    /// The declaration with its defaults filled in, but for what is kept in a
    /// smaller form: the [entries](Self::entries) and the [sets'](Self::sets) members.
    pub fn declared(&self) -> &v1::CatalogueDeclaration {
        &self.declared
    }

    /// Where the item with this id stands in its list.
    pub fn position(&self, list: List, id: &str) -> Option<usize> {
        self.ids.position(list, id)
    }

    /// The entry at a position.
    pub fn entry(&self, position: usize) -> Entry<'_> {
        Entry {
            catalogue: self,
            position,
        }
    }

    /// Every entry, in order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + Clone {
        (0..self.entries.len()).map(|position| self.entry(position))
    }

    /// The members of each set and of its quests.
    pub fn sets(&self) -> &[LinkedSet] {
        &self.sets
    }

    /// Every set, each after those that it waits for.
    pub fn unlock_order(&self) -> &[usize] {
        &self.unlock_order
    }

    /// The schematic of the plan at a position, if it has one.
    pub fn schematic(&self, plan: usize) -> Option<&Schematic> {
        self.schematics[plan].as_ref()
    }

    /// What each long quest counts.
    pub fn tallies(&self) -> &[Tally] {
        &self.tallies
    }
}

fn without_entries(declared: &v1::CatalogueDeclaration) -> v1::CatalogueDeclaration {
    let without_members = |set: &v1::SetDeclaration| v1::SetDeclaration {
        members: Vec::new(),
        ..set.clone()
    };
    v1::CatalogueDeclaration {
        entries: Vec::new(),
        sets: declared.sets.iter().map(without_members).collect(),
        currencies: declared.currencies.clone(),
        categories: declared.categories.clone(),
        long_quests: declared.long_quests.clone(),
        feats: declared.feats.clone(),
        statistics: declared.statistics.clone(),
        skills: declared.skills.clone(),
        aptitudes: declared.aptitudes.clone(),
        recipes: declared.recipes.clone(),
        plans: declared.plans.clone(),
        maps: declared.maps.clone(),
        moments: declared.moments.clone(),
    }
}

impl List {
    /// The list's field in the declaration.
    fn name(self) -> &'static str {
        match self {
            Self::Currencies => "currencies",
            Self::Categories => "categories",
            Self::Entries => "entries",
            Self::Sets => "sets",
            Self::LongQuests => "longQuests",
            Self::Feats => "feats",
            Self::Statistics => "statistics",
            Self::Skills => "skills",
            Self::Aptitudes => "aptitudes",
            Self::Recipes => "recipes",
            Self::Plans => "plans",
            Self::Maps => "maps",
            Self::Moments => "moments",
        }
    }
}

/// The position of every id, list by list.
#[derive(Debug, Default)]
struct Ids([TextSet; List::Moments as usize + 1]);

impl Ids {
    fn new(declared: &v1::CatalogueDeclaration) -> Result<Self, Refusal> {
        let mut ids = Self::default();
        ids.add(List::Currencies, &declared.currencies, |item| &item.id)?;
        ids.add(List::Categories, &declared.categories, |item| &item.id)?;
        ids.add(List::Entries, &declared.entries, |item| &item.id)?;
        ids.add(List::Sets, &declared.sets, |item| &item.id)?;
        ids.add(List::LongQuests, &declared.long_quests, |item| &item.id)?;
        ids.add(List::Feats, &declared.feats, |item| &item.id)?;
        ids.add(List::Statistics, &declared.statistics, |item| &item.id)?;
        ids.add(List::Skills, &declared.skills, |item| &item.id)?;
        ids.add(List::Aptitudes, &declared.aptitudes, |item| &item.id)?;
        ids.add(List::Recipes, &declared.recipes, |item| &item.id)?;
        ids.add(List::Plans, &declared.plans, |item| &item.id)?;
        ids.add(List::Maps, &declared.maps, |item| &item.id)?;
        ids.add(List::Moments, &declared.moments, |item| &item.id)?;
        Ok(ids)
    }

    fn add<T>(&mut self, list: List, items: &[T], id: fn(&T) -> &String) -> Result<(), Refusal> {
        let ids = &mut self.0[list as usize];
        each(list.name(), items, |item| match ids.insert(id(item)) {
            (_, true) => Ok(()),
            (_, false) => Err(create_duplicate_error(id(item))),
        })?;
        ids.shrink_to_fit();
        Ok(())
    }

    fn of(&self, list: List) -> &TextSet {
        &self.0[list as usize]
    }

    fn position(&self, list: List, id: &str) -> Option<usize> {
        self.of(list).position(id)
    }

    fn memory_bytes(&self) -> usize {
        self.0.iter().map(TextSet::memory_bytes).sum()
    }

    /// The position of the id that the field at `path` holds. The refusal
    /// suggests no other id, because a player may get to read it as a fault.
    fn field(&self, path: &str, list: List, id: &str) -> Result<usize, Refusal> {
        self.position(list, id).ok_or_else(|| {
            let (list, id) = (list.name(), quote(id));
            Refusal::new(
                path,
                format!("must be the id of one of this catalogue's {list}, got {id}"),
            )
        })
    }
}

/// Maps the items of the list `name`, and says which one was refused.
fn each<'a, T, U>(
    name: &str,
    items: &'a [T],
    mut link: impl FnMut(&'a T) -> Result<U, Refusal>,
) -> Result<Vec<U>, Refusal> {
    let items = items.iter().enumerate();
    items
        .map(|(index, item)| link(item).map_err(|error| error.at(index).within(name)))
        .collect()
}

/// Refuses a count that is not above the one before it, and remembers it.
fn check_rising(path: &str, count: u64, before: &mut u64) -> Result<(), Refusal> {
    if count <= *before {
        let problem = format!("must be above the {before} before it, got {count}");
        return Err(Refusal::new(path, problem));
    }
    *before = count;
    Ok(())
}
