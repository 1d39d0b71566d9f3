//! `.sm` and `.ssc`: a StepMania song with its charts.
//!
//! Both are lists of tags. An `.sm` has each chart in one `#NOTES` tag; an `.ssc` opens each with
//! `#NOTEDATA` and may give it its own timing. That tag, and not the extension, decides whose rules
//! apply, so that a chart's identity stands for one reading.

mod rows;
mod steps_type;
mod tags;
mod timing;
mod timing_tags;

use super::limits::{MAX_CHARTS_PER_FILE, MAX_NOTES_PER_FILE, MAX_TIMING_CHANGES};
use super::text::{self, line_of};
use super::{ErrorKind, FormatError, charts};
use crate::{Chart, Metadata};
use tags::Tag;
use timing::Timing;
use timing_tags::{Dialect, SPLIT_TIMING, TimingTags};

/// What the game takes a file without a `#VERSION` for.
const DEFAULT_VERSION: f64 = 0.83;

/// The result for each chart, in file order. Those at the places in `kept` are never refused.
pub(super) fn read(
    bytes: &[u8],
    kept: &[usize],
) -> Result<Vec<Result<Chart, FormatError>>, FormatError> {
    let text = tags::strip_comments(&text::decode(bytes));
    let song = Song::gather(&text)?;
    // Each chart may rebuild the song's timing, so that counts once per chart.
    let own_changes: usize = song.charts.iter().map(|steps| steps.timing.len()).sum();
    if own_changes + song.timing.len() * song.charts.len().max(1) > MAX_TIMING_CHANGES {
        return Err(FormatError::too_many("timing changes", MAX_TIMING_CHANGES));
    }
    let shared = song.timing.parse(song.dialect);

    let mut results = Vec::new();
    let mut notes = 0;
    for (index, steps) in song.charts.iter().enumerate() {
        let timing = steps.timing.parse(song.dialect).timing(&shared);
        let metadata = steps.metadata(&song.metadata);
        let chart = match kept.contains(&index) {
            true => Ok(steps.kept_chart(metadata, &timing)),
            false => steps.new_chart(metadata, &timing),
        };
        notes += chart.as_ref().map_or(0, |chart| chart.notes.len());
        if notes > MAX_NOTES_PER_FILE {
            return Err(FormatError::too_many("notes", MAX_NOTES_PER_FILE));
        }
        results.push(chart.map_err(|error| error.at_line(steps.line)));
    }
    if results.is_empty() {
        let message = "the file has no #NOTES; if it should, download it again";
        return Err(FormatError::new(ErrorKind::Empty, message));
    }
    Ok(results)
}

/// A file's tags, sorted by what they belong to.
struct Song<'a> {
    dialect: Dialect,
    metadata: Metadata,
    timing: TimingTags<'a>,
    charts: Vec<Steps<'a>>,
}

/// The tags of one chart.
#[derive(Default)]
struct Steps<'a> {
    line: usize,
    /// In lower case.
    steps_type: String,
    difficulty: &'a str,
    description: &'a str,
    credit: &'a str,
    timing: TimingTags<'a>,
    rows: Option<&'a str>,
}

impl<'a> Song<'a> {
    fn gather(text: &'a str) -> Result<Self, FormatError> {
        let mut song = Self {
            dialect: Dialect::Sm,
            metadata: Metadata::default(),
            timing: TimingTags::default(),
            charts: Vec::new(),
        };
        let mut version = DEFAULT_VERSION;
        // The last chart's start, so that lines are counted only once.
        let (mut counted, mut line) = (text, 1);
        let mut in_notedata = false;
        for tag in tags::tags(text) {
            let name = tag.name.to_ascii_uppercase();
            let is_notes = matches!(name.as_str(), "NOTES" | "NOTES2");
            if name == "VERSION" {
                version = tags::number(tag.value);
            } else if name == "NOTEDATA" || (is_notes && !in_notedata) {
                if song.charts.len() == MAX_CHARTS_PER_FILE {
                    return Err(FormatError::too_many("charts", MAX_CHARTS_PER_FILE));
                }
                line += line_of(counted, tag.name) - 1;
                counted = &text[text::offset_of(text, tag.name)..];
                in_notedata = !is_notes;
                if in_notedata {
                    song.dialect = Dialect::Ssc;
                }
                song.charts
                    .push(Steps::new(line, is_notes.then_some(tag.value)));
            } else if let Some(steps) = song.charts.last_mut().filter(|_| in_notedata) {
                steps.set(&name, tag, version);
                in_notedata = !is_notes;
            } else {
                song.set(&name, tag, version);
            }
        }
        let names = &mut song.metadata;
        for (romanised, own) in [
            (&mut names.title, &names.title_unicode),
            (&mut names.artist, &names.artist_unicode),
        ] {
            if romanised.is_empty() {
                romanised.clone_from(own);
            }
        }
        Ok(song)
    }

    fn set(&mut self, name: &str, tag: Tag<'a>, version: f64) {
        let names = &mut self.metadata;
        match name {
            "TITLE" => names.title_unicode = plain(tag.value),
            "TITLETRANSLIT" => names.title = plain(tag.value),
            "ARTIST" => names.artist_unicode = plain(tag.value),
            "ARTISTTRANSLIT" => names.artist = plain(tag.value),
            "CREDIT" => names.creator = plain(tag.value),
            _ => self.timing.set(name, tag.value, version),
        }
    }
}

impl<'a> Steps<'a> {
    /// An `.sm` gives the whole chart at once: type, description, difficulty, meter, radar, rows.
    fn new(line: usize, whole: Option<&'a str>) -> Self {
        let mut rest = whole;
        let [steps_type, description, difficulty, _meter, _radar] = std::array::from_fn(|_| {
            let field = rest.and_then(tags::split_field);
            rest = field.map(|(_, rest)| rest);
            field.map_or("", |(field, _)| field)
        });
        Self {
            line,
            steps_type: plain(steps_type).to_ascii_lowercase(),
            difficulty,
            description,
            rows: rest.map(tags::first_field),
            ..Self::default()
        }
    }

    fn set(&mut self, name: &str, tag: Tag<'a>, version: f64) {
        match name {
            "STEPSTYPE" => self.steps_type = plain(tag.value).to_ascii_lowercase(),
            "DIFFICULTY" => self.difficulty = tag.value,
            "DESCRIPTION" => self.description = tag.value,
            "CREDIT" => self.credit = tag.value,
            "NOTES" | "NOTES2" => self.rows = Some(tags::first_field(tag.value)),
            _ if version >= SPLIT_TIMING => self.timing.set(name, tag.value, version),
            _ => {}
        }
    }

    fn new_chart(&self, metadata: Metadata, timing: &Timing) -> Result<Chart, FormatError> {
        let cut_short = || FormatError::truncated("before the chart's rows of notes");
        steps_type::check(&self.steps_type, self.rows.ok_or_else(cut_short)?)?;
        self.chart(metadata, timing)
    }

    /// A chart that a library has, whoever it is for. One that cannot be read has no notes.
    fn kept_chart(&self, metadata: Metadata, timing: &Timing) -> Chart {
        let read = self.chart(metadata.clone(), timing);
        read.unwrap_or_else(|_| Chart {
            metadata,
            keys: self.keys().unwrap_or(1),
            overall_difficulty: Chart::DEFAULT_OD,
            notes: Vec::new(),
            tempos: Vec::new(),
        })
    }

    fn chart(&self, metadata: Metadata, timing: &Timing) -> Result<Chart, FormatError> {
        let (keys, is_pump) = (self.keys()?, steps_type::is_pump(&self.steps_type));
        charts::finish(Chart {
            metadata,
            keys,
            overall_difficulty: Chart::DEFAULT_OD,
            notes: rows::read(self.rows.unwrap_or_default(), keys, is_pump, timing)?,
            tempos: timing.tempos(),
        })
    }

    fn keys(&self) -> Result<u8, FormatError> {
        let of_type = steps_type::width(&self.steps_type);
        of_type.map_or_else(|| rows::width(self.rows.unwrap_or_default()), Ok)
    }

    fn metadata(&self, song: &Metadata) -> Metadata {
        let mut metadata = song.clone();
        metadata.difficulty = plain(self.difficulty);
        // The description names an edit, and by custom the author of any other chart.
        let description = plain(self.description);
        if metadata.difficulty.eq_ignore_ascii_case("edit") && !description.is_empty() {
            metadata.difficulty = text::name(&format!("Edit: {description}"));
        } else if metadata.creator.is_empty() {
            metadata.creator = description;
        }
        if !self.credit.trim().is_empty() {
            metadata.creator = plain(self.credit);
        }
        metadata
    }
}

fn plain(value: &str) -> String {
    text::name(&tags::unescape(value))
}
