//! Whatever `storage.saved` acknowledges survives a crash.

use std::sync::atomic::Ordering::SeqCst;

use crate::rig::*;

pub fn write(key: &str, json: Option<&str>) -> v1::Call {
    let write = v1::StorageWrite {
        key: key.to_owned(),
        value: json.map(str::to_owned),
    };
    v1::Call {
        call: Some(v1::call::Call::StorageWrite(write)),
    }
}

pub fn wait_until_saved(rig: &mut Rig, write_id: u64) {
    while rig.delivery().2["writeId"] != write_id {}
}

fn after_crash(rig: &Rig, mod_id: &str) -> Vec<(String, String)> {
    Rig::with(&[mod_id], rig.disk.after_crash(), |builder| builder).storage(mod_id)
}

#[test]
fn nothing_is_acknowledged_before_the_flush() {
    let mut rig = Rig::new(&["a"]);
    let closed = rig.disk.flush_gate.close();
    rig.commit("a", 1, vec![write("k", Some("1"))]);
    eventually(|| rig.disk.flush_gate.waiting.load(SeqCst) == 1);
    assert_eq!(rig.heard(), [""; 0]);
    assert_eq!(
        rig.storage("a"),
        [("k".into(), "1".into())],
        "a restarted worker reads it all the same"
    );
    drop(closed);
    wait_until_saved(&mut rig, 1);
    assert_eq!(after_crash(&rig, "a"), [("k".into(), "1".into())]);
}

#[test]
fn any_sequence_of_writes_ends_on_disk_as_it_does_in_memory() {
    for seed in 0..4 {
        let (mut rig, mut random) = (Rig::new(&["a"]), fastrand::Rng::with_seed(seed));
        rig.commit("a", 1, vec![]);
        let mut model = std::collections::BTreeMap::new();
        for write_id in 1..=400 {
            let (key, json) = (
                format!("é/{}", random.u8(..8)),
                random.bool().then(|| write_id.to_string()),
            );
            rig.call("a", write_id, write(&key, json.as_deref()));
            match json {
                Some(json) => model.insert(key, json),
                None => model.remove(&key),
            };
            if random.u8(..20) == 0 {
                rig.sync();
            }
        }
        wait_until_saved(&mut rig, 400);
        assert_eq!(after_crash(&rig, "a"), Vec::from_iter(model), "seed {seed}");
    }
}

#[test]
fn a_mod_whose_id_is_a_prefix_of_anothers_sees_only_its_own() {
    let mut rig = Rig::new(&["a", "ab"]);
    rig.commit("ab", 1, vec![write("k", Some("\"theirs\""))]);
    rig.commit(
        "a",
        1,
        vec![write("b/k", Some("1")), write("b/k", Some("2"))],
    );
    wait_until_saved(&mut rig, 2);
    assert_eq!(after_crash(&rig, "a"), [("b/k".into(), "2".into())]);
}

#[test]
fn a_full_disk_is_named_and_nothing_is_lost_once_it_has_room() {
    let mut rig = Rig::new(&["a"]);
    rig.disk.is_full.store(true, SeqCst);
    rig.commit("a", 1, vec![write("first", Some("1"))]);
    rig.log
        .find("cannot be saved, and the game keeps trying: the disk is full");
    rig.call("a", 2, write("second", Some("2")));
    assert_eq!(
        rig.set(json!({ "theme": "dark" })),
        Err("the disk is full".to_owned())
    );
    assert_eq!(rig.heard(), [""; 0]);

    rig.disk.is_full.store(false, SeqCst);
    wait_until_saved(&mut rig, 2);
    assert_eq!(after_crash(&rig, "a").len(), 2);
}

#[test]
fn shutdown_saves_what_was_not_yet_acknowledged() {
    let mut rig = Rig::new(&["a"]);
    rig.disk.is_full.store(true, SeqCst);
    rig.commit("a", 1, vec![write("first", Some("1"))]);
    rig.log.find("the disk is full");
    rig.call("a", 2, write("second", Some("2")));
    rig.sync();
    rig.disk.is_full.store(false, SeqCst);
    drop(rig.host);
    let mut next = Rig::with(&["a"], rig.disk.after_crash(), |builder| builder);
    assert!(next.hello.records[0].has_storage);
    assert_eq!(next.storage("a").len(), 2);
}

#[test]
fn a_store_that_panics_is_an_error_and_saving_goes_on() {
    let mut rig = Rig::new(&["a"]);
    rig.disk.panics.store(true, SeqCst);
    rig.commit("a", 1, vec![write("k", Some("1"))]);
    let refused = rig.set(json!({ "theme": "dark" }));
    assert_eq!(refused, Err("the game's store panicked".to_owned()));
    rig.disk.panics.store(false, SeqCst);
    wait_until_saved(&mut rig, 1);
    rig.set(json!({ "theme": "light" })).unwrap();
    assert_eq!(after_crash(&rig, "a").len(), 1);
}
