//! Linux: workers stand behind Landlock and seccomp.

mod inheritance;
mod libraries;
mod parent;
mod peers;
mod spawn;
mod syscalls;
mod usage;
mod walls;
mod watches;

use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::SystemTime;
use std::{fs, io};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
pub use tokio::process::{
    ChildStderr as ErrorPipe, ChildStdin as InputPipe, ChildStdout as OutputPipe,
};
use tokio::signal::unix::{SignalKind, signal};

pub use self::libraries::libraries_of;
pub use self::parent::attach_to_parent;
pub use self::peers::is_own_connection;
pub use self::spawn::spawn;
pub use self::usage::Usage;
pub use self::walls::WALLS;
pub use self::watches::Watches;

/// What a worker keeps of this process's environment.
pub const NEEDED_VARIABLES: [&str; 1] = ["TZ"];
/// What may follow a program's name in the name of its file.
pub const PROGRAM_ENDINGS: [&str; 1] = [""];

/// Call before any thread starts.
pub fn prepare_process() {
    inheritance::withhold_descriptors();
    inheritance::reset_signals();
    // Each worker takes four descriptors, so the default 1,024 is too few for 256 mods.
    let limit = getrlimit(Resource::Nofile);
    let current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

pub fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// When a folder was made, if its file system knows.
pub fn birth_of(folder: &Path) -> Option<SystemTime> {
    fs::metadata(folder).ok()?.created().ok()
}

/// Unlike the modification time, no program can set it.
pub fn get_change_time(metadata: &fs::Metadata) -> Option<(i64, i64)> {
    Some((metadata.ctime(), metadata.ctime_nsec()))
}

/// Creates a new file that only its owner can open.
pub fn create_private_file(path: &Path) -> io::Result<fs::File> {
    fs::File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

/// A path that names the running executable, even after its file is replaced or deleted.
pub fn get_own_executable() -> PathBuf {
    "/proc/self/exe".into()
}

pub fn hide_console(_: &mut Command) {}

/// How a process ended, such as "was killed by signal: 9 (SIGKILL)".
pub fn describe_exit(status: ExitStatus) -> String {
    match status.signal() {
        Some(_) => format!("was killed by {status}"),
        None => format!("ended with {status}"),
    }
}

/// Makes two folders trade places in one step, which not every file system can.
pub fn exchange_folders(one: &Path, other: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}
