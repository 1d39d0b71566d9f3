//! Backup and restore.

use std::fs;

use outrigger_host::Store;
use outrigger_library::{Error, SledLibrary};

use crate::fixture::*;

#[test]
fn a_backup_restores_everything() {
    let (dir, elsewhere) = (folder(), folder());
    let (expected, file) = (fill(dir.path()), elsewhere.path().join("backup"));
    let report = open(&dir).backup(&file).unwrap();
    assert_eq!((report.originals, report.values), (10, 3));
    assert!(matches!(open(&dir).backup(&file), Err(Error::Exists(_))));

    let restored = elsewhere.path().join("library");
    assert_eq!(SledLibrary::restore(&restored, &file, false).unwrap(), None);
    assert_eq!(contents(&open(&restored)), expected);
}

#[test]
fn restoring_over_a_library_takes_consent_and_keeps_it() {
    let (dir, elsewhere) = (folder(), folder());
    let (backed_up, file) = (fill(dir.path()), elsewhere.path().join("backup"));
    let library = open(&dir);
    library.backup(&file).unwrap();
    library.write(vec![set("later", "value")]).unwrap();
    let later = contents(&library);
    let restore = |replace| SledLibrary::restore(dir.path(), &file, replace);
    assert!(matches!(restore(true), Err(Error::InUse { .. })));
    drop(library);

    assert!(matches!(restore(false), Err(Error::Occupied(_))));
    let former = restore(true).unwrap().unwrap();
    assert_eq!(contents(&open(&dir)), backed_up);
    assert_eq!(contents(&open(former)), later);
}

#[test]
fn a_bad_backup_changes_nothing() {
    let (dir, elsewhere) = (folder(), folder());
    let (expected, file) = (fill(dir.path()), elsewhere.path().join("backup"));
    open(&dir).backup(&file).unwrap();
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in [&whole[..whole.len() - 1], &flipped, &[], &[b'x'; 100]] {
        fs::write(&file, bytes).unwrap();
        let refusal = SledLibrary::restore(dir.path(), &file, true);
        assert!(matches!(refusal, Err(Error::BadBackup { .. })));
        assert_eq!(contents(&open(&dir)), expected);
    }
    fs::write(&file, whole).unwrap();
    edit(&file, |bytes| bytes[12] = 99);
    let refusal = SledLibrary::restore(dir.path(), &file, true);
    assert!(matches!(refusal, Err(Error::Newer { found: 99, .. })));
}
