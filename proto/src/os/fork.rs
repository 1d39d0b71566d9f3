//! Keeps locks and sockets out of a process that the game forks without `exec`.
//!
//! `FD_CLOEXEC` does not apply to such a child. It would hold the run directory's and the store's
//! locks, the listening sockets and the session after the game has died.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// A bit for each descriptor below 65,536. The fork handler may take no lock.
static REGISTERED: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; 1024];

/// A file, pipe or socket that is closed in the child of any `fork`.
#[derive(Debug)]
pub struct CloseOnFork<T> {
    // Dropped first, since the descriptor's number is reused once it is closed.
    _registration: Registration,
    inner: T,
}

impl<T: AsFd> CloseOnFork<T> {
    /// Registers the descriptor of `inner`.
    pub fn new(inner: T) -> Self {
        Self {
            _registration: Registration::new(inner.as_fd().as_raw_fd()),
            inner,
        }
    }
}

impl CloseOnFork<()> {
    /// Registers the descriptor by which another library has opened `path`. Drop the result
    /// before that library closes it.
    pub fn find_open_file(path: &std::path::Path) -> Option<Self> {
        let path = path.canonicalize().ok()?;
        let mut entries = std::fs::read_dir("/proc/self/fd").ok()?.flatten();
        let entry = entries.find(|entry| entry.path().read_link().is_ok_and(|it| it == path))?;
        Some(Self {
            _registration: Registration::new(entry.file_name().to_str()?.parse().ok()?),
            inner: (),
        })
    }
}

impl<T> Deref for CloseOnFork<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for CloseOnFork<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

#[derive(Debug)]
struct Registration(usize);

impl Registration {
    fn new(descriptor: RawFd) -> Self {
        static INSTALL_HANDLER: Once = Once::new();
        INSTALL_HANDLER.call_once(|| {
            // SAFETY: the handler makes only async-signal-safe calls.
            unsafe { libc::pthread_atfork(None, None, Some(close_registered)) };
        });
        let index = descriptor as usize;
        if let Some(word) = REGISTERED.get(index / 64) {
            word.fetch_or(1 << (index % 64), SeqCst);
        }
        Self(index)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some(word) = REGISTERED.get(self.0 / 64) {
            word.fetch_and(!(1 << (self.0 % 64)), SeqCst);
        }
    }
}

/// Replaces each descriptor with the null device, so that its number stays reserved for its owner.
extern "C" fn close_registered() {
    // SAFETY: the path ends in a zero byte.
    let null = unsafe { libc::open(c"/dev/null".as_ptr(), libc::O_RDWR | libc::O_CLOEXEC) };
    for (word_index, word) in REGISTERED.iter().enumerate() {
        let mut bits = word.swap(0, SeqCst);
        while bits != 0 {
            let descriptor = (word_index * 64) as RawFd + bits.trailing_zeros() as RawFd;
            bits &= bits - 1;
            // SAFETY: the descriptor is Outrigger's, and no thread that uses it exists in the child.
            unsafe {
                match libc::dup2(null, descriptor) {
                    -1 => libc::close(descriptor),
                    _ => libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC),
                };
            }
        }
    }
    // SAFETY: it was opened above.
    unsafe { libc::close(null) };
}
