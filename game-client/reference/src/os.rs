//! What differs between operating systems.

use std::io;

/// Runs the program's work.
#[cfg(unix)]
pub fn as_main<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

/// Runs the program's work on a thread like any other. Under MinGW the first thread rounds with
/// another precision, so a command's scores would differ from a running game's in the last digit.
#[cfg(windows)]
pub fn as_main<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Resolves at Ctrl-C, or at the signal by which a service manager stops a program.
#[cfg(unix)]
pub async fn asked_to_end() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

/// Resolves at Ctrl-C or Ctrl-Break, or when the console is closed.
#[cfg(windows)]
pub async fn asked_to_end() -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_close};

    let (mut broken, mut closed) = (ctrl_break()?, ctrl_close()?);
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = broken.recv() => Ok(()),
        _ = closed.recv() => Ok(()),
    }
}
