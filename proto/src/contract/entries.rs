//! The events, the calls or the hooks of one game.

use std::sync::Arc;

use prost_reflect::FieldDescriptor;

use crate::schema::{BuiltIn, Flow, MessageSchema, Type, built_in_message};
use crate::sdk::unknown_name;
use crate::{Envelope, Refusal, v1};

/// Numbers below this are Outrigger's.
pub(super) const FIRST_OWN_NUMBER: u32 = 1000;

/// One event, call, hook or rule.
#[derive(Debug)]
pub struct Entry {
    /// Its number in an [`Envelope`].
    pub number: u32,
    /// Its name, and how it behaves.
    pub sdk: v1::Sdk,
    /// What an event carries, or the argument of a call or a hook.
    pub payload: Arc<MessageSchema>,
    /// What a query or a hook is answered with.
    pub answer: Option<Arc<MessageSchema>>,
    pub(crate) descriptor: FieldDescriptor,
}

/// The events, the calls or the hooks of one game: the core's, its kits' and its own.
#[derive(Debug)]
pub struct Entries {
    what: &'static str,
    /// By rising number.
    all: Vec<Arc<Entry>>,
    /// The numbers of `all`, so that a search follows no pointer.
    numbers: Vec<u32>,
    /// Sorted by length and then by content. Searching that is faster than hashing a name.
    by_name: Vec<(Box<str>, Arc<Entry>)>,
    /// Those of the kits that the game has not chosen.
    lacking: Vec<Entry>,
    game: String,
}

impl Entry {
    /// The name that a mod uses.
    pub fn name(&self) -> &str {
        &self.sdk.name
    }

    /// Whether it is the game's own, and not Outrigger's.
    pub fn is_own(&self) -> bool {
        self.number >= FIRST_OWN_NUMBER
    }

    /// The checked envelope whose payload a JSON text gives.
    pub fn read_json(&self, text: &str, flow: Flow) -> Result<Envelope, Refusal> {
        let mut payload = Vec::with_capacity(text.len() / 2);
        self.payload.read_json(text, flow, &mut payload)?;
        Ok(Envelope {
            number: self.number,
            payload: payload.into(),
        })
    }
}

impl Entries {
    pub(super) fn new(what: &'static str, info: &v1::GameInfo) -> Self {
        Self {
            what,
            all: Vec::new(),
            numbers: Vec::new(),
            by_name: Vec::new(),
            lacking: Vec::new(),
            game: info.title(),
        }
    }

    pub(super) fn built_in<M: BuiltIn>(what: &'static str, info: &v1::GameInfo) -> Self {
        let mut entries = Self::new(what, info);
        for field in &MessageSchema::of::<M>().fields {
            let Type::Message(payload) = &field.item else {
                unreachable!("{} must be a message", field.name);
            };
            let answer = Some(field.sdk.answer.as_str()).filter(|name| !name.is_empty());
            let entry = Entry {
                number: field.number,
                sdk: field.sdk.clone(),
                payload: Arc::clone(payload),
                answer: answer.map(|name| Arc::clone(built_in_message(name))),
                descriptor: field.descriptor.clone(),
            };
            match entry.sdk.kit.is_empty() || info.has_kit(&entry.sdk.kit) {
                true => entries.insert(entry),
                false => entries.lacking.push(entry),
            }
        }
        entries
    }

    pub(super) fn insert(&mut self, entry: Entry) {
        let entry = Arc::new(entry);
        let place = self.all.partition_point(|it| it.number < entry.number);
        self.all.insert(place, Arc::clone(&entry));
        self.numbers.insert(place, entry.number);
        match self.search_name(entry.name()) {
            Ok(index) => self.by_name[index].1 = entry,
            Err(index) => self.by_name.insert(index, (entry.name().into(), entry)),
        }
    }

    #[inline]
    fn search_name(&self, name: &str) -> Result<usize, usize> {
        let key = (name.len(), name);
        (self.by_name).binary_search_by(|(known, _)| (known.len(), &**known).cmp(&key))
    }

    /// All of them, by rising number.
    pub fn iter(&self) -> std::slice::Iter<'_, Arc<Entry>> {
        self.all.iter()
    }

    /// The one with this name. Allocates nothing.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        Some(&self.by_name[self.search_name(name).ok()?].1)
    }

    /// The one with this number. Allocates nothing.
    #[inline]
    pub fn at(&self, number: u32) -> Option<&Arc<Entry>> {
        let found = self.numbers.binary_search(&number);
        found.ok().map(|position| &self.all[position])
    }

    /// As [`get`](Self::get), or why there is none.
    pub fn named(&self, name: &str) -> Result<&Arc<Entry>, Refusal> {
        self.get(name).ok_or_else(|| {
            self.refuse(|entry| entry.name() == name)
                .unwrap_or_else(|| {
                    let known = self.iter().map(|entry| entry.name());
                    Refusal::new("", unknown_name(self.what, name, known))
                })
        })
    }

    /// As [`at`](Self::at), or why there is none.
    pub fn numbered(&self, number: u32) -> Result<&Arc<Entry>, Refusal> {
        let (what, game) = (self.what, &self.game);
        self.at(number).ok_or_else(|| {
            self.refuse(|entry| entry.number == number)
                .unwrap_or_else(|| match number {
                    0 => Refusal::new(what, "is required, got nothing"),
                    _ => Refusal::new("", format!("the contract of {game} has no {what} {number}")),
                })
        })
    }

    /// The envelope with its defaults filled in, if it is one of these and keeps every bound.
    pub fn check(
        &self,
        envelope: &Envelope,
        flow: Flow,
    ) -> Result<(&Arc<Entry>, Envelope), Refusal> {
        let (entry, number) = (self.numbered(envelope.number)?, envelope.number);
        let payload = entry.payload.check(envelope.payload.clone(), flow)?;
        Ok((entry, Envelope { number, payload }))
    }

    fn refuse(&self, is_meant: impl Fn(&Entry) -> bool) -> Option<Refusal> {
        let entry = self.lacking.iter().find(|entry| is_meant(entry))?;
        let (what, name, kit, game) = (self.what, entry.name(), &entry.sdk.kit, &self.game);
        let problem = format!("the {what} {name:?} needs the {kit} kit, which {game} lacks");
        Some(Refusal::new("", problem))
    }
}
