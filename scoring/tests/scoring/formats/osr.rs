//! `.osr`.

use outrigger_scoring::formats::{read_osr, write_osr};
use outrigger_scoring::synthetic::{Bot, ChartPlan};
use outrigger_scoring::{Header, Modifier, OwnRules, PlayInfo};

use super::samples::{MD5, Osr};
use super::*;

fn edges(osr: Osr) -> Vec<(f64, u8, bool)> {
    let replay = read_osr(&osr.bytes()).unwrap();
    replay
        .edges
        .iter()
        .map(|edge| (edge.time_ms, edge.column, edge.down))
        .collect()
}

fn stable(mods: u32) -> PlayInfo {
    read_osr(
        &Osr {
            mods,
            ..Osr::STABLE
        }
        .bytes(),
    )
    .unwrap()
    .info
}

fn lazer(score: &str) -> PlayInfo {
    read_osr(
        &Osr {
            score: score.as_bytes(),
            ..Osr::LAZER
        }
        .bytes(),
    )
    .unwrap()
    .info
}

#[test]
fn the_header_is_read() {
    let expected = PlayInfo {
        chart_md5: MD5.to_owned(),
        player_name: Some("潮 Bot".to_owned()),
        played_at_ms: 1_735_689_600_000,
        header: Some(Header {
            counts: [320, 300, 200, 100, 50, 7],
            max_combo: 99,
            score: 987_654,
        }),
        ..PlayInfo::default()
    };
    assert_eq!(stable(0), expected);
}

#[test]
fn frames_become_edges_in_every_version() {
    let expected = [
        (1000.0, 0, true),
        (1040.0, 0, false),
        (1040.0, 3, true),
        (1050.0, 3, false),
    ];
    for version in [20_101_010, 20_131_113, 20_210_520, 30_000_000, 30_000_016] {
        assert_eq!(
            edges(Osr {
                version,
                ..Osr::STABLE
            }),
            expected,
            "{version}"
        );
    }
    let frames = b"-20|0|0|0,1019.6|1.0|0|0,40|8|0|0,10|0|0|0";
    assert_eq!(
        edges(Osr {
            frames,
            ..Osr::LAZER
        }),
        expected
    );
}

#[test]
fn mod_bits_set_the_rules_the_rate_and_the_modifiers() {
    let v1 = OwnRules::new("osu-v1");
    assert_eq!(
        stable(1 | 2).own_rules,
        OwnRules {
            no_fail: true,
            easy: true,
            ..v1.clone()
        }
    );
    assert_eq!(
        stable(16).own_rules,
        OwnRules {
            hard_rock: true,
            ..v1
        }
    );
    assert_eq!(stable(1 << 29).own_rules, OwnRules::new("osu-v2"));
    assert_eq!(
        [64, 64 | 512, 256].map(|mods| stable(mods).rate),
        [1.5, 1.5, 0.75]
    );
    assert_eq!(stable(1 << 30).modifiers, [Modifier::mirror()]);
    assert!(!stable(2048).ranks());
    assert_eq!(stable(8 | 32 | 1024), stable(0));
}

#[test]
fn lazers_list_of_mods_replaces_the_bits() {
    let info = read_osr(
        &Osr {
            mods: 64 | 16,
            ..Osr::LAZER
        }
        .bytes(),
    )
    .unwrap()
    .info;
    assert_eq!(
        (info.rate, info.own_rules),
        (1.2, OwnRules::new("osu-lazer"))
    );
    let info = lazer(r#"{"mods":[{"acronym":"CL"},{"acronym":"HO"}],"rank":"F"}"#);
    assert!(info.own_rules.classic && info.abandoned);
    assert_eq!(info.modifiers, [Modifier::holds_to_taps()]);
}

#[test]
fn what_cannot_be_reproduced_is_named() {
    let no_frames = read_osr(
        &Osr {
            frames: b"",
            ..Osr::STABLE
        }
        .bytes(),
    )
    .unwrap()
    .info;
    for (info, words) in [
        (stable(1 << 21), "Random"),
        (stable(64 | 256), "two different rates"),
        (lazer(r#"{"mods":[{"acronym":"WU"}]}"#), "Wind Up"),
        (lazer(r#"{"mods":[{"acronym":"ZZ"}]}"#), "\"ZZ\""),
        (
            lazer(r#"{"mods":[{"acronym":"DA","settings":{"overall_difficulty":1}}]}"#),
            "Difficulty Adjust",
        ),
        (no_frames, "not the key presses"),
    ] {
        assert!(info.unreproducible.unwrap().contains(words), "{words}");
    }
}

#[test]
fn only_a_slow_game_has_a_frame_length() {
    let frame_ms = |gaps: &str| {
        let frames = gaps
            .split(' ')
            .map(|gap| format!("{gap}|0|0|0,"))
            .collect::<String>()
            .repeat(100);
        read_osr(
            &Osr {
                frames: frames.as_bytes(),
                ..Osr::STABLE
            }
            .bytes(),
        )
        .unwrap()
        .info
        .frame_ms
    };
    assert_eq!(frame_ms("4 8 17 12 4 16"), Some(4));
    assert_eq!(frame_ms("1 5 17 9 2 16"), None);
}

#[test]
fn a_wrong_replay_is_refused_by_its_cause() {
    refused(
        "a.osr",
        Osr {
            mode: 0,
            ..Osr::STABLE
        }
        .bytes(),
        ErrorKind::OtherMode,
        "osu!standard",
    );
    for (frames, words) in [
        ("0|0|0|0,x|1|0|0,", "frame 2"),
        ("999999999|1|0|0,", "24 hours"),
    ] {
        refused(
            "a.osr",
            Osr {
                frames: frames.as_bytes(),
                ..Osr::STABLE
            }
            .bytes(),
            ErrorKind::Malformed,
            words,
        );
    }
}

#[test]
fn a_written_replay_reads_back_or_is_refused() {
    let mut replay = Bot::new("Bot", 15.0, 1).play(&ChartPlan::default().generate());
    replay.info = PlayInfo {
        player_name: None,
        ..stable(1 | 16 | 64 | 1 << 30)
    };
    assert_eq!(read_osr(&write_osr(&replay).unwrap()).unwrap(), replay);
    replay.info.rate = 1.2;
    assert!(
        write_osr(&replay)
            .unwrap_err()
            .message
            .contains("save it as an .orplay")
    );
    replay.info.own_rules.judgement = "osu-lazer".to_owned();
    assert_eq!(read_osr(&write_osr(&replay).unwrap()).unwrap(), replay);
}
