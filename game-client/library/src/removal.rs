//! Removes charts and plays for good.

use std::fs;

use outrigger_host::journal::Journal;
use outrigger_host::{LibraryChange, forget_ratings};
use outrigger_proto::v1::RemovalReport;

use crate::catalogue::{Removed, lasting_records};
use crate::error::{Error, Result};
use crate::kinds;
use crate::library::SledLibrary;

impl SledLibrary {
    /// Removes charts, each with its plays and ratings, and plays, from the disk and from
    /// later backups. If any id is unknown, nothing is removed. No other chart or play
    /// will ever have one of these ids.
    pub fn remove(&self, chart_ids: &[u64], replay_ids: &[u64]) -> Result<RemovalReport> {
        self.folder.check_writable()?;
        if chart_ids.is_empty() && replay_ids.is_empty() {
            return Ok(RemovalReport::default());
        }
        self.upgrade()?;
        let removed = self.with_disk_alone(|disk| {
            let removed = disk.catalogue.remove(chart_ids, replay_ids)?;
            self.forget(&removed);
            Ok(removed)
        })?;
        let fewer_plays = removed.charts_with_fewer_plays.into_iter().collect();
        self.tell(LibraryChange::ChartsRemoved, removed.chart_ids.clone());
        self.tell(LibraryChange::PlaysRemoved, fewer_plays);
        self.forget_ratings(&removed.chart_ids)?;
        if self.with_disk(|disk| disk.catalogue.is_sparse())? {
            // Only room is at stake, and the next removal tries again.
            let _ = self.close_gaps();
        }
        let copies = self.folder.set_aside_folders().into_iter();
        Ok(RemovalReport {
            charts: removed.chart_ids.len() as u32,
            plays: removed.plays,
            shared_files: removed.shared_files.len() as u32,
            former_libraries: copies.map(|path| path.display().to_string()).collect(),
        })
    }

    pub(crate) fn forget_ratings(&self, chart_ids: &[u64]) -> Result<()> {
        self.with_store(|store| forget_ratings(&**store, chart_ids))?
            .map_err(Error::Store)
    }

    fn forget(&self, removed: &Removed) {
        let changed = || (removed.chart_ids.iter()).chain(&removed.charts_with_fewer_plays);
        self.chart_list.touch(changed());
        changed().for_each(|&chart_id| self.rankings.forget_chart(chart_id));
        self.forget_last_chart();
    }

    /// Writes the journal of originals anew, and so the index too.
    fn close_gaps(&self) -> Result<()> {
        let closed = self.close();
        let (former, path) = (
            self.folder.open_originals()?,
            self.folder.draft_of_originals(),
        );
        let rewrite = || {
            let draft = Journal::create(&path, kinds::ORIGINALS)?;
            lasting_records(&former).try_for_each(|record| draft.append(&record?.0.payload))?;
            draft.install(former.path())
        };
        rewrite().inspect_err(|_| drop(fs::remove_file(&path)))?;
        self.folder.remove_index()?;
        drop(closed);
        self.with_disk(|_| Ok(()))
    }
}
