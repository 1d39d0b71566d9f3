//! Routes the sidecar's messages through the intake, and applies them once they are checked.

use std::sync::Arc;

use outrigger_proto::v1::game_message::Message as Outgoing;
use outrigger_proto::v1::sidecar_message::Message as Incoming;
use outrigger_proto::v1::{self, LogLevel};

use super::calls::log_refusal;
use super::{Bridge, player};
use crate::background::CpuAccount;
use crate::gameplay::ModGameplay;
use crate::intake::{CheckedCommit, CommitContext, ModMessage};
use crate::registry::truncate_string;

impl Bridge {
    /// Handles a message from the sidecar, none of which is trusted.
    pub fn receive(&mut self, message: v1::SidecarMessage) {
        let is_current = self.state.core.session.record_activity(message.session);
        let message = message.message.filter(|_| is_current);
        if let Some(message) = message.and_then(|it| self.route_incoming(it)) {
            self.apply(message);
        }
    }

    /// Returns a mod's message if it can be applied at once.
    fn route_incoming(&mut self, message: Incoming) -> Option<ModMessage> {
        let Self {
            state,
            intake,
            hooks,
            ..
        } = self;
        let get_context = |worker: &v1::WorkerId| {
            let (caller, language) = (
                state.get_caller(&worker.mod_id)?,
                &state.core.settings().language,
            );
            Some(CommitContext {
                caller,
                language: language.clone(),
            })
        };
        match message {
            Incoming::CallBatch(batch) => return intake.receive_calls(batch),
            // Protocol 1 lets a sidecar ignore `call_batching`.
            Incoming::Call(v1::WorkerCall { worker, call, .. }) => {
                let calls = call.into_iter().collect();
                return intake.receive_calls(v1::CallBatch {
                    worker,
                    calls,
                    ..Default::default()
                });
            }
            Incoming::HookAnswer(v1::HookAnswer {
                ticket,
                worker,
                value,
                last,
            }) => {
                let worker = worker.filter(|it| intake.has_committed(&it.mod_id));
                let message = worker.and_then(|worker| {
                    let hook = hooks.expect_answer(ticket)?;
                    let Some(value) = value else {
                        let mod_id = worker.mod_id.clone();
                        return intake.receive_in_order(
                            &worker.mod_id,
                            ModMessage::HookDeclined { mod_id, ticket },
                        );
                    };
                    intake.receive_answer(worker, ticket, hook, value)
                });
                if last {
                    hooks.close_answers(ticket);
                }
                return message;
            }
            Incoming::Commit(mut commit) => {
                let worker = commit.worker.take()?;
                let context = get_context(&worker)?;
                intake.receive_commit(worker, commit, context);
            }
            Incoming::LargeCommit(worker) => {
                let context = get_context(&worker)?;
                intake.download_commit(worker, state.core.session.connection()?, context);
            }
            Incoming::Withdraw(id) => {
                return intake.receive_in_order(&id.clone(), ModMessage::Withdraw(id));
            }
            Incoming::StorageRequest(id) => {
                return intake.receive_in_order(&id.clone(), ModMessage::StorageRequest(id));
            }
            Incoming::DataRemoved(id) => {
                return intake.receive_in_order(&id.clone(), ModMessage::DataRemoved(id));
            }
            Incoming::DeliveryAck(ack) => {
                let mod_id = ack.worker.as_ref()?.mod_id.clone();
                return intake.receive_in_order(&mod_id, ModMessage::DeliveryAck(ack));
            }
            Incoming::SaveRequest(id) => {
                return intake.receive_in_order(&id.clone(), ModMessage::SaveRequest(id));
            }
            Incoming::SaveBarrierAck(ack) => {
                return intake
                    .receive_in_order(&ack.mod_id.clone(), ModMessage::SaveBarrierAck(ack));
            }
            Incoming::HookHandlers(v1::HookHandlers { worker, hooks }) => {
                let worker = worker?;
                return intake.receive_in_order(
                    &worker.mod_id.clone(),
                    ModMessage::HookHandlers(worker, hooks),
                );
            }
            Incoming::Log(mut line) => {
                truncate_string(&mut line.mod_id, 64);
                (state.core.environment()).log(&line.mod_id, line.level(), line.text.as_str());
            }
            Incoming::Mods(list) => {
                let status = &mut state.core.session.status;
                status.set_state(v1::SidecarState::Running);
                status.pid = list.sidecar_pid;
                state.receive_list(list);
                intake.retain_mods(|id| state.core.mods.get(id).is_some());
            }
            Incoming::SetEnabled(v1::SetEnabledRequest { mod_id, enabled }) => {
                let update = v1::ModUpdate {
                    mod_id,
                    enabled: Some(enabled),
                    ..Default::default()
                };
                if let Err(error) = player::update_mod(state, update) {
                    (state.core.environment()).log("", LogLevel::Warn, error.to_string());
                }
            }
            Incoming::Pong(number) => state.core.session.record_pong(number),
            _ => {}
        }
        None
    }

    pub(super) fn apply(&mut self, message: ModMessage) {
        let state = &mut self.state;
        match message {
            ModMessage::Calls {
                worker,
                calls,
                cost_bytes,
                save_epoch,
            } => {
                self.calls
                    .apply_batch(state, worker, calls, cost_bytes, save_epoch);
            }
            ModMessage::HookAnswer {
                worker,
                ticket,
                entry,
                value,
            } => {
                let value = value.inspect_err(|refusal| {
                    log_refusal(state, &worker.mod_id, "an answer to a hook", refusal);
                });
                let running = state.core.mods.find_on_wire(&worker);
                let is_granted =
                    running.is_some_and(|it| it.content.is_granted(&entry.sdk.permission));
                let (mod_id, value) = (worker.mod_id, value.ok().filter(|_| is_granted));
                self.hooks
                    .add_answer(ticket, value.map(|value| (mod_id, Some(value))));
            }
            // The player may have disabled the mod while its commit was being checked.
            ModMessage::Commit { worker, .. } if state.get_caller(&worker.mod_id).is_none() => {}
            ModMessage::Commit {
                worker,
                commit,
                cpu,
                was_downloaded,
            } => {
                let _span = tracing::debug_span!("mod", id = worker.mod_id).entered();
                // Sent first, so that the answers to its calls find the worker running.
                if was_downloaded {
                    state.core.send(Outgoing::CommitApplied(worker.clone()));
                }
                state.core.state_changed();
                match commit {
                    Ok(commit) => self.apply_commit(worker, *commit, cpu),
                    Err(error) => {
                        log_refusal(state, &worker.mod_id, "its setup", &error);
                        state.withdraw(&worker.mod_id);
                    }
                }
            }
            ModMessage::HookDeclined { mod_id, ticket } => {
                self.hooks.add_answer(ticket, Some((mod_id, None)))
            }
            ModMessage::HookHandlers(worker, hooks) => {
                if let Some(running) = state.core.mods.find_on_wire(&worker) {
                    running.hooks = hooks;
                }
            }
            ModMessage::SaveRequest(mod_id) => state
                .core
                .send(Outgoing::Save(state.saves.get_contents(&mod_id))),
            ModMessage::SaveBarrierAck(ack) => state.saves.acknowledge(ack),
            ModMessage::DeliveryAck(ack) => state.core.receive_ack(ack),
            ModMessage::Withdraw(mod_id) => state.withdraw(&mod_id),
            ModMessage::StorageRequest(mod_id) => state.send_storage(mod_id),
            ModMessage::DataRemoved(mod_id) => state.data.finish_sweep(&mod_id),
        }
    }

    fn apply_commit(
        &mut self,
        on_wire: v1::WorkerId,
        (mut commit, gameplay): (CheckedCommit, ModGameplay),
        cpu: Arc<CpuAccount>,
    ) {
        let (state, mod_id) = (&mut self.state, on_wire.mod_id.clone());
        // After a failed restart, it lacks what the last worker's code declared.
        if !(commit.is_content_only && state.gameplay.has_fingerprint(&mod_id, &commit.fingerprint))
        {
            state
                .gameplay
                .insert_mod(&mod_id, &commit.fingerprint, gameplay);
        }
        if commit.is_content_only {
            return state.update_grants();
        }
        let (calls, save_epoch) = (std::mem::take(&mut commit.calls), commit.save_epoch);
        let worker = state.start_worker(on_wire, commit, cpu);
        self.calls.apply_setup(state, &worker, save_epoch, calls);
        let version = state.core.mods.get(&mod_id).map_or("", |it| &it.version);
        state.saves.record_commit(&mod_id, version, save_epoch);
        state
            .core
            .redeliver_events(&worker, state.data.records.key_of(&mod_id));
    }
}
