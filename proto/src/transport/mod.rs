//! How the two servers are reached.
//!
//! Each server claims its name in a private run directory: `game` or `sidecar`.
//! It listens on `NAME.sock`, or on loopback TCP with its address in
//! `NAME.address` and a bearer token in `NAME.token`. A client needs only the
//! run directory. One under `$XDG_RUNTIME_DIR` has a mirror in the home directory, through which
//! processes inside and outside Steam's container reach each other.

mod claim;
mod client;
mod codec;
mod endpoint;
mod limiter;
mod methods;
mod reflection;
mod server;
mod services;
mod stream;

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub use self::client::{Connection, connect};
pub(crate) use self::codec::Codec;
pub use self::limiter::{Authentication, ConnectionLimiter, MAX_CONNECTIONS};
#[doc(hidden)]
pub use self::methods::NamedMethod;
pub use self::server::Listener;
pub use self::services::{Services, run_blocking};
pub use self::stream::Stream;
pub use crate::os::create_private_dir;

/// Bounds the unread bytes of one HTTP/2 stream.
const STREAM_WINDOW_BYTES: u32 = 1 << 20;
/// `h2` ends a connection whose unread small frames, counted as 256 bytes each, exceed half of
/// this window. A whole stream window of 1-byte frames must fit.
const CONNECTION_WINDOW_BYTES: u32 = 512 << 20;

/// Which of the two servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The game's.
    Game,
    /// The sidecar's.
    Sidecar,
}

/// What a server listens on. The default is a socket, and on Windows a free port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// A Unix socket in the run directory.
    Socket,
    /// This port of 127.0.0.1, with a bearer token. Zero takes a free port.
    Tcp(u16),
}

impl Default for Transport {
    fn default() -> Self {
        crate::os::USUAL_TRANSPORT
    }
}

/// Why a server could not listen, or a client could not connect.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransportError {
    /// A live process has claimed this role in the run directory.
    #[error("another {role} is using the run directory {}; stop it or name another directory", run_dir.display())]
    InUse {
        /// The role.
        role: Role,
        /// The run directory.
        run_dir: PathBuf,
    },
    /// The run directory or the socket is unusable.
    #[error("cannot listen in {}: {cause}", run_dir.display())]
    Listen {
        /// The run directory.
        run_dir: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Nothing answers.
    #[error("no {role} answers in {}: {cause}", run_dir.display())]
    Connect {
        /// The role.
        role: Role,
        /// The run directory.
        run_dir: PathBuf,
        /// What the system said.
        cause: String,
    },
}

impl Role {
    /// The path of this server's socket.
    pub fn socket(self, run_dir: &Path) -> PathBuf {
        self.file(run_dir, "sock")
    }

    fn file(self, run_dir: &Path, extension: &str) -> PathBuf {
        run_dir.join(format!("{self}.{extension}"))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Game => "game",
            Self::Sidecar => "sidecar",
        })
    }
}

/// An address as a tester is told it. Clients on gRPC's C core send a socket's path as the
/// authority, which the `h2` crate refuses before any code of ours sees the call.
pub fn with_dialling_advice(address: &str) -> String {
    let advice = "grpcio and other C-core clients need the channel option";
    match address.starts_with("unix:") {
        true => format!("{address}\n{advice} grpc.default_authority=localhost"),
        false => address.to_owned(),
    }
}

/// The run directory to use when none is named.
pub fn default_run_dir() -> PathBuf {
    crate::os::usual_run_dir()
}

/// The folder that holds the default `library` and `mods` folders.
pub fn default_home() -> PathBuf {
    crate::os::usual_home()
}
