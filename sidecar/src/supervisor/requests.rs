//! The messages from background tasks to the supervisor.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use outrigger_proto::v1::{Fault, NumberedCall, SaveContents, WorkerId};
use tokio::sync::{mpsc, oneshot};

use super::commit::PreparedCommit;
use crate::worker::{Event, Input, ServiceMessage};

/// Unbounded, since a task sends at most one request between two of its waits.
pub type RequestSender = mpsc::UnboundedSender<Request>;
pub type StorageReply = oneshot::Sender<BTreeMap<String, String>>;
pub type SaveReply = oneshot::Sender<SaveContents>;
/// The task resumes when this is dropped.
pub type ResumeGuard = oneshot::Sender<Infallible>;

pub enum Request {
    /// Ignored if the worker has been dropped since.
    Worker(WorkerId, WorkerRequest),
    /// Sends the content of the mod with this id, after the list that announces its manifest.
    SendContent(String),
    /// The cache and recordings of the mod with this id were deleted.
    FilesRemoved(String, io::Result<()>),
}

pub enum WorkerRequest {
    FetchStorage(StorageReply),
    FetchSave(SaveReply),
    /// The reply is the inputs to run first, ending with `setup`.
    OpenInbox(oneshot::Sender<Vec<Input>>),
    Commit(PreparedCommit, ResumeGuard),
    /// The content and rules that a quarantined mod's `setup` declared.
    CommitContent(Vec<NumberedCall>),
    RouteServiceMessages(Vec<ServiceMessage>),
    Fail(Failure),
}

pub struct Failure {
    pub fault: Box<Fault>,
    /// The retained events that the faulting code depended on.
    pub retained_inputs: Vec<Event>,
    /// The rest of the dispatch in which a handler threw.
    pub unhandled_inputs: Vec<Input>,
    /// The other mod whose request or publication led to the fault.
    pub peer: Option<Arc<str>>,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self {
            fault: fault.into(),
            retained_inputs: Vec::new(),
            unhandled_inputs: Vec::new(),
            peer: None,
        }
    }
}
