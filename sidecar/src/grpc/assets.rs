//! Streams an asset's file for `Session/FetchAsset`.

use std::io::Read;
use std::sync::Arc;

use outrigger_proto::v1::AssetData;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Result, Status};

use crate::mods::ModSource;

const CHUNK_BYTES: usize = 256 << 10;
const MAX_QUEUED_CHUNKS: usize = 2;

/// Reads from the first of `sources` that has `key`, on another thread.
pub fn stream_asset(
    sources: Vec<Arc<ModSource>>,
    key: String,
) -> ReceiverStream<Result<AssetData>> {
    let (sender, receiver) = mpsc::channel(MAX_QUEUED_CHUNKS);
    tokio::task::spawn_blocking(move || {
        let Some(mut file) = sources.iter().find_map(|source| source.open_asset(&key)) else {
            let message =
                format!("no enabled mod has the asset {key:.256}, or its file has changed");
            return drop(sender.blocking_send(Err(Status::not_found(message))));
        };
        loop {
            let mut data = Vec::with_capacity(CHUNK_BYTES);
            let chunk = match file
                .by_ref()
                .take(CHUNK_BYTES as u64)
                .read_to_end(&mut data)
            {
                Ok(0) => return,
                Ok(_) => Ok(AssetData { data }),
                Err(error) => Err(Status::not_found(format!(
                    "cannot read the asset {key}: {error}"
                ))),
            };
            let is_error = chunk.is_err();
            if sender.blocking_send(chunk).is_err() || is_error {
                return;
            }
        }
    });
    ReceiverStream::new(receiver)
}
