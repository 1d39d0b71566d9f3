//! Changes to folders. One watch covers a whole tree, since an open folder would keep every folder
//! above it from being renamed.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use crate::os::Interest;

pub struct Watches {
    changed: Arc<Notify>,
    watchers: Vec<RecommendedWatcher>,
    trees: Vec<PathBuf>,
}

impl Watches {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            changed: Arc::default(),
            watchers: Vec::new(),
            trees: Vec::new(),
        })
    }

    /// Keeps only the watches that `add_all` adds. Those miss no change meanwhile.
    pub fn replace<T>(&mut self, add_all: impl FnOnce(&mut Self) -> T) -> T {
        let _former = std::mem::take(&mut self.watchers);
        self.trees.clear();
        add_all(self)
    }

    pub fn add(&mut self, folder: &Path, interest: Interest) -> io::Result<()> {
        let mode = match interest {
            Interest::Contents => RecursiveMode::Recursive,
            Interest::Entry(_) => RecursiveMode::NonRecursive,
            Interest::Place => return Ok(()),
        };
        let folder = dunce::canonicalize(folder)?;
        if let Some(tree) = self.trees.iter().find(|tree| folder.starts_with(tree)) {
            // Wine extends a watch to a folder once that, and each above it, has been opened.
            let way = folder.ancestors().take_while(|step| step != tree);
            for step in Vec::from_iter(way).into_iter().rev() {
                step.read_dir()?;
            }
            return Ok(());
        }
        let changed = self.changed.clone();
        let tell = move |event: notify::Result<Event>| {
            let names = event.iter().flat_map(|event| &event.paths);
            let names: Vec<OsString> = names
                .flat_map(|path| path.file_name())
                .map(Into::into)
                .collect();
            // With no name, changes were lost.
            if names.is_empty() || names.iter().any(|name| interest.covers(name)) {
                changed.notify_one();
            }
        };
        let mut watcher = notify::recommended_watcher(tell).map_err(io::Error::other)?;
        watcher.watch(&folder, mode).map_err(io::Error::other)?;
        self.watchers.push(watcher);
        self.trees
            .extend((mode == RecursiveMode::Recursive).then_some(folder));
        Ok(())
    }

    /// Safe to cancel.
    pub async fn changed(&mut self) -> io::Result<()> {
        self.changed.notified().await;
        Ok(())
    }
}
