//! Reads the sidecar's half of a session, and reports why it ended.

use std::task::{Context, Poll};
use std::time::Duration;

use outrigger_proto::v1;
use tokio::time::sleep;
use tokio_stream::Stream;
use tonic::{Code, Status, Streaming};

use crate::bridge::{Bridge, SharedBridge};

/// The number of messages handled before the task yields to the game's events.
const MESSAGES_PER_POLL: usize = 64;
const OVERLOAD_PAUSE: Duration = Duration::from_millis(5);

/// Why there is no sidecar. Each string completes the sentence "the sidecar …".
pub enum Fault {
    Transient(String),
    /// Restarting it would not help.
    Permanent(String),
}

/// Passes messages to the bridge until the stream ends. Messages that are ready together share
/// one flush.
pub async fn read_session(
    bridge: &SharedBridge,
    inbound: &mut Streaming<v1::SidecarMessage>,
) -> Fault {
    loop {
        let result = std::future::poll_fn(|context| {
            let result = bridge.with(|bridge| poll_messages(bridge, inbound, context));
            // After a panic a mod's calls may be half applied, so the mods must start again.
            result.unwrap_or_else(|| {
                Poll::Ready(Some(Fault::Transient(
                    "sent a message that made the host panic".to_owned(),
                )))
            })
        });
        if let Some(fault) = result.await {
            return fault;
        }
        tokio::task::yield_now().await;
        while bridge.with(Bridge::is_overloaded) == Some(true) {
            sleep(OVERLOAD_PAUSE).await;
        }
    }
}

/// Returns `Ready(None)` if it stopped while more messages may be ready.
fn poll_messages(
    bridge: &mut Bridge,
    inbound: &mut Streaming<v1::SidecarMessage>,
    context: &mut Context,
) -> Poll<Option<Fault>> {
    for _ in 0..MESSAGES_PER_POLL {
        if bridge.is_overloaded() {
            break;
        }
        match std::task::ready!(std::pin::Pin::new(&mut *inbound).poll_next(context)) {
            Some(Ok(message)) => bridge.receive(message),
            Some(Err(status)) => return Poll::Ready(Some(Fault::from(status))),
            None => return Poll::Ready(Some(Fault::Transient("ended the session".to_owned()))),
        }
    }
    Poll::Ready(None)
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        let message = status.message();
        match status.code() {
            Code::FailedPrecondition | Code::Unimplemented => Self::Permanent(format!(
                "is of another version than the game, which speaks protocol {} ({message}); install the sidecar that came with the game",
                outrigger_proto::PROTOCOL_VERSION
            )),
            // A status with a source was created locally, from a transport error.
            _ if std::error::Error::source(&status).is_some() => {
                Self::Transient("dropped the connection".to_owned())
            }
            _ => Self::Transient(format!("broke the session: {message}")),
        }
    }
}
