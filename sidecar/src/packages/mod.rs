//! Finds mods in an index, chooses their versions, and installs them. Every method blocks.
//!
//! `index` is the format, `source` reads it and its archives, `policy` says which versions may
//! replace an installed mod, `solver` chooses among those, and `installer` runs the whole.

mod error;
mod index;
mod installer;
mod policy;
mod solver;
mod source;

use std::{io, thread};

use outrigger_proto::Priority;
use tokio::sync::oneshot;

pub use self::error::PackageError;
pub use self::index::{INDEX_FILE, Index};
pub use self::installer::Installer;
pub use self::policy::{Game, Policy};
pub use self::solver::{Goal, SolveError};
pub use self::source::IndexSource;

/// Runs `work` on a thread that has the solver's stack and a background priority, so that it takes
/// no CPU time from a game or from events.
pub async fn run_in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    let (sender, receiver) = oneshot::channel();
    let thread = thread::Builder::new()
        .name("packages".to_owned())
        .stack_size(solver::STACK_BYTES);
    thread.spawn(move || {
        Priority::Background.adopt();
        drop(sender.send(work()));
    })?;
    receiver
        .await
        .map_err(|_| io::Error::other("the installer's thread panicked"))
}
