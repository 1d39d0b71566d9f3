//! Claims a name in the run directory and serves gRPC on it.

use std::io;
use std::path::Path;

use super::claim::Claim;
use super::endpoint::{Endpoint, ServerState};
use super::{ConnectionLimiter, Role, Services, Transport, TransportError};
use crate::os;

/// A bound address. Its files are removed when it is dropped.
pub struct Listener {
    primary: Endpoint,
    mirror: Option<Endpoint>,
}

impl Listener {
    /// Makes the run directory private, claims `role` in it and listens.
    /// Clients can connect as soon as this returns.
    pub fn bind(run_dir: &Path, role: Role, transport: Transport) -> Result<Self, TransportError> {
        let claim = Claim::new(run_dir, role)?;
        let mirror = match os::find_mirror_dir(run_dir).map(|it| Claim::new(&it, role)) {
            // The other server is on the other side of a container's boundary.
            Some(Err(error @ TransportError::InUse { .. })) => return Err(error),
            // The home directory may be read-only or full, and the mirror is optional.
            claim => claim.and_then(Result::ok),
        };
        let primary = Endpoint::bind(claim, transport)?;
        let mirror = mirror.and_then(|claim| primary.bind_mirror(claim).ok());
        Ok(Self { primary, mirror })
    }

    /// The address as grpcurl takes it.
    pub fn address(&self) -> String {
        self.primary.format_address()
    }

    /// Serves until the future is dropped. If the run directory or one of its files is
    /// deleted, it is back within a second, and open connections go on.
    pub async fn serve(self, mut services: Services) -> io::Result<()> {
        let state = ServerState {
            restored_files: std::mem::take(&mut services.restored),
            routes: services.into_routes().await,
            limiter: ConnectionLimiter::default(),
        };
        let serve_mirror = async {
            if let Some(mirror) = self.mirror {
                mirror.claim.restore(&state.restored_files);
                let _ = mirror.serve(&state).await;
            }
            std::future::pending().await
        };
        let Err(error) = tokio::select! {
            result = self.primary.serve(&state) => result,
            never = serve_mirror => never,
        };
        Err(error)
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Listener")
            .field(&self.address())
            .finish()
    }
}
