//! Everything outside a worker that its dispatches read or affect.

use std::time::Duration;

use bytes::Bytes;
use outrigger_proto::v1::{LogLevel, NumberedCall};

use super::handlers::Subscriptions;
use super::service_message::ServiceMessage;
use super::summary::DispatchSummary;
use crate::kits;

/// The time as a mod sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    pub unix_ms: f64,
    /// Monotonic time since the worker started.
    pub elapsed_ms: f64,
    /// How many of the mod's next reads return this time too.
    pub repeats: u32,
}

/// The default methods suit an implementation with no game.
pub trait WorkerIo {
    /// Whether the worker may read the system clock itself during a dispatch, and report it.
    const USES_SYSTEM_CLOCK: bool;

    /// Called at the start of each dispatch, and whenever the mod requests the time.
    fn read_clock(&mut self) -> Clock;

    /// Takes a reading that the worker reports, and returns it clamped to what is plausible.
    fn accept_clock_reading(&mut self, reading: Clock) -> Clock {
        reading
    }

    /// Tries to take one of the permits that all mods share for pending calls of this number.
    fn acquire_request_permit(&mut self, call_number: u32) -> bool;

    fn release_request_permit(&mut self, _call_number: u32) {}

    /// Returns the envelopes of the event's history, up to the end of the current dispatch.
    fn read_history(&mut self, event_number: u32) -> Vec<u8>;

    fn set_subscriptions(&mut self, _subscriptions: Subscriptions) {}

    /// Waits until the flow-control window is open. Returns the duration if it had to wait.
    async fn wait_for_window(&mut self) -> Option<Duration> {
        None
    }

    /// Sends the committed calls of handlers as one batch.
    fn send_calls(&mut self, calls: Vec<NumberedCall>, cost_bytes: usize);

    /// Sends the mod's validated answer to a hook. `None` means that it chose not to answer.
    fn answer_hook(&mut self, ticket: u64, answer: Option<Bytes>);

    /// Reports that the hook was evicted before the mod answered it.
    fn abandon_hook(&mut self, _ticket: u64) {}

    /// Sends a validated request, reply or publication to other mods.
    fn send_service_message(&mut self, message: ServiceMessage);

    /// Reports the result of the current dispatch's job.
    fn finish_job(&mut self, outcome: kits::Outcome);

    /// Whether [`trace_dispatch`](Self::trace_dispatch) is to be called.
    fn is_traced(&self) -> bool {
        false
    }

    fn trace_dispatch(&mut self, _summary: &DispatchSummary) {}

    fn log(&mut self, level: LogLevel, text: String);
}
