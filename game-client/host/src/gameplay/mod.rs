//! Content and rules. Unlike a worker's declarations, they stay for as long as their mod is enabled
//! and installed, through its faults and the sidecar's.

mod entries;
mod merger;
mod rules;

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_proto::rule::Rule;
use outrigger_proto::{Refusal, v1};

pub use self::entries::{ContentEntries, ContentEntriesBuilder};
use self::merger::MergeSource;
pub use self::merger::Merger;
use self::rules::ModRule;
pub use self::rules::{RuleOwner, RuleTable, WithheldRule};
use crate::content::is_granted;

/// What one commit declares.
pub struct ModGameplay {
    pub entries: Arc<ContentEntries>,
    pub rules: Vec<Rule>,
}

pub struct Gameplay {
    mods: HashMap<String, HeldMod>,
    /// The ids of the mods that have content or rules, in load order.
    order: Vec<String>,
    pub merger: Merger,
    rules: Arc<RuleTable>,
    are_rules_dirty: bool,
    is_content_dirty: bool,
}

struct HeldMod {
    fingerprint: String,
    entries: Arc<ContentEntries>,
    rules: Vec<ModRule>,
    granted_permissions: Arc<[String]>,
    /// The published content does not have `entries` yet.
    is_unmerged: bool,
}

impl Gameplay {
    pub fn new(merger: Merger) -> Self {
        Self {
            mods: HashMap::new(),
            order: Vec::new(),
            merger,
            rules: Arc::default(),
            are_rules_dirty: false,
            is_content_dirty: false,
        }
    }

    pub fn has_fingerprint(&self, mod_id: &str, fingerprint: &str) -> bool {
        self.mods
            .get(mod_id)
            .is_some_and(|it| it.fingerprint == fingerprint)
    }

    /// Whether the mod has committed, and its content is published.
    pub fn is_merged(&self, mod_id: &str) -> bool {
        self.mods.get(mod_id).is_some_and(|it| !it.is_unmerged)
    }

    pub fn is_merging(&self) -> bool {
        self.is_content_dirty || self.merger.is_running()
    }

    pub fn get_rules(&self) -> &Arc<RuleTable> {
        &self.rules
    }

    /// Replaces the mod's content and rules. Call `update_mods` next.
    pub fn insert_mod(&mut self, mod_id: &str, fingerprint: &str, gameplay: ModGameplay) {
        let record = self
            .mods
            .entry(mod_id.to_owned())
            .or_insert_with(|| HeldMod {
                fingerprint: String::new(),
                entries: Arc::default(),
                rules: Vec::new(),
                granted_permissions: Arc::default(),
                is_unmerged: false,
            });
        fingerprint.clone_into(&mut record.fingerprint);
        // A restart declares the same entries again, which must cost the game nothing.
        if record.entries.hash != gameplay.entries.hash {
            (record.entries, record.is_unmerged) = (gameplay.entries, true);
            self.is_content_dirty = true;
        }
        self.are_rules_dirty |= !(record.rules.is_empty() && gameplay.rules.is_empty());
        let rules = gameplay.rules.into_iter().zip(0..);
        record.rules = rules
            .map(|(rule, index)| ModRule::new(mod_id, index, rule))
            .collect();
    }

    /// Applies the load order and the grants, and removes each mod that `enabled_mods` lacks.
    pub fn update_mods<'a>(
        &mut self,
        enabled_mods: impl Iterator<Item = (&'a str, Arc<[String]>)>,
    ) {
        let (mut previous, previous_order) = (
            std::mem::take(&mut self.mods),
            std::mem::take(&mut self.order),
        );
        let mut have_grants_changed = false;
        for (mod_id, permissions) in enabled_mods {
            if let Some((mod_id, mut record)) = previous.remove_entry(mod_id) {
                have_grants_changed |=
                    !record.is_empty() && record.granted_permissions != permissions;
                record.granted_permissions = permissions;
                self.order
                    .extend((!record.is_empty()).then(|| mod_id.clone()));
                self.mods.insert(mod_id, record);
            }
        }
        if have_grants_changed || self.order != previous_order {
            (self.is_content_dirty, self.are_rules_dirty) = (true, true);
        }
    }

    pub fn update_rule(&mut self, mod_id: &str, update: &v1::RuleUpdate) -> Result<(), Refusal> {
        let rules = self.mods.get_mut(mod_id).map(|it| &mut it.rules);
        let rule = rules.and_then(|it| it.get_mut(update.index as usize));
        rule.ok_or_else(|| Refusal::new("index", "must be that of a declared rule"))?
            .update(update)?;
        self.are_rules_dirty = true;
        Ok(())
    }

    /// Starts a merge if one is due. Returns whether the published content is now up to date after
    /// having been stale.
    pub fn flush_content(&mut self) -> bool {
        if !self.merger.is_running() && std::mem::take(&mut self.is_content_dirty) {
            let to_source = |id| MergeSource {
                entries: Arc::clone(&self.mods[id].entries),
                granted_permissions: Arc::clone(&self.mods[id].granted_permissions),
            };
            self.merger
                .start(self.order.iter().map(to_source).collect());
        }
        let has_finished = !self.is_merging() && self.merger.take_is_finished();
        if has_finished {
            self.mods.values_mut().for_each(|it| it.is_unmerged = false);
        }
        has_finished
    }

    /// Rebuilds the rule table if it is dirty, and then returns the rules that it newly withholds.
    pub fn flush_rules(&mut self) -> Option<Vec<WithheldRule>> {
        std::mem::take(&mut self.are_rules_dirty).then(|| {
            let rules = self.order.iter().flat_map(|id| {
                let record = &self.mods[id];
                (record.rules.iter())
                    .filter(|it| is_granted(&record.granted_permissions, it.get_permission()))
            });
            let (table, withheld) = self.rules.rebuild(rules);
            self.rules = Arc::new(table);
            withheld
        })
    }
}

impl HeldMod {
    fn is_empty(&self) -> bool {
        self.entries.hash == 0 && self.rules.is_empty()
    }
}
