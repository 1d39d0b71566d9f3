//! A second copy of the game takes the store over once the first has exited.

use outrigger_host::{Change, DiskStore, Store, read_settings};
use tempfile::TempDir;

use crate::recovery::{get_status, start_host};
use crate::rig::*;
use crate::storage::{wait_until_saved, write};
use crate::store::put;

fn to_pairs<const N: usize>(pairs: [(&str, &str); N]) -> Vec<(String, String)> {
    pairs
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into()
}

#[test]
fn a_write_from_a_stale_value_is_refused() {
    let directory = TempDir::new().unwrap();
    let first = DiskStore::open(&directory).unwrap();
    put(&first, "shared", Some(b"old"));
    let second = DiskStore::open(&directory).unwrap();
    put(&first, "shared", Some(b"new"));
    drop(first);
    put(&second, "own", Some(b"value"));
    assert_eq!(second.get(b"shared").unwrap().unwrap(), b"new");
    let previous = vec![Change {
        key: "shared".into(),
        value: Some("old".into()),
    }];
    assert!(second.write(previous.clone()).is_err());
    assert_eq!(second.take_external_changes(b""), previous);
    put(&second, "shared", None);
}

#[test]
fn both_copies_changes_are_kept_and_the_first_wins_a_conflict() {
    let directory = TempDir::new().unwrap();
    let mut first = start_host(directory.path());
    first.commit("a", 1, vec![write("both", Some("0"))]);
    wait_until_saved(&mut first, 1);
    let mut second = start_host(directory.path());
    assert!(
        get_status(&second.sync())
            .save_error
            .contains("another copy")
    );
    assert_eq!(second.storage("a").len(), 1);

    second.commit(
        "a",
        1,
        vec![write("both", Some("2")), write("second", Some("2"))],
    );
    second.set(json!({ "language": "fr" })).unwrap_err();
    second.control.update_mod(enable("a", false)).unwrap_err();
    first.call("a", 2, write("both", Some("1")));
    first.call("a", 3, write("first", Some("1")));
    wait_until_saved(&mut first, 3);
    first.set(json!({ "theme": "dark" })).unwrap();
    first.control.update_mod(grant_stage("a", true)).unwrap();
    drop(first);

    second.expect(|it| (*it == FromGame::DataRemoved("a".to_owned())).then_some(()));
    second.until(|snapshot| get_status(snapshot).save_error.is_empty());
    second.set(json!({ "playerName": "Ada" })).unwrap();
    let check = |mut rig: Rig| {
        let expected = to_pairs([("both", "1"), ("first", "1"), ("second", "2")]);
        assert_eq!(rig.storage("a"), expected);
        let state = rig.sync().state.clone();
        let settings = state.settings.as_ref().unwrap();
        assert_eq!(
            [&settings.language, &settings.theme, &settings.player_name],
            ["fr", "dark", "Ada"]
        );
        assert_eq!(
            (state.mods[0].enabled, state.mods[0].permissions["stage"]),
            (false, true)
        );
    };
    check(second);
    check(start_host(directory.path()));
}

#[test]
fn an_idle_copy_notices_that_it_is_alone() {
    let directory = TempDir::new().unwrap();
    let first = start_host(directory.path());
    first.set(json!({ "theme": "light" })).unwrap();
    let second = start_host(directory.path());
    first.set(json!({ "theme": "dark" })).unwrap();
    drop(first);
    let snapshot = second.until(|snapshot| get_status(snapshot).save_error.is_empty());
    assert_eq!(snapshot.state.settings.as_ref().unwrap().theme, "dark");
}

#[test]
fn the_write_at_shutdown_merges_too() {
    let directory = TempDir::new().unwrap();
    let (first, second) = (start_host(directory.path()), start_host(directory.path()));
    second.set(json!({ "language": "fr" })).unwrap_err();
    first.set(json!({ "theme": "dark" })).unwrap();
    drop(first);
    drop(second);
    let settings = read_settings(&DiskStore::open(&directory).unwrap()).unwrap();
    assert_eq!([settings.language, settings.theme], ["fr", "dark"]);
}

#[test]
fn a_store_that_a_newer_release_has_upgraded_is_not_written() {
    let directory = TempDir::new().unwrap();
    let newer = DiskStore::open(&directory).unwrap();
    let second = start_host(directory.path());
    put(&newer, "host/format", Some(b"2"));
    drop(newer);
    second.until(|snapshot| get_status(snapshot).save_error.contains("format 2"));
    drop(second);
    let store = DiskStore::open(&directory).unwrap();
    assert_eq!(store.get(b"host/mod/a").unwrap(), None);
}
