//! What the host needs from the operating system. Each system's module has the same names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

#[cfg_attr(unix, path = "unix_process.rs")]
#[cfg_attr(windows, path = "windows_process.rs")]
mod process;

pub use self::process::{Child, convert_stderr, spawn_process};
pub use self::system::*;

/// Why no sidecar can be started here, if that is so.
pub const NO_SIDECAR: Option<&str> = if cfg!(any(target_os = "linux", windows)) {
    None
} else {
    Some("cannot start: mods run on Linux and Windows only")
};
