//! Starts, replaces, restarts, quarantines and stops mods. This file reacts to scans, sessions and
//! workers' requests.

mod faults;
mod relations;
mod workers;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::mod_set::Policy;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{LogLevel, ModRecord, ModState, WorkerId};
use tokio::sync::watch;

use super::inbox::Inbox;
use super::launcher::Launcher;
use super::records::ModRecords;
use super::requests::WorkerRequest;
use super::router::Router;
use super::session::Session;
use super::slot::{Slot, find_index};
use super::task::LaunchMode;
use crate::mods::Found;

pub struct Lifecycle {
    pub session: Arc<Session>,
    /// In load order.
    pub slots: Vec<Slot>,
    pub records: ModRecords,
    pub policy: Policy,
    /// Notified whenever the list of mods would differ.
    pub changes: watch::Sender<()>,
    pub launcher: Launcher,
    /// See `Config::needs_game`.
    pub needs_game: bool,
    /// See `Config::is_partial`.
    pub is_partial: bool,
}

impl Lifecycle {
    pub fn router(&self) -> Router<'_> {
        Router {
            session: &self.session,
            slots: &self.slots,
            records: &self.records,
        }
    }

    /// Restarts every mod, so that nothing of one session reaches the next.
    pub fn reset(&mut self, session: Arc<Session>, records: Vec<ModRecord>, found: Vec<Found>) {
        self.launcher.invalidate_engine(&session);
        (self.session, self.records) = (session, ModRecords::new(records));
        self.slots = found.into_iter().map(Slot::new).collect();
        for index in 0..self.slots.len() {
            self.resolve_id_collision(index, None);
        }
        self.resolve_relations();
        for index in 0..self.slots.len() {
            let record = self.records.get(self.slots[index].id());
            self.slots[index].fault = record.and_then(|record| record.fault.clone());
            self.start_unless_quarantined(index);
        }
    }

    /// Starts new mods, reloads changed ones and stops removed ones. Returns whether there were any.
    pub fn update_mods(&mut self, found: Vec<Found>) -> bool {
        let ids: Vec<String> = found.iter().map(|it| it.id.clone()).collect();
        let mut old_slots = std::mem::take(&mut self.slots);
        let (mut changed_ids, mut bundled_ids) = (BTreeSet::new(), BTreeSet::new());
        for (index, mut found) in found.into_iter().enumerate() {
            // An invalid manifest has no id, so the running version is matched by its directory.
            let is_same_mod = |it: &&Slot| {
                it.found.dir == found.dir && it.current.is_some() && !ids.contains(&it.found.id)
            };
            if let Some(slot) = old_slots.iter().find(is_same_mod)
                && found.source.is_err()
            {
                found.id.clone_from(&slot.found.id);
            }
            let old = find_index(&old_slots, &found.id).map(|it| old_slots.swap_remove(it));
            match old.as_ref().map(|slot| &slot.found) {
                Some(old) if old.source == found.source && old.unresolved == found.unresolved => {}
                Some(old) if old.is_bundling() => drop(bundled_ids.insert(found.id.clone())),
                _ => drop(changed_ids.insert(found.id.clone())),
            }
            let old_name = old.as_ref().and_then(Slot::name).map(str::to_owned);
            self.slots.push(match old {
                Some(slot) => Slot {
                    is_reloading: slot.is_reloading || changed_ids.contains(&found.id),
                    found,
                    ..slot
                },
                None => Slot::new(found),
            });
            self.resolve_id_collision(index, old_name.as_deref());
        }
        let has_changed = changed_ids.len() + bundled_ids.len() + old_slots.len() > 0;
        for mut removed in old_slots {
            let Found { id, dir, .. } = &removed.found;
            if self.is_partial && !dir.exists() {
                let text = format!(
                    "stopped {id}: {} was renamed, moved or removed; put it back, or run `outrigger dev` where it is now",
                    dir.display()
                );
                self.session.log("", LogLevel::Warn, text);
            }
            if removed.current.take().is_some() {
                self.session.send(Message::Withdraw(id.clone()));
                self.invalidate_cache(id);
            }
        }
        changed_ids.extend(self.resolve_relations());
        for index in 0..self.slots.len() {
            if bundled_ids.contains(self.slots[index].id()) {
                self.start_unless_quarantined(index);
            } else if changed_ids.contains(self.slots[index].id()) {
                self.start(index);
            }
        }
        has_changed
    }

    /// A mod with another's id but not its name inherits nothing. The game answers the next list
    /// with the right record, and then the request for storage.
    fn resolve_id_collision(&mut self, index: usize, old_name: Option<&str>) {
        let (slot, id) = (&self.slots[index], self.slots[index].id().to_owned());
        let recorded_name = self.records.get(&id).map(|record| record.name.as_str());
        let mut earlier_names = old_name.into_iter().chain(recorded_name);
        let differs = |name| earlier_names.any(|other| !other.is_empty() && other != name);
        if self.session.has_game() && slot.name().is_some_and(differs) {
            self.reset_slot(index);
            self.records.reset_record(&id);
            self.records.remove_cache(&id);
            self.invalidate_cache(&id);
        }
    }

    /// Restarts one mod or all, unless a scan just has, and lifts their quarantine.
    pub fn reload(&mut self, mod_id: Option<&str>) {
        self.launcher.invalidate_engine(&self.session);
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            let was_just_started = slot.is_starting() && slot.idle_state == ModState::Starting;
            if mod_id.is_none_or(|id| id == slot.id()) && !was_just_started {
                self.slots[index].is_reloading = true;
                self.start(index);
            }
        }
    }

    /// Stops the mod and deletes the sidecar's copies of its data. It restarts when that is done.
    pub fn remove_data(&mut self, mod_id: String) {
        if let Some(index) = find_index(&self.slots, &mod_id) {
            self.reset_slot(index);
        }
        self.records.remove_cache(&mod_id);
        self.session.logs.remove_lines(&mod_id);
        self.launcher.start_file_removal(&self.session, mod_id);
    }

    pub fn handle_request(&mut self, id: WorkerId, request: WorkerRequest) -> Option<()> {
        let index = find_index(&self.slots, &id.mod_id)?;
        let slot = &mut self.slots[index];
        slot.workers().find(|it| it.generation == id.generation)?;
        match request {
            WorkerRequest::FetchStorage(reply) => {
                slot.candidate.as_mut()?.storage_reply = Some(reply);
                self.session.send(Message::StorageRequest(id.mod_id));
            }
            WorkerRequest::OpenInbox(reply) => {
                let _ = reply.send(self.router().open_inbox(&self.slots[index])?);
            }
            WorkerRequest::FetchSave(reply) => {
                slot.candidate.as_mut()?.save_reply = Some(reply);
                self.session.send(Message::SaveRequest(id.mod_id));
            }
            WorkerRequest::Commit(commit, guard) => {
                let message = slot.stage_commit(commit, Some(guard));
                self.commit(index, message);
            }
            WorkerRequest::CommitContent(calls) => {
                slot.candidate = None;
                self.send_content(index, calls);
            }
            WorkerRequest::RouteServiceMessages(messages) => {
                self.router().route_service_messages(&id, messages);
            }
            WorkerRequest::Fail(failure) => self.handle_failure(index, id.generation, failure),
        }
        Some(())
    }

    /// Restarts the mods that use `save`. Inputs from now on wait for their new workers.
    pub fn reset_saves(&mut self, epoch: u64) {
        self.session.set_save_epoch(epoch);
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            // Whether a mod uses `save` is known only once it is bundled.
            if !slot.will_run() || !(slot.uses_save() || slot.found.is_bundling()) {
                continue;
            }
            self.router().clear_mailbox(slot.id());
            let inbox = Inbox::for_next_worker(Some(self.session.retained.lock().clone()));
            (slot.inboxes().next()).inspect(|previous| inbox.copy_subscriptions(previous));
            self.stop(index, ModState::Starting);
            self.slots[index].pending_inbox = Some(inbox);
            self.launch(index, LaunchMode::Start);
        }
    }

    /// Restarts the mods whose `setup` threw on a retained event that has changed since.
    pub fn restart_awaiting_mods(&mut self) {
        for index in 0..self.slots.len() {
            let (slot, router) = (&self.slots[index], self.router());
            if !(slot.awaited_events.iter()).all(|event| router.is_latest(slot, event)) {
                self.launch(index, LaunchMode::Restart(Duration::ZERO));
            }
        }
    }

    /// Explains to a modder why a call has no effect. A player chose that, and needs no warning.
    fn warn_about_permissions(&self, index: usize) {
        let is_modder = self.is_partial && self.session.has_game();
        let Some(worker) = self.slots[index].current.as_ref().filter(|_| is_modder) else {
            return;
        };
        let (manifest, contract) = (&worker.source.manifest, &self.session.contract);
        let record = self.records.get(&manifest.id);
        for permission in &manifest.permissions {
            if record.and_then(|record| record.permissions.get(permission)) == Some(&true) {
                continue;
            }
            let entries = (contract.calls().iter().chain(contract.hooks().iter()))
                .chain(contract.rules().iter());
            let guarded = entries.filter(|entry| entry.sdk.permission == *permission);
            let text = format!(
                "the permission {permission:?} is not granted, so the game ignores {}; grant it in the game's Mods tab",
                Vec::from_iter(guarded.map(|entry| entry.name())).join(", ")
            );
            self.session.log(&manifest.id, LogLevel::Warn, text);
        }
    }
}
