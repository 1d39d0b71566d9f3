//! Tells when the mods' files have changed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use outrigger_bundler::{Entry, PACKAGES_DIRECTORY, is_package_path};
use outrigger_proto::limits::MODS;
use tokio::time::{Instant, timeout};

use super::file_tree::{self, MAX_FILES};
use super::{Found, MANIFEST_FILE};
use crate::os::{Interest, Watches};

/// A save is several operations, a rename among them for many editors. This outlasts them.
const QUIET: Duration = Duration::from_millis(15);
/// Files that never stop changing must not hold back the other mods' reloads.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// Links that lead to links may go round.
const MAX_LINKS: usize = 8;

/// Watches what a scan reads and no more, and the way there.
pub struct Watcher {
    mods_dirs: Vec<PathBuf>,
    /// Folders of files that are used, which the mods folders do not cover.
    others: BTreeSet<PathBuf>,
    watches: Watches,
}

impl Watcher {
    /// The paths are absolute.
    pub fn new(mods_dirs: Vec<PathBuf>) -> io::Result<Self> {
        let watches = Watches::new()?;
        Ok(Self {
            mods_dirs,
            others: BTreeSet::new(),
            watches,
        })
    }

    /// Takes in where these mods' packages and libraries lie. True if the watches must be renewed.
    pub fn follow<'a>(&mut self, found: impl Iterator<Item = &'a Found>) -> bool {
        let mut others = BTreeSet::new();
        for Found { dir, source, .. } in found {
            let is_covered = self
                .mods_dirs
                .iter()
                .any(|mods_dir| dir.starts_with(mods_dir));
            let bundle = source.iter().flat_map(|source| &source.bundle);
            let inputs = bundle.flat_map(|bundle| &bundle.inputs);
            let read = inputs.filter(|(_, entry)| matches!(entry, Entry::Content(_)));
            let paths = read.map(|(path, _)| path.as_str()).chain([MANIFEST_FILE]);
            let uncovered = paths.filter(|path| !is_covered || is_package_path(path));
            others.extend(uncovered.filter_map(|path| Some(dir.join(Path::new(path).parent()?))));
        }
        std::mem::replace(&mut self.others, others) != self.others
    }

    /// Moves the watches to the folders that are there now. A scan that follows misses nothing.
    /// After a failure, what could be watched still is.
    pub async fn renewed(mut self) -> (Self, io::Result<()>) {
        let renew = move || {
            let outcome = self.watches.replace(|watches| {
                let outcomes = self.mods_dirs.iter().map(|dir| watch_mods(watches, dir));
                let mut outcomes = Vec::from_iter(outcomes);
                outcomes.extend(
                    self.others
                        .iter()
                        .map(|dir| watch(watches, dir, Interest::Contents)),
                );
                outcomes.into_iter().collect()
            });
            (self, outcome)
        };
        let renewed = tokio::task::spawn_blocking(renew).await;
        renewed.expect("adding watches does not panic")
    }

    /// Waits for a change, and then for the changes to pause.
    pub async fn changed(&mut self) -> io::Result<()> {
        self.watches.changed().await?;
        let deadline = Instant::now() + LONGEST_WAIT;
        while Instant::now() < deadline && timeout(QUIET, self.watches.changed()).await.is_ok() {}
        Ok(())
    }
}

fn watch_mods(watches: &mut Watches, mods_dir: &Path) -> io::Result<()> {
    watch_way(watches, mods_dir, MAX_LINKS)?;
    watch(watches, mods_dir, Interest::Contents)?;
    let dirs = super::possible_mods(mods_dir).unwrap_or_default();
    for dir in dirs.iter().take(2 * MODS) {
        if dir.is_symlink() {
            watch_way(watches, dir, MAX_LINKS)?;
        }
        watch(watches, dir, Interest::Contents)?;
        // npm writes a file there when it has finished.
        watch(watches, &dir.join(PACKAGES_DIRECTORY), Interest::Contents)?;
        for entry in file_tree::walk(dir).take(MAX_FILES).flatten() {
            if entry.file_type().is_dir() {
                watch(watches, entry.path(), Interest::Contents)?;
            }
        }
    }
    Ok(())
}

/// Notices when `path` comes to name another folder, or none.
fn watch_way(watches: &mut Watches, path: &Path, links_left: usize) -> io::Result<()> {
    for step in Vec::from_iter(path.ancestors()).into_iter().rev() {
        let Some(parent) = step.parent() else {
            continue;
        };
        // The folders further up are busy ones, so their entries are watched only where needed.
        if step == path || step.is_symlink() || !step.is_dir() {
            let name = step.file_name().unwrap_or(OsStr::new(""));
            watch(watches, parent, Interest::Entry(name.to_owned()))?;
        }
        watch(watches, step, Interest::Place)?;
        if let (Ok(target), 1..) = (step.read_link(), links_left) {
            watch_way(watches, &parent.join(target), links_left - 1)?;
        }
    }
    Ok(())
}

/// What a scan could not read either is no failure of the watch.
fn watch(watches: &mut Watches, folder: &Path, interest: Interest) -> io::Result<()> {
    let outcome = watches.add(folder, interest);
    outcome.or_else(|error| folder.read_dir().map_or(Ok(()), |_| Err(error)))
}
