//! Changes to folders, by inotify.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use tokio::io::unix::AsyncFd;

use crate::os::Interest;

pub struct Watches {
    inotify: AsyncFd<OwnedFd>,
    interests: HashMap<i32, Vec<Interest>>,
    former: Vec<i32>,
}

impl Watches {
    #[allow(unsafe_code)]
    pub fn new() -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self {
            // SAFETY: an owned descriptor stays open, and the same, until it is dropped.
            inotify: unsafe { AsyncFd::register(inotify) }?,
            interests: HashMap::new(),
            former: Vec::new(),
        })
    }

    /// Keeps only the watches that `add_all` adds. Those miss no change meanwhile.
    pub fn replace<T>(&mut self, add_all: impl FnOnce(&mut Self) -> T) -> T {
        self.former = self.interests.drain().map(|(watch, _)| watch).collect();
        let outcome = add_all(self);
        for watch in self.former.drain(..) {
            if !self.interests.contains_key(&watch) {
                let _ = inotify::remove_watch(&self.inotify, watch);
            }
        }
        outcome
    }

    pub fn add(&mut self, folder: &Path, interest: Interest) -> io::Result<()> {
        let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
        let events = match interest {
            Interest::Contents => names | WatchFlags::MODIFY | WatchFlags::ATTRIB,
            Interest::Entry(_) => names,
            Interest::Place => WatchFlags::empty(),
        };
        let flags = WatchFlags::MOVE_SELF | WatchFlags::MASK_ADD | WatchFlags::ONLYDIR;
        let watch = inotify::add_watch(&self.inotify, folder, events | flags)?;
        self.interests.entry(watch).or_default().push(interest);
        Ok(())
    }

    /// Safe to cancel.
    pub async fn changed(&mut self) -> io::Result<()> {
        loop {
            let mut ready = self.inotify.readable().await?;
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
            let mut has_changed = false;
            while let Ok(event) = events.next() {
                has_changed |= self.matters(&event);
            }
            ready.clear_ready();
            if has_changed {
                return Ok(());
            }
        }
    }

    fn matters(&self, event: &inotify::Event) -> bool {
        let name = event.file_name();
        let name = name.map(|name| OsStr::from_bytes(name.to_bytes()));
        let mut interests = self.interests.get(&event.wd()).into_iter().flatten();
        event.events().contains(ReadFlags::QUEUE_OVERFLOW)
            || interests.any(|interest| name.is_none_or(|name| interest.covers(name)))
    }
}
