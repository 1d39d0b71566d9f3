//! Decides which mods run, routes the game's messages to them, and restarts them.
//!
//! Everything runs on one thread. Each worker has a task, and dropping its handle ends both at
//! once, so a replaced worker sends nothing more. Each module imports only from earlier rows:
//!
//! | Modules | Role |
//! | --- | --- |
//! | `link`, `logs`, `hook_invocation`, `save_barrier`, `inbox`, `mailbox`, `tracer`, `fake_game`, `session` | The queues, and one session's shared state |
//! | `commit`, `mod_cache`, `worker_trace`, `live_io`, `requests`, `task` | One worker |
//! | `slot`, `records`, `launcher`, `router`, `service_router`, `tester_api`, `lifecycle` | All mods |
//! | `state`, `sidecar` | The root, and its background tasks |

mod commit;
mod fake_game;
mod hook_invocation;
mod inbox;
mod launcher;
mod lifecycle;
mod link;
mod live_io;
mod logs;
mod mailbox;
mod mod_cache;
mod mod_list;
mod records;
mod requests;
mod router;
mod save_barrier;
mod service_router;
mod session;
mod sidecar;
mod slot;
mod state;
mod task;
mod tester_api;
mod tracer;
mod worker_trace;

pub use self::link::Link;
pub use self::sidecar::Sidecar;
pub use self::state::{Config, SessionError, Supervisor};
pub use self::tester_api::{GameAttached, HookOutcome};
