//! The key-value stores that a mod reads and writes.

use outrigger_proto::check::ModStorage;

#[derive(Clone, Debug, Default)]
pub struct ModData {
    /// Belongs to the player.
    pub storage: ModStorage,
    /// Belongs to the current saved game.
    pub save: ModStorage,
}

/// Selects a field of [`ModData`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Store {
    Storage,
    Save,
}

impl ModData {
    pub fn get_store(&self, store: Store) -> &ModStorage {
        match store {
            Store::Storage => &self.storage,
            Store::Save => &self.save,
        }
    }

    pub fn get_store_mut(&mut self, store: Store) -> &mut ModStorage {
        match store {
            Store::Storage => &mut self.storage,
            Store::Save => &mut self.save,
        }
    }
}

impl Store {
    /// Returns the name that the SDK exports it under.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Storage => "storage",
            Self::Save => "save",
        }
    }
}
