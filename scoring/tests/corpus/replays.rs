//! Real plays against the results that osu! wrote down.

use std::sync::OnceLock;

use outrigger_scoring::formats::{ErrorKind, read_osr, write_osr};

use crate::accuracy::{Comparison, Group, Summary};
use crate::plays::{self, Play};
use crate::{Corpus, Test};

pub const TESTS: &[Test] = &[
    (
        "every_play_finds_its_chart_and_header",
        every_play_finds_its_chart_and_header,
    ),
    (
        "score_v1_is_exact_with_few_holds_or_none",
        score_v1_is_exact_with_few_holds_or_none,
    ),
    (
        "score_v1_is_close_with_many_holds",
        score_v1_is_close_with_many_holds,
    ),
    ("score_v2_is_close", score_v2_is_close),
    (
        "a_replay_written_again_has_the_same_keys",
        a_replay_written_again_has_the_same_keys,
    ),
    (
        "odd_replays_are_read_or_name_their_mode",
        odd_replays_are_read_or_name_their_mode,
    ),
];

fn all(corpus: &Corpus) -> &'static [Play] {
    static PLAYS: OnceLock<Vec<Play>> = OnceLock::new();
    PLAYS.get_or_init(|| plays::load(&corpus.0.join("plays")).unwrap())
}

fn every_play_finds_its_chart_and_header(corpus: &Corpus) {
    for row in corpus.table("plays.tsv") {
        let name = &row["replay"];
        let play = all(corpus)
            .iter()
            .find(|play| play.file.path.ends_with(name))
            .expect(name);
        let number = |column: &str| row[column].parse::<u32>().unwrap();
        let (header, metrics) = (Comparison::of(play).header, play.chart.metrics());
        assert_eq!(
            header.counts,
            ["max", "n300", "n200", "n100", "n50", "miss"].map(number),
            "{name}"
        );
        assert_eq!(
            [
                header.max_combo,
                metrics.keys.into(),
                metrics.notes,
                metrics.holds
            ],
            ["max_combo", "keys", "notes", "holds"].map(number),
            "{name}"
        );
        let group = match Group::of(play) {
            Group::V1Taps => "v1-taps",
            Group::V1FewHolds => "v1-few-holds",
            Group::V1Holds => "v1-holds",
            Group::V2 => "v2",
            Group::Lazer => "lazer",
        };
        assert_eq!(group, row["group"], "{name}");
        assert_eq!(
            play.replay().info.autoplay,
            row["mods"].contains("AT"),
            "{name}"
        );
    }
}

fn score_v1_is_exact_with_few_holds_or_none(corpus: &Corpus) {
    let taps = Summary::of(all(corpus), Group::V1Taps);
    assert!(
        taps.plays > 0 && taps.exact == taps.plays && taps.combo_error <= 1,
        "{taps:?}"
    );
    let few = Summary::of(all(corpus), Group::V1FewHolds);
    assert!(
        few.plays > 0 && few.exact == few.plays && few.combo_error <= 2,
        "{few:?}"
    );
}

fn score_v1_is_close_with_many_holds(corpus: &Corpus) {
    let holds = Summary::of(all(corpus), Group::V1Holds);
    assert!(
        holds.exact >= 56 && holds.accuracy_error <= 0.1 && holds.combo_error <= 10,
        "{holds:?}"
    );
}

fn score_v2_is_close(corpus: &Corpus) {
    let v2 = Summary::of(all(corpus), Group::V2);
    assert!(v2.exact >= 5 && v2.accuracy_error <= 0.1, "{v2:?}");
}

fn a_replay_written_again_has_the_same_keys(corpus: &Corpus) {
    for play in all(corpus).iter().step_by(15) {
        let original = read_osr(&play.file.bytes).unwrap();
        let again = read_osr(&write_osr(&original).unwrap()).unwrap();
        assert!(again.edges == original.edges, "{:?}", play.file.path);
    }
}

fn odd_replays_are_read_or_name_their_mode(corpus: &Corpus) {
    for file in corpus.files("odd-replays") {
        let bytes = corpus.bytes(&file);
        let is_mania = bytes[0] == 3;
        match read_osr(&bytes) {
            Ok(replay) => assert!(is_mania && !replay.edges.is_empty(), "{file}"),
            Err(error) => assert!(
                !is_mania && error.kind == ErrorKind::OtherMode,
                "{file}: {error}"
            ),
        }
    }
}
