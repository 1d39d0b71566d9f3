//! A snapshot's declarations as parts. Each declaration is a part of its own, whose text is the
//! JSON that the host wrote when the mod committed, so no change of another mod copies it.

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_host::{Contract, ModCall};
use serde_json::{Value, json};

use crate::json::{get_json, write_ids, write_joined, write_mod_and_value};
use crate::part::{Part, allocate_numbers};

pub struct Declarations {
    source: Arc<[Arc<ModCall>]>,
    /// Each name that the contract declares, with its groups in load order.
    names: Vec<(String, Vec<Arc<Group>>)>,
    /// The same groups, sorted by part number.
    groups: Vec<Arc<Group>>,
    /// The outline's `declared` part.
    index: Part,
    /// The number of the outline's `declarations` part, which is written on request.
    pub joined_number: u64,
}

/// Adjacent declarations with consecutive part numbers, and the same mod and `patched_by`.
struct Group {
    first_number: u64,
    calls: Vec<Arc<ModCall>>,
}

impl Declarations {
    /// Every name gets a list, so that a game can iterate over it without a check.
    pub fn new(contract: &Contract) -> Self {
        let entries = contract
            .calls()
            .iter()
            .filter(|it| it.is_own() && it.sdk.setup_only);
        let names = entries.map(|entry| (entry.name().to_owned(), Vec::new()));
        Self::from_names(Arc::default(), names.collect())
    }

    /// Returns `None` if `source` is unchanged. An unchanged declaration keeps its number.
    pub fn update(&self, source: &Arc<[Arc<ModCall>]>) -> Option<Self> {
        if Arc::ptr_eq(&self.source, source) {
            return None;
        }
        let previous = self
            .groups
            .iter()
            .flat_map(|it| it.calls.iter().map(Arc::as_ptr).zip(it.first_number..));
        let previous: HashMap<_, _> = previous.collect();
        let mut calls_by_name = HashMap::<&str, Vec<_>>::new();
        for call in &**source {
            calls_by_name.entry(call.name()).or_default().push(call);
        }
        let mut new_numbers = allocate_numbers(source.len())..;
        let names = self.names.iter().map(|(name, _)| {
            let calls = calls_by_name
                .remove(&**name)
                .unwrap_or_default()
                .into_iter();
            let get_number = |call| previous.get(&Arc::as_ptr(call)).copied();
            let numbered = calls
                .filter_map(|call| Some((get_number(call).or_else(|| new_numbers.next())?, call)));
            let numbered: Vec<_> = numbered.collect();
            let runs = numbered.chunk_by(|(number, call), (next_number, next)| {
                number + 1 == *next_number
                    && (&call.mod_id, &call.patched_by) == (&next.mod_id, &next.patched_by)
            });
            let groups = runs.map(|run| Group {
                first_number: run[0].0,
                calls: run.iter().map(|(_, call)| Arc::clone(call)).collect(),
            });
            (name.clone(), groups.map(Arc::new).collect())
        });
        Some(Self::from_names(Arc::clone(source), names.collect()))
    }

    /// The outline's `declarations` and `declared` properties.
    pub fn format_references(&self) -> String {
        let (joined, index) = (self.joined_number, self.index.to_reference());
        format!(r#""declarations":{{"part":{joined}}},"declared":{index}"#)
    }

    pub fn find_part(&self, number: u64) -> Option<&str> {
        if number == self.index.number {
            return Some(self.index.as_str());
        }
        Some(get_json(&self.find_call(number)?.argument))
    }

    pub fn find_call(&self, number: u64) -> Option<&ModCall> {
        let end = self.groups.partition_point(|it| it.first_number <= number);
        let group = self.groups[..end].last()?;
        let call = group
            .calls
            .get(usize::try_from(number - group.first_number).ok()?)?;
        Some(call)
    }

    /// Writes `{NAME: [{"mod": ID, "value": {...}}]}`, with `patchedBy` for content.
    pub fn write_joined(&self, output: &mut Vec<u8>) {
        write_joined(output, *b"{}", &self.names, |output, (name, groups)| {
            // A name in a contract needs no escapes.
            output.extend([b"\"", name.as_bytes(), b"\":"].into_iter().flatten());
            let calls = groups.iter().flat_map(|group| &group.calls);
            write_joined(output, *b"[]", calls, |output, call| {
                write_mod_and_value(output, &call.mod_id, &call.argument);
                if !call.entry().sdk.key.is_empty() {
                    output.extend(br#","patchedBy":"#);
                    write_ids(output, &call.patched_by);
                }
                output.push(b'}');
            });
        });
    }

    fn from_names(source: Arc<[Arc<ModCall>]>, names: Vec<(String, Vec<Arc<Group>>)>) -> Self {
        let describe = |group: &Arc<Group>| {
            let (call, first, count) = (&group.calls[0], group.first_number, group.calls.len());
            json!({"mod": call.mod_id, "first": first, "count": count, "patchedBy": call.patched_by})
        };
        let index = names
            .iter()
            .map(|(name, groups)| (name.clone(), groups.iter().map(describe).collect::<Value>()));
        let mut groups: Vec<_> = names
            .iter()
            .flat_map(|(_, groups)| groups)
            .cloned()
            .collect();
        groups.sort_by_key(|group| group.first_number);
        Self {
            index: Part::new(index.collect::<Value>().to_string().into()),
            joined_number: allocate_numbers(1),
            source,
            names,
            groups,
        }
    }
}
