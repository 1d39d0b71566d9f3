//! Linux, and other Unix systems.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

/// Wakes the bridge with one system call that cannot block. tokio's own ways to
/// wake a task take a lock.
pub struct Doorbell {
    rung: AtomicBool,
    writer: PipeWriter,
    // Held with the writer, so that a ring after shutdown raises no SIGPIPE.
    reader: PipeReader,
}

/// The bridge's end of a [`Doorbell`].
pub struct DoorbellListener<'a> {
    rung: &'a AtomicBool,
    reader: pipe::Receiver,
}

impl Doorbell {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;

        rustix::io::ioctl_fionbio(&writer, true)?;
        Ok(Self {
            rung: AtomicBool::new(false),
            writer,
            reader,
        })
    }

    pub fn ring(&self) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            let _ = (&self.writer).write(&[0]);
        }
    }

    pub fn listen(&self) -> io::Result<DoorbellListener<'_>> {
        let reader = pipe::Receiver::from_owned_fd(self.reader.try_clone()?.into())?;
        Ok(DoorbellListener {
            rung: &self.rung,
            reader,
        })
    }
}

impl DoorbellListener<'_> {
    /// Waits for a ring. What was pushed before it can then be read.
    pub async fn rung(&mut self) -> io::Result<()> {
        let _bytes = self.reader.read(&mut [0; 8]).await?;
        self.rung.swap(false, Ordering::AcqRel);
        Ok(())
    }
}

/// A file's permissions as `chmod` takes them, if it exists.
pub fn file_mode(path: &Path) -> Option<String> {
    let mode = path.metadata().ok()?.permissions().mode();
    Some(format!("{:03o}", mode & 0o777))
}

pub fn read_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(into, offset)
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Makes the names in a folder durable.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Gives a file the name of another, which may be open.
pub fn replace_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// A replacement is one step here, so none is ever cut short.
pub fn recover_replaced(_: &Path) -> io::Result<()> {
    Ok(())
}

/// How many more bytes the file's disk takes, if it says.
pub fn free_bytes(file: &File) -> Option<u64> {
    let disk = rustix::fs::fstatvfs(file).ok()?;
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Opens a file to read and write. One that is missing is made, for this user alone.
pub fn private_file_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options
}

/// Takes away what other users may do to a file or a folder.
pub fn make_private(path: &Path) -> io::Result<()> {
    match path.metadata()?.permissions().mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => fs::set_permissions(path, Permissions::from_mode(mode & 0o700)),
    }
}

/// The processor time that this process has used.
pub fn process_time() -> Duration {
    let used = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    used.try_into().unwrap_or_default()
}

/// The CPU time that the calling thread has used.
pub fn get_thread_cpu_time() -> Duration {
    let used = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    used.try_into().unwrap_or_default()
}
