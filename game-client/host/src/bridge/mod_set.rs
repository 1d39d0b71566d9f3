//! The player's actions on all mods together: the load order, profiles and the mod set.

use std::collections::HashSet;

use outrigger_proto::{Refusal, v1};
use xxhash_rust::xxh3::Xxh3;

use super::player::{SaveResult, check_sidecar};
use super::state::HostState;
use crate::error::Error;

pub fn set_load_order(state: &mut HostState, mod_ids: Vec<String>) -> Result<SaveResult, Error> {
    check_sidecar(state)?;
    let mut seen_ids = HashSet::new();
    for mod_id in &mod_ids {
        state.core.mods.find(mod_id)?;
        if !seen_ids.insert(mod_id) {
            return Err(Refusal::new("modIds", format!("has {mod_id:?} twice")).into());
        }
    }
    state.data.choices.set_load_order(mod_ids);
    send_choices(state, Vec::new());
    Ok(state.data.outcome())
}

pub fn save_profile(state: &mut HostState, name: &str) -> Result<SaveResult, Error> {
    check_sidecar(state)?;
    let (data, listed) = (&mut state.data, state.core.mods.listed());
    data.choices.save_profile(name, listed, &data.records)?;
    Ok(state.data.outcome())
}

/// The records and the order are queued before the next write starts, so they share its batch.
pub fn apply_profile(state: &mut HostState, name: &str) -> Result<SaveResult, Error> {
    check_sidecar(state)?;
    let (data, listed) = (&mut state.data, state.core.mods.listed());
    let records = (data.choices).apply_profile(name, listed, &mut data.records)?;
    send_choices(state, records);
    Ok(state.data.outcome())
}

pub fn delete_profile(state: &mut HostState, name: &str) -> Result<SaveResult, Error> {
    state.data.choices.delete_profile(name)?;
    Ok(state.data.outcome())
}

pub fn get_mod_set(state: &HostState) -> Result<v1::ModSet, Error> {
    check_sidecar(state)?;
    let (mut mods, mut hasher) = (Vec::new(), Xxh3::new());
    for info in state.core.mods.listed() {
        if !state.data.records.is_in_mod_set(info) {
            continue;
        }
        let (id, version, fingerprint) = (&info.id, &info.version, &info.fingerprint);
        if fingerprint.is_empty() {
            let message = format!("the files of {id} are still being read; wait for `ready`");
            return Err(Error::Unavailable(message));
        }
        // Players compare hashes across releases, so the format must not change.
        hasher.update(format!("{id}\0{version}\0{fingerprint}\0").as_bytes());
        mods.push(v1::ModSetEntry {
            id: id.clone(),
            version: version.clone(),
            fingerprint: fingerprint.clone(),
        });
    }
    let hash = format!("{:032x}", hasher.digest128());
    Ok(v1::ModSet { hash, mods })
}

fn send_choices(state: &mut HostState, records: Vec<v1::ModRecord>) {
    state.apply_choices(v1::ModSetUpdate {
        records,
        load_order: Some(state.data.choices.get_load_order()),
        ..Default::default()
    });
}
