//! A token bucket on the mod's own clock, so that a replay reaches the limit at the same call.

use std::time::{Duration, Instant};

use outrigger_proto::flow::TokenBucket;

const BURST_SECONDS: f64 = 5.0;
/// Keeps a scripted clock within the range of `Instant`.
const MAX_ELAPSED_MS: f64 = 1e12;

pub struct RateLimit {
    pub per_second: u32,
    bucket: TokenBucket,
    origin: Instant,
}

impl RateLimit {
    pub fn new(per_second: u32) -> Self {
        let rate = f64::from(per_second);
        Self {
            per_second,
            bucket: TokenBucket::new(rate, rate * BURST_SECONDS),
            origin: Instant::now(),
        }
    }

    pub fn try_acquire(&mut self, amount: usize, elapsed_ms: f64) -> bool {
        let now = self.origin + to_duration(elapsed_ms);
        self.bucket.try_acquire(amount as f64, now)
    }

    pub fn get_capacity(&self) -> usize {
        (f64::from(self.per_second) * BURST_SECONDS) as usize
    }

    /// Returns the time until the bucket holds `seconds` worth of tokens.
    pub fn get_refill_delay(&self, seconds: f64, elapsed_ms: f64) -> Duration {
        let now = self.origin + to_duration(elapsed_ms);
        (self.bucket.clone()).charge(seconds * f64::from(self.per_second), now)
    }
}

/// Converts a value of the mod's monotonic clock.
pub fn to_duration(elapsed_ms: f64) -> Duration {
    Duration::try_from_secs_f64(elapsed_ms.min(MAX_ELAPSED_MS) / 1000.0).unwrap_or_default()
}
