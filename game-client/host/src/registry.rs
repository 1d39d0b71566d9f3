//! The mods that the sidecar lists, and what the running ones have committed.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::check::{Caller, Declarations};
use outrigger_proto::contract::Entry;
use outrigger_proto::limits::{ANSWER_WITHIN, LANGUAGES_PER_TEXT, MODS, RELATIONS_PER_MOD};
use outrigger_proto::mod_set::{self, Policy};
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::translation::is_language;
use outrigger_proto::{Contract, v1};

use crate::content::ModContent;
use crate::error::Error;

/// The installed mods and their workers.
#[derive(Debug, Default)]
pub struct ModRegistry {
    listed: Vec<v1::ModInfo>,
    /// Each listed mod's index in `listed`.
    indexes: HashMap<String, usize>,
    running: HashMap<String, Running>,
    last_generation: u64,
}

/// A mod's committed worker.
#[derive(Debug)]
pub struct Running {
    /// With the host's own generation, which no later sidecar can repeat.
    pub worker: v1::WorkerId,
    /// With the sidecar's generation.
    pub on_wire: v1::WorkerId,
    /// Whose data it uses.
    pub owner: DataOwner,
    /// A hash of the files that it runs.
    pub fingerprint: String,
    /// The size of its encoded `setup`.
    pub setup_bytes: usize,
    /// The kits that it has declared something to.
    pub kits: BTreeSet<String>,
    /// Its manifest and its game, as the checks of its calls see them.
    pub caller: Caller,
    pub(crate) content: ModContent,
    pub(crate) clicks: RecentClicks,
    /// The numbers of the hooks that it answers.
    pub(crate) hooks: Vec<u32>,
    /// The cost of its handled batches for which no credit has been created yet.
    pub(crate) uncredited_bytes: u32,
}

/// The times of the player's recent clicks that a mod has not acted on.
#[derive(Debug, Default)]
pub(crate) struct RecentClicks(VecDeque<Instant>);

/// Whose data it is. It stays the same across a mod's edits and updates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataOwner {
    /// What to keep the data under: the id for the first mod to have it, then
    /// `<id>~2` and so on.
    pub key: String,
    /// The mod's id.
    pub mod_id: String,
    /// The mod's name.
    pub name: String,
}

/// Who made a call, and the number that its answer carries.
#[derive(Clone, Debug)]
pub struct Request {
    /// With the host's own generation.
    pub worker: v1::WorkerId,
    /// Zero for a call that has no answer.
    pub number: u64,
}

impl Running {
    /// What it declared in `setup`, in the player's language.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.content.declarations
    }

    pub(crate) fn can_answer(&self, hook: &Entry) -> bool {
        self.hooks.contains(&hook.number) && self.content.is_granted(&hook.sdk.permission)
    }
}

impl RecentClicks {
    pub fn record_click(&mut self) {
        while self
            .0
            .pop_front_if(|it| it.elapsed() > ANSWER_WITHIN)
            .is_some()
        {}
        self.0.push_back(Instant::now());
    }

    pub fn take_latest(&mut self) -> Option<Instant> {
        self.0.pop_back().filter(|it| it.elapsed() <= ANSWER_WITHIN)
    }
}

impl ModRegistry {
    /// The installed mods, in load order.
    pub fn listed(&self) -> &[v1::ModInfo] {
        &self.listed
    }

    /// An installed mod.
    pub fn get(&self, mod_id: &str) -> Option<&v1::ModInfo> {
        self.indexes.get(mod_id).map(|&index| &self.listed[index])
    }

    /// As [`get`](Self::get), with an error that suggests a similar id.
    pub fn find(&self, mod_id: &str) -> Result<&v1::ModInfo, Error> {
        let ids = self.listed.iter().map(|info| info.id.as_str());
        (self.get(mod_id)).ok_or_else(|| Error::NotFound(unknown_name("mod", mod_id, ids)))
    }

    /// A mod's worker, if it has one.
    pub fn running(&self, mod_id: &str) -> Option<&Running> {
        self.running.get(mod_id)
    }

    /// The worker, unless it has been replaced or withdrawn.
    pub fn current(&self, worker: &v1::WorkerId) -> Option<&Running> {
        (self.running(&worker.mod_id)).filter(|running| running.worker == *worker)
    }

    /// Every worker, in load order.
    pub fn in_load_order(&self) -> impl Iterator<Item = &Running> {
        self.listed.iter().filter_map(|info| self.running(&info.id))
    }

    /// The worker with this generation of the sidecar's, if it is its mod's current one.
    pub(crate) fn find_on_wire(&mut self, worker: &v1::WorkerId) -> Option<&mut Running> {
        (self.get_running_mut(&worker.mod_id)).filter(|running| running.on_wire == *worker)
    }

    pub(crate) fn get_running_mut(&mut self, mod_id: &str) -> Option<&mut Running> {
        self.running.get_mut(mod_id)
    }

    pub(crate) fn iter_running_mut(&mut self) -> impl Iterator<Item = &mut Running> {
        self.running.values_mut()
    }

    pub(crate) fn get_last_generation(&self) -> u64 {
        self.last_generation
    }

    pub(crate) fn allocate_generation(&mut self) -> u64 {
        self.last_generation += 1;
        self.last_generation
    }

    pub(crate) fn insert_worker(&mut self, running: Running) {
        self.running.insert(running.worker.mod_id.clone(), running);
    }

    /// Returns false if the mod had no worker.
    pub(crate) fn remove_worker(&mut self, mod_id: &str) -> bool {
        self.running.remove(mod_id).is_some()
    }

    /// Sorts the list and sets its blocks, as the sidecar will for the same choices. Returns the
    /// ids of the mods that were not blocked before and now are.
    pub(crate) fn resolve<'a>(
        &mut self,
        policy: &Policy,
        get_record: impl Fn(&str) -> Option<&'a v1::ModRecord>,
    ) -> Vec<String> {
        let previous_ids: HashSet<_> = self.iter_blocked_ids().collect();
        mod_set::resolve(&mut self.listed, policy, get_record);
        self.indexes = self
            .listed
            .iter()
            .map(|it| it.id.clone())
            .zip(0..)
            .collect();
        self.iter_blocked_ids()
            .filter(|id| !previous_ids.contains(id))
            .collect()
    }

    fn iter_blocked_ids(&self) -> impl Iterator<Item = String> {
        let blocked = self.listed.iter().filter(|info| info.block.is_some());
        blocked.map(|info| info.id.clone())
    }

    /// Replaces the list, and returns the ids of the running mods that it lacks.
    pub(crate) fn set_listed(
        &mut self,
        mut listed: Vec<v1::ModInfo>,
        contract: &Contract,
    ) -> Vec<String> {
        listed.truncate(MODS);
        self.indexes.clear();
        listed.retain_mut(|info| {
            truncate_info(info, contract);
            let index = self.indexes.len();
            *self.indexes.entry(info.id.clone()).or_insert(index) == index
        });
        self.listed = listed;
        let unlisted = self
            .running
            .keys()
            .filter(|id| !self.indexes.contains_key(*id));
        unlisted.cloned().collect()
    }
}

/// Limits what the sidecar says of a mod to sizes that are safe to store.
fn truncate_info(info: &mut v1::ModInfo, contract: &Contract) {
    info.cost = None;
    (info.permissions).retain(|requested| contract.permissions().any(|it| it == requested));
    info.permissions.sort();
    info.permissions.dedup();
    info.walls.truncate(16);
    let names = [
        &mut info.id,
        &mut info.name,
        &mut info.version,
        &mut info.fingerprint,
        &mut info.installation,
        &mut info.author,
        &mut info.license,
        &mut info.homepage,
        &mut info.publisher_key,
    ];
    (names.into_iter().chain(&mut info.walls)).for_each(|name| truncate_string(name, 256));
    truncate_string(&mut info.description, 2048);
    truncate_string(&mut info.signature_error, 400);
    info.relations.truncate(RELATIONS_PER_MOD);
    for relation in &mut info.relations {
        truncate_string(&mut relation.mod_id, 64);
        truncate_string(&mut relation.range, 128);
    }
    for translations in [&mut info.names, &mut info.descriptions] {
        translations.retain(|language, _| is_language(language));
        while translations.len() > LANGUAGES_PER_TEXT {
            translations.pop_last();
        }
        translations
            .values_mut()
            .for_each(|it| truncate_string(it, 280));
    }
    if let Some(fault) = &mut info.fault {
        // The faults of all records must fit in one `hello`.
        truncate_string(&mut fault.message, 2048);
        let details = [&mut fault.location, &mut fault.during, &mut fault.recording];
        details.into_iter().for_each(|it| truncate_string(it, 400));
    }
}

pub fn truncate_string(string: &mut String, max_characters: usize) {
    if let Some((end, _)) = string.char_indices().nth(max_characters) {
        *string = string[..end].to_owned();
    }
}
