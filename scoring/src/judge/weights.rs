//! The one formula for an accuracy, of a whole play or of its start.

use outrigger_rules::{HoldRule, Judgement, MAX_TIERS};

use super::{Score, curve};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Weights {
    tiers: [f64; MAX_TIERS],
    dropped_hold: f64,
    mine: f64,
    best: f64,
}

impl Weights {
    pub fn new(judgement: &Judgement) -> Self {
        let spec = judgement.spec();
        let weight = |index: usize| judgement.tiers().get(index).map(|tier| tier.weight);
        Self {
            tiers: std::array::from_fn(|index| weight(index).unwrap_or(0.0)),
            dropped_hold: match spec.holds {
                HoldRule::Sustain { drop_weight, .. } => drop_weight,
                _ => 0.0,
            },
            mine: spec.mines.map_or(0.0, |mines| mines.weight),
            best: judgement.best_weight(),
        }
    }

    /// From a score's counts, and the sum of its hits' weights under a curve.
    pub fn accuracy(&self, score: &Score, curve_points: i128) -> f64 {
        let tiers = self.tiers.iter().zip(score.counts);
        let mut points: f64 = tiers.map(|(weight, count)| weight * f64::from(count)).sum();
        points += curve_points as f64 * curve::UNIT;
        points += self.dropped_hold * f64::from(score.dropped_holds);
        points += self.mine * f64::from(score.mines_hit);
        let best = self.best * f64::from(score.judged().max(1));
        if points > 0.0 {
            (100.0 * points / best).min(100.0)
        } else {
            0.0
        }
    }
}
