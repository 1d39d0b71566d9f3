//! What the transport and the threads around it need from the operating system. Each system's
//! module has the same names, and Windows' adds some for the `os` modules of other crates.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

#[cfg_attr(not(target_os = "linux"), path = "no_removal_watch.rs")]
mod removal_watch;

#[cfg_attr(windows, path = "no_fork.rs")]
mod fork;

mod isolated_thread;

pub use self::fork::CloseOnFork;
pub use self::isolated_thread::run_on_isolated_thread;
pub(crate) use self::removal_watch::RemovalWatch;
pub use self::system::*;

/// How far a thread stands back for the game's own.
#[derive(Clone, Copy, Debug)]
pub enum Priority {
    /// It passes events on. It gets a game thread's share of a busy processor, but waits for one.
    Relay,
    /// It runs a mod, or work that nobody waits for.
    Background,
}

const NOT_OURS: &str = "it is another user's or a shared folder; name a folder of your own";
