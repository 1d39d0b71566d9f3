//! Which mod gets which data, and when grants end.

use std::sync::Arc;

use outrigger_host::{Change, Store};
use prost::Message;

use crate::rig::*;
use crate::storage::{wait_until_saved, write};

/// "Diary" has stored a value and may draw.
fn trusted_diary() -> Rig {
    let mut rig = Rig::new(&[]);
    rig.list(vec![installed("first")]);
    rig.commit("a", 1, vec![write("secret", Some("1")), dot()]);
    wait_until_saved(&mut rig, 1);
    rig.control.update_mod(grant_stage("a", true)).unwrap();
    assert_eq!(rig.sync().stage.len(), 1);
    rig
}

fn installed(installation: &str) -> v1::ModInfo {
    v1::ModInfo {
        installation: installation.to_owned(),
        ..named("a", "Diary")
    }
}

fn installed_as(name: &str, installation: &str, version: &str) -> v1::ModInfo {
    v1::ModInfo {
        name: name.to_owned(),
        version: version.to_owned(),
        ..installed(installation)
    }
}

fn get_left_names(rig: &mut Rig) -> Vec<String> {
    let left_data = rig.sync().state.left_data.clone();
    left_data.into_iter().map(|left| left.name).collect()
}

/// A new game on what the old one saved, whose first list is `mods`.
fn restarted(rig: Rig, mods: Vec<v1::ModInfo>) -> Rig {
    let disk = Arc::clone(&rig.disk);
    drop(rig);
    Rig::listing(mods, disk, |builder| builder)
}

fn may_draw(rig: &mut Rig) -> bool {
    rig.sync().state.mods[0].permissions.get("stage") == Some(&true)
}

#[test]
fn a_mod_that_returns_gets_its_storage_and_no_grant() {
    let mut rig = trusted_diary();
    rig.list(vec![]);
    assert_eq!(rig.sync().state.left_data[0].name, "Diary");
    rig.list(vec![installed("first")]);
    assert!(rig.commit("a", 2, vec![dot()]).stage.is_empty());
    assert_eq!(rig.storage("a").len(), 1);
    assert_eq!(rig.sync().state.left_data, []);
}

#[test]
fn grants_last_over_a_restart_but_not_over_an_uninstall_while_the_game_was_off() {
    let mut rig = restarted(trusted_diary(), vec![installed("first")]);
    assert!(may_draw(&mut rig));
    assert!(!may_draw(&mut restarted(rig, vec![installed("second")])));
    let without = restarted(trusted_diary(), vec![]);
    assert!(!may_draw(&mut restarted(without, vec![installed("first")])));
}

#[test]
fn a_broken_manifest_or_a_modders_own_folder_uninstalls_nothing() {
    let mut rig = trusted_diary();
    rig.list(vec![v1::ModInfo {
        name: "a".to_owned(),
        ..info("a")
    }]);
    rig.say(ToGame::Mods(v1::ModList {
        is_partial: true,
        ..Default::default()
    }));
    rig.list(vec![installed("first")]);
    assert!(may_draw(&mut rig));
    assert_eq!(rig.storage("a").len(), 1);
}

#[test]
fn another_name_starts_empty_and_each_keeps_its_own_data() {
    let mut rig = trusted_diary();
    rig.list(vec![installed_as("Thief", "second", "")]);
    assert_eq!(rig.storage("a"), []);
    rig.log.find("Game/RestoreModData");
    let now = rig.commit("a", 2, vec![dot(), write("own", Some("2"))]);
    assert!(now.stage.is_empty());
    assert_eq!(now.state.left_data[0].name, "Diary");

    let mut rig = restarted(rig, vec![installed_as("Thief", "second", "")]);
    assert_eq!(rig.storage("a"), [("own".into(), "2".into())]);
    rig.list(vec![installed("first")]);
    assert_eq!(rig.storage("a"), [("secret".into(), "1".into())]);
    assert!(!may_draw(&mut rig));
}

#[test]
fn data_that_was_stored_without_a_name_goes_to_the_installed_mod() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![write("k", Some("1"))]);
    let mut rig = restarted(rig, vec![named("a", "Diary")]);
    assert_eq!(rig.hello.records[0].name, "");
    assert_eq!(rig.storage("a").len(), 1);
    rig.list(vec![]);
    rig.list(vec![named("a", "Thief")]);
    assert_eq!(rig.storage("a"), []);
}

#[test]
fn a_mod_that_is_renamed_in_place_keeps_its_data_and_grants() {
    let mut rig = trusted_diary();
    rig.heard();
    rig.list(vec![installed_as("Journal", "first", "")]);
    let record = rig.expect(|message| match message {
        FromGame::Record(record) => Some(record.clone()),
        _ => None,
    });
    assert!(
        record.has_storage,
        "the sidecar discards its record on a rename"
    );
    let mut rig = restarted(rig, vec![installed_as("Log", "first", "")]);
    assert_eq!(rig.storage("a").len(), 1);
    assert!(may_draw(&mut rig));
    assert_eq!(get_left_names(&mut rig), [""; 0]);
}

#[test]
fn a_mod_is_identified_before_it_has_been_bundled() {
    let mut rig = trusted_diary();
    rig.list(vec![v1::ModInfo {
        fingerprint: String::new(),
        ..installed_as("Thief", "second", "1.0.0")
    }]);
    assert_eq!(rig.storage("a"), []);
}

#[test]
fn a_replaced_directory_is_an_update_if_the_version_is_newer() {
    for (version, expected_count) in [("1.10.0", 1), ("1.9.0", 0), ("0.1.0", 0)] {
        let rig = restarted(
            trusted_diary(),
            vec![installed_as("Diary", "first", "1.9.0")],
        );
        let mut rig = restarted(rig, vec![installed_as("Journal", "second", version)]);
        assert_eq!(rig.storage("a").len(), expected_count, "{version}");
        assert!(!may_draw(&mut rig));
    }
}

#[test]
fn a_mod_that_returns_is_recognized_by_any_of_its_names_in_any_case() {
    let translated = v1::ModInfo {
        names: [("en".to_owned(), "Diary".to_owned())].into(),
        ..installed_as("Carnet", "second", "")
    };
    for returning in [translated, installed_as("DIARY", "second", "")] {
        let mut rig = trusted_diary();
        rig.list(vec![installed_as("Journal", "first", "")]);
        rig.list(vec![]);
        rig.list(vec![returning]);
        assert_eq!(rig.storage("a").len(), 1);
    }
}

#[test]
fn grants_survive_a_list_from_other_directories() {
    let list = |rig: &Rig, directories_id: &str, mods| {
        rig.say(ToGame::Mods(v1::ModList {
            mods,
            directories_id: directories_id.to_owned(),
            ..Default::default()
        }));
    };
    let mut rig = trusted_diary();
    for (directories_id, is_granted) in [("unmounted", true), ("mounted", false)] {
        list(&rig, "mounted", vec![installed("first")]);
        list(&rig, directories_id, vec![]);
        list(&rig, "mounted", vec![installed("first")]);
        assert_eq!(may_draw(&mut rig), is_granted);
    }
    rig.log.find("its data and grants are kept");
}

/// The records that the first release left after "Diary" was renamed to "Journal".
fn create_stranded_store() -> Arc<Disk> {
    let disk = Arc::<Disk>::default();
    for (key, name) in [("a", "Diary"), ("a~2", "Journal")] {
        let record = v1::ModRecord {
            mod_id: "a".to_owned(),
            name: name.to_owned(),
            data_key: if key == "a" { "" } else { key }.to_owned(),
            installation: "first".to_owned(),
            has_storage: true,
            permissions: (key != "a")
                .then(|| ("stage".to_owned(), true))
                .into_iter()
                .collect(),
            ..Default::default()
        };
        let changes = [
            (format!("host/mod/{key}"), record.encode_to_vec()),
            (format!("host/storage/{key}/{name}"), b"1".to_vec()),
        ];
        let changes = changes.map(|(key, value)| Change {
            key: key.into(),
            value: Some(value),
        });
        disk.write(changes.into()).unwrap();
    }
    disk
}

fn create_restore_request(name: Option<&str>) -> v1::RestoreModDataRequest {
    v1::RestoreModDataRequest {
        mod_id: "a".to_owned(),
        name: name.map(str::to_owned),
    }
}

#[test]
fn restoring_stranded_data_overwrites_nothing_and_can_be_undone() {
    let journal = || vec![installed_as("Journal", "first", "")];
    let mut rig = Rig::listing(journal(), create_stranded_store(), |builder| builder);
    assert_eq!(rig.storage("a")[0].0, "Journal");
    let error = (rig.control).restore_mod_data(&create_restore_request(Some("Dairy")));
    assert!(error.unwrap_err().to_string().contains("Diary"));

    for (left_name, expected_key) in [("Diary", "Diary"), ("Journal (2)", "Journal")] {
        assert_eq!(get_left_names(&mut rig), [left_name]);
        rig.control
            .restore_mod_data(&create_restore_request(None))
            .unwrap();
        rig.expect(|it| (*it == FromGame::DataRemoved("a".to_owned())).then_some(()));
        assert_eq!(rig.storage("a"), [(expected_key.into(), "1".into())]);
        rig = restarted(rig, journal());
        assert_eq!(rig.storage("a"), [(expected_key.into(), "1".into())]);
        assert!(may_draw(&mut rig));
    }
}

#[test]
fn stranded_data_is_restored_with_no_host_running() {
    let disk = create_stranded_store();
    outrigger_host::restore_mod_data(&*disk, &create_restore_request(Some("Diary"))).unwrap();
    let mut rig = Rig::listing(vec![installed_as("Journal", "first", "")], disk, |it| it);
    assert_eq!(rig.storage("a")[0].0, "Diary");
    assert_eq!(get_left_names(&mut rig), ["Journal (2)"]);
}
