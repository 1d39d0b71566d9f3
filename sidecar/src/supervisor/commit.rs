//! Prepares a commit for the session.

use bytes::Bytes;
use outrigger_proto::limits::{INLINE_COMMIT_BYTES, SETUP_BYTES};
use outrigger_proto::v1::{Commit, Fault, FaultKind, NumberedCall, WorkerId};
use prost::Message;

use crate::mods::ModSource;
use crate::worker;

pub enum PreparedCommit {
    Inline(Commit),
    /// Encoded, for `Session/FetchCommit`.
    Large(WorkerId, Bytes),
}

/// Returns a commit of the mod's content files followed by `setup_calls`.
pub fn create_commit(source: &ModSource, id: WorkerId, setup_calls: Vec<NumberedCall>) -> Commit {
    let mut calls = worker::list_content_calls(source);
    calls.extend(setup_calls);
    Commit {
        worker: Some(id),
        calls,
        fingerprint: source.fingerprint.clone(),
        ..Commit::default()
    }
}

impl PreparedCommit {
    /// With no game, nobody would fetch a large commit.
    pub fn new(commit: Commit, source: &ModSource, has_game: bool) -> Result<Self, Fault> {
        match commit.encoded_len() {
            bytes if bytes > SETUP_BYTES => {
                let text = format!("declared {bytes} bytes, over the limit of {SETUP_BYTES}");
                Err(worker::fault(source, FaultKind::Load, text))
            }
            bytes if bytes > INLINE_COMMIT_BYTES && has_game => {
                let encoded = commit.encode_to_vec().into();
                Ok(Self::Large(commit.worker.unwrap_or_default(), encoded))
            }
            _ => Ok(Self::Inline(commit)),
        }
    }
}
