//! Runs a mod with no game, for `check`, `test` and `replay`: the real worker, validation and
//! sandbox, with scripted I/O.

mod content;
mod dry_run;
mod mod_under_test;
pub mod replay;
mod scripted_io;
mod scripted_worker;
pub mod suite;

pub use self::dry_run::dry_run;
