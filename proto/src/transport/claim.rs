//! A server's name in the run directory.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Role, TransportError};
use crate::os::{self, CloseOnFork};

const PUBLISHED_FILES: [&str; 3] = ["sock", "address", "token"];
/// Lets whatever is deleting the folder finish. Where there is no watch, it is the time between looks.
const PAUSE: Duration = Duration::from_secs(1);

/// The lock that the system releases when its process ends, however it ends.
/// Whatever files the next holder finds are therefore stale.
pub struct Claim {
    run_dir: PathBuf,
    role: Role,
    lock: CloseOnFork<File>,
}

impl Claim {
    pub fn new(run_dir: &Path, role: Role) -> Result<Self, TransportError> {
        let failed = |cause| TransportError::Listen {
            run_dir: run_dir.to_owned(),
            cause,
        };
        os::create_private_dir(run_dir).map_err(failed)?;
        let mut options = File::options();
        let options = options.write(true).create(true).truncate(false);
        let lock = options.open(role.file(run_dir, "lock")).map_err(failed)?;
        let lock = CloseOnFork::new(lock);
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => TransportError::InUse {
                role,
                run_dir: run_dir.to_owned(),
            },
            TryLockError::Error(cause) => failed(cause),
        })?;
        let claim = Self {
            run_dir: std::path::absolute(run_dir).map_err(failed)?,
            role,
            lock,
        };
        claim.remove_files();
        Ok(claim)
    }

    pub fn socket(&self) -> PathBuf {
        self.role.socket(&self.run_dir)
    }

    pub fn publish(&self, extension: &str, text: &str) -> io::Result<()> {
        os::write_private(&self.role.file(&self.run_dir, extension), text)
    }

    /// Writes each file, by name and contents, in place of any that an earlier server left.
    pub fn restore(&self, files: &[(String, String)]) {
        for (name, text) in files {
            let path = self.run_dir.join(name);
            if !fs::read(&path).is_ok_and(|contents| contents == text.as_bytes()) {
                os::free_name(&path);
                let _ = os::write_private(&path, text);
            }
        }
    }

    pub fn failure(&self, cause: io::Error) -> TransportError {
        let run_dir = self.run_dir.clone();
        TransportError::Listen { run_dir, cause }
    }

    /// Returns when the lock or one of these files has gone, and the name is held
    /// again with nothing published.
    pub async fn renew_when_lost(&mut self, extensions: &[&str]) {
        loop {
            tokio::time::sleep(PAUSE).await;
            let watch = os::RemovalWatch::on(&self.run_dir);
            let is_there = |extension: &&str| {
                (self.role.file(&self.run_dir, extension).symlink_metadata()).is_ok()
            };
            if !self.is_held() {
                if let Ok(mut renewed) = Self::new(&self.run_dir, self.role) {
                    return std::mem::swap(self, &mut renewed);
                }
            } else if !extensions.iter().all(is_there) {
                return self.remove_files();
            } else if let Some(watch) = watch {
                watch.fired().await;
            }
        }
    }

    /// Whether the lock file in the directory is the one that is locked. Nothing writes
    /// to one, so its time tells it from any that was made later.
    fn is_held(&self) -> bool {
        let named = fs::metadata(self.role.file(&self.run_dir, "lock"));
        let [named, locked] = [named, self.lock.metadata()].map(|it| it.ok()?.modified().ok());
        named.is_some() && named == locked
    }

    fn remove_files(&self) {
        for extension in PUBLISHED_FILES {
            os::free_name(&self.role.file(&self.run_dir, extension));
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_held() {
            self.remove_files();
        }
        // A child that is just starting shares the file, so closing it would not be enough.
        let _ = self.lock.unlock();
    }
}
