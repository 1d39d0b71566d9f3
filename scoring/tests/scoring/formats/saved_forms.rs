//! Files as editors, Git and other systems save them.

use md5::{Digest, Md5};
use outrigger_scoring::formats::read_play;

use super::samples::{CHARTS, OSU, PLAY};
use super::*;

/// The same text in other bytes.
fn forms(text: &str) -> [Vec<u8>; 6] {
    let crlf = text.replace('\n', "\r\n");
    [
        format!("\u{feff}{text}").into(),
        format!("\u{feff}{crlf}").into(),
        text.replace('\n', "\r").into(),
        text.replacen('\n', "\r\n", 3).into(),
        format!("\u{feff}{crlf}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        crlf.into(),
    ]
}

#[test]
fn boms_line_endings_and_the_extensions_case_change_neither_chart_nor_identity() {
    for (name, text) in CHARTS {
        let clean = charts(name, text).files.remove(0).charts;
        for form in forms(text) {
            assert_eq!(
                charts(&name.to_uppercase(), &form).files[0].charts,
                clean,
                "{name}"
            );
        }
    }
    for form in forms(PLAY) {
        assert_eq!(
            read_play(&form).unwrap(),
            read_play(PLAY.as_bytes()).unwrap()
        );
    }
}

#[test]
fn blank_lines_and_spaces_at_their_ends_change_no_chart() {
    for (name, text) in CHARTS {
        for form in [
            format!("\n\n{text}\n\n"),
            text.replace('\n', "\n\n"),
            text.replace('\n', " \t\n"),
            text.trim_end().to_owned(),
        ] {
            assert_eq!(first_chart(name, &form), first_chart(name, text), "{form}");
        }
    }
}

#[test]
fn a_replay_finds_a_chart_whose_line_endings_were_converted() {
    let md5 = |bytes: &[u8]| -> String {
        Md5::digest(bytes)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    };
    let [bom_lf, bom_crlf, .., crlf] = forms(OSU);
    for saved in forms(OSU) {
        let read = charts("a.osu", &saved);
        let (file, entry) = read.iter().next().unwrap();
        assert_eq!(entry.identity, md5(&crlf));
        for played in [OSU.as_bytes(), &bom_lf, &bom_crlf, &crlf, &saved] {
            assert!(file.md5s(entry).contains(&md5(played)));
        }
    }
}
