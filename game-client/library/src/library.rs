//! The library as a game holds it.

use std::path::Path;
use std::sync::Arc;

use outrigger_host::journal::Journal;
use outrigger_host::{DiskStore, LibraryChange};
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};

use crate::catalogue::{Added, COMMIT_FILES, Prepared};
use crate::charts::{ChartList, LastDifficulty};
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::judging::LastScorer;
use crate::kinds;
use crate::ranking::Rankings;

type Listener = Box<dyn Fn(LibraryChange) + Send + Sync>;

/// A game's [`Library`](outrigger_host::Library) and [`Store`](outrigger_host::Store)
/// in one folder. Its methods block, so keep them off the game thread.
pub struct SledLibrary {
    disk: RwLock<Slot>,
    pub(crate) store: RwLock<Option<Arc<DiskStore>>>,
    pub(crate) chart_list: ChartList,
    pub(crate) difficulty: LastDifficulty,
    pub(crate) scorer: LastScorer,
    pub(crate) rankings: Rankings,
    pub(crate) listeners: Mutex<Vec<Listener>>,
    pub(crate) upgrading: Mutex<()>,
    // Last, so that the lock outlives the files.
    pub(crate) folder: Folder,
}

#[derive(Default)]
pub(crate) struct Slot {
    pub disk: Option<Disk>,
    /// Counts openings, so that threads that meet one fault repair it once.
    opening: u64,
}

impl SledLibrary {
    /// Opens the library in `dir`, or makes one there. It checks the journals'
    /// headers, and leaves the rest to the first call that needs it. A library of
    /// an earlier version has every file read again first, which takes as long as an import.
    ///
    /// A corrupt store is repaired when it is first used, as [`DiskStore::open`] does it.
    pub fn open(dir: impl AsRef<Path>) -> Result<Arc<Self>> {
        Self::open_locked(Folder::lock(dir.as_ref())?)
    }

    /// As [`open`](Self::open), but fails if the store is corrupt. It suits a command,
    /// which has no `state` in which to show the player what a repair lost.
    pub fn open_without_repair(dir: impl AsRef<Path>) -> Result<Arc<Self>> {
        let folder = Folder::lock(dir.as_ref())?;
        folder.journals()?.store.verify()?;
        Self::open_locked(folder)
    }

    fn open_locked(folder: Folder) -> Result<Arc<Self>> {
        folder.prepare_journals()?;
        let version = folder.open_originals()?.version();
        let library = Self::unchecked(folder);
        if library.folder.open_store_journal().is_err() {
            library.with_store(|_| ())?;
        }
        if version < kinds::VERSION {
            match library.upgrade() {
                // A full disk must not stand in the way of a backup.
                Ok(()) | Err(Error::DiskFull(_) | Error::Sled(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Arc::new(library))
    }

    pub(crate) fn unchecked(folder: Folder) -> Self {
        Self {
            disk: RwLock::default(),
            store: RwLock::default(),
            chart_list: ChartList::default(),
            difficulty: LastDifficulty::default(),
            scorer: LastScorer::default(),
            rankings: Rankings::default(),
            listeners: Mutex::default(),
            upgrading: Mutex::default(),
            folder,
        }
    }

    /// Records that this game serves [`grpc_service`](Self::grpc_service) in
    /// `run_dir`. A program that finds the library [in use](Error::InUse) learns that.
    pub fn announce(&self, run_dir: &Path) -> Result<()> {
        match self.folder.announce(run_dir) {
            // The game can run without it.
            Err(Error::DiskFull(_)) => Ok(()),
            result => result,
        }
    }

    /// Runs `work`, which must not call this again. If it meets a damaged
    /// index, that is made anew and `work` runs a second time.
    pub(crate) fn with_disk<T>(&self, mut work: impl FnMut(&Disk) -> Result<T>) -> Result<T> {
        let mut repaired = false;
        loop {
            let slot = self.disk.read();
            let (outcome, opening) = (slot.disk.as_ref().map(&mut work), slot.opening);
            drop(slot);
            match outcome {
                None => self.reopen(opening, |folder| match Disk::open(folder) {
                    Err(Error::Index(_)) => Disk::open_with_new_index(folder),
                    opened => opened,
                })?,
                Some(Err(Error::Index(_))) if !repaired => {
                    repaired = true;
                    self.reopen(opening, Disk::open_with_new_index)?;
                }
                Some(Err(error @ Error::Sled(_))) => {
                    // After one failed write sled refuses everything until it is reopened.
                    drop(self.close());
                    return Err(error);
                }
                Some(outcome) => return outcome,
            }
        }
    }

    /// Runs `work` while nothing else reads or writes charts and plays.
    pub(crate) fn with_disk_alone<T>(
        &self,
        work: impl FnOnce(&mut Disk) -> Result<T>,
    ) -> Result<T> {
        loop {
            self.with_disk(|_| Ok(()))?;
            let mut slot = self.disk.write();
            if let Some(disk) = &mut slot.disk {
                return work(disk).inspect_err(|error| {
                    if !matches!(error, Error::UnknownChart(_) | Error::UnknownReplay(_)) {
                        // The next opening finishes what was left half done.
                        self.empty(&mut slot);
                    }
                });
            }
        }
    }

    /// Runs `work` on the journal of originals. It opens no index, so it works
    /// when the disk has no room for one.
    pub(crate) fn with_originals<T>(&self, work: impl FnOnce(&Journal) -> Result<T>) -> Result<T> {
        let slot = self.disk.read();
        match &slot.disk {
            Some(disk) => work(&disk.catalogue.originals),
            None => work(&self.folder.open_originals()?),
        }
    }

    fn reopen(&self, opening: u64, open: impl FnOnce(&Folder) -> Result<Disk>) -> Result<()> {
        let mut slot = self.disk.write();
        if slot.opening == opening {
            self.empty(&mut slot);
            slot.disk = Some(open(&self.folder)?);
        }
        Ok(())
    }

    /// Closes the files. No call can open them while the guard lives.
    pub(crate) fn close(&self) -> RwLockWriteGuard<'_, Slot> {
        let mut slot = self.disk.write();
        self.empty(&mut slot);
        slot
    }

    fn empty(&self, slot: &mut Slot) {
        slot.disk = None;
        slot.opening += 1;
        self.chart_list.forget();
        self.rankings.forget();
        self.forget_last_chart();
    }

    pub(crate) fn forget_last_chart(&self) {
        *self.difficulty.lock() = None;
        *self.scorer.lock() = None;
    }

    /// Stores files durably, then tells the listeners, even of the part that a failure leaves.
    pub(crate) fn add(&self, files: &mut [Prepared]) -> Result<Added> {
        self.folder.check_writable()?;
        let mut added = Added::default();
        let outcome = files.chunks_mut(COMMIT_FILES).try_for_each(|part| {
            added.extend(self.with_disk(|disk| disk.catalogue.add(part))?);
            Ok(())
        });
        let played: Vec<u64> = added.charts_with_new_plays.iter().copied().collect();
        self.chart_list
            .touch(added.new_charts.iter().chain(&played));
        self.tell(LibraryChange::ChartsAdded, added.new_charts.clone());
        self.tell(LibraryChange::PlaysAdded, played);
        outcome.map(|()| added)
    }

    pub(crate) fn tell(&self, change: fn(Vec<u64>) -> LibraryChange, chart_ids: Vec<u64>) {
        if !chart_ids.is_empty() {
            let listeners = self.listeners.lock();
            listeners
                .iter()
                .for_each(|listener| listener(change(chart_ids.clone())));
        }
    }
}
