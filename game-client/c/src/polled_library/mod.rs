//! A rhythm game's own charts and rankings, which it supplies by answering polled requests.

#[cfg(feature = "rhythm")]
mod answers;
#[cfg(feature = "rhythm")]
mod library;
// Without the kit, the game thread polls a queue that has no sender.
#[cfg_attr(not(feature = "rhythm"), expect(dead_code))]
mod requests;

#[cfg(feature = "rhythm")]
pub use self::library::PolledLibrary;
pub use self::requests::Requests;
