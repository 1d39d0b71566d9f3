//! Removing a mod's data leaves none of it, and all of everybody else's.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use outrigger_host::check::Declarations;
use outrigger_host::{DataOwner, Error, Extension};

use crate::rig::*;
use crate::storage::write;

#[derive(Default)]
struct Ledger(Mutex<BTreeSet<String>>);

impl Extension for Ledger {
    fn introduce(&self, owner: &DataOwner) {
        self.0.lock().unwrap().insert(owner.key.clone());
    }
    fn commit(&self, _: &v1::WorkerId, _: &Arc<Declarations>, _: Vec<v1::call::Call>) {}
    fn call(&self, _: &v1::WorkerId, _: v1::call::Call) -> Result<(), String> {
        Ok(())
    }
    fn withdraw(&self, _: &str) {}
    fn data_keys(&self) -> Vec<String> {
        self.0.lock().unwrap().iter().cloned().collect()
    }
    fn remove_data(&self, key: &str) -> Result<(), String> {
        self.0.lock().unwrap().remove(key);
        Ok(())
    }
}

fn request(mod_id: &str, name: Option<&str>) -> v1::RemoveModDataRequest {
    v1::RemoveModDataRequest {
        mod_id: mod_id.to_owned(),
        name: name.map(str::to_owned),
    }
}

/// Plays the sidecar's part.
fn remove(rig: &mut Rig, mod_id: &str) {
    let (control, request) = (rig.control.clone(), request(mod_id, None));
    let removing = std::thread::spawn(move || control.remove_mod_data(&request));
    rig.expect(|it| (*it == FromGame::DataRemoved(mod_id.to_owned())).then_some(()));
    rig.say(ToGame::DataRemoved(mod_id.to_owned()));
    removing.join().unwrap().unwrap();
}

/// Mods "a" and "ab", each with a stored value, a backfilled rating and a line in the ledger.
fn two_mods() -> (Rig, Arc<Ledger>) {
    let ledger = Arc::<Ledger>::default();
    let mods = vec![named("a", "A"), named("ab", "B")];
    let mut rig = Rig::listing(mods, Arc::default(), |it| it.extension(ledger.clone()));
    for mod_id in ["a", "ab"] {
        let columns = json!([{ "id": "level", "label": "Level" }]);
        let rating = json!({ "id": "r", "name": "R", "columns": columns });
        let calls = vec![
            call("ratings.register", rating),
            call("ratings.backfill", json!({ "id": "r" })),
            write("k", Some("1")),
        ];
        rig.commit(mod_id, 1, calls);
        eventually(|| rig.disk.count(&format!("host/rating/{mod_id}/")) > 1);
    }
    (rig, ledger)
}

#[test]
fn an_installed_mod_loses_its_data_and_its_quarantine() {
    let (mut rig, ledger) = two_mods();
    let mut quarantined = named("a", "A");
    quarantined.set_state(v1::ModState::Quarantined);
    rig.list(vec![quarantined, named("ab", "B")]);
    rig.sync();
    remove(&mut rig, "a");
    assert_eq!(
        rig.disk.count("host/storage/a/") + rig.disk.count("host/rating/a/"),
        0
    );
    assert_eq!(rig.disk.count("host/storage/ab/"), 1);
    assert!(rig.disk.count("host/rating/ab/") > 1);
    assert_eq!(ledger.data_keys(), ["ab"]);
    assert_eq!(rig.storage("a"), []);
    let next = Rig::with(&[], rig.disk.after_crash(), |builder| builder);
    assert_eq!(next.hello.records[0].quarantined_fingerprint, "");
}

#[test]
fn an_uninstalled_mod_is_listed_until_its_data_is_removed() {
    let (mut rig, ledger) = two_mods();
    rig.list(vec![named("ab", "B")]);
    assert_eq!(rig.sync().state.left_data[0].mod_id, "a");
    remove(&mut rig, "a");
    assert_eq!(rig.sync().state.left_data, []);
    assert_eq!(ledger.data_keys(), ["ab"]);
    let again = rig.control.remove_mod_data(&request("a", None));
    assert!(matches!(again, Err(Error::NotFound(_))), "{again:?}");
}

#[test]
fn a_name_picks_one_of_the_mods_that_had_an_id() {
    let (mut rig, ledger) = two_mods();
    rig.list(vec![named("ab", "B")]);
    rig.list(vec![named("a", "New"), named("ab", "B")]);
    rig.commit("a", 2, vec![write("k", Some("2")), tab("t", 0)]);
    let removed = rig.control.remove_mod_data(&request("a", Some("A")));
    removed.unwrap();
    assert_eq!(ledger.data_keys(), ["ab", "a~2"]);
    assert_eq!(rig.storage("a"), [("k".into(), "2".into())]);
    assert_eq!(keys(&rig.sync()), ["a/t"]);
}

#[test]
fn without_a_game_the_next_sidecar_is_asked_to_do_its_part() {
    let (rig, ledger) = two_mods();
    let disk = Arc::clone(&rig.disk);
    drop(rig);
    outrigger_host::remove_mod_data(&*disk, &[&*ledger], &request("a", None)).unwrap();
    assert_eq!(ledger.data_keys(), ["ab"]);
    let mut rig = Rig::with(&["a"], disk, |builder| builder);
    assert_eq!(
        rig.disk.count("host/storage/a/") + rig.disk.count("host/rating/a/"),
        0
    );
    let early = rig.commit("a", 1, vec![tab("t", 0)]);
    assert_eq!(keys(&early), [""; 0], "it may have read the old data");
    rig.say(ToGame::DataRemoved("a".to_owned()));
    assert_eq!(keys(&rig.commit("a", 2, vec![tab("t", 0)])), ["a/t"]);
}
