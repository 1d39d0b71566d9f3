//! One mod, and its workers.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::mod_set::set_block;
use outrigger_proto::restart::Backoff;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{Fault, ModBlock, ModCost, ModInfo, ModRelation, ModState, WorkerId};

use super::commit::PreparedCommit;
use super::inbox::Inbox;
use super::requests::ResumeGuard;
use super::task::{LaunchMode, WorkerHandle};
use crate::mods::{Found, ModSource};
use crate::worker::Event;

pub struct Slot {
    /// The mod as it is on disk.
    pub found: Found,
    pub relations: Vec<ModRelation>,
    /// Why it may not start, although it is enabled.
    pub block: Option<ModBlock>,
    /// The `ctx.mods` of its next worker.
    pub mod_versions: BTreeMap<String, String>,
    /// The worker whose declarations are in force.
    pub current: Option<WorkerHandle>,
    /// The worker that replaces it when its `setup` commits.
    pub candidate: Option<WorkerHandle>,
    /// Holds inputs for the next worker to commit, while there is no current one.
    pub pending_inbox: Option<Inbox>,
    /// The version whose content the game was last sent.
    pub committed_source: Option<Arc<ModSource>>,
    /// A content-only commit is scheduled.
    pub is_content_pending: bool,
    /// Its files changed, or a reload was requested, since its last commit.
    pub is_reloading: bool,
    pub large_commit: Option<LargeCommit>,
    /// The state to report while there is no current worker.
    pub idle_state: ModState,
    pub restart_count: u32,
    pub backoff: Backoff,
    pub fault: Option<Fault>,
    /// Retained events on which a handler faulted. A restarted worker's listeners do not get them.
    pub skipped_events: Vec<Event>,
    /// Retained events that `setup` read before it threw. The mod restarts when one changes.
    pub awaited_events: Vec<Event>,
}

/// A commit that the game has yet to fetch and apply.
pub struct LargeCommit {
    pub generation: u64,
    pub encoded: Bytes,
    _guard: Option<ResumeGuard>,
}

impl Slot {
    pub fn new(found: Found) -> Self {
        Self {
            found,
            relations: Vec::new(),
            block: None,
            mod_versions: BTreeMap::new(),
            current: None,
            candidate: None,
            pending_inbox: None,
            committed_source: None,
            is_content_pending: false,
            is_reloading: false,
            large_commit: None,
            idle_state: ModState::Starting,
            restart_count: 0,
            backoff: Backoff::default(),
            fault: None,
            skipped_events: Vec::new(),
            awaited_events: Vec::new(),
        }
    }

    pub fn id(&self) -> &str {
        &self.found.id
    }

    pub fn workers(&self) -> impl Iterator<Item = &WorkerHandle> {
        self.current.iter().chain(&self.candidate)
    }

    pub fn inboxes(&self) -> impl Iterator<Item = &Inbox> {
        (self.workers().map(|worker| &*worker.inbox)).chain(&self.pending_inbox)
    }

    /// Whether the mod is on its first attempt to declare.
    pub fn is_starting(&self) -> bool {
        let is_first_attempt = |it: &WorkerHandle| !matches!(it.mode, LaunchMode::Restart(_));
        self.is_content_pending || self.candidate.as_ref().is_some_and(is_first_attempt)
    }

    /// Whether the mod has a worker, or is about to.
    pub fn will_run(&self) -> bool {
        self.current.is_some()
            || matches!(self.idle_state, ModState::Starting | ModState::Restarting)
    }

    pub fn uses_save(&self) -> bool {
        let running = self.workers().map(|worker| &worker.source);
        (running.chain(&self.found.source)).any(|it| it.is_bundled() && it.uses_save())
    }

    /// Returns the message that announces `commit`. The guard is dropped once the game has it.
    pub fn stage_commit(&mut self, commit: PreparedCommit, guard: Option<ResumeGuard>) -> Message {
        self.large_commit = None;
        match commit {
            PreparedCommit::Inline(commit) => Message::Commit(commit),
            PreparedCommit::Large(id, encoded) => {
                self.large_commit = Some(LargeCommit {
                    generation: id.generation,
                    encoded,
                    _guard: guard,
                });
                Message::LargeCommit(id)
            }
        }
    }

    /// The version on disk or, if that is invalid, the one that still runs.
    pub fn source(&self) -> Option<&Arc<ModSource>> {
        let running = self.current.as_ref().map(|worker| &worker.source);
        self.found
            .source
            .as_ref()
            .ok()
            .or(running)
            .or(self.found.unresolved.as_ref())
    }

    pub fn name(&self) -> Option<&str> {
        self.source().map(|source| source.manifest.name.as_str())
    }

    pub fn to_info(&self, with_cost: bool) -> ModInfo {
        let state = match self.current {
            Some(_) => ModState::Running,
            // The game ends its loading screen at any other state, so the content must come first.
            None if self.is_starting() => ModState::Starting,
            None => self.idle_state,
        };
        let mut info = ModInfo {
            id: self.found.id.clone(),
            name: self.found.id.clone(),
            state: state.into(),
            restarts: self.restart_count,
            fault: self.fault.clone(),
            relations: self.relations.clone(),
            ..ModInfo::default()
        };
        if let Some(source) = self.source() {
            let manifest = source.manifest.clone();
            info.name = manifest.name;
            info.version = manifest.version.to_string();
            info.description = manifest.description;
            (info.names, info.descriptions) = (manifest.names, manifest.descriptions);
            info.author = manifest.author;
            info.license = manifest.license;
            info.homepage = manifest.homepage;
            info.kind = manifest.kind.into();
            info.permissions = manifest.permissions;
            info.fingerprint.clone_from(&source.fingerprint);
            info.installation.clone_from(&source.installation);
            source.signature.fill_info(&mut info);
        }
        if let Some((worker, process)) = self.workers().find_map(|it| Some((it, it.process.get()?)))
        {
            info.pid = process.usage.pid();
            info.walls = process.sandboxes.iter().map(|&it| it.to_owned()).collect();
            info.cost = with_cost.then(|| ModCost {
                cpu_ms: process.usage.cpu().as_secs_f64() * 1000.0,
                memory_bytes: process.usage.private_memory() + process.cost.held_bytes(),
                dropped_events: worker.inbox.count_dropped_events(),
                ..process.cost.report()
            });
        }
        set_block(&mut info, self.block.clone());
        info
    }
}

pub fn find_index(slots: &[Slot], mod_id: &str) -> Option<usize> {
    slots.iter().position(|slot| slot.id() == mod_id)
}

/// Returns the worker with its slot, if it is its mod's current worker.
pub fn find_current<'a>(slots: &'a [Slot], id: &WorkerId) -> Option<(&'a Slot, &'a WorkerHandle)> {
    let slot = &slots[find_index(slots, &id.mod_id)?];
    let worker = slot.current.as_ref()?;
    (worker.generation == id.generation).then_some((slot, worker))
}
