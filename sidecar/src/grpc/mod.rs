//! The sidecar's gRPC services.

mod assets;
mod mods;
mod outbound;
mod packages;
mod session;
mod tester;
mod unbatcher;

use outrigger_proto::limits::GAME_MESSAGE_BYTES;
use outrigger_proto::transport::Services;
use outrigger_proto::v1::mods_server::ModsServer;
use outrigger_proto::v1::session_server::SessionServer;

use crate::supervisor::Sidecar;

pub fn services(sidecar: Sidecar) -> Services {
    let mut services = Services::default();
    services.add(SessionServer::new(sidecar.clone()).max_decoding_message_size(GAME_MESSAGE_BYTES));
    services.add(ModsServer::new(sidecar.clone()));
    services.describe(move || sidecar.lock().contract().clone());
    services
}
