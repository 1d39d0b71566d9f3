//! Streams to a page over a WebSocket. A browser allows a host only six HTTP connections, which
//! a few pages with event streams would use up; it allows hundreds of WebSockets.

use std::pin::pin;

use axum::extract::WebSocketUpgrade;
use axum::extract::ws::Message;
use axum::response::Response;
use tokio_stream::{Stream, StreamExt};

/// Far above the key edges that a page sends at once.
const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// Sends each item of `outgoing`, and passes each message of the page to `on_message`. Both are
/// dropped when the page disconnects.
pub fn serve_stream(
    upgrade: WebSocketUpgrade,
    outgoing: impl Stream<Item = String> + Send + 'static,
    mut on_message: impl FnMut(&str) + Send + 'static,
) -> Response {
    let upgrade = upgrade
        .read_buffer_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async move |mut socket| {
        let mut outgoing = pin!(outgoing);
        loop {
            tokio::select! {
                received = socket.recv() => match received {
                    Some(Ok(Message::Text(text))) => on_message(&text),
                    Some(Ok(_)) => {}
                    Some(Err(_)) | None => return,
                },
                Some(text) = outgoing.next() => if socket.send(text.into()).await.is_err() {
                    return;
                },
            }
        }
    })
}
