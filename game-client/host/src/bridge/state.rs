//! The state that the bridge's parts share, and the changes to it that involve kits.

use std::any::Any;
use std::sync::Arc;

use outrigger_proto::check::{Caller, check_mod_id};
use outrigger_proto::v1::{self, LogLevel, event::Event, game_message::Message};

use super::kits::Kits;
use crate::background::CpuAccount;
use crate::content::ModContent;
use crate::core::Core;
use crate::data::ModData;
use crate::file_offers::FileOffers;
use crate::gameplay::{Gameplay, WithheldRule};
use crate::intake::CheckedCommit;
use crate::kit::KitAccess;
use crate::registry::{DataOwner, RecentClicks, Running, truncate_string};
use crate::saves::Saves;
use crate::tabs::Rejection;

pub struct HostState {
    pub core: Core,
    pub kits: Kits,
    pub data: ModData,
    pub gameplay: Gameplay,
    pub saves: Saves,
    /// The game's index of mods. Empty for none.
    pub index: String,
    /// The sidecar's running or last install.
    pub install: Option<v1::InstallProgress>,
    pub file_offers: FileOffers,
    /// The ring may hold events that have not been sent.
    pub are_events_paused: bool,
}

impl HostState {
    /// Ends an install that the session's end has interrupted.
    pub fn fail_running_install(&mut self) {
        use v1::InstallPhase::{Done, Failed};

        let install = self.install.as_mut();
        if let Some(install) = install.filter(|it| !matches!(it.phase(), Done | Failed)) {
            install.set_phase(Failed);
            install.error = "the sidecar stopped during the install".to_owned();
        }
    }

    pub fn receive_list(&mut self, mut list: v1::ModList) {
        self.install = list.install.take().or(self.install.take());
        let previous_order = self.list_generations();
        self.set_listed(list.mods);
        truncate_string(&mut list.directories_id, 64);
        let directories_id = (!list.is_partial).then_some(list.directories_id.as_str());
        let (records, is_complete) = self
            .data
            .apply_list(self.core.mods.listed(), directories_id);
        for record in records {
            self.core.send(Message::Record(record));
        }
        self.resolve_mods(v1::ModSetUpdate::default(), &previous_order);
        self.kits
            .for_each(|kit| kit.listed(&mut self.core, is_complete));
    }

    /// Removes every mod, because the session has ended.
    pub fn clear_list(&mut self) {
        let previous_order = self.list_generations();
        self.set_listed(Vec::new());
        self.data.records.forget_list();
        if !previous_order.is_empty() {
            self.update_declarations();
        }
        self.core.state_changed();
    }

    /// Applies a change of the records or of the load order, and sends `update` to the sidecar.
    pub fn apply_choices(&mut self, update: v1::ModSetUpdate) {
        let previous_order = self.list_generations();
        self.resolve_mods(update, &previous_order);
    }

    /// Sorts the mods, and removes the workers and the content of those that are not active.
    fn resolve_mods(&mut self, mut update: v1::ModSetUpdate, previous_order: &[u64]) {
        let (records, policy) = (&self.data.records, &self.data.choices.policy);
        update.withdrawn_mod_ids =
            (self.core.mods).resolve(policy, |id| records.get(records.key_of(id)));
        let inactive = self
            .core
            .mods
            .listed()
            .iter()
            .filter(|it| !records.is_active(it));
        for mod_id in Vec::from_iter(inactive.map(|info| info.id.clone())) {
            self.remove_worker(&mod_id);
        }
        if update != v1::ModSetUpdate::default() {
            self.core.send(Message::ModSetUpdate(update));
        }
        if self.list_generations() != previous_order {
            self.update_declarations();
        }
        self.update_grants();
        self.core.state_changed();
    }

    fn set_listed(&mut self, listed: Vec<v1::ModInfo>) {
        let contract = self.core.environment().contract.clone();
        for mod_id in self.core.mods.set_listed(listed, &contract) {
            self.remove_worker(&mod_id);
        }
    }

    /// Identifies the workers and their order.
    fn list_generations(&self) -> Vec<u64> {
        let workers = self.core.mods.in_load_order();
        workers.map(|it| it.worker.generation).collect()
    }

    /// Returns the mod as the checks see it, or `None` if it may not commit now.
    pub fn get_caller(&self, mod_id: &str) -> Option<Caller> {
        check_mod_id(mod_id).ok()?;
        let info = self.core.mods.get(mod_id)?;
        // Until the sidecar has removed a mod's data, its worker may have read the old data.
        let may_commit =
            self.data.records.is_active(info) && self.data.unswept().all(|id| id != mod_id);
        may_commit.then(|| Caller {
            mod_id: info.id.clone(),
            kind: info.kind(),
            permissions: info.permissions.clone(),
            contract: self.core.environment().contract.clone(),
            checks: self.core.environment().checks.clone(),
        })
    }

    /// Makes `on_wire` its mod's worker, and returns its id with the host's generation.
    pub fn start_worker(
        &mut self,
        on_wire: v1::WorkerId,
        commit: CheckedCommit,
        cpu: Arc<CpuAccount>,
    ) -> v1::WorkerId {
        let (mod_id, generation) = (on_wire.mod_id.clone(), self.core.mods.allocate_generation());
        let worker = v1::WorkerId {
            mod_id: mod_id.clone(),
            generation,
        };
        let language = &self.core.settings().language;
        let declarations = match commit.language.is_some_and(|it| it != *language) {
            true => commit.declarations.in_language(&commit.caller, language),
            false => commit.declarations,
        };
        let content = ModContent {
            mod_id: mod_id.as_str().into(),
            generation,
            declarations: Arc::new(declarations),
            game_declarations: commit.game_declarations,
            values: Arc::default(),
            drawing: None,
            granted_permissions: Arc::default(),
            cpu,
        };
        let owner = DataOwner {
            key: self.data.records.key_of(&mod_id).to_owned(),
            name: self
                .core
                .mods
                .get(&mod_id)
                .map_or_default(|it| it.name.clone()),
            mod_id,
        };
        self.core.mods.insert_worker(Running {
            worker: worker.clone(),
            on_wire,
            owner,
            fingerprint: commit.fingerprint,
            setup_bytes: commit.encoded_bytes,
            kits: commit.kits,
            caller: commit.caller,
            content,
            clicks: RecentClicks::default(),
            hooks: commit.hooks,
            uncredited_bytes: 0,
        });
        self.update_grants();
        self.update_declarations();
        worker
    }

    /// Removes the mod's worker and its declarations, if it has one.
    pub fn withdraw(&mut self, mod_id: &str) {
        if self.remove_worker(mod_id) {
            self.update_declarations();
        }
    }

    /// Applies the player's grants to the running mods, and to all content and rules.
    pub fn update_grants(&mut self) {
        let records = &self.data.records;
        let list_grants = |mod_id: &str, requested: &[String]| -> Arc<[String]> {
            let granted = requested
                .iter()
                .filter(|it| records.is_granted(records.key_of(mod_id), it));
            granted.cloned().collect()
        };
        for running in self.core.mods.iter_running_mut() {
            running.content.granted_permissions =
                list_grants(&running.worker.mod_id, &running.caller.permissions);
        }
        self.core.dirty.content = true;
        // While the sidecar restarts, no mod is listed, and every mod's content stays.
        if self.core.session.status.state() == v1::SidecarState::Running {
            let enabled = self
                .core
                .mods
                .listed()
                .iter()
                .filter(|it| records.is_active(it));
            self.gameplay.update_mods(
                enabled.map(|it| (it.id.as_str(), list_grants(&it.id, &it.permissions))),
            );
        }
    }

    /// Starts merging content and rebuilds the rules, if either has changed.
    pub fn flush_gameplay(&mut self) {
        if self.gameplay.flush_content() {
            (self.core.dirty.state, self.core.dirty.content) = (true, true);
        }
        let Some(withheld) = self.gameplay.flush_rules() else {
            return;
        };
        self.core.dirty.content = true;
        for WithheldRule {
            mod_id,
            name,
            reason,
        } in withheld
        {
            // A mod with no worker matches no generation, so its rejection is only logged.
            let generation = self
                .core
                .mods
                .running(&mod_id)
                .map_or(0, |it| it.worker.generation);
            let worker = v1::WorkerId { mod_id, generation };
            self.core.reject(Rejection {
                worker,
                call: "ctx.rule",
                id: name,
                reason,
            });
        }
    }

    pub fn report_skipped_rule(&mut self, mod_id: &str, number: u32, index: u32) {
        let environment = self.core.environment();
        let name = environment
            .contract
            .rules()
            .at(number)
            .map_or_default(|it| it.name().to_owned());
        let text = format!(
            "its rule for {name} was skipped, because it returned a number that is not finite"
        );
        environment.log(mod_id, LogLevel::Warn, text);
        if let Some(worker) = self.core.mods.running(mod_id).map(|it| it.worker.clone()) {
            self.core
                .deliver(&worker, Event::RuleSkipped(v1::RuleSkipped { name, index }));
        }
    }

    pub fn translate_declarations(&mut self) {
        let (language, mut has_changed) = (self.core.settings().language.clone(), false);
        for Running {
            content, caller, ..
        } in self.core.mods.iter_running_mut()
        {
            if content.declarations.has_translations() {
                content.declarations =
                    Arc::new(content.declarations.in_language(caller, &language));
                has_changed = true;
            }
        }
        if has_changed {
            self.update_declarations();
        }
        self.core.state_and_tabs_changed();
    }

    /// Sends the mod's storage to the sidecar, now or once it has been read.
    pub fn send_storage(&mut self, mod_id: String) {
        if let Some(values) = self.data.storage_of(&mod_id) {
            self.core
                .send(Message::Storage(v1::StorageContents { mod_id, values }));
        }
    }

    /// Reports finished reads and writes of the store, and starts the pending writes.
    pub fn flush_data(&mut self) {
        for mod_id in self.data.take_loaded() {
            self.send_storage(mod_id);
        }
        for (worker, write_id) in self.data.take_saved() {
            (self.core).deliver(&worker, Event::StorageSaved(v1::StorageSaved { write_id }));
        }
        for key in self.core.kit_data.drain(..) {
            let _ = (self.data.records).change(&key, |record| record.has_kit_data = true);
        }
        let settings = &mut self.core.settings;
        let changed = std::mem::take(&mut settings.is_unsaved).then_some(&settings.chosen);
        if self.data.save(changed) {
            self.core.state_changed();
        }
    }

    fn remove_worker(&mut self, mod_id: &str) -> bool {
        let was_running = self.core.mods.remove_worker(mod_id);
        if was_running {
            self.kits
                .for_each(|kit| kit.withdrawn(&mut self.core, mod_id));
        }
        was_running
    }

    fn update_declarations(&mut self) {
        let core = &mut self.core;
        for rejection in (core.layout).update(core.mods.in_load_order().map(|it| &it.content)) {
            core.reject(rejection);
        }
        self.kits.for_each(|kit| kit.declarations_changed(core));
        core.dirty.workers = true;
        core.state_and_tabs_changed();
    }
}

impl KitAccess for HostState {
    fn kit(&mut self, index: usize) -> (&mut dyn Any, &mut Core) {
        (self.kits.get_mut(index), &mut self.core)
    }
}
