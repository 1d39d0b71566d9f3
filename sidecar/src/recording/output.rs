//! What a mod gives to the game and to other mods, which a replay compares.

use bytes::Bytes;
use outrigger_proto::Envelope;
use outrigger_proto::v1::{HookAnswer, MoreRating, NumberedCall};

use crate::kits;
use crate::worker::{ServiceKind, ServiceMessage};

/// It has no log lines, so that adding a `console.log` is no regression.
#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Output {
    #[prost(message, tag = "1")]
    Call(Envelope),
    #[prost(message, tag = "2")]
    HookAnswer(HookAnswer),
    #[prost(message, tag = "3")]
    JobOutcome(MoreRating),
    #[prost(message, tag = "4")]
    ServiceMessage(ServiceMessage),
}

/// Collects the output of the current dispatch. It copies payloads, since a slice would keep a
/// whole buffer of the worker's pipe alive.
#[derive(Default)]
pub struct OutputCollector {
    /// `None` while it is disabled.
    outputs: Option<Vec<Output>>,
}

impl OutputCollector {
    pub fn new(is_enabled: bool) -> Self {
        let outputs = is_enabled.then(Vec::new);
        Self { outputs }
    }

    pub fn add_calls(&mut self, calls: &[NumberedCall]) {
        let Some(outputs) = &mut self.outputs else {
            return;
        };
        for call in calls.iter().filter_map(|it| it.call.as_ref()) {
            outputs.push(Output::Call(Envelope {
                number: call.number,
                payload: Bytes::copy_from_slice(&call.payload),
            }));
        }
    }

    pub fn add_hook_answer(&mut self, ticket: u64, answer: Option<&[u8]>) {
        self.add_with(|| {
            Output::HookAnswer(HookAnswer {
                ticket,
                value: answer.map(Bytes::copy_from_slice),
                ..HookAnswer::default()
            })
        });
    }

    pub fn add_job_outcome(&mut self, outcome: &kits::Outcome) {
        self.add_with(|| {
            let values = outcome.clone();
            Output::JobOutcome(MoreRating { values })
        });
    }

    pub fn add_service_message(&mut self, message: &ServiceMessage) {
        // It is flow control, and no mod sees it.
        if message.kind() == ServiceKind::Ack {
            return;
        }
        self.add_with(|| {
            Output::ServiceMessage(ServiceMessage {
                json: Bytes::copy_from_slice(&message.json),
                ..message.clone()
            })
        });
    }

    /// Returns the output since the last call, or `None` if it is disabled.
    pub fn take_outputs(&mut self) -> Option<Vec<Output>> {
        self.outputs.as_mut().map(std::mem::take)
    }

    fn add_with(&mut self, create_output: impl FnOnce() -> Output) {
        if let Some(outputs) = &mut self.outputs {
            outputs.push(create_output());
        }
    }
}
