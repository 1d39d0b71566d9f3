//! Routes each call of a running mod: to the core, to kits, or to the game's `poll`.

use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::Refusal;
use outrigger_proto::contract::Entry;
use outrigger_proto::v1::{self, LogLevel};

use super::state::HostState;
use crate::content::Drawing;
use crate::game::{CallQueue, OpenQueries};
use crate::intake::{CallAction, DecodedCall};
use crate::kit::CheckedCall;
use crate::registry::Request;

/// The cost of the calls that a worker may have sent and the game not yet handled.
pub const WINDOW_BYTES: u32 = 256 << 10;

pub struct CallRouter {
    queue: CallQueue,
    queries: OpenQueries,
}

impl CallRouter {
    pub fn new(queue: CallQueue) -> Self {
        let queries = OpenQueries::default();
        Self { queue, queries }
    }

    /// Applies all the calls of one dispatch, or none if any is invalid.
    pub fn apply_batch(
        &mut self,
        state: &mut HostState,
        on_wire: v1::WorkerId,
        calls: Result<Vec<DecodedCall>, Refusal>,
        cost_bytes: u32,
        save_epoch: u64,
    ) {
        let Some(running) = state.core.mods.find_on_wire(&on_wire) else {
            return;
        };
        let _mod = tracing::debug_span!("mod", id = on_wire.mod_id).entered();
        let _dispatch = tracing::debug_span!("dispatch", cost_bytes).entered();
        running.uncredited_bytes = running.uncredited_bytes.saturating_add(cost_bytes);
        let is_credit_due = running.uncredited_bytes >= WINDOW_BYTES / 2;
        let credit_bytes = is_credit_due.then(|| std::mem::take(&mut running.uncredited_bytes));
        let worker = running.worker.clone();
        let accept = |it: &DecodedCall| {
            running
                .declarations()
                .accept_in_handler(&running.caller, &it.call)
        };
        match calls.and_then(|calls| calls.iter().try_for_each(accept).map(|()| calls)) {
            Ok(calls) => {
                for call in calls {
                    if let Some((request, call)) = self.route_call(state, &worker, save_epoch, call)
                    {
                        send_to_kits(state, request, &call);
                    }
                }
            }
            // The sidecar runs the same checks, so only a faulty one causes this.
            Err(refusal) => log_refusal(state, &worker.mod_id, "a batch of calls", &refusal),
        }
        if let Some(bytes) = credit_bytes {
            let credit = state.core.session.create_credit(on_wire, bytes);
            state
                .kits
                .for_each(|kit| kit.hold(&worker.mod_id, credit.clone()));
            self.queue.hold_credit(&worker.mod_id, credit);
        }
    }

    /// Applies the calls of a worker's `setup`. Each kit receives its own together.
    pub fn apply_setup(
        &mut self,
        state: &mut HostState,
        worker: &v1::WorkerId,
        save_epoch: u64,
        calls: Vec<DecodedCall>,
    ) {
        let kit_calls = calls
            .into_iter()
            .filter_map(|it| self.route_call(state, worker, save_epoch, it));
        let kit_calls: Vec<_> = kit_calls.collect();
        state.kits.for_each(|kit| {
            let calls = kit_calls
                .iter()
                .filter(|(_, it)| kit.handles_call(it.entry()));
            kit.started(&mut state.core, worker, calls.cloned().collect());
        });
    }

    /// Moves queued calls to the game thread's ring.
    pub fn flush(&mut self, state: &mut HostState) {
        if std::mem::take(&mut state.core.dirty.workers) {
            self.queries.close_stale(&state.core.mods);
        }
        self.queue.fill_ring(|request, call| {
            // Checked again, because the player may have revoked it while the call was queued.
            if !check_permission(state, request, call.entry()) {
                return false;
            }
            if call.entry().answer.is_none() {
                return true;
            }
            if state.core.mods.current(&request.worker).is_some() {
                call.request = self.queries.open(request);
            }
            if call.request.is_none() {
                reject_call(
                    state,
                    request,
                    call.entry(),
                    "too many queries wait for the game",
                );
            }
            call.request.is_some()
        });
    }

    /// Sends the game's answer, unless the worker that asked has ended.
    pub fn answer_query(
        &mut self,
        state: &mut HostState,
        number: u64,
        answer: Result<Vec<u8>, String>,
    ) {
        if let Some(request) = self.queries.close(number) {
            state.core.answer(&request, answer);
        }
    }

    /// Returns the call if it is for kits, and otherwise handles it.
    fn route_call(
        &mut self,
        state: &mut HostState,
        worker: &v1::WorkerId,
        save_epoch: u64,
        DecodedCall {
            number,
            call,
            action,
        }: DecodedCall,
    ) -> Option<(Request, CheckedCall)> {
        let request = Request {
            worker: worker.clone(),
            number,
        };
        let entry = call.entry();
        let is_for_core = !matches!(action, CallAction::SendToKits | CallAction::SendToGame(_));
        if !(is_for_core
            || entry.sdk.permission.is_empty()
            || check_permission(state, &request, entry))
        {
            return None;
        }
        let running = state.core.mods.get_running_mut(&worker.mod_id)?;
        let mut result = Ok(());
        match action {
            CallAction::SetValue(update) => {
                state.core.dirty.content = true;
                result = Arc::make_mut(&mut running.content.values).set(update);
            }
            CallAction::Draw(shapes) => {
                state.core.dirty.content = true;
                let drawn_at = Instant::now();
                running.content.drawing =
                    (!shapes.is_empty()).then_some(Drawing { shapes, drawn_at });
            }
            CallAction::Store(write) => {
                result = state.data.write(&running.owner.key, &request, write)
            }
            CallAction::Save(write) => {
                result = state.saves.write(&worker.mod_id, save_epoch, write)
            }
            CallAction::UpdateRule(update) => {
                result = state.gameplay.update_rule(&worker.mod_id, &update)
            }
            CallAction::OfferFile(file) => {
                result = state.core.take_click(worker).map(|_| {
                    state.file_offers.add_offer(&worker.mod_id, file);
                    state.core.state_changed();
                })
            }
            CallAction::SendToKits => return Some((request, call)),
            CallAction::SendToGame(_) if self.queue.is_full(&worker.mod_id) => {
                reject_call(
                    state,
                    &request,
                    entry,
                    "the game is not polling this mod's calls",
                );
            }
            CallAction::SendToGame(call) => self.queue.push(&running.content.mod_id, request, call),
        }
        if let Err(refusal) = result {
            log_refusal(state, &worker.mod_id, entry.name(), &refusal);
        }
        None
    }
}

fn send_to_kits(state: &mut HostState, request: Request, call: &CheckedCall) {
    let has_succeeded = state.kits.for_each(|kit| {
        if kit.handles_call(call.entry()) {
            kit.call(&mut state.core, request.clone(), call);
        }
    });
    if !has_succeeded {
        reject_call(state, &request, call.entry(), "the game's handler panicked");
    }
}

/// Returns whether the player lets the game receive this call. Without the grant, a query is rejected.
fn check_permission(state: &mut HostState, request: &Request, entry: &Entry) -> bool {
    let (mod_id, permission) = (&request.worker.mod_id, &entry.sdk.permission);
    let is_permitted = match state.core.mods.running(mod_id) {
        Some(running) => running.content.is_granted(permission),
        None => {
            let (records, key) = (&state.data.records, state.data.records.key_of(mod_id));
            records.is_granted(key, permission) && records.get(key).is_none_or(|it| !it.disabled)
        }
    };
    if !is_permitted && entry.answer.is_some() {
        let reason = format!("the player has not granted the permission {permission:?}");
        state.core.answer(request, Err(reason));
    }
    is_permitted
}

fn reject_call(state: &mut HostState, request: &Request, entry: &Entry, reason: &str) {
    if entry.answer.is_some() {
        return state.core.answer(request, Err(reason.to_owned()));
    }
    let text = format!("{} is dropped: {reason}", entry.name());
    (state.core.environment()).log(&request.worker.mod_id, LogLevel::Warn, text);
}

pub fn log_refusal(state: &HostState, mod_id: &str, subject: &str, cause: &dyn std::fmt::Display) {
    let text = format!("the game refused {subject}: {cause}");
    state.core.environment().log(mod_id, LogLevel::Error, text);
}
