//! Threads of a library that runs inside a game that is not written in Rust.

#![expect(unsafe_code)]

use std::panic::resume_unwind;
use std::{io, thread};

/// Runs `work` on a new thread, and waits for it. That thread and those that it starts have the
/// game's signals blocked. The caller may also be a fibre with a small stack.
pub fn run_on_isolated_thread<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    #[cfg(windows)]
    pin_library()?;
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("outrig-call".into());
        let thread = thread.spawn_scoped(scope, || {
            #[cfg(unix)]
            block_signals();
            work()
        });
        Ok(thread?.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// A signal that the game handles or waits for must reach one of the game's threads, and `SIGPIPE`
/// ends any program that, unlike Rust's, does not ignore it. Faults and profiling stay unblocked.
#[cfg(unix)]
fn block_signals() {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    let mut signals = std::mem::MaybeUninit::uninit();
    // SAFETY: the first call initializes the set that the others use.
    unsafe {
        libc::sigfillset(signals.as_mut_ptr());
        for signal in [
            SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP,
        ] {
            libc::sigdelset(signals.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, signals.as_ptr(), std::ptr::null_mut());
    }
}

/// Keeps the DLL loaded until the process ends: sled's threads outlive the host, and LuaJIT
/// and editors call `FreeLibrary`. On Linux, each library's `build.rs` links with `-z nodelete` instead.
#[cfg(windows)]
fn pin_library() -> std::io::Result<()> {
    use std::ffi::c_void;
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    let (address, mut module) = (pin_library as *const c_void, std::ptr::null_mut());
    // SAFETY: `address` is in this module, and `module` is writable.
    let result = unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &mut module) };
    super::succeeded(result)
}
