//! Other users of the machine can read nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use outrigger_host::{DiskStore, Store};
use outrigger_library::SledLibrary;
use walkdir::WalkDir;

use crate::fixture::*;

fn all_in(dir: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(dir)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
}

fn open_to_others(dir: &Path) -> Vec<PathBuf> {
    let is_open = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o077 != 0;
    all_in(dir).filter(is_open).collect()
}

fn share(dir: &Path) {
    all_in(dir).for_each(|path| fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap());
}

#[test]
fn new_and_old_files_are_private() {
    let home = folder();
    let (dir, backup) = (home.path().join("library"), home.path().join("backup"));
    fill(&dir);
    let library = open(&dir);
    library.announce(home.path()).unwrap();
    library.backup(&backup).unwrap();
    library.remove(&[1], &[]).unwrap();
    library.purge().unwrap();
    assert_eq!(open_to_others(&dir), [""; 0].map(PathBuf::from));
    drop(library);
    SledLibrary::restore(&dir, &backup, true).unwrap();
    let store = home.path().join("store");
    DiskStore::open(&store).unwrap().purge().unwrap();
    assert!(
        [&dir, &backup, &store]
            .iter()
            .all(|path| open_to_others(path).is_empty())
    );

    share(&dir);
    drop(open(&dir));
    assert_eq!(open_to_others(&dir), [""; 0].map(PathBuf::from));
}

#[test]
fn a_folder_with_other_uses_keeps_its_permissions() {
    let dir = folder();
    let other = dir.path().join("notes.txt");
    fs::write(&other, "for everyone").unwrap();
    share(dir.path());
    fill(dir.path());
    assert_eq!(open_to_others(dir.path()), [dir.path(), &other]);
}
