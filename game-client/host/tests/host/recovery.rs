//! The game starts whatever state its store is in.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use outrigger_host::{DiskStore, Store};
use tempfile::TempDir;

use crate::rig::*;
use crate::storage::{wait_until_saved, write};
use crate::store::put;

const KEYS: [&str; 3] = ["first", "second", "third"];
const HEADER_BYTES: usize = 40;

/// Starts a host with the mod "a" on the store in `directory`.
pub fn start_host(directory: &Path) -> Rig {
    let store = Arc::new(DiskStore::open(directory).unwrap());
    Rig::listing(vec![named("a", "A")], Arc::default(), |it| it.store(store))
}

pub fn get_status(snapshot: &Snapshot) -> &v1::StoreStatus {
    snapshot.state.store.as_ref().unwrap()
}

/// A store's file with one record for each of `KEYS`, and the offset at which each ends.
fn create_file() -> (Vec<u8>, [usize; 3]) {
    let directory = TempDir::new().unwrap();
    let (store, path) = (
        DiskStore::open(&directory).unwrap(),
        directory.path().join("store"),
    );
    let ends = KEYS.map(|key| {
        put(&store, key, Some(b"value"));
        path.metadata().unwrap().len() as usize
    });
    drop(store);
    (fs::read(path).unwrap(), ends)
}

/// Opens a store on corrupt `bytes`, and checks which of `KEYS` it has, then and later.
fn check_recovery(bytes: &[u8], expected: [bool; 3]) -> v1::StoreRecovery {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("store"), bytes).unwrap();
    let find_keys =
        |store: &DiskStore| KEYS.map(|key| store.get(key.as_bytes()).unwrap().is_some());
    let store = DiskStore::open(&directory).unwrap();
    let recovery = store.get_status().recovery.unwrap();
    assert_eq!(find_keys(&store), expected, "{recovery:?}");
    assert_eq!(fs::read(&recovery.copy).unwrap(), bytes);
    put(&store, "later", Some(b"value"));
    drop(store);
    let store = DiskStore::open(&directory).unwrap();
    assert_eq!(
        (find_keys(&store), store.get_status().recovery),
        (expected, None)
    );
    recovery
}

#[test]
fn a_flipped_bit_in_any_byte_loses_only_its_record() {
    let (file, ends) = create_file();
    for offset in 0..file.len() {
        let mut bytes = file.clone();
        bytes[offset] ^= 1 << (offset % 8);
        let lost_index =
            (offset >= HEADER_BYTES).then(|| ends.partition_point(|&end| end <= offset));
        let recovery = check_recovery(&bytes, [0, 1, 2].map(|index| Some(index) != lost_index));
        assert_eq!(recovery.lost_bytes > 0, lost_index.is_some());
        if let Some(index) = ends.iter().position(|&end| end == offset + 1) {
            assert_eq!(recovery.lost_keys, [KEYS[index]]);
        }
    }
}

#[test]
fn a_truncated_file_keeps_the_records_before_the_cut() {
    let (file, ends) = create_file();
    for length in (0..file.len()).step_by(3).chain([ends[0], ends[1]]) {
        check_recovery(&file[..length], ends.map(|end| end <= length));
    }
}

#[test]
fn a_store_from_a_newer_release_is_refused_and_unchanged() {
    // Version 3 differs from 1 by one bit, and is told from corruption by its checksum.
    for version in [2, 3] {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("store");
        let kind = outrigger_host::journal::Kind {
            version,
            ..DiskStore::KIND
        };
        outrigger_host::journal::Journal::create(&path, kind).unwrap();
        let before = fs::read(&path).unwrap();
        let error = DiskStore::open(&directory).unwrap_err();
        assert!(
            error.0.contains(&format!("format version {version}")),
            "{error}"
        );
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn storage_is_found_when_its_mods_record_is_lost() {
    let directory = TempDir::new().unwrap();
    let store = DiskStore::open(&directory).unwrap();
    put(&store, "host/mod/a", Some(b"\x0a\x01a\x38\x01"));
    put(&store, "host/storage/a/k", Some(b"1"));
    drop(store);
    let path = directory.path().join("store");
    let mut bytes = fs::read(&path).unwrap();
    bytes[HEADER_BYTES + 9] ^= 1;
    fs::write(&path, bytes).unwrap();

    let mut rig = start_host(directory.path());
    assert_eq!(rig.storage("a"), [("k".into(), "1".into())]);
    let status = get_status(&rig.sync()).clone();
    assert_eq!(status.recovery.unwrap().lost_keys, ["host/mod/a"]);
    assert!(Path::new(&status.copies[0]).ends_with("damaged-1"));
    rig.control.delete_data_copies().unwrap();
    assert_eq!(get_status(&rig.control.snapshot()).copies, [""; 0]);
    assert!(!directory.path().join("damaged-1").exists());
    drop(rig);
    assert_eq!(start_host(directory.path()).storage("a").len(), 1);
}

#[test]
fn saving_resumes_when_the_directory_becomes_writable() {
    let directory = TempDir::new().unwrap();
    let mut rig = start_host(directory.path());
    rig.commit("a", 1, vec![write("old", Some("1"))]);
    wait_until_saved(&mut rig, 1);
    drop(rig);
    // Unlike a permission, this also stops root from opening the file for writing.
    let lock_path = directory.path().join("store.lock");
    fs::remove_file(&lock_path).unwrap();
    fs::create_dir(&lock_path).unwrap();

    let mut rig = start_host(directory.path());
    assert!(get_status(&rig.sync()).save_error.contains("store.lock"));
    assert_eq!(rig.storage("a").len(), 1);
    rig.commit("a", 1, vec![write("new", Some("2"))]);
    fs::remove_dir(&lock_path).unwrap();
    wait_until_saved(&mut rig, 1);
    rig.until(|snapshot| get_status(snapshot).save_error.is_empty());
    drop(rig);
    assert_eq!(start_host(directory.path()).storage("a").len(), 2);
}
