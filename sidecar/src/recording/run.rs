//! The options of `--record`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Records each worker's whole run with its output, whether or not it faults.
#[derive(Clone, Debug, Default)]
pub struct RunRecording {
    /// Otherwise the recordings go to the game's cache.
    directory: Option<PathBuf>,
    /// Shared by all workers.
    has_any_game_attached: Arc<AtomicBool>,
    is_standalone: bool,
}

impl RunRecording {
    pub fn new(directory: Option<PathBuf>) -> Self {
        Self {
            directory,
            ..Self::default()
        }
    }

    /// Returns the options for a worker that starts now.
    pub fn for_worker(&self, has_game: bool) -> Self {
        self.has_any_game_attached.fetch_or(has_game, Relaxed);
        Self {
            is_standalone: !has_game,
            ..self.clone()
        }
    }

    pub(super) fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    /// Whether the worker ran before a game attached, or after it detached.
    pub(super) fn is_between_games(&self) -> bool {
        self.is_standalone && self.has_any_game_attached.load(Relaxed)
    }
}
