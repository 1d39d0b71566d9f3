//! The frames for which a worker awaits no reply: clock readings, timers and answers to hooks.

use bytes::{Buf, Bytes};
use outrigger_proto::v1::FaultKind;

use super::Guest;
use crate::worker::fault::Cause;
use crate::worker::frames::FromWorker;
use crate::worker::handlers::{Running, Trigger};
use crate::worker::io::{Clock, WorkerIo};
use crate::worker::locations::location_in;
use crate::worker::timers::TimerSpec;
use crate::worker::transaction::Transaction;

impl<Io: WorkerIo> Guest<Io> {
    pub fn handle_notification(
        &mut self,
        kind: FromWorker,
        mut payload: Bytes,
        transaction: &mut Transaction,
    ) -> Result<(), Cause> {
        if kind == FromWorker::Clock && Io::USES_SYSTEM_CLOCK {
            let reading = Clock {
                unix_ms: payload.try_get_f64_le()?,
                elapsed_ms: payload.try_get_f64_le()?.max(self.clock.elapsed_ms),
                repeats: payload.try_get_u32_le()?,
            };
            self.clock = self.io.accept_clock_reading(reading);
            return Ok(());
        }
        let id = payload.try_get_u32_le()?;
        match kind {
            FromWorker::Timer => {
                let spec = TimerSpec {
                    delay_ms: payload.try_get_f64_le()?,
                    repeat: payload.try_get_u8()? != 0,
                    is_game_time: payload.try_get_u8()? != 0,
                };
                self.add_handler(id, Trigger::Timer(spec))
                    .map_err(|error| Cause::protocol(format!("set a bad timer: {error}")))?;
                self.charge_rate(1, 0)
            }
            FromWorker::Unregister => {
                if self.handlers.unregister(id) {
                    self.publish_subscriptions();
                }
                self.charge_rate(1, 0)
            }
            FromWorker::Origin => {
                let location = location_in(&String::from_utf8_lossy(&payload), &self.source);
                if let Some(timer) = self.running.handler().filter(|it| it.id == id) {
                    timer.set_location(location.unwrap_or_default());
                }
                // The timer's dispatch already counts as a call.
                self.charge_rate(0, payload.len())
            }
            FromWorker::Answer | FromWorker::JsonAnswer => {
                let is_json = kind == FromWorker::JsonAnswer;
                let frame_bytes = payload.len();
                let expanded_bytes = self.answer_hook(id, payload, is_json, transaction)?;
                // The game decides how often to ask, so only the size counts.
                self.charge_rate(0, frame_bytes.max(expanded_bytes))
            }
            _ => Err(Cause::protocol("sent a reading of a scripted clock")),
        }
    }

    /// Returns the answer's expanded size. Empty JSON means no answer.
    fn answer_hook(
        &mut self,
        id: u32,
        value: Bytes,
        is_json: bool,
        transaction: &mut Transaction,
    ) -> Result<usize, Cause> {
        let Some(pending) = self.hooks.remove(id) else {
            return Ok(0);
        };
        let has_answer = !(is_json && value.is_empty());
        let answer = has_answer.then(|| pending.validate_answer(value, is_json));
        let answer = answer.transpose().map_err(|error| {
            self.running = Running::Handler(pending.handler.clone());
            Cause::new(FaultKind::Throw, format!("gave a bad answer: {error}"))
        })?;
        let (encoded, expanded_bytes) = answer.unzip();
        transaction.add_hook_answer(pending.hook.ticket, encoded);
        Ok(expanded_bytes.unwrap_or(0))
    }
}
