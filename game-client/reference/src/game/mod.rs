//! The running game: its library, its mod host and its 1 kHz thread.

mod entry;
mod lateness;
mod play;
mod plays;
mod progress;
mod referee;
pub mod selection;
mod thread;

use std::sync::Arc;

use outrigger_host::{Builder, Control, Host, Playback};
use outrigger_library::SledLibrary;
use outrigger_progression::{Progression, random_secret};
use tempfile::TempPath;

pub use self::entry::Performer;
pub use self::play::{Ending, Play, Source};
pub use self::plays::Plays;
use self::thread::GameLoop;

/// The bot that the screen offers to watch.
pub const PRACTICE_BOT: &str = "Practice Bot";

/// Dropping it ends the play, the game thread and the sidecar, in that order.
pub struct Game {
    pub library: Arc<SledLibrary>,
    pub plays: Arc<Plays>,
    pub progression: Progression,
    /// In Unix milliseconds.
    pub started_ms: i64,
    _admin_key: TempPath,
    _thread: GameLoop,
    pub host: Host,
}

impl Game {
    /// `host` says where the mods and the sockets are. It does not wait for the mods.
    pub fn start(library: Arc<SledLibrary>, host: Builder) -> anyhow::Result<Self> {
        let started_ms = outrigger_proto::unix_ms();
        let (cues, script) = thread::cues();
        let (progression, admin_key) = (progress::open(library.clone())?, random_secret()?);
        let plays = Arc::new(Plays::new(library.clone(), progression.clone(), cues));
        let service = library.grpc_service();
        let (host, game_thread) = progress::attach(&progression, host, &admin_key)
            .library(library.clone())
            .store(library.clone())
            .modifiers(Vec::new())
            .playback(plays.clone())
            .services(|_, services| {
                services.add(service);
            })
            .start()?;
        library.announce(host.run_dir())?;
        Ok(Self {
            _thread: GameLoop::start(game_thread, script)?,
            _admin_key: progress::publish_key(host.run_dir(), &admin_key)?,
            progression,
            library,
            plays,
            started_ms,
            host,
        })
    }

    pub fn control(&self) -> &Control {
        self.host.control()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.plays.stop();
    }
}
