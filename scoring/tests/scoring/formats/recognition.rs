//! Which format a file has, and which encoding.

use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use outrigger_scoring::formats::Format;

use super::samples::{OSU, Osr, SM, zip};
use super::*;

#[test]
fn lazers_export_is_an_archive() {
    let archive = zip(&[("a.osu", OSU.as_bytes())]);
    assert_eq!(first_chart("a.OLZ", &archive), first_chart("a.osu", OSU));
}

#[test]
fn a_file_with_no_extension_is_known_by_its_start() {
    let name = "osu.data/files/0/0a/0a1b2c";
    let with_bom = format!("\u{feff}\r\n{OSU}");
    for (bytes, format) in [
        (with_bom.as_bytes(), Some(Format::Osu)),
        (&Osr::LAZER.bytes(), Some(Format::Osr)),
        (b"ID3\x03\0\0\0", None),
        (b"\0\0\0\x20ftypisom", None),
        (b"[General]\nName: a skin", None),
        (b"", None),
    ] {
        let start = &bytes[..bytes.len().min(Format::START_BYTES)];
        assert_eq!(Format::recognise(name, start), format);
        assert_eq!(formats::read(name, bytes).is_ok(), format.is_some());
    }
    assert_eq!(Format::recognise("a.osu.bak", OSU.as_bytes()), None);
}

#[test]
fn titles_in_older_encodings_are_read() {
    for (encoding, title) in [
        (WINDOWS_1252, "Café Señor"),
        (WINDOWS_1251, "Прогулка по берегу"),
        // Its last byte is a backslash, which would make the semicolon plain text.
        (SHIFT_JIS, "ひみつの時刻表"),
        (EUC_KR, "바다의 노래"),
        (GBK, "海边的小夜曲"),
    ] {
        let song = SM.replace("潮;\n", &format!("{title};"));
        let chart = first_chart("a.sm", &encoding.encode(&song).0);
        assert_eq!(chart, first_chart("a.sm", &song));
        let chart = first_chart("a.osu", &encoding.encode(&OSU.replace('潮', title)).0);
        assert_eq!(chart.metadata.title_unicode, title);
    }
}
