//! The I/O of a worker in a running sidecar: the system clock, and the game if one is attached.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{CallBatch, HookHandlers, LogLevel, NumberedCall, TraceKind, WorkerId};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;

use super::hook_invocation::HookInvocation;
use super::inbox::Inbox;
use super::session::Session;
use super::worker_trace::{trace_calls, trace_input};
use crate::kits;
use crate::recording::{RecordingBuffer, Step};
use crate::worker::{
    Clock, DispatchSummary, Input, ServiceMessage, Subscriptions, Worker, WorkerIo,
};

pub struct LiveIo {
    session: Arc<Session>,
    id: WorkerId,
    inbox: Arc<Inbox>,
    pub started_at: Instant,
    /// Each with the number of its call.
    request_permits: Vec<(u32, OwnedSemaphorePermit)>,
    /// A batch was sent since the window was last seen open.
    may_be_blocked: bool,
    /// The numbers of the hooks that the mod answers.
    hooks: Vec<u32>,
    has_changed_hooks: bool,
    /// Zero if the mod has not read its save.
    pub save_epoch: u64,
    pub pending_hooks: VecDeque<Arc<HookInvocation>>,
    pub job_outcome: Option<kits::Outcome>,
    /// Held until the dispatch ends or, in `setup`, until the commit.
    pub service_messages: Vec<ServiceMessage>,
    pub recording: RecordingBuffer,
}

impl LiveIo {
    pub fn new(
        session: Arc<Session>,
        id: WorkerId,
        inbox: Arc<Inbox>,
        recording: RecordingBuffer,
    ) -> Self {
        Self {
            session,
            id,
            inbox,
            started_at: Instant::now(),
            request_permits: Vec::new(),
            may_be_blocked: false,
            hooks: Vec::new(),
            has_changed_hooks: false,
            save_epoch: 0,
            pending_hooks: VecDeque::new(),
            job_outcome: None,
            service_messages: Vec::new(),
            recording,
        }
    }

    pub fn get_elapsed_ms(&self) -> f64 {
        self.started_at.elapsed().as_secs_f64() * 1000.0
    }

    /// Returns the numbers of the hooks that the mod answers, and treats them as sent.
    pub fn take_hooks(&mut self) -> Vec<u32> {
        self.has_changed_hooks = false;
        self.hooks.clone()
    }

    /// Call after each dispatch, so that many changes in one make one message.
    pub fn send_changed_hooks(&mut self) {
        if self.has_changed_hooks {
            let (worker, hooks) = (Some(self.id.clone()), self.take_hooks());
            (self.session).send(Message::HookHandlers(HookHandlers { worker, hooks }));
        }
    }

    fn take_pending_hook(&mut self, ticket: u64) -> Option<Arc<HookInvocation>> {
        let index = (self.pending_hooks.iter()).rposition(|it| it.ticket == ticket)?;
        self.pending_hooks.remove(index)
    }

    /// Answers the calls that expect an answer, while no game is attached.
    pub fn answer_without_game(&self, calls: &[NumberedCall]) {
        let session = &self.session;
        let waiting =
            (session.fake_game.lock()).answer_calls(&session.contract, calls, &self.inbox);
        for name in waiting {
            let text = format!("no game is attached, so the query {name} waits for Mods/Answer");
            session.log(&self.id.mod_id, LogLevel::Warn, text);
        }
    }

    /// Adds `calls` to the recording and to the trace.
    pub fn observe_calls(&mut self, calls: &[NumberedCall]) {
        self.recording.outputs.add_calls(calls);
        if self.is_traced() {
            trace_calls(&self.session, &self.id.mod_id, calls);
        }
    }

    /// Adds `input` to the recording and to the trace, before `worker` runs it.
    pub fn observe_input(worker: &mut Worker<Self>, input: &Input) {
        let io = worker.io();
        io.recording.add_input(input);
        if io.is_traced() {
            let (session, id, inbox) = (io.session.clone(), io.id.clone(), io.inbox.clone());
            trace_input(&session, &id.mod_id, &inbox, worker, input);
        }
    }
}

impl WorkerIo for LiveIo {
    const USES_SYSTEM_CLOCK: bool = true;

    fn read_clock(&mut self) -> Clock {
        let unix_time = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let clock = Clock {
            unix_ms: unix_time.as_secs_f64() * 1000.0,
            elapsed_ms: self.get_elapsed_ms(),
            repeats: 0,
        };
        self.recording.add_step(Step::Clock(clock));
        clock
    }

    /// A time in the future would refill the mod's rate limits.
    fn accept_clock_reading(&mut self, mut reading: Clock) -> Clock {
        reading.elapsed_ms = reading.elapsed_ms.min(self.get_elapsed_ms());
        self.recording.add_step(Step::Clock(reading));
        reading
    }

    fn acquire_request_permit(&mut self, call_number: u32) -> bool {
        let permit = self.session.try_acquire_request_permit(call_number);
        let is_acquired = permit.is_some();
        (self.request_permits).extend(permit.map(|permit| (call_number, permit)));
        self.recording.add_step(Step::Permit(is_acquired));
        is_acquired
    }

    fn release_request_permit(&mut self, call_number: u32) {
        if let Some(index) = (self.request_permits.iter()).position(|it| it.0 == call_number) {
            drop(self.request_permits.swap_remove(index));
        }
    }

    fn read_history(&mut self, event_number: u32) -> Vec<u8> {
        let queued_count = self.inbox.count_queued_events(event_number);
        let history = self.session.history.lock().read(queued_count);
        self.recording.add_step(Step::History(history.clone()));
        history
    }

    fn set_subscriptions(&mut self, subscriptions: Subscriptions) {
        self.has_changed_hooks |= self.hooks != subscriptions.hooks;
        self.hooks.clone_from(&subscriptions.hooks);
        self.inbox.set_subscriptions(subscriptions);
    }

    async fn wait_for_window(&mut self) -> Option<Duration> {
        let link = self.session.link.as_ref()?;
        if !std::mem::take(&mut self.may_be_blocked) || link.is_window_open(self.id.generation) {
            return None;
        }
        let started_at = Instant::now();
        link.wait_for_window(self.id.generation).await;
        Some(started_at.elapsed())
    }

    fn send_calls(&mut self, calls: Vec<NumberedCall>, cost_bytes: usize) {
        self.observe_calls(&calls);
        if !self.session.has_game() {
            let (contract, mod_id) = (&self.session.contract, &self.id.mod_id);
            (self.session.fake_game.lock()).update_gameplay(contract, mod_id, &calls);
            return self.answer_without_game(&calls);
        }
        self.may_be_blocked = true;
        self.session.send(Message::CallBatch(CallBatch {
            worker: Some(self.id.clone()),
            calls,
            save_epoch: self.save_epoch,
            cost_bytes: u32::try_from(cost_bytes).unwrap_or(u32::MAX),
        }));
    }

    fn answer_hook(&mut self, ticket: u64, answer: Option<Bytes>) {
        self.recording
            .outputs
            .add_hook_answer(ticket, answer.as_deref());
        let Some(invocation) = self.take_pending_hook(ticket) else {
            return;
        };
        if self.is_traced()
            && let Some(entry) = self.session.contract.hooks().at(invocation.hook_number)
        {
            let (kind, outcome) = (TraceKind::HookAnswer, Ok(answer.as_deref()));
            (self.session.tracer).add_message(kind, &self.id.mod_id, entry, ticket, outcome);
        }
        invocation.send_answer(self.id.clone(), answer);
    }

    fn abandon_hook(&mut self, ticket: u64) {
        self.take_pending_hook(ticket);
    }

    fn send_service_message(&mut self, message: ServiceMessage) {
        self.recording.outputs.add_service_message(&message);
        self.service_messages.push(message);
    }

    fn finish_job(&mut self, outcome: kits::Outcome) {
        self.recording.outputs.add_job_outcome(&outcome);
        self.job_outcome = Some(outcome);
    }

    fn is_traced(&self) -> bool {
        self.session.tracer.is_active()
    }

    fn trace_dispatch(&mut self, summary: &DispatchSummary) {
        self.session.tracer.add_dispatch(&self.id.mod_id, summary);
    }

    fn log(&mut self, level: LogLevel, text: String) {
        self.session.log(&self.id.mod_id, level, text);
    }
}
