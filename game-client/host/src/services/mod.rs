//! The game's gRPC server. It has a thread of its own, so no caller can delay
//! an event, and it does everything through [`Control`].

mod api;
mod game;
mod local_client;
mod saves;
mod tabs;

use outrigger_proto::transport::{Listener, Services};
use outrigger_proto::v1::game_server::GameServer;
use outrigger_proto::v1::tabs_server::TabsServer;
use outrigger_proto::v1::{self, LogLevel};
use tokio::sync::watch;

use self::api::Api;
pub use self::local_client::{LocalCalls, LocalClient, MethodClient};
use crate::control::Control;

pub type Mount = Box<dyn FnOnce(&Control, &mut Services) + Send>;

/// Serves until `stopped` closes.
pub async fn serve(
    listener: Listener,
    control: Control,
    local_calls: LocalCalls,
    mounts: Vec<Mount>,
    mut stopped: watch::Receiver<()>,
) {
    let api = Api {
        control: control.clone(),
    };
    let mut services = Services::default();
    let contract = control.contract().clone();
    services.describe(move || contract.clone());
    services.add(GameServer::new(api.clone()));
    services.add(saves::create_server(api.clone()));
    services.add(TabsServer::new(api));
    for mount in mounts {
        mount(&control, &mut services);
    }
    tokio::spawn(local_calls.serve(services.clone_routes()));
    tokio::select! {
        Err(error) = listener.serve(services) => {
            let text = format!("the game's gRPC server stopped: {error}");
            control.log(v1::LogLine::new("", LogLevel::Error, text));
        }
        _ = stopped.changed() => {}
    }
}
