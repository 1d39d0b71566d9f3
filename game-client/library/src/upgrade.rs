//! Brings a library of an earlier version up to date.

use std::collections::HashSet;

use outrigger_host::journal::{Access, Journal};

use crate::catalogue::{PACKED_FILE, digest};
use crate::error::Result;
use crate::folder::remove_folder;
use crate::kinds;
use crate::library::SledLibrary;

impl SledLibrary {
    /// Reads every file again, and forgets the ratings of the charts that then differ.
    /// The version is raised last, so whatever interrupts this has it done again.
    pub(crate) fn upgrade(&self) -> Result<()> {
        let _upgrading = self.upgrading.lock();
        let version = self.with_originals(|originals| Ok(originals.version()))?;
        if version == kinds::VERSION || self.folder.access == Access::ReadOnly {
            return Ok(());
        }
        let closed = self.close();
        self.folder.open_originals()?.verify()?;
        let unchanged = self.former_readings();
        self.folder.remove_index()?;
        drop(closed);
        let changed = self.with_disk(|disk| {
            let mut changed = Vec::new();
            for row in disk.catalogue.chart_rows()? {
                if !unchanged.contains(&digest(&disk.catalogue.packed_chart(&row)?)) {
                    changed.push(row.info.chart_id);
                }
            }
            Ok(changed)
        })?;
        self.forget_ratings(&changed)?;
        // Version 1 kept a damaged index, with all that had leaked into it.
        for aside in self.folder.set_aside_folders() {
            if !aside.join("journals").exists() {
                remove_folder(&aside)?;
            }
        }
        let _closed = self.close();
        Ok(self.folder.open_originals()?.stamp(kinds::VERSION)?)
    }

    /// The digest of each packed form that the earlier version made, if they are still there.
    fn former_readings(&self) -> HashSet<u128> {
        let path = self.folder.index().join(PACKED_FILE);
        match Journal::open(&path, kinds::PACKED, Access::ReadOnly) {
            Ok(packed) if packed.version() < kinds::VERSION => {
                let records = packed.records().flatten();
                records.map(|record| digest(&record.payload)).collect()
            }
            _ => HashSet::new(),
        }
    }
}
