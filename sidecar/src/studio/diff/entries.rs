//! Compares events, calls, hooks and rules. Mods know each by its name, and protobuf by its number.

use outrigger_proto::contract::{Entries, Entry};
use outrigger_proto::schema::Flow::{FromMod, ToMod};
use outrigger_proto::{Contract, v1};

use super::Changes;
use super::Impact::{BreaksMods, BreaksStoredData, Compatible};
use super::messages::TypeComparer;
use crate::studio::iter_game_defined;

pub fn compare_entries(old: &Contract, new: &Contract, changes: &mut Changes) {
    let groups = [
        ("event", old.events(), new.events(), [ToMod, FromMod]),
        ("call", old.calls(), new.calls(), [FromMod, ToMod]),
        ("hook", old.hooks(), new.hooks(), [ToMod, FromMod]),
        ("rule", old.rules(), new.rules(), [ToMod, FromMod]),
    ];
    let mut types = TypeComparer::new(changes);
    for (kind, old_entries, new_entries, [payload_flow, answer_flow]) in groups {
        compare_names(kind, old_entries, new_entries, types.changes);
        for old in iter_game_defined(old_entries) {
            let Some(new) = new_entries.get(old.name()) else {
                continue;
            };
            let subject = format!("{kind} {}", old.name());
            compare_options(&subject, old, new, types.changes);
            types.changes.entry = Some(subject);
            types.compare_messages(&old.payload, &new.payload, payload_flow);
            if let (Some(old), Some(new)) = (&old.answer, &new.answer) {
                types.compare_messages(old, new, answer_flow);
            }
            types.compare_writable_fields(old, new);
            types.changes.entry = None;
        }
    }
}

fn compare_names(kind: &str, old: &Entries, new: &Entries, changes: &mut Changes) {
    let is_added = |entry: &Entry| old.get(entry.name()).is_none();
    for entry in iter_game_defined(old) {
        let (subject, number) = (format!("{kind} {}", entry.name()), entry.number);
        match (
            new.get(entry.name()),
            new.at(number).filter(|it| is_added(it)),
        ) {
            (Some(same), _) if same.number == number => {}
            (Some(same), _) => {
                let description = format!("changed its number from {number} to {}", same.number);
                changes.add(BreaksStoredData, &subject, description);
            }
            (None, Some(renamed)) => {
                changes.add(
                    BreaksMods,
                    &subject,
                    format!("was renamed to {}", renamed.name()),
                );
            }
            (None, None) => changes.add(BreaksMods, &subject, "was removed"),
        }
    }
    for entry in iter_game_defined(new).filter(|it| is_added(it)) {
        let is_renamed = old
            .at(entry.number)
            .is_some_and(|it| new.get(it.name()).is_none());
        if !is_renamed {
            changes.add(Compatible, &format!("{kind} {}", entry.name()), "was added");
        }
    }
}

fn compare_options(subject: &str, old: &Entry, new: &Entry, changes: &mut Changes) {
    // Each has its old and new value, then the impact and the description of setting and clearing it.
    let flags = [
        (
            [old, new].map(|it| it.sdk.droppable),
            (BreaksMods, "became droppable, so a mod can miss it"),
            (Compatible, "is no longer droppable"),
        ),
        (
            [old, new].map(|it| it.sdk.retained),
            (Compatible, "became retained"),
            (
                BreaksMods,
                "is no longer retained, so ctx.latest cannot read it",
            ),
        ),
        (
            [old, new].map(|it| it.sdk.setup_only),
            (
                BreaksMods,
                "became a declaration, so it throws outside setup",
            ),
            (Compatible, "is no longer restricted to setup"),
        ),
        (
            [old, new].map(|it| it.sdk.mods_only),
            (
                BreaksMods,
                "became mods_only, so skins and map scripts cannot make it",
            ),
            (Compatible, "is no longer mods_only"),
        ),
        (
            [old, new].map(|it| it.answer.is_some()),
            (Compatible, "became a query"),
            (
                BreaksMods,
                "has no answer any more, so it returns no promise",
            ),
        ),
    ];
    for ([was_set, is_set], on_set, on_clear) in flags {
        if was_set != is_set {
            let (impact, description) = if is_set { on_set } else { on_clear };
            changes.add(impact, subject, description);
        }
    }
    match new.sdk.permission.as_str() {
        permission if permission == old.sdk.permission => {}
        "" => changes.add(Compatible, subject, "no longer needs a permission"),
        permission => changes.add(
            BreaksMods,
            subject,
            format!("now needs the permission {permission:?}"),
        ),
    }
    match [old, new].map(|it| it.find_key_field().map(|field| field.name.as_str())) {
        [old_key, new_key] if old_key == new_key => {}
        [None, _] => changes.add(Compatible, subject, "became content"),
        [_, None] => changes.add(
            BreaksMods,
            subject,
            "is no longer content, so content files and patches do not load",
        ),
        [Some(old_key), Some(new_key)] => {
            let description =
                format!("changed its key from {old_key} to {new_key}, which patches name");
            changes.add(BreaksMods, subject, description);
        }
    }
    if old.sdk.ends != new.sdk.ends {
        let description = format!("ends {:?} in place of {:?}", new.sdk.ends, old.sdk.ends);
        changes.add(Compatible, subject, description);
    }
    let [old_ms, new_ms] = [old, new].map(get_budget_ms);
    if old_ms != new_ms {
        let impact = if new_ms < old_ms {
            BreaksMods
        } else {
            Compatible
        };
        changes.add(
            impact,
            subject,
            format!("changed its budget from {old_ms} ms to {new_ms} ms"),
        );
    }
}

/// The CPU time that a mod has for an answer, under the default budgets.
fn get_budget_ms(hook: &Entry) -> f64 {
    let defaults = || outrigger_proto::check::checked(&v1::Budgets::default());
    match hook.sdk.budget_ms {
        0 => defaults()
            .expect("the default budgets are valid")
            .handler_cpu_ms(),
        budget_ms => budget_ms.into(),
    }
}
