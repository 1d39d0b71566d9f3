//! The game's side of content and rules, for the commands and the sidecar when they have no game.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::content::{ContentSource, merge};
use outrigger_proto::contract::Entry;
use outrigger_proto::rule::{Evaluator, MAX_COST_PER_NAME, RuleChain};
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::{Conflict, NumberedCall};
use outrigger_proto::{Contract, Envelope, Refusal};
use serde_json::Value;

use crate::worker::{Rules, is_content_call};

/// The entries, patches and rules of one mod.
#[derive(Clone, Default)]
pub struct ModGameplay {
    pub mod_id: String,
    /// The entries and patches.
    pub calls: Vec<NumberedCall>,
    rules: Rules,
}

pub struct MergedContent {
    pub entries: Vec<ContentEntry>,
    pub conflicts: Vec<Conflict>,
}

pub struct ContentEntry {
    pub declaration: Arc<Entry>,
    /// Empty for the game.
    pub mod_id: String,
    pub patched_by: Vec<String>,
    pub payload: Bytes,
}

/// What became of one rule in [`apply_rules`].
pub struct RuleReport<'a> {
    pub mod_id: &'a str,
    /// The rule's index among its mod's.
    pub index: u32,
    pub outcome: RuleOutcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleOutcome {
    Applied,
    Skipped,
    /// It does not fit [`MAX_COST_PER_NAME`] beside the earlier rules.
    Withheld,
}

impl ModGameplay {
    pub fn new(mod_id: &str) -> Self {
        Self {
            mod_id: mod_id.to_owned(),
            ..Self::default()
        }
    }

    /// Applies those of `calls` that concern content or rules.
    pub fn apply_calls(
        &mut self,
        contract: &Contract,
        calls: &[NumberedCall],
    ) -> Result<(), Refusal> {
        for call in calls.iter().filter(|it| is_content_call(contract, it)) {
            match call.call.as_ref().and_then(Envelope::call) {
                Some(Call::ContentPatch(_)) | None => self.calls.push(call.clone()),
                Some(rule_call) => self.rules.apply_call(contract, rule_call)?,
            }
        }
        Ok(())
    }
}

/// Validates the game's own entries, which are given by the name of their declaration.
pub fn to_base_calls(
    contract: &Contract,
    base: BTreeMap<String, Vec<Value>>,
) -> Result<Vec<NumberedCall>, Refusal> {
    let mut calls = Vec::new();
    for (name, values) in base {
        let entry = get_content_declaration(contract, &name)?;
        for (index, value) in values.iter().enumerate() {
            let call = entry.read_json(&value.to_string(), Flow::ToMod);
            let call = Some(call.map_err(|error| error.at(index).within(&name))?);
            calls.push(NumberedCall { number: 0, call });
        }
    }
    Ok(calls)
}

/// Merges the game's `base` entries with the calls of `mods`, which are in load order. With a
/// `name`, the result has only the entries of that declaration.
pub fn merge_content<'a>(
    contract: &Contract,
    base: &'a [NumberedCall],
    mods: impl IntoIterator<Item = (&'a str, &'a [NumberedCall])>,
    name: Option<&str>,
) -> Result<MergedContent, Refusal> {
    let selected = name.map(|name| get_content_declaration(contract, name));
    let selected = selected.transpose()?;
    let (mut mod_ids, mut sources, mut originals) = (Vec::new(), Vec::new(), Vec::new());
    for (mod_id, calls) in std::iter::once(("", base)).chain(mods) {
        let (mut source, mut entries) = (ContentSource::new(mod_id), Vec::new());
        for call in calls.iter().filter_map(|it| it.call.as_ref()) {
            let declaration = contract.calls().numbered(call.number)?;
            if !declaration.sdk.key.is_empty() {
                source.push_entry(declaration, call.payload.clone());
                entries.push((declaration, &call.payload));
            } else if let Some(Call::ContentPatch(patch)) = call.call() {
                source.push_patch(contract, &patch)?;
            }
        }
        mod_ids.push(mod_id);
        sources.push(source);
        originals.push(entries);
    }
    let merged = merge(&Vec::from_iter(&sources), |_, _| true);
    let get_mod_id = |source_index: usize| mod_ids[source_index].to_owned();
    let entries = merged.entries.into_iter().filter_map(|entry| {
        let (declaration, original) = originals[entry.source_index][entry.entry_index];
        let is_selected = selected.is_none_or(|it| it.number == declaration.number);
        is_selected.then(|| ContentEntry {
            declaration: declaration.clone(),
            mod_id: get_mod_id(entry.source_index),
            patched_by: entry.patched_by.into_iter().map(get_mod_id).collect(),
            payload: entry.patched.unwrap_or_else(|| original.clone()),
        })
    });
    Ok(MergedContent {
        entries: entries.collect(),
        conflicts: merged.conflicts,
    })
}

/// Returns `message` after the rules for `name` of `mods`, which are in load order.
pub fn apply_rules<'a>(
    contract: &Contract,
    mods: impl IntoIterator<Item = &'a ModGameplay>,
    name: &str,
    message: &Value,
) -> Result<(Value, Vec<RuleReport<'a>>), Refusal> {
    let entry = contract.rules().named(name)?;
    let payload = entry.read_json(&message.to_string(), Flow::ToMod)?.payload;
    let (mut reports, mut report_indexes, mut rules, mut cost) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for gameplay in mods {
        let declared = (0..).zip(gameplay.rules.as_slice());
        for (index, rule) in declared.filter(|(_, rule)| rule.entry().number == entry.number) {
            let mut outcome = RuleOutcome::Withheld;
            if cost + rule.get_cost() <= MAX_COST_PER_NAME {
                (outcome, cost) = (RuleOutcome::Applied, cost + rule.get_cost());
                report_indexes.push(reports.len());
                rules.push(rule.clone());
            }
            reports.push(RuleReport {
                mod_id: &gameplay.mod_id,
                index,
                outcome,
            });
        }
    }
    let (chain, mut evaluator, mut encoded) =
        (RuleChain::new(entry, rules), Evaluator::new(), Vec::new());
    let on_skipped =
        |chain_index: usize| reports[report_indexes[chain_index]].outcome = RuleOutcome::Skipped;
    (evaluator.apply(&chain, &payload, on_skipped)).write_message(&mut encoded);
    Ok((entry.payload.json_value(&encoded, Flow::ToMod), reports))
}

fn get_content_declaration<'a>(
    contract: &'a Contract,
    name: &str,
) -> Result<&'a Arc<Entry>, Refusal> {
    let entry = contract.calls().named(name)?;
    match entry.sdk.key.is_empty() {
        true => Err(Refusal::new(name, "is not content, since it has no key")),
        false => Ok(entry),
    }
}
