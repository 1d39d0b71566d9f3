//! Mods' `save` data, which belongs to one saved game. The host holds it in memory, and the
//! game stores it in its own save file.

mod blob;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, mpsc};

use outrigger_proto::{Refusal, v1};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::blob::ModSave;
pub use self::blob::{BlobError, MAX_BLOB_BYTES, SavedGame};

/// The version of each enabled mod, by id.
pub type EnabledMods = BTreeMap<String, String>;

/// The bridge's part that holds the current saved game.
pub struct Saves {
    game: SavedGame,
    /// Rises with each new or loaded game.
    epoch: u64,
    /// The exports that wait for mods, by barrier number.
    exports: HashMap<u64, Export>,
    last_barrier_number: u64,
}

pub struct Export {
    /// Each mod's state at its ack, or its latest state once the wait has ended.
    pub game: SavedGame,
    /// The mods that have not acked.
    pub late_mods: BTreeSet<String>,
    /// Dropped when the wait ends.
    waiter: Option<mpsc::Sender<Infallible>>,
}

impl Default for Saves {
    /// Until the game starts or loads a saved game, the seed is random.
    fn default() -> Self {
        Self {
            game: SavedGame::new(RandomState::new().hash_one(())),
            epoch: 1,
            exports: HashMap::new(),
            last_barrier_number: 0,
        }
    }
}

impl Saves {
    pub fn get_epoch(&self) -> u64 {
        self.epoch
    }

    pub fn get_contents(&self, mod_id: &str) -> v1::SaveContents {
        let save = self.game.mods.get(mod_id).filter(|save| save.has_values());
        v1::SaveContents {
            mod_id: mod_id.to_owned(),
            epoch: self.epoch,
            values: save.map_or_else(BTreeMap::new, |save| save.values.values().clone()),
            // Saved games depend on this formula. 53 bits are exact in JavaScript.
            seed: xxh3_64_with_seed(mod_id.as_bytes(), self.game.seed) >> 11,
            previous_version: save.map(|save| save.data_version.clone()),
        }
    }

    /// Ignores a write that belongs to an earlier game.
    pub fn write(
        &mut self,
        mod_id: &str,
        epoch: u64,
        write: v1::StorageWrite,
    ) -> Result<(), Refusal> {
        match self.get_current_save(mod_id, epoch) {
            Some(save) => Arc::make_mut(&mut save.values).replace(write).map(drop),
            None => Ok(()),
        }
    }

    /// Records that this version of the mod has read its data, and migrated it in `setup`.
    pub fn record_commit(&mut self, mod_id: &str, version: &str, epoch: u64) {
        if let Some(save) = self.get_current_save(mod_id, epoch) {
            version.clone_into(&mut save.data_version);
        }
    }

    pub fn acknowledge(&mut self, ack: v1::SaveBarrierAck) {
        if let Some(export) = self.exports.get_mut(&ack.number)
            && export.waiter.is_some()
            && export.late_mods.remove(&ack.mod_id)
        {
            export.game.copy_mod_from(&self.game, &ack.mod_id);
            export.waiter.take_if(|_| export.late_mods.is_empty());
        }
    }

    /// No more acks will come.
    pub fn close_session(&mut self) {
        for export in self.exports.values_mut() {
            export.stop_waiting(&self.game);
        }
    }

    fn get_current_save(&mut self, mod_id: &str, epoch: u64) -> Option<&mut ModSave> {
        (epoch == self.epoch).then(|| self.game.mods.entry(mod_id.to_owned()).or_default())
    }

    /// Returns the new epoch, and the previous game, which the caller frees on its own thread.
    pub fn replace_game(&mut self, game: SavedGame) -> (u64, SavedGame) {
        // A pending export is of the game that was current when it was requested.
        self.close_session();
        self.epoch += 1;
        (self.epoch, std::mem::replace(&mut self.game, game))
    }

    /// Returns the number of the barrier for which the export waits. With no `enabled_mods`,
    /// there is no sidecar to send it to, and every mod that has data is late.
    pub fn start_export(
        &mut self,
        enabled_mods: Option<EnabledMods>,
        waiter: mpsc::Sender<Infallible>,
    ) -> u64 {
        let mut game = self.game.clone();
        let (late_mods, waiter) = match enabled_mods {
            Some(enabled_mods) => {
                game.set_enabled_mods(&enabled_mods);
                let waiter = (!enabled_mods.is_empty()).then_some(waiter);
                (enabled_mods.into_keys().collect(), waiter)
            }
            None => {
                let with_values = game.mods.iter().filter(|(_, save)| save.has_values());
                (with_values.map(|(id, _)| id.clone()).collect(), None)
            }
        };
        self.last_barrier_number += 1;
        let export = Export {
            game,
            late_mods,
            waiter,
        };
        self.exports.insert(self.last_barrier_number, export);
        self.last_barrier_number
    }

    pub fn finish_export(&mut self, barrier_number: u64) -> Option<Export> {
        let mut export = self.exports.remove(&barrier_number)?;
        export.stop_waiting(&self.game);
        Some(export)
    }
}

impl Export {
    fn stop_waiting(&mut self, current_game: &SavedGame) {
        if self.waiter.take().is_some() {
            for mod_id in &self.late_mods {
                self.game.copy_mod_from(current_game, mod_id);
            }
        }
    }
}
