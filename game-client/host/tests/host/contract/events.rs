use std::time::Duration;

use outrigger_host::{Body, Unsent};
use prost::Message;

use super::*;

fn next_event(rig: &mut Rig) -> Envelope {
    rig.expect(|message| match message {
        FromGame::Events(batch) => Some(event_batch::decode(batch)[0].clone()),
        _ => None,
    })
}

#[test]
fn a_type_json_and_bytes_give_the_same_event() {
    let mut rig = arena(&[]);
    let (json, bytes) = (r#"{"name": "Gull", "health": 3}"#, gull(3).encode_to_vec());
    rig.game.emit(&any(SPAWNED, 3)).unwrap();
    for body in [Body::Json(json), Body::Bytes(&bytes)] {
        rig.game.emit_named("enemy.spawned", body).unwrap();
    }
    rig.game.end_frame();
    for _ in 0..3 {
        assert_eq!(next_event(&mut rig).open(), Ok(any(SPAWNED, 3)));
    }
}

#[test]
fn the_game_is_told_of_an_event_out_of_bounds_and_no_mod_hears_it() {
    let mut rig = arena(&[]);
    assert_eq!(rig.game.emit(&any(SPAWNED, 101)), Err(Unsent::Invalid));
    assert_eq!(rig.game.emit(&Any::default()), Err(Unsent::Invalid));
    assert!(!rig.game.select(1));
    let mut named = |name, json| rig.game.emit_named(name, Body::Json(json)).unwrap_err();
    assert!(
        named("enemy.spawned", r#"{"health": 101}"#)
            .to_string()
            .contains("health")
    );
    assert!(
        named("enemy.spawn", "{}")
            .to_string()
            .contains("enemy.spawned")
    );
    assert_eq!(named("storage.saved", "{}"), Unsent::Invalid);
    let name = "x".repeat(2 << 20);
    let field = Some(SPAWNED(Enemy { name, health: 1 }));
    assert_eq!(rig.game.emit(&Any { field }), Err(Unsent::TooLarge));
    rig.game.emit(&any(SPAWNED, 100)).unwrap();
    rig.game.end_frame();
    assert_eq!(next_event(&mut rig).open(), Ok(any(SPAWNED, 100)));
    assert!(rig.log.find("an event (enemy.spawned)").contains("health"));
    rig.log.find("needs the rhythm kit");
}

#[test]
fn droppable_events_give_way_to_one_marker_and_the_others_have_room() {
    let (mut rig, moved) = (arena(&[]), any(MOVED, 1));
    let kept = (0..).take_while(|_| rig.game.emit(&moved).is_ok()).count();
    assert_eq!(rig.game.emit(&moved), Err(Unsent::Full));
    rig.game.emit(&any(SPAWNED, 1)).unwrap();
    rig.game.end_frame();
    assert!((0..kept).all(|_| next_event(&mut rig).number == 1001));
    assert_eq!(
        rig.event(),
        Event::EventsDropped(v1::EventsDropped { count: 2 })
    );
    assert_eq!(next_event(&mut rig).number, 1000);
}

#[test]
fn a_new_sidecar_gets_the_contract_and_the_last_retained_event() {
    let mut rig = arena(&[]);
    for event in [any(BOSS, 1), any(BOSS, 2), any(SPAWNED, 3)] {
        rig.game.emit(&event).unwrap();
    }
    rig.control.retry("").unwrap();
    let broken = Err(tonic::Status::internal("gone"));
    rig.link.to_game.send(broken).unwrap();
    rig.next_session(&[]);
    assert_eq!(rig.hello.contract, Some(contract().to_wire()));
    assert!(matches!(rig.event(), Event::SettingsChanged(_)));
    assert_eq!(next_event(&mut rig).open(), Ok(any(BOSS, 2)));
    assert_eq!(rig.heard(), [""; 0]);
}

#[test]
fn no_shape_allocates_or_frees_on_the_game_thread() {
    let mut rig = arena(&["a"]);
    let (event, bad, answer) = (any(SPAWNED, 1), any(SPAWNED, 101), gull(1));
    rig.game
        .ask::<Enemy>(&any(SPLIT, 1), Duration::ZERO)
        .unwrap();
    (1..=3).for_each(|number| call_game(&rig, "a", number, &any(FIND, 1)));
    rig.sync();
    rig.control.retry("").unwrap();
    rig.game.snapshot();
    let (game, mut polled) = (&mut rig.game, 0);
    let counts = allocation_counter::measure(|| {
        let json = Body::Json(r#"{"name": "G\u00fcll", "health": 3}"#);
        game.emit(&event).unwrap();
        game.emit(&bad).unwrap_err();
        game.emit_named("enemy.moved", json).unwrap();
        game.ask::<Enemy>(&event, DEADLINE).unwrap();
        game.ask_named("enemy.split", json, DEADLINE).unwrap();
        while let Some(message) = game.poll() {
            polled += 1;
            let Polled::Call(call) = message else {
                continue;
            };
            match (polled, call.request.unwrap()) {
                (2, request) => game.answer(request, &answer).unwrap(),
                (3, request) => game.answer_with(request, json).unwrap(),
                (_, request) => game.refuse(request, "no").unwrap(),
            }
        }
        game.snapshot().declared::<Any>().count();
        game.end_frame();
    });
    assert_eq!((counts, polled), (Default::default(), 4));
}

#[test]
fn the_latest_value_of_a_retained_event_survives_a_full_ring_and_a_stalled_sidecar() {
    let mut rig = arena(&[]);
    rig.sidecar.script.is_reading.send_replace(false);
    let create_event = |shape: Shape, index: usize| {
        let (name, health) = (format!("{index}{}", "x".repeat(100_000)), 1);
        let field = Some(shape(Enemy { name, health }));
        Any { field }
    };
    // Each frame overflows the ring, and the frames together overflow the outbox.
    for index in 0..600 {
        rig.game.emit(&create_event(BOSS_MOVED, index)).unwrap();
        if index % 20 == 19 {
            rig.game.end_frame();
            rig.control.retry("").unwrap();
        }
    }
    rig.game.emit(&any(SPAWNED, 1)).unwrap();
    rig.game.end_frame();
    rig.sidecar.script.is_reading.send_replace(true);
    let events = std::iter::repeat_with(|| next_event(&mut rig));
    let events: Vec<_> = events.take_while(|it| it.number != 1000).collect();
    let count_emitted = |event: &Envelope| match event.event() {
        Some(Event::EventsDropped(gap)) => gap.count,
        _ => 1,
    };
    assert!(events.len() < 400);
    assert_eq!(events.iter().map(count_emitted).sum::<u64>(), 600);
    assert!(events.last().unwrap().open() == Ok(create_event(BOSS_MOVED, 599)));
}

#[test]
fn a_stalled_sidecar_makes_emit_report_a_full_queue_and_loses_no_accepted_event() {
    let mut rig = arena(&[]);
    rig.sidecar.script.is_reading.send_replace(false);
    let (name, health) = ("x".repeat(900_000), 1);
    let (event, mut accepted_count) = (
        Any {
            field: Some(SPAWNED(Enemy { name, health })),
        },
        0,
    );
    while rig.game.emit(&event).is_ok() {
        accepted_count += 1;
        rig.game.end_frame();
        rig.control.retry("").unwrap();
        assert!(accepted_count < 200);
    }
    rig.sidecar.script.is_reading.send_replace(true);
    assert!((0..accepted_count).all(|_| next_event(&mut rig).number == 1000));
    assert_eq!(rig.heard(), [""; 0]);
}
