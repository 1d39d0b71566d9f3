//! A judgement that has passed its checks.

use std::ops::RangeInclusive;

use crate::check::{self, Checked, RuleError, refuse};
use crate::spec::{Calculator, Curve, HoldRule, JudgementSpec, Matching, TierSpec};

/// The most tiers in a judgement, Miss included.
pub const MAX_TIERS: usize = 12;
/// The widest window, in real milliseconds.
pub const MAX_WINDOW_MS: f64 = 1000.0;

const WINDOW: RangeInclusive<f64> = 0.1..=MAX_WINDOW_MS;
const WEIGHT: RangeInclusive<f64> = -1e6..=1e6;
const BEST_WEIGHT: RangeInclusive<f64> = 0.001..=1e6;
const PENALTY: RangeInclusive<f64> = -1e6..=0.0;
const MISS: &str = "Miss";

/// Rules that turn key presses into tiers and an accuracy.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    id: String,
    spec: JudgementSpec,
    tiers: Vec<Tier>,
    pub(crate) standard_for: Option<Calculator>,
}

/// A checked tier.
#[derive(Clone, Debug, PartialEq)]
pub struct Tier {
    /// What the player sees.
    pub name: String,
    /// What a hit is worth. Under a curve, only the weight of Miss is used.
    pub weight: f64,
    /// Whether a hit resets the combo.
    pub breaks_combo: bool,
    /// At overall difficulty 0, 5 and 10.
    windows: [f64; 3],
}

impl Tier {
    /// The window in real milliseconds on a chart of this overall difficulty.
    pub fn window(&self, overall_difficulty: f64) -> f64 {
        let [easiest, middle, hardest] = self.windows;
        let toward = if overall_difficulty > 5.0 {
            hardest
        } else {
            easiest
        };
        let window = middle + (toward - middle) * (overall_difficulty - 5.0).abs() / 5.0;
        window.clamp(0.0, MAX_WINDOW_MS)
    }
}

impl Judgement {
    /// Checks `spec`, and reports the first field that is wrong.
    pub fn new(spec: JudgementSpec) -> Result<Self, RuleError> {
        check::id("id", &spec.id)?;
        check::text("name", &spec.name, 64)?;
        if let Some(curve) = &spec.curve {
            check_curve(curve)?;
        }
        let judgement = Self {
            id: spec.id.clone(),
            tiers: check_tiers(&spec)?,
            spec,
            standard_for: None,
        };
        judgement.check_tier_name("lateTier", &judgement.spec.late_tier)?;
        judgement.check_holds()?;
        if let Some(mines) = &judgement.spec.mines {
            check::number("mines.window", mines.window, 0.0..=MAX_WINDOW_MS)?;
            check::number("mines.weight", mines.weight, PENALTY)?;
        }
        Ok(judgement)
    }

    /// The same rules under the id `<mod>/<id>`.
    pub fn owned_by(mut self, mod_id: &str) -> Self {
        self.id = format!("{mod_id}/{}", self.spec.id);
        self.standard_for = None;
        self
    }

    /// The id that settings and commands use.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What the player sees.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The data that it was built from.
    pub fn spec(&self) -> &JudgementSpec {
        &self.spec
    }

    /// The tiers from best to worst. The last one, and no other, is Miss.
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The index of a tier that the spec names; with no name, the last before Miss.
    pub fn tier_index(&self, name: &Option<String>) -> usize {
        let named = self
            .tiers
            .iter()
            .position(|tier| Some(&tier.name) == name.as_ref());
        named.unwrap_or(self.tiers.len() - 2)
    }

    /// The weight of a perfect hit.
    pub fn best_weight(&self) -> f64 {
        self.spec
            .curve
            .as_ref()
            .map_or(self.tiers[0].weight, |curve| weight_range(curve).1)
    }

    /// Whether a hold's end is a judgement of its own, beside its start.
    pub fn counts_tails(&self) -> bool {
        matches!(
            self.spec.holds,
            HoldRule::Separate { .. }
                | HoldRule::SeparateStable { .. }
                | HoldRule::SingleRelease { .. }
        )
    }

    /// Whether the counts by tier decide the accuracy: there is no curve, and no cost beside them.
    pub fn weighs_only_tiers(&self) -> bool {
        let spec = &self.spec;
        spec.curve.is_none()
            && spec.mines.is_none_or(|mines| mines.weight == 0.0)
            && !matches!(spec.holds, HoldRule::Sustain { drop_weight, .. } if drop_weight != 0.0)
    }

    /// The calculator to use unless the player has chosen one.
    pub fn calculator(&self) -> Option<Calculator> {
        self.spec.calculator
    }

    /// Whether `calculator` was designed for this judgement's accuracy.
    /// Never true of a mod's judgement.
    pub fn is_standard_for(&self, calculator: Calculator) -> bool {
        self.standard_for == Some(calculator)
    }

    fn check_tier_name(&self, path: &str, name: &Option<String>) -> Checked {
        let hits = &self.tiers[..self.tiers.len() - 1];
        let names: Vec<&str> = hits.iter().map(|tier| tier.name.as_str()).collect();
        match name {
            Some(name) if !names.contains(&name.as_str()) => {
                refuse(path, format!("must be one of {names:?}, got {name:.64?}"))
            }
            _ => Ok(()),
        }
    }

    fn check_holds(&self) -> Checked {
        let check_scale = |scale| check::number("holds.releaseScale", scale, 0.25..=4.0);
        match &self.spec.holds {
            HoldRule::HeadOnly {} => return Ok(()),
            HoldRule::Sustain {
                grace_ms,
                roll_grace_ms,
                drop_weight,
            } => {
                check::number("holds.graceMs", *grace_ms, 0.0..=5000.0)?;
                check::number("holds.rollGraceMs", *roll_grace_ms, 0.0..=5000.0)?;
                return check::number("holds.dropWeight", *drop_weight, PENALTY);
            }
            HoldRule::Combined {
                leniency,
                broken_tier,
                combo_tick_ms,
            } => {
                let most = self.tiers.len() - 1;
                check::count("holds.leniency", leniency.len(), 0..=most, "factors")?;
                for (index, factor) in leniency.iter().enumerate() {
                    check::number(&format!("holds.leniency[{index}]"), *factor, 0.25..=4.0)?;
                }
                if let Some(tick) = combo_tick_ms {
                    check::number("holds.comboTickMs", *tick, 10.0..=10_000.0)?;
                }
                self.check_tier_name("holds.brokenTier", broken_tier)?;
            }
            HoldRule::Separate {
                release_scale,
                broken_tier,
            }
            | HoldRule::SeparateStable {
                release_scale,
                broken_tier,
            } => {
                check_scale(*release_scale)?;
                self.check_tier_name("holds.brokenTier", broken_tier)?;
            }
            HoldRule::SingleRelease {
                release_scale,
                worst_tier,
            } => {
                check_scale(*release_scale)?;
                self.check_tier_name("holds.worstTier", worst_tier)?;
            }
        }
        if self.spec.matching == Matching::Nearest {
            return refuse(
                "holds.kind",
                "must be \"headOnly\" or \"sustain\" when matching is \"nearest\", \
                 got a rule that times releases",
            );
        }
        Ok(())
    }
}

fn is_miss(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(MISS)
}

fn check_tiers(spec: &JudgementSpec) -> Checked<Vec<Tier>> {
    let has_miss = spec.tiers.last().is_some_and(|tier| is_miss(&tier.name));
    let hits = spec.tiers.len() - usize::from(has_miss);
    check::count("tiers", hits, 1..=MAX_TIERS - 1, "tiers besides Miss")?;

    let mut tiers: Vec<Tier> = Vec::new();
    for (index, tier) in spec.tiers.iter().enumerate() {
        let path = |field: &str| format!("tiers[{index}].{field}");
        check::text(&path("name"), &tier.name, 24)?;
        if index < hits && is_miss(&tier.name) {
            return refuse(
                &path("name"),
                format!("only the last tier may be {:?}", tier.name),
            );
        }
        if tiers.iter().any(|earlier| earlier.name == tier.name) {
            return refuse(
                &path("name"),
                format!("must be unique, got {:?} again", tier.name),
            );
        }
        tiers.push(Tier {
            name: if index < hits {
                tier.name.clone()
            } else {
                MISS.to_owned()
            },
            weight: check_weight(&path("weight"), spec, tier, tiers.first())?,
            breaks_combo: tier.breaks_combo || index == hits,
            windows: check_windows(path, tier, tiers.last())?,
        });
    }
    if !has_miss {
        tiers.push(Tier {
            name: MISS.to_owned(),
            weight: default_miss_weight(spec),
            breaks_combo: true,
            windows: tiers[hits - 1].windows,
        });
    }
    Ok(tiers)
}

/// Zero, unless some hit is worth less: a miss should never beat a hit by default.
fn default_miss_weight(spec: &JudgementSpec) -> f64 {
    match &spec.curve {
        Some(curve) => weight_range(curve).0.min(0.0),
        None => spec
            .tiers
            .iter()
            .filter_map(|tier| tier.weight)
            .fold(0.0, f64::min),
    }
}

fn check_weight(
    path: &str,
    spec: &JudgementSpec,
    tier: &TierSpec,
    best: Option<&Tier>,
) -> Checked<f64> {
    let miss = is_miss(&tier.name);
    let (weight, bounds) = match (tier.weight, &spec.curve) {
        (None, _) if miss => return Ok(default_miss_weight(spec)),
        (None, Some(_)) => return Ok(0.0),
        (None, None) => return refuse(path, "is required when there is no curve"),
        (Some(weight), Some(curve)) if miss => (weight, *WEIGHT.start()..=weight_range(curve).1),
        (Some(weight), Some(_)) => {
            return refuse(
                path,
                format!("must be left out when there is a curve, got {weight}"),
            );
        }
        (Some(weight), None) => (
            weight,
            best.map_or(BEST_WEIGHT, |best| *WEIGHT.start()..=best.weight),
        ),
    };
    check::number(path, weight, bounds)?;
    Ok(weight)
}

fn check_windows(
    path: impl Fn(&str) -> String,
    tier: &TierSpec,
    better: Option<&Tier>,
) -> Checked<[f64; 3]> {
    let hardest = tier.window_od10.unwrap_or(tier.window);
    let middle = tier.window_od5.unwrap_or((tier.window + hardest) / 2.0);
    let windows = [tier.window, middle, hardest];
    // The middle comes last, since it may only be derived from the other two.
    for (index, field) in [(0, "window"), (2, "windowOd10"), (1, "windowOd5")] {
        let window = windows[index];
        check::number(&path(field), window, WINDOW)?;
        if let Some(better) = better.filter(|better| window < better.windows[index]) {
            let (name, least) = (&better.name, better.windows[index]);
            let message = format!("must be at least {least}, the window of {name:?}, got {window}");
            return refuse(&path(field), message);
        }
    }
    Ok(windows)
}

/// The lowest and the highest weight on a curve.
fn weight_range(curve: &Curve) -> (f64, f64) {
    match curve {
        Curve::Wife3 { .. } => (-5.5, 2.0),
        Curve::Linear { points } => {
            let weights = points.iter().map(|point| point.weight);
            (weights.fold(f64::INFINITY, f64::min), points[0].weight)
        }
    }
}

fn check_curve(curve: &Curve) -> Checked {
    let points = match curve {
        Curve::Wife3 { scale } => return check::number("curve.scale", *scale, 0.1..=2.0),
        Curve::Linear { points } => points,
    };
    check::count("curve.points", points.len(), 2..=64, "points")?;
    check::number("curve.points[0].weight", points[0].weight, BEST_WEIGHT)?;
    let mut least = 0.0;
    for (index, point) in points.iter().enumerate() {
        let path = |field: &str| format!("curve.points[{index}].{field}");
        check::number(&path("offsetMs"), point.offset_ms, least..=MAX_WINDOW_MS)?;
        check::number(
            &path("weight"),
            point.weight,
            *WEIGHT.start()..=points[0].weight,
        )?;
        least = point.offset_ms;
    }
    Ok(())
}
