//! What judging gives.

use outrigger_rules::{Judgement, MAX_TIERS};
use serde::{Deserialize, Serialize};

use super::Timeline;

/// The result of one play under one judgement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    /// From 0 to 100.
    pub accuracy: f64,
    /// In the calculator's unit; none without a calculator, or where it has no answer.
    pub performance: Option<f64>,
    /// Whether `performance` comes from an accuracy that its calculator was not made for.
    pub performance_nonstandard: bool,
    /// The longest combo.
    pub max_combo: u32,
    /// The count of the Miss tier.
    pub misses: u32,
    /// Hits by tier, in the judgement's order, then zeros.
    pub counts: [u32; MAX_TIERS],
    /// Holds and rolls dropped or missed under the `sustain` rule.
    pub dropped_holds: u32,
    /// Mines set off.
    pub mines_hit: u32,
}

/// How many hits earned a tier.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TierCount {
    /// The tier's name.
    pub name: String,
    /// The number of hits.
    pub count: u32,
}

impl Score {
    /// The sum of the counts.
    pub fn judged(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// The counts with their names, given the judgement that produced them.
    pub fn tiers(&self, judgement: &Judgement) -> Vec<TierCount> {
        let counted = judgement.tiers().iter().zip(self.counts);
        counted
            .map(|(tier, count)| TierCount {
                name: tier.name.clone(),
                count,
            })
            .collect()
    }
}

/// A play as it unfolds.
#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    /// Every counted judgement, in order of time.
    pub hits: Vec<Hit>,
    /// The windows at the play's rate.
    pub windows: Vec<Window>,
    /// The same as [`Scorer::score`](crate::Scorer::score) gives.
    pub score: Score,
    pub(crate) timeline: Timeline,
}

impl Playback {
    /// How the play stands at a chart time. From [`Playback::end_ms`] on, that is its `score`,
    /// but for the performance.
    pub fn at(&self, time_ms: f64) -> Progress {
        self.timeline.at(time_ms)
    }

    /// When the last thing happens that counts, if anything does. A dropped hold or a mine can
    /// come after the last hit.
    pub fn end_ms(&self) -> Option<f64> {
        self.timeline.end_ms()
    }
}

/// How a play stands at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// Of what has been judged so far, with no performance.
    pub score: Score,
    /// The combo that is running.
    pub combo: u32,
}

/// One counted judgement in a play.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// The chart time at which it was decided.
    pub time_ms: f64,
    /// From 0, on the left.
    pub column: u8,
    /// An index into [`Judgement::tiers`].
    pub tier: u8,
    /// What was judged.
    pub part: Part,
    /// The graded error in real time, negative when early; none on a miss. It never exceeds
    /// the window of `tier`. A release's error is divided by the rule's `releaseScale`, and a
    /// hold that is judged once, as a whole, is a tail with the error of its press.
    pub offset_ms: Option<f64>,
    /// The combo that it leaves, with the ticks of holds.
    pub combo: u32,
    /// The accuracy of the play up to and with it, from 0 to 100.
    pub accuracy: f64,
}

/// The part of a note that a hit judges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    /// A tap, a lift, or a mine that counts as a miss.
    Tap,
    /// The start of a hold or roll.
    Head,
    /// Its end.
    Tail,
}

/// A tier's window on one chart at one rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// The tier's name.
    pub name: String,
    /// The largest offset that earns it, in real time, after rounding.
    pub window_ms: f64,
}
