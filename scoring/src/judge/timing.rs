//! A judgement resolved for one chart and rate: every duration in chart time.

use outrigger_rules::{HoldRule, Judgement, MAX_TIERS, Matching, Rounding};

use super::Window;
use super::curve::Weigher;
use super::holds::{Combined, Holds, Separate, Sustain};
use crate::time::{Micros, NEVER, micros, millis};

pub(crate) struct Timing {
    pub(super) rate: f64,
    pub(super) whole_milliseconds: bool,
    pub(super) matching: Matching,
    /// One for each tier, Miss included.
    pub(super) windows: Vec<Micros>,
    pub(super) press: Grader,
    /// The index of the Miss tier.
    pub(super) miss: usize,
    /// How early a press can use a note up.
    pub(super) early: Micros,
    /// The window of the last tier before Miss.
    pub(super) widest: Micros,
    /// How late a press can be.
    pub(super) late: Micros,
    pub(super) late_exclusive: bool,
    pub(super) holds: Holds,
    pub(super) curve: Option<Weigher>,
    pub(super) mine_window: Option<Micros>,
}

impl Timing {
    /// `scale` widens or narrows the tiers' windows, as Easy and Hard Rock do.
    pub fn new(judgement: &Judgement, overall_difficulty: f64, rate: f64, scale: f64) -> Self {
        let spec = judgement.spec();
        let windows = tier_windows(judgement, overall_difficulty, rate * scale);
        let miss = windows.len() - 1;
        let late_tier = judgement.tier_index(&spec.late_tier);
        let late = |windows: &[Micros]| windows[late_tier] - Micros::from(spec.late_exclusive);
        let separate = |release_scale: f64, named_tier| {
            let windows: Vec<_> = windows
                .iter()
                .map(|&window| times(window, release_scale))
                .collect();
            Separate {
                release: Grader::new(&windows[..miss]),
                release_scale,
                early: windows[miss],
                widest: windows[miss - 1],
                late: late(&windows),
                named_tier: judgement.tier_index(named_tier),
            }
        };
        let holds = match &spec.holds {
            HoldRule::HeadOnly {} => Holds::HeadOnly,
            HoldRule::Combined {
                leniency,
                broken_tier,
                combo_tick_ms,
            } => {
                let factors = leniency.iter().copied().chain(std::iter::repeat(1.0));
                // The last tier before Miss takes any hold that is finished.
                let graded = windows[..miss - 1].iter().zip(factors);
                let limits: Vec<_> = graded
                    .map(|(&window, factor)| times(window, 2.0 * factor))
                    .collect();
                Holds::Combined(Combined {
                    both_ends: Grader::new(&limits),
                    broken_tier: judgement.tier_index(broken_tier),
                    tick: combo_tick_ms.map(micros),
                })
            }
            HoldRule::Separate {
                release_scale,
                broken_tier,
            } => Holds::Separate(separate(*release_scale, broken_tier)),
            HoldRule::SeparateStable {
                release_scale,
                broken_tier,
            } => Holds::SeparateStable(separate(*release_scale, broken_tier)),
            HoldRule::SingleRelease {
                release_scale,
                worst_tier,
            } => Holds::SingleRelease(separate(*release_scale, worst_tier)),
            HoldRule::Sustain {
                grace_ms,
                roll_grace_ms,
                ..
            } => Holds::Sustain(Sustain {
                grace: micros(grace_ms * rate),
                roll_grace: micros(roll_grace_ms * rate),
            }),
            other => unreachable!("unhandled hold rule {other:?}"),
        };
        Self {
            rate,
            whole_milliseconds: spec.rounding == Rounding::Floor,
            matching: spec.matching,
            press: Grader::new(&windows[..miss]),
            miss,
            early: windows[miss],
            widest: windows[miss - 1],
            late: late(&windows),
            late_exclusive: spec.late_exclusive,
            holds,
            curve: spec
                .curve
                .as_ref()
                .map(|curve| Weigher::new(curve, rate, windows[miss - 1])),
            mine_window: spec.mines.map(|mines| micros(mines.window * rate)),
            windows,
        }
    }

    pub fn real_windows(&self, judgement: &Judgement) -> Vec<Window> {
        let tiers = judgement.tiers().iter().zip(&self.windows);
        tiers
            .map(|(tier, &window)| Window {
                name: tier.name.clone(),
                window_ms: self.real_ms(window),
            })
            .collect()
    }

    pub(super) fn real_ms(&self, duration: Micros) -> f64 {
        millis(duration) / self.rate
    }
}

fn times(window: Micros, factor: f64) -> Micros {
    micros(millis(window) * factor)
}

fn tier_windows(judgement: &Judgement, overall_difficulty: f64, scale: f64) -> Vec<Micros> {
    // Without it, 49 / 1.4 would round down to 34.
    const SLACK: f64 = 1e-6;
    let mut widest = 0;
    let windows = judgement.tiers().iter().map(|tier| {
        let window = tier.window(overall_difficulty) * scale;
        let rounded = match judgement.spec().rounding {
            Rounding::Exact => window,
            Rounding::Floor => (window + SLACK).floor(),
            Rounding::FloorPlusHalf => (window + SLACK).floor() + 0.5,
            other => unreachable!("unhandled rounding {other:?}"),
        };
        // Windows can cross at an overall difficulty outside 0 to 10.
        widest = micros(rounded).max(widest);
        widest
    });
    windows.collect()
}

/// Finds the first limit that an error is within. A player's errors are too
/// random for branches to be predicted, so a table gives the place to start.
pub(super) struct Grader {
    limits: [Micros; MAX_TIERS],
    starts: [u8; Self::ENTRIES],
}

impl Grader {
    /// Each entry of the table covers about a millisecond, and the last one all the rest.
    const SHIFT: u32 = 10;
    const ENTRIES: usize = 256;

    fn new(given: &[Micros]) -> Self {
        let mut limits = [Micros::MAX; MAX_TIERS];
        limits[..given.len()].copy_from_slice(given);
        let mut tier = 0;
        let starts = std::array::from_fn(|entry| {
            while (entry as Micros) << Self::SHIFT > limits[tier] {
                tier += 1;
            }
            tier as u8
        });
        Self { limits, starts }
    }

    /// The index of the limit, or their number if the error is beyond them all.
    #[inline]
    pub fn grade(&self, error: Micros) -> usize {
        debug_assert!((0..NEVER).contains(&error));
        let entry = ((error >> Self::SHIFT) as usize).min(Self::ENTRIES - 1);
        let mut tier = usize::from(self.starts[entry]);
        while error > self.limits[tier] {
            tier += 1;
        }
        tier
    }
}
