//! The system calls that a worker may make. No socket, process or signal is among them, but
//! for a debugger's listener and a profiler's signal when they are asked for.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use crate::os::Reach;

/// Stands for the worker's process id, which is unknown when the filter is built.
const PID_PLACEHOLDER: u32 = 0x7fff_fffe;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Memory
    SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise, SYS_membarrier,
    SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    // Files, which Landlock confines
    SYS_openat, SYS_close, SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_mkdirat, RENAMEAT, SYS_renameat2, SYS_unlinkat, SYS_ftruncate,
    SYS_fsync, SYS_fdatasync, SYS_flock, SYS_dup,
    // Waiting
    SYS_futex, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_ppoll, SYS_eventfd2, SYS_pipe2,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_sched_yield, SYS_restart_syscall,
    // Its own life. `execve` starts the engine, and Landlock lets it start no other program.
    SYS_execve, SYS_exit, SYS_exit_group, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
    // Facts
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getrandom, SYS_getrusage,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sysinfo,
    // The engine reads its own socket pair, by which it learns of signals, and panics if it cannot.
    SYS_recvfrom,
];

/// The C library renames by this call on arm64, where the `libc` crate has no name for it.
#[cfg(target_arch = "aarch64")]
const RENAMEAT: c_long = 38;
#[cfg(target_arch = "x86_64")]
const RENAMEAT: c_long = SYS_renameat;
#[cfg(target_arch = "riscv64")]
const RENAMEAT: c_long = SYS_renameat2;

/// Older calls, each with the one that does its work on newer processors, which lack it.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[(c_long, c_long)] = &[
    (SYS_open, SYS_openat), (SYS_stat, SYS_newfstatat), (SYS_lstat, SYS_newfstatat),
    (SYS_access, SYS_faccessat), (SYS_readlink, SYS_readlinkat), (SYS_mkdir, SYS_mkdirat),
    (SYS_rename, SYS_renameat), (SYS_unlink, SYS_unlinkat), (SYS_poll, SYS_ppoll),
    (SYS_epoll_wait, SYS_epoll_pwait),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, c_long)] = &[];

/// What a listener needs besides its socket. Landlock confines `bind` to one port.
#[rustfmt::skip]
const LISTENING: &[c_long] = &[
    SYS_bind, SYS_listen, SYS_accept4, SYS_getsockname, SYS_setsockopt, SYS_shutdown,
];

/// The filter, unless this system has no way to apply it.
pub fn filter(reach: &Reach) -> Option<BpfProgram> {
    std::fs::metadata("/proc/sys/kernel/seccomp").ok()?;
    build(reach).ok()
}

/// Completes `filter` for the calling process. Makes system calls only.
pub fn insert_own_pid(filter: &mut BpfProgram) {
    for instruction in filter.iter_mut().filter(|it| it.k == PID_PLACEHOLDER) {
        instruction.k = std::process::id();
    }
}

fn build(reach: &Reach) -> Result<BpfProgram, BackendError> {
    let argument =
        |index, op, value| SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value);
    let one_of = |index, values: &[c_int]| -> Result<Vec<SeccompRule>, BackendError> {
        let rule =
            |&value| SeccompRule::new(vec![argument(index, SeccompCmpOp::Eq, value as u64)?]);
        values.iter().map(rule).collect()
    };
    let thread = CLONE_THREAD as u64;
    let is_thread = argument(0, SeccompCmpOp::MaskedEq(thread), thread)?;
    let only_reads = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?;
    // A connected pair of streams reaches nobody else; a datagram socket could.
    let stream = [
        SOCK_STREAM | SOCK_CLOEXEC,
        SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
    ];
    let file_controls = [
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_DUPFD_CLOEXEC,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
    ];

    // An older call is allowed only with its newer form, so none can work on x86-64 alone.
    let older = OLDER.iter().filter(|(_, newer)| ALLOWED.contains(newer));
    let calls = ALLOWED.iter().chain(older.map(|(older, _)| older));
    let mut rules: BTreeMap<_, _> = calls.map(|&call| (call, vec![])).collect();
    // Other processors set a thread's own storage without the kernel.
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_arch_prctl, vec![]);
    rules.extend([
        (SYS_clone, vec![SeccompRule::new(vec![is_thread])?]),
        (SYS_prlimit64, vec![SeccompRule::new(vec![only_reads])?]),
        (SYS_prctl, one_of(0, &[PR_SET_NAME, PR_GET_NAME])?),
        (SYS_socketpair, one_of(1, &stream)?),
        (SYS_fcntl, one_of(1, &file_controls)?),
    ]);
    let is = |index, value: c_int| argument(index, SeccompCmpOp::Eq, value as u64);
    if reach.may_profile {
        let is_sample = vec![is(0, PID_PLACEHOLDER as c_int)?, is(2, SIGPROF)?];
        rules.insert(SYS_tgkill, vec![SeccompRule::new(is_sample)?]);
    }
    if reach.listen.is_some() {
        let is_tcp = vec![is(0, AF_INET)?, is(1, stream[0])?, is(2, 0)?];
        // With an address, sending would connect.
        let has_no_address =
            SeccompCondition::new(4, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?;
        rules.extend(LISTENING.iter().map(|&call| (call, vec![])));
        rules.extend([
            (SYS_socket, vec![SeccompRule::new(is_tcp)?]),
            (SYS_sendto, vec![SeccompRule::new(vec![has_no_address])?]),
            (SYS_ioctl, one_of(1, &[FIONBIO as c_int])?),
        ]);
    }
    // "Not implemented" makes libraries fall back, as from `clone3` to `clone`.
    let refuse = SeccompAction::Errno(ENOSYS as u32);
    SeccompFilter::new(
        rules,
        refuse,
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?
    .try_into()
}
