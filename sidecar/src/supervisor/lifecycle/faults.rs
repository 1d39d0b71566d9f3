//! Decides whether a mod that has faulted is restarted, quarantined or left stopped.

use std::time::{Duration, Instant};

use outrigger_proto::restart::{MAX_FAULTS, WINDOW};
use outrigger_proto::v1::{Fault, FaultKind, LogLevel, ModState};

use super::Lifecycle;
use crate::supervisor::inbox::Inbox;
use crate::supervisor::requests::Failure;
use crate::supervisor::task::LaunchMode;

/// Another attempt with the same files and engine would fail in the same way.
pub(super) const PERMANENT_FAULTS: [FaultKind; 3] =
    [FaultKind::Manifest, FaultKind::Engine, FaultKind::Load];
/// The input that was being handled did not cause these.
const INPUT_INDEPENDENT_FAULTS: [FaultKind; 3] =
    [FaultKind::Exit, FaultKind::Backlog, FaultKind::SustainedCpu];

impl Lifecycle {
    pub(super) fn handle_failure(&mut self, index: usize, generation: u64, failure: Failure) {
        let (fault, mut events) = (*failure.fault, failure.retained_inputs);
        let slot = &mut self.slots[index];
        let candidate = (slot.candidate).take_if(|it| it.generation == generation);
        let is_in_setup = candidate.is_some();
        if let Some(worker) = slot.current.as_ref().filter(|_| !is_in_setup) {
            // Neither a saved game nor a mod that another has stopped may miss the queued events.
            let keeps_events = worker.source.uses_save() || failure.peer.is_some();
            slot.pending_inbox = (keeps_events && fault.kind() != FaultKind::Backlog)
                .then(|| worker.inbox.create_successor(failure.unhandled_inputs));
            self.withdraw(index);
        } else if slot.current.is_none() {
            self.send_content(index, Vec::new());
        }
        if candidate.is_some_and(|it| it.mode == LaunchMode::ContentOnly) {
            return;
        }
        if let Some(peer) = failure.peer {
            return self.restart_after_peer_fault(index, &fault, &peer);
        }
        // Hooks do not wait for a mod that has faulted.
        self.slots[index]
            .pending_inbox
            .iter()
            .for_each(Inbox::remove_hooks);
        let slot = &mut self.slots[index];
        if slot.candidate.is_some() {
            slot.idle_state = ModState::Starting;
            return self.record_fault(index, fault, "its new version is starting");
        }
        if slot.current.is_some() || PERMANENT_FAULTS.contains(&fault.kind()) {
            return self.mark_failed(index, fault);
        }
        // A worker that overflows was within its budgets, so the game caused that.
        let delay = match fault.kind() {
            FaultKind::Backlog => Some(Duration::ZERO),
            _ => slot.backoff.record_fault(Instant::now()),
        };
        let Some(delay) = delay else {
            let minutes = WINDOW.as_secs() / 60;
            let outcome = format!(
                "quarantined after {MAX_FAULTS} faults in {minutes} minutes, until it is retried or its files change"
            );
            self.record_fault(index, fault, &outcome);
            return self.stop(index, ModState::Quarantined);
        };
        slot.restart_count += 1;
        events.retain(|_| match is_in_setup {
            true => fault.kind() == FaultKind::Throw,
            false => !INPUT_INDEPENDENT_FAULTS.contains(&fault.kind()),
        });
        let names = Vec::from_iter(events.iter().map(|it| it.entry.name())).join(" or ");
        if is_in_setup && !events.is_empty() {
            (slot.idle_state, slot.awaited_events) = (ModState::Restarting, events);
            slot.pending_inbox = None;
            return self.record_fault(index, fault, &format!("restarting it at the next {names}"));
        }
        let mut outcome = match delay {
            Duration::ZERO => "restarting it now".to_owned(),
            delay => format!("restarting it in {delay:?}"),
        };
        for event in events {
            outcome += &format!(", without sending it that {names} again");
            (slot.skipped_events).retain(|it| it.entry.number != event.entry.number);
            slot.skipped_events.push(event);
        }
        self.record_fault(index, fault, &outcome);
        self.launch(index, LaunchMode::Restart(delay));
    }

    /// The fault is not the mod's own, so it is neither stored nor counted.
    fn restart_after_peer_fault(&mut self, index: usize, fault: &Fault, peer: &str) {
        let duration = self.router().suspend_sender(self.slots[index].id(), peer);
        let outcome = format!(
            "a message from {peer} led to that, so it restarts with no fault counted, and receives nothing from {peer} for {duration:?}"
        );
        self.log_fault(index, fault, &outcome);
        let slot = &mut self.slots[index];
        if slot.candidate.is_some() {
            return slot.idle_state = ModState::Starting;
        }
        slot.restart_count += 1;
        self.launch(index, LaunchMode::Restart(Duration::ZERO));
    }

    pub(super) fn mark_failed(&mut self, index: usize, fault: Fault) {
        let slot = &mut self.slots[index];
        (slot.idle_state, slot.pending_inbox) = (ModState::Failed, None);
        let outcome = match slot.current {
            Some(_) => "the previous version keeps running",
            None => "it stays off until that is fixed",
        };
        self.record_fault(index, fault, outcome);
    }

    /// Logs `fault` with its `outcome`, and stores it as the mod's last.
    fn record_fault(&mut self, index: usize, fault: Fault, outcome: &str) {
        self.log_fault(index, &fault, outcome);
        self.slots[index].fault = Some(fault);
        self.changes.send_replace(());
    }

    fn log_fault(&self, index: usize, fault: &Fault, outcome: &str) {
        let message = &fault.message;
        let (first_line, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
        let mut text = format!("{first_line}; {outcome}{rest}");
        if !fault.recording.is_empty() {
            text += &format!("\nto see it again: outrigger replay {}", fault.recording);
        }
        (self.session).log(self.slots[index].id(), LogLevel::Error, text);
    }
}
