//! `.qr`, by the reader in Quaver.API's `Replay.cs`.

use outrigger_scoring::formats::read_qr;
use outrigger_scoring::{Modifier, Note, PackedReplay, Replay, Scorer};

use super::samples::{MD5, QUA, Qr};
use super::*;

fn with_mods(version: &str, mods: i64) -> Replay {
    let file = Qr {
        version,
        mods,
        ..Qr::PLAIN
    };
    read_qr(&file.bytes()).unwrap()
}

fn edges(frames: &str) -> Vec<(f64, u8, bool)> {
    let frames = frames.as_bytes();
    let replay = read_qr(
        &Qr {
            frames,
            ..Qr::PLAIN
        }
        .bytes(),
    )
    .unwrap();
    let edges = replay.edges.iter();
    edges
        .map(|edge| (edge.time_ms, edge.column, edge.down))
        .collect()
}

#[test]
fn every_version_gives_the_same_play() {
    let plain = with_mods("0.0.2", 0);
    let info = &plain.info;
    assert_eq!(
        (
            &*info.chart_md5,
            info.player_name.as_deref(),
            info.played_at_ms
        ),
        (MD5, Some("潮 Bot"), 1_735_689_600_000)
    );
    let header = info.header.unwrap();
    assert_eq!((header.counts, header.max_combo), ([2, 1, 0, 0, 0, 0], 3));
    for version in ["None", "0.0.1", "0.0.2", "0.0.3"] {
        // Every bit set is the game's word for no mods.
        assert_eq!(with_mods(version, -1), plain, "{version}");
    }
}

#[test]
fn a_play_is_judged_as_its_header_says() {
    let Ok(Contents::Replay(replay)) = formats::read("A.QR", &Qr::PLAIN.bytes()) else {
        panic!("a .qr is a replay");
    };
    let rules = replay.info.own_rules.built_in().unwrap();
    let mut scorer = Scorer::new(first_chart("a.qua", QUA), rules, None);
    let packed = replay.pack().unwrap();
    let score = scorer.score(&PackedReplay::read(&packed).unwrap()).unwrap();
    assert_eq!(score.counts[..6], replay.info.header.unwrap().counts);
    assert!(scorer.ranks(&replay.info));
}

#[test]
fn frames_have_times_of_their_own_and_a_wrong_one_is_passed_over() {
    assert_eq!(
        edges("-5|1,soon|0,7,20|9,30|0"),
        [
            (-5.0, 0, true),
            (20.0, 3, true),
            (30.0, 0, false),
            (30.0, 3, false)
        ]
    );
}

/// `VirtualReplayPlayer.HandleKeyPressesInFrame`
#[test]
fn both_scratch_keys_play_the_last_column() {
    let downs = [true, false, true, false, true, false];
    let expected = [10.0, 20.0, 20.0, 30.0, 50.0, 60.0].into_iter().zip(downs);
    let expected: Vec<_> = expected.map(|(time, down)| (time, 4, down)).collect();
    assert_eq!(edges("10|16,20|48,30|32,40|0,50|32,60|0"), expected);
}

/// `ModIdentifier`
#[test]
fn mods_set_the_rate_the_modifiers_or_why_it_cannot_be_judged() {
    for (bit, rate) in [
        (1, 0.5),
        (5, 0.9),
        (6, 1.1),
        (15, 2.0),
        (24, 0.55),
        (28, 0.95),
        (33, 1.05),
        (42, 1.95),
    ] {
        assert_eq!(with_mods("0.0.2", 1 << bit).info.rate, rate);
    }
    assert!(with_mods("0.0.1", 1 << 19).info.autoplay);
    assert_eq!(
        with_mods("0.0.1", 1 << 22).info.modifiers,
        [Modifier::holds_to_taps()]
    );
    assert_eq!(
        with_mods("0.0.2", 1 | 1 << 21 | 1 << 44),
        with_mods("0.0.2", 0)
    );
    for (bit, name) in [
        (23, "Randomize"),
        (29, "Inverse"),
        (30, "Full LN"),
        (60, "bit 60"),
    ] {
        let reason = with_mods("0.0.2", 1 << bit).info.unreproducible.unwrap();
        assert!(reason.contains(name), "{reason}");
    }
}

/// `Qua.MirrorHitObjects`. In 32 bits, Mirror is the sign.
#[test]
fn mirror_leaves_a_scratch_lane_in_place() {
    let modifiers = with_mods("0.0.1", i32::MIN.into()).info.modifiers;
    for (keys, expected) in [(4, &[3, 2, 1, 0][..]), (5, &[3, 2, 1, 0, 4])] {
        let chart = Chart {
            keys,
            notes: (0..keys).map(|column| Note::tap(column, 0.0)).collect(),
            ..first_chart("a.qua", QUA)
        };
        let mirrored = chart.modified(&modifiers);
        let columns: Vec<_> = mirrored.notes.iter().map(|note| note.column).collect();
        assert_eq!(columns, expected);
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let of_version = |version| {
        Qr {
            version,
            ..Qr::PLAIN
        }
        .bytes()
    };
    refused(
        "a.qr",
        of_version("0.1.0"),
        ErrorKind::NewerVersion,
        "0.1.0",
    );
    refused(
        "a.qr",
        of_version("hello"),
        ErrorKind::Malformed,
        "not a Quaver replay",
    );
    let whole = Qr::PLAIN.bytes();
    for length in 0..whole.len() {
        refused("a.qr", &whole[..length], ErrorKind::Truncated, "cut short");
    }
}
