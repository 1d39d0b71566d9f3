//! The floor: a bare tonic server on the same kind of socket, which answers each batch at once.

use std::path::Path;
use std::pin::Pin;

use harness::v1::session_server::{Session, SessionServer};
use harness::v1::{self, game_message, sidecar_message};
use tokio_stream::wrappers::UnixListenerStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

type Reply<T> = Result<Response<T>, Status>;
type Messages<T> = Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>;

struct Echo;

#[tonic::async_trait]
impl Session for Echo {
    type RunStream = Messages<v1::SidecarMessage>;
    type FetchCommitStream = Messages<v1::CommitChunk>;
    type FetchAssetStream = Messages<v1::AssetData>;

    async fn run(&self, request: Request<Streaming<v1::GameMessage>>) -> Reply<Self::RunStream> {
        let mut events = 0;
        Ok(Response::new(Box::pin(request.into_inner().map(
            move |received| {
                if let Some(game_message::Message::Events(batch)) = received?.message {
                    events += outrigger_proto::event_batch::iter_records(&batch).count() as u64;
                }
                Ok(v1::SidecarMessage {
                    session: 0,
                    message: Some(sidecar_message::Message::Pong(events)),
                })
            },
        ))))
    }

    async fn rate(&self, _: Request<v1::RateRequest>) -> Reply<v1::RateResponse> {
        Err(Status::unimplemented("the floor only echoes"))
    }

    async fn fetch_asset(&self, _: Request<v1::AssetRequest>) -> Reply<Self::FetchAssetStream> {
        Err(Status::unimplemented("the floor only echoes"))
    }

    async fn fetch_commit(&self, _: Request<v1::WorkerId>) -> Reply<Self::FetchCommitStream> {
        Err(Status::unimplemented("the floor only echoes"))
    }
}

pub fn serve(run_dir: &Path) {
    crate::wire::runtime().block_on(async {
        let listener =
            tokio::net::UnixListener::bind(harness::Role::Sidecar.socket(run_dir)).unwrap();
        let server = tonic::transport::Server::builder().add_service(SessionServer::new(Echo));
        server
            .serve_with_incoming(UnixListenerStream::new(listener))
            .await
            .unwrap();
    });
}
