//! The game thread's handle.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::{ArcSwap, Cache};
use outrigger_proto::Contract;
use outrigger_proto::rule::Evaluator;
use outrigger_proto::schema::Flow;
use prost::Message;
use rtrb::Consumer;

use super::queries::PolledQueries;
use super::ring::{Attachment, FrameMetadata, MessageKind, PLACEHOLDER_NUMBER, RingWriter};
use super::sender::{Body, MAX_NAME_BYTES, MESSAGE_BYTES, Sender, Unsent};
use super::sender::{encode_envelope, encode_message, read_body};
use crate::deferred_drop::PendingDrops;
use crate::gameplay::RuleOwner;
use crate::message::{Decoded, Decoder, HookAnswers, ModCall, Polled};
use crate::os::Doorbell;
use crate::snapshot::Snapshot;

/// After calls that cost this much, `poll` returns `None` once, which ends the game's loop.
const POLLED_BYTES_PER_FRAME: usize = 1 << 20;
/// Normalizing a message needs capacity for its input, its merged parts and its output. Pages that
/// are never written use no memory.
const SCRATCH_BYTES: usize = 4 * MESSAGE_BYTES;
/// A longer reason is truncated. It may quote a mod's argument, so its length is no error.
const REASON_BYTES: usize = 8192;

/// The game thread's interface to mods. No method takes a lock, allocates, frees or waits,
/// whatever the sidecar is doing.
///
/// Events, hooks and answers reach mods in the order that they are sent, after
/// [`end_frame`](Self::end_frame).
pub struct GameThread {
    contract: Contract,
    sender: Sender,
    /// Holds the encoding of one prost message at a time.
    encode_buffer: Box<[u8]>,
    /// Holds one message that was read from JSON or normalized.
    scratch: Vec<u8>,
    evaluator: Evaluator,
    /// Holds the result of applying rules.
    rule_output: Vec<u8>,
    inbound: Inbound,
    /// The cost of the calls polled since `poll` last returned `None`.
    polled_bytes: usize,
    snapshot: Cache<Arc<ArcSwap<Snapshot>>, Arc<Snapshot>>,
    doorbell: Arc<Doorbell>,
    queries: PolledQueries,
    _pending_drops: PendingDrops,
}

/// The rings from the bridge.
pub struct Inbound {
    pub calls: Consumer<Arc<ModCall>>,
    pub answers: Consumer<Arc<HookAnswers>>,
}

impl GameThread {
    pub(crate) fn new(
        contract: Contract,
        ring: RingWriter,
        inbound: Inbound,
        snapshot: Arc<ArcSwap<Snapshot>>,
        doorbell: Arc<Doorbell>,
        pending_drops: PendingDrops,
    ) -> Self {
        Self {
            sender: Sender::new(&contract, ring),
            contract,
            encode_buffer: vec![0; MESSAGE_BYTES].into(),
            scratch: Vec::with_capacity(SCRATCH_BYTES),
            evaluator: Evaluator::new(),
            rule_output: Vec::with_capacity(2 * MESSAGE_BYTES),
            inbound,
            polled_bytes: 0,
            snapshot: Cache::new(snapshot),
            doorbell,
            queries: PolledQueries::default(),
            _pending_drops: pending_drops,
        }
    }

    /// Emits the event that the game's `Events` message holds.
    #[inline]
    pub fn emit(&mut self, event: &impl Message) -> Result<(), Unsent> {
        let (number, payload) = encode_envelope(&mut self.encode_buffer, event)?;
        self.sender.check_and_emit(number, payload, None)
    }

    /// Emits an event by its name.
    pub fn emit_named(&mut self, name: &str, body: Body) -> Result<(), Unsent> {
        let entry = self.contract.events().named(name)?;
        let payload = read_body(&mut self.scratch, &entry.payload, body)?;
        self.sender.emit(entry.number, payload)
    }

    /// Emits an event by its name, with an attachment for the [`Kit`](crate::kit::Kit) that
    /// handles it. Hold a clone of `attachment`, or this thread may have to free it.
    pub fn emit_with(
        &mut self,
        name: &str,
        payload: &impl Message,
        attachment: Attachment,
    ) -> Result<(), Unsent> {
        let number = self.contract.events().get(name).map_or(0, |it| it.number);
        let payload = encode_message(&mut self.encode_buffer, payload)?;
        self.sender
            .check_and_emit(number, payload, Some(attachment))
    }

    /// As [`emit`](Self::emit), to one mod. It does nothing if that mod is not running.
    pub fn emit_to(&mut self, mod_id: &str, event: &impl Message) -> Result<(), Unsent> {
        let (number, payload) = encode_envelope(&mut self.encode_buffer, event)?;
        match self.contract.events().at(number) {
            Some(entry) if entry.payload.is_valid(payload, Flow::ToMod) => {
                self.sender.emit_to(mod_id, entry, payload)
            }
            _ => Err(self
                .sender
                .report_invalid(MessageKind::Event, number, payload)),
        }
    }

    /// As [`emit_to`](Self::emit_to), by the event's name.
    pub fn emit_named_to(&mut self, mod_id: &str, name: &str, body: Body) -> Result<(), Unsent> {
        let entry = self.contract.events().named(name)?;
        let payload = read_body(&mut self.scratch, &entry.payload, body)?;
        self.sender.emit_to(mod_id, entry, payload)
    }

    /// Forwards a key press. Only the mod that binds `key` receives it, as `input.pressed`.
    pub fn press_key(&mut self, key: &str) -> Result<(), Unsent> {
        match key.len() {
            ..=MAX_NAME_BYTES => {
                self.sender
                    .push(PLACEHOLDER_NUMBER, key.as_bytes(), FrameMetadata::KeyPress)
            }
            _ => Err(Unsent::TooLarge),
        }
    }

    /// Applies mods' rules, in load order, to the message that the game's `Rules` message holds.
    /// Only its `writable` fields change. It allocates only if a rule lengthens a string.
    #[inline]
    pub fn apply(&mut self, rule: &mut impl Message) -> Result<(), Unsent> {
        let (number, payload) = encode_envelope(&mut self.encode_buffer, rule)?;
        let entry = self.contract.rules().at(number);
        if !entry.is_some_and(|it| it.payload.is_valid(payload, Flow::ToMod)) {
            return Err(self
                .sender
                .report_invalid(MessageKind::Rule, number, payload));
        }
        let on_skipped = |owner: &RuleOwner| report_skipped(&mut self.sender, number, owner);
        let rules = &self.snapshot.load().rule_table;
        if let Some(applied) = rules.apply(&mut self.evaluator, number, payload, on_skipped) {
            (applied.merge_into(rule, number, &mut self.rule_output)).or(Err(Unsent::Invalid))?;
        }
        Ok(())
    }

    /// As [`apply`](Self::apply), by the rule's name. Returns the whole message as protobuf.
    #[inline]
    pub fn apply_named(&mut self, name: &str, body: Body) -> Result<&[u8], Unsent> {
        let entry = self.contract.rules().named(name)?;
        let payload = read_body(&mut self.scratch, &entry.payload, body)?;
        let on_skipped = |owner: &RuleOwner| report_skipped(&mut self.sender, entry.number, owner);
        let rules = &self.snapshot.load().rule_table;
        self.rule_output.clear();
        match rules.apply(&mut self.evaluator, entry.number, payload, on_skipped) {
            Some(applied) => applied.write_message(&mut self.rule_output),
            None => self.rule_output.extend_from_slice(payload),
        }
        Ok(&self.rule_output)
    }

    /// Asks mods the hook that the game's `Hooks` message holds, and returns a ticket.
    /// A later [`poll`](Self::poll) returns its one result, with each answer as an `A`,
    /// once every mod has answered or the deadline has passed: a minute at most.
    pub fn ask<A: Message + Default + 'static>(
        &mut self,
        hook: &impl Message,
        deadline: Duration,
    ) -> Result<u64, Unsent> {
        let decoder: Decoder = |it| Some(Box::new(A::decode(it.payload.clone()).ok()?) as Decoded);
        let (number, payload) = encode_envelope(&mut self.encode_buffer, hook)?;
        let entry = self.contract.hooks().at(number);
        if !entry.is_some_and(|it| it.payload.is_valid(payload, Flow::ToMod)) {
            return Err(self
                .sender
                .report_invalid(MessageKind::Hook, number, payload));
        }
        self.sender.ask(number, payload, deadline, Some(decoder))
    }

    /// As [`ask`](Self::ask), by the hook's name.
    pub fn ask_named(&mut self, name: &str, body: Body, deadline: Duration) -> Result<u64, Unsent> {
        let entry = self.contract.hooks().named(name)?;
        let payload = read_body(&mut self.scratch, &entry.payload, body)?;
        self.sender.ask(entry.number, payload, deadline, None)
    }

    /// Returns the next result of a hook, call or query. After 1 MiB of calls it returns `None`
    /// once, so a loop that polls until then does a bounded amount of work.
    pub fn poll(&mut self) -> Option<Polled> {
        if let Ok(answers) = self.inbound.answers.pop() {
            self.sender.close_hook();
            return Some(Polled::Answers(answers));
        }
        let has_budget = self.polled_bytes < POLLED_BYTES_PER_FRAME;
        let Some(call) = has_budget.then(|| self.inbound.calls.pop().ok()).flatten() else {
            self.polled_bytes = 0;
            return None;
        };
        self.polled_bytes += call.argument.get_cost();
        self.queries.insert(&call);
        self.sender.ring.needs_wake = true;
        Some(Polled::Call(call))
    }

    /// Answers a query, in the frame that polled it or later. If its mod has stopped since, the
    /// answer is discarded. After an error the query still waits.
    pub fn answer(&mut self, request: u64, answer: &impl Message) -> Result<(), Unsent> {
        if let Some((number, schema)) = self.queries.find(request, &self.contract)? {
            let payload = encode_message(&mut self.encode_buffer, answer)?;
            if !schema.is_valid(payload, Flow::ToMod) {
                return Err(self
                    .sender
                    .report_invalid(MessageKind::Answer, number, payload));
            }
            self.sender
                .push(number, payload, FrameMetadata::Answer(request))?;
            self.queries.close(request);
        }
        Ok(())
    }

    /// As [`answer`](Self::answer), without the prost type.
    pub fn answer_with(&mut self, request: u64, body: Body) -> Result<(), Unsent> {
        if let Some((number, schema)) = self.queries.find(request, &self.contract)? {
            let payload = read_body(&mut self.scratch, schema, body)?;
            self.sender
                .push(number, payload, FrameMetadata::Answer(request))?;
            self.queries.close(request);
        }
        Ok(())
    }

    /// Rejects a query's promise with the first 8 KiB of `reason`.
    pub fn refuse(&mut self, request: u64, reason: &str) -> Result<(), Unsent> {
        if let Some((number, _)) = self.queries.find(request, &self.contract)? {
            let reason = &reason.as_bytes()[..reason.floor_char_boundary(REASON_BYTES)];
            self.sender
                .push(number, reason, FrameMetadata::Rejection(request))?;
            self.queries.close(request);
        }
        Ok(())
    }

    /// Sends this frame's messages, with one system call that cannot block. It does nothing in a
    /// frame that sent and polled nothing.
    pub fn end_frame(&mut self) {
        self.sender.ring.end_frame();
        if std::mem::take(&mut self.sender.ring.needs_wake) {
            self.doorbell.ring();
        }
    }

    /// Returns what to draw now. Clone the `Arc` to hold it across other calls. The first new
    /// snapshot that a thread reads may allocate a few bytes, once.
    #[inline]
    pub fn snapshot(&mut self) -> &Arc<Snapshot> {
        self.snapshot.load()
    }
}

#[cold]
fn report_skipped(sender: &mut Sender, number: u32, owner: &RuleOwner) {
    let _ = sender.push(
        number,
        owner.mod_id.as_bytes(),
        FrameMetadata::RuleSkipped(owner.index),
    );
}

impl fmt::Debug for GameThread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameThread").finish_non_exhaustive()
    }
}
