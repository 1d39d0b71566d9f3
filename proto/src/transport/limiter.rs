//! Bounds a server's connections. Each one takes a descriptor from the game's own limit, and any
//! user of the machine can connect to a loopback port.

use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout};

use super::Stream;
use crate::os::CloseOnFork;

/// Connections that one server holds at once.
pub const MAX_CONNECTIONS: usize = 128;
/// A connection with no authenticated request by then is closed.
const AUTHENTICATION_TIMEOUT: Duration = Duration::from_secs(10);
/// The same timeout while another connection waits for a permit.
const CONTENDED_TIMEOUT: Duration = Duration::from_millis(500);
/// A new connection that gets no permit by then is closed.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Admits at most [`MAX_CONNECTIONS`], and closes those that do not authenticate.
#[derive(Debug)]
pub struct ConnectionLimiter {
    permits: Arc<Semaphore>,
    contended: Arc<Notify>,
}

/// Whether a connection has made an authenticated request.
#[derive(Clone, Debug, Default)]
pub struct Authentication(Arc<AtomicBool>);

impl Authentication {
    /// Exempts the connection from its timeout.
    pub fn confirm(&self) {
        self.0.store(true, Relaxed);
    }
}

/// A connection's permit and timeout.
pub(super) struct Admission {
    pub authentication: Authentication,
    expiry: Option<Pin<Box<dyn Future<Output = ()> + Send + Sync>>>,
    is_expired: bool,
    _permit: OwnedSemaphorePermit,
}

impl Admission {
    /// Fails once the timeout has passed. Otherwise wakes the task when it does.
    pub fn check_expiry(&mut self, context: &mut std::task::Context<'_>) -> io::Result<()> {
        if let Some(expiry) = &mut self.expiry {
            let is_authenticated = self.authentication.0.load(Relaxed);
            self.is_expired = !is_authenticated && expiry.as_mut().poll(context).is_ready();
            self.expiry.take_if(|_| is_authenticated || self.is_expired);
        }
        match self.is_expired {
            true => Err(io::ErrorKind::TimedOut.into()),
            false => Ok(()),
        }
    }
}

impl Default for ConnectionLimiter {
    fn default() -> Self {
        Self {
            permits: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            contended: Arc::default(),
        }
    }
}

impl ConnectionLimiter {
    /// Calls `accept` until a connection is admitted. After an error it pauses, because an error
    /// such as `EMFILE` would recur at once.
    pub async fn admit_next<T, F>(&self, accept: impl Fn() -> F) -> Stream<T>
    where
        F: Future<Output = io::Result<CloseOnFork<T>>>,
    {
        loop {
            let Ok(socket) = accept().await else {
                sleep(RETRY_INTERVAL).await;
                continue;
            };
            if let Some(permit) = self.acquire_permit().await {
                return Stream::new(socket, Some(self.create_admission(permit)));
            }
        }
    }

    async fn acquire_permit(&self) -> Option<OwnedSemaphorePermit> {
        let deadline = Instant::now() + ADMISSION_TIMEOUT;
        let mut permit = pin!(self.permits.clone().acquire_owned());
        while Instant::now() < deadline {
            if self.permits.available_permits() == 0 {
                self.contended.notify_waiters();
            }
            if let Ok(permit) = timeout(RETRY_INTERVAL, &mut permit).await {
                return permit.ok();
            }
        }
        None
    }

    fn create_admission(&self, permit: OwnedSemaphorePermit) -> Admission {
        let contended = self.contended.clone();
        let expiry = async move {
            sleep(CONTENDED_TIMEOUT).await;
            let remaining = AUTHENTICATION_TIMEOUT - CONTENDED_TIMEOUT;
            let _ = timeout(remaining, contended.notified()).await;
        };
        Admission {
            authentication: Authentication::default(),
            expiry: Some(Box::pin(expiry)),
            is_expired: false,
            _permit: permit,
        }
    }
}
