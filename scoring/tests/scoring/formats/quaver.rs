//! `.qua`.

use outrigger_scoring::{Note, NoteKind};

use super::samples::QUA;
use super::*;

#[test]
fn values_that_are_left_out_are_zero() {
    let chart = first_chart("a.qua", QUA);
    let expected = [
        Note::tap(0, 0.0),
        Note::hold(3, 500.0, 1000.0),
        Note::new(NoteKind::Mine, 1, 1500.0),
    ];
    assert_eq!(chart.notes, expected);
    assert_eq!((chart.keys, chart.metrics().bpm), (4, 120.0));
    assert_eq!(
        [chart.metadata.title, chart.metadata.artist],
        ["潮", "1999"]
    );
}

#[test]
fn a_mine_can_be_long() {
    let chart = first_chart("a.qua", &QUA.replace("Type:", "EndTime: 2500\n  Type:"));
    let (mine, metrics) = (chart.notes[2], chart.metrics());
    assert_eq!((mine.kind, mine.end_ms), (NoteKind::Mine, 2500.0));
    assert_eq!((metrics.notes, metrics.holds, metrics.mines), (2, 1, 1));
}

#[test]
fn the_mode_and_the_scratch_key_give_the_keys() {
    let keys = |mode| first_chart("a.qua", &QUA.replace("Keys4", mode)).keys;
    assert_eq!(
        [keys("Keys7"), keys("2"), keys("Keys7\nHasScratchKey: true")],
        [7, 7, 8]
    );
}

#[test]
fn a_wrong_line_is_named() {
    for (from, to, kind, words) in [
        ("Keys4", "Drums", ErrorKind::OtherMode, "\"Drums\""),
        ("Lane: 4", "Lane: 5", ErrorKind::Malformed, "lanes 1 to 4"),
        (
            "StartTime: 500",
            "StartTime: soon",
            ErrorKind::Malformed,
            "correct the file",
        ),
    ] {
        let (text, line) = edited(QUA, from, to);
        assert_eq!(refused("a.qua", text, kind, words).line, line, "{to}");
    }
    refused(
        "a.qua",
        QUA.replace("EndTime: 1000", "EndTime: 10"),
        ErrorKind::Malformed,
        "ends at 10",
    );
    refused(
        "a.qua",
        &QUA[..QUA.find("  Lane: 2").unwrap()],
        ErrorKind::Malformed,
        "Lane",
    );
}
