//! The weight of a hit under a curve.

use outrigger_rules::{Curve, CurvePoint};

use crate::time::{MILLISECOND, Micros, millis};

/// Weights are summed as whole numbers of this, so that the order of the
/// columns cannot change the total.
pub(super) const UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// A curve at one rate.
pub(super) struct Weigher {
    shape: Shape,
    rate: f64,
    /// Nearly every error in an osu! play is a whole millisecond.
    by_millisecond: Vec<i64>,
}

enum Shape {
    Linear(Vec<CurvePoint>),
    Wife3(Wife3),
}

impl Weigher {
    /// No hit has an error above `widest`.
    pub fn new(curve: &Curve, rate: f64, widest: Micros) -> Self {
        let shape = match curve {
            Curve::Linear { points } => Shape::Linear(points.clone()),
            Curve::Wife3 { scale } => Shape::Wife3(Wife3::new(*scale as f32)),
            other => unreachable!("unhandled curve {other:?}"),
        };
        let errors = (0..=widest).step_by(MILLISECOND as usize);
        let by_millisecond = errors.map(|error| shape.units(error, rate)).collect();
        Self {
            shape,
            rate,
            by_millisecond,
        }
    }

    /// The weight of an error in chart time, in [`UNIT`]s.
    #[inline]
    pub fn units(&self, error: Micros) -> i64 {
        match self.by_millisecond.get((error / MILLISECOND) as usize) {
            Some(&units) if error % MILLISECOND == 0 => units,
            _ => self.shape.units(error, self.rate),
        }
    }
}

impl Shape {
    fn units(&self, error: Micros, rate: f64) -> i64 {
        let error_ms = millis(error) / rate;
        let weight = match self {
            Self::Linear(points) => interpolate(points, error_ms),
            Self::Wife3(wife) => wife.points(error_ms as f32).into(),
        };
        (weight / UNIT) as i64
    }
}

fn interpolate(points: &[CurvePoint], error_ms: f64) -> f64 {
    let next = points.partition_point(|point| point.offset_ms < error_ms);
    if next == 0 || next == points.len() {
        return points[next.saturating_sub(1)].weight;
    }
    let (from, to) = (points[next - 1], points[next]);
    let along = (error_ms - from.offset_ms) / (to.offset_ms - from.offset_ms);
    from.weight + (to.weight - from.weight) * along
}

/// In 32-bit floats, as in Etterna.
struct Wife3 {
    full_until: f32,
    zero_at: f32,
    spread: f32,
    worst_from: f32,
}

impl Wife3 {
    const BEST: f32 = 2.0;
    const WORST: f32 = -5.5;

    fn new(scale: f32) -> Self {
        let softened = scale.powf(0.75);
        Self {
            full_until: 5.0 * scale,
            zero_at: 65.0 * softened,
            spread: 22.7 * softened,
            worst_from: 180.0 * scale,
        }
    }

    fn points(&self, error_ms: f32) -> f32 {
        if error_ms <= self.full_until {
            Self::BEST
        } else if error_ms <= self.zero_at {
            Self::BEST * erf((self.zero_at - error_ms) / self.spread)
        } else if error_ms <= self.worst_from {
            Self::WORST * (error_ms - self.zero_at) / (self.worst_from - self.zero_at)
        } else {
            Self::WORST
        }
    }
}

/// Abramowitz and Stegun's formula 7.1.26, for `x` of zero or more. Etterna
/// scores with this approximation rather than with the true function.
fn erf(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 5] = [
        1.061_405_4,
        -1.453_152_1,
        1.421_413_8,
        -0.284_496_72,
        0.254_829_6,
    ];
    let t = 1.0 / (1.0 + 0.327_591_1 * x);
    let polynomial = COEFFICIENTS
        .iter()
        .fold(0.0, |sum, coefficient| (sum + coefficient) * t);
    1.0 - polynomial * (-x * x).exp()
}
