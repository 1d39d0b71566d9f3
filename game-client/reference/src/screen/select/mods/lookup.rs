//! Caches what is read from the index, so that rendering a page never waits for the network.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use outrigger_host::{Control, Error};
use parking_lot::Mutex;

use crate::screen::Screen;

const MAX_ENTRIES: usize = 32;
const MAX_AGE: Duration = Duration::from_secs(600);

pub type Response<T> = Result<Arc<T>, String>;

/// Responses by key, the oldest first.
#[derive(Default)]
pub struct Lookups<T>(Mutex<VecDeque<Entry<T>>>);

struct Entry<T> {
    key: String,
    started_at: Instant,
    response: Arc<OnceLock<Response<T>>>,
}

impl<T: Send + Sync + 'static> Lookups<T> {
    /// Returns the response for `key`. If there is none, it starts `load` on another thread and
    /// returns the latest other response, so that a list does not flicker as the player types.
    pub fn get_or_load(
        &self,
        screen: &Screen,
        key: String,
        load: impl FnOnce(&Control) -> Result<T, Error> + Send + 'static,
    ) -> Option<Response<T>> {
        let mut entries = self.0.lock();
        let is_current = |it: &&Entry<T>| it.key == key && it.started_at.elapsed() < MAX_AGE;
        let entry = entries.iter().find(is_current);
        if let Some(response) = entry.and_then(|it| it.response.get()) {
            return Some(response.clone());
        }
        // A slow index gets one request at a time. Its response makes every page ask again.
        if entries.back().is_none_or(|it| it.response.get().is_some()) {
            if entries.len() == MAX_ENTRIES {
                entries.pop_front();
            }
            let (response, screen) = (Arc::new(OnceLock::new()), screen.clone());
            entries.push_back(Entry {
                key,
                started_at: Instant::now(),
                response: Arc::clone(&response),
            });
            thread::spawn(move || {
                let loaded = load(&screen.control).map(Arc::new);
                let _ = response.set(loaded.map_err(|error| error.to_string()));
                screen.changes.send_replace(());
            });
        }
        entries
            .iter()
            .rev()
            .find_map(|it| it.response.get().cloned())
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
