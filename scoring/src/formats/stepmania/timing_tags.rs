//! The tags that set a chart's timing, such as `#BPMS:0=120,64=180;`.
//!
//! StepMania's `NotesLoaderSM.cpp` and `NotesLoaderSSC.cpp` each have their own rules for them.
//! Both pass over a pair that they cannot use.

use super::tags::{first_field, number};
use super::timing::{Change, Timing};

/// From this `#VERSION` on, a chart may have its own timing and a warp gives its length.
pub(super) const SPLIT_TIMING: f64 = 0.7;
/// An `.sm` writes a warp as a tempo above this.
const WARP_BPM: f64 = 9_999_999.0;
const TIMING_LISTS: [&str; 6] = ["BPMS", "STOPS", "FREEZES", "DELAYS", "WARPS", "FAKES"];
/// These move no note, but a chart with an entry in one has its own timing.
const OTHER_LISTS: [&str; 6] = [
    "TIMESIGNATURES",
    "TICKCOUNTS",
    "COMBOS",
    "SPEEDS",
    "SCROLLS",
    "LABELS",
];

/// Which loader's rules apply.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sm,
    Ssc,
}

/// The timing tags of a song or of one chart.
#[derive(Default)]
pub(super) struct TimingTags<'a> {
    offset_seconds: Option<f64>,
    lists: Vec<List<'a>>,
    has_other_entries: bool,
}

/// A tag of `beat=value` pairs.
struct List<'a> {
    name: &'static str,
    text: &'a str,
    /// The file's `#VERSION` so far.
    version: f64,
}

/// What timing tags come to.
pub(super) struct Changes {
    offset_seconds: Option<f64>,
    changes: Vec<(f64, Change)>,
    is_empty: bool,
}

impl<'a> TimingTags<'a> {
    /// Keeps the tag if it is about timing.
    pub fn set(&mut self, name: &str, value: &'a str, version: f64) {
        let text = first_field(value);
        if name == "OFFSET" {
            self.offset_seconds = Some(number(text));
        } else if let Some(name) = TIMING_LISTS.into_iter().find(|list| *list == name) {
            self.lists.push(List {
                name,
                text,
                version,
            });
        } else if OTHER_LISTS.contains(&name) {
            self.has_other_entries |= text.contains('=');
        }
    }

    /// No fewer than the changes listed.
    pub fn len(&self) -> usize {
        let entries = |list: &List| list.text.matches('=').count();
        self.lists.iter().map(entries).sum()
    }

    pub fn parse(&self, dialect: Dialect) -> Changes {
        let last = |names: &[&str]| {
            let mut lists = self.lists.iter();
            lists.rposition(|list| names.contains(&list.name))
        };
        // In an `.sm`, a second list of tempos or of stops replaces the first.
        let in_force = [last(&["BPMS"]), last(&["STOPS", "FREEZES"])];
        let mut changes = Vec::new();
        for (index, list) in self.lists.iter().enumerate() {
            let change = |(beat, value)| match dialect {
                Dialect::Ssc => Some((beat, list.in_ssc(beat, value)?)),
                Dialect::Sm => Some((beat, list.in_sm(value)?)),
            };
            if dialect == Dialect::Ssc || list.name == "DELAYS" || in_force.contains(&Some(index)) {
                changes.extend(list.pairs().filter_map(change));
            }
        }
        Changes {
            offset_seconds: self.offset_seconds,
            is_empty: changes.is_empty() && !self.has_other_entries,
            changes,
        }
    }
}

impl List<'_> {
    fn pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        self.text.split(',').filter_map(|pair| {
            let mut sides = pair.split('=').filter(|side| !side.is_empty());
            let pair = (number(sides.next()?), number(sides.next()?));
            sides.next().is_none().then_some(pair)
        })
    }

    /// An `.sm` has no warps or fakes. It skips rows with negative stops and tempos instead.
    fn in_sm(&self, value: f64) -> Option<Change> {
        match self.name {
            _ if value == 0.0 => None,
            "BPMS" if value > WARP_BPM => Some(Change::Bpm(f64::INFINITY)),
            "BPMS" => Some(Change::Bpm(value)),
            "STOPS" | "FREEZES" => Some(Change::Stop(value)),
            "DELAYS" if value > 0.0 => Some(Change::Delay(value)),
            _ => None,
        }
    }

    /// An `.ssc` takes nothing negative.
    fn in_ssc(&self, beat: f64, value: f64) -> Option<Change> {
        match self.name {
            _ if value <= 0.0 => None,
            "BPMS" if beat >= 0.0 => Some(Change::Bpm(value)),
            "STOPS" if beat >= 0.0 => Some(Change::Stop(value)),
            "DELAYS" => Some(Change::Delay(value)),
            "WARPS" if self.version < SPLIT_TIMING && value > beat => {
                Some(Change::Warp(value - beat))
            }
            "WARPS" => Some(Change::Warp(value)),
            "FAKES" => Some(Change::Fake(value)),
            _ => None,
        }
    }
}

impl Changes {
    /// A chart with any entry of its own takes only a missing offset from the song.
    /// A chart with none has the song's timing, offset and all.
    pub fn timing(&self, song: &Self) -> Timing {
        let source = if self.is_empty { song } else { self };
        let offset_seconds = source.offset_seconds.or(song.offset_seconds).unwrap_or(0.0);
        Timing::new(source.changes.clone(), 0.0 - offset_seconds * 1e3)
    }
}
