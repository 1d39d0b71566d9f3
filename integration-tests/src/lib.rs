//! Runs the real binaries for tests and benchmarks.
//!
//! ```no_run
//! use harness::{Home, Mod};
//!
//! let home = Home::new().with_library().with_mod(&Mod::setup(
//!     "counter",
//!     r#"ctx.on("chart.selected", () => report("notes", game.notes.length));"#,
//! ));
//! let game = home.game().start();
//! game.wait_running("counter");
//! game.select(1);
//! assert_eq!(game.report("counter", "notes"), 120);
//! ```
//!
//! Every function blocks, and panics with its evidence. A process is killed and
//! reaped when it is dropped, and a failing test prints what it wrote. Children
//! inherit `OUTRIGGER_ENGINE`, so the same tests run on any engine.
//!
//! The binaries must be built first, as `make test` does.

mod game;
mod grpcurl;
mod home;
mod library;
mod mod_files;
pub mod os;
mod process;
mod programs;
mod server;
mod sidecar;
mod stand_in;
mod wait;

pub use grpcurl::Grpcurl;
pub use home::Home;
pub use mod_files::Mod;
pub use outrigger_proto::transport::Role;
pub use outrigger_proto::v1;
pub use outrigger_scoring::synthetic::{Bot, ChartPlan};
pub use process::{Finished, Process, run};
pub use programs::{engine, program, repository, tool};
pub use server::{Launch, Recording, Server, answer, runtime};
pub use stand_in::StandIn;
pub use wait::{TIMEOUT, wait_for, wait_until};

/// A slash in `part` also stands for this system's separator in a path.
fn mentions(text: &str, part: &str) -> bool {
    text.contains(part) || text.replace(std::path::MAIN_SEPARATOR, "/").contains(part)
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(mentions(text, part), "expected {part:?} in:\n{text}");
    }
}
