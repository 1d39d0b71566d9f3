//! Connects to a server by its run directory.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};

use super::{Role, Stream, TransportError};
use crate::os::{self, CloseOnFork};

/// A connection for any generated client, as in `ModsClient::new(connection)`.
pub type Connection = InterceptedService<Channel, Credentials>;

/// Adds the bearer token, when the server has one.
#[derive(Clone, Debug)]
pub struct Credentials(Option<AsciiMetadataValue>);

impl Interceptor for Credentials {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(bearer) = &self.0 {
            request
                .metadata_mut()
                .insert("authorization", bearer.clone());
        }
        Ok(request)
    }
}

/// Connects once, over whichever transport the server chose.
pub async fn connect(run_dir: &Path, role: Role) -> Result<Connection, TransportError> {
    let mut result = open(run_dir, role).await;
    if result.is_err()
        && let Some(mirror_dir) = os::find_mirror_dir(run_dir)
    {
        result = open(&mirror_dir, role).await.or(result);
    }
    result.map_err(|error| {
        // tonic's own message is only "transport error".
        let root =
            std::iter::successors(Some(&*error as &dyn Error), |&error| error.source()).last();
        let cause = root.map(ToString::to_string).unwrap_or_default();
        TransportError::Connect {
            role,
            run_dir: run_dir.to_owned(),
            cause,
        }
    })
}

async fn open(run_dir: &Path, role: Role) -> Result<Connection, Box<dyn Error + Send + Sync>> {
    if let Ok(address) = fs::read_to_string(role.file(run_dir, "address")) {
        let address: std::net::SocketAddr = address.trim().parse()?;
        let token = fs::read_to_string(role.file(run_dir, "token"))?;
        let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
        let channel = open_channel(endpoint, move || async move {
            let socket = CloseOnFork::new(TcpStream::connect(address).await?);
            socket.set_nodelay(true)?;
            Ok(socket)
        });
        let channel = channel.await?;
        let bearer = format!("Bearer {}", token.trim()).parse()?;
        return Ok(InterceptedService::new(channel, Credentials(Some(bearer))));
    }
    let socket = role.socket(run_dir);
    let channel = open_channel(Endpoint::from_static("http://localhost"), move || {
        let socket = socket.clone();
        async move { os::connect_local(&socket).await.map(CloseOnFork::new) }
    });
    Ok(InterceptedService::new(channel.await?, Credentials(None)))
}

async fn open_channel<T, F>(
    endpoint: Endpoint,
    connect: impl Fn() -> F + Send + 'static,
) -> Result<Channel, tonic::transport::Error>
where
    T: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    F: Future<Output = io::Result<CloseOnFork<T>>> + Send + 'static,
{
    let connector = tower::service_fn(move |_| {
        let socket = connect();
        async move { io::Result::Ok(TokioIo::new(Stream::new(socket.await?, None))) }
    });
    endpoint
        .initial_stream_window_size(super::STREAM_WINDOW_BYTES)
        .initial_connection_window_size(super::CONNECTION_WINDOW_BYTES)
        .connect_with_connector(connector)
        .await
}
