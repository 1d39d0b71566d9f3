//! What a child process uses, as the system counts it.
//!
//! Wine does not tell a thread that waits for a processor from one that is blocked. But one that
//! used no time while a processor stood idle was not waiting for it.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, NORMAL_PRIORITY_CLASS, SetPriorityClass,
};

use super::job::Job;
use super::times;

/// Threads' times advance in steps of 10 ms, so adding them up more often would tell nothing.
const SUM_LIFETIME: Duration = Duration::from_millis(10);
/// After so many looks without its running, a worker counts as asleep however busy the machine is.
const PATIENT_LOOKS: u32 = 20;

#[derive(Clone, Debug)]
pub struct Usage(Arc<Watched>);

#[derive(Debug)]
struct Watched {
    pid: u32,
    process: OwnedHandle,
    job: Option<Job>,
    seen: Mutex<Seen>,
}

#[derive(Debug, Default)]
struct Seen {
    summed_at: Option<Instant>,
    threads_sum: Duration,
    /// The same, with the time of the threads that have ended.
    threads_total: Duration,
    idle: Duration,
    cpu_at_last_look: Duration,
    quiet_looks: u32,
    has_normal_priority: bool,
}

impl Usage {
    pub(super) fn new(pid: u32, process: OwnedHandle, job: Option<Job>) -> Self {
        Self(Arc::new(Watched {
            pid,
            process,
            job,
            seen: Mutex::default(),
        }))
    }

    pub fn pid(&self) -> u32 {
        self.0.pid
    }

    /// The processor time of all its threads.
    pub fn cpu(&self) -> Duration {
        let mut seen = self.0.seen.lock();
        if seen.summed_at.is_some_and(|at| at.elapsed() < SUM_LIFETIME) {
            return seen.threads_total;
        }
        let sum = times::of_threads(&self.0.process);
        let before = std::mem::replace(&mut seen.threads_sum, sum);
        seen.threads_total += sum.saturating_sub(before);
        seen.summed_at = Some(Instant::now());
        seen.threads_total
    }

    /// Whether it may have been waiting for a processor since the last time of asking.
    pub fn is_runnable(&self) -> bool {
        let idle = times::idle();
        std::mem::replace(&mut self.0.seen.lock().idle, idle) == idle
    }

    /// Whether it has run since the last time of asking, or may have been kept from running.
    pub fn is_main_thread_runnable(&self) -> bool {
        let (cpu, may_be_starved) = (self.cpu(), self.is_runnable());
        let mut seen = self.0.seen.lock();
        let has_run = std::mem::replace(&mut seen.cpu_at_last_look, cpu) != cpu;
        let is_awake = has_run || (may_be_starved && seen.quiet_looks < PATIENT_LOOKS);
        seen.quiet_looks = if is_awake && !has_run {
            seen.quiet_looks + 1
        } else {
            0
        };
        is_awake
    }

    /// Bytes that it has committed, and shares with no other process.
    pub fn private_memory(&self) -> u64 {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: the handle is open, and `counters` has the size that is named.
        unsafe { GetProcessMemoryInfo(self.0.process.as_raw_handle(), &mut counters, size) };
        counters.PagefileUsage as u64
    }

    /// Lets it commit `bytes` more than it has.
    pub fn limit_growth(&self, bytes: u64) -> io::Result<()> {
        let job = self.0.job.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        job.limit_memory((self.private_memory() + bytes) as usize)
    }

    /// Windows never runs a thread while one of a higher priority is ready, so a worker that stayed
    /// below normal would starve beside a game that uses every core. It is below normal only while
    /// `is_cpu_bound`, so that it cannot take the game's time either.
    pub fn adjust_priority(&self, is_cpu_bound: bool) {
        let is_normal = !is_cpu_bound;
        if std::mem::replace(&mut self.0.seen.lock().has_normal_priority, is_normal) != is_normal {
            let class = match is_normal {
                true => NORMAL_PRIORITY_CLASS,
                false => BELOW_NORMAL_PRIORITY_CLASS,
            };
            // SAFETY: the handle is open.
            unsafe { SetPriorityClass(self.0.process.as_raw_handle(), class) };
        }
    }

    pub fn kill(&self) {
        self.0.job.iter().for_each(Job::kill);
    }
}
