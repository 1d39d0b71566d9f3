//! The host's data about mods: records and storage. The copy in memory is
//! authoritative, and is written behind to the store.

mod choices;
mod identity;
mod merge;
pub mod publishers;
mod queue;
mod records;
mod reload;
pub mod saved;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use outrigger_proto::Refusal;
use outrigger_proto::check::ModStorage;
use outrigger_proto::v1::{self, LogLevel};

pub use self::choices::Choices;
use self::queue::{WriteQueue, WriteResult};
pub use self::records::Records;
use self::reload::{Reload, Storage};
use self::saved::{Saved, get_mod_id};
use crate::background::{Lane, Priority};
use crate::environment::Environment;
use crate::mailbox::Mailbox;
use crate::registry::Request;
use crate::store::StoreError;

const READ_RETRY_DELAY: Duration = Duration::from_secs(5);
const WRITE_RETRY_DELAY: Duration = Duration::from_secs(1);

pub struct ModData {
    pub records: Records,
    pub choices: Choices,
    /// By data key.
    storage: HashMap<String, Storage>,
    /// The mods whose storage has been read since the sidecar asked for it.
    loaded: Vec<String>,
    /// The mods whose cache and recordings the sidecar has yet to remove, and who waits for that.
    sweeps: BTreeMap<String, Vec<mpsc::Sender<()>>>,
    /// The mods that are absent because their directory is unavailable.
    unavailable_ids: BTreeSet<String>,
    queue: WriteQueue,
    store_status: v1::StoreStatus,
    is_status_changed: bool,
    /// While the store is read-only, it is polled even with nothing to write.
    poll: Poll,
    reload: Option<Reload>,
    /// The last write has started, and the queue must stay as it is.
    is_shut_down: bool,
    /// The thread that uses the store.
    executor: Lane,
    environment: Arc<Environment>,
    mailbox: Mailbox<Self>,
}

#[derive(PartialEq, Eq)]
enum Poll {
    Off,
    Scheduled,
    Due,
}

impl ModData {
    pub fn new(saved: Saved, environment: &Arc<Environment>, mailbox: Mailbox<Self>) -> Self {
        let mut records = Records::new(saved.records);
        for key in &saved.recovered_storage {
            let _ = records.change(key, |record| record.has_storage = true);
        }
        let is_writable = saved.store_status.save_error.is_empty();
        let mut data = Self {
            records,
            choices: Choices::new(saved.load_order, saved.profiles),
            storage: HashMap::new(),
            loaded: Vec::new(),
            sweeps: saved
                .unswept
                .into_iter()
                .map(|id| (id, Vec::new()))
                .collect(),
            unavailable_ids: BTreeSet::new(),
            queue: WriteQueue::default(),
            store_status: v1::StoreStatus::default(),
            is_status_changed: false,
            poll: if is_writable { Poll::Off } else { Poll::Due },
            reload: None,
            is_shut_down: false,
            executor: Lane::new(&environment.threads, "store", Priority::Relay),
            environment: Arc::clone(environment),
            mailbox,
        };
        data.set_store_status(saved.store_status);
        data
    }

    /// Updates the records from the sidecar's list, for which `directories_id` is `None` if
    /// it is partial. Returns the records to send to the sidecar, and whether every mod
    /// that the list lacks has been uninstalled.
    pub fn apply_list(
        &mut self,
        listed: &[v1::ModInfo],
        directories_id: Option<&str>,
    ) -> (Vec<v1::ModRecord>, bool) {
        let mut outcome = self.records.apply_list(listed, directories_id);
        let pinned = publishers::pin_publishers(&mut self.records, listed, &self.choices.policy);
        outcome.new_records.extend(pinned);
        for mod_id in &outcome.id_collisions {
            let text = "starts with no data, because a mod with another name had its id; `Game/RestoreModData` gives it that mod's data";
            self.environment.log(mod_id, LogLevel::Warn, text);
        }
        for mod_id in outcome.unavailable_ids.difference(&self.unavailable_ids) {
            let text = "was not found, and a mods directory is missing or has changed; its data and grants are kept";
            self.environment.log(mod_id, LogLevel::Warn, text);
        }
        self.unavailable_ids = outcome.unavailable_ids;
        let is_complete = directories_id.is_some() && self.unavailable_ids.is_empty();
        (outcome.new_records, is_complete)
    }

    /// What a mod has stored. If that must be read first, `take_loaded` will name the mod.
    pub fn storage_of(&mut self, mod_id: &str) -> Option<BTreeMap<String, String>> {
        let key = self.records.key_of(mod_id).to_owned();
        match self.storage.get(&key) {
            Some(Storage::Loaded(storage)) => Some(storage.values().clone()),
            Some(Storage::Loading) => None,
            None if self.has_storage(&key) => {
                self.storage.insert(key.clone(), Storage::Loading);
                self.start_load(key);
                None
            }
            None => Some(BTreeMap::new()),
        }
    }

    pub fn write(
        &mut self,
        key: &str,
        request: &Request,
        write: v1::StorageWrite,
    ) -> Result<(), Refusal> {
        if !self.has_storage(key) {
            self.records
                .change(key, |record| record.has_storage = true)?;
            (self.storage).insert(key.to_owned(), Storage::Loaded(ModStorage::default()));
        }
        let Some(Storage::Loaded(storage)) = self.storage.get_mut(key) else {
            let problem = "the sidecar never asked for the mod's storage";
            return Err(Refusal::new("", problem));
        };
        let existed = storage.values().contains_key(&write.key);
        storage.write(&write)?;
        self.queue
            .push(saved::set_storage_value(key, write), existed);
        self.queue.track_write(&request.worker, request.number);
        Ok(())
    }

    pub fn remove(&mut self, key: &str) {
        self.storage.remove(key);
        self.queue.erase_prefix(saved::get_storage_prefix(key));
        self.records.remove_data(key);
    }

    /// Records that the sidecar must remove a mod's files. `waiter` is dropped when it has.
    pub fn start_sweep(&mut self, mod_id: &str, waiter: Option<mpsc::Sender<()>>) {
        self.queue.push(saved::set_unswept(mod_id, true), true);
        (self.sweeps.entry(mod_id.to_owned()).or_default()).extend(waiter);
    }

    pub fn unswept(&self) -> impl Iterator<Item = &String> {
        self.sweeps.keys()
    }

    pub fn finish_sweep(&mut self, mod_id: &str) {
        if self.sweeps.remove(mod_id).is_some() {
            self.queue.push(saved::set_unswept(mod_id, false), true);
        }
    }

    pub fn take_loaded(&mut self) -> Vec<String> {
        std::mem::take(&mut self.loaded)
    }

    /// Workers, and the last write of each that has become durable.
    pub fn take_saved(&mut self) -> Vec<(v1::WorkerId, u64)> {
        self.queue.take_durable_writes()
    }

    /// Call it before each `save`, which would otherwise write stale settings.
    pub fn take_reload(&mut self) -> Option<Reload> {
        self.reload.take()
    }

    pub fn get_store_status(&self) -> &v1::StoreStatus {
        &self.store_status
    }

    /// The receiver gets a result once every change so far is durable, or the store has
    /// failed. The store's status has been read again by then.
    pub fn outcome(&mut self) -> mpsc::Receiver<WriteResult> {
        self.queue.add_waiter()
    }

    /// Starts saving what has changed. Returns whether a record, a choice or the store's status has.
    pub fn save(&mut self, changed_settings: Option<&v1::Settings>) -> bool {
        let are_records_changed = self.queue_records();
        if let Some(settings) = changed_settings {
            self.queue.push(saved::set_settings(settings), true);
        }
        if self.queue.start_batch(self.poll == Poll::Due) {
            self.start_write();
        }
        std::mem::take(&mut self.is_status_changed) || are_records_changed
    }

    /// The last write, at shutdown.
    pub fn save_the_rest(&mut self) {
        self.is_shut_down = true;
        if self.queue.start_final_batch() {
            let (environment, write) =
                (Arc::clone(&self.environment), self.queue.create_write_job());
            self.executor.run(move || {
                if let Err(error) = write(&*environment.store) {
                    let text =
                        format!("the last changes to settings and mod storage are lost: {error}");
                    environment.log("", LogLevel::Error, text);
                }
            });
        }
    }

    fn has_storage(&self, key: &str) -> bool {
        self.records.get(key).is_some_and(|it| it.has_storage)
    }

    fn queue_records(&mut self) -> bool {
        let mut changes = self.records.take_changes();
        changes.extend(self.choices.take_changes());
        let has_changes = !changes.is_empty();
        for change in changes {
            self.queue.push(change, true);
        }
        has_changes
    }

    fn start_write(&mut self) {
        if self.poll == Poll::Due {
            self.poll = Poll::Off;
        }
        let needs_status = self.queue.has_waiters() || !self.store_status.save_error.is_empty();
        let (environment, mailbox) = (Arc::clone(&self.environment), self.mailbox.clone());
        let write = self.queue.create_write_job();
        let read_status = needs_status.then(|| self.queue.create_status_job());
        self.executor.run(move || {
            let result = write(&*environment.store);
            let status = read_status.and_then(|read| read(&*environment.store));
            mailbox.post(move |data| data.finish_write(&result, status));
        });
    }

    fn finish_write(&mut self, result: &WriteResult, status: Option<v1::StoreStatus>) {
        if self.is_shut_down {
            return;
        }
        self.queue_records();
        let external_changes = self.queue.finish(result);
        if !external_changes.is_empty() {
            let reload = self.reload.get_or_insert_default();
            reload.apply(
                external_changes,
                &mut self.records,
                &mut self.choices,
                &mut self.storage,
            );
            for mod_id in &reload.stale_ids {
                let text = "restarts with the storage that another copy of the game saved; where both changed a key, that copy's value is kept";
                self.environment.log(mod_id, LogLevel::Warn, text);
            }
        }
        let mut status = status.unwrap_or_else(|| self.store_status.clone());
        if let Err(error) = result {
            status.save_error = error.to_string();
            self.mailbox.after(WRITE_RETRY_DELAY, Self::start_write);
        } else if !status.save_error.is_empty() && self.poll == Poll::Off {
            self.poll = Poll::Scheduled;
            self.mailbox
                .after(WRITE_RETRY_DELAY, |data| data.poll = Poll::Due);
        }
        self.set_store_status(status);
    }

    fn set_store_status(&mut self, status: v1::StoreStatus) {
        let (old, environment) = (&self.store_status, &self.environment);
        if let (None, Some(recovery)) = (&old.recovery, &status.recovery) {
            let v1::StoreRecovery {
                cause,
                lost_bytes,
                lost_keys,
                copy,
            } = recovery;
            let copy = if copy.is_empty() { "none" } else { copy };
            let text = format!(
                "{cause}; every intact record was loaded; lost bytes: {lost_bytes}; lost keys: {lost_keys:?}; copy of the corrupt file: {copy}"
            );
            environment.log("", LogLevel::Error, text);
        }
        match (old.save_error.as_str(), status.save_error.as_str()) {
            ("", error) if !error.is_empty() => {
                let text = format!(
                    "settings and mod storage cannot be saved, and the game keeps trying: {error}"
                );
                environment.log("", LogLevel::Error, text);
            }
            (error, "") if !error.is_empty() => {
                environment.log(
                    "",
                    LogLevel::Info,
                    "settings and mod storage are being saved again",
                );
            }
            _ => {}
        }
        self.is_status_changed |= *old != status;
        self.store_status = status;
    }

    fn start_load(&mut self, key: String) {
        let (environment, mailbox) = (Arc::clone(&self.environment), self.mailbox.clone());
        self.executor.run(move || {
            let values = saved::read_storage(&*environment.store, &key);
            mailbox.post(|data| data.finish_load(key, values));
        });
    }

    fn finish_load(&mut self, key: String, values: Result<BTreeMap<String, String>, StoreError>) {
        let mod_id = get_mod_id(&key).to_owned();
        match values {
            // Its data was removed meanwhile.
            _ if !matches!(self.storage.get(&key), Some(Storage::Loading)) => {}
            Ok(values) => {
                (self.storage).insert(key, Storage::Loaded(ModStorage::new(values)));
                self.loaded.push(mod_id);
            }
            // A mod that started with empty storage would overwrite what it had.
            Err(error) => {
                let text = format!("waits for its storage, which cannot be read: {error}");
                self.environment.log(&mod_id, LogLevel::Error, text);
                self.mailbox
                    .after(READ_RETRY_DELAY, |data| data.start_load(key));
            }
        }
    }
}
