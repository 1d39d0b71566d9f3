//! The game thread's side of the host.

use std::any::Any;
use std::ffi::c_char;
use std::io::Write;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use outrigger_host::{Body, Contract, GameThread, Logger, Polled, Snapshot, Unsent};
use outrigger_proto::schema::Flow;
use outrigger_proto::sdk;
use rtrb::{Consumer, RingBuffer};
use serde_json::json;

use crate::boundary::{Failure, Result};
use crate::joined::{JoinedDeclarations, WholeSnapshot};
use crate::json::{get_json, write_ids, write_joined, write_mod_and_value};
use crate::polled_library::Requests;
use crate::protobuf::encode_polled;
use crate::snapshot::Rendered;

/// Only a longer message makes a poll allocate.
const MESSAGE_BYTES: usize = 256 << 10;
const UNPOLLED_LOG_LINES: usize = 4096;
/// After this many bytes of log lines, `poll` returns NULL once, which ends the game's loop.
const LOG_BYTES_PER_FRAME: usize = 64 << 10;

pub struct Frame {
    game: GameThread,
    contract: Contract,
    /// The last results of `apply_json` and `apply_bytes`.
    applied_json: Vec<u8>,
    applied_bytes: Vec<u8>,
    logs: Option<Consumer<String>>,
    polled_log_bytes: usize,
    library: Requests,
    /// The last polled call or hook result, until its JSON is written.
    polled: Option<Polled>,
    /// The last polled message as JSON, and as protobuf.
    message: Vec<u8>,
    message_bytes: Vec<u8>,
    /// The snapshot of the last outline. The render thread frees it.
    outlined: Arc<Snapshot>,
    whole_snapshot: WholeSnapshot,
    joined_declarations: JoinedDeclarations,
}

impl Frame {
    pub fn new(
        mut game: GameThread,
        contract: Contract,
        logs: Option<Consumer<String>>,
        library: Requests,
    ) -> Self {
        Self {
            outlined: Arc::clone(game.snapshot()),
            game,
            contract,
            applied_json: Vec::with_capacity(MESSAGE_BYTES),
            applied_bytes: Vec::with_capacity(MESSAGE_BYTES),
            logs,
            polled_log_bytes: 0,
            library,
            polled: None,
            message: Vec::with_capacity(MESSAGE_BYTES),
            message_bytes: Vec::with_capacity(MESSAGE_BYTES),
            whole_snapshot: WholeSnapshot::new(),
            joined_declarations: JoinedDeclarations::new(),
        }
    }

    #[inline]
    pub fn emit(&mut self, name: &str, body: Body) -> Result<bool> {
        let result = self.game.emit_named(name, body);
        result
            .map(|()| true)
            .map_err(|error| Failure::from_unsent(name, error))
    }

    pub fn emit_to(&mut self, mod_id: &str, name: &str, body: Body) -> Result<bool> {
        let result = self.game.emit_named_to(mod_id, name, body);
        result
            .map(|()| true)
            .map_err(|error| Failure::from_unsent(name, error))
    }

    pub fn press_key(&mut self, key: &str) -> Result<bool> {
        let result = self.game.press_key(key);
        result
            .map(|()| true)
            .map_err(|error| Failure::from_unsent("the key", error))
    }

    pub fn apply_json(&mut self, name: &str, json: &str) -> Result<*const c_char> {
        let result = self.game.apply_named(name, Body::Json(json));
        let result = result.map_err(|error| Failure::from_unsent(name, error))?;
        let schema = &self.contract.rules().named(name)?.payload;
        self.applied_json.clear();
        serde_json::to_writer(&mut self.applied_json, &schema.json(result, Flow::ToMod))?;
        self.applied_json.push(0);
        Ok(self.applied_json.as_ptr().cast())
    }

    #[inline]
    pub fn apply_bytes(&mut self, name: &str, encoded: &[u8]) -> Result<&[u8]> {
        let result = self.game.apply_named(name, Body::Bytes(encoded));
        let result = result.map_err(|error| Failure::from_unsent(name, error))?;
        self.applied_bytes.clear();
        self.applied_bytes.extend_from_slice(result);
        Ok(&self.applied_bytes)
    }

    pub fn ask(&mut self, name: &str, body: Body, deadline_ms: u32) -> Result<u64> {
        let deadline = Duration::from_millis(deadline_ms.into());
        let result = self.game.ask_named(name, body, deadline);
        result.map_err(|error| Failure::from_unsent(name, error))
    }

    pub fn answer(&mut self, request: u64, body: Body) -> Result<bool> {
        if let Body::Json(json) = body
            && self.library.answer(request, json)?
        {
            return Ok(true);
        }
        match self.game.answer_with(request, body) {
            Ok(()) => Ok(true),
            // The query's argument decides how large its answer is, so this is the mod's error.
            Err(error @ Unsent::TooLarge) => {
                self.refuse(request, &format!("the answer is too large: {error}"))
            }
            Err(error) => Err(Failure::from_unsent("the answer", error)),
        }
    }

    pub fn refuse(&mut self, request: u64, reason: &str) -> Result<bool> {
        if !self.library.refuse(request, reason) {
            let result = self.game.refuse(request, reason);
            result.map_err(|error| Failure::from_unsent("the refusal", error))?;
        }
        Ok(true)
    }

    pub fn end(&mut self) {
        self.game.end_frame();
    }

    pub fn poll(&mut self) -> *const c_char {
        match self.take_next_message() {
            true => self.write_polled_json(),
            false => ptr::null(),
        }
    }

    /// The result is empty for a message that exists only as JSON.
    pub fn poll_bytes(&mut self) -> Option<&[u8]> {
        self.take_next_message().then_some(())?;
        self.message_bytes.clear();
        if let Some(polled) = &self.polled {
            encode_polled(&mut self.message_bytes, polled);
        }
        Some(&self.message_bytes)
    }

    pub fn get_polled_json(&mut self) -> Result<*const c_char> {
        match self.polled.is_none() && self.message.is_empty() {
            true => Err("the last poll returned no message".into()),
            false => Ok(self.write_polled_json()),
        }
    }

    fn write_polled_json(&mut self) -> *const c_char {
        if let Some(polled) = self.polled.take() {
            write_polled(&mut self.message, &polled);
        }
        if self.message.last() != Some(&0) {
            self.message.push(0);
        }
        self.message.as_ptr().cast()
    }

    /// Leaves the next message in `polled` or in `message`. False if there is none.
    fn take_next_message(&mut self) -> bool {
        let message = &mut self.message;
        message.clear();
        self.polled = None;
        if let Some(request) = self.library.next() {
            message.extend(request.as_bytes());
        // Once the log lines have begun, polling the game again would renew its limit for the frame.
        } else if let Some(polled) = (self.polled_log_bytes == 0)
            .then(|| self.game.poll())
            .flatten()
        {
            self.polled = Some(polled);
        } else if self.polled_log_bytes < LOG_BYTES_PER_FRAME
            && let Some(line) = self.logs.as_mut().and_then(|logs| logs.pop().ok())
        {
            self.polled_log_bytes += line.len();
            message.extend(line.as_bytes());
        } else {
            self.polled_log_bytes = 0;
            return false;
        }
        true
    }

    pub fn get_snapshot(&mut self) -> *const c_char {
        self.whole_snapshot
            .update(Rendered::of(self.game.snapshot()))
    }

    pub fn get_outline(&mut self) -> *const c_char {
        self.outlined.clone_from(self.game.snapshot());
        Rendered::of(&self.outlined).get_outline()
    }

    /// Returns the text of a part, which a zero byte follows.
    pub fn get_part(&mut self, number: u64) -> Result<&[u8]> {
        let rendered = Rendered::of(&self.outlined);
        if number == rendered.declarations.joined_number {
            return Ok(self.joined_declarations.update(&rendered.declarations));
        }
        let part = rendered.find_part(number).map(str::as_bytes);
        part.ok_or_else(|| format_args!("the last outline has no part {number}").into())
    }

    pub fn get_part_bytes(&self, number: u64) -> Result<&[u8]> {
        match Rendered::of(&self.outlined).declarations.find_call(number) {
            Some(call) => Ok(call.argument.bytes()),
            None => Err(format_args!("the last outline has no declaration {number}").into()),
        }
    }

    pub fn get_revision(&mut self) -> u64 {
        Rendered::of(self.game.snapshot()).revision
    }

    /// Ends the frame, and returns the texts that the game may still be reading.
    pub fn close(mut self) -> Box<dyn Any + Send> {
        self.end();
        let rendered = Arc::clone(Rendered::of(&self.outlined));
        Box::new((
            (self.message, self.message_bytes),
            (self.applied_json, self.applied_bytes),
            self.whole_snapshot,
            self.joined_declarations,
            rendered,
        ))
    }
}

/// Creates a logger whose lines the game polls. Lines that do not fit its queue are dropped.
pub fn create_polled_logger() -> (Logger, Consumer<String>) {
    let (mut producer, consumer) = RingBuffer::new(UNPOLLED_LOG_LINES);
    let logger = Logger::new(move |line| {
        let level = &sdk::to_json(line)["level"];
        let message = json!({"kind": "log", "mod": line.mod_id, "level": level, "text": line.text});
        let _ = producer.push(message.to_string());
    });
    (logger, consumer)
}

/// Joins texts that the host has written. Names and the ids of running mods need no escapes.
fn write_polled(output: &mut Vec<u8>, polled: &Polled) {
    match polled {
        Polled::Call(call) => {
            let (mod_id, name, argument) = (&call.mod_id, call.name(), get_json(&call.argument));
            let request = call.request.unwrap_or(0);
            let _ = write!(
                output,
                r#"{{"kind":"call","mod":"{mod_id}","name":"{name}","argument":{argument},"request":{request}}}"#
            );
        }
        Polled::Answers(result) => {
            let _ = write!(
                output,
                r#"{{"kind":"answers","ticket":{},"answers":"#,
                result.ticket
            );
            write_joined(output, *b"[]", &result.answers, |output, answer| {
                write_mod_and_value(output, &answer.mod_id, &answer.value);
                output.push(b'}');
            });
            output.extend(br#","missed":"#);
            write_ids(output, &result.missed);
            output.push(b'}');
        }
    }
}
