//! The open catalogue of a library, and where its index is.

use std::panic::{AssertUnwindSafe, catch_unwind};

use outrigger_host::journal::Access;
use tempfile::TempDir;

use crate::catalogue::Catalogue;
use crate::error::{At, Error, Result};
use crate::folder::{Folder, create_folder};

/// The journal of originals, and an index that is up to date with it.
pub struct Disk {
    pub catalogue: Catalogue,
    /// Takes what the index of a read-only library has to write.
    _scratch: Option<TempDir>,
}

impl Disk {
    pub fn open(folder: &Folder) -> Result<Self> {
        let (originals, index) = (folder.open_originals()?, folder.index());
        if folder.access == Access::ReadOnly {
            let opened = Self::in_scratch(|to| Catalogue::open_read_only(originals, &index, to));
            return opened.map_err(|error| Error::Index(error.to_string()));
        }
        create_folder(&index)?;
        Ok(Self {
            catalogue: shielded(|| Catalogue::open(originals, folder.access, &index))?,
            _scratch: None,
        })
    }

    /// Replaces a damaged index, unless the journal is damaged too: then it
    /// may hold the last copy of something.
    pub fn open_with_new_index(folder: &Folder) -> Result<Self> {
        let originals = folder.open_originals()?;
        if folder.access == Access::ReadOnly {
            return Self::in_scratch(|index| Catalogue::open(originals, folder.access, index));
        }
        originals.verify()?;
        folder.remove_index()?;
        Self::open(folder)
    }

    fn in_scratch(open: impl FnOnce(&std::path::Path) -> Result<Catalogue>) -> Result<Self> {
        let scratch = TempDir::with_prefix("outrigger-index-").at(&std::env::temp_dir())?;
        create_folder(scratch.path())?;
        Ok(Self {
            catalogue: shielded(|| open(scratch.path()))?,
            _scratch: Some(scratch),
        })
    }
}

/// sled meets some kinds of damage with a panic.
fn shielded(open: impl FnOnce() -> Result<Catalogue>) -> Result<Catalogue> {
    catch_unwind(AssertUnwindSafe(open))
        .unwrap_or_else(|_| Err(Error::Index("it cannot be opened".to_owned())))
}
