//! Keys that mods bind through options. A mod learns only of the presses of its own keys.

use std::collections::BTreeMap;

use outrigger_proto::v1::{self, event::Event, mod_option, option_value};

use super::state::HostState;

/// Each bound key in lower case, with the workers and option ids that bind it, in load order.
type Bindings<'a> = BTreeMap<String, Vec<(&'a v1::WorkerId, &'a str)>>;

/// Sends `input.pressed` to the last mod in load order that binds `key`.
pub fn press_key(state: &mut HostState, key: &str) {
    let binding = list_bindings(state)
        .remove(&key.to_lowercase())
        .and_then(|mut it| it.pop());
    if let Some((worker, id)) = binding.map(|(worker, id)| (worker.clone(), id.to_owned())) {
        state
            .core
            .deliver(&worker, Event::InputPressed(v1::InputPressed { id }));
    }
}

pub fn list_conflicts(state: &HostState) -> impl Iterator<Item = v1::Conflict> {
    let bindings = list_bindings(state)
        .into_iter()
        .filter(|(_, options)| options.len() > 1);
    bindings.map(|(key, options)| {
        let mods: Vec<_> = options
            .iter()
            .map(|(worker, _)| worker.mod_id.clone())
            .collect();
        let (all, last) = (mods.join(" and "), &mods[mods.len() - 1]);
        v1::Conflict {
            kind: v1::ConflictKind::KeyBinding.into(),
            message: format!("{all} bind the key {key:?}, and only {last} receives it"),
            key,
            mods,
            ..Default::default()
        }
    })
}

fn list_bindings(state: &HostState) -> Bindings<'_> {
    let mut bindings = Bindings::new();
    for running in state.core.mods.in_load_order() {
        for option in &running.declarations().options {
            let Some(mod_option::Kind::Key(key_option)) = &option.kind else {
                continue;
            };
            let record = state.data.records.get(&running.owner.key);
            let stored = record.and_then(|it| it.options.get(&key_option.id));
            let key = match stored
                .filter(|it| option.check(it).is_ok())
                .and_then(|it| it.value.as_ref())
            {
                Some(option_value::Value::Text(key)) => key,
                _ => &key_option.default,
            };
            if !key.is_empty() {
                bindings
                    .entry(key.to_lowercase())
                    .or_default()
                    .push((&running.worker, &key_option.id));
            }
        }
    }
    bindings
}
