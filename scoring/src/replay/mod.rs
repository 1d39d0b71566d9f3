//! A play: what was pressed and when, never a verdict.

mod frame_gaps;
mod packed;

use std::ops::RangeInclusive;

use outrigger_rules::{DEFAULT_JUDGEMENT, Judgement, Modifier};
use serde::{Deserialize, Serialize};

use crate::chart::Length;
pub(crate) use frame_gaps::FrameGaps;
pub use packed::PackedReplay;

/// The most key edges in a replay.
pub const MAX_EDGES: usize = 4_000_000;
/// The rates at which a play can be judged and a chart rated.
pub const RATES: RangeInclusive<f64> = 0.05..=10.0;

/// One play of one chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    /// Who played what, when and how.
    pub info: PlayInfo,
    /// In the order in which they happened. An edge that changes nothing is
    /// ignored, and one that goes back in its column's time is moved forward.
    pub edges: Vec<KeyEdge>,
}

/// Everything about a play but its input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlayInfo {
    /// The MD5 of the chart, in lower-case hexadecimal.
    pub chart_md5: String,
    /// As recorded at the time.
    pub player_name: Option<String>,
    /// Unix milliseconds.
    pub played_at_ms: i64,
    /// The speed of the music: 1.5 for Double Time.
    pub rate: f64,
    /// Applied to the chart in order. The edges are the keys as played.
    pub modifiers: Vec<Modifier>,
    /// The rules that it was played under.
    pub own_rules: OwnRules,
    /// Given up or failed before the end. It does not rank.
    pub abandoned: bool,
    /// Played by the game itself. It does not rank.
    pub autoplay: bool,
    /// Why it cannot be judged, such as a modifier that we cannot reproduce.
    pub unreproducible: Option<String>,
    /// The length of the recording game's frames, in chart time, if they were
    /// slow enough to delay what it decides about a hold.
    pub frame_ms: Option<u8>,
    /// The result that the recording game wrote down. Never used for ranking.
    pub header: Option<Header>,
}

/// A key going down or coming up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyEdge {
    /// Chart time, whatever the rate. Kept to the microsecond.
    pub time_ms: f64,
    /// From 0, on the left.
    pub column: u8,
    /// `true` for a press.
    pub down: bool,
}

/// The rules in force when a play was recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnRules {
    /// The judgement's id.
    pub judgement: String,
    /// osu!'s Hard Rock, which divides the windows by 1.4.
    pub hard_rock: bool,
    /// osu!'s Easy, which multiplies them by 1.4.
    pub easy: bool,
    /// osu!'s No Fail, which costs a quarter of the pp.
    #[serde(default)]
    pub no_fail: bool,
    /// lazer's Classic without ScoreV2, which fixes the best window at 16 ms.
    pub classic: bool,
}

/// The result in the header of an osu! or Quaver replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    /// By the game's tiers, from best to Miss.
    pub counts: [u32; 6],
    /// The longest combo.
    pub max_combo: u32,
    /// The score.
    pub score: u32,
}

impl Default for PlayInfo {
    fn default() -> Self {
        Self {
            chart_md5: String::new(),
            player_name: None,
            played_at_ms: 0,
            rate: 1.0,
            modifiers: Vec::new(),
            own_rules: OwnRules::new(DEFAULT_JUDGEMENT),
            abandoned: false,
            autoplay: false,
            unreproducible: None,
            frame_ms: None,
            header: None,
        }
    }
}

impl PlayInfo {
    /// Whether the play belongs on a leaderboard, as far as it shows without its chart.
    /// [`Scorer::ranks`](crate::Scorer::ranks) has the last word.
    pub fn ranks(&self) -> bool {
        !self.abandoned && !self.autoplay
    }

    /// Whether it was played with a chart modifier.
    pub fn modified(&self) -> bool {
        !self.modifiers.is_empty()
    }

    /// Whether the recording game counted fewer judgements than a whole play has, which is the
    /// only mark that osu!stable and Quaver leave of a fail. A header of zeros says nothing.
    pub(crate) fn ended_early(&self, length: Length) -> bool {
        let (Some(header), Some(judgement)) = (self.header, self.own_rules.built_in()) else {
            return false;
        };
        let counted: u64 = header.counts.into_iter().map(u64::from).sum();
        let lacking = u64::from(length.judgements(judgement)).saturating_sub(counted);
        // An `.osr` has 16 bits for each count, which a long enough chart wraps around.
        counted > 0 && !lacking.is_multiple_of(1 << 16)
    }

    pub(crate) fn set_rate(&mut self, rate: f64) {
        if !RATES.contains(&rate) {
            self.cannot_reproduce(&format!("a rate of {rate:?}"));
        } else if self.rate != 1.0 && self.rate != rate {
            self.cannot_reproduce("two different rates");
        } else {
            self.rate = rate;
        }
    }

    pub(crate) fn cannot_reproduce(&mut self, what: &str) {
        let reason = || format!("it was played with {what}, which cannot be reproduced");
        self.unreproducible.get_or_insert_with(reason);
    }
}

impl OwnRules {
    /// A judgement, by id, with its windows unchanged.
    pub fn new(judgement: &str) -> Self {
        Self {
            judgement: judgement.to_owned(),
            hard_rock: false,
            easy: false,
            no_fail: false,
            classic: false,
        }
    }

    /// The judgement, unless it is a mod's.
    pub fn built_in(&self) -> Option<&'static Judgement> {
        if self.classic && self.judgement == "osu-lazer" {
            return Some(Judgement::lazer_classic());
        }
        Judgement::built_in(&self.judgement)
    }

    /// What Hard Rock and Easy multiply the windows by.
    pub fn window_scale(&self) -> f64 {
        match (self.hard_rock, self.easy) {
            (true, false) => 1.0 / 1.4,
            (false, true) => 1.4,
            _ => 1.0,
        }
    }
}

/// Why a play cannot be judged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum ReplayError {
    #[error("the replay has {0} key edges; the limit is {MAX_EDGES}")]
    TooManyEdges(usize),
    #[error("a key edge is at {0:?} ms, not within 24 hours of the start")]
    Time(f64),
    #[error("the rate is {0}; it must be from {min} to {max}", min = RATES.start(), max = RATES.end())]
    Rate(f64),
    #[error("the replay cannot be judged: {0}")]
    Unreproducible(String),
}

pub(crate) fn check_rate(rate: f64) -> Result<(), ReplayError> {
    RATES
        .contains(&rate)
        .then_some(())
        .ok_or(ReplayError::Rate(rate))
}
