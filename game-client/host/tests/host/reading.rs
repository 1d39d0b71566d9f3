//! The queries that return a promise: whose turn it is, and how much one may give.

use std::sync::atomic::Ordering::SeqCst;

use outrigger_host::v1::game_message::Message;
use outrigger_host::v1::query_answer::Outcome;

use crate::rig::*;

fn running() -> Rig {
    let mut rig = Rig::new(&["a", "b"]);
    rig.commit("a", 1, vec![]);
    rig.commit("b", 1, vec![]);
    rig
}

/// The next answer's mod and number, and why it is a refusal.
fn answered(rig: &mut Rig) -> (String, u64, Option<String>) {
    let answer = rig.expect(|message| match message {
        Message::Answer(answer) => Some(answer.clone()),
        _ => None,
    });
    let refusal = match answer.outcome.unwrap() {
        Outcome::Refusal(reason) => Some(reason),
        Outcome::Value(_) => None,
    };
    (answer.worker.unwrap().mod_id, answer.number, refusal)
}

#[test]
fn long_work_holds_up_neither_another_mod_nor_the_screen_nor_the_exit() {
    let mut rig = running();
    let board = || call("leaderboard.read", json!({ "chartId": 1 }));
    rig.library.is_judging.store(true, SeqCst);
    rig.call("a", 1, call("library.plays", json!({})));
    rig.call("a", 2, board());
    rig.call("b", 1, board());
    assert_eq!(answered(&mut rig), ("b".to_owned(), 1, None));
    rig.control.select(1, None).unwrap();
    rig.until(|now| now.leaderboard.is_some());

    rig.library.is_judging.store(false, SeqCst);
    assert_eq!(answered(&mut rig), ("a".to_owned(), 1, None));
    assert_eq!(answered(&mut rig), ("a".to_owned(), 2, None));
    rig.library.is_judging.store(true, SeqCst);
    rig.call("a", 3, call("library.plays", json!({})));
    rig.sync();
}

#[test]
fn answers_and_backlogs_have_their_limits() {
    let mut rig = running();
    rig.call("b", 1, call("library.hits", json!({ "replayId": 100_001 })));
    assert!(answered(&mut rig).2.unwrap().contains("at most 100000"));

    // Only a sidecar that is at fault passes on so many.
    rig.library.is_judging.store(true, SeqCst);
    (1..=300).for_each(|number| rig.call("a", number, call("library.plays", json!({}))));
    let (_, number, refusal) = answered(&mut rig);
    assert!(number > 256 && refusal.unwrap().contains("waiting"));
}
