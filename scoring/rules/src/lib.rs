//! Judgements and chart modifiers as checked data.
//!
//! A `*Spec` is what a modder writes. Checking it gives a [`Judgement`] or a
//! [`Modifier`], which cannot be invalid. The built-in judgements are written
//! in the same form.
//!
//! ```
//! use outrigger_rules::{Judgement, JudgementSpec, TierSpec};
//!
//! let tiers = vec![TierSpec::new("Great", 30.0, 2.0), TierSpec::new("Good", 90.0, 1.0)];
//! let judgement = Judgement::new(JudgementSpec::new("simple", "Simple", tiers))?;
//! assert_eq!(judgement.tiers()[2].name, "Miss");
//! # Ok::<(), outrigger_rules::RuleError>(())
//! ```

mod built_in;
mod check;
mod judgement;
mod modifier;
mod spec;

pub use built_in::DEFAULT_JUDGEMENT;
pub use check::RuleError;
pub use judgement::{Judgement, MAX_TIERS, MAX_WINDOW_MS, Tier};
pub use modifier::{MAX_KEYS, Modifier, ModifierSpec, Operation};
pub use spec::{
    Calculator, Curve, CurvePoint, HoldRule, JudgementSpec, Matching, MineRule, Rounding, TierSpec,
};
