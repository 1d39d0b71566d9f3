//! Settings and rankings with no host running, for command-line tools. Mods'
//! judgements count as withdrawn.

use outrigger_proto::v1;

use super::choices::{Choices, forget_scales};
use super::library::Library;
use super::{rankings, ratings};
use crate::error::Error;
use crate::offline::{change_settings, read_settings};
use crate::store::Store;

/// Changes the player's settings durably, and returns them all.
pub fn write_settings(
    library: &dyn Library,
    store: &dyn Store,
    update: &v1::SettingsUpdate,
) -> Result<v1::Settings, Error> {
    change_settings(store, update, |update, settings| {
        Choices::of_game(library, None).take_settings(update, settings)
    })
}

/// One page of a ranking under the player's settings, as `Leaderboard/Query`
/// would give it.
pub fn read_leaderboard(
    library: &dyn Library,
    store: &dyn Store,
    query: &v1::RankingQuery,
) -> Result<v1::LeaderboardResult, Error> {
    let choices = Choices::of_game(library, None);
    rankings::answer(library, &choices, &read_settings(store)?, query)
}

/// Removes a mod's ratings and the player's settings on its scales.
pub fn remove_data(store: &dyn Store, mod_id: &str) -> Result<(), Error> {
    ratings::remove_stored(store, Some(mod_id), |_| true)?;
    change_settings(store, &v1::SettingsUpdate::default(), |_, settings| {
        forget_scales(settings, mod_id);
        Ok(())
    })?;
    Ok(())
}
