//! Declarations appear and vanish together, within the limits that mods share.

use prost::Message;
use tokio::sync::mpsc;

use crate::rig::*;

fn four_tabs() -> Vec<v1::Call> {
    ["w", "x", "y", "z"].map(|id| tab(id, 0)).into()
}

/// Queues the answer to the next `FetchCommit`, and returns the way to feed it.
pub fn next_fetch(rig: &Rig) -> impl Fn(Vec<u8>) + use<> {
    let (chunks, stream) = mpsc::unbounded_channel();
    rig.sidecar
        .script
        .large_commits
        .lock()
        .unwrap()
        .push(stream.into());
    move |data| drop(chunks.send(Ok(v1::CommitChunk { data })))
}

/// Lists each mod with a `loadAfter` relation to the one before it.
fn start_in_load_order(mod_ids: &[&str]) -> Rig {
    let mut mods = Vec::from_iter(mod_ids.iter().map(|id| info(id)));
    for (info, previous_id) in mods[1..].iter_mut().zip(mod_ids) {
        info.relations.push(v1::ModRelation {
            kind: v1::RelationKind::LoadAfter.into(),
            mod_id: previous_id.to_string(),
            ..Default::default()
        });
    }
    Rig::listing(mods, Default::default(), |builder| builder)
}

#[test]
fn tabs_go_by_order_then_key_and_each_change_raises_the_revision() {
    let mut rig = start_in_load_order(&["b", "a"]);
    let first = rig.commit("b", 1, vec![tab("late", 9), tab("same", 5)]);
    let second = rig.commit("a", 1, vec![tab("same", 5)]);
    assert_eq!(keys(&second), ["a/same", "b/same", "b/late"]);
    rig.say(ToGame::Withdraw("b".into()));
    let third = rig.sync();
    assert_eq!(keys(&third), ["a/same"]);
    assert!(
        first.tabs.revision < second.tabs.revision && second.tabs.revision < third.tabs.revision
    );
}

#[test]
fn a_reload_swaps_workers_in_one_step() {
    let mut rig = Rig::new(&["a"]);
    let before = rig.commit("a", 1, vec![tab("old", 0)]);
    let after = rig.commit("a", 2, vec![tab("new", 0)]);
    assert_eq!(keys(&after), ["a/new"]);
    assert_eq!(after.tabs.revision, before.tabs.revision + 1);
}

#[test]
fn an_uninstalled_mod_loses_its_tabs() {
    let mut rig = Rig::new(&["a", "b"]);
    rig.commit("a", 1, vec![tab("t", 0)]);
    rig.commit("b", 1, vec![tab("t", 0)]);
    rig.list(vec![info("b")]);
    assert_eq!(keys(&rig.sync()), ["b/t"]);
}

#[test]
fn the_last_in_load_order_meets_the_limit_whoever_commits_first() {
    let load_order = ["d", "c", "b", "a"];
    for seed in 0..4 {
        let (mut rig, mut arrival) = (start_in_load_order(&load_order), load_order);
        fastrand::Rng::with_seed(seed).shuffle(&mut arrival);
        for mod_id in arrival {
            rig.commit(mod_id, 1, four_tabs());
        }
        let shown = rig.sync();
        assert_eq!(
            (keys(&shown).len(), keys(&shown)[0]),
            (12, "b/w"),
            "{arrival:?}"
        );
        assert_eq!(rig.heard(), ["declaration.rejected to a"; 4]);
        rig.log.find("[a] tabs.register \"w\" is withheld");

        rig.commit("d", 2, four_tabs());
        assert_eq!(rig.heard(), [""; 0], "a mod is told once");
        rig.say(ToGame::Withdraw("c".into()));
        assert_eq!(keys(&rig.sync())[0], "a/w");
    }
}

#[test]
fn a_list_in_transit_does_not_restore_an_earlier_load_order() {
    let mut rig = Rig::new(&["a", "b"]);
    rig.sync();
    rig.control.set_load_order(vec!["b".into()]).unwrap();
    rig.control.set_load_order(Vec::new()).unwrap();
    rig.list(vec![info("b"), info("a")]);
    let snapshot = rig.sync();
    let infos = snapshot.state.mods.iter().flat_map(|it| &it.info);
    assert_eq!(Vec::from_iter(infos.map(|it| &it.id)), ["a", "b"]);
}

#[test]
fn the_25th_extension_is_withheld() {
    let mods = ["a", "b", "c", "d", "e", "f", "g"];
    let mut rig = Rig::new(&mods);
    let extension = call(
        "tabs.extend",
        json!({ "tab": "mods", "slot": "top", "order": 0, "panels": [{ "kind": "text", "text": "Hi" }] }),
    );
    for mod_id in mods {
        rig.commit(mod_id, 1, vec![extension.clone(); 4]);
    }
    assert_eq!(rig.sync().tabs.game_tabs[2].top.len(), 24);
    let (to, _, payload) = rig.delivery();
    assert_eq!(
        (to, &payload["call"], &payload["id"]),
        (worker("g", 1), &json!("tabs.extend"), &json!("mods/top"))
    );
}

#[test]
fn a_large_commit_is_fetched_while_other_mods_carry_on() {
    let mut rig = Rig::new(&["big", "small"]);
    let (feed, bytes) = (
        next_fetch(&rig),
        commit("big", 1, vec![tab("t", 0)]).encode_to_vec(),
    );
    rig.say(ToGame::LargeCommit(worker("big", 1)));
    feed(bytes[..5].to_vec());
    let meanwhile = rig.commit("small", 1, vec![tab("t", 0)]);
    assert_eq!(keys(&meanwhile), ["small/t"]);
    assert_eq!(
        meanwhile.state.mods[0].info.as_ref().unwrap().state(),
        v1::ModState::Starting
    );

    feed(bytes[5..].to_vec());
    drop(feed);
    assert_eq!(rig.next(), FromGame::CommitApplied(worker("big", 1)));
    assert_eq!(keys(&rig.sync()), ["big/t", "small/t"]);
}

#[test]
fn a_large_commit_does_not_replace_a_later_worker() {
    let mut rig = Rig::new(&["a", "b"]);
    let slow = next_fetch(&rig);
    rig.say(ToGame::LargeCommit(worker("a", 1)));
    eventually(|| rig.sidecar.script.large_commits.lock().unwrap().is_empty());
    rig.commit("a", 2, vec![tab("new", 0)]);
    slow(commit("a", 1, vec![tab("old", 0)]).encode_to_vec());
    drop(slow);

    next_fetch(&rig)(commit("b", 3, vec![]).encode_to_vec());
    rig.say(ToGame::LargeCommit(worker("b", 3)));
    assert_eq!(rig.next(), FromGame::CommitApplied(worker("b", 3)));
    assert_eq!(keys(&rig.sync()), ["a/new"]);
}
