//! What a child process uses, as the kernel counts it.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};

#[derive(Clone, Debug)]
pub struct Usage {
    pid: u32,
    clock: libc::clockid_t,
}

#[allow(unsafe_code)]
impl Usage {
    pub(super) fn of(pid: u32) -> Self {
        let mut clock = 0;
        // SAFETY: `clock` is a valid place for the result.
        unsafe { libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) };
        Self { pid, clock }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The processor time of all its threads. Zero once it is gone.
    pub fn cpu(&self) -> Duration {
        let mut time = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: `time` is a valid place for the result.
        unsafe { libc::clock_gettime(self.clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// Whether a thread is running, or waits only for a processor, the disk or whoever stopped it.
    pub fn is_runnable(&self) -> bool {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid))
            .into_iter()
            .flatten()
            .flatten();
        threads.map(|thread| thread.path()).any(is_runnable)
    }

    /// The same, of the one thread that runs scripts.
    pub fn is_main_thread_runnable(&self) -> bool {
        is_runnable(format!("/proc/{0}/task/{0}", self.pid).into())
    }

    /// Bytes in memory that it shares with no other process.
    pub fn private_memory(&self) -> u64 {
        self.status_bytes("RssAnon:").unwrap_or(0)
    }

    /// Lets it map `bytes` more than it has. V8 reserves hundreds of megabytes as it starts, so
    /// the limit can only be set afterwards.
    pub fn limit_growth(&self, bytes: u64) -> io::Result<()> {
        let limit = Some(
            self.status_bytes("VmData:")
                .ok_or(io::ErrorKind::NotFound)?
                + bytes,
        );
        prlimit(
            Pid::from_raw(self.pid as i32),
            Resource::Data,
            Rlimit {
                current: limit,
                maximum: limit,
            },
        )?;
        Ok(())
    }

    /// Does nothing: Linux gives a niced process a share of a busy CPU, so it cannot starve.
    pub fn adjust_priority(&self, _is_cpu_bound: bool) {}

    pub fn kill(&self) {
        if let Some(pid) = Pid::from_raw(self.pid as i32) {
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    fn status_bytes(&self, field: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid)).ok()?;
        let kilobytes = status.split_once(field)?.1.split_whitespace().next()?;
        Some(kilobytes.parse::<u64>().ok()? << 10)
    }
}

fn is_runnable(thread: PathBuf) -> bool {
    let stat = fs::read_to_string(thread.join("stat")).unwrap_or_default();
    stat.rsplit_once(") ")
        .is_some_and(|(_, state)| state.starts_with(['R', 'D', 'T', 't']))
}
