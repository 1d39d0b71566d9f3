//! `.osu` and `.osz`.

use outrigger_scoring::Note;
use outrigger_scoring::formats::{read_osu, write_osu};
use outrigger_scoring::synthetic::ChartPlan;

use super::samples::{OSU, zip};
use super::*;

#[test]
fn taps_holds_and_old_sliders_are_read() {
    let chart = first_chart("a.osu", OSU);
    let expected = [
        Note::tap(0, 1000.0),
        Note::hold(3, 1500.0, 2000.0),
        Note::hold(1, 3000.0, 3250.0),
        Note::tap(2, 4000.0),
        Note::tap(2, 4500.0),
    ];
    assert_eq!(chart.notes, expected);
    assert_eq!(
        (chart.keys, chart.overall_difficulty, chart.metrics().bpm),
        (4, 7.5, 120.0)
    );
    assert_eq!(
        [chart.metadata.title, chart.metadata.title_unicode],
        ["Tide: Reprise", "潮"]
    );
}

/// These settings seed osu!'s generator with 386, whose first draw is 0.127.
#[test]
fn a_spinner_gets_the_column_that_osu_draws() {
    let settings = OSU.replace("7.5", "5\nApproachRate:0");
    let last = |spinner: &str| {
        *first_chart("a.osu", &format!("{settings}{spinner}\n"))
            .notes
            .last()
            .unwrap()
    };
    assert_eq!(
        last("256,192,5000,12,0,5100"),
        Note::hold(0, 5000.0, 5100.0)
    );
    assert_eq!(last("256,192,5000,12,0,5099"), Note::tap(0, 5000.0));
}

#[test]
fn a_written_chart_reads_back_at_every_key_count() {
    for keys in 1..=18 {
        let chart = ChartPlan {
            keys,
            notes: 100,
            ..ChartPlan::default()
        }
        .generate();
        assert_eq!(read_osu(&write_osu(&chart)).unwrap(), chart);
    }
}

#[test]
fn a_wrong_line_is_named_with_its_remedy() {
    for (from, to, kind, words) in [
        ("v14", "v129", ErrorKind::NewerVersion, "update the game"),
        (
            "osu file",
            "<html>",
            ErrorKind::Malformed,
            "an .osu starts with",
        ),
        (
            "7.5",
            "7,5",
            ErrorKind::Malformed,
            "\"7,5\", which is not a number such as 7 or 7.5",
        ),
        ("0,500,", "0,fast,", ErrorKind::Malformed, "the beat length"),
        (
            "192,1000,",
            "192,NaN,",
            ErrorKind::Malformed,
            "correct the file",
        ),
        ("192,1000,", "192,1e12,", ErrorKind::Malformed, "24 hours"),
        (
            "1000,1,0,0:0:0:0:",
            "1000",
            ErrorKind::Malformed,
            "ends before the note's type",
        ),
        (
            "4500,1,0,0:0:0:0:\n",
            "4500,1,0,0:0",
            ErrorKind::Truncated,
            "download it again",
        ),
    ] {
        let (text, line) = edited(OSU, from, to);
        assert_eq!(refused("a.osu", text, kind, words).line, line, "{to}");
    }
}

/// `LegacyBeatmapDecoder.applyDifficultyRestrictions`
#[test]
fn the_difficulty_is_clamped() {
    for (given, keys, overall) in [("15", 15, 10.0), ("500", 18, 10.0), ("-3", 1, 0.0)] {
        let text = OSU.replace("Size:4", &format!("Size:{given}"));
        let chart = first_chart("a.osu", &text.replace("7.5", given));
        assert_eq!((chart.keys, chart.overall_difficulty), (keys, overall));
    }
}

#[test]
fn a_chart_that_cannot_be_played_says_why() {
    refused(
        "a.osu",
        OSU.replace("Mode: 3", "Mode: 1"),
        ErrorKind::OtherMode,
        "osu!taiko",
    );
    refused(
        "a.osu",
        &OSU[..OSU.find("64,192").unwrap()],
        ErrorKind::Empty,
        "no notes",
    );
    refused("a.osu", &OSU[..40], ErrorKind::Truncated, "[HitObjects]");
    refused("a.mp3", OSU, ErrorKind::UnknownFormat, ".osu, .osz");
}

#[test]
fn an_archive_gives_its_charts_and_names_the_ones_refused() {
    let taiko = OSU.replace("Mode: 3", "Mode: 1");
    let archive = zip(&[
        ("audio.mp3", b"ID3"),
        ("../../潮.OSU", OSU.as_bytes()),
        ("__MACOSX/._潮.osu", b"\0\x05"),
        ("taiko.osu", taiko.as_bytes()),
    ]);
    let read = charts("pack.osz", &archive);
    let [file] = &read.files[..] else {
        panic!("{read:?}")
    };
    assert_eq!(
        (file.name.as_str(), &file.bytes[..]),
        ("pack.osz/潮.OSU", OSU.as_bytes())
    );
    let [error] = &read.refused[..] else {
        panic!("{read:?}")
    };
    assert_eq!(
        (error.file.as_str(), error.kind),
        ("pack.osz/taiko.osu", ErrorKind::OtherMode)
    );
    refused(
        "pack.osz",
        zip(&[("audio.mp3", b"ID3")]),
        ErrorKind::Empty,
        "no .osu chart",
    );
    refused("pack.osz", OSU, ErrorKind::Malformed, "not a zip archive");
}

#[test]
fn text_from_a_file_cannot_steer_a_terminal() {
    let title = first_chart("a.osu", &OSU.replace("Tide:", "\x1b[2J"))
        .metadata
        .title;
    assert_eq!(title, " [2J Reprise");
    let error = refused(
        "a.osu",
        OSU.replace("7.5", "\x1b[2J"),
        ErrorKind::Malformed,
        "[2J",
    );
    assert!(!error.to_string().contains('\x1b'));
}
