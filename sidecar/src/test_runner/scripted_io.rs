//! Worker I/O that returns values from a script, and captures the mod's output.

use std::collections::VecDeque;
use std::io::{self, Write};

use bytes::Bytes;
use outrigger_proto::v1::{LogLevel, LogLine, NumberedCall};

use crate::kits;
use crate::recording::OutputCollector;
use crate::worker::{Clock, EventHistory, ServiceKind, ServiceMessage, WorkerIo};

/// Each read past the script moves the clock by this, so that a loop that waits for it ends.
const UNSCRIPTED_READ_MS: f64 = 0.1;

pub struct ScriptedIo {
    pub clock: Clock,
    pub script: Script,
    pub history: EventHistory,
    pub calls: Vec<NumberedCall>,
    pub logs: Vec<String>,
    /// What the mod has answered to hooks, by ticket.
    pub hook_answers: Vec<(u64, Option<Bytes>)>,
    pub outcome: Option<kits::Outcome>,
    pub service_messages: Vec<ServiceMessage>,
    /// For a replay to compare.
    pub outputs: OutputCollector,
    /// Print the log under this mod's id, and keep neither it nor the calls.
    printed_as: Option<String>,
    /// Drop the log, and keep the calls whatever `printed_as` is.
    pub is_muted: bool,
}

/// The values for one dispatch, in order.
#[derive(Default)]
pub struct Script {
    pub clocks: VecDeque<Clock>,
    pub permits: VecDeque<bool>,
    pub history: Option<Vec<u8>>,
}

impl ScriptedIo {
    pub fn with_captured_output(unix_ms: f64) -> Self {
        Self {
            clock: Clock {
                unix_ms,
                ..Clock::default()
            },
            script: Script::default(),
            history: EventHistory::default(),
            calls: Vec::new(),
            logs: Vec::new(),
            hook_answers: Vec::new(),
            outcome: None,
            service_messages: Vec::new(),
            outputs: OutputCollector::default(),
            printed_as: None,
            is_muted: false,
        }
    }

    pub fn with_printed_log(mod_id: &str) -> Self {
        Self {
            printed_as: Some(mod_id.to_owned()),
            ..Self::with_captured_output(outrigger_proto::unix_ms() as f64)
        }
    }

    pub fn count_sent_requests(&self) -> usize {
        let messages = self.service_messages.iter();
        messages
            .filter(|it| it.kind() == ServiceKind::Request)
            .count()
    }

    /// Moves both clocks, but never back.
    pub fn advance_clock(&mut self, elapsed_ms: f64) {
        let step_ms = (elapsed_ms - self.clock.elapsed_ms).max(0.0);
        self.clock.repeats = 0;
        self.clock.unix_ms += step_ms;
        self.clock.elapsed_ms += step_ms;
    }
}

impl WorkerIo for ScriptedIo {
    const USES_SYSTEM_CLOCK: bool = false;

    fn read_clock(&mut self) -> Clock {
        match self.script.clocks.pop_front() {
            Some(clock) => self.clock = clock,
            // A test's clock moves only when the test says so.
            None if self.printed_as.is_none() => {}
            None => self.advance_clock(self.clock.elapsed_ms + UNSCRIPTED_READ_MS),
        }
        self.clock
    }

    fn acquire_request_permit(&mut self, _: u32) -> bool {
        self.script.permits.pop_front().unwrap_or(true)
    }

    fn read_history(&mut self, _: u32) -> Vec<u8> {
        let scripted = self.script.history.take();
        scripted.unwrap_or_else(|| self.history.read(0))
    }

    fn send_calls(&mut self, calls: Vec<NumberedCall>, _cost_bytes: usize) {
        self.outputs.add_calls(&calls);
        if self.printed_as.is_none() || self.is_muted {
            self.calls.extend(calls);
        }
    }

    fn answer_hook(&mut self, ticket: u64, answer: Option<Bytes>) {
        self.outputs.add_hook_answer(ticket, answer.as_deref());
        if self.printed_as.is_none() {
            self.hook_answers.push((ticket, answer));
        }
    }

    fn send_service_message(&mut self, message: ServiceMessage) {
        self.outputs.add_service_message(&message);
        if self.printed_as.is_none() || message.kind() == ServiceKind::Request {
            self.service_messages.push(message);
        }
    }

    fn finish_job(&mut self, outcome: kits::Outcome) {
        self.outputs.add_job_outcome(&outcome);
        self.outcome = Some(outcome);
    }

    fn log(&mut self, level: LogLevel, text: String) {
        match &self.printed_as {
            _ if self.is_muted => {}
            Some(mod_id) => drop(writeln!(
                io::stdout(),
                "{}",
                LogLine::new(mod_id, level, text)
            )),
            None => self.logs.push(text),
        }
    }
}
