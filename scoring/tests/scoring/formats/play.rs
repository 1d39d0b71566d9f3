//! `.orplay`.

use outrigger_scoring::Modifier;
use outrigger_scoring::formats::{read_play, write_play};

use super::samples::PLAY;
use super::*;

#[test]
fn a_play_keeps_its_name_rate_and_modifiers_and_is_written_as_it_was_read() {
    let replay = read_play(PLAY.as_bytes()).unwrap();
    let info = &replay.info;
    assert_eq!(
        (info.player_name.as_deref(), info.rate, info.abandoned),
        (Some("潮 Bot"), 1.2, true)
    );
    assert_eq!(info.modifiers, [Modifier::mirror()]);
    assert_eq!(
        String::from_utf8(write_play(&replay).unwrap()).unwrap(),
        PLAY.replace('\n', "") + "\n"
    );
}

#[test]
fn an_unknown_modifier_keeps_the_play_but_makes_it_unavailable() {
    let replay = read_play(
        PLAY.replace(r#""kind":"mirror""#, r#""kind":"spin""#)
            .as_bytes(),
    )
    .unwrap();
    assert!(replay.info.unreproducible.unwrap().contains("spin"));
    assert_eq!(replay.edges.len(), 2);
}

#[test]
fn a_wrong_play_is_refused_by_its_cause() {
    for (from, to, kind, words) in [
        (
            r#""version":1"#,
            r#""version":2"#,
            ErrorKind::NewerVersion,
            "version 2",
        ),
        (
            "outrigger-play",
            "other",
            ErrorKind::Malformed,
            "outrigger-play",
        ),
        ("1.2", "0", ErrorKind::Malformed, "the rate is 0"),
        ("1.2", "fast", ErrorKind::Malformed, "line 3"),
        ("3,true", "18,true", ErrorKind::Malformed, "column 18"),
        ("1040.0", "1e300", ErrorKind::Malformed, "24 hours"),
        (
            "0123456789abcdef",
            "../",
            ErrorKind::Malformed,
            "not an MD5",
        ),
    ] {
        refused("a.orplay", edited(PLAY, from, to).0, kind, words);
    }
}
