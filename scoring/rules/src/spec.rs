//! A judgement as a modder writes it. Every duration is in real milliseconds,
//! so a window feels the same at any rate.

use serde::{Deserialize, Serialize};

/// A judgement before it is checked. Only `id`, `name` and `tiers` are required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct JudgementSpec {
    /// 1 to 64 lower-case letters, digits, `-` and `_`.
    pub id: String,
    /// What the player sees, 1 to 64 characters.
    pub name: String,
    /// From best to worst. A last tier named "Miss" gives the weight of a miss
    /// and how early a press uses a note up; without one, it is added.
    pub tiers: Vec<TierSpec>,
    /// Weighs a hit by its exact offset, in place of the tiers' weights.
    #[serde(default)]
    pub curve: Option<Curve>,
    /// Which note a press goes to.
    #[serde(default)]
    pub matching: Matching,
    /// How holds and rolls are judged.
    #[serde(default)]
    pub holds: HoldRule,
    /// What touching a mine costs. Mines are ignored without it.
    #[serde(default)]
    pub mines: Option<MineRule>,
    /// How windows and times are rounded.
    #[serde(default)]
    pub rounding: Rounding,
    /// The worst tier that a late press can earn; past its window the note is
    /// missed. By default the last tier before Miss.
    #[serde(default)]
    pub late_tier: Option<String>,
    /// Whether a press on the very edge of the late window is too late.
    #[serde(default)]
    pub late_exclusive: bool,
    /// The performance calculator to use unless the player has chosen one.
    #[serde(default)]
    pub calculator: Option<Calculator>,
}

impl JudgementSpec {
    /// A judgement with the default rules.
    pub fn new(id: &str, name: &str, tiers: Vec<TierSpec>) -> Self {
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            tiers,
            curve: None,
            matching: Matching::default(),
            holds: HoldRule::default(),
            mines: None,
            rounding: Rounding::default(),
            late_tier: None,
            late_exclusive: false,
            calculator: None,
        }
    }
}

/// One grade of hit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TierSpec {
    /// 1 to 24 characters, unique in the judgement.
    pub name: String,
    /// The largest offset, early or late, that earns this tier.
    pub window: f64,
    /// What a hit is worth. Accuracy is the mean weight over the best weight.
    /// Required unless the judgement has a curve.
    #[serde(default)]
    pub weight: Option<f64>,
    /// Whether a hit resets the combo. A miss always does.
    #[serde(default)]
    pub breaks_combo: bool,
    /// The window at overall difficulty 5; halfway between the other two by default.
    #[serde(default)]
    pub window_od5: Option<f64>,
    /// The window at overall difficulty 10. With it, `window` is the one at 0.
    #[serde(default)]
    pub window_od10: Option<f64>,
}

impl TierSpec {
    /// A tier with a fixed window that keeps the combo.
    pub fn new(name: &str, window: f64, weight: f64) -> Self {
        Self {
            name: name.to_owned(),
            window,
            weight: Some(weight),
            breaks_combo: false,
            window_od5: None,
            window_od10: None,
        }
    }
}

/// A hit's weight as a function of the size of its offset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Curve {
    /// Straight lines between points, level before the first and after the last.
    Linear {
        /// 2 to 64 points, by rising offset. The first has the best weight.
        points: Vec<CurvePoint>,
    },
    /// Etterna's Wife3, from 2 down to -5.5.
    Wife3 {
        /// 1 at judge 4, and smaller for stricter judges.
        scale: f64,
    },
}

/// A corner of a [`Curve::Linear`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CurvePoint {
    /// Size of the offset.
    pub offset_ms: f64,
    /// What a hit at that offset is worth.
    pub weight: f64,
}

/// Which of a column's unjudged notes a press goes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Matching {
    /// The earliest one (Quaver).
    #[default]
    Earliest,
    /// The earliest one, but none before the time of the note last judged (osu!stable).
    EarliestLocked,
    /// The earliest one, until the time of the note after it (osu!lazer).
    EarliestUntilNext,
    /// The nearest one (Etterna). Only with the `headOnly` and `sustain` hold rules.
    Nearest,
}

/// How a hold is judged. Tiers are given by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
#[non_exhaustive]
pub enum HoldRule {
    /// A hold is a tap at its start.
    HeadOnly {},
    /// One judgement from the offsets of both ends (osu!stable, ScoreV1).
    Combined {
        /// Factors on the first tiers' windows; 1 for the tiers left out.
        #[serde(default)]
        leniency: Vec<f64>,
        /// The best tier after letting go early; the last before Miss by default.
        #[serde(default)]
        broken_tier: Option<String>,
        /// A held hold adds one to the combo this often, in chart time.
        #[serde(default)]
        combo_tick_ms: Option<f64>,
    },
    /// Head and tail count apart, and a dropped hold can be taken again (osu!lazer).
    Separate {
        /// Factor on the windows for a release; 1.5 by default.
        #[serde(default = "default_release_scale")]
        release_scale: f64,
        /// The best tail after a missed head or a drop; the last before Miss by default.
        #[serde(default)]
        broken_tier: Option<String>,
    },
    /// As `separate`, but with the deadlines of `combined` (osu!stable, ScoreV2).
    SeparateStable {
        /// Factor on the windows for a release; 1.5 by default.
        #[serde(default = "default_release_scale")]
        release_scale: f64,
        /// The best tail after a missed head or a drop; the last before Miss by default.
        #[serde(default)]
        broken_tier: Option<String>,
    },
    /// Head and tail count apart, and the first release is final (Quaver).
    SingleRelease {
        /// Factor on the windows for a release; 1.5 by default.
        #[serde(default = "default_release_scale")]
        release_scale: f64,
        /// The worst tier of a release in time, and the tier for holding on
        /// too long; the last before Miss by default.
        #[serde(default)]
        worst_tier: Option<String>,
    },
    /// The head is timed, and the rest only has to be kept alive (Etterna).
    Sustain {
        /// How long a hold survives with its key up.
        grace_ms: f64,
        /// How long a roll survives between presses.
        roll_grace_ms: f64,
        /// Added to the points for a dropped or missed hold: zero or less.
        drop_weight: f64,
    },
}

impl Default for HoldRule {
    fn default() -> Self {
        Self::HeadOnly {}
    }
}

fn default_release_scale() -> f64 {
    1.5
}

/// What touching a mine costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MineRule {
    /// A press this near sets a mine off, as does a key that is down as it passes.
    pub window: f64,
    /// Added to the points: zero or less.
    #[serde(default)]
    pub weight: f64,
    /// Whether it also counts as one more miss.
    #[serde(default)]
    pub counts_as_miss: bool,
}

/// How windows are rounded, once they are scaled to chart time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Rounding {
    /// Not at all: offsets are compared to the microsecond.
    #[default]
    Exact,
    /// Down to whole milliseconds, with whole times for notes and keys (osu!stable).
    Floor,
    /// Down to whole milliseconds, plus a half (osu!lazer).
    FloorPlusHalf,
}

/// A performance calculator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Calculator {
    /// osu!mania's pp and stars.
    Osu,
    /// Etterna's SSR and MSD.
    Etterna,
}

impl Calculator {
    /// Every calculator, whether or not this build can run it.
    pub const ALL: [Self; 2] = [Self::Osu, Self::Etterna];

    /// Its name in settings and in the mod API.
    pub fn id(self) -> &'static str {
        match self {
            Self::Osu => "osu",
            Self::Etterna => "etterna",
        }
    }

    /// The ids of the numbers that it gives a chart.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Osu => &["stars"],
            Self::Etterna => &[
                "overall",
                "stream",
                "jumpstream",
                "handstream",
                "stamina",
                "jackspeed",
                "chordjack",
                "technical",
            ],
        }
    }

    /// The unit of a play's performance.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Osu => "pp",
            Self::Etterna => "SSR",
        }
    }
}
