//! Accepts the screen's connections, within the same limits as the gRPC servers.

use std::io;

use axum::Router;
use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request};
use axum::middleware::map_request;
use axum::serve::IncomingStream;
use outrigger_proto::os::CloseOnFork;
use outrigger_proto::transport::{Authentication, ConnectionLimiter, Stream};
use tokio::net::{TcpListener, TcpStream};

use crate::screen::Secret;

/// Serves `router`. A connection counts as authenticated once a request on it has `secret`.
pub async fn serve_router(
    socket: std::net::TcpListener,
    router: Router,
    secret: Secret,
) -> io::Result<()> {
    let listener = Listener {
        socket: TcpListener::from_std(socket)?,
        limiter: ConnectionLimiter::default(),
    };
    let confirm = move |ConnectInfo(Peer(authentication)), request: Request| {
        if secret.is_in(request.uri()) {
            authentication.confirm();
        }
        async { request }
    };
    let router = router.layer(map_request(confirm));
    axum::serve(
        listener,
        router.into_make_service_with_connect_info::<Peer>(),
    )
    .await
}

struct Listener {
    socket: TcpListener,
    limiter: ConnectionLimiter,
}

#[derive(Clone)]
struct Peer(Authentication);

impl axum::serve::Listener for Listener {
    type Io = Stream<TcpStream>;
    type Addr = ();

    async fn accept(&mut self) -> (Self::Io, ()) {
        let accept = || async {
            let (socket, _) = self.socket.accept().await?;
            // Frames and keys are small, and must not wait for more to send.
            socket.set_nodelay(true)?;
            Ok(CloseOnFork::new(socket))
        };
        (self.limiter.admit_next(accept).await, ())
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Connected<IncomingStream<'_, Listener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, Listener>) -> Self {
        Self(stream.io().get_authentication())
    }
}
