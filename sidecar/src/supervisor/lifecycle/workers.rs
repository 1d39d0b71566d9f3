//! Starts, commits and stops one mod's workers.

use outrigger_proto::restart::Backoff;
use outrigger_proto::unix_ms;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{Fault, FaultKind, LogLevel, ModState, NumberedCall};

use super::Lifecycle;
use super::faults::PERMANENT_FAULTS;
use crate::mods::Found;
use crate::supervisor::commit::{PreparedCommit, create_commit};
use crate::supervisor::inbox::Inbox;
use crate::supervisor::slot::Slot;
use crate::supervisor::task::LaunchMode;

impl Lifecycle {
    /// Sends a content-only commit of the mod's files and of `setup_calls`.
    pub fn send_content(&mut self, index: usize, setup_calls: Vec<NumberedCall>) {
        let slot = &mut self.slots[index];
        slot.is_content_pending = false;
        self.changes.send_replace(());
        let Ok(source) = slot.found.source.clone() else {
            return;
        };
        let is_sent = (slot.committed_source.as_ref()).is_some_and(|it| **it == *source);
        let is_empty = setup_calls.is_empty() && source.content_calls().is_empty();
        if source.has_code() && (is_sent || is_empty) {
            return;
        }
        let mut commit = create_commit(
            &source,
            self.launcher.create_worker_id(&source),
            setup_calls,
        );
        commit.is_content_only = true;
        match PreparedCommit::new(commit, &source, self.session.has_game()) {
            Ok(commit) => {
                self.session.send(slot.stage_commit(commit, None));
                slot.committed_source = Some(source.clone());
                if !source.has_code() {
                    self.log_reload(index);
                }
            }
            Err(fault) => self.mark_failed(index, fault),
        }
    }

    /// A quarantine that the game has stored holds while the mod's fingerprint is the same.
    pub(super) fn start_unless_quarantined(&mut self, index: usize) {
        let Slot { found, block, .. } = &self.slots[index];
        let (record, source) = (self.records.get(&found.id), &found.source);
        let record = record.filter(|record| !record.disabled && block.is_none());
        match record.zip(source.as_ref().ok()) {
            Some((record, source)) if source.has_fingerprint(&record.quarantined_fingerprint) => {
                self.stop(index, ModState::Quarantined);
                if self.session.has_content_or_rules() {
                    self.launch(index, LaunchMode::ContentOnly);
                }
            }
            _ => self.start(index),
        }
    }

    /// Starts a mod with no fault counted. Its current worker runs until the new one commits.
    pub fn start(&mut self, index: usize) {
        self.slots[index].backoff = Backoff::default();
        self.slots[index].skipped_events.clear();
        (self.session.mailboxes).reset_suspensions(self.slots[index].id());
        self.launch(index, LaunchMode::Start);
    }

    pub(super) fn launch(&mut self, index: usize, mode: LaunchMode) {
        let slot = &mut self.slots[index];
        (slot.candidate, slot.is_content_pending) = (None, false);
        slot.awaited_events.clear();
        self.changes.send_replace(());
        if self.needs_game && !self.session.has_game() {
            return self.stop(index, ModState::Starting);
        }
        if !self.records.is_enabled(slot.id()) {
            return self.stop(index, ModState::Disabled);
        }
        if slot.block.is_some() {
            self.stop(index, ModState::Blocked);
            // A mod that cannot be loaded goes on to report that as its fault.
            if self.slots[index].found.source.is_ok() {
                return;
            }
        }
        let slot = &mut self.slots[index];
        let Found { id, dir, .. } = &slot.found;
        if slot.current.is_none() && mode != LaunchMode::ContentOnly {
            (slot.pending_inbox).get_or_insert_with(|| Inbox::for_next_worker(None));
        }
        let source = match slot.found.source.clone() {
            Ok(source) if source.is_bundled() => source,
            // The scan that follows its bundling starts it.
            Ok(_) => return slot.idle_state = ModState::Starting,
            Err(error) => {
                // The location of a zip file's own error is its name.
                let is_own_error = dir.is_file() && dir.ends_with(&error.location);
                let parent = dir.parent().filter(|_| is_own_error);
                let directory = parent.unwrap_or(dir.as_path()).display();
                let fault = Fault {
                    kind: FaultKind::Manifest.into(),
                    message: format!("{id} cannot be loaded: {directory}/{error}"),
                    location: error.location,
                    at_ms: unix_ms(),
                    ..Fault::default()
                };
                return self.mark_failed(index, fault);
            }
        };
        if !source.has_code() {
            self.launcher.schedule_content(id);
            self.stop(index, ModState::Running);
            (
                self.slots[index].is_content_pending,
                self.slots[index].fault,
            ) = (true, None);
            return;
        }
        let cache = self.records.get_cache(id);
        match (self.launcher).launch(&self.session, source, cache, mode) {
            Ok(worker) => {
                slot.candidate = Some(worker);
                slot.idle_state = match mode {
                    LaunchMode::Start => ModState::Starting,
                    LaunchMode::Restart(_) => ModState::Restarting,
                    LaunchMode::ContentOnly => ModState::Quarantined,
                };
            }
            Err(fault) => {
                (slot.fault, slot.idle_state) = (Some(fault), ModState::Failed);
                (slot.pending_inbox, slot.is_content_pending) = (None, slot.current.is_none());
                self.launcher.schedule_content(id);
            }
        }
    }

    /// Replaces the current worker with the candidate, in one step.
    pub(super) fn commit(&mut self, index: usize, message: Message) {
        let slot = &mut self.slots[index];
        let replaced = std::mem::replace(&mut slot.current, slot.candidate.take());
        slot.committed_source = slot.current.as_ref().map(|it| it.source.clone());
        slot.pending_inbox = None;
        (slot.fault).take_if(|fault| PERMANENT_FAULTS.contains(&fault.kind()));
        self.session.send(message);
        slot.is_reloading |= replaced.is_some();
        self.log_reload(index);
        self.warn_about_permissions(index);
        self.changes.send_replace(());
    }

    fn log_reload(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        if std::mem::take(&mut slot.is_reloading) {
            (self.session).log("", LogLevel::Info, format!("reloaded {}", slot.id()));
        }
    }

    pub(super) fn stop(&mut self, index: usize, state: ModState) {
        let slot = &mut self.slots[index];
        (slot.candidate, slot.idle_state) = (None, state);
        (slot.pending_inbox, slot.is_content_pending) = (None, false);
        if matches!(state, ModState::Disabled | ModState::Blocked) {
            // The game drops such a mod's content.
            (slot.committed_source, slot.large_commit) = (None, None);
            slot.is_reloading = false;
        }
        if slot.current.is_some() {
            let id = slot.id().to_owned();
            self.invalidate_cache(&id);
        }
        self.withdraw(index);
    }

    /// Discards the mod's workers, faults and counters. A blocked mod stays blocked.
    pub(super) fn reset_slot(&mut self, index: usize) {
        self.stop(index, ModState::Starting);
        let slot = &mut self.slots[index];
        *slot = Slot {
            relations: std::mem::take(&mut slot.relations),
            block: slot.block.take(),
            mod_versions: std::mem::take(&mut slot.mod_versions),
            ..Slot::new(slot.found.clone())
        };
    }

    pub(super) fn withdraw(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        if slot.current.take().is_some() {
            // The game may never have fetched that content.
            if slot.large_commit.take().is_some() {
                slot.committed_source = None;
            }
            self.session.send(Message::Withdraw(slot.id().to_owned()));
        }
        self.changes.send_replace(());
    }

    /// The game drops in-flight writes when it disables a mod, so the copy here may be ahead of it.
    pub(super) fn invalidate_cache(&mut self, mod_id: &str) {
        if self.session.has_game() {
            self.records.get_cache(mod_id).invalidate();
        }
    }
}
