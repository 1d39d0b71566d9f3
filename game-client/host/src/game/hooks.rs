//! The hooks that the game has asked, until each has its one result.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::contract::Entry;
use outrigger_proto::{Envelope, v1};
use rtrb::{Consumer, Producer, RingBuffer};
use tokio::task::AbortHandle;

use crate::deferred_drop::{DeferredDrop, PendingDrops};
use crate::mailbox::Mailbox;
use crate::message::{HookAnswer, HookAnswers, Payload, PayloadFormats};
use crate::registry::ModRegistry;

/// Hooks whose results the game has not polled. The ring has a slot for each.
pub const MAX_OPEN_HOOKS: usize = 4096;

pub struct Hooks {
    /// By ticket.
    invocations: HashMap<u64, HookInvocation>,
    /// The tickets whose results are due.
    finished: Vec<u64>,
    results: Producer<Arc<HookAnswers>>,
    sent_results: DeferredDrop,
    mailbox: Mailbox<Self>,
}

struct HookInvocation {
    entry: Arc<Entry>,
    formats: PayloadFormats,
    deadline: Instant,
    timer: AbortHandle,
    /// By mod id. `None` if the mod chose not to answer.
    answers: HashMap<String, Option<Payload>>,
    /// The mods that could answer when it was asked.
    asked_mods: Vec<Arc<str>>,
    /// Workers of a later generation were still starting then.
    last_generation: u64,
    /// The hook's argument, until there is a session to send it to.
    unsent: Option<Envelope>,
    /// The answers that have arrived and are being decoded.
    decoding_count: usize,
    has_all_answers: bool,
}

impl Hooks {
    pub fn new(
        mailbox: Mailbox<Self>,
        pending_drops: &PendingDrops,
    ) -> (Self, Consumer<Arc<HookAnswers>>) {
        let (results, consumer) = RingBuffer::new(MAX_OPEN_HOOKS);
        let hooks = Self {
            invocations: HashMap::new(),
            finished: Vec::new(),
            results,
            sent_results: DeferredDrop::new(pending_drops),
            mailbox,
        };
        (hooks, consumer)
    }

    pub fn open(
        &mut self,
        ticket: u64,
        entry: &Arc<Entry>,
        deadline: Instant,
        formats: PayloadFormats,
        hook: Envelope,
        mods: &ModRegistry,
    ) {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let invocation = HookInvocation {
            entry: Arc::clone(entry),
            formats,
            deadline,
            timer: self
                .mailbox
                .after(timeout, move |hooks| hooks.finish(ticket)),
            answers: HashMap::new(),
            asked_mods: (mods.in_load_order().filter(|it| it.can_answer(entry)))
                .map(|it| Arc::clone(&it.content.mod_id))
                .collect(),
            last_generation: mods.get_last_generation(),
            unsent: Some(hook),
            decoding_count: 0,
            has_all_answers: false,
        };
        self.invocations.insert(ticket, invocation);
    }

    /// Returns the request for the sidecar, once, unless the deadline has passed.
    pub fn take_request(&mut self, ticket: u64) -> Option<v1::HookRequest> {
        let invocation = self.invocations.get_mut(&ticket)?;
        let timeout = invocation.deadline.checked_duration_since(Instant::now())?;
        Some(v1::HookRequest {
            ticket,
            hook: Some(invocation.unsent.take()?),
            deadline_ms: timeout.as_micros().div_ceil(1000) as u32,
        })
    }

    /// Returns the requests of the hooks that were asked while the sidecar was starting.
    pub fn take_unsent_requests(&mut self) -> Vec<v1::HookRequest> {
        let mut tickets: Vec<_> = self.invocations.keys().copied().collect();
        tickets.sort_unstable();
        tickets
            .into_iter()
            .filter_map(|it| self.take_request(it))
            .collect()
    }

    /// Notes that an answer has arrived before the deadline, and returns how to decode it. The
    /// result then waits for [`add_answer`](Self::add_answer), or for the deadline.
    pub fn expect_answer(&mut self, ticket: u64) -> Option<(Arc<Entry>, PayloadFormats)> {
        let invocation = self.invocations.get_mut(&ticket);
        let invocation = invocation.filter(|it| Instant::now() <= it.deadline)?;
        invocation.decoding_count += 1;
        Some((Arc::clone(&invocation.entry), invocation.formats))
    }

    /// Stores a mod's first answer, which is `None` if it chose not to answer. `answer` itself is
    /// `None` if the host rejected it.
    pub fn add_answer(&mut self, ticket: u64, answer: Option<(String, Option<Payload>)>) {
        if let Some(invocation) = self.invocations.get_mut(&ticket) {
            if let Some((mod_id, value)) = answer {
                invocation.answers.entry(mod_id).or_insert(value);
            }
            invocation.decoding_count -= 1;
            self.finished
                .extend(invocation.is_complete().then_some(ticket));
        }
    }

    /// Notes that no further answer will arrive.
    pub fn close_answers(&mut self, ticket: u64) {
        if let Some(invocation) = self.invocations.get_mut(&ticket) {
            invocation.has_all_answers = true;
            self.finished
                .extend(invocation.is_complete().then_some(ticket));
        }
    }

    pub fn finish(&mut self, ticket: u64) {
        self.finished.push(ticket);
    }

    pub fn finish_all(&mut self) {
        self.finished.extend(self.invocations.keys());
        self.finished.sort_unstable();
    }

    /// Moves the results that are due to the ring, with their answers in load order.
    pub fn send_results(&mut self, mods: &ModRegistry) {
        if !self.finished.is_empty() {
            self.sent_results.collect();
        }
        for ticket in self.finished.drain(..) {
            let Some(mut invocation) = self.invocations.remove(&ticket) else {
                continue;
            };
            invocation.timer.abort();
            let (mut answers, mut missed) = (Vec::new(), Vec::new());
            for info in mods.listed() {
                match invocation.answers.remove_entry(&info.id) {
                    Some((mod_id, value)) => {
                        answers.extend(value.map(|value| HookAnswer { mod_id, value }))
                    }
                    None if invocation.could_answer(info, mods) => missed.push(info.id.clone()),
                    None => {}
                }
            }
            let result = Arc::new(HookAnswers {
                ticket,
                answers,
                missed,
            });
            let _ = self.results.push(Arc::clone(&result));
            self.sent_results.push(result);
        }
    }
}

impl HookInvocation {
    fn could_answer(&self, info: &v1::ModInfo, mods: &ModRegistry) -> bool {
        let was_starting = match mods.running(&info.id) {
            Some(it) => it.worker.generation > self.last_generation && it.can_answer(&self.entry),
            // The list can show a mod as running while its commit is being checked.
            None => {
                info.state() == v1::ModState::Starting
                    || (info.state() == v1::ModState::Running && info.pid != 0)
            }
        };
        was_starting || self.asked_mods.iter().any(|id| **id == info.id)
    }

    fn is_complete(&self) -> bool {
        self.has_all_answers && self.decoding_count == 0
    }
}
