//! A file that appears under its name only once it is whole.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use outrigger_host::journal::sync_folder;
use tempfile::{NamedTempFile, TempPath};

use crate::os;

const DRAFT_PREFIX: &str = ".outrigger-backup-";

pub struct NewFile {
    pub file: File,
    /// Only on a disk that has no unnamed files.
    draft: Option<TempPath>,
}

impl NewFile {
    pub fn create(folder: &Path) -> io::Result<Self> {
        remove_abandoned_drafts(folder)?;
        if let Ok(file) = os::create_unnamed(folder) {
            return Ok(Self { file, draft: None });
        }
        let (file, draft) = NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)?.into_parts();
        // Where nothing can be locked, nothing counts as abandoned either.
        let _ = file.try_lock();
        let draft = Some(draft);
        Ok(Self { file, draft })
    }

    /// Gives it a name that is not taken, in the folder where it was made.
    pub fn finish(self, path: &Path) -> io::Result<()> {
        match self.draft {
            None => os::name_file(&self.file, path)?,
            Some(draft) => draft.persist_noclobber(path)?,
        }
        sync_folder(path.parent().unwrap_or(path))
    }
}

/// A draft's writer holds a lock on it for as long as it lives.
fn remove_abandoned_drafts(folder: &Path) -> io::Result<()> {
    folder.metadata()?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
            && entry.file_type()?.is_file()
            && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
