//! Applies the mods' relations and the player's choices: the load order, and which mods may start.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use outrigger_proto::mod_set;
use outrigger_proto::v1::{LogLevel, ModSetUpdate, ModState};

use super::Lifecycle;
use crate::supervisor::slot::find_index;

impl Lifecycle {
    /// Applies all of `update` before it starts any mod, and restarts only the mods that it affects.
    pub fn apply_update(&mut self, update: ModSetUpdate) {
        if let Some(load_order) = update.load_order {
            self.policy.load_order = load_order.mod_ids;
        }
        let mut restart_ids = BTreeSet::from_iter(update.withdrawn_mod_ids);
        for mod_id in &restart_ids {
            if let Some(index) = find_index(&self.slots, mod_id) {
                self.stop(index, ModState::Blocked);
            }
        }
        for record in update.records {
            let old = self.records.replace(record.clone());
            let Some(index) = find_index(&self.slots, &record.mod_id) else {
                continue;
            };
            if old.permissions != record.permissions {
                self.warn_about_permissions(index);
            }
            if old.disabled != record.disabled {
                restart_ids.insert(record.mod_id);
            } else if old.options != record.options {
                self.router().send_options(&self.slots[index]);
            }
        }
        restart_ids.extend(self.resolve_relations());
        for index in 0..self.slots.len() {
            if restart_ids.contains(self.slots[index].id()) {
                self.start(index);
            }
        }
    }

    /// Sorts the slots, and sets their relations, blocks and `mod_versions`. Returns the ids of the
    /// mods that must be started again or stopped as a result.
    pub(super) fn resolve_relations(&mut self) -> BTreeSet<String> {
        let old_ids = Vec::from_iter(self.slots.iter().map(|slot| slot.id().to_owned()));
        self.slots.sort_by(|a, b| a.id().cmp(b.id()));
        let versions: HashMap<_, _> = (self.slots.iter())
            .filter_map(|it| Some((it.id().to_owned(), it.source()?.manifest.version.clone())))
            .collect();
        for slot in &mut self.slots {
            let manifest = slot.source().map(|source| &source.manifest);
            slot.relations = manifest.map_or_default(|it| it.list_relations(|id| versions.get(id)));
        }
        let mut infos = Vec::from_iter(self.slots.iter().map(|slot| slot.to_info(false)));
        mod_set::resolve(&mut infos, &self.policy, |id| self.records.get(id));
        let ranks: HashMap<_, _> = infos
            .iter()
            .map(|it| it.id.as_str())
            .zip(0usize..)
            .collect();
        self.slots.sort_by_key(|slot| ranks[slot.id()]);

        // A mod comes after the active mods that it depends on, so one pass is enough.
        let (mut active_versions, mut restart_ids) = (BTreeMap::new(), BTreeSet::new());
        let has_records = self.session.has_game() || !self.needs_game;
        let mut has_changed = !old_ids.iter().eq(infos.iter().map(|info| &info.id));
        for (slot, info) in self.slots.iter_mut().zip(infos) {
            let manifest = slot.source().map(|source| &source.manifest);
            let mod_versions: BTreeMap<String, String> = (info.relations.into_iter())
                .filter(|it| manifest.is_some_and(|manifest| manifest.depends_on(&it.mod_id)))
                .filter_map(|it| {
                    Some((it.mod_id.clone(), active_versions.get(&it.mod_id).cloned()?))
                })
                .collect();
            let is_active = self.records.is_enabled(&info.id) && info.block.is_none();
            if is_active && (slot.found.source.is_ok() || slot.current.is_some()) {
                active_versions.insert(info.id.clone(), info.version);
            }
            let is_quarantined = slot.current.is_none() && slot.idle_state == ModState::Quarantined;
            if slot.block.is_some() != info.block.is_some()
                || is_active && !is_quarantined && slot.mod_versions != mod_versions
            {
                restart_ids.insert(info.id.clone());
            }
            if slot.block != info.block {
                has_changed = true;
                let is_logged = has_records && slot.found.source.is_ok();
                if let Some(block) = info.block.as_ref().filter(|_| is_logged) {
                    let text = format!("is not started: it {}", block.message);
                    self.session.log(&info.id, LogLevel::Warn, text);
                }
            }
            (slot.block, slot.mod_versions) = (info.block, mod_versions);
        }
        if has_changed {
            self.changes.send_replace(());
        }
        restart_ids
    }
}
