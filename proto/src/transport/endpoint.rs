//! A listening socket, with its files in one run directory.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;
use tonic::{Request, Status};
use tower::ServiceBuilder;
use tower::limit::GlobalConcurrencyLimitLayer;

use super::claim::Claim;
use super::{Authentication, ConnectionLimiter, Transport, TransportError};
use crate::os::{CloseOnFork, LocalListener, PublicPath};

/// Calls being answered at once; more are queued. Open streams do not count.
const MAX_CONCURRENT_CALLS: usize = 256;
/// How long a call may take to begin its response.
const CALL_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(60);

pub(super) struct Endpoint {
    socket: Socket,
    public_path: PublicPath,
    pub claim: Claim,
}

enum Socket {
    Local(LocalListener),
    Tcp(Arc<TcpSocket>),
}

/// The port and the token never change, since clients may hold them.
struct TcpSocket {
    listener: CloseOnFork<TcpListener>,
    token: String,
}

/// What the endpoints of one server share.
pub(super) struct ServerState {
    pub routes: Routes,
    /// The names and contents of files to write again when a run directory is deleted.
    pub restored_files: Vec<(String, String)>,
    pub limiter: ConnectionLimiter,
}

impl Endpoint {
    pub fn bind(claim: Claim, transport: Transport) -> Result<Self, TransportError> {
        let tcp = match transport {
            Transport::Socket => None,
            Transport::Tcp(port) => Some(bind_tcp(port).map_err(|cause| claim.failure(cause))?),
        };
        Self::new(claim, tcp)
    }

    /// Makes this server reachable through the directory of `claim` too.
    pub fn bind_mirror(&self, claim: Claim) -> Result<Self, TransportError> {
        Self::new(claim, self.socket.get_tcp())
    }

    fn new(claim: Claim, tcp: Option<Arc<TcpSocket>>) -> Result<Self, TransportError> {
        Ok(Self {
            socket: Socket::publish(&claim, tcp).map_err(|cause| claim.failure(cause))?,
            public_path: PublicPath::to(&claim.socket()),
            claim,
        })
    }

    pub fn format_address(&self) -> String {
        match &self.socket {
            Socket::Local(_) => format!("unix://{}", self.public_path.path.display()),
            Socket::Tcp(tcp) => (tcp.listener.local_addr())
                .map(|address| address.to_string())
                .unwrap_or_default(),
        }
    }

    /// Serves until dropped, and publishes its files again whenever they are deleted.
    pub async fn serve(mut self, state: &ServerState) -> io::Result<Infallible> {
        let tcp = self.socket.get_tcp();
        let extensions: &[&str] = match tcp {
            Some(_) => &["address", "token"],
            None => &["sock"],
        };
        loop {
            let republish = async {
                loop {
                    self.claim.renew_when_lost(extensions).await;
                    if let Ok(socket) = Socket::publish(&self.claim, tcp.clone()) {
                        self.claim.restore(&state.restored_files);
                        self.public_path.follow(&self.claim.socket());
                        return socket;
                    }
                }
            };
            self.socket = tokio::select! {
                result = self.socket.serve(state) => return result,
                socket = republish => socket,
            };
        }
    }
}

impl Socket {
    fn publish(claim: &Claim, tcp: Option<Arc<TcpSocket>>) -> io::Result<Self> {
        let Some(tcp) = tcp else {
            return LocalListener::bind(&claim.socket()).map(Self::Local);
        };
        // The address comes last: a client that finds it can read the token.
        claim.publish("token", &tcp.token)?;
        claim.publish("address", &tcp.listener.local_addr()?.to_string())?;
        Ok(Self::Tcp(tcp))
    }

    fn get_tcp(&self) -> Option<Arc<TcpSocket>> {
        match self {
            Self::Local(_) => None,
            Self::Tcp(tcp) => Some(tcp.clone()),
        }
    }

    async fn serve(&self, state: &ServerState) -> io::Result<Infallible> {
        match self {
            Self::Local(listener) => {
                let acceptor = listener.create_acceptor()?;
                serve_connections(state, None, || acceptor.accept()).await
            }
            Self::Tcp(tcp) => {
                let listener = tokio::net::TcpListener::from_std(tcp.listener.try_clone()?)?;
                let listener = CloseOnFork::new(listener);
                let accept = || async {
                    let (socket, _) = listener.accept().await?;
                    socket.set_nodelay(true)?;
                    Ok(CloseOnFork::new(socket))
                };
                serve_connections(state, Some(format!("Bearer {}", tcp.token)), accept).await
            }
        }
    }
}

async fn serve_connections<T, F>(
    state: &ServerState,
    bearer: Option<String>,
    accept: impl Fn() -> F,
) -> io::Result<Infallible>
where
    T: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    F: Future<Output = io::Result<CloseOnFork<T>>>,
{
    let layers = ServiceBuilder::new()
        .layer(InterceptorLayer::new(move |request| {
            authenticate(bearer.as_deref(), request)
        }))
        .layer(GlobalConcurrencyLimitLayer::new(MAX_CONCURRENT_CALLS));
    let server = Server::builder()
        .timeout(CALL_TIMEOUT)
        .initial_stream_window_size(super::STREAM_WINDOW_BYTES)
        .initial_connection_window_size(super::CONNECTION_WINDOW_BYTES)
        .layer(layers)
        .add_routes(state.routes.clone());
    let (sender, connections) = mpsc::channel(1);
    let admit_all = async {
        loop {
            let connection = state.limiter.admit_next(&accept).await;
            let _ = sender.send(io::Result::Ok(connection)).await;
        }
    };
    tokio::select! {
        result = server.serve_with_incoming(ReceiverStream::new(connections)) => {
            result.map_err(io::Error::other)?;
            Err(io::ErrorKind::UnexpectedEof.into())
        }
        never = admit_all => never,
    }
}

fn authenticate(bearer: Option<&str>, request: Request<()>) -> Result<Request<()>, Status> {
    let header = request.metadata().get("authorization");
    let header = header.map_or(&[][..], |value| value.as_bytes());
    if !bearer.is_none_or(|bearer| bearer.as_bytes().ct_eq(header).into()) {
        return Err(Status::unauthenticated(
            "send \"authorization: Bearer TOKEN\", with the .token file of the run directory",
        ));
    }
    if let Some(authentication) = request.extensions().get::<Authentication>() {
        authentication.confirm();
    }
    Ok(request)
}

fn bind_tcp(port: u16) -> io::Result<Arc<TcpSocket>> {
    let listener = CloseOnFork::new(TcpListener::bind((Ipv4Addr::LOCALHOST, port))?);
    listener.set_nonblocking(true)?;
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    let token = hex::encode(secret);
    Ok(Arc::new(TcpSocket { listener, token }))
}
