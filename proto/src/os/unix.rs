//! Linux, and other Unix systems.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::{Component, Path, PathBuf};

use tokio::net::UnixStream;

use super::{CloseOnFork, NOT_OURS, Priority};
use crate::transport::Transport;

pub(crate) const USUAL_TRANSPORT: Transport = Transport::Socket;
const STICKY: u32 = 0o1000;

impl Priority {
    /// Applies to this thread and to what it starts from now on. It only makes system calls,
    /// and does nothing outside Linux, where those would slow the whole process.
    #[allow(unsafe_code)]
    pub fn adopt(self) {
        #[cfg(target_os = "linux")]
        {
            // Niceness alone lets a thread finish its time slice while the game waits. From Linux
            // 6.12, a waking thread interrupts any whose slice is longer. The usual is 3 ms at most.
            let (nicer, slice_ms) = match self {
                Self::Relay => (0, 4),
                Self::Background => (10, 5),
            };
            let Ok(sched_nice) = rustix::process::nice(nicer) else {
                return;
            };
            let wanted = libc::sched_attr {
                size: size_of::<libc::sched_attr>() as u32,
                // Not a real-time policy that it may have inherited from the game.
                sched_policy: libc::SCHED_OTHER as u32,
                sched_flags: 0,
                sched_nice,
                sched_priority: 0,
                sched_runtime: slice_ms * 1_000_000,
                sched_deadline: 0,
                sched_period: 0,
            };
            // SAFETY: the kernel only reads `wanted`, which states its own size.
            unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const wanted, 0) };
        }
    }
}

pub(crate) fn usual_run_dir() -> PathBuf {
    match dirs::runtime_dir() {
        Some(runtime) => runtime.join("outrigger"),
        None => std::env::temp_dir().join(format!("outrigger-{}", user_id())),
    }
}

/// Steam's container has a `$XDG_RUNTIME_DIR` of its own, at the same path, and shares the home
/// directory. So a run directory there has a mirror in the home directory, named by its full path.
pub(crate) fn find_mirror_dir(run_dir: &Path) -> Option<PathBuf> {
    let run_dir = std::path::absolute(run_dir).ok()?;
    let is_plain = !run_dir.components().any(|it| it == Component::ParentDir);
    (is_plain && run_dir.starts_with(dirs::runtime_dir()?)).then_some(())?;
    let mirrors = dirs::cache_dir()?.join("outrigger-run");
    Some(mirrors.join(run_dir.strip_prefix("/").ok()?))
}

pub(crate) fn usual_cache_dir() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("outrigger"))
}

pub(crate) fn usual_home() -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("outrigger")
}

fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Makes a folder that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let metadata = fs::metadata(path)?;
    if metadata.uid() != user_id() || metadata.mode() & STICKY != 0 {
        return Err(io::Error::other(NOT_OURS));
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)?;
    file.write_all(text.as_bytes())
}

pub(crate) fn free_name(path: &Path) {
    let _ = fs::remove_file(path);
}

/// Renames a file or a directory. On Windows it retries while another process has it open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub(crate) struct LocalListener(CloseOnFork<UnixListener>);

impl LocalListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let listener = CloseOnFork::new(UnixListener::bind(&ShortPath::to(path)?.path)?);
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    /// Must be called inside a tokio runtime.
    pub fn create_acceptor(&self) -> io::Result<LocalAcceptor> {
        let listener = tokio::net::UnixListener::from_std(self.0.try_clone()?)?;
        Ok(LocalAcceptor(CloseOnFork::new(listener)))
    }
}

pub(crate) struct LocalAcceptor(CloseOnFork<tokio::net::UnixListener>);

impl LocalAcceptor {
    /// Returns the next connection from this user, and closes those from other users.
    pub async fn accept(&self) -> io::Result<CloseOnFork<UnixStream>> {
        loop {
            let (stream, _) = self.0.accept().await?;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == user_id()) {
                return Ok(CloseOnFork::new(stream));
            }
        }
    }
}

/// Connects to a socket, if this user is the one who listens on it.
pub(crate) async fn connect_local(path: &Path) -> io::Result<UnixStream> {
    let stream = UnixStream::connect(&ShortPath::to(path)?.path).await?;
    if stream.peer_cred()?.uid() != user_id() {
        return Err(io::Error::other("another user listens on it"));
    }
    Ok(stream)
}

/// A socket's path as other programs can dial it. One that is too long, or that would not
/// survive in a URL, goes through a handle that this process keeps on the folder.
pub(crate) struct PublicPath {
    pub path: PathBuf,
    folder: Option<OwnedFd>,
}

impl PublicPath {
    pub fn to(socket: &Path) -> Self {
        let is_plain = |text: &str| !text.contains(|c: char| "%#?".contains(c) || c.is_control());
        let is_dialable =
            SocketAddr::from_pathname(socket).is_ok() && socket.to_str().is_some_and(is_plain);
        let by_handle = || {
            let folder = OwnedFd::from(File::open(socket.parent()?).ok()?);
            let handles = fs::canonicalize("/proc/self/fd").ok()?;
            let path = (handles.join(folder.as_raw_fd().to_string())).join(socket.file_name()?);
            Some((path, Some(folder)))
        };
        let found = (!is_dialable).then(by_handle).flatten();
        let (path, folder) = found.unwrap_or_else(|| (socket.to_owned(), None));
        Self { path, folder }
    }

    /// Keeps the path good when the socket's folder has been made again.
    pub fn follow(&mut self, socket: &Path) {
        #[cfg(target_os = "linux")]
        if let Some(handle) = &mut self.folder
            && let Some(Ok(folder)) = socket.parent().map(File::open)
        {
            let _ = rustix::io::dup3(folder, handle, rustix::io::DupFlags::CLOEXEC);
        }
        #[cfg(not(target_os = "linux"))]
        let _ = (socket, &self.folder);
    }
}

/// A socket's address holds about 100 bytes. Linux can reach a longer path
/// through an open handle on its folder.
struct ShortPath {
    path: PathBuf,
    _folder: Option<File>,
}

impl ShortPath {
    fn to(path: &Path) -> io::Result<Self> {
        let fits = SocketAddr::from_pathname(path).is_ok();
        let (Some(folder), Some(name)) = (path.parent().filter(|_| !fits), path.file_name()) else {
            return Ok(Self {
                path: path.to_owned(),
                _folder: None,
            });
        };
        if !cfg!(target_os = "linux") {
            return Err(io::Error::other(
                "the path is too long for a socket; name a shorter run directory",
            ));
        }
        let folder = File::open(folder)?;
        let path = Path::new("/proc/self/fd")
            .join(folder.as_raw_fd().to_string())
            .join(name);
        Ok(Self {
            path,
            _folder: Some(folder),
        })
    }
}
