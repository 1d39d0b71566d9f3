//! The game trusts nothing that the sidecar says.

use outrigger_host::v1::call::Call;
use outrigger_proto::limits::{MODS, SETUP_BYTES};
use prost::Message;

use crate::commits::next_fetch;
use crate::rig::*;
use crate::storage::write;

fn edited_tab(edit: impl FnOnce(&mut v1::TabDeclaration)) -> v1::Call {
    let Some(Call::TabsRegister(mut declared)) = tab("bad", 0).call else {
        unreachable!()
    };
    edit(&mut declared);
    v1::Call {
        call: Some(Call::TabsRegister(declared)),
    }
}

#[test]
fn one_bad_call_refuses_the_whole_commit() {
    let cases = [
        (
            edited_tab(|tab| tab.title = "x".repeat(25)),
            "title: must be 1 to 24 characters",
        ),
        (
            edited_tab(|tab| tab.id = "../other".into()),
            "id: must be 1 to 64 ASCII",
        ),
        (
            edited_tab(|tab| tab.icon = Some(99)),
            "icon: must be one of its named values",
        ),
        (
            edited_tab(|tab| tab.panels[0].kind = None),
            "panels[0]: is required",
        ),
        (tab("good", 0), "id: must be unique"),
        (
            tab_of(
                "t",
                0,
                json!([metrics(&[
                    json!({ "kind": "column", "rating": "theirs", "column": "x" })
                ])]),
            ),
            "registered earlier",
        ),
        (write("k", Some("{")), "value: must be JSON"),
        (v1::Call::default(), "call: is required"),
    ];
    let mut rig = Rig::new(&["a"]);
    for (generation, (bad, words)) in (1..).step_by(2).zip(cases) {
        rig.commit("a", generation, vec![tab("earlier", 0)]);
        assert_eq!(
            keys(&rig.commit(
                "a",
                generation + 1,
                vec![tab("good", 0), write("k", Some("1")), bad]
            )),
            [""; 0],
            "{words}"
        );
        assert!(
            rig.log
                .find(words)
                .starts_with("error [a] the game refused its setup")
        );
    }
    assert_eq!(rig.storage("a"), []);
}

#[test]
fn kinds_permissions_phases_and_quotas_are_checked_again() {
    let mut rig = Rig::new(&[]);
    rig.list(vec![v1::ModInfo {
        kind: v1::ModKind::Skin.into(),
        permissions: vec![],
        ..info("a")
    }]);
    rig.commit("a", 1, vec![]);
    let cases = [
        (
            call("leaderboard.query", json!({ "chartId": 1 })),
            "is not open to a skin",
        ),
        (dot(), "needs \"permissions\""),
        (tab("t", 0), "is legal in setup only"),
        (
            write("k", Some(&format!("\"{}\"", "x".repeat(1 << 20)))),
            "storage quota",
        ),
    ];
    for (bad, words) in cases {
        rig.call("a", 1, bad);
        rig.log.find(words);
    }
    assert_eq!((rig.heard(), rig.storage("a")), (vec![], vec![]));
    assert!(rig.control.update_mod(grant_stage("a", true)).is_err());
}

#[test]
fn other_generations_sessions_and_mods_are_ignored() {
    let mut rig = Rig::new(&["a", "../b"]);
    let before = rig.commit("a", 5, vec![tab("t", 0)]);
    for (mod_id, generation) in [("a", 5), ("a", 4), ("unlisted", 6), ("../b", 7)] {
        rig.commit(mod_id, generation, vec![tab("forged", 0)]);
    }
    rig.call("a", 1, write("k", Some("1")));
    let withdrawal = v1::SidecarMessage {
        session: 77,
        message: Some(ToGame::Withdraw("a".into())),
    };
    rig.link.to_game.send(Ok(withdrawal)).unwrap();
    assert_eq!((&rig.sync().tabs, rig.storage("a")), (&before.tabs, vec![]));

    rig.say(ToGame::Withdraw("a".into()));
    assert_eq!(keys(&rig.commit("a", 5, vec![tab("undead", 0)])), [""; 0]);
}

#[test]
fn a_list_is_cut_to_size_and_log_text_cannot_steer_the_terminal() {
    let mut rig = Rig::new(&[]);
    let mut mods = vec![
        v1::ModInfo {
            name: "n".repeat(1 << 20),
            ..info("twin")
        };
        2
    ];
    mods.extend((0..5000).map(|number| info(&format!("m{number}"))));
    rig.list(mods);
    let state = &rig.sync().state;
    let mut infos = state.mods.iter().flat_map(|status| &status.info);
    let twin = infos.find(|info| info.id == "twin").unwrap();
    assert_eq!((state.mods.len(), twin.name.len()), (MODS - 1, 256));

    rig.say(ToGame::Log(v1::LogLine {
        mod_id: "a".into(),
        text: "\x1b[2Jwiped\n[b] forged".into(),
        ..Default::default()
    }));
    assert_eq!(rig.log.find("wiped"), "[a] \\u{1b}[2Jwiped\n[a] [b] forged");
}

#[test]
fn invented_faults_do_not_crowd_out_a_real_mods_record() {
    let mut rig = Rig::new(&["real"]);
    rig.control.update_mod(grant_stage("real", true)).unwrap();
    for round in 0..9 {
        let faulty = |number| v1::ModInfo {
            fault: Some(Default::default()),
            ..info(&format!("m{round}-{number}"))
        };
        rig.list((1..MODS).map(faulty).chain([info("real")]).collect());
    }
    rig.list(vec![info("real"), info("new")]);
    rig.commit("new", 1, vec![write("k", Some("1"))]);
    assert_eq!(rig.storage("new").len(), 1);
    let snapshot = rig.sync();
    let is_real = |status: &&v1::ModStatus| status.info.as_ref().is_some_and(|it| it.id == "real");
    assert!(
        snapshot
            .state
            .mods
            .iter()
            .find(is_real)
            .unwrap()
            .permissions["stage"]
    );
}

#[test]
fn an_endless_or_garbled_large_commit_is_refused() {
    let mut rig = Rig::new(&["a", "b"]);
    let feed = next_fetch(&rig);
    (0..=SETUP_BYTES >> 20).for_each(|_| feed(vec![0; 1 << 20]));
    rig.say(ToGame::LargeCommit(worker("a", 1)));
    rig.log
        .find("[a] the game refused its setup: it must be at most");
    next_fetch(&rig)(vec![0xff; 64]);
    rig.say(ToGame::LargeCommit(worker("b", 2)));
    rig.log
        .find("[b] the game refused its setup: failed to decode");
    assert_eq!(keys(&rig.commit("a", 3, vec![tab("t", 0)])), ["a/t"]);
}

#[test]
fn an_oversized_message_ends_the_session_and_not_the_game() {
    let mut rig = Rig::new(&["a"]);
    rig.say(ToGame::Withdraw("x".repeat(5 << 20)));
    rig.next_session(&["a"]);
    rig.log.find("the sidecar broke the session");
    assert_eq!(keys(&rig.commit("a", 1, vec![tab("t", 0)])), ["a/t"]);
}

#[test]
fn a_sidecar_that_asks_and_never_reads_is_given_up() {
    let mut rig = Rig::new(&["a"]);
    rig.commit(
        "a",
        1,
        vec![write("k", Some(&format!("\"{}\"", "x".repeat(1_000_000))))],
    );
    rig.sidecar.script.is_reading.send_replace(false);
    (0..200).for_each(|_| rig.say(ToGame::StorageRequest("a".into())));
    rig.log.find("the sidecar stopped reading");
}

#[test]
fn mangled_messages_never_stop_the_bridge() {
    let mut rig = Rig::new(&["a"]);
    let rating = call(
        "ratings.register",
        json!({ "id": "r", "name": "R", "columns": [{ "id": "level", "label": "L" }] }),
    );
    let scale = call(
        "scrollSpeed.register",
        json!({ "id": "s", "name": "S", "default": 1, "points": [{ "setting": 1, "travelMs": 900 }, { "setting": 2, "travelMs": 90 }] }),
    );
    let panel = metrics(&[
        json!({ "kind": "column", "rating": "r", "column": "level" }),
        json!({ "kind": "chart", "metric": "bpm" }),
    ]);
    let calls = vec![
        rating,
        scale,
        tab_of("t", 0, json!([panel])),
        dot(),
        write("k", Some("1")),
        call("leaderboard.query", json!({ "chartId": 1 })),
    ];
    rig.control.select(1, None).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for generation in 1..1500 {
        let mut bytes = commit("a", 0, calls.clone()).encode_to_vec();
        for _ in 0..random.u8(1..3) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
        }
        if let Ok(mangled) = v1::Commit::decode(&bytes[..]) {
            rig.say(ToGame::Commit(v1::Commit {
                worker: Some(worker("a", generation)),
                ..mangled
            }));
        }
    }
    for empty in [
        ToGame::Commit(Default::default()),
        ToGame::CallBatch(Default::default()),
        ToGame::LargeCommit(Default::default()),
        ToGame::SetEnabled(Default::default()),
        ToGame::Pong(9),
    ] {
        rig.say(empty);
    }
    assert_eq!(keys(&rig.commit("a", 1500, calls)), ["a/t"]);
}

#[test]
fn a_batch_with_one_invalid_call_applies_none() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![]);
    let calls = vec![write("gold", Some("0")), write("sword", Some("{"))];
    rig.send_batch("a", commit("a", 1, calls).calls, 0);
    rig.log
        .find("[a] the game refused a batch of calls: value: must be JSON");
    assert_eq!(rig.storage("a"), []);
}
