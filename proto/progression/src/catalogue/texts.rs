//! Many short texts in a few allocations.

use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Texts end to end, by position.
#[derive(Debug, Default)]
pub(super) struct Texts {
    all: String,
    ends: Vec<u32>,
}

/// Distinct texts, each at the position where it was added.
#[derive(Debug, Default)]
pub struct TextSet {
    texts: Texts,
    positions: HashTable<u32>,
    hasher: RandomState,
}

impl Texts {
    pub fn new<'a>(texts: impl ExactSizeIterator<Item = &'a str> + Clone) -> Self {
        let mut this = Self {
            all: String::with_capacity(texts.clone().map(str::len).sum()),
            ends: Vec::with_capacity(texts.len()),
        };
        texts.for_each(|text| this.push(text));
        this
    }

    pub fn get(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |it| self.ends[it]);
        &self.all[start as usize..self.ends[position] as usize]
    }

    pub fn joined(&self) -> &str {
        &self.all
    }

    pub fn memory_bytes(&self) -> usize {
        self.all.capacity() + self.ends.capacity() * size_of::<u32>()
    }

    fn push(&mut self, text: &str) {
        self.all.push_str(text);
        let end = u32::try_from(self.all.len()).expect("the contract's bounds are under 4 GiB");
        self.ends.push(end);
    }
}

impl TextSet {
    /// The text's position, and whether it is new.
    pub fn insert(&mut self, text: &str) -> (usize, bool) {
        let (texts, hasher) = (&mut self.texts, &self.hasher);
        let is_it = |&it: &u32| texts.get(it as usize) == text;
        let hash = |&it: &u32| hasher.hash_one(texts.get(it as usize));
        match self.positions.entry(hasher.hash_one(text), is_it, hash) {
            Entry::Occupied(known) => (*known.get() as usize, false),
            Entry::Vacant(place) => {
                let position = texts.ends.len();
                place.insert(position as u32);
                texts.push(text);
                (position, true)
            }
        }
    }

    /// Where a text stands, if it is here.
    pub fn position(&self, text: &str) -> Option<usize> {
        let is_it = |&it: &u32| self.get(it as usize) == text;
        let found = self.positions.find(self.hasher.hash_one(text), is_it);
        found.map(|&position| position as usize)
    }

    /// The text at a position that [`insert`](Self::insert) gave.
    pub fn get(&self, position: usize) -> &str {
        self.texts.get(position)
    }

    /// Every text, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.texts.ends.len()).map(|position| self.get(position))
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.texts.all.shrink_to_fit();
        self.texts.ends.shrink_to_fit();
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.texts.memory_bytes() + self.positions.allocation_size()
    }
}
