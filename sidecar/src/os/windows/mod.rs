//! Windows, and Wine: each worker is in a job object.

#![allow(unsafe_code)]

mod job;
mod peers;
mod spawn;
mod times;
mod usage;
mod watches;

use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::SystemTime;
use std::{fs, io};

pub use tokio::net::windows::named_pipe::{
    NamedPipeServer as ErrorPipe, NamedPipeServer as InputPipe, NamedPipeServer as OutputPipe,
};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, PROCESS_POWER_THROTTLING_CURRENT_VERSION,
    PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION, PROCESS_POWER_THROTTLING_STATE,
    ProcessPowerThrottling, SetProcessInformation,
};

pub use self::peers::is_own_connection;
pub use self::spawn::{WALLS, spawn};
pub use self::usage::Usage;
pub use self::watches::Watches;

/// What a worker keeps of this process's environment. Windows finds its own libraries by the second.
pub const NEEDED_VARIABLES: [&str; 2] = ["TZ", "SystemRoot"];
/// What may follow a program's name in the name of its file. npm installs scripts.
pub const PROGRAM_ENDINGS: [&str; 3] = [".exe", ".cmd", ".bat"];

windows_link::link!("winmm.dll" "system" fn timeBeginPeriod(period_ms: u32) -> u32);

/// Call before any thread starts.
pub fn prepare_process() {
    request_fine_timers();
    // Every worker would inherit the pipes to the game.
    let handles = [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ];
    for handle in handles {
        // SAFETY: the call only changes a flag, and fails on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Since Windows 10 2004, a process that does not ask has timers with a period of 15.6 ms, whatever
/// the game has asked for. Windows 11 ignores the request of a process that it throttles.
fn request_fine_timers() {
    let throttling = PROCESS_POWER_THROTTLING_STATE {
        Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
        ControlMask: PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION,
        StateMask: 0,
    };
    // SAFETY: `throttling` has the given class and size. The request ends with the process.
    unsafe {
        SetProcessInformation(
            GetCurrentProcess(),
            ProcessPowerThrottling,
            (&raw const throttling).cast(),
            size_of_val(&throttling) as u32,
        );
        timeBeginPeriod(1);
    }
}

pub fn asked_to_end() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut broken, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken.recv() => {}
            _ = closed.recv() => {}
        }
    })
}

/// Returns a function that blocks until standard input closes, as it does when the game exits.
pub fn attach_to_parent() -> io::Result<impl FnOnce() + Send> {
    Ok(|| drop(io::copy(&mut io::stdin(), &mut io::sink())))
}

/// A console program that is started by one with no console would open a window.
pub fn hide_console(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// When a folder was made, if its file system knows. Wine gives the time of its last change.
pub fn birth_of(folder: &Path) -> Option<SystemTime> {
    let facts = fs::metadata(folder).ok()?;
    let made = facts.created().ok();
    made.filter(|_| made != facts.modified().ok())
}

/// The standard library does not expose it on Windows.
pub fn get_change_time(_: &fs::Metadata) -> Option<(i64, i64)> {
    None
}

/// Creates a new file that only its owner can open.
pub fn create_private_file(path: &Path) -> io::Result<fs::File> {
    let file = fs::File::create_new(path)?;
    outrigger_proto::os::make_private(path).map(|()| file)
}

/// Windows does not let the file of a running executable be overwritten or deleted.
pub fn get_own_executable() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

/// No wall here keeps a program from its libraries.
pub fn libraries_of(_: &Path) -> Vec<PathBuf> {
    Vec::new()
}

/// How a process ended, such as "ended with exit code: 0xc0000005".
pub fn describe_exit(status: ExitStatus) -> String {
    format!("ended with {status}")
}

pub fn exchange_folders(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
