//! `.qua`: a Quaver chart, in YAML. Quaver leaves out every value that is zero.

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::limits::{MAX_CHART_BYTES, MAX_TIMING_CHANGES};
use super::text::{self, quoted};
use super::{ErrorKind, FormatError, charts};
use crate::{Chart, Metadata, Note, NoteKind, Tempo};

/// The keys of each mode, for the files that give it as its number, from 1.
const KEYS_BY_MODE: [u8; 10] = [4, 7, 1, 2, 3, 5, 6, 8, 9, 10];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Qua {
    mode: Spanned<String>,
    #[serde(default)]
    has_scratch_key: bool,
    title: Option<String>,
    artist: Option<String>,
    creator: Option<String>,
    difficulty_name: Option<String>,
    #[serde(default)]
    timing_points: Vec<TimingPoint>,
    hit_objects: Vec<HitObject>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct TimingPoint {
    start_time: f64,
    /// As text, since real charts have .NET's `Infinity` and `NaN` here.
    bpm: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct HitObject {
    #[serde(default)]
    start_time: f64,
    #[serde(default)]
    end_time: f64,
    /// From 1.
    lane: Spanned<u8>,
    r#type: Option<String>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Chart, FormatError> {
    let qua = parse(&text::decode(bytes))?;
    if qua.timing_points.len() > MAX_TIMING_CHANGES {
        return Err(FormatError::too_many("timing points", MAX_TIMING_CHANGES));
    }
    let keys = keys(&qua.mode.value).map_err(|error| error.at_line(line(&qua.mode)))?;
    let keys = keys.saturating_add(qua.has_scratch_key.into());
    let notes = qua
        .hit_objects
        .iter()
        .map(|object| note(object, keys).map_err(|error| error.at_line(line(&object.lane))));
    let tempos = qua.timing_points.iter().filter_map(|point| {
        Some(Tempo {
            time_ms: point.start_time,
            bpm: point.bpm.parse().ok()?,
        })
    });
    let name = |name: &Option<String>| text::name(name.as_deref().unwrap_or_default());
    charts::finish(Chart {
        metadata: Metadata {
            title: name(&qua.title),
            artist: name(&qua.artist),
            creator: name(&qua.creator),
            difficulty: name(&qua.difficulty_name),
            ..Metadata::default()
        },
        keys,
        overall_difficulty: Chart::DEFAULT_OD,
        notes: notes.collect::<Result<_, _>>()?,
        tempos: tempos.collect(),
    })
}

fn parse(yaml: &str) -> Result<Qua, FormatError> {
    // A real file spends over six bytes on each node, so its size is the limit that it meets.
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_nodes: MAX_CHART_BYTES / 6,
            max_events: MAX_CHART_BYTES / 3,
        },
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
        let cause = text::name(&error.to_string());
        let refusal = match error.budget_breach() {
            Some(_) => FormatError::new(ErrorKind::TooLarge, format!("past a limit: {cause}")),
            None => FormatError::malformed(format_args!("not a whole Quaver chart: {cause}")),
        };
        match error.location() {
            Some(location) => refusal.at_line(location.line() as usize),
            None => refusal,
        }
    })
}

/// The keys of a mode, by its name or its number.
pub(super) fn keys(mode: &str) -> Result<u8, FormatError> {
    let keys = match mode.to_ascii_lowercase().strip_prefix("keys") {
        Some(count) => count.parse().ok(),
        None => {
            let index = mode.parse::<usize>().ok().and_then(|n| n.checked_sub(1));
            index.and_then(|index| KEYS_BY_MODE.get(index).copied())
        }
    };
    keys.ok_or_else(|| {
        let message = format!(
            "the Mode is {}; it must be Keys4, Keys7 or the like",
            quoted(mode)
        );
        FormatError::new(ErrorKind::OtherMode, message)
    })
}

fn note(object: &HitObject, keys: u8) -> Result<Note, FormatError> {
    let (start, end, lane) = (object.start_time, object.end_time, object.lane.value);
    if !(1..=keys).contains(&lane) {
        return Err(FormatError::malformed(format_args!(
            "the Lane is {lane}, but the chart has lanes 1 to {keys}"
        )));
    }
    let long = end > 0.0;
    if long && end < start {
        return Err(FormatError::malformed(format_args!(
            "the hold starts at {start:?} ms but ends at {end:?} ms"
        )));
    }
    let kind = object.r#type.as_deref().map(str::to_ascii_lowercase);
    let kind = match kind.as_deref() {
        None | Some("normal" | "0") if long => NoteKind::Hold,
        None | Some("normal" | "0") => NoteKind::Tap,
        Some("mine" | "1") => NoteKind::Mine,
        Some(other) => {
            let other = quoted(other);
            let message =
                format!("the chart has a note of the type {other}, which cannot be judged");
            return Err(FormatError::new(ErrorKind::Unsupported, message));
        }
    };
    Ok(Note {
        end_ms: if long { end } else { start },
        ..Note::new(kind, lane - 1, start)
    })
}

fn line<T>(value: &Spanned<T>) -> usize {
    value.referenced.line() as usize
}
