//! The error of a failed check, and the checks that several fields share.

use std::ops::RangeInclusive;

/// A field that breaks its bound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {message}")]
pub struct RuleError {
    /// Where the field is, such as `tiers[2].window`.
    pub path: String,
    /// The bound and the value that broke it.
    pub message: String,
}

pub(crate) type Checked<T = ()> = Result<T, RuleError>;

pub(crate) fn refuse<T>(path: &str, message: impl Into<String>) -> Checked<T> {
    Err(RuleError {
        path: path.to_owned(),
        message: message.into(),
    })
}

pub(crate) fn number(path: &str, value: f64, bounds: RangeInclusive<f64>) -> Checked {
    if bounds.contains(&value) {
        return Ok(());
    }
    let (low, high) = bounds.into_inner();
    refuse(path, format!("must be from {low} to {high}, got {value}"))
}

pub(crate) fn count(path: &str, count: usize, bounds: RangeInclusive<usize>, of: &str) -> Checked {
    if bounds.contains(&count) {
        return Ok(());
    }
    let (low, high) = bounds.into_inner();
    refuse(path, format!("must have {low} to {high} {of}, got {count}"))
}

pub(crate) fn text(path: &str, value: &str, longest: usize) -> Checked {
    count(path, value.chars().count(), 1..=longest, "characters")?;
    if value.trim().is_empty() || value.chars().any(char::is_control) {
        return refuse(
            path,
            format!("must be one line of visible text, got {value:?}"),
        );
    }
    Ok(())
}

pub(crate) fn id(path: &str, value: &str) -> Checked {
    count(path, value.chars().count(), 1..=64, "characters")?;
    if value
        .chars()
        .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
    {
        return Ok(());
    }
    refuse(
        path,
        format!("must be lower-case letters, digits, \"-\" and \"_\", got {value:?}"),
    )
}
