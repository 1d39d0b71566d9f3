//! Converts `call_batch` to `call` messages, and receipts to credit, for a game whose `hello` has
//! no `call_batching`.

use std::collections::{HashMap, VecDeque};

use outrigger_proto::flow::Load;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{NumberedCall, WorkerCall, WorkerId};

use crate::supervisor::Link;

/// A call requests a receipt when this much was sent since the last one that did.
const RECEIPT_INTERVAL: Load = Load::new(128, 64 << 10);
const MAX_PENDING_RECEIPTS: usize = 2;

pub struct Unbatcher {
    link: Link,
    expects_receipts: bool,
    /// By mod id.
    workers: HashMap<String, WorkerCalls>,
    pub output: VecDeque<Message>,
}

#[derive(Default)]
struct WorkerCalls {
    id: WorkerId,
    /// Each with the credit that sending it returns.
    held: VecDeque<(NumberedCall, usize)>,
    sent_since_request: Load,
    pending_receipts: usize,
}

impl Unbatcher {
    pub fn new(link: Link, expects_receipts: bool) -> Self {
        Self {
            link,
            expects_receipts,
            workers: HashMap::new(),
            output: VecDeque::new(),
        }
    }

    pub fn convert(&mut self, message: Message) {
        // These must not overtake the mod's calls.
        let mod_id = match &message {
            Message::Withdraw(mod_id) | Message::SaveRequest(mod_id) => Some(mod_id),
            Message::SaveBarrierAck(ack) => Some(&ack.mod_id),
            // Such a game may take an answer with no value for the last one.
            Message::HookAnswer(answer) if answer.value.is_none() && !answer.last => return,
            Message::HookHandlers(_) => return,
            Message::LargeCommit(worker) => Some(&worker.mod_id),
            Message::Commit(commit) => commit.worker.as_ref().map(|it| &it.mod_id),
            Message::DeliveryAck(ack) => ack.worker.as_ref().map(|it| &it.mod_id),
            _ => None,
        };
        if let Some(mod_id) = mod_id {
            self.release_calls(mod_id, usize::MAX);
        }
        let Message::CallBatch(batch) = message else {
            return self.output.push_back(message);
        };
        let id = batch.worker.unwrap_or_default();
        let calls = self.workers.entry(id.mod_id.clone()).or_default();
        if calls.id != id {
            *calls = WorkerCalls::default();
            calls.id.clone_from(&id);
        }
        calls.held.extend(batch.calls.into_iter().map(|it| (it, 0)));
        if let Some((_, credit)) = calls.held.back_mut() {
            *credit = batch.cost_bytes as usize;
        }
        self.release_calls(&id.mod_id, MAX_PENDING_RECEIPTS);
    }

    pub fn handle_receipt(&mut self, id: &WorkerId) {
        if let Some(calls) = self.workers.get_mut(&id.mod_id).filter(|it| it.id == *id) {
            calls.pending_receipts = calls.pending_receipts.saturating_sub(1);
            self.release_calls(&id.mod_id, MAX_PENDING_RECEIPTS);
        }
    }

    pub fn stop_expecting_receipts(&mut self) {
        self.expects_receipts = false;
        for mod_id in Vec::from_iter(self.workers.keys().cloned()) {
            self.release_calls(&mod_id, usize::MAX);
        }
    }

    fn release_calls(&mut self, mod_id: &str, max_pending_receipts: usize) {
        let Some(calls) = self.workers.get_mut(mod_id) else {
            return;
        };
        while (!self.expects_receipts || calls.pending_receipts < max_pending_receipts)
            && let Some((call, credit)) = calls.held.pop_front()
        {
            calls.sent_since_request += Load::new(1, prost::Message::encoded_len(&call));
            let wants_receipt =
                self.expects_receipts && calls.sent_since_request.reaches(RECEIPT_INTERVAL);
            if wants_receipt {
                calls.sent_since_request = Load::default();
                calls.pending_receipts += 1;
            }
            if credit > 0 {
                self.link.add_credit(calls.id.generation, credit);
            }
            self.output.push_back(Message::Call(WorkerCall {
                worker: Some(calls.id.clone()),
                call: Some(call),
                wants_receipt,
            }));
        }
    }
}
