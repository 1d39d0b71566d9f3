//! One worker's task: boot, load, `setup`, commit, then one dispatch per input until a fault.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use outrigger_proto::check::ModStorage;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{
    Commit, DeliveryAck, Fault, FaultKind, LogLevel, SaveContents, WorkerId,
};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::{sleep, sleep_until};
use tracing::Instrument;

use super::commit::{PreparedCommit, create_commit};
use super::inbox::{Inbox, QueuedInput, Scope};
use super::live_io::LiveIo;
use super::mod_cache::{CachedData, ModCache};
use super::requests::{Failure, Request, RequestSender, SaveReply, StorageReply, WorkerRequest};
use super::session::Session;
use crate::kits;
use crate::mods::ModSource;
use crate::os::Usage;
use crate::recording::{RecordingBuffer, RunRecording};
use crate::worker::{
    self, BatchBuilder, Cost, Engine, Input, ModData, Worker, WorkerIo, to_duration,
};

const MAX_QUEUED_JOBS: usize = 8;

/// The outcome is `None` if the mod has no function for the job.
pub type QueuedJob = (kits::Job, oneshot::Sender<Option<kits::Outcome>>);

pub struct TaskConfig {
    pub id: WorkerId,
    pub source: Arc<ModSource>,
    pub engine: Arc<Engine>,
    pub cache: Arc<ModCache>,
    pub session: Arc<Session>,
    pub requests: RequestSender,
    pub run_recording: Option<RunRecording>,
    pub mode: LaunchMode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaunchMode {
    Start,
    /// After a fault, with this delay.
    Restart(Duration),
    /// Runs `setup` only to learn the content and rules of a quarantined mod.
    ContentOnly,
}

/// Dropping it kills the worker.
pub struct WorkerHandle {
    pub generation: u64,
    pub source: Arc<ModSource>,
    pub mode: LaunchMode,
    pub inbox: Arc<Inbox>,
    pub jobs: mpsc::Sender<QueuedJob>,
    pub storage_reply: Option<StorageReply>,
    pub save_reply: Option<SaveReply>,
    /// Set once the engine has started.
    pub process: Arc<OnceLock<ProcessInfo>>,
    task: AbortHandle,
}

pub struct ProcessInfo {
    pub usage: Usage,
    pub cost: Cost,
    pub sandboxes: Vec<&'static str>,
}

/// Where a dispatch's input comes from.
enum InputSource {
    Timer,
    Inbox,
    Mailbox,
    Job(kits::Job),
}

struct Task {
    config: TaskConfig,
    inbox: Arc<Inbox>,
    process: Arc<OnceLock<ProcessInfo>>,
    jobs: mpsc::Receiver<QueuedJob>,
    /// See [`Failure::unhandled_inputs`].
    unhandled_inputs: Vec<Input>,
}

impl WorkerHandle {
    pub fn spawn(config: TaskConfig) -> Self {
        let WorkerId { mod_id, generation } = config.id.clone();
        let (job_sender, jobs) = mpsc::channel(MAX_QUEUED_JOBS);
        let mut task = Task {
            config,
            inbox: Arc::default(),
            process: Arc::default(),
            jobs,
            unhandled_inputs: Vec::new(),
        };
        Self {
            generation,
            source: task.config.source.clone(),
            mode: task.config.mode,
            inbox: task.inbox.clone(),
            jobs: job_sender,
            storage_reply: None,
            save_reply: None,
            process: task.process.clone(),
            task: {
                let run = async move {
                    let Err(failure) = task.run().await;
                    let TaskConfig { session, id, .. } = &task.config;
                    session.tracer.add_fault(&id.mod_id, &failure.fault);
                    task.send_request(WorkerRequest::Fail(failure));
                };
                let span = tracing::info_span!(parent: None, "mod", id = mod_id, generation);
                tokio::spawn(run.instrument(span)).abort_handle()
            },
        }
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Task {
    async fn run(&mut self) -> Result<Infallible, Failure> {
        let config = &self.config;
        let (source, session) = (&config.source, &config.session);
        if let LaunchMode::Restart(delay) = config.mode
            && !delay.is_zero()
        {
            sleep(delay).await;
        }
        let (contract, budgets) = (session.contract.clone(), session.budgets);
        let whole_run = config.run_recording.clone();
        let recording = RecordingBuffer::new(source.clone(), contract, budgets, whole_run);
        let (id, inbox) = (config.id.clone(), self.inbox.clone());
        let io = LiveIo::new(session.clone(), id, inbox, recording);
        let mut worker = Worker::boot(&config.engine, source.clone(), &budgets, io).await?;
        let _ = self.process.set(ProcessInfo {
            usage: worker.usage(),
            cost: worker.cost(),
            sandboxes: worker.walls().to_vec(),
        });
        let load = Input::Load {
            seed: [(); 4].map(|()| getrandom::u32().unwrap_or_default() as i32),
            language: Some(session.retained.lock().get_language().into()),
        };
        // The save's seed replaces the random one, so it comes first.
        let save_input = match source.uses_save() {
            true => self.load_save(&mut *config.cache.lock().await).await,
            false => None,
        };
        // A fault while loading needs no recording, since every start reproduces it.
        for input in save_input.into_iter().chain([load]) {
            dispatch(&mut worker, &input, &mut ModData::default()).await?;
        }
        let Err(mut fault) = match self.run_setup(&mut worker).await {
            Ok(()) => self.run_handlers(&mut worker).await,
            Err(fault) => Err(fault),
        };
        match worker.io().recording.save_fault(&fault).await {
            Ok(path) => fault.recording = path.display().to_string(),
            Err(error) => {
                let text = format!("cannot save a recording of its fault: {error}");
                worker.io().log(LogLevel::Warn, text);
            }
        }
        Err(Failure {
            peer: worker.find_responsible_peer(&fault),
            fault: fault.into(),
            retained_inputs: worker.list_retained_inputs(),
            unhandled_inputs: std::mem::take(&mut self.unhandled_inputs),
        })
    }

    /// Makes sure that `cache` has the current game's save, and returns the input that describes it.
    async fn load_save(&self, cache: &mut CachedData) -> Option<Input> {
        let epoch = self.config.session.get_save_epoch();
        if cache.save_info.as_ref().is_none_or(|it| it.epoch != epoch) {
            cache.set_save(match epoch {
                0 => SaveContents {
                    // JavaScript holds 53 bits exactly.
                    seed: getrandom::u64().unwrap_or_default() >> 11,
                    ..SaveContents::default()
                },
                _ => self.await_request(WorkerRequest::FetchSave).await?,
            });
        }
        cache.create_save_input()
    }

    async fn run_setup(&self, worker: &mut Worker<LiveIo>) -> Result<(), Fault> {
        let (source, session) = (&self.config.source, &self.config.session);
        let mut cache = self.config.cache.lock().await;
        if !cache.has_storage {
            let values = self.await_request(WorkerRequest::FetchStorage).await;
            cache.data.storage = ModStorage::new(values.unwrap_or_default());
            cache.has_storage = true;
        }
        let mut inputs = Vec::new();
        if source.uses_save() {
            // Again, since the old version may have written to it while this one loaded.
            inputs.extend(self.load_save(&mut cache).await);
            worker.io().save_epoch = cache.save_info.as_ref().map_or(0, |it| it.epoch);
        }
        // The writes of `setup` take effect only if it commits.
        let mut staged = cache.data.clone();
        worker.io().recording.data = staged.clone();
        inputs.extend((self.await_request(WorkerRequest::OpenInbox).await).unwrap_or_default());
        for input in inputs {
            dispatch(worker, &input, &mut staged).await?;
        }

        let mut calls = worker.take_setup_calls();
        if self.config.mode == LaunchMode::ContentOnly {
            calls.retain(|call| worker::is_content_call(&session.contract, call));
            self.send_request(WorkerRequest::CommitContent(calls));
            // The supervisor now drops this task.
            return std::future::pending().await;
        }
        let has_game = session.has_game();
        if !has_game {
            worker.io().answer_without_game(&calls);
        }
        let commit = Commit {
            hooks: worker.io().take_hooks(),
            save_epoch: worker.io().save_epoch,
            ..create_commit(source, self.config.id.clone(), calls)
        };
        worker.io().observe_calls(&commit.calls);
        worker.io().recording.flush_outputs();
        let commit = PreparedCommit::new(commit, source, has_game)?;
        (self.await_request(|guard| WorkerRequest::Commit(commit, guard))).await;
        cache.data = staged;
        if let Some(info) = cache.save_info.as_mut().filter(|_| source.uses_save()) {
            info.owner_version = Some(source.manifest.version.to_string().into());
        }
        worker.io().recording.pin_steps();
        self.send_service_messages(worker);
        Ok(())
    }

    async fn run_handlers(&mut self, worker: &mut Worker<LiveIo>) -> Result<Infallible, Fault> {
        let mailbox = self.config.session.get_mailbox(&self.config.id.mod_id);
        let (mut last_was_timer, mut prefers_mailbox) = (false, false);
        loop {
            let due_at =
                (worker.next_timer_ms()).map(|ms| worker.io().started_at + to_duration(ms));
            let wait_for_timer =
                || async move { sleep_until(due_at.expect("the branch needs a timer")).await };
            let mut job_reply = None;
            // Timers, events and other mods' messages alternate, so that none starves. Jobs go last.
            let source = tokio::select! {
                biased;
                () = wait_for_timer(), if due_at.is_some() && !last_was_timer => InputSource::Timer,
                () = mailbox.wait_for_message(), if prefers_mailbox => InputSource::Mailbox,
                () = self.inbox.wait_for_input() => InputSource::Inbox,
                () = mailbox.wait_for_message(), if !prefers_mailbox => InputSource::Mailbox,
                () = wait_for_timer(), if due_at.is_some() && last_was_timer => InputSource::Timer,
                Some((job, reply)) = self.jobs.recv() => {
                    job_reply = Some(reply);
                    InputSource::Job(job)
                }
                cause = worker.watch_idle() => return Err(worker.attribute_failure(cause).await),
            };
            last_was_timer = matches!(source, InputSource::Timer);
            let is_inbox = matches!(source, InputSource::Inbox);
            prefers_mailbox = is_inbox || (prefers_mailbox && last_was_timer);
            self.inbox.mark_busy();
            if is_inbox && self.inbox.has_backlog() {
                // The game caused the backlog, so the call rate paces the mod instead of stopping it.
                let elapsed_ms = worker.io().get_elapsed_ms();
                if let Some(delay) = worker.get_backlog_delay(elapsed_ms) {
                    sleep(delay).await;
                }
            }
            let shared_cache = self.config.cache.clone();
            let mut cache = shared_cache.lock().await;
            // Only now, so that a new version that got the lock first finds the input still queued.
            let next = match source {
                InputSource::Timer => Ok(Some(Input::Timer.into())),
                InputSource::Job(job) => Ok(Some(Input::Job(job).into())),
                InputSource::Inbox => self.inbox.pop(),
                InputSource::Mailbox => {
                    let message = mailbox.pop(self.config.id.generation, Instant::now());
                    Ok(message.map(|it| Input::Service(it.into()).into()))
                }
            };
            let next = next.map_err(|overflow| {
                worker::fault(
                    &self.config.source,
                    FaultKind::Backlog,
                    overflow.to_string(),
                )
            })?;
            if let Some(next) = next {
                (self.handle_input(worker, next, &mut cache.data)).await?;
            }
            for (peer, cpu_ms, call_count) in worker.take_peer_usage() {
                mailbox.charge(&peer, cpu_ms, call_count, Instant::now());
            }
            if let Some(reply) = job_reply {
                let _ = reply.send(worker.io().job_outcome.take());
            }
        }
    }

    async fn handle_input(
        &mut self,
        worker: &mut Worker<LiveIo>,
        QueuedInput { input, scope, .. }: QueuedInput,
        data: &mut ModData,
    ) -> Result<(), Fault> {
        let (mut ack_number, is_for_mod) = (None, matches!(scope, Scope::Mod));
        match scope {
            Scope::Hook(invocation) if invocation.is_expired() => return Ok(()),
            Scope::Hook(invocation) => worker.io().pending_hooks.push_back(invocation),
            Scope::AckedDelivery(number) => ack_number = Some(number),
            Scope::Mod | Scope::Worker | Scope::Barrier { .. } => {}
        }
        let result = dispatch(worker, &input, data).await;
        worker.io().send_changed_hooks();
        self.send_service_messages(worker);
        if let (Err(_), Input::Events(batch), true) = (&result, &input, is_for_mod) {
            let handled_count = batch.len().saturating_sub(worker.count_unhandled_events());
            let mut builder = BatchBuilder::default();
            for event in batch.iter().skip(handled_count.max(1)) {
                builder.push(&event.entry, &event.payload);
            }
            self.unhandled_inputs = builder
                .take_batches()
                .into_iter()
                .map(Input::Events)
                .collect();
        }
        // An event that caused a fault would cause it again, but a killed worker did not cause it.
        let was_killed = (result.as_ref()).is_err_and(|fault| fault.kind() == FaultKind::Exit);
        if let Some(ack_number) = ack_number.filter(|_| !was_killed) {
            let worker = Some(self.config.id.clone());
            let ack = DeliveryAck { worker, ack_number };
            self.config.session.send(Message::DeliveryAck(ack));
        }
        result
    }

    fn send_service_messages(&self, worker: &mut Worker<LiveIo>) {
        let messages = std::mem::take(&mut worker.io().service_messages);
        if !messages.is_empty() {
            self.send_request(WorkerRequest::RouteServiceMessages(messages));
        }
    }

    fn send_request(&self, request: WorkerRequest) {
        let id = self.config.id.clone();
        let _ = self.config.requests.send(Request::Worker(id, request));
    }

    /// Returns the reply, or `None` once the supervisor drops the sender.
    async fn await_request<T>(
        &self,
        create_request: impl FnOnce(oneshot::Sender<T>) -> WorkerRequest,
    ) -> Option<T> {
        let (sender, receiver) = oneshot::channel();
        self.send_request(create_request(sender));
        receiver.await.ok()
    }
}

async fn dispatch(
    worker: &mut Worker<LiveIo>,
    input: &Input,
    data: &mut ModData,
) -> Result<(), Fault> {
    LiveIo::observe_input(worker, input);
    worker.run(input, data).await?;
    worker.io().recording.flush_outputs();
    Ok(())
}
