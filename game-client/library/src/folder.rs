//! A library's folder, and the lock on it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use outrigger_host::DiskStore;
use outrigger_host::copies::{choose_copy_path, is_copy, list_copies};
use outrigger_host::journal::{
    Access, Journal, Kind, make_private, private_file_options, sync_folder,
};
use outrigger_proto::os::{CloseOnFork, rename};

use crate::error::{At, Error, Result};
use crate::kinds;

const JOURNALS: &str = "journals";
const NEW_JOURNALS: &str = "journals.new";
const DRAFT_JOURNALS: &str = "journals.draft";
const INDEX: &str = "index";
const ORIGINALS: &str = "originals";
const STORE: &str = "store";
const LOCK: &str = "outrigger.lock";
/// Holds the run directory of the game that has the lock.
const GAME: &str = "outrigger.game";

/// The library's folder when none is named.
pub fn default_data_dir() -> PathBuf {
    outrigger_proto::transport::default_home().join("library")
}

/// A folder that this process alone has open.
pub struct Folder {
    path: PathBuf,
    pub access: Access,
    /// A read-only folder may lack its file.
    lock: Option<CloseOnFork<File>>,
}

/// All that cannot be made again.
pub struct Journals {
    pub originals: Journal,
    pub store: Journal,
}

impl Folder {
    pub fn lock(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).at(path)?;
        fs::create_dir_all(&path).at(&path)?;
        let (access, lock_path) = (access_to(&path), path.join(LOCK));
        let lock = match access {
            Access::ReadWrite => Some(private_file_options().open(&lock_path).at(&lock_path)?),
            Access::ReadOnly => File::open(&lock_path).ok(),
        };
        let lock = lock.map(CloseOnFork::new);
        match lock.as_deref().map_or(Ok(()), File::try_lock) {
            Ok(()) => {}
            Err(TryLockError::Error(cause)) => Err(cause).at(&lock_path)?,
            Err(TryLockError::WouldBlock) => {
                let run_dir = fs::read_to_string(path.join(GAME)).ok().map(PathBuf::from);
                return Err(Error::InUse { dir: path, run_dir });
            }
        }
        let folder = Self { path, access, lock };
        if access == Access::ReadWrite {
            folder.tidy()?;
        }
        Ok(folder)
    }

    /// Removes what a killed program left, and keeps other users out.
    fn tidy(&self) -> Result<()> {
        let _ = fs::remove_file(self.path.join(GAME));
        let _ = fs::remove_file(self.draft_of_originals());
        remove_folder(&self.path.join(DRAFT_JOURNALS))?;
        let mut is_all_ours = true;
        for entry in fs::read_dir(&self.path).at(&self.path)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if [JOURNALS, NEW_JOURNALS, INDEX, LOCK].contains(&&*name) || is_copy(&name) {
                make_all_private(&entry.path());
            } else {
                is_all_ours = false;
            }
        }
        // It may be a folder that has other uses, such as the user's home.
        if is_all_ours {
            let _ = make_private(&self.path);
        }
        Ok(())
    }

    pub fn check_writable(&self) -> Result<()> {
        match self.access {
            Access::ReadWrite => Ok(()),
            Access::ReadOnly => Err(Error::ReadOnly(self.path.clone())),
        }
    }

    pub fn index(&self) -> PathBuf {
        self.path.join(INDEX)
    }

    pub fn originals(&self) -> PathBuf {
        self.path.join(JOURNALS).join(ORIGINALS)
    }

    pub fn draft_of_originals(&self) -> PathBuf {
        self.originals().with_extension("new")
    }

    pub fn store(&self) -> PathBuf {
        self.path.join(JOURNALS).join(STORE)
    }

    pub fn announce(&self, run_dir: &Path) -> Result<()> {
        if self.access == Access::ReadOnly {
            return Ok(());
        }
        let run_dir = std::path::absolute(run_dir).at(run_dir)?;
        let (draft, path) = (self.path.join("outrigger.draft"), self.path.join(GAME));
        let file = private_file_options().truncate(true).open(&draft);
        let bytes = run_dir.as_os_str().as_encoded_bytes();
        file.and_then(|mut file| file.write_all(bytes)).at(&draft)?;
        Ok(rename(&draft, &path).at(&path)?)
    }

    /// Whether a library was ever here. An index alone means that its journals were lost.
    pub fn has_library(&self) -> bool {
        self.path.join(JOURNALS).exists() || self.index().exists()
    }

    /// Creates the journals if there is no library, or finishes replacing them.
    pub fn prepare_journals(&self) -> Result<()> {
        let new = self.path.join(NEW_JOURNALS);
        if !self.path.join(JOURNALS).exists() && new.exists() {
            self.install_journals()?;
        } else if !self.has_library() {
            self.replace_journals("replaced", kinds::VERSION, |_| Ok(()))?;
        }
        Ok(())
    }

    pub fn journals(&self) -> Result<Journals> {
        self.prepare_journals()?;
        Ok(Journals {
            originals: self.open_originals()?,
            store: self.open_store_journal()?,
        })
    }

    pub fn open_store_journal(&self) -> Result<Journal> {
        Ok(Journal::open(&self.store(), DiskStore::KIND, self.access)?)
    }

    pub fn open_originals(&self) -> Result<Journal> {
        Ok(Journal::open(
            &self.originals(),
            kinds::ORIGINALS,
            self.access,
        )?)
    }

    pub fn open_store(&self) -> Result<DiskStore> {
        let read_only_reason = self.check_writable().err().map(|error| error.to_string());
        Ok(DiskStore::open_file(
            &self.path,
            &self.store(),
            read_only_reason,
        )?)
    }

    /// Has `fill` write new journals of a version, and only then moves the library that
    /// was here, if any, to a folder named for `reason`, which it returns.
    pub fn replace_journals(
        &self,
        reason: &str,
        version: u32,
        fill: impl FnOnce(&Journals) -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        self.check_writable()?;
        let draft = self.path.join(DRAFT_JOURNALS);
        create_folder(&draft)?;
        write_journals(&draft, version, fill).inspect_err(|_| drop(remove_folder(&draft)))?;
        // Under this name they are whole, so the next start can finish the move.
        let new = self.path.join(NEW_JOURNALS);
        remove_folder(&new)?;
        rename(&draft, &new).at(&new)?;
        let aside = self.set_aside(reason)?;
        self.install_journals()?;
        Ok(aside)
    }

    fn install_journals(&self) -> Result<()> {
        let journals = self.path.join(JOURNALS);
        rename(&self.path.join(NEW_JOURNALS), &journals).at(&journals)?;
        for parent in self.path.ancestors().skip(1) {
            // One that cannot be opened was not made for this library.
            let _ = sync_folder(parent);
        }
        Ok(sync_folder(&self.path).at(&self.path)?)
    }

    pub fn remove_index(&self) -> Result<()> {
        remove_folder(&self.index())
    }

    /// The former libraries that repairs and restores have left in this one.
    pub fn set_aside_folders(&self) -> Vec<PathBuf> {
        list_copies(&self.path)
    }

    fn set_aside(&self, reason: &str) -> Result<Option<PathBuf>> {
        let aside = choose_copy_path(&self.path, reason);
        for name in [INDEX, JOURNALS] {
            if self.path.join(name).exists() {
                create_folder(&aside)?;
                rename(&self.path.join(name), &aside.join(name)).at(&aside)?;
            }
        }
        Ok(aside.exists().then_some(aside))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.access == Access::ReadWrite {
            let _ = fs::remove_file(self.path.join(GAME));
        }
        // Closing would not do it while a child that is being spawned shares the file.
        let _ = self.lock.as_deref().map(File::unlock);
    }
}

/// Read-only if the folder or any file that cannot be made again is.
fn access_to(path: &Path) -> Access {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let journals = path.join(JOURNALS);
    let files = [
        path.join(LOCK),
        journals.join(ORIGINALS),
        journals.join(STORE),
    ];
    let opened = files
        .iter()
        .map(|file| File::options().write(true).open(file));
    let mut errors = opened
        .chain([tempfile::tempfile_in(path)])
        .filter_map(Result::err);
    match errors.any(|error| matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem)) {
        true => Access::ReadOnly,
        false => Access::ReadWrite,
    }
}

fn write_journals(
    folder: &Path,
    version: u32,
    fill: impl FnOnce(&Journals) -> Result<()>,
) -> Result<()> {
    let kind = Kind {
        version,
        ..kinds::ORIGINALS
    };
    let journals = Journals {
        originals: Journal::create(&folder.join(ORIGINALS), kind)?,
        store: Journal::create(&folder.join(STORE), DiskStore::KIND)?,
    };
    fill(&journals)?;
    journals.originals.seal()?;
    journals.store.seal()?;
    Ok(sync_folder(folder).at(folder)?)
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).at(path)?;
    make_all_private(path);
    Ok(())
}

/// As far as it can: some disks have no permissions, and only an owner may change them.
pub fn make_all_private(path: &Path) {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    for entry in entries.filter(|entry| entry.depth() == 0 || !entry.path_is_symlink()) {
        let _ = make_private(entry.path());
    }
}

pub fn remove_folder(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => Ok(removed.at(path)?),
    }
}
