//! What every thread of a host may use.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use outrigger_proto::Contract;
use outrigger_proto::check::KitChecks;
use outrigger_proto::log::Logger;
use outrigger_proto::v1::{LogLevel, LogLine, StoreStatus};

use crate::background::Threads;
use crate::store::{Change, Store, StoreError};

/// What every thread of a host may use.
#[non_exhaustive]
pub struct Environment {
    /// What mods can see and do.
    pub contract: Contract,
    /// The folder with both servers' sockets.
    pub run_dir: PathBuf,
    /// The game's store. A panic in it comes back as an error.
    pub store: Arc<dyn Store>,
    /// The checks of the attached kits.
    pub(crate) checks: KitChecks,
    /// Where log lines go.
    pub logger: Logger,
    /// Starts threads that the host waits for at its end.
    pub threads: Threads,
}

impl Environment {
    /// Logs under a mod's id, or for the game with an empty one. Never blocks.
    pub fn log(&self, mod_id: &str, level: LogLevel, text: impl Into<String>) {
        self.logger.log(LogLine::new(mod_id, level, text));
    }
}

/// Turns a store's panic into an error, which would otherwise end the thread that saves.
pub struct ShieldedStore(pub Arc<dyn Store>);

fn shielded<T>(call: impl FnOnce() -> Result<T, StoreError>) -> Result<T, StoreError> {
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|_| Err(StoreError("the game's store panicked".to_owned())))
}

impl Store for ShieldedStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        shielded(|| self.0.get(key))
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        shielded(|| self.0.scan(prefix, visit))
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        shielded(|| self.0.write(changes))
    }

    fn flush(&self) -> Result<(), StoreError> {
        shielded(|| self.0.flush())
    }

    fn purge(&self) -> Result<(), StoreError> {
        shielded(|| self.0.purge())
    }

    fn get_status(&self) -> StoreStatus {
        shielded(|| Ok(self.0.get_status())).unwrap_or_default()
    }

    fn delete_copies(&self) -> Result<(), StoreError> {
        shielded(|| self.0.delete_copies())
    }

    fn take_external_changes(&self, prefix: &[u8]) -> Vec<Change> {
        shielded(|| Ok(self.0.take_external_changes(prefix))).unwrap_or_default()
    }
}
