//! Everything that depends on the operating system. Each system's module has the same names.

#[cfg(not(any(target_os = "linux", windows)))]
compile_error!("the sidecar's walls and budgets are written for Linux and Windows");

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use tokio::process::Child;
use tokio::sync::oneshot;

pub use self::system::{
    ErrorPipe, InputPipe, NEEDED_VARIABLES, OutputPipe, PROGRAM_ENDINGS, Usage, WALLS, Watches,
    birth_of, create_private_file, describe_exit, exchange_folders, get_change_time,
    get_own_executable, hide_console, is_own_connection, libraries_of, prepare_process, spawn,
};

/// How long a process that is starting may be blocked, however small its budget. It reads files and
/// pages its code in, and a wait for a slow disk or an antivirus looks like any other blocked thread.
pub const STARTUP_WAIT_MS: f64 = 20_000.0;
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// What a worker may reach, where the system has a wall for it.
#[derive(Clone, Debug)]
#[cfg_attr(windows, expect(dead_code))]
pub struct Reach {
    /// The program and its libraries.
    pub run: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// The one TCP port that it may listen on, for a debugger. It can never connect.
    pub listen: Option<u16>,
    /// Whether it may signal its own threads, which is how V8's profiler takes a sample.
    pub may_profile: bool,
    /// Which of [`WALLS`] to raise. Fewer only to find the one at fault, with no mod loaded.
    pub walls: Vec<&'static str>,
}

/// A worker. It dies with its `child`, or with this process.
pub struct Spawned {
    pub child: Child,
    pub input: InputPipe,
    pub output: OutputPipe,
    pub errors: ErrorPipe,
    pub usage: Usage,
    /// Those that this system gave it.
    pub walls: Vec<&'static str>,
}

/// What matters about a watched folder.
pub enum Interest {
    /// Its entries, and what its files hold.
    Contents,
    /// That this one entry comes or goes.
    Entry(OsString),
    /// Only that it is moved.
    Place,
}

impl Interest {
    fn covers(&self, entry: &OsStr) -> bool {
        match self {
            Self::Contents => true,
            Self::Entry(name) => name.eq_ignore_ascii_case(entry),
            Self::Place => false,
        }
    }
}

/// Resolves at Ctrl-C or the system's request to end and, for a game's child, when standard input
/// closes or the game exits.
pub fn stop_request(is_child: bool) -> io::Result<impl Future<Output = ()>> {
    let asked = system::asked_to_end()?;
    let (reading, input_ended) = oneshot::channel::<()>();
    if is_child {
        let wait_for_parent = system::attach_to_parent()?;
        std::thread::spawn(move || {
            wait_for_parent();
            drop(reading);
            // With the game gone, nobody else would end a sidecar that hangs.
            std::thread::sleep(EXIT_TIMEOUT);
            std::process::exit(1);
        });
    }
    Ok(async move {
        tokio::select! {
            () = asked => {}
            _ = input_ended, if is_child => {}
        }
    })
}
