//! Mods' rules: small programs that the game evaluates within a frame.
//!
//! The sidecar compiles a TypeScript function to a [`RuleProgram`](crate::v1::RuleProgram). The
//! game validates it as a [`Rule`], links the rules of one name into a [`RuleChain`], and applies
//! that with an [`Evaluator`].
//!
//! A program has no jumps, and every value in it is an `f64`. Every operation is defined for
//! every `f64`, so only indexes need validation, and each result is checked when it is assigned.

mod chain;
mod evaluator;
mod fields;
mod operations;
mod program;

pub use self::chain::RuleChain;
pub use self::evaluator::{Applied, Evaluator};
pub use self::fields::{ValueType, get_value_type, widen_float};
pub use self::program::{
    MAX_COST_PER_NAME, MAX_PATH_LENGTH, MAX_TEXT_LENGTH, Rule, get_program_cost,
};
