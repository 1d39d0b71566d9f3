//! A small file of each format.

use std::io::{Cursor, Read, Write};

use liblzma::read::XzEncoder;
use liblzma::stream::{LzmaOptions, Stream};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const OSU: &str = "osu file format v14

[General]
Mode: 3

[Metadata]
Title:Tide: Reprise
TitleUnicode:潮
Artist:Harbour
Creator:Chart Bot
Version:Easy

[Difficulty]
CircleSize:4
OverallDifficulty:7.5
SliderMultiplier:1

[TimingPoints]
0,500,4,1,0,100,1,0
3000,-50,4,1,0,100,0,0

[HitObjects]
64,192,1000,1,0,0:0:0:0:
448,192,1500,128,0,2000:0:0:0:0:
192,192,3000,2,0,L|192:0,1,100
320,192,4000,5,0,0:0:0:0:
320,192,4500,1,0,0:0:0:0:
";

pub const SM: &str = "#TITLE:潮;
#TITLETRANSLIT:Tide\\: Reprise;
#OFFSET:-0.5;
#BPMS:0=120,4=240;
#STOPS:2=1;
#NOTES:
  dance-single:
  Chart Bot:
  Hard:
  9:
  0,0,0,0,0:
1000
0200 // a hold
00M0
0304
,
L003
F000
;
";

pub const SSC: &str = "#VERSION:0.83;
#TITLE:潮;
#OFFSET:0;
#BPMS:0=60;
#NOTEDATA:;
#STEPSTYPE:dance-single;
#DIFFICULTY:Easy;
#NOTES:
1000
0100
;
#NOTEDATA:;
#STEPSTYPE:pump-single;
#DIFFICULTY:Edit;
#DESCRIPTION:Gimmick;
#BPMS:0=120;
#DELAYS:1=0.25;
#WARPS:2=1;
#FAKES:4=1;
#NOTES:
10000
01000
00100
00010
,
00001
10000
;
";

pub const QUA: &str = "AudioFile: audio.mp3
Mode: Keys4
Title: 潮
Artist: 1999
DifficultyName: Easy
TimingPoints:
- Bpm: 120
- StartTime: 900
  Bpm: Infinity
HitObjects:
- Lane: 1
  KeySounds: []
- StartTime: 500
  Lane: 4
  EndTime: 1000
  KeySounds: []
- StartTime: 1500
  Lane: 2
  Type: Mine
  KeySounds: []
";

pub const CHARTS: [(&str, &str); 4] =
    [("a.osu", OSU), ("a.sm", SM), ("a.ssc", SSC), ("a.qua", QUA)];

pub const MD5: &str = "0123456789abcdef0123456789abcdef";
pub const FRAMES: &str =
    "0|256|-500|0,-1|256|-500|0,1001|1|0|0,16|1|0|0,24|8|0|0,10|0|0|0,-12345|0|0|7,";

pub const PLAY: &str = r#"{"format":"outrigger-play","version":1,
"chartMd5":"0123456789abcdef0123456789abcdef","playerName":"潮 Bot","playedAtMs":1735689600000,
"rate":1.2,"modifiers":[{"id":"mirror","name":"Mirror","operations":[{"kind":"mirror"}]}],
"rules":{"judgement":"quaver","hardRock":false,"easy":false,"noFail":false,"classic":false},
"abandoned":true,"autoplay":false,"unreproducible":null,
"edges":[[1000.25,3,true],[1040.0,3,false]]}
"#;

/// An `.osr`, laid out by hand so that the reader is not checked against our own writer.
pub struct Osr<'a> {
    pub mode: u8,
    pub version: u32,
    pub mods: u32,
    pub frames: &'a [u8],
    /// Lazer's JSON.
    pub score: &'a [u8],
}

impl Osr<'_> {
    pub const STABLE: Self = Self {
        mode: 3,
        version: 20_210_520,
        mods: 0,
        frames: FRAMES.as_bytes(),
        score: b"",
    };
    pub const LAZER: Self = Self {
        version: 30_000_016,
        score: br#"{"mods":[{"acronym":"DT","settings":{"speed_change":1.2}}],"rank":"A"}"#,
        ..Self::STABLE
    };

    pub fn bytes(&self) -> Vec<u8> {
        let text = |text: &str| [&[0x0b, text.len() as u8], text.as_bytes()].concat();
        let block = |data: &[u8]| {
            let packed = if data.is_empty() {
                Vec::new()
            } else {
                lzma(data)
            };
            [&(packed.len() as u32).to_le_bytes(), &packed[..]].concat()
        };
        let online_id = match self.version {
            20_140_721.. => 8,
            20_121_008.. => 4,
            _ => 0,
        };
        let parts = [
            vec![self.mode],
            self.version.to_le_bytes().into(),
            text(MD5),
            text("潮 Bot"),
            vec![0],
            [300u16, 100, 50, 320, 200, 7]
                .map(u16::to_le_bytes)
                .concat(),
            987_654u32.to_le_bytes().into(),
            vec![99, 0, 0],
            self.mods.to_le_bytes().into(),
            text("0|1,"),
            638_712_864_000_000_000i64.to_le_bytes().into(),
            block(self.frames),
            vec![0; online_id],
            if self.version > 30_000_000 {
                block(self.score)
            } else {
                Vec::new()
            },
        ];
        parts.concat()
    }
}

/// A `.qr`, laid out by hand.
pub struct Qr<'a> {
    pub version: &'a str,
    pub mods: i64,
    pub frames: &'a [u8],
}

impl Qr<'_> {
    /// A play of [`QUA`].
    pub const PLAIN: Self = Self {
        version: "0.0.2",
        mods: 0,
        frames: b"-10000|0,5|1,40|0,530|8,990|0,",
    };

    pub fn bytes(&self) -> Vec<u8> {
        let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
        let (mod_bytes, after_counts): (_, &[i32]) = match self.version {
            "None" => (4, &[0]),
            "0.0.1" => (4, &[0, -1]),
            "0.0.2" => (8, &[0, -1]),
            _ => (8, &[0, 0, -1]),
        };
        let parts = [
            [self.version, MD5, MD5, "潮 Bot", "01/01/2025 00:00:00"]
                .map(text)
                .concat(),
            1_735_689_600_000i64.to_le_bytes().into(),
            1i32.to_le_bytes().into(),
            self.mods.to_le_bytes()[..mod_bytes].into(),
            987_654i32.to_le_bytes().into(),
            99.4f32.to_le_bytes().into(),
            [3, 2, 1, 0, 0, 0, 0].map(i32::to_le_bytes).concat(),
            after_counts
                .iter()
                .flat_map(|number| number.to_le_bytes())
                .collect(),
            lzma(self.frames),
        ];
        parts.concat()
    }
}

fn lzma(data: &[u8]) -> Vec<u8> {
    let stream = Stream::new_lzma_encoder(&LzmaOptions::new_preset(0).unwrap()).unwrap();
    let mut packed = Vec::new();
    XzEncoder::new_stream(data, stream)
        .read_to_end(&mut packed)
        .unwrap();
    packed
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive
            .start_file(
                *name,
                SimpleFileOptions::default().compression_level(Some(1)),
            )
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
