//! One connection's socket.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tonic::transport::server::Connected;

use super::limiter::{Admission, Authentication};
use crate::os::CloseOnFork;

/// A socket that no forked process inherits. On a server, its reads and writes fail once the
/// [`ConnectionLimiter`](super::ConnectionLimiter) has expired it.
pub struct Stream<T> {
    socket: CloseOnFork<T>,
    admission: Option<Admission>,
}

impl<T> Stream<T> {
    pub(super) fn new(socket: CloseOnFork<T>, admission: Option<Admission>) -> Self {
        Self { socket, admission }
    }

    /// Returns the flag to confirm when a request on this connection is authenticated.
    pub fn get_authentication(&self) -> Authentication {
        let admission = self.admission.as_ref();
        admission.map_or_else(Authentication::default, |it| it.authentication.clone())
    }
}

impl<T: Unpin> Stream<T> {
    fn get_socket(self: Pin<&mut Self>, context: &mut Context<'_>) -> io::Result<Pin<&mut T>> {
        let stream = self.get_mut();
        if let Some(admission) = &mut stream.admission {
            admission.check_expiry(context)?;
        }
        Ok(Pin::new(&mut *stream.socket))
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Stream<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Stream")
            .field(&*self.socket)
            .finish()
    }
}

impl<T> Connected for Stream<T> {
    type ConnectInfo = Authentication;

    fn connect_info(&self) -> Authentication {
        self.get_authentication()
    }
}

impl<T: AsyncRead + Unpin> AsyncRead for Stream<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.get_socket(context)?.poll_read(context, buffer)
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Stream<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.get_socket(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.get_socket(context)?
            .poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_socket(context)?.poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_socket(context)?.poll_shutdown(context)
    }
}
