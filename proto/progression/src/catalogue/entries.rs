//! A catalogue's entries, of which there may be half a million, in columns.

use outrigger_proto::check::Refusal;
use outrigger_proto::v1::{self, Rarity};

use super::texts::{TextSet, Texts};
use super::{Catalogue, Ids, List, each};

#[derive(Debug)]
pub(super) struct Entries {
    pub names: Texts,
    pub descriptions: Texts,
    traits: Vec<Traits>,
    /// Families, colours and effects, which repeat.
    words: TextSet,
    /// By entry.
    bonuses: Vec<Bonus>,
}

#[derive(Clone, Copy, Debug)]
struct Traits {
    category: u32,
    rarity: Rarity,
    family: u32,
    color: u32,
}

#[derive(Debug)]
struct Bonus {
    entry: u32,
    effect: u32,
    amount: f64,
}

/// One entry of a catalogue. A text that was not declared is empty.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub(super) catalogue: &'a Catalogue,
    /// Where it stands among the entries.
    pub position: usize,
}

/// Omits the catalogue, which can have 100,000 entries.
impl std::fmt::Debug for Entry<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Entry")
            .field(&self.position)
            .finish()
    }
}

impl Entries {
    pub fn link(declared: &[v1::EntryDeclaration], ids: &Ids) -> Result<Self, Refusal> {
        let mut words = TextSet::default();
        let mut word = |text: &str| words.insert(text).0 as u32;
        let mut traits = each("entries", declared, |entry| {
            Ok(Traits {
                category: ids.field("category", List::Categories, &entry.category)? as u32,
                rarity: entry.rarity(),
                family: word(entry.family()),
                color: word(entry.color()),
            })
        })?;
        let mut bonuses = Vec::new();
        for (entry, declared) in (0..).zip(declared) {
            bonuses.extend(declared.bonus.iter().map(|(effect, &amount)| Bonus {
                entry,
                effect: word(effect),
                amount,
            }));
        }
        traits.shrink_to_fit();
        bonuses.shrink_to_fit();
        words.shrink_to_fit();
        Ok(Self {
            names: Texts::new(declared.iter().map(|entry| entry.name.as_str())),
            descriptions: Texts::new(declared.iter().map(|entry| entry.description())),
            traits,
            words,
            bonuses,
        })
    }

    pub fn len(&self) -> usize {
        self.traits.len()
    }

    pub fn is_legendary(&self, entry: u32) -> bool {
        self.traits[entry as usize].rarity == Rarity::Legendary
    }

    /// Those among some entries that a checked criterion picks.
    pub fn matching(&self, criterion: &v1::Criterion, among: &[u32], ids: &Ids) -> Vec<u32> {
        let category = (criterion.category.as_ref()).map(|id| ids.position(List::Categories, id));
        let family = criterion.family.as_ref().map(|it| self.words.position(it));
        let matches = |&entry: &u32| {
            let traits = self.traits[entry as usize];
            category.is_none_or(|it| it == Some(traits.category as usize))
                && family.is_none_or(|it| it == Some(traits.family as usize))
                && (criterion.rarity.is_none() || criterion.rarity() == traits.rarity)
        };
        let mut matching: Vec<u32> = among.iter().copied().filter(matches).collect();
        matching.shrink_to_fit();
        matching
    }

    pub fn memory_bytes(&self) -> usize {
        self.names.memory_bytes()
            + self.descriptions.memory_bytes()
            + self.words.memory_bytes()
            + size_of_val(&self.traits[..])
            + size_of_val(&self.bonuses[..])
    }
}

impl<'a> Entry<'a> {
    /// Its id.
    pub fn id(self) -> &'a str {
        self.catalogue.ids.of(List::Entries).get(self.position)
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        self.catalogue.entries.names.get(self.position)
    }

    /// The text of its page.
    pub fn description(self) -> &'a str {
        self.catalogue.entries.descriptions.get(self.position)
    }

    /// The position of its category.
    pub fn category_position(self) -> usize {
        self.traits().category as usize
    }

    /// Its category.
    pub fn category(self) -> &'a v1::CategoryDeclaration {
        &self.catalogue.declared.categories[self.category_position()]
    }

    /// Its rarity.
    pub fn rarity(self) -> Rarity {
        self.traits().rarity
    }

    /// Its family.
    pub fn family(self) -> &'a str {
        self.word(self.traits().family)
    }

    /// The colour of its tile.
    pub fn color(self) -> &'a str {
        self.word(self.traits().color)
    }

    /// What it gives as a favourite, by effect.
    pub fn bonuses(self) -> impl Iterator<Item = (&'a str, f64)> {
        let (all, entry) = (&self.catalogue.entries.bonuses, self.position as u32);
        let own = all[all.partition_point(|it| it.entry < entry)..].iter();
        own.take_while(move |it| it.entry == entry)
            .map(move |it| (self.word(it.effect), it.amount))
    }

    fn traits(self) -> Traits {
        self.catalogue.entries.traits[self.position]
    }

    fn word(self, word: u32) -> &'a str {
        self.catalogue.entries.words.get(word as usize)
    }
}
