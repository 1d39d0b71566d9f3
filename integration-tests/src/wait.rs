//! Waiting on conditions, so that no test depends on the machine's speed.

use std::thread;
use std::time::{Duration, Instant};

/// The timeout of each wait, which only a failing test reaches. Under Wine, a process takes several
/// times as long.
pub const TIMEOUT: Duration = Duration::from_secs(if cfg!(windows) { 300 } else { 90 });

/// Polls until `probe` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        let waited = start.elapsed();
        assert!(waited < TIMEOUT, "gave up waiting for {what}");
        thread::sleep((waited / 4).clamp(Duration::from_millis(10), Duration::from_millis(200)));
    }
}

/// Polls until `holds` does.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
