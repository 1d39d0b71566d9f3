//! Process state that `exec` inherits from the parent: descriptors, ignored signals and the
//! signal mask.
//!
//! The sidecar resets these itself. The game could only do it between `fork` and `exec`, and
//! forking a large process stalls all of its threads.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::{fs, ptr};

use parking_lot::Mutex;

/// Stay open for a command line such as `outrigger install /dev/fd/3`.
static INHERITED_DESCRIPTORS: Mutex<Vec<OwnedFd>> = Mutex::new(Vec::new());

/// Sets `FD_CLOEXEC` on each inherited descriptor but the standard streams.
pub fn withhold_descriptors() {
    let entries = fs::read_dir("/proc/self/fd")
        .into_iter()
        .flatten()
        .flatten();
    let descriptors = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<RawFd>().ok());
    for descriptor in descriptors.filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: this process opens all of its own descriptors with `FD_CLOEXEC`, so nothing
        // owns an open one without that flag.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
                INHERITED_DESCRIPTORS
                    .lock()
                    .push(OwnedFd::from_raw_fd(descriptor));
            }
        }
    }
}

/// Closes the descriptors that [`withhold_descriptors`] found.
pub fn close_descriptors() {
    INHERITED_DESCRIPTORS.lock().clear();
}

/// Unblocks every signal, and restores the default action of the ignored ones. With `SIGCHLD`
/// ignored, for example, the kernel discards the exit status of each child.
pub fn reset_signals() {
    // Rust ignores `SIGPIPE` itself, and `nohup` must apply to the whole process tree.
    let is_exempt = |signal| [libc::SIGPIPE, libc::SIGHUP].contains(&signal);
    for signal in (1..=libc::SIGRTMAX()).filter(|&signal| !is_exempt(signal)) {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: `action` is writable, and all zeros is a valid `sigaction`.
        unsafe {
            libc::sigaction(signal, ptr::null(), action.as_mut_ptr());
            if action.assume_init().sa_sigaction == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
    }
    let mut mask = MaybeUninit::uninit();
    // SAFETY: the first call initializes the set that the second reads.
    unsafe {
        libc::sigemptyset(mask.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, mask.as_ptr(), ptr::null_mut());
    }
}
