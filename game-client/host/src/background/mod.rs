//! Threads for work that may block or whose cost a mod chooses, which the bridge must not do.

mod cpu;
mod lane;
mod panics;
mod threads;

pub use outrigger_proto::Priority;

pub use self::cpu::{CpuAccount, Stopwatch};
pub use self::lane::{FairLane, Lane};
pub use self::threads::Threads;

/// Creates a single-threaded tokio runtime.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_name("outrig-blocking")
        .build()
}
