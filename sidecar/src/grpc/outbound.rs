//! The response stream of `Session/Run`, and the flow control that the game's `hello` selects.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{CallCredit, Hello, SidecarMessage, WorkerId};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_stream::Stream;
use tonic::Status;

use super::unbatcher::Unbatcher;
use crate::supervisor::Link;

/// The window of a game that sends no credit, so that only the connection limits a worker.
const DEFAULT_WINDOW_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Outbound {
    pub link: Link,
    /// Notified when the game stops reading the stream.
    pub stream_dropped: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    session: u64,
    /// Otherwise a batch's credit is returned when the connection takes it.
    expects_credit: bool,
    unbatcher: Option<Unbatcher>,
    error: Option<Status>,
}

pub struct OutboundStream(pub Arc<Outbound>);

impl Outbound {
    pub fn configure(&self, session: u64, hello: &Hello) {
        let window_bytes = hello.call_batching.map_or(0, |it| it.window_bytes as usize);
        let mut state = self.state.lock();
        (state.session, state.expects_credit) = (session, window_bytes > 0);
        state.unbatcher = (hello.call_batching.is_none())
            .then(|| Unbatcher::new(self.link.clone(), hello.sends_receipts));
        self.link.reset_windows(match window_bytes {
            0 => DEFAULT_WINDOW_BYTES,
            bytes => bytes,
        });
    }

    pub fn handle_credit(&self, credit: CallCredit) {
        let generation = credit.worker.map_or(0, |worker| worker.generation);
        self.link.add_credit(generation, credit.bytes as usize);
    }

    pub fn handle_receipt(&self, id: &WorkerId) {
        (self.state.lock().unbatcher.iter_mut()).for_each(|it| it.handle_receipt(id));
        self.link.wake_reader();
    }

    /// Call when the game has ended its half of the stream, and so can send no credit or receipt.
    pub fn handle_half_close(&self) {
        let mut state = self.state.lock();
        state.expects_credit = false;
        (state.unbatcher.iter_mut()).for_each(Unbatcher::stop_expecting_receipts);
        self.link.reset_windows(DEFAULT_WINDOW_BYTES);
        self.link.wake_reader();
    }

    /// Ends the stream with `result`, after the queued messages.
    pub fn close(&self, result: Result<(), Status>) {
        self.state.lock().error = result.err();
        self.link.close();
    }
}

impl Stream for OutboundStream {
    type Item = Result<SidecarMessage, Status>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let (link, state) = (&self.0.link, &mut *self.0.state.lock());
        let message = loop {
            if let Some(message) = (state.unbatcher.as_mut()).and_then(|it| it.output.pop_front()) {
                break message;
            }
            let Some(message) = ready!(link.poll_message(context)) else {
                return Poll::Ready(state.error.take().map(Err));
            };
            match &mut state.unbatcher {
                Some(unbatcher) => unbatcher.convert(message),
                None => break message,
            }
        };
        if let Message::CallBatch(batch) = &message
            && let Some(worker) = batch.worker.as_ref().filter(|_| !state.expects_credit)
        {
            link.add_credit(worker.generation, batch.cost_bytes as usize);
        }
        Poll::Ready(Some(Ok(SidecarMessage {
            session: state.session,
            message: Some(message),
        })))
    }
}

impl Drop for OutboundStream {
    fn drop(&mut self) {
        self.0.link.discard();
        self.0.stream_dropped.notify_one();
    }
}
