//! Makes a library anew from whatever is sound in its journals.

use std::path::Path;

use outrigger_host::DiskStore;
use outrigger_host::journal::salvage;
use outrigger_proto::v1::RebuildReport;

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::kinds;
use crate::library::SledLibrary;

impl SledLibrary {
    /// Checks every record and makes the index anew. Ids do not change. Damaged
    /// journals are copied without their damage, and kept in a folder of their own.
    pub fn rebuild(&self) -> Result<RebuildReport> {
        self.folder.check_writable()?;
        let mut report = RebuildReport::default();
        let closed = self.close();
        let mut store = self.store.write();
        *store = None;
        let verified = self.folder.journals().and_then(|journals| {
            journals.originals.verify()?;
            Ok(journals.store.verify()?)
        });
        match verified {
            Ok(()) => self.folder.remove_index()?,
            Err(Error::Damaged { .. }) => {
                // The version may be among what is lost.
                let version = self.folder.open_originals().map_or(1, |it| it.version());
                let aside = self.folder.replace_journals("damaged", version, |new| {
                    report.lost_bytes =
                        salvage(&self.folder.originals(), kinds::ORIGINALS, &new.originals)?
                            + salvage(&self.folder.store(), DiskStore::KIND, &new.store)?;
                    Ok(())
                })?;
                report.damaged_files = aside.map(|path| path.display().to_string());
            }
            Err(other) => return Err(other),
        }
        drop((closed, store));
        self.upgrade()?;
        let head = self.with_disk(|disk| disk.catalogue.head())?;
        Ok(RebuildReport {
            charts: head.charts,
            plays: head.plays,
            ..report
        })
    }

    /// [Rebuilds](Self::rebuild) a library that may be too damaged to open.
    pub fn rebuild_in(dir: &Path) -> Result<RebuildReport> {
        Self::unchecked(Folder::lock(dir)?).rebuild()
    }
}
