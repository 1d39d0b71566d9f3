//! Judging counts whole microseconds, so that the edge of a window is exact.

/// Chart time in microseconds.
pub(crate) type Micros = i64;

pub(crate) const MILLISECOND: Micros = 1000;
/// Later than anything, with room to add and subtract.
pub(crate) const NEVER: Micros = Micros::MAX / 8;

pub(crate) fn micros(milliseconds: f64) -> Micros {
    // `round` is a call into the C library on most targets, and this runs for every note.
    (milliseconds * 1000.0 + 0.5f64.copysign(milliseconds)) as Micros
}

pub(crate) fn millis(time: Micros) -> f64 {
    time as f64 / 1000.0
}

pub(crate) fn nearest_millisecond(time: Micros) -> Micros {
    (time + MILLISECOND / 2).div_euclid(MILLISECOND) * MILLISECOND
}
