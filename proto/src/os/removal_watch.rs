//! Waits, with no wake-ups, for something to leave a folder.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use tokio::io::unix::AsyncFd;

pub(crate) struct RemovalWatch(AsyncFd<OwnedFd>);

impl RemovalWatch {
    /// It also fires when the folder, or one above it, is renamed.
    #[allow(unsafe_code)]
    pub fn on(folder: &Path) -> Option<Self> {
        let watch = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let gone = WatchFlags::DELETE | WatchFlags::MOVED_FROM | WatchFlags::MOVE_SELF;
        inotify::add_watch(&watch, folder, gone).ok()?;
        for above in folder.ancestors().skip(1) {
            // One that the user cannot read is not theirs to rename.
            let _ = inotify::add_watch(&watch, above, WatchFlags::MOVE_SELF);
        }
        // SAFETY: an owned descriptor stays open, and the same, until it is dropped.
        unsafe { AsyncFd::register(watch) }.ok().map(Self)
    }

    pub async fn fired(self) {
        let _ = self.0.readable().await;
    }
}
