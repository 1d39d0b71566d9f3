//! Progress bars, which are drawn on standard error only if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TICK_INTERVAL: Duration = Duration::from_millis(100);
pub const BYTES_TEMPLATE: &str = "{spinner} {msg} {wide_bar} {bytes}/{total_bytes}";
pub const COUNT_TEMPLATE: &str = "{spinner} {msg} {wide_bar} {pos}/{len}";

/// Starts as a spinner, and clears its line when it is dropped.
pub fn create_progress_bar(message: &'static str) -> ProgressBar {
    let bar = ProgressBar::new_spinner()
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(TICK_INTERVAL);
    }
    bar
}

pub fn set_progress(bar: &ProgressBar, template: &str, position: u64, length: u64) {
    if bar.length() != Some(length) {
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_length(length);
    }
    bar.set_position(position);
}
