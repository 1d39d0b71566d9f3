//! The default store, on real files.

use std::fs;
use std::path::Path;

use outrigger_host::{Change, DiskStore, Host, Store, v1};
use tempfile::TempDir;

use crate::rig::Log;

pub fn put(store: &DiskStore, key: &str, value: Option<&[u8]>) {
    let (key, value) = (key.into(), value.map(Vec::from));
    store.write(vec![Change { key, value }]).unwrap();
}

fn bytes_in(folder: &Path) -> u64 {
    let size = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().metadata().unwrap().len();
    fs::read_dir(folder).unwrap().map(size).sum()
}

#[test]
fn a_game_that_names_no_store_keeps_its_settings() {
    let home = TempDir::new().unwrap();
    let start = || {
        let builder = Host::builder()
            .attach_only()
            .run_dir(home.path().join("run"));
        let builder = builder.store_dir(home.path().join("saved"));
        builder.logger(Log::default().logger()).start().unwrap().0
    };
    let update = v1::SettingsUpdate {
        rate: Some(1.5),
        ..Default::default()
    };
    start().control().update_settings(update).unwrap();
    let store = DiskStore::open(home.path().join("saved")).unwrap();
    assert_eq!(outrigger_host::read_settings(&store).unwrap().rate, 1.5);
}

#[test]
fn the_file_follows_the_size_of_its_values_up_and_down() {
    const VALUE: usize = 900_000;
    let folder = TempDir::new().unwrap();
    let store = DiskStore::open(&folder).unwrap();
    let check = |values: usize| {
        let size = bytes_in(folder.path());
        assert!(size < (2 * values * VALUE + 4_300_000) as u64, "{size}");
    };
    for step in 0..90 {
        put(&store, &format!("{}", step % 30), Some(&vec![1; VALUE]));
        check(30.min(step + 1));
    }
    for left in (0..30).rev() {
        put(&store, &format!("{left}"), None);
        check(left);
    }
}

#[test]
fn a_purge_takes_removed_and_replaced_values_off_the_disk() {
    let folder = TempDir::new().unwrap();
    let store = DiskStore::open(&folder).unwrap();
    put(&store, "removed", Some(b"first secret"));
    put(&store, "replaced", Some(b"second secret"));
    put(&store, "removed", None);
    put(&store, "replaced", Some(b"plain"));
    let has_secret = || {
        let file = fs::read(folder.path().join("store")).unwrap();
        String::from_utf8_lossy(&file).contains("secret")
    };
    assert!(has_secret());
    store.purge().unwrap();
    assert!(!has_secret());
    put(&store, "later", Some(b"kept"));
    drop(store);
    let store = DiskStore::open(&folder).unwrap();
    assert_eq!(store.get(b"replaced").unwrap().unwrap(), b"plain");
    assert_eq!(store.get(b"later").unwrap().unwrap(), b"kept");
}

#[test]
fn copies_of_a_game_can_first_start_at_once() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| DiskStore::open(folder.path().join("new")).unwrap());
        }
    });
}

#[test]
fn a_second_copy_of_a_game_cannot_save_while_the_first_runs() {
    let folder = TempDir::new().unwrap();
    let first = DiskStore::open(&folder).unwrap();
    put(&first, "key", Some(b"value"));
    let second = DiskStore::open(&folder).unwrap();
    assert_eq!(second.get(b"key").unwrap().unwrap(), b"value");
    let refusal = second.write(Vec::new()).unwrap_err();
    assert!(refusal.0.contains("another copy of the game"), "{refusal}");
    assert!(second.purge().is_err());
}
