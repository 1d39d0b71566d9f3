//! One run of the host, from entering the scene tree to leaving it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use godot::prelude::*;
use outrigger_host::{
    Body, Builder, Contract, GameThread, HookAnswers, Host, Logger, ModCall, Polled, Snapshot,
    Unsent,
};
use outrigger_proto::Refusal;
use outrigger_proto::contract::Entry;
use outrigger_proto::os::run_on_isolated_thread;
use outrigger_proto::v1::LogLine;

use crate::assets::{Assets, Loader};
use crate::codec::{Access, Codec};
use crate::control::{ControlCalls, Request};
use crate::error::{Error, Result};
use crate::request::Completion;

/// Further lines are dropped while this many wait for a frame.
const QUEUED_LOG_LINES: usize = 4096;

/// Empty once the host has stopped. A later start has a new one, so an old `OutriggerCall` cannot
/// answer a new query.
#[derive(Clone, Default)]
pub struct SharedSession(Rc<RefCell<Option<Session>>>);

pub struct Session {
    host: Host,
    game: GameThread,
    pub contract: Contract,
    codec: Codec,
    /// Holds one encoded message at a time.
    buffer: Vec<u8>,
    /// By ticket.
    hooks: HashMap<u64, (Arc<Entry>, Completion)>,
    control: ControlCalls,
    pub assets: Assets,
    pub logs: mpsc::Receiver<LogLine>,
    /// The queries that have been reported as unanswered.
    pub unanswered_names: HashSet<String>,
    /// Calls [`SharedSession::end_frame`].
    flush: Variant,
    is_flush_scheduled: bool,
}

/// A polled message, converted for a script.
pub enum Message {
    Call(Arc<ModCall>, Variant),
    Answers {
        hook: Arc<Entry>,
        completion: Completion,
        answers: Variant,
        missed: Vec<String>,
    },
}

impl SharedSession {
    pub fn new(session: Session) -> Self {
        Self(Rc::new(RefCell::new(Some(session))))
    }

    pub fn is_running(&self) -> bool {
        self.0.borrow().is_some()
    }

    /// `work` must not run a script.
    #[inline]
    pub fn run<T>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        work(self.0.borrow_mut().as_mut().ok_or(Error::NotRunning)?)
    }

    /// As [`run`](Self::run), for a step that has no result once the host has stopped.
    pub fn poll<T>(&self, work: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
        work(self.0.borrow_mut().as_mut()?)
    }

    pub fn end_frame(&self) {
        if let Some(session) = &mut *self.0.borrow_mut() {
            session.is_flush_scheduled = false;
            session.game.end_frame();
        }
    }

    pub fn take(&self) -> Option<Session> {
        self.0.take()
    }
}

impl Session {
    pub fn start(builder: Builder, flush: &Callable) -> Result<Self> {
        let (log_sender, logs) = mpsc::sync_channel(QUEUED_LOG_LINES);
        let started = run_on_isolated_thread(|| -> Result<_> {
            let logger = Logger::new(move |line| drop(log_sender.try_send(line.clone())));
            let (host, game) = builder.logger(logger).start()?;
            Ok((Loader::start(host.control().clone())?, host, game))
        });
        let (loader, host, game) = started.map_err(Error::Thread)??;
        Ok(Self {
            contract: host.control().contract().clone(),
            control: ControlCalls::new(host.get_local_client()),
            assets: Assets::new(loader),
            host,
            game,
            codec: Codec::default(),
            buffer: Vec::new(),
            hooks: HashMap::new(),
            logs,
            unanswered_names: HashSet::new(),
            flush: flush.to_variant(),
            is_flush_scheduled: false,
        })
    }

    /// Stops the sidecar, has every pending request complete in the next frame, and returns the
    /// remaining log lines.
    pub fn stop(mut self) -> Vec<LogLine> {
        self.game.end_frame();
        let mut results = self.control.stop(&mut self.codec);
        drop((self.game, self.host));
        results.extend(self.assets.stop());
        for (completion, result) in results {
            completion.complete_later(&result, "");
        }
        // A game that is quitting has no next frame, and so reports no error.
        for (hook, completion) in self.hooks.into_values() {
            let error = format!(
                "OutriggerHost.ask({:?}): the host left the scene tree while the hook was pending, so it has no answers",
                hook.name()
            );
            completion.complete_later(&VarArray::new().to_variant(), &error);
        }
        self.logs.try_iter().collect()
    }

    pub fn emit(&mut self, mod_id: Option<&str>, name: &str, payload: &Variant) -> Result<()> {
        let schema = &self.contract.events().named(name)?.payload;
        self.codec.encode(schema, payload, &mut self.buffer)?;
        self.schedule_flush();
        let body = Body::Bytes(&self.buffer);
        Ok(match mod_id {
            Some(mod_id) => self.game.emit_named_to(mod_id, name, body),
            None => self.game.emit_named(name, body),
        }?)
    }

    pub fn press_key(&mut self, key: &str) -> Result<()> {
        self.schedule_flush();
        Ok(self.game.press_key(key)?)
    }

    pub fn ask(&mut self, name: &str, argument: &Variant, timeout: Duration) -> Result<Signal> {
        let hook = Arc::clone(self.contract.hooks().named(name)?);
        self.codec
            .encode(&hook.payload, argument, &mut self.buffer)?;
        let ticket = self
            .game
            .ask_named(name, Body::Bytes(&self.buffer), timeout)?;
        self.schedule_flush();
        let completion = Completion::new();
        let signal = completion.get_signal();
        self.hooks.insert(ticket, (hook, completion));
        Ok(signal)
    }

    pub fn apply(&mut self, name: &str, message: &Variant) -> Result<Variant> {
        let schema = &self.contract.rules().named(name)?.payload;
        self.codec.encode(schema, message, &mut self.buffer)?;
        let result = self.game.apply_named(name, Body::Bytes(&self.buffer))?;
        Ok(self.codec.decode(schema, result, Access::Mutable))
    }

    pub fn apply_in_place(&mut self, name: &str, message: &mut Variant) -> Result<()> {
        let rule = self.contract.rules().named(name)?;
        let dictionary = message.try_to::<AnyDictionary>();
        if !dictionary.is_ok_and(|it| !it.is_read_only()) {
            return Err(
                Refusal::new("message", "must be a Dictionary that is not read-only").into(),
            );
        }
        self.codec
            .encode(&rule.payload, message, &mut self.buffer)?;
        let result = self.game.apply_named(name, Body::Bytes(&self.buffer))?;
        self.codec
            .write_changes(rule, [&self.buffer, result], message);
        Ok(())
    }

    /// An answer that is too large refuses the query.
    pub fn answer(&mut self, request: u64, call: &ModCall, value: &Variant) -> Result<()> {
        let schema = call.entry().answer.as_ref().ok_or(Unsent::UnknownRequest)?;
        self.codec.encode(schema, value, &mut self.buffer)?;
        self.schedule_flush();
        let result = self.game.answer_with(request, Body::Bytes(&self.buffer));
        if let Err(error @ Unsent::TooLarge) = &result {
            self.refuse(request, &format!("the answer is too large: {error}"))?;
        }
        Ok(result?)
    }

    pub fn refuse(&mut self, request: u64, reason: &str) -> Result<()> {
        self.schedule_flush();
        Ok(self.game.refuse(request, reason)?)
    }

    pub fn start_call(&mut self, method: &str, request: Request) -> Result<Signal> {
        // A save must include the events that were emitted before it.
        self.game.end_frame();
        self.control.start_call(&mut self.codec, method, request)
    }

    pub fn get_snapshot(&mut self) -> &Arc<Snapshot> {
        self.game.snapshot()
    }

    /// Returns the finished control calls and assets.
    pub fn take_results(&mut self) -> Vec<(Completion, Variant)> {
        let mut results = self.control.take_results(&mut self.codec);
        results.extend(self.assets.take_results());
        results
    }

    pub fn poll_message(&mut self) -> Option<Message> {
        match self.game.poll()? {
            Polled::Call(call) => {
                let (schema, encoded) = (&call.entry().payload, call.argument.bytes());
                let argument = self.codec.decode(schema, encoded, Access::Mutable);
                Some(Message::Call(call, argument))
            }
            Polled::Answers(result) => self.convert_answers(&result),
        }
    }

    fn convert_answers(&mut self, result: &HookAnswers) -> Option<Message> {
        let (hook, completion) = self.hooks.remove(&result.ticket)?;
        let schema = hook.answer.as_ref()?;
        let answers = result.answers.iter().map(|answer| {
            let value = self
                .codec
                .decode(schema, answer.value.bytes(), Access::Mutable);
            vdict! { "mod" => answer.mod_id.as_str(), "value" => &value }.to_variant()
        });
        Some(Message::Answers {
            answers: Access::Mutable.create_array(answers),
            missed: result.missed.clone(),
            hook,
            completion,
        })
    }

    /// Godot runs deferred calls after each phase of a frame, so messages leave before it draws.
    fn schedule_flush(&mut self) {
        if !std::mem::replace(&mut self.is_flush_scheduled, true) {
            self.flush.call("call_deferred", &[]);
        }
    }
}
