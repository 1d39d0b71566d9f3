//! `.sm` and `.ssc`.

use outrigger_scoring::{Note, NoteKind};

use super::samples::{SM, SSC};
use super::*;

fn starts(chart: &Chart) -> Vec<f64> {
    chart.notes.iter().map(|note| note.time_ms).collect()
}

fn song(steps_type: &str, rows: &str) -> String {
    format!(
        "#BPMS:0=60;\n#NOTES:{steps_type}::Hard:1::\n{};",
        rows.replace(' ', "\n")
    )
}

/// Each note as its column, `@` and its beat, and a hold's end after `-`.
fn notes(steps_type: &str, rows: &str) -> String {
    let chart = first_chart("a.sm", &song(steps_type, rows));
    let notes = chart.notes.iter().map(|note| {
        let end = note
            .kind
            .is_long()
            .then(|| format!("-{}", note.end_ms / 1e3));
        format!(
            "{}@{}{}",
            note.column,
            note.time_ms / 1e3,
            end.unwrap_or_default()
        )
    });
    notes.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_kind_of_note_is_timed_through_stops_and_tempo_changes() {
    let chart = first_chart("a.sm", SM);
    let expected = [
        Note::tap(0, 500.0),
        Note::hold(1, 1000.0, 3000.0),
        Note::new(NoteKind::Mine, 2, 1500.0),
        Note {
            kind: NoteKind::Roll,
            ..Note::hold(3, 3000.0, 3500.0)
        },
        Note::new(NoteKind::Lift, 0, 3500.0),
    ];
    assert_eq!(chart.notes, expected);
    let names = chart.metadata;
    assert_eq!(
        [
            names.title,
            names.title_unicode,
            names.creator,
            names.difficulty
        ],
        ["Tide: Reprise", "潮", "Chart Bot", "Hard"]
    );
}

#[test]
fn an_ssc_chart_may_have_its_own_delays_warps_and_fakes() {
    let read = charts("a.ssc", SSC);
    let [plain, gimmick] = &read.files[0].charts[..] else {
        panic!("{read:?}")
    };
    assert_eq!(starts(&plain.chart), [0.0, 2000.0]);
    assert_eq!(starts(&gimmick.chart), [0.0, 750.0, 1250.0, 2750.0]);
    assert_eq!(
        (
            gimmick.chart.keys,
            gimmick.chart.metadata.difficulty.as_str()
        ),
        (5, "Edit: Gimmick")
    );
    assert_ne!(plain.identity, gimmick.identity);
}

/// `MsdFile::ReadBuf`
#[test]
fn a_forgotten_semicolon_ends_at_the_next_tag_or_the_end_of_the_file() {
    for (from, to) in [
        ("-0.5;", "-0.5"),
        ("F000\n;", "F000"),
        ("F000\n;", "F000\n:\n;"),
    ] {
        assert_eq!(
            first_chart("a.sm", &SM.replace(from, to)),
            first_chart("a.sm", SM)
        );
    }
}

/// `LoadFromSMNoteDataStringWithPlayer`
#[test]
fn no_row_is_wrong() {
    let notes = |rows| notes("dance-single", rows);
    assert_eq!(notes("1 010 00101 000111"), "0@0 1@1 2@2 3@3");
    assert_eq!(notes("1H00 mX?1 & 0[7]1[12]00"), "0@0 3@1 1@3");
    assert_eq!(notes("2222 1F03 3323 0030"), "3@0-1 0@1 2@2-3");
    assert_eq!(notes(", 1000,,0100, ,0010"), "0@0 1@4 2@12");
    assert_eq!(
        notes(&format!("0 1 1{}", " 0".repeat(285)))
            .matches('@')
            .count(),
        1
    );
}

/// The same function in StepP1.
#[test]
fn a_brace_note_takes_one_column() {
    let rows = "{1|v|0|0}0001 0{2|h|0|0}100 0{3|n|0|0}{1|n|1|0}10 0{0|s|0|0}00{1|s|0|0}";
    assert_eq!(notes("pump-single", rows), "0@0 4@0 1@1-2 2@1 3@2 4@3");
}

/// `g_StepsTypeInfos`
#[test]
fn the_steps_type_gives_the_width_and_the_players() {
    for (steps_type, keys) in [
        ("dance-single", 4),
        ("Pump-Double", 10),
        ("para", 5),
        ("of-a-fork", 7),
    ] {
        assert_eq!(
            first_chart("a.sm", &song(steps_type, "1000001 1")).keys,
            keys
        );
    }
    for (steps_type, rows, kind, words) in [
        (
            "dance-couple",
            "10001000",
            ErrorKind::TwoPlayers,
            "two players",
        ),
        (
            "pump-routine",
            "1 & 1",
            ErrorKind::TwoPlayers,
            "pump-routine",
        ),
        ("of-a-fork", "1 & 1", ErrorKind::TwoPlayers, "two players"),
        ("lights-cabinet", "1", ErrorKind::OtherMode, "lights"),
        (
            "of-a-fork",
            &"1".repeat(19),
            ErrorKind::Unsupported,
            "19 columns",
        ),
        ("dance-single", "00001", ErrorKind::Empty, "no notes"),
    ] {
        assert_eq!(
            refused("a.sm", song(steps_type, rows), kind, words).line,
            Some(2)
        );
    }
}

#[test]
fn a_pump_coop_chart_is_refused_and_a_stored_one_has_every_players_notes() {
    for rows in ["1 X", "1 0y 03", "1 {Z|n|0|0}", "1 & 1"] {
        for steps_type in ["pump-double", "pump-halfdouble", "pump-of-a-fork"] {
            let text = song(steps_type, rows);
            refused("a.sm", text, ErrorKind::TwoPlayers, "two players");
        }
    }
    // Neither a sound's name, a cut column nor another game's letter is a player.
    assert_eq!(notes("pump-single", "1[x]0000X"), "0@0");
    assert_eq!(notes("dance-single", "1X00"), "0@0");

    let text = song("pump-double", "X00010000Y 0x000000z0 0300000030 Z");
    let Ok(Contents::Charts(read)) = formats::reread("a.sm", text.as_bytes(), &[0]) else {
        panic!("an .sm holds charts");
    };
    let metrics = read.iter().next().unwrap().1.chart.metrics();
    assert_eq!((metrics.notes, metrics.holds), (6, 2));
}

#[test]
fn a_chart_that_a_library_has_is_never_refused() {
    let text = [
        ("dance-couple", "10001000"),
        ("dance-single", "00001"),
        ("dance-couple", "1"),
        ("dance-single", "1"),
    ];
    let text = text
        .map(|(steps_type, rows)| song(steps_type, rows))
        .concat();
    let Ok(Contents::Charts(read)) = formats::reread("a.sm", text.as_bytes(), &[0, 1]) else {
        panic!("an .sm holds charts");
    };
    let shape = |(_, entry): (_, &formats::ChartEntry)| {
        (entry.index, entry.chart.keys, entry.chart.notes.len())
    };
    assert_eq!(
        read.iter().map(shape).collect::<Vec<_>>(),
        [(0, 8, 2), (1, 4, 0), (3, 4, 1)]
    );
    assert_eq!(
        read.files[0].charts[2],
        charts("a.sm", &text).files[0].charts[0]
    );
}

#[test]
fn a_chart_that_is_cut_before_its_rows_spares_the_ones_before_it() {
    let read = charts("a.ssc", &SSC[..SSC.find("#WARPS").unwrap()]);
    assert_eq!(read.iter().count(), 1);
    let kinds: Vec<_> = read.refused.iter().map(|error| error.kind).collect();
    assert_eq!(kinds, [ErrorKind::Truncated]);
}
