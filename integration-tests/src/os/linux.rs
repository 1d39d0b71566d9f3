//! Signals, and what Linux's `/proc` says of a process.

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::fs::{CWD, RenameFlags, renameat_with};
pub use rustix::process::Signal;
use rustix::process::{Pid, getpriority_process, kill_process, setpriority_process};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use crate::wait_until;

/// How the sidecar tells of a process that [`Signal::KILL`] ended.
pub const KILLED: &str = "SIGKILL";

/// Sends a signal to one process, which may already be gone.
pub fn signal(pid: u32, signal: Signal) {
    let _ = kill_process(to_pid(pid), signal);
}

/// Ends a process by SIGSEGV. Rust's stack guard swallows the first one that is only sent.
pub fn crash(pid: u32) {
    wait_until(&format!("process {pid} to crash"), || {
        signal(pid, Signal::SEGV);
        !is_alive(pid)
    });
}

/// Whether the process has yet to exit. One that nobody has reaped has exited.
pub fn is_alive(pid: u32) -> bool {
    status(pid, "State").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

/// Moves a folder to a place, and in the same step what was there to where the folder was.
pub fn put_folder(folder: &Path, place: &Path) {
    let flags = if place.exists() {
        RenameFlags::EXCHANGE
    } else {
        RenameFlags::empty()
    };
    renameat_with(CWD, folder, CWD, place, flags).unwrap();
}

/// Each process, with its parent.
pub(super) fn parents() -> Vec<(u32, u32)> {
    let pids = entries("/proc").filter_map(|name| name.parse().ok());
    pids.filter_map(|pid| Some((pid, status(pid, "PPid")?.parse().ok()?)))
        .collect()
}

/// A line of the process's `status` file, such as `Seccomp`.
pub fn status(pid: u32, name: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    value.map(|value| value.trim().to_owned())
}

/// The memory that the process holds for itself, in KiB.
pub fn private_kib(pid: u32) -> u64 {
    let kib = status(pid, "RssAnon").and_then(|value| value.strip_suffix(" kB")?.parse().ok());
    kib.unwrap_or(0)
}

/// How many files, pipes and sockets the process has open.
pub fn descriptors(pid: u32) -> usize {
    entries(format!("/proc/{pid}/fd")).count()
}

/// How many folders the process watches.
pub fn watches(pid: u32) -> usize {
    let facts = |fd| fs::read_to_string(format!("/proc/{pid}/fdinfo/{fd}")).unwrap_or_default();
    let all: String = entries(format!("/proc/{pid}/fd")).map(facts).collect();
    all.matches("inotify wd:").count()
}

/// Whether the kernel has Landlock, by its own word.
#[allow(unsafe_code)]
pub fn has_landlock() -> bool {
    const ASK_FOR_VERSION: usize = 1;
    // SAFETY: with this flag, the call reads no memory.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_FOR_VERSION,
        ) > 0
    }
}

/// Returns the arguments with which `unshare` gives a command its own mounts. Fails the test on a
/// system that forbids it, so that the test cannot pass without having run.
#[track_caller]
pub fn require_mount_namespace() -> [&'static str; 2] {
    let arguments = ["--map-root-user", "--mount"];
    let probe = crate::run(Command::new("unshare").args(arguments).arg("true"));
    assert!(
        probe.code == Some(0),
        "this test needs unprivileged user namespaces, or root: {}",
        probe.stderr
    );
    arguments
}

/// How far below the usual priority the process runs.
pub fn niceness(pid: u32) -> i32 {
    getpriority_process(Some(to_pid(pid))).unwrap()
}

/// How often the process's threads have gone to sleep.
pub fn wakeups(pid: u32) -> u64 {
    let count = |thread| {
        status(thread, "voluntary_ctxt_switches")?
            .parse::<u64>()
            .ok()
    };
    threads(pid).into_iter().filter_map(count).sum()
}

/// Gives the process the lowest priority on one processor, which it returns.
pub fn starve(pid: u32) -> CpuSet {
    let mut cpu = CpuSet::new();
    cpu.set(sched_getcpu());
    for thread in threads(pid).into_iter().map(to_pid) {
        sched_setaffinity(Some(thread), &cpu).unwrap();
        setpriority_process(Some(thread), 19).unwrap();
    }
    cpu
}

/// Keeps the calling thread on these processors.
pub fn keep_to(cpu: CpuSet) {
    sched_setaffinity(None, &cpu).unwrap();
}

fn to_pid(pid: u32) -> Pid {
    Pid::from_raw(pid as i32).expect("a process id is positive")
}

fn threads(pid: u32) -> Vec<u32> {
    entries(format!("/proc/{pid}/task"))
        .filter_map(|name| name.parse().ok())
        .collect()
}

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}
