//! When a process that failed is started again. Workers and the sidecar share
//! this policy.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// This many faults within [`WINDOW`] end the restarts.
pub const MAX_FAULTS: usize = 3;
/// How long a fault counts.
pub const WINDOW: Duration = Duration::from_secs(5 * 60);
const DELAY_STEP: Duration = Duration::from_secs(1);

/// One process's recent faults.
#[derive(Clone, Debug, Default)]
pub struct Backoff(VecDeque<Instant>);

impl Backoff {
    /// Counts a fault and says how long to wait before the next start: not at
    /// all after a first fault. `None` means quarantine.
    pub fn record_fault(&mut self, now: Instant) -> Option<Duration> {
        self.0.retain(|&fault| now.duration_since(fault) < WINDOW);
        let earlier = self.0.len();
        self.0.push_back(now);
        (self.0.len() < MAX_FAULTS).then(|| DELAY_STEP * earlier as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delays(seconds: &[u64]) -> Vec<Option<u64>> {
        let (start, mut backoff) = (Instant::now(), Backoff::default());
        let record = |&at| backoff.record_fault(start + Duration::from_secs(at));
        seconds
            .iter()
            .map(record)
            .map(|delay| delay.map(|delay| delay.as_secs()))
            .collect()
    }

    #[test]
    fn the_third_fault_in_five_minutes_quarantines() {
        assert_eq!(delays(&[0, 100, 299]), [Some(0), Some(1), None]);
    }

    #[test]
    fn old_faults_stop_counting() {
        assert_eq!(
            delays(&[0, 100, 300, 900]),
            [Some(0), Some(1), Some(1), Some(0)]
        );
    }
}
