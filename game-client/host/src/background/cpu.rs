//! Measures and limits the CPU time that the game spends for a mod.

use std::time::{Duration, Instant};

use outrigger_proto::flow::TokenBucket;
use parking_lot::{Condvar, Mutex};

use crate::os::{get_thread_cpu_time, process_time};

const BURST: Duration = Duration::from_secs(1);
const MAX_DELAY: Duration = Duration::from_secs(2);

/// The CPU time spent decoding one mod's messages and rendering its panels. When the mod exceeds
/// its share, its own work is delayed and no other mod's is.
#[derive(Debug)]
pub struct CpuAccount {
    state: Mutex<State>,
    closed: Condvar,
}

#[derive(Debug)]
struct State {
    bucket: TokenBucket,
    total: Duration,
    is_closed: bool,
}

impl CpuAccount {
    pub fn new(cores: f64) -> Self {
        let state = State {
            bucket: TokenBucket::new(cores, BURST.as_secs_f64()).with_max_delay(MAX_DELAY),
            total: Duration::ZERO,
            is_closed: false,
        };
        Self {
            state: Mutex::new(state),
            closed: Condvar::new(),
        }
    }

    /// Runs `work`, and charges the CPU time that the calling thread used.
    pub fn charge<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = get_thread_cpu_time();
        let result = work();
        let cost = get_thread_cpu_time().saturating_sub(started);
        let mut state = self.state.lock();
        state.total += cost;
        state.bucket.charge(cost.as_secs_f64(), Instant::now());
        result
    }

    /// The time until the mod is within its share again.
    pub fn get_delay(&self) -> Duration {
        self.state.lock().bucket.charge(0.0, Instant::now())
    }

    /// Blocks until the mod is within its share. Returns false at once if the account is closed.
    pub fn wait_until_ready(&self) -> bool {
        let mut state = self.state.lock();
        let delay = state.bucket.charge(0.0, Instant::now());
        if !delay.is_zero() {
            (self.closed).wait_while_for(&mut state, |state| !state.is_closed, delay);
        }
        !state.is_closed
    }

    pub fn get_total(&self) -> Duration {
        self.state.lock().total
    }

    /// Ends every current and future wait, so that threads can exit.
    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.closed.notify_all();
    }
}

/// Times work that may use several threads. It excludes time in which the whole process was idle,
/// so that a busy machine or a slow disk counts against no mod.
#[derive(Debug)]
pub struct Stopwatch {
    started: Instant,
    initial_cpu_time: Duration,
}

impl Stopwatch {
    /// Starts timing.
    pub fn start() -> Self {
        Self {
            started: Instant::now(),
            initial_cpu_time: process_time(),
        }
    }

    /// The time since the start.
    pub fn elapsed(&self) -> Duration {
        (self.started.elapsed()).min(process_time().saturating_sub(self.initial_cpu_time))
    }
}
