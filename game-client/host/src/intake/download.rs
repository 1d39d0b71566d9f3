//! Downloads large commits through `Session/FetchCommit`, so that they never delay the session.

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_proto::limits::SETUP_BYTES;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1::{self, session_client::SessionClient};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;

use super::commit::CommitError;

const MAX_CONCURRENT_DOWNLOADS: usize = 2;

pub struct Downloads {
    /// By mod id.
    active: HashMap<String, DownloadTask>,
    permits: Arc<Semaphore>,
    last_number: u64,
}

struct DownloadTask {
    number: u64,
    task: AbortHandle,
}

pub struct Download {
    pub number: u64,
    chunks: Result<Vec<Vec<u8>>, CommitError>,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Default for Downloads {
    fn default() -> Self {
        Self {
            active: HashMap::new(),
            permits: Arc::new(Semaphore::new(MAX_CONCURRENT_DOWNLOADS)),
            last_number: 0,
        }
    }
}

impl Downloads {
    pub fn start(
        &mut self,
        connection: Connection,
        worker: v1::WorkerId,
        on_finished: impl FnOnce(Download) + Send + 'static,
    ) {
        self.last_number += 1;
        let (number, permits) = (self.last_number, Arc::clone(&self.permits));
        let mod_id = worker.mod_id.clone();
        let task = tokio::spawn(async move {
            let _permit = permits.acquire_owned().await.ok();
            let chunks = fetch_chunks(connection, worker).await;
            on_finished(Download {
                number,
                chunks,
                _permit,
            });
        });
        let task = task.abort_handle();
        self.active.insert(mod_id, DownloadTask { number, task });
    }

    /// Returns false if the download with this `number` was cancelled.
    pub fn finish(&mut self, mod_id: &str, number: u64) -> bool {
        let is_active = self
            .active
            .get(mod_id)
            .is_some_and(|it| it.number == number);
        if is_active {
            self.cancel(mod_id);
        }
        is_active
    }

    pub fn is_active(&self, mod_id: &str) -> bool {
        self.active.contains_key(mod_id)
    }

    pub fn cancel(&mut self, mod_id: &str) {
        self.active.remove(mod_id);
    }

    pub fn retain(&mut self, predicate: impl Fn(&str) -> bool) {
        self.active.retain(|mod_id, _| predicate(mod_id));
    }
}

impl Download {
    pub fn decode(self) -> Result<v1::Commit, CommitError> {
        // Decoding from `Bytes` lets the calls share this one buffer.
        Ok(v1::Commit::decode(Bytes::from(self.chunks?.concat()))?)
    }
}

impl Drop for DownloadTask {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn fetch_chunks(
    connection: Connection,
    worker: v1::WorkerId,
) -> Result<Vec<Vec<u8>>, CommitError> {
    let to_error = |status: tonic::Status| CommitError::Download(status.message().to_owned());
    let response = SessionClient::new(connection).fetch_commit(worker).await;
    let mut stream = response.map_err(to_error)?.into_inner();
    let (mut chunks, mut total_bytes) = (Vec::new(), 0);
    while let Some(chunk) = stream.message().await.map_err(to_error)? {
        total_bytes += chunk.data.len();
        if total_bytes > SETUP_BYTES {
            return Err(CommitError::TooLarge);
        }
        chunks.extend((!chunk.data.is_empty()).then_some(chunk.data));
        tokio::task::consume_budget().await;
    }
    Ok(chunks)
}
