//! The sidecar's copy of one mod's `storage` and `save`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outrigger_proto::check::ModStorage;
use outrigger_proto::v1::SaveContents;
use tokio::sync::{Mutex, MutexGuard};

use crate::worker::{Input, ModData};

/// A worker holds the lock during a dispatch, so a new version's `setup` never overlaps a handler
/// of the old.
pub struct ModCache {
    state: Mutex<CachedData>,
    is_stale: AtomicBool,
}

pub struct CachedData {
    pub data: ModData,
    /// Otherwise the storage must be fetched from the game.
    pub has_storage: bool,
    /// `None` until the save is loaded.
    pub save_info: Option<SaveInfo>,
}

pub struct SaveInfo {
    /// Zero if the sidecar holds the only copy.
    pub epoch: u64,
    seed: u64,
    /// The version of the mod that last committed with this save.
    pub owner_version: Option<Arc<str>>,
}

impl ModCache {
    pub fn new(is_storage_empty: bool) -> Self {
        Self {
            state: Mutex::new(CachedData {
                data: ModData::default(),
                has_storage: is_storage_empty,
                save_info: None,
            }),
            is_stale: AtomicBool::new(false),
        }
    }

    /// Makes the mod's next worker fetch what the game holds.
    pub fn invalidate(&self) {
        self.is_stale.store(true, Relaxed);
    }

    pub async fn lock(&self) -> MutexGuard<'_, CachedData> {
        let mut state = self.state.lock().await;
        if self.is_stale.swap(false, Relaxed) {
            state.has_storage = false;
            state.save_info.take_if(|info| info.epoch > 0);
        }
        state
    }
}

impl CachedData {
    pub fn set_save(&mut self, contents: SaveContents) {
        self.data.save = ModStorage::new(contents.values);
        self.save_info = Some(SaveInfo {
            epoch: contents.epoch,
            seed: contents.seed,
            owner_version: contents.previous_version.map(Into::into),
        });
    }

    pub fn create_save_input(&self) -> Option<Input> {
        let info = self.save_info.as_ref()?;
        let has_values = !self.data.save.values().is_empty();
        Some(Input::SaveInfo {
            seed: info.seed,
            previous_version: info.owner_version.clone().filter(|_| has_values),
        })
    }
}
