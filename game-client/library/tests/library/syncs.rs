//! Stands between this program and the system's `fsync` and `fdatasync`, to know what a
//! power cut would leave of a folder, and to make a sync fail.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{OsString, c_int, c_long};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

static WATCHED: Mutex<Vec<(PathBuf, Weak<Mutex<Synced>>)>> = Mutex::new(Vec::new());

/// A folder whose syncs are noted.
pub struct Watched {
    root: PathBuf,
    synced: Arc<Mutex<Synced>>,
}

/// By inode.
#[derive(Default)]
struct Synced {
    files: HashMap<u64, Vec<u8>>,
    folders: HashMap<u64, Vec<Entry>>,
    /// So that no inode's number is used twice.
    pinned: Vec<File>,
    /// How many more syncs succeed before one fails.
    allowance: Option<u32>,
}

#[derive(Clone)]
struct Entry {
    name: OsString,
    inode: u64,
    is_folder: bool,
}

/// A disk may write names before the contents that they stand for.
#[derive(Clone, Copy, Debug)]
pub enum Names {
    Synced,
    Latest,
}

#[unsafe(no_mangle)]
extern "C" fn fsync(file: c_int) -> c_int {
    sync(libc::SYS_fsync, file)
}

#[unsafe(no_mangle)]
extern "C" fn fdatasync(file: c_int) -> c_int {
    sync(libc::SYS_fdatasync, file)
}

fn sync(call: c_long, file: c_int) -> c_int {
    let handle = PathBuf::from(format!("/proc/self/fd/{file}"));
    let path = fs::read_link(&handle).unwrap_or_default();
    let watcher = (WATCHED.lock().unwrap().iter())
        .filter(|(root, _)| path.starts_with(root))
        .find_map(|(_, synced)| synced.upgrade());
    let is_sleds = path.to_string_lossy().contains("/sled-");
    let fails = watcher.is_some_and(|synced| !is_sleds && !synced.lock().unwrap().note(&handle));
    // SAFETY: these calls take any number, and fail for one that is not an open file.
    unsafe { libc::syscall(call, if fails { -1 } else { file }) as c_int }
}

impl Synced {
    /// False if this sync is to fail.
    fn note(&mut self, handle: &Path) -> bool {
        if let Some(allowance) = self.allowance {
            self.allowance = allowance.checked_sub(1);
            if allowance == 0 {
                return false;
            }
        }
        let metadata = handle.metadata().unwrap();
        self.pinned.extend(File::open(handle));
        if metadata.is_dir() {
            let entries = entries(handle);
            let files = entries
                .iter()
                .map(|entry| File::open(handle.join(&entry.name)));
            self.pinned.extend(files.flatten());
            self.folders.insert(metadata.ino(), entries);
        } else {
            self.files.insert(metadata.ino(), fs::read(handle).unwrap());
        }
        true
    }

    fn copy(&self, (folder, inode): (&Path, u64), names: Names, into: &Path) {
        let entries = match names {
            Names::Synced => self.folders.get(&inode).cloned().unwrap_or_default(),
            Names::Latest => entries(folder),
        };
        for entry in entries {
            let copy = into.join(&entry.name);
            if entry.is_folder {
                fs::create_dir(&copy).unwrap();
                self.copy((&folder.join(&entry.name), entry.inode), names, &copy);
            } else {
                let bytes = self.files.get(&entry.inode).map(Vec::as_slice);
                fs::write(copy, bytes.unwrap_or_default()).unwrap();
            }
        }
    }
}

fn entries(folder: &Path) -> Vec<Entry> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some(Entry {
            name: entry.file_name(),
            inode: metadata.ino(),
            is_folder: metadata.is_dir(),
        })
    };
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter_map(describe).collect()
}

impl Watched {
    pub fn new(root: &Path) -> Self {
        let (root, synced) = (root.canonicalize().unwrap(), Arc::default());
        let watched = (root.clone(), Arc::downgrade(&synced));
        WATCHED.lock().unwrap().push(watched);
        Self { root, synced }
    }

    /// A copy of the folder, without whatever was not synced.
    pub fn after_a_power_cut(&self, names: Names) -> tempfile::TempDir {
        let copy = crate::fixture::folder();
        let root = (&*self.root, self.root.metadata().unwrap().ino());
        self.synced.lock().unwrap().copy(root, names, copy.path());
        copy
    }

    /// Has one sync fail, after this many more.
    pub fn fail_after(&self, syncs: u32) {
        self.synced.lock().unwrap().allowance = Some(syncs);
    }
}
