//! `Game/SaveProfile`, `ApplyProfile` and `DeleteProfile`.

use std::sync::{Arc, Mutex};

use harness::{Home, Role, TIMEOUT, assert_mentions, v1};
use outrigger_host::{Change, DiskStore, Host, MemoryStore, Store, StoreError};
use serde_json::{Value, json};

use super::{get_status, list_ids, restart_game, set_enabled, set_load_order};
use crate::gameplay::{Dungeon, create_mod};

const TUNABLE: &str = r#"
settings.register({ options: [{ kind: "number", id: "level", label: "Level", min: 0, max: 9, default: 1 }] });
ctx.on("settings.changed", ({ options, resumed }) => resumed || say(options.level));"#;

/// Records the keys of each write.
#[derive(Default)]
struct RecordingStore {
    store: MemoryStore,
    writes: Mutex<Vec<Vec<String>>>,
}

impl Store for RecordingStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.get(key)
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        self.store.scan(prefix, visit)
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        let keys = changes
            .iter()
            .map(|it| String::from_utf8_lossy(&it.key).into_owned());
        self.writes.lock().unwrap().push(keys.collect());
        self.store.write(changes)
    }

    fn flush(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

fn create_home() -> Home {
    Home::new()
        .with_mod(&create_mod("a", TUNABLE))
        .with_mod(&create_mod("b", ""))
        .with_mod(&create_mod("c", ""))
}

fn set_level(dungeon: &mut Dungeon, level: u32) {
    dungeon.update_mod(json!({ "modId": "a", "options": { "level": level } }));
    assert_eq!(dungeon.next_said(), level);
}

/// Each profile's name, mods and whether it is active.
fn list_profiles(dungeon: &Dungeon) -> Value {
    let snapshot = dungeon.control().snapshot();
    let profiles = snapshot.state.profiles.iter();
    profiles
        .map(|it| json!([it.name, it.mod_ids, it.is_active]))
        .collect()
}

#[test]
fn a_profile_is_applied_in_one_write_and_restarts_only_the_mods_that_it_switches() {
    let (home, store) = (create_home(), Arc::new(RecordingStore::default()));
    let mut dungeon = Dungeon::start_with(&home, |builder| builder.store(store.clone()));
    dungeon.wait_until_ready();
    let (control, pid) = (
        dungeon.control().clone(),
        dungeon.sidecar.wait_running("a").pid,
    );
    set_enabled(&dungeon, "c", false);
    control.save_profile("Solo").unwrap();
    set_enabled(&dungeon, "b", false);
    set_enabled(&dungeon, "c", true);
    set_load_order(&dungeon, &["c"]).unwrap();
    set_level(&mut dungeon, 5);
    control.save_profile("Co-op").unwrap();
    let expected = json!([["Co-op", ["c", "a"], true], ["Solo", ["a", "b"], false]]);
    assert_eq!(list_profiles(&dungeon), expected);

    home.install(&create_mod("d", ""));
    dungeon.wait_for_state("d", v1::ModState::Running);
    control.apply_profile(" SOLO ").unwrap();
    let expected = json!([["Co-op", ["c", "a"], false], ["Solo", ["a", "b"], true]]);
    assert_eq!(list_profiles(&dungeon), expected);
    assert_eq!(list_ids(&control.snapshot()), ["a", "b", "c", "d"]);
    let is_enabled = ["b", "c", "d"].map(|id| get_status(&dungeon, id).enabled);
    assert_eq!(is_enabled, [true, false, false]);
    let writes = store.writes.lock().unwrap().clone();
    let last_write = writes.iter().rfind(|keys| keys[0] == "host/load-order");
    let expected =
        ["load-order", "mod/a", "mod/b", "mod/c", "mod/d"].map(|it| format!("host/{it}"));
    assert_eq!(last_write.unwrap(), &expected);

    assert_eq!(dungeon.next_said(), 1);
    dungeon.wait_for_state("b", v1::ModState::Running);
    dungeon.sidecar.wait_state("d", v1::ModState::Disabled);
    assert_eq!(dungeon.sidecar.mod_info("a").pid, pid);
}

#[test]
fn profiles_persist_until_they_are_deleted_and_lose_the_options_of_removed_data() {
    let home = create_home();
    let mut dungeon = Dungeon::start(&home);
    set_level(&mut dungeon, 5);
    for name in ["hard", "Hard", "spare/1"] {
        dungeon.control().save_profile(name).unwrap();
    }
    dungeon.control().delete_profile("SPARE/1").unwrap();
    set_level(&mut dungeon, 2);
    home.uninstall("c");

    let mut dungeon = restart_game(dungeon, &home);
    let control = dungeon.control().clone();
    control.apply_profile("hard").unwrap();
    assert_eq!(dungeon.next_said(), 5);
    assert_eq!(
        list_profiles(&dungeon),
        json!([["Hard", ["a", "b", "c"], true]])
    );

    let (mod_id, name) = ("a".to_owned(), None);
    (control.remove_mod_data(&v1::RemoveModDataRequest { mod_id, name })).unwrap();
    // The mod has no options now, so the profile is active only if it has none either.
    assert_eq!(list_profiles(&dungeon)[0][2], true);
}

#[test]
fn grpcurl_gets_the_cause_of_an_invalid_request() {
    let home = Home::new();
    let dungeon = Dungeon::start(&home);
    let grpcurl = dungeon.sidecar.grpcurl(Role::Game);
    let state = grpcurl
        .call("Game/SaveProfile", json!({ "name": "Vanilla" }))
        .json();
    assert_eq!(state["profiles"][0]["name"], "Vanilla");
    for index in 1..64 {
        dungeon.control().save_profile(&index.to_string()).unwrap();
    }
    for (method, name, expected) in [
        ("SaveProfile", " ", ["InvalidArgument", "name"]),
        (
            "SaveProfile",
            "a\u{1b}b",
            ["InvalidArgument", "control character"],
        ),
        ("SaveProfile", &"a".repeat(65), ["InvalidArgument", "64"]),
        (
            "SaveProfile",
            "65th",
            ["InvalidArgument", "at most 64 profiles"],
        ),
        ("ApplyProfile", "Vanila", ["NotFound", "\"Vanilla\""]),
        ("DeleteProfile", "Vanila", ["NotFound", "\"Vanilla\""]),
    ] {
        let result = grpcurl.call(&format!("Game/{method}"), json!({ "name": name }));
        assert_mentions(&result.stderr, &expected);
    }
    dungeon.control().save_profile("vanilla").unwrap();
}

#[test]
fn a_store_from_before_profiles_opens_and_a_second_copy_of_the_game_takes_them_over() {
    let home = create_home();
    let to_change = |(key, value): (&str, &[u8])| Change {
        key: key.into(),
        value: Some(value.into()),
    };
    // `ModRecord { mod_id: "b", disabled: true, name: "b" }`, in format 1.
    let record = b"\x0a\x01b\x10\x01\x42\x01b";
    let changes = [("host/format", &b"1"[..]), ("host/mod/b", record)].map(to_change);
    let store = DiskStore::open(home.path("data")).unwrap();
    store
        .write(changes.into())
        .and_then(|()| store.flush())
        .unwrap();
    drop(store);

    let first = Dungeon::start(&home);
    let second = Host::builder().attach_only().run_dir(home.path("second"));
    let (second, _game) = second.store_dir(home.path("data")).start().unwrap();
    set_load_order(&first, &["c"]).unwrap();
    first.control().save_profile("First").unwrap();
    drop(first);
    let _sidecar = home.sidecar().run_dir(home.path("second")).start();
    let is_taken_over = |it: &outrigger_host::Snapshot| {
        let is_active = |it: &v1::Profile| it.is_active && it.mod_ids == ["c", "a"];
        it.state.profiles.first().is_some_and(is_active)
    };
    assert!(second.control().wait_for(TIMEOUT, is_taken_over).is_some());
}
