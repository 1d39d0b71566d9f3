//! Writes an `.osu`.

use super::objects::{CIRCLE, HOLD};
use super::{FIELD_WIDTH, MANIA, SIGNATURE};
use crate::formats::text::name;
use crate::{Chart, Note};

/// Writes a chart as osu! stable saves one, so the file's MD5 is also the chart's identity.
///
/// The format has only taps and holds: a roll becomes a hold and a lift a tap, and mines are
/// left out.
pub fn write_osu(chart: &Chart) -> Vec<u8> {
    let names = &chart.metadata;
    let mut lines = vec![
        format!("{SIGNATURE}14"),
        "\r\n[General]".to_owned(),
        format!("Mode: {MANIA}"),
        "\r\n[Metadata]".to_owned(),
        format!("Title:{}", name(&names.title)),
        format!("TitleUnicode:{}", name(&names.title_unicode)),
        format!("Artist:{}", name(&names.artist)),
        format!("ArtistUnicode:{}", name(&names.artist_unicode)),
        format!("Creator:{}", name(&names.creator)),
        format!("Version:{}", name(&names.difficulty)),
        "\r\n[Difficulty]".to_owned(),
        format!("CircleSize:{}", chart.keys),
        format!("OverallDifficulty:{}", chart.overall_difficulty),
        "\r\n[TimingPoints]".to_owned(),
    ];
    for tempo in &chart.tempos {
        let beat_ms = 60e3 / tempo.bpm;
        lines.push(format!("{},{beat_ms},4,1,0,100,1,0", tempo.time_ms));
    }
    lines.push("\r\n[HitObjects]".to_owned());
    lines.extend(chart.playable_notes().map(|note| line(note, chart.keys)));
    (lines.join("\r\n") + "\r\n").into_bytes()
}

fn line(note: &Note, keys: u8) -> String {
    let x = ((f64::from(note.column) + 0.5) * FIELD_WIDTH / f64::from(keys)).floor();
    if note.kind.is_long() {
        format!("{x},192,{},{HOLD},0,{}:0:0:0:0:", note.time_ms, note.end_ms)
    } else {
        format!("{x},192,{},{CIRCLE},0,0:0:0:0:", note.time_ms)
    }
}
