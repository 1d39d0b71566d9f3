use outrigger_host::Unsent;
use outrigger_host::v1::query_answer::Outcome;
use prost::Message;

use super::*;

#[test]
fn a_call_is_heard_only_within_its_bounds_and_with_its_permission() {
    let mut rig = arena(&["a"]);
    call_game(&rig, "a", 0, &any(FOLLOW, 1));
    call_game(&rig, "a", 0, &any(SPAWN, 101));
    rig.sync();
    let mut grant = enable("a", true);
    grant.permissions.insert("camera".to_owned(), true);
    rig.control.update_mod(grant).unwrap();
    call_game(&rig, "a", 0, &any(FOLLOW, 2));
    let call = next_call(&mut rig);
    assert_eq!(
        (&*call.mod_id, call.name(), call.request),
        ("a", "camera.follow", None)
    );
    assert_eq!(call.argument.get(), Some(&any(FOLLOW, 2)));
    assert_eq!(call.argument.json(), Some(r#"{"name":"Gull","health":2}"#));
}

#[test]
fn a_query_is_answered_or_refused_once_and_in_any_order() {
    let mut rig = arena(&["a"]);
    (7..=8).for_each(|number| call_game(&rig, "a", number, &any(FIND, 1)));
    let [first, second] = [(); 2].map(|()| next_call(&mut rig).request.unwrap());
    rig.game.refuse(second, "not now").unwrap();
    assert_eq!(
        next_answer(&mut rig),
        (8, Outcome::Refusal("not now".to_owned()))
    );
    assert_eq!(rig.game.answer(first, &gull(101)), Err(Unsent::Invalid));
    rig.game.answer(first, &gull(5)).unwrap();
    assert_eq!(
        next_answer(&mut rig),
        (7, Outcome::Value(gull(5).encode_to_vec().into()))
    );
    rig.log.find("an answer (enemies.find)");
    for stale in [first, second, 0, u64::MAX] {
        assert_eq!(
            rig.game.answer(stale, &gull(5)),
            Err(Unsent::UnknownRequest)
        );
    }
}

#[test]
fn a_game_that_does_not_poll_holds_back_only_the_credit_of_mods_that_call_it() {
    let mut rig = arena(&["a", "hog"]);
    for (mod_id, count) in [("hog", 5000), ("a", 1)] {
        let calls = vec![numbered(0, &any(SPAWN, 1)); count];
        rig.send_batch(mod_id, calls, rig.get_window_bytes());
        rig.sync();
    }
    assert_eq!(rig.heard(), [""; 0]);
    let before = (0..)
        .take_while(|_| next_call(&mut rig).mod_id == "hog")
        .count();
    assert_eq!(before, 256);
    assert_eq!(rig.next(), rig.create_credit("a"));
    assert!((before..5000).all(|_| next_call(&mut rig).mod_id == "hog"));
    assert_eq!(rig.next(), rig.create_credit("hog"));
}

#[test]
fn declarations_are_in_load_order_and_vanish_with_their_mod() {
    let mut rig = arena(&["a", "b"]);
    for (mod_id, health) in [("b", 2), ("a", 1)] {
        rig.say(ToGame::Commit(v1::Commit {
            calls: vec![numbered(0, &any(REGISTER, health))],
            ..commit(mod_id, 2, vec![])
        }));
    }
    let (first, second) = (any(REGISTER, 1), any(REGISTER, 2));
    assert!(rig.sync().declared().eq([("a", &first), ("b", &second)]));
    rig.say(ToGame::Withdraw("a".to_owned()));
    assert!(rig.sync().declared().eq([("b", &second)]));
}

#[test]
fn answering_the_query_of_a_worker_that_has_ended_is_no_error() {
    let mut rig = arena(&["a", "b"]);
    (1..=2).for_each(|number| call_game(&rig, "a", number, &any(FIND, 1)));
    let [recent, ancient] = [(); 2].map(|()| next_call(&mut rig).request.unwrap());
    rig.say(ToGame::Withdraw("a".to_owned()));
    call_game(&rig, "b", 3, &any(FIND, 1));
    let mut latest = next_call(&mut rig).request.unwrap();
    rig.game.answer(recent, &gull(1)).unwrap();
    rig.game.refuse(latest, &"é".repeat(1 << 20)).unwrap();
    assert_eq!(
        next_answer(&mut rig),
        (3, Outcome::Refusal("é".repeat(4096)))
    );

    // Enough later queries to use every slot of the game thread's table again.
    while latest < ancient + 66_000 {
        rig.send_batch("b", vec![numbered(4, &any(FIND, 1)); 250], 0);
        let last = latest + 250;
        while latest < last {
            if let Some(Polled::Call(call)) = rig.game.poll() {
                latest = call.request.unwrap();
                rig.game.refuse(latest, "").unwrap();
            } else {
                std::thread::yield_now();
            }
        }
        (0..250).for_each(|_| assert_eq!(next_answer(&mut rig).0, 4));
    }
    rig.game.answer(ancient, &gull(1)).unwrap();
    assert_eq!(rig.heard(), [""; 0]);
}
