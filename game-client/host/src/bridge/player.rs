//! The player's actions: settings, grants, options, clicks, and removing or restoring data.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use outrigger_proto::Refusal;
use outrigger_proto::check::checked;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{self, event::Event, game_message::Message, panel::Kind};

use super::state::HostState;
use crate::content::ModContent;
use crate::data::publishers;
use crate::error::Error;
use crate::kit::Removal;
use crate::settings;
use crate::store::{Store, StoreError};
use crate::tabs::rows;

/// A sidecar that takes longer is asked again in its next session.
const SIDECAR_REMOVAL_TIMEOUT: Duration = Duration::from_secs(5);

pub type SaveResult = Receiver<Result<(), StoreError>>;

/// A removal of a mod's data that is in progress.
pub struct PendingRemoval {
    kits: SaveResult,
    store: SaveResult,
    sidecar: Receiver<()>,
}

impl PendingRemoval {
    /// Blocks until the data has left the disk.
    pub fn wait(self, store: &dyn Store) -> Result<(), Error> {
        self.kits.into_iter().collect::<Result<(), _>>()?;
        self.store.recv().or(Err(Error::Stopped))??;
        store.purge()?;
        let _ = self.sidecar.recv_timeout(SIDECAR_REMOVAL_TIMEOUT);
        Ok(())
    }
}

pub fn update_settings(
    state: &mut HostState,
    update: &v1::SettingsUpdate,
) -> Result<SaveResult, Error> {
    let new = settings::updated(state.core.settings(), update, |update, new| {
        let mut result = Ok(());
        state.kits.for_each(|kit| {
            if result.is_ok() {
                result = kit.take_settings(update, new);
            }
        });
        result
    })?;
    apply_settings(state, new);
    Ok(state.data.outcome())
}

pub fn update_mod(state: &mut HostState, update: v1::ModUpdate) -> Result<SaveResult, Error> {
    let v1::ModUpdate {
        mod_id,
        enabled,
        permissions,
        options,
        accept_publisher,
    } = update;
    let info = find_mod(state, &mod_id)?.clone();
    let is_accepted = accept_publisher && publishers::needs_acceptance(&info)?;
    let requested = &info.permissions;
    if let Some(unknown) = permissions.keys().find(|name| !requested.contains(name)) {
        let requested = requested.iter().map(String::as_str);
        let message = unknown_name("permission of this mod", unknown, requested);
        return Err(Refusal::new("permissions", message).into());
    }
    if !options.is_empty() {
        let stopped = || Error::Unavailable(format!("cannot set options: {mod_id} is not running"));
        let running = state.core.mods.running(&mod_id).ok_or_else(stopped)?;
        check_options(&running.declarations().options, &options)?;
    }
    let key = state.data.records.key_of(&mod_id).to_owned();
    state.data.records.change(&key, |record| {
        if is_accepted {
            publishers::accept_publisher(record, &info);
        }
        record.disabled = enabled.map_or(record.disabled, |enabled| !enabled);
        record.permissions.extend(permissions);
        record.options.extend(options);
    })?;
    send_record(state, &mod_id);
    Ok(state.data.outcome())
}

pub fn remove_mod_data(
    state: &mut HostState,
    request: &v1::RemoveModDataRequest,
) -> Result<PendingRemoval, Error> {
    let mod_id = &request.mod_id;
    let current_key = state.data.records.key_of(mod_id).to_owned();
    let installed_key = state.core.mods.get(mod_id).map(|_| current_key.clone());
    let keys = state
        .data
        .records
        .keys_to_remove(request, installed_key.clone())?;
    // Data that is stored by id alone belongs to the installed mod.
    let includes_id = installed_key.is_none() || keys.contains(&current_key);
    let ((outcome, kits), (waiter, sidecar)) = (mpsc::channel(), mpsc::channel());
    for key in &keys {
        state.data.remove(key);
        state.core.unacked_events.remove_events(key);
    }
    if includes_id {
        state.data.choices.remove_options(mod_id);
        let waiter = state.core.session.is_open().then_some(waiter);
        restart_with_new_data(state, mod_id, waiter);
    }
    let removal = Removal {
        mod_id: mod_id.clone(),
        keys,
        includes_id,
        outcome,
    };
    state
        .kits
        .for_each(|kit| kit.remove_data(&mut state.core, &removal));
    let store = state.data.outcome();
    Ok(PendingRemoval {
        kits,
        store,
        sidecar,
    })
}

pub fn restore_mod_data(
    state: &mut HostState,
    request: &v1::RestoreModDataRequest,
) -> Result<SaveResult, Error> {
    state.data.records.restore(request)?;
    restart_with_new_data(state, &request.mod_id, None);
    Ok(state.data.outcome())
}

/// Applies what the player changed in another copy of the game, whose store this one took over.
pub fn apply_reload(state: &mut HostState) {
    let Some(reload) = state.data.take_reload() else {
        return;
    };
    if let Some(settings) = reload.merge_settings(state.core.settings()) {
        apply_settings(state, settings);
    }
    if reload.has_new_load_order {
        state.apply_choices(v1::ModSetUpdate {
            load_order: Some(state.data.choices.get_load_order()),
            ..Default::default()
        });
    }
    for mod_id in &reload.changed_ids {
        match reload.stale_ids.contains(mod_id) {
            true => restart_with_new_data(state, mod_id, None),
            false => send_record(state, mod_id),
        }
    }
    state.core.state_changed();
}

pub fn send_click(state: &mut HostState, request: &v1::ActRequest) -> Result<(), Error> {
    let v1::ActRequest { mod_id, id, row } = checked(request)?;
    find_mod(state, &mod_id)?;
    let running = state.core.mods.get_running_mut(&mod_id);
    let running = running.filter(|it| shows_action(&it.content, &id, row.as_ref()));
    let not_shown = || Error::NotFound(format!("{mod_id} shows no such button or row now"));
    let running = running.ok_or_else(not_shown)?;
    running.clicks.record_click();
    let worker = running.worker.clone();
    state
        .core
        .deliver(&worker, Event::UiAction(v1::UiAction { id, row }));
    Ok(())
}

pub fn find_image(state: &HostState, key: &str) -> Result<v1::Image, Error> {
    let mut workers = state.core.mods.in_load_order();
    let image = workers.find_map(|running| running.declarations().images.get(key));
    let not_found = || Error::NotFound(format!("no running mod has the image {key:.64}"));
    image.cloned().ok_or_else(not_found)
}

pub fn find_mod<'a>(state: &'a HostState, mod_id: &str) -> Result<&'a v1::ModInfo, Error> {
    check_sidecar(state)?;
    state.core.mods.find(mod_id)
}

/// While the sidecar restarts, no mod is listed, and no id is the caller's error.
pub fn check_sidecar(state: &HostState) -> Result<(), Error> {
    match state.core.session.status.state() {
        v1::SidecarState::Running => Ok(()),
        _ => Err(Error::Unavailable("the sidecar is not running".to_owned())),
    }
}

fn apply_settings(state: &mut HostState, new: v1::Settings) {
    if new != *state.core.settings() {
        let is_new_language = new.language != state.core.settings().language;
        state.core.set_settings(new);
        if is_new_language {
            state.translate_declarations();
        }
        state
            .kits
            .for_each(|kit| kit.settings_changed(&mut state.core));
    }
}

fn send_record(state: &mut HostState, mod_id: &str) {
    let record = state.data.records.current(mod_id);
    state.core.send(Message::Record(record));
    state.apply_choices(v1::ModSetUpdate::default());
}

/// Makes the sidecar discard its copy of a mod's data, and start the mod again.
fn restart_with_new_data(state: &mut HostState, mod_id: &str, waiter: Option<mpsc::Sender<()>>) {
    state.withdraw(mod_id);
    state.data.start_sweep(mod_id, waiter);
    send_record(state, mod_id);
    state.core.send(Message::DataRemoved(mod_id.to_owned()));
}

fn check_options(
    declared: &[v1::ModOption],
    values: &BTreeMap<String, v1::OptionValue>,
) -> Result<(), Refusal> {
    for (id, value) in values {
        let Some(option) = declared.iter().find(|option| option.id() == id) else {
            let ids = declared.iter().map(v1::ModOption::id);
            return Err(Refusal::new("options", unknown_name("option", id, ids)));
        };
        (option.check(value)).map_err(|refusal| refusal.within(id).within("options"))?;
    }
    Ok(())
}

/// A mod receives clicks only on what it shows, so it can trust their ids.
fn shows_action(content: &ModContent, id: &str, row: Option<&v1::RowId>) -> bool {
    content.declarations.panels().any(|kind| match (kind, row) {
        (Kind::Buttons(panel), None) => panel.buttons.iter().any(|button| button.id == id),
        (Kind::Table(table), Some(_)) if table.action() == id => {
            let mut rows = rows(content.get_value(&table.value)).into_iter().flatten();
            rows.any(|shown| shown.id.as_ref() == row)
        }
        _ => false,
    })
}
