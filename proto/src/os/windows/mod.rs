//! Windows, and Wine. grpcurl has no named pipes and Wine no Unix sockets, so TCP is the transport.

#![allow(unsafe_code)]

mod access;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::windows::io::{FromRawHandle, OwnedHandle, RawHandle};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::net::TcpStream;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_BELOW_NORMAL,
};

pub use self::access::{is_own_process, make_private};
use super::{CloseOnFork, NOT_OURS, Priority};
use crate::transport::Transport;

pub(crate) const USUAL_TRANSPORT: Transport = Transport::Tcp(0);

const FREEING_TRIES: u32 = 200;
const RENAME_ATTEMPTS: u32 = 100;
const RENAME_INTERVAL: Duration = Duration::from_millis(20);

impl Priority {
    /// Applies to this thread.
    pub fn adopt(self) {
        if let Self::Background = self {
            // SAFETY: a thread's handle on itself is always valid.
            unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
        }
    }
}

pub(crate) fn usual_run_dir() -> PathBuf {
    local_data().join("outrigger-run")
}

pub(crate) fn find_mirror_dir(_: &Path) -> Option<PathBuf> {
    None
}

pub(crate) fn usual_cache_dir() -> Option<PathBuf> {
    Some(local_data().join("outrigger-cache"))
}

/// A library is too large to roam with its user.
pub(crate) fn usual_home() -> PathBuf {
    local_data().join("outrigger")
}

/// Launchers of portable games move it by the variable.
fn local_data() -> PathBuf {
    let named = std::env::var_os("LOCALAPPDATA").map(PathBuf::from);
    let named = named.filter(|path| path.is_absolute());
    named.or_else(dirs::data_local_dir).unwrap_or_default()
}

/// Makes a folder that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() && !access::is_own(path)? {
        return Err(io::Error::other(NOT_OURS));
    }
    fs::create_dir_all(path)?;
    make_private(path)
}

/// The file is as private as its folder.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    File::create_new(path)?.write_all(text.as_bytes())
}

/// Removes a file. Its name can stay taken for as long as a client is reading it.
pub(crate) fn free_name(path: &Path) {
    let is_gone = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
    for _ in 0..FREEING_TRIES {
        let _ = fs::remove_file(path);
        if path.symlink_metadata().is_err_and(is_gone) {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Renames a file or a directory. It retries for two seconds while the source, or a file in it, is
/// open in a process such as an antivirus or the search indexer.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let is_busy = |error: &io::Error| {
        let code = error.raw_os_error().unwrap_or_default() as u32;
        [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION].contains(&code) && !to.is_dir()
    };
    for _ in 0..RENAME_ATTEMPTS {
        match fs::rename(from, to) {
            Err(error) if is_busy(&error) => std::thread::sleep(RENAME_INTERVAL),
            result => return result,
        }
    }
    fs::rename(from, to)
}

pub(crate) enum LocalListener {}

impl LocalListener {
    pub fn bind(_: &Path) -> io::Result<Self> {
        Err(io::Error::other("Windows has no Unix sockets; use TCP"))
    }

    pub fn create_acceptor(&self) -> io::Result<&Self> {
        match *self {}
    }

    pub async fn accept(&self) -> io::Result<CloseOnFork<TcpStream>> {
        match *self {}
    }
}

pub(crate) struct PublicPath {
    pub path: std::path::PathBuf,
}

impl PublicPath {
    pub fn to(socket: &Path) -> Self {
        let path = socket.to_owned();
        Self { path }
    }

    pub fn follow(&mut self, _: &Path) {}
}

pub(crate) async fn connect_local(_: &Path) -> io::Result<TcpStream> {
    Err(io::Error::other("none has left its address there"))
}

/// The outcome of a call that gives zero for a failure.
pub fn succeeded(outcome: i32) -> io::Result<()> {
    match outcome {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The outcome of a call that gives a handle, or null for a failure.
///
/// # Safety
///
/// Nothing else may close the handle.
pub unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    succeeded((!handle.is_null()).into())?;
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
