//! Where a game's things go when nobody names a folder.

use std::env;
use std::path::PathBuf;

use crate::transport::{default_home, default_run_dir};

/// One game's default folders, which no other game shares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    /// Holds `mods`, and whatever the game stores.
    pub home: PathBuf,
    /// The player's mods.
    pub mods: PathBuf,
    /// The sockets.
    pub run: PathBuf,
    /// The engine's cache and the recordings. `OUTRIGGER_CACHE_DIR` holds it when that is set.
    pub cache: PathBuf,
}

impl Folders {
    /// The folders of the game with this id. Games with no contract have an empty id, and share theirs.
    pub fn of(game_id: &str) -> Self {
        let own = |shared: PathBuf| match game_id {
            "" => shared,
            id => shared.join("games").join(id),
        };
        // Beside the shared one, which in a public folder is safe only if its user made it.
        let mut run = default_run_dir();
        if !game_id.is_empty() {
            run.as_mut_os_string().push(format!("-{game_id}"));
        }
        let chosen = env::var_os("OUTRIGGER_CACHE_DIR").filter(|dir| !dir.is_empty());
        let cache = chosen
            .map(PathBuf::from)
            .or_else(crate::os::usual_cache_dir);
        let home = own(default_home());
        Self {
            mods: home.join("mods"),
            cache: cache.map_or_else(|| run.clone(), own),
            home,
            run,
        }
    }
}
