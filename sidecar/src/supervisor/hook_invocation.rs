//! One invocation of a hook.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{HookAnswer, HookRequest, WorkerId};

use super::link::Link;

/// Shared by the pending workers and by their queued answers. Dropping the last `Arc` sends
/// `HookAnswer { last: true }`, which therefore follows every answer.
pub struct HookInvocation {
    link: Link,
    pub ticket: u64,
    /// The hook's number in the contract.
    pub hook_number: u32,
    deadline: Instant,
}

impl HookInvocation {
    pub fn new(link: Link, request: &HookRequest) -> Arc<Self> {
        let deadline = Instant::now() + Duration::from_millis(request.deadline_ms.into());
        Arc::new(Self {
            link,
            ticket: request.ticket,
            hook_number: request.hook.as_ref().map_or(0, |hook| hook.number),
            deadline,
        })
    }

    pub fn is_expired(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// `value` is `None` if the handler chose not to answer.
    pub fn send_answer(self: &Arc<Self>, worker: WorkerId, value: Option<Bytes>) {
        let answer = HookAnswer {
            ticket: self.ticket,
            worker: Some(worker),
            value,
            last: false,
        };
        (self.link).send_with_guard(Message::HookAnswer(answer), Some(self.clone()));
    }
}

impl Drop for HookInvocation {
    fn drop(&mut self) {
        self.link.send(Message::HookAnswer(HookAnswer {
            ticket: self.ticket,
            last: true,
            ..HookAnswer::default()
        }));
    }
}
