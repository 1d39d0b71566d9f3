//! `.osu`: an osu!mania chart.
//!
//! osu! skips a line that it cannot read. Here that refuses the chart, since a note that goes
//! missing unnoticed would change every score.

mod objects;
mod spinners;
mod timing;
mod write;

pub use write::write_osu;

use super::text::{self, line_of, number, quoted};
use super::{ErrorKind, Format, FormatError, charts};
use crate::{Chart, MAX_KEYS, Metadata};
use spinners::Spinners;
use timing::TimingPoints;

const SIGNATURE: &str = "osu file format v";
/// What lazer exports.
const NEWEST_VERSION: u32 = 128;
/// The width of the playfield, which the columns share.
const FIELD_WIDTH: f64 = 512.0;
pub(super) const MANIA: u8 = 3;

/// Reads an osu!mania chart of any format version.
pub fn read_osu(bytes: &[u8]) -> Result<Chart, FormatError> {
    Format::Osu.check_size(bytes.len() as u64)?;
    let text = text::decode(bytes);
    check_version(&text)?;

    let mut settings = Settings::default();
    for name in ["General", "Metadata", "Difficulty"] {
        for_each_line(&text, name, |line| settings.read(line))?;
    }
    // Before the mode, which a file that was cut early has lost as well.
    if sections(&text, "HitObjects").next().is_none() {
        return Err(FormatError::truncated("before its [HitObjects] section"));
    }
    check_mode(settings.mode, "chart")?;
    let keys = settings.keys()?;

    let timing = TimingPoints::read(&text, settings.slider_multiplier)?;
    charts::finish(Chart {
        notes: objects::read(&text, keys, &timing, Spinners::new(&settings, keys))?,
        tempos: timing.into_tempos(),
        metadata: settings.metadata,
        overall_difficulty: settings.overall_difficulty,
        keys,
    })
}

/// Refuses a chart or a replay of another of osu!'s modes.
pub(super) fn check_mode(mode: u8, subject: &str) -> Result<(), FormatError> {
    let name = match mode {
        MANIA => return Ok(()),
        0 => "osu!standard",
        1 => "osu!taiko",
        2 => "osu!catch",
        _ => "an unknown osu! ruleset",
    };
    let message =
        format!("the {subject} is for another game mode, {name}; only osu!mania is supported");
    Err(FormatError::new(ErrorKind::OtherMode, message))
}

/// Whether a file starts as a chart of any mode does.
pub(super) fn is_start(start: &[u8]) -> bool {
    signature(&text::decode_unicode(start)).1.is_some()
}

/// The first line, and the version that it gives.
fn signature(text: &str) -> (&str, Option<u32>) {
    // Some real charts carry a second BOM.
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let first = start.lines().next().unwrap_or(start);
    let parts = first.split_at_checked(SIGNATURE.len());
    let parts = parts.filter(|(signature, _)| signature.eq_ignore_ascii_case(SIGNATURE));
    (
        first,
        parts.and_then(|(_, version)| version.trim().parse().ok()),
    )
}

fn check_version(text: &str) -> Result<(), FormatError> {
    let (first, version) = signature(text);
    let error = match version {
        Some(..=NEWEST_VERSION) => return Ok(()),
        Some(version) => FormatError::newer(".osu", version, NEWEST_VERSION),
        None => FormatError::malformed(format_args!(
            "an .osu starts with \"{SIGNATURE}14\" or the like, but this starts with {}",
            quoted(first)
        )),
    };
    Err(error.at_line(line_of(text, first)))
}

/// The `Key: value` lines that matter here.
struct Settings {
    mode: u8,
    metadata: Metadata,
    circle_size: Option<f64>,
    overall_difficulty: f64,
    slider_multiplier: f64,
    drain_rate: f64,
    approach_rate: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: 0,
            metadata: Metadata::default(),
            circle_size: None,
            overall_difficulty: 5.0,
            slider_multiplier: 1.4,
            drain_rate: 5.0,
            approach_rate: None,
        }
    }
}

impl Settings {
    fn read(&mut self, line: &str) -> Result<(), FormatError> {
        let Some((key, value)) = line.split_once(':') else {
            return Ok(());
        };
        let key = key.trim();
        let numeric = || number(key, without_comment(value));
        // As in `applyDifficultyRestrictions` of lazer's `LegacyBeatmapDecoder`.
        let difficulty = || numeric().map(|value| value.clamp(0.0, 10.0));
        let names = &mut self.metadata;
        match key.to_ascii_lowercase().as_str() {
            "title" => names.title = text::name(value),
            "titleunicode" => names.title_unicode = text::name(value),
            "artist" => names.artist = text::name(value),
            "artistunicode" => names.artist_unicode = text::name(value),
            "creator" => names.creator = text::name(value),
            "version" => names.difficulty = text::name(value),
            "mode" => self.mode = numeric()? as u8,
            "circlesize" => self.circle_size = Some(numeric()?.clamp(1.0, MAX_KEYS.into())),
            "overalldifficulty" => self.overall_difficulty = difficulty()?,
            "slidermultiplier" => self.slider_multiplier = numeric()?,
            "hpdrainrate" => self.drain_rate = difficulty()?,
            "approachrate" => self.approach_rate = Some(difficulty()?),
            _ => {}
        }
        Ok(())
    }

    fn keys(&self) -> Result<u8, FormatError> {
        let keys = self.circle_size.map(f64::round_ties_even).ok_or_else(|| {
            FormatError::malformed("[Difficulty] has no CircleSize, which is the number of keys")
        })?;
        Ok(keys as u8)
    }
}

/// Visits the lines of a section, but for blanks and comments, and gives errors their line.
fn for_each_line<'a>(
    text: &'a str,
    section: &str,
    mut visit: impl FnMut(&'a str) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    for body in sections(text, section) {
        for line in body.split('\n').map(str::trim_ascii) {
            if line.starts_with('[') && line.ends_with(']') {
                break;
            }
            if !line.is_empty() && !line.starts_with("//") {
                visit(line).map_err(|error| error.at_line(line_of(text, line)))?;
            }
        }
    }
    Ok(())
}

/// The rest of the file after each line that reads `[name]`.
fn sections<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    const BLANK: [char; 2] = [' ', '\t'];
    memchr::memchr_iter(b'[', text.as_bytes()).filter_map(move |at| {
        let (found, rest) = text[at + 1..].split_at_checked(name.len())?;
        let rest = rest.strip_prefix(']')?.trim_start_matches(BLANK);
        let alone = text[..at].trim_end_matches(BLANK).ends_with('\n')
            && (rest.is_empty() || rest.starts_with('\n'));
        (alone && found.eq_ignore_ascii_case(name)).then_some(rest)
    })
}

fn without_comment(line: &str) -> &str {
    let mut slashes = memchr::memchr_iter(b'/', line.as_bytes());
    let start = slashes.find(|&at| line[at..].starts_with("//"));
    &line[..start.unwrap_or(line.len())]
}

/// The comma-separated values of a line.
struct Values<'a>(Option<&'a str>);

impl<'a> Values<'a> {
    fn of(line: &'a str) -> Self {
        Self(Some(without_comment(line)))
    }

    fn required(&mut self, what: &str) -> Result<&'a str, FormatError> {
        let missing = || FormatError::malformed(format_args!("the line ends before {what}"));
        self.next().ok_or_else(missing)
    }

    fn number(&mut self, what: &str) -> Result<f64, FormatError> {
        number(what, self.required(what)?)
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = &'a str;

    // The values are so short that `str::split` takes longer to start than this does to finish.
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.0?;
        let comma = rest.bytes().position(|byte| byte == b',');
        self.0 = comma.map(|at| &rest[at + 1..]);
        Some(&rest[..comma.unwrap_or(rest.len())])
    }
}
