//! The game thread never allocates or waits, and its events keep their order.

use std::sync::Arc;

use outrigger_host::{Body, Play};

use crate::rig::*;

fn play(rig: &Rig, chart_id: u64) -> Arc<Play> {
    Arc::new(Play::new(
        chart_id,
        1.0,
        &rig.control.snapshot().rules.judgement,
        8.0,
    ))
}

fn hit() -> v1::Hit {
    v1::Hit {
        time_ms: 1.5,
        offset_ms: Some(1.5),
        ..Default::default()
    }
}

fn end(max_combo: u32) -> v1::PlayEnd {
    v1::PlayEnd {
        chart_id: 1,
        max_combo,
        ..Default::default()
    }
}

/// Reads up to the `play.end` numbered `last`, and checks that every gap is
/// marked in place. Returns the hits pushed before each `play.end`, and the
/// number dropped.
fn read_hits(rig: &mut Rig, last: u32) -> (Vec<u64>, u64) {
    let (mut seen, mut dropped, mut ends) = (0, 0, Vec::new());
    loop {
        match rig.event() {
            Event::Hit(hit) => {
                seen += 1;
                assert_eq!(hit.seq, seen);
            }
            Event::EventsDropped(gap) => (seen, dropped) = (seen + gap.count, dropped + gap.count),
            Event::PlayEnd(end) => {
                assert_eq!(end.max_combo as usize, ends.len());
                ends.push(seen);
                if end.max_combo == last {
                    return (ends, dropped);
                }
            }
            _ => {}
        }
    }
}

#[test]
fn a_hit_gets_the_hosts_seq_whatever_the_game_gives() {
    let mut rig = Rig::new(&["a"]);
    let encoded = prost::Message::encode_to_vec(&v1::Hit { seq: 70, ..hit() });
    let json = r#"{"timeMs": 1.5, "seq": 70, "offsetMs": 1.5}"#;
    for (seq, body) in [(1, Body::Bytes(&encoded)), (2, Body::Json(json))] {
        rig.game.emit_named("game.hit", body).unwrap();
        rig.game.end_frame();
        let sent = rig.expect(|message| match message {
            FromGame::Events(batch) => Some(event_batch::decode(batch)[0].payload.clone()),
            _ => None,
        });
        let expected = prost::Message::encode_to_vec(&v1::Hit { seq, ..hit() });
        assert_eq!(sent, expected);
    }
}

#[test]
fn it_neither_allocates_nor_frees_even_with_a_full_ring_or_no_sidecar() {
    let mut rig = Rig::new(&["a"]);
    let play = play(&rig, 1);
    rig.game.snapshot();
    let frames = |game: &mut GameThread| {
        allocation_counter::measure(|| {
            game.select(1);
            game.start_play(&play);
            for frame in 0..10 {
                (0..frame * 3000).for_each(|_| _ = game.hit(hit()));
                std::hint::black_box(game.snapshot().tabs.revision);
                game.end_frame();
            }
            game.end_play(end(0));
        })
    };
    assert_eq!(frames(&mut rig.game), Default::default());

    let held = Arc::clone(rig.game.snapshot());
    rig.commit("a", 1, vec![tab("t", 0)]);
    assert_eq!(
        allocation_counter::measure(|| {
            rig.game.snapshot();
            drop(held);
        }),
        Default::default(),
        "the bridge frees old snapshots"
    );

    drop(rig.sidecar);
    assert_eq!(frames(&mut rig.game), Default::default());
    drop(rig.host);
    assert_eq!(frames(&mut rig.game), Default::default());
}

#[test]
fn any_mix_of_bursts_keeps_its_order_and_marks_its_gaps() {
    for seed in 0..3 {
        let (mut rig, mut random) = (Rig::new(&[]), fastrand::Rng::with_seed(seed));
        let (mut pushed, mut refused, mut ends) = (0, 0, Vec::new());
        for number in 0..20 {
            let burst = if random.u8(..10) == 0 {
                random.u64(30_000..60_000)
            } else {
                random.u64(..50)
            };
            for _ in 0..burst {
                refused += u64::from(!rig.game.hit(hit()));
            }
            pushed += burst;
            if random.bool() {
                rig.game.end_frame();
            }
            assert!(
                rig.game.end_play(end(number)),
                "lifecycle events have room of their own"
            );
            ends.push(pushed);
        }
        rig.game.end_frame();
        let (heard, dropped) = read_hits(&mut rig, 19);
        assert_eq!(heard, ends, "seed {seed}");
        assert!(dropped >= refused, "seed {seed}");
    }
}

#[test]
fn a_gap_at_the_very_end_is_reported_by_a_later_frame() {
    let mut rig = Rig::new(&[]);
    let accepted = (0..60_000).filter(|_| rig.game.hit(hit())).count();
    rig.game.end_frame();
    assert!((0..accepted).all(|_| matches!(rig.event(), Event::Hit(_))));
    rig.game.end_frame();
    assert_eq!(
        rig.event(),
        Event::EventsDropped(v1::EventsDropped {
            count: 60_000 - accepted as u64
        })
    );
}

#[test]
fn a_sidecar_that_stops_reading_costs_hits_and_nothing_else() {
    let mut rig = Rig::new(&[]);
    rig.sidecar.script.is_reading.send_replace(false);
    for number in 0..50 {
        assert!((0..4000).all(|_| rig.game.hit(hit())));
        rig.game.end_play(end(number));
        // Any call of the control handle empties the ring.
        rig.control.retry("").unwrap();
    }
    rig.sidecar.script.is_reading.send_replace(true);
    let (ends, dropped) = read_hits(&mut rig, 49);
    assert_eq!(ends[49], 200_000);
    assert!(dropped > 0);
}

#[test]
fn events_wait_behind_a_chart_that_is_slow_to_load() {
    let mut rig = Rig::new(&[]);
    let (closed, other) = (rig.library.chart_gate.close(), play(&rig, 2));
    rig.game.select(1);
    rig.game.start_play(&other);
    rig.game.hit(v1::Hit::default());
    rig.game.end_play(end(0));
    rig.game.end_frame();
    assert_eq!(rig.heard(), [""; 0]);
    drop(closed);
    let mut heard = Vec::new();
    eventually(|| {
        heard.extend(rig.heard());
        heard.len() >= 7
    });
    assert_eq!(
        heard,
        [
            "chart 1",
            "chart.selected",
            "chart 2",
            "play.start",
            "game.hit",
            "play.end",
            "chart 1"
        ]
    );
}

#[test]
fn mods_read_the_modified_notes_during_a_play() {
    let mut rig = Rig::new(&[]);
    let chart = v1::Chart {
        info: Some(Default::default()),
        notes: Some(v1::Notes {
            time_ms: vec![1.0],
            end_ms: vec![1.0],
            column: vec![3],
            kind: vec![0],
        }),
    };
    let play = Play {
        chart: Some(Arc::new(chart.clone())),
        ..(*play(&rig, 1)).clone()
    };
    rig.game.start_play(&Arc::new(play));
    rig.game.end_frame();
    assert_eq!(rig.next(), FromGame::Chart(chart));
    let Event::PlayStart(start) = rig.event() else {
        panic!("play.start follows its chart")
    };
    assert_eq!(
        (
            start.windows[1].window_ms,
            start.windows.last().unwrap().name.as_str()
        ),
        (40.0, "Miss")
    );
}

#[test]
fn the_last_events_reach_the_sidecar_at_shutdown() {
    let mut rig = Rig::new(&[]);
    rig.game.end_play(end(7));
    drop(rig.host);
    let last = rig.link.from_game.recv_timeout(DEADLINE).unwrap().message;
    assert_eq!(
        last,
        Some(FromGame::Events(event_batch::encode([Event::PlayEnd(
            end(7)
        )
        .into()])))
    );
    assert_eq!(
        rig.control.select(1, None).unwrap_err().to_string(),
        "the game is shutting down"
    );
}

#[test]
fn one_new_chart_and_several_are_different_events() {
    let mut rig = Rig::new(&[]);
    rig.library.add_charts(1);
    rig.library.add_charts(3);
    assert_eq!(
        rig.event(),
        Event::ChartAdded(v1::ChartAdded { chart_id: 11 })
    );
    assert!(matches!(rig.event(), Event::LibraryChanged(_)));
    assert_eq!(
        rig.event(),
        Event::ChartsAdded(v1::ChartsAdded { count: 3 })
    );
}

#[test]
fn browsing_during_a_play_reaches_mods_when_it_has_ended() {
    let mut rig = Rig::new(&[]);
    rig.control.select(1, None).unwrap();
    rig.game.start_play(&play(&rig, 1));
    rig.control.retry("").unwrap();
    assert_eq!(rig.heard(), ["chart 1", "chart.selected", "play.start"]);
    rig.control.select(2, Some(1.5)).unwrap();
    rig.control.select(3, None).unwrap();
    assert_eq!(rig.control.snapshot().tabs.chart_id, Some(3));
    assert_eq!(rig.heard(), ["settings.changed"]);
    rig.game.end_play(end(0));
    rig.control.retry("").unwrap();
    assert_eq!(rig.heard(), ["play.end", "chart 3", "chart.selected"]);
}
