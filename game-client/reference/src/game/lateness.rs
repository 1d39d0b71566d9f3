//! How late the game thread's ticks have been.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use outrigger_host::v1::GameLoop;

use super::thread::TICK;

const BUCKET_US: u64 = 10;
/// They cover 20 ms, and the last takes whatever is later.
const BUCKETS: usize = 2000;

/// A histogram that the game thread fills without a lock.
pub struct Lateness {
    buckets: [AtomicU64; BUCKETS],
    worst_us: AtomicU64,
}

impl Default for Lateness {
    fn default() -> Self {
        Self {
            buckets: [const { AtomicU64::new(0) }; BUCKETS],
            worst_us: AtomicU64::new(0),
        }
    }
}

impl Lateness {
    pub fn record(&self, late: Duration) {
        self.worst_us.fetch_max(late.as_micros() as u64, Relaxed);
        self.buckets[bucket(late)].fetch_add(1, Relaxed);
    }

    pub fn stats(&self) -> GameLoop {
        let counts = self.buckets.each_ref().map(|count| count.load(Relaxed));
        let worst_us = self.worst_us.load(Relaxed);
        let ticks: u64 = counts.iter().sum();
        let mut seen = 0;
        let p99 = counts[..BUCKETS - 1].iter().position(|count| {
            seen += count;
            100 * seen >= 99 * ticks
        });
        let p99_us = p99.map_or(worst_us, |bucket| {
            worst_us.min((bucket as u64 + 1) * BUCKET_US)
        });
        GameLoop {
            ticks,
            late_ticks: counts[bucket(TICK)..].iter().sum(),
            max_late_us: worst_us as f64,
            p99_late_us: p99_us as f64,
        }
    }
}

fn bucket(late: Duration) -> usize {
    ((late.as_micros() as u64 / BUCKET_US) as usize).min(BUCKETS - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stall_in_a_hundred_ticks_is_the_worst_but_not_the_99th_percentile() {
        let lateness = Lateness::default();
        (0..99).for_each(|_| lateness.record(Duration::from_micros(55)));
        lateness.record(Duration::from_millis(300));
        let expected = GameLoop {
            ticks: 100,
            late_ticks: 1,
            max_late_us: 300_000.0,
            p99_late_us: 60.0,
        };
        assert_eq!(lateness.stats(), expected);

        lateness.record(Duration::from_millis(200));
        assert_eq!(lateness.stats().p99_late_us, 300_000.0);
    }
}
