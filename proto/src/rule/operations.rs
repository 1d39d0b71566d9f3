//! JavaScript's arithmetic, on which every system agrees.

use crate::v1::RuleOperation;

#[inline]
pub fn is_truthy(value: f64) -> bool {
    value.abs() > 0.0
}

/// How many earlier instructions an operation reads, or `None` if it is no computation.
pub fn get_operand_count(operation: RuleOperation) -> Option<usize> {
    use RuleOperation::*;
    match operation {
        Unspecified | Number | Text | Parameter | Field | IsNull => None,
        Not | Negate | Abs | Ceil | Floor | Fround | Round | Sign | Sqrt | Trunc => Some(1),
        Includes | Equal | Less | LessOrEqual | Add | Subtract | Multiply | Divide | Remainder
        | Min | Max => Some(2),
        Select => Some(3),
    }
}

#[inline(always)]
pub fn compute(operation: RuleOperation, [a, b, c]: [f64; 3]) -> f64 {
    use RuleOperation::*;
    match operation {
        Select if is_truthy(a) => b,
        Select => c,
        Not => (!is_truthy(a)).into(),
        Equal => (a == b).into(),
        Less => (a < b).into(),
        LessOrEqual => (a <= b).into(),
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        Remainder => a % b,
        Negate => -a,
        // Unlike Rust's, these propagate NaN and order the two zeros.
        Min | Max if a.is_nan() || b.is_nan() => f64::NAN,
        Min => std::cmp::min_by(a, b, f64::total_cmp),
        Max => std::cmp::max_by(a, b, f64::total_cmp),
        Abs => a.abs(),
        Ceil => a.ceil(),
        Floor => a.floor(),
        Fround => (a as f32).into(),
        // A half rounds up, where Rust's rounds away from zero.
        Round => (a.floor() + f64::from(a - a.floor() >= 0.5)).copysign(a),
        Sign if is_truthy(a) => a.signum(),
        Sign => a,
        Sqrt => a.sqrt(),
        Trunc => a.trunc(),
        Unspecified | Number | Text | Parameter | Field | IsNull | Includes => f64::NAN,
    }
}
