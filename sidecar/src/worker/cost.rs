//! Running totals of a worker's handlers. The percentiles and the slow count use the same times.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::v1::ModCost;
use parking_lot::Mutex;

use super::frames::Report;

const BUCKETS_PER_DOUBLING: f64 = 4.0;
/// Slow handlers are all counted, and logged this seldom.
const SLOW_REPORT_INTERVAL: Duration = Duration::from_secs(10);
/// The engine compiles a function when it first runs, which may add this much time.
const MAX_COMPILATION_MS: f64 = 25.0;
const MAX_COMPILED_HANDLERS: usize = 1024;

#[derive(Clone)]
pub struct Cost(Arc<Mutex<Totals>>);

#[derive(Default)]
struct Totals {
    slow_handler_ms: f64,
    runs_by_bucket: Vec<u64>,
    /// Those under a hook's `budget_ms`, to which `slow_handler_ms` does not apply.
    untimed_runs: u64,
    /// The handlers whose compilation has been discounted.
    compiled_handlers: HashSet<String>,
    slow_handlers: u64,
    slow_reported: Option<Instant>,
    dropped_logs: u64,
    held_bytes: u64,
}

impl Cost {
    pub(super) fn new(slow_handler_ms: f64) -> Self {
        Self(Arc::new(Mutex::new(Totals {
            slow_handler_ms,
            runs_by_bucket: vec![0; usize::from(u8::MAX) + 1],
            ..Totals::default()
        })))
    }

    /// Counts runs of which none was slow.
    pub(super) fn count_runs(&self, buckets: &[u8]) {
        let runs = &mut self.0.lock().runs_by_bucket;
        for &bucket in buckets {
            runs[usize::from(bucket)] += 1;
        }
    }

    pub(super) fn count_untimed_runs(&self, run_count: usize) {
        self.0.lock().untimed_runs += run_count as u64;
    }

    /// Counts the runs of a dispatch that took `cpu` and whose slowest run, that of `handler`,
    /// exceeded the limit in wall time. Returns that run's time if it is to be logged.
    pub(super) fn count_slow_dispatch(
        &self,
        report: &Report,
        cpu: Duration,
        handler: String,
    ) -> Option<f64> {
        let totals = &mut *self.0.lock();
        let limit_ms = totals.slow_handler_ms;
        let mut times_ms = Vec::from_iter(report.buckets.iter().copied().map(bucket_ms));
        times_ms.sort_by(f64::total_cmp);
        *times_ms.last_mut()? = report.slowest_ms;
        let mut max_ms = find_max_cpu_ms(&times_ms, cpu.as_secs_f64() * 1000.0);
        let compiled = &mut totals.compiled_handlers;
        if max_ms > limit_ms
            && compiled.len() < MAX_COMPILED_HANDLERS
            && compiled.insert(handler)
            && max_ms - limit_ms <= MAX_COMPILATION_MS
        {
            max_ms = limit_ms;
        }
        for ms in times_ms.iter().map(|ms| ms.min(max_ms)) {
            totals.runs_by_bucket[usize::from(to_bucket(ms))] += 1;
            totals.slow_handlers += u64::from(ms > limit_ms);
        }
        let is_due = (totals.slow_reported).is_none_or(|at| at.elapsed() > SLOW_REPORT_INTERVAL);
        (max_ms > limit_ms && is_due).then(|| {
            totals.slow_reported = Some(Instant::now());
            max_ms
        })
    }

    pub(super) fn count_dropped_log(&self) {
        self.0.lock().dropped_logs += 1;
    }

    pub(super) fn set_held_bytes(&self, bytes: u64) {
        self.0.lock().held_bytes = bytes;
    }

    /// About how much memory the game and the sidecar hold for what the mod declared.
    pub fn held_bytes(&self) -> u64 {
        self.0.lock().held_bytes
    }

    /// The fields that the kernel does not count.
    pub fn report(&self) -> ModCost {
        let totals = self.0.lock();
        let timed_runs: u64 = totals.runs_by_bucket.iter().sum();
        let percentile_ms = |share: f64| {
            let (rank, mut seen) = ((timed_runs as f64 * share).ceil().max(1.0) as u64, 0);
            let bucket = totals.runs_by_bucket.iter().position(|runs| {
                seen += runs;
                seen >= rank
            });
            let ms = bucket.map_or(0.0, |bucket| bucket_ms(bucket as u8));
            // A bucket's midpoint can be above the limit although its runs are not.
            match rank <= timed_runs - totals.slow_handlers {
                true => ms.min(totals.slow_handler_ms),
                false => ms,
            }
        };
        ModCost {
            handler_runs: timed_runs + totals.untimed_runs,
            handler_p50_ms: percentile_ms(0.5),
            handler_p99_ms: percentile_ms(0.99),
            slow_handlers: totals.slow_handlers,
            dropped_logs: totals.dropped_logs,
            held_bytes: totals.held_bytes,
            ..ModCost::default()
        }
    }
}

/// Returns the cap at which the ascending `wall_times_ms` sum to `cpu_ms`. This assumes that the
/// longest runs did all the waiting, and so never overestimates the slowest one.
fn find_max_cpu_ms(wall_times_ms: &[f64], mut cpu_ms: f64) -> f64 {
    for (index, &wall_ms) in wall_times_ms.iter().enumerate() {
        let even_share_ms = cpu_ms / (wall_times_ms.len() - index) as f64;
        if wall_ms >= even_share_ms {
            return even_share_ms;
        }
        cpu_ms -= wall_ms;
    }
    wall_times_ms.last().copied().unwrap_or_default()
}

fn to_bucket(ms: f64) -> u8 {
    ((1.0 + ms * 1000.0).log2() * BUCKETS_PER_DOUBLING) as u8
}

fn bucket_ms(bucket: u8) -> f64 {
    (((f64::from(bucket) + 0.5) / BUCKETS_PER_DOUBLING).exp2() - 1.0) / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts one dispatch, and returns the slow count and the 99th percentile so far.
    fn count_dispatch(cost: &Cost, handler: &str, wall_ms: &[f64], cpu_ms: u64) -> (u64, f64) {
        let report = Report {
            slowest_id: 0,
            slowest_ms: wall_ms.iter().copied().fold(0.0, f64::max),
            buckets: wall_ms.iter().copied().map(to_bucket).collect(),
        };
        cost.count_slow_dispatch(&report, Duration::from_millis(cpu_ms), handler.to_owned());
        let totals = cost.report();
        (totals.slow_handlers, totals.handler_p99_ms)
    }

    #[test]
    fn compilation_is_discounted_once_per_handler() {
        let cost = Cost::new(2.0);
        let counts = [("a", 11), ("b", 11), ("a", 3), ("c", 28)]
            .map(|(handler, ms)| count_dispatch(&cost, handler, &[ms as f64], ms).0);
        assert_eq!(counts, [0, 0, 1, 2]);
    }

    #[test]
    fn the_percentile_exceeds_the_limit_only_with_a_slow_count() {
        // Waiting for a CPU, compiling, a slow run, and a batch of slow runs on a busy machine.
        let cases: [(&[f64], u64, u64); 4] = [
            (&[0.1, 50.0], 1, 0),
            (&[20.0], 20, 0),
            (&[0.1, 50.0], 50, 1),
            (&[100.0; 8], 400, 8),
        ];
        for (wall_ms, cpu_ms, expected_count) in cases {
            let (slow_count, p99_ms) = count_dispatch(&Cost::new(2.0), "a", wall_ms, cpu_ms);
            assert_eq!(
                (slow_count, p99_ms > 2.0),
                (expected_count, expected_count > 0)
            );
        }
    }
}
