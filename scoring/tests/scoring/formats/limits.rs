//! Files that are cut short, lie about their lengths, or unpack to too much.

use outrigger_scoring::formats::Format;
use outrigger_scoring::formats::limits::*;

use super::samples::{OSU, Osr, PLAY, QUA, zip};
use super::*;

#[test]
fn an_empty_or_oversized_file_is_refused_unread() {
    for format in Format::ALL {
        refused(
            &format!("a.{}", format.extension()),
            "",
            ErrorKind::Truncated,
            "empty",
        );
        assert_eq!(
            format.check_size(2 << 30).unwrap_err().kind,
            ErrorKind::TooLarge
        );
    }
    refused(
        "a.sm",
        vec![0; MAX_CHART_BYTES + 1],
        ErrorKind::TooLarge,
        "32 MiB",
    );
}

#[test]
fn a_replay_or_an_archive_is_refused_wherever_it_is_cut() {
    for (name, bytes) in [
        ("a.osr", Osr::STABLE.bytes()),
        ("a.osr", Osr::LAZER.bytes()),
        ("a.osz", zip(&[("a.osu", OSU.as_bytes())])),
    ] {
        for length in 2..bytes.len() {
            refused(name, &bytes[..length], ErrorKind::Truncated, "cut short");
        }
    }
    refused(
        "a.orplay",
        &PLAY[..PLAY.len() - 9],
        ErrorKind::Truncated,
        "cut short",
    );
}

#[test]
fn an_absurd_length_in_a_replay_reserves_nothing() {
    let osr = Osr::STABLE.bytes();
    let block = memchr::memmem::find(&osr, &[0x5d, 0, 0]).unwrap();
    let with = |at: usize, bytes: &[u8]| [&osr[..at], bytes, &osr[at + bytes.len()..]].concat();
    refused(
        "a.osr",
        with(6, &[0xff, 0xff, 0xff, 0xff, 0x07]),
        ErrorKind::Truncated,
        "MD5",
    );
    refused(
        "a.osr",
        with(6, &[0xff; 12]),
        ErrorKind::Malformed,
        "not text",
    );
    refused(
        "a.osr",
        with(block - 4, &i32::MAX.to_le_bytes()),
        ErrorKind::Truncated,
        "frames",
    );
    refused(
        "a.osr",
        with(block - 4, &i32::MIN.to_le_bytes()),
        ErrorKind::Malformed,
        "length",
    );
    refused(
        "a.osr",
        with(block + 1, &u32::MAX.to_le_bytes()),
        ErrorKind::TooLarge,
        "dictionary",
    );
    refused(
        "a.osr",
        with(block + 5, &(1u64 << 37).to_le_bytes()),
        ErrorKind::Malformed,
        "LZMA",
    );
}

#[test]
fn an_lzma_bomb_is_stopped_at_its_limit() {
    let frame = format!("0|0|0|{},", "0".repeat(1000));
    let frames = frame.repeat(MAX_UNPACKED_REPLAY_BYTES / 1000).into_bytes();
    refused(
        "a.osr",
        Osr {
            frames: &frames,
            ..Osr::STABLE
        }
        .bytes(),
        ErrorKind::TooLarge,
        "64 MiB",
    );
    let blank = vec![b' '; MAX_UNPACKED_SCORE_BYTES + 1];
    refused(
        "a.osr",
        Osr {
            frames: &blank,
            ..Osr::STABLE
        }
        .bytes(),
        ErrorKind::TooLarge,
        "in a frame",
    );
    refused(
        "a.osr",
        Osr {
            score: &blank,
            ..Osr::LAZER
        }
        .bytes(),
        ErrorKind::TooLarge,
        "1 MiB",
    );
    let mashing = "0|262143|0|0,0|0|0|0,".repeat(120_000).into_bytes();
    refused(
        "a.osr",
        Osr {
            frames: &mashing,
            ..Osr::STABLE
        }
        .bytes(),
        ErrorKind::TooLarge,
        "presses",
    );
}

#[test]
fn a_zip_bomb_is_stopped_whatever_size_it_states() {
    let mut bomb = zip(&[("bomb.osu", &vec![b' '; MAX_CHART_BYTES + 1000])]);
    refused(
        "a.osz",
        &bomb,
        ErrorKind::TooLarge,
        "a.osz/bomb.osu: the file is past the limit",
    );
    let stated_size = memchr::memmem::rfind(&bomb, b"PK\x01\x02").unwrap() + 24;
    bomb[stated_size..][..4].copy_from_slice(&100u32.to_le_bytes());
    let error = formats::read("a.osz", &bomb).map(drop).unwrap_err();
    assert_eq!(error.file, "a.osz/bomb.osu");
}

#[test]
fn a_file_has_a_limited_number_of_charts() {
    let names: Vec<_> = (0..=MAX_CHARTS_PER_FILE)
        .map(|index| format!("{index}.osu"))
        .collect();
    let entries: Vec<_> = names
        .iter()
        .map(|name| (name.as_str(), &b"x"[..]))
        .collect();
    refused("a.osz", zip(&entries), ErrorKind::TooLarge, "1000 charts");
    refused(
        "a.ssc",
        "#NOTEDATA:;".repeat(MAX_CHARTS_PER_FILE + 1),
        ErrorKind::TooLarge,
        "1000 charts",
    );
}

#[test]
fn yaml_aliases_and_nesting_are_limited() {
    let mut aliases = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        aliases += &format!(
            "a{level}: &a{level} [*a{below}, *a{below}]\n",
            below = level - 1
        );
    }
    refused("a.qua", aliases + QUA, ErrorKind::TooLarge, "limit");
    refused(
        "a.qua",
        format!("a: {}\n{QUA}", "[".repeat(100_000)),
        ErrorKind::Malformed,
        "limit",
    );
}
