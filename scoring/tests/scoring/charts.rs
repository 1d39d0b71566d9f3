//! Metrics, modifiers and the stored forms.

use outrigger_scoring::synthetic::{Bot, ChartPlan};
use outrigger_scoring::{
    Chart, Judgement, Modifier, Note, NoteKind, PackedReplay, ReplayError, Scorer, Tempo,
    UnpackError,
};
use serde_json::json;

fn chart(notes: &[Note]) -> Chart {
    let chart = Chart {
        notes: notes.to_vec(),
        ..ChartPlan::default().generate()
    };
    chart.checked().unwrap()
}

fn modified(notes: &[Note], operation: serde_json::Value) -> Vec<Note> {
    let spec = json!({ "id": "test", "name": "Test", "operations": [operation] });
    let modifier: Modifier = serde_json::from_value(spec).unwrap();
    chart(notes).modified(&[modifier]).notes.clone()
}

#[test]
fn metrics_leave_mines_out() {
    let mut chart = chart(&[
        Note::new(NoteKind::Mine, 0, 0.0),
        Note::tap(0, 1000.0),
        Note::tap(1, 1999.0),
        Note::hold(2, 2000.0, 5000.0),
        Note::tap(3, 4000.0),
    ]);
    chart.tempos = [(0.0, 100.0), (2000.0, 180.0)]
        .map(|(time_ms, bpm)| Tempo { time_ms, bpm })
        .into();
    let expected = json!({
        "keys": 4, "notes": 4, "holds": 1, "mines": 1, "holdRatio": 0.25, "firstNoteMs": 1000.0,
        "lastNoteMs": 4000.0, "durationMs": 4000.0, "bpm": 180.0, "averageNps": 1.0, "peakNps": 2.0,
    });
    assert_eq!(json!(chart.metrics()), expected);
}

#[test]
fn columns_move_as_the_operation_says() {
    let notes = [0, 1, 2, 3].map(|column| Note::tap(column, 0.0));
    let columns = |operation| -> Vec<u8> {
        modified(&notes, operation)
            .iter()
            .map(|note| note.column)
            .collect()
    };
    assert_eq!(columns(json!({ "kind": "mirror" })), [3, 2, 1, 0]);
    assert_eq!(
        columns(json!({ "kind": "permute", "columns": [1, 2, 3, 0] })),
        [1, 2, 3, 0]
    );
    assert_eq!(
        columns(json!({ "kind": "permute", "columns": [1, 0] })),
        [0, 1, 2, 3]
    );
    // Stored plays depend on this: SplitMix64 from 0 gives 0.883, 0.432 and 0.026.
    assert_eq!(
        columns(json!({ "kind": "shuffle", "seed": 0 })),
        [2, 0, 1, 3]
    );
}

#[test]
fn taps_become_holds_where_there_is_room_and_back() {
    let taps = [0.0, 200.0, 399.0].map(|time| Note::tap(0, time));
    let holds = modified(&taps, json!({ "kind": "tapsToHolds" }));
    assert_eq!(holds, [Note::hold(0, 0.0, 100.0), taps[1], taps[2]]);
    assert_eq!(modified(&holds, json!({ "kind": "holdsToTaps" })), taps);
}

#[test]
fn stored_bytes_that_are_newer_or_cut_short_are_refused() {
    let chart = ChartPlan {
        notes: 20,
        ..ChartPlan::default()
    }
    .generate();
    let (mut stored_chart, mut stored_play) = (
        chart.pack(),
        Bot::new("Bot", 9.0, 1).play(&chart).pack().unwrap(),
    );
    assert!((0..stored_chart.len()).all(|length| Chart::unpack(&stored_chart[..length]).is_err()));
    assert!(
        (0..stored_play.len()).all(|length| PackedReplay::read(&stored_play[..length]).is_err())
    );
    (stored_chart[3], stored_play[3]) = (200, 200);
    assert!(matches!(
        Chart::unpack(&stored_chart),
        Err(UnpackError::Version { found: 200, .. })
    ));
    assert!(matches!(
        PackedReplay::read(&stored_play),
        Err(UnpackError::Version { found: 200, .. })
    ));
}

#[test]
fn a_play_that_cannot_be_reproduced_gets_no_score() {
    let chart = ChartPlan::default().generate();
    let mut replay = Bot::new("Bot", 9.0, 1).play(&chart);
    replay.info.unreproducible = Some("it was played with Random".to_owned());
    let packed = replay.pack().unwrap();
    let score = Scorer::new(chart, &Judgement::default(), None)
        .score(&PackedReplay::read(&packed).unwrap());
    assert!(matches!(score, Err(ReplayError::Unreproducible(_))));
}
