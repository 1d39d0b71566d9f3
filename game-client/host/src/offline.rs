//! Settings and mods' data with no host running, for command-line tools.

use outrigger_proto::v1;

use crate::data::saved::{self, Saved};
use crate::data::{Choices, Records};
use crate::error::Error;
use crate::extension::Extension;
use crate::settings;
use crate::store::{Store, StoreError};

/// The player's settings.
pub fn read_settings(store: &dyn Store) -> Result<v1::Settings, Error> {
    Ok(Saved::read(store)?.settings)
}

/// Changes the player's settings durably, and returns them all. `kits` does what
/// [`Kit::take_settings`](crate::kit::Kit::take_settings) does in a host.
pub fn change_settings(
    store: &dyn Store,
    update: &v1::SettingsUpdate,
    kits: impl FnOnce(&mut v1::SettingsUpdate, &mut v1::Settings) -> Result<(), Error>,
) -> Result<v1::Settings, Error> {
    let settings = settings::updated(&read_settings(store)?, update, kits)?;
    saved::write_durably(store, &[], vec![saved::set_settings(&settings)])?;
    Ok(settings)
}

/// Leaves purging the store to the caller.
pub fn remove_mod_data(
    store: &dyn Store,
    extensions: &[&dyn Extension],
    request: &v1::RemoveModDataRequest,
) -> Result<(), Error> {
    let stored = Saved::read(store)?;
    let (mut records, mut erased) = (Records::new(stored.records), Vec::new());
    let mut choices = Choices::new(stored.load_order, stored.profiles);
    let of_extensions = extensions.iter().flat_map(|it| it.data_keys());
    for key in records.keys_to_remove(request, of_extensions)? {
        for extension in extensions {
            extension.remove_data(&key).map_err(StoreError)?;
        }
        if key == records.key_of(&request.mod_id) {
            choices.remove_options(&request.mod_id);
        }
        records.remove_data(&key);
        erased.push(saved::get_storage_prefix(&key));
    }
    let mut changes = records.take_changes();
    changes.extend(choices.take_changes());
    changes.push(saved::set_unswept(&request.mod_id, true));
    Ok(saved::write_durably(store, &erased, changes)?)
}

/// Does what [`Control::restore_mod_data`](crate::Control::restore_mod_data) does, with no
/// host running. The installed mod is the one that the game last ran under the id.
pub fn restore_mod_data(
    store: &dyn Store,
    request: &v1::RestoreModDataRequest,
) -> Result<(), Error> {
    let mut records = Records::new(Saved::read(store)?.records);
    records.restore(request)?;
    Ok(saved::write_durably(store, &[], records.take_changes())?)
}
