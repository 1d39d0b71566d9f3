//! Real charts against figures from other programs.

use outrigger_scoring::formats::{self, Contents, ErrorKind};
use outrigger_scoring::{Calculator, Chart, Difficulty, Note};

use crate::{Corpus, Test};

pub const TESTS: &[Test] = &[
    (
        "stepmania_counts_and_times_match_simfile",
        stepmania_counts_and_times_match_simfile,
    ),
    (
        "every_chart_is_read_or_names_its_mode",
        every_chart_is_read_or_names_its_mode,
    ),
    (
        "osu_notes_and_stars_match_rosu",
        osu_notes_and_stars_match_rosu,
    ),
    (
        "spinners_and_sliders_are_where_stable_puts_them",
        spinners_and_sliders_are_where_stable_puts_them,
    ),
    (
        "published_stars_and_pp_are_reproduced",
        published_stars_and_pp_are_reproduced,
    ),
    (
        "a_song_in_two_formats_has_the_same_notes",
        a_song_in_two_formats_has_the_same_notes,
    ),
];

fn chart(corpus: &Corpus, file: &str, index: usize) -> Chart {
    let bytes = corpus.bytes(file);
    let Contents::Charts(charts) = formats::read(file, &bytes).unwrap() else {
        panic!("{file} is a replay");
    };
    let found = charts.iter().find(|(_, entry)| entry.index == index);
    found.expect(file).1.chart.clone()
}

fn stepmania_counts_and_times_match_simfile(corpus: &Corpus) {
    for row in corpus.table("stepmania-times.tsv") {
        let number = |column: &str| row[column].parse::<f64>().unwrap();
        let chart = chart(corpus, &row["file"], number("chart_index") as usize);
        let metrics = chart.metrics();
        assert_eq!(chart.metadata.difficulty, row["difficulty"], "{row:?}");
        assert_eq!(
            [metrics.notes, metrics.holds, metrics.mines].map(f64::from),
            ["notes", "holds_and_rolls", "mines"].map(number),
            "{row:?}"
        );
        let errors = [
            metrics.first_note_ms - number("first_note_ms"),
            metrics.last_note_ms - number("last_note_ms"),
        ];
        assert!(
            errors.iter().all(|error| error.abs() <= 1.0),
            "{errors:?} in {row:?}"
        );
    }
}

fn every_chart_is_read_or_names_its_mode(corpus: &Corpus) {
    for file in corpus.files("charts") {
        let refused = match formats::read(&file, &corpus.bytes(&file)) {
            Ok(Contents::Charts(charts)) => charts.refused,
            Ok(Contents::Replay(_)) => panic!("{file} is a replay"),
            Err(error) => vec![error],
        };
        for error in refused {
            assert!(
                matches!(error.kind, ErrorKind::OtherMode | ErrorKind::Empty),
                "{error}"
            );
            assert!(error.to_string().starts_with(&file), "{error}");
        }
    }
}

/// rosu-pp has a reader of its own, a port of lazer's.
fn osu_notes_and_stars_match_rosu(corpus: &Corpus) {
    for file in corpus
        .files("charts")
        .iter()
        .filter(|file| file.ends_with(".osu"))
    {
        let bytes = corpus.bytes(file);
        let theirs = rosu_pp::Beatmap::from_bytes(&bytes).unwrap();
        let ours = formats::read_osu(&bytes);
        let is_mania = theirs.mode == rosu_pp::model::mode::GameMode::Mania;
        assert_eq!(ours.is_ok(), is_mania, "{file}: {:?}", ours.err());
        let Ok(ours) = ours else { continue };
        let starts = ours.notes.iter().map(|note| note.time_ms);
        assert!(
            starts.eq(theirs.hit_objects.iter().map(|object| object.start_time)),
            "{file}"
        );
        // It leaves a spinner in the middle column, where osu! draws one at random.
        if theirs.hit_objects.iter().any(|object| object.is_spinner()) {
            continue;
        }
        let stars = Difficulty::new(Calculator::Osu, &ours, 1.0)
            .unwrap()
            .rating()[0];
        let expected = rosu_pp::Difficulty::new().calculate(&theirs).stars();
        assert!(
            (stars - expected).abs() < 1e-9,
            "{file}: {stars}, not {expected}"
        );
    }
}

/// From lazer's `4869637-expected-conversion.json`.
fn spinners_and_sliders_are_where_stable_puts_them(corpus: &Corpus) {
    let notes = chart(corpus, "charts/4869637.osu", 0).notes;
    for expected in [
        Note::hold(0, 11783.0, 15116.0),
        Note::hold(1, 15116.0, 15235.0),
        Note::hold(2, 16545.0, 16783.0),
    ] {
        assert!(notes.contains(&expected), "{expected:?}");
    }
}

/// From the test suites of rosu-pp and of osu!lazer.
fn published_stars_and_pp_are_reproduced(corpus: &Corpus) {
    for (file, rate, stars, best_pp) in [
        (
            "charts/1638954.osu",
            1.0,
            3.358304846842773,
            Some(108.92297471705167),
        ),
        (
            "charts/1638954.osu",
            1.5,
            4.6072892053157295,
            Some(224.52717042937203),
        ),
        ("charts/diffcalc-test.osu", 1.0, 2.3493769750220914, None),
        ("charts/diffcalc-test.osu", 1.5, 2.797245912537965, None),
    ] {
        let mut difficulty =
            Difficulty::new(Calculator::Osu, &chart(corpus, file, 0), rate).unwrap();
        let ours = (
            difficulty.rating()[0],
            difficulty.performance(100.0).unwrap(),
        );
        assert!((ours.0 - stars).abs() < 1e-9, "{file} at {rate}: {ours:?}");
        assert!(
            best_pp.is_none_or(|pp| (ours.1 - pp).abs() < 1e-9),
            "{file} at {rate}: {ours:?}"
        );
    }
}

fn a_song_in_two_formats_has_the_same_notes(corpus: &Corpus) {
    let notes = |file: String| {
        let mut notes = chart(corpus, &file, 0).notes;
        notes.sort_by_key(|note| note.column);
        notes
    };
    for (song, first, second) in [
        ("megalovania", "osu", "qua"),
        ("giga-violate", "sm", "ssc"),
        ("teststoptiming", "sm", "ssc"),
        ("teststuttergimmicktiming", "sm", "ssc"),
    ] {
        let [first, second] =
            [first, second].map(|format| notes(format!("charts/{song}.{format}")));
        assert_eq!(first.len(), second.len(), "{song}");
        for (a, b) in first.iter().zip(second) {
            let close = (a.time_ms - b.time_ms).abs() <= 1.0 && (a.end_ms - b.end_ms).abs() <= 1.0;
            assert!(
                close && (a.column, a.kind) == (b.column, b.kind),
                "{song}: {a:?}, {b:?}"
            );
        }
    }
}
