//! A rate limiter for calls, bytes or CPU time.

use std::time::{Duration, Instant};

/// A token bucket that starts full. The caller supplies the time, so a test or a replay can use
/// its own clock. A time earlier than one already seen adds no tokens.
///
/// For CPU time a token is a second, and the rate is a number of cores.
#[derive(Clone, Debug)]
pub struct TokenBucket {
    tokens_per_second: f64,
    capacity: f64,
    max_debt: f64,
    /// Negative while in debt.
    tokens: f64,
    refilled_at: Option<Instant>,
}

impl TokenBucket {
    /// Creates a bucket that allows a burst of `capacity` tokens. The rate must be positive.
    pub fn new(tokens_per_second: f64, capacity: f64) -> Self {
        Self {
            tokens_per_second,
            capacity,
            max_debt: f64::INFINITY,
            tokens: capacity,
            refilled_at: None,
        }
    }

    /// Caps the debt, so that [`charge`](Self::charge) never returns more than `max_delay`.
    #[must_use]
    pub fn with_max_delay(self, max_delay: Duration) -> Self {
        let max_debt = max_delay.as_secs_f64() * self.tokens_per_second;
        Self { max_debt, ..self }
    }

    /// Takes `amount` tokens if that many are available, and returns whether it did.
    pub fn try_acquire(&mut self, amount: f64, now: Instant) -> bool {
        let is_available = self.refill(now) >= amount;
        if is_available {
            self.tokens -= amount;
        }
        is_available
    }

    /// Takes `amount` tokens for work that is already done, going into debt if necessary. Returns
    /// the time until the debt is repaid, which is zero if there is none.
    pub fn charge(&mut self, amount: f64, now: Instant) -> Duration {
        self.tokens = (self.refill(now) - amount).max(-self.max_debt);
        let delay_seconds = (-self.tokens / self.tokens_per_second).max(0.0);
        Duration::try_from_secs_f64(delay_seconds).unwrap_or(Duration::MAX)
    }

    /// Adds the tokens accrued until `now`, and returns the balance, which is negative in debt.
    pub fn refill(&mut self, now: Instant) -> f64 {
        let previous = self.refilled_at.unwrap_or(now);
        let accrued =
            now.saturating_duration_since(previous).as_secs_f64() * self.tokens_per_second;
        self.refilled_at = Some(previous.max(now));
        self.tokens = (self.tokens + accrued).min(self.capacity);
        self.tokens
    }
}
