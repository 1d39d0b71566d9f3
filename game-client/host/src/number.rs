//! Numbers as the player reads them, the same in a panel, on a screen and in a command.

/// Numbers this large are written with an exponent.
const HUGE: f64 = 1e15;

/// An accuracy from 0 to 100, as in "98.36%". Only a perfect play shows 100.00%.
///
/// ```
/// use outrigger_host::format_accuracy;
///
/// assert_eq!([98.125, 99.998, 100.0].map(format_accuracy), ["98.13%", "99.99%", "100.00%"]);
/// ```
pub fn format_accuracy(percent: f64) -> String {
    format_number(percent, Some(2)) + "%"
}

/// With `decimals` digits after the point, or else as many as are needed, up to two.
///
/// Halves round away from zero, as people expect, and there is no "-0". Any number may be a
/// percentage, so one that is shown with decimals is never rounded up to 100.
pub fn format_number(number: f64, decimals: Option<u32>) -> String {
    if number.abs() >= HUGE {
        return format!("{number:.2e}");
    }
    let scale = 10_f64.powi(decimals.unwrap_or(2) as i32);
    let mut steps = (number * scale).round();
    if number < 100.0 && decimals != Some(0) {
        steps = steps.min(100.0 * scale - 1.0);
    }
    let rounded = if number.fract() == 0.0 {
        number
    } else {
        steps / scale
    } + 0.0;
    match decimals {
        Some(decimals) => format!("{rounded:.*}", decimals as usize),
        None => rounded.to_string(),
    }
}
