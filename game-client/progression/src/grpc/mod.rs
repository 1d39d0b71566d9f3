//! The gRPC services. They translate, and decide nothing.

mod admin;
mod player;

use outrigger_proto::transport::Services;
use outrigger_proto::v1::progression_admin_server::ProgressionAdminServer;
use outrigger_proto::v1::progression_server::ProgressionServer;
use tonic::{Request, Response, Status};

use crate::{Error, Progression};

/// The header that holds a player's credential.
pub const PLAYER_HEADER: &str = "outrigger-player";
/// The header that holds the game's admin key.
pub const ADMIN_HEADER: &str = "outrigger-admin";

/// Room for a report of 100,000 calls with the longest ids.
const ADMIN_REQUEST_BYTES: usize = 16 << 20;

pub fn add_services(services: &mut Services, progression: &Progression, admin_key: Option<&str>) {
    services.add(ProgressionServer::new(player::Service(progression.clone())));
    if let Some(key) = admin_key {
        let server = ProgressionAdminServer::new(admin::Service::new(progression.clone(), key));
        services.add(server.max_decoding_message_size(ADMIN_REQUEST_BYTES));
    }
}

/// A header that is not text is a wrong secret, never an absent one.
fn secret<'a, T>(request: &'a Request<T>, header: &str) -> Option<&'a str> {
    let value = request.metadata().get(header)?;
    Some(value.to_str().unwrap_or_default())
}

/// Keeps flushes off the thread that carries the game's events.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<Response<T>, Status> {
    let done = tokio::task::spawn_blocking(work).await;
    let answer = done.map_err(|error| Status::internal(error.to_string()))?;
    Ok(Response::new(answer?))
}
