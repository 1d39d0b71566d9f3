//! Relations, the load order, profiles, the mod set and pinned publishers.

#[cfg(unix)]
mod list_size;
mod load_order;
#[cfg(unix)]
mod profiles;
#[cfg(unix)]
mod publishers;
#[cfg(unix)]
mod relations;
#[cfg(unix)]
mod resolver;

use harness::Home;
use outrigger_host::Snapshot;
use serde_json::json;

use crate::gameplay::Dungeon;

/// Kills the game's sidecar, stops the game, and starts both on the same store.
fn restart_game(dungeon: Dungeon, home: &Home) -> Dungeon {
    drop(dungeon);
    Dungeon::start(home)
}

fn list_ids(snapshot: &Snapshot) -> Vec<String> {
    let infos = snapshot.state.mods.iter().flat_map(|it| &it.info);
    infos.map(|info| info.id.clone()).collect()
}

/// What the game shows of a mod now.
#[cfg(unix)]
#[track_caller]
fn get_status(dungeon: &Dungeon, mod_id: &str) -> harness::v1::ModStatus {
    let snapshot = dungeon.control().snapshot();
    let mut statuses = snapshot.state.mods.iter();
    let status = statuses.find(|it| it.info.as_ref().is_some_and(|it| it.id == mod_id));
    status.expect("the mod is listed").clone()
}

fn set_enabled(dungeon: &Dungeon, mod_id: &str, is_enabled: bool) {
    dungeon.update_mod(json!({ "modId": mod_id, "enabled": is_enabled }));
}

fn set_load_order(dungeon: &Dungeon, mod_ids: &[&str]) -> Result<(), outrigger_host::Error> {
    let mod_ids = mod_ids.iter().map(|it| it.to_string()).collect();
    dungeon.control().set_load_order(mod_ids)
}

/// The damage after every rule, of a hit of 10.
fn get_damage(dungeon: &mut Dungeon) -> f64 {
    let hit = dungeon.apply("damage.taken", json!({ "amount": 10 }));
    hit["amount"].as_f64().unwrap()
}
