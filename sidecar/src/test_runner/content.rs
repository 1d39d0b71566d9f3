//! The content and rules that are in force during a test of one mod.

use std::collections::BTreeSet;

use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::{NumberedCall, RuleSkipped};
use outrigger_proto::{Contract, Refusal, sdk};
use serde_json::{Value, json};

use crate::gameplay::{self, ModGameplay, RuleOutcome};
use crate::worker::is_content_call;

pub struct TestContent {
    contract: Contract,
    pub base_entries: Vec<NumberedCall>,
    gameplay: ModGameplay,
    /// The indexes of the rules that were reported as skipped since their last update.
    reported_rules: BTreeSet<u32>,
}

impl TestContent {
    pub fn new(contract: &Contract, mod_id: &str) -> Self {
        Self {
            contract: contract.clone(),
            base_entries: Vec::new(),
            gameplay: ModGameplay::new(mod_id),
            reported_rules: BTreeSet::new(),
        }
    }

    /// Records those of the mod's `calls` that concern content or rules.
    pub fn record_calls(&mut self, calls: &[NumberedCall]) -> Result<(), Refusal> {
        let content_calls = calls
            .iter()
            .filter(|it| is_content_call(&self.contract, it));
        for call in content_calls.filter_map(|it| it.call.as_ref()?.call()) {
            if let Call::RulesUpdate(update) = call {
                self.reported_rules.remove(&update.index);
            }
        }
        self.gameplay.apply_calls(&self.contract, calls)
    }

    /// Returns the merged `entries` of the declaration `name`, if one is given, and all `conflicts`.
    pub fn merge_content(&self, name: Option<&str>) -> Result<Value, Refusal> {
        let mods = [(self.gameplay.mod_id.as_str(), &self.gameplay.calls[..])];
        let merged = gameplay::merge_content(&self.contract, &self.base_entries, mods, name)?;
        let entries = merged.entries.iter().filter(|_| name.is_some());
        let entries = entries.map(|it| it.declaration.payload.json_for_tests(&it.payload));
        let conflicts = Vec::from_iter(merged.conflicts.iter().map(sdk::to_json));
        Ok(json!({ "entries": Vec::from_iter(entries), "conflicts": conflicts }))
    }

    /// Returns `message` after the mod's rules for `name`, and the events that the game would send.
    pub fn apply_rules(
        &mut self,
        name: &str,
        message: &Value,
    ) -> Result<(Value, Vec<RuleSkipped>), Refusal> {
        let (result, reports) =
            gameplay::apply_rules(&self.contract, [&self.gameplay], name, message)?;
        let events = (reports.iter())
            .filter(|it| it.outcome == RuleOutcome::Skipped && self.reported_rules.insert(it.index))
            .map(|report| RuleSkipped {
                name: name.to_owned(),
                index: report.index,
            });
        Ok((result, events.collect()))
    }
}
