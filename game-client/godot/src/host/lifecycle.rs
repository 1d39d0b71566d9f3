//! Starts and stops a host with the scene tree, and polls it in every frame.

use std::sync::Arc;

use godot::classes::Engine;
use godot::global::{print, push_warning};
use godot::prelude::*;
use outrigger_proto::v1::{LogLevel, LogLine, SettingsUpdate};

use super::OutriggerHost;
use crate::call::OutriggerCall;
use crate::codec::{Access, convert_text};
use crate::config::create_builder;
use crate::error::report_error;
use crate::session::{Message, Session, SharedSession};
use crate::view::{View, attach_renderers};

/// The tree emits it before any `_process`, also while it is paused.
const FRAME_SIGNAL: &str = "process_frame";
/// Printing is slow, so further lines wait for the next frame.
const LOG_LINES_PER_FRAME: usize = 32;

impl OutriggerHost {
    pub(super) fn start(&self) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        let this = self.to_gd();
        // Godot refuses to free an object during one of its methods, so the poll is not a method.
        let host = this.clone();
        let poll = this.linked_callable("poll", move |_| Self::poll(&host));
        this.get_tree().connect(FRAME_SIGNAL, &poll);
        self.poll_callback.set(Some(poll));
        self.is_locale_stale.set(true);
        let flush = this.callable("_outrigger_flush");
        let session =
            create_builder(self).and_then(|it| Session::start(attach_renderers(it), &flush));
        self.has_reported_stopped.set(session.is_err());
        match session {
            Ok(session) => {
                self.view.replace(View::new(session.contract.clone()));
                self.session.replace(SharedSession::new(session));
            }
            Err(error) => report_error(format_args!("OutriggerHost cannot start: {error}")),
        }
    }

    pub(super) fn stop(&self) {
        let Some(poll) = self.poll_callback.take() else {
            return;
        };
        let mut this = self.to_gd();
        this.get_tree().disconnect(FRAME_SIGNAL, &poll);
        self.has_emitted_ready.set(false);
        let Some(session) = self.session.take().take() else {
            return;
        };
        // The tree may not change while a node leaves it, so no handler runs now.
        for (signal, arguments) in self.view.take().update(&Arc::default()) {
            this.call_deferred(
                "emit_signal",
                &[vec![signal.to_variant()], arguments].concat(),
            );
        }
        session.stop().iter().for_each(print_log_line);
    }

    /// Any handler may stop, restart or free the host, so `this` is never bound during one.
    fn poll(this: &Gd<Self>) {
        let session = this.bind().session.borrow().clone();
        // Taken before the snapshot, which then shows their effects.
        let results = session.poll(|it| Some(it.take_results()));
        let emissions =
            session.poll(|it| Some(this.bind().view.borrow_mut().update(it.get_snapshot())));
        this.bind().update_language();
        for (signal, arguments) in emissions.unwrap_or_default() {
            emit(this, signal, &arguments);
        }
        if this.is_instance_valid() && this.bind().take_ready() {
            emit(this, "mods_ready", &[]);
        }
        while let Some(message) = session.poll(Session::poll_message) {
            dispatch_message(this, &session, message);
        }
        for (completion, result) in results.unwrap_or_default() {
            completion.complete(&result);
        }
        let lines = std::iter::from_fn(|| session.poll(|it| it.logs.try_recv().ok()));
        for line in lines.take(LOG_LINES_PER_FRAME) {
            print_log_line(&line);
            let level = format!("{:?}", line.level()).to_lowercase();
            emit(
                this,
                "log_received",
                &[&line.mod_id, &level, &line.text].map(|it| convert_text(it)),
            );
        }
        session.end_frame();
    }

    /// Returns true once for each start, when a loading screen can end.
    fn take_ready(&self) -> bool {
        let is_ready = match self.is_running() {
            true => self.view.borrow().get_snapshot().state.ready,
            false => self.base().is_inside_tree(),
        };
        is_ready && !self.has_emitted_ready.replace(true)
    }

    fn update_language(&self) {
        if !(self.follow_locale && self.is_running() && self.is_locale_stale.take()) {
            return;
        }
        let Some(mut server) = Engine::singleton().get_singleton("TranslationServer") else {
            return;
        };
        let language = server.call("get_locale", &[]).to_string().replace('_', "-");
        let update = SettingsUpdate {
            language: Some(language),
            ..Default::default()
        };
        self.send_message("Game/UpdateSettings", &update);
    }
}

fn dispatch_message(host: &Gd<OutriggerHost>, session: &SharedSession, message: Message) {
    match message {
        Message::Call(call, argument) => {
            let call = OutriggerCall::create(call, &argument, session);
            emit(host, "call_received", &[call.to_variant()]);
        }
        Message::Answers {
            hook,
            completion,
            answers,
            missed,
        } => {
            if !completion.has_receiver() {
                report_error(format_args!(
                    "OutriggerHost.ask({:?}): the answers have no receiver: its object was freed, or the signal was never awaited",
                    hook.name()
                ));
            }
            if !missed.is_empty() {
                let mod_ids = Access::Mutable.create_array(missed.iter().map(ToGodot::to_variant));
                emit(host, "hook_missed", &[hook.name().to_variant(), mod_ids]);
            }
            completion.complete(&answers);
        }
    }
}

fn emit(host: &Gd<OutriggerHost>, signal: &str, arguments: &[Variant]) {
    if host.is_instance_valid() {
        host.clone().emit_signal(signal, arguments);
    }
}

/// A mod's errors are not the game's, so only Outrigger's own reach the debugger.
fn print_log_line(line: &LogLine) {
    match (line.mod_id.is_empty(), line.level()) {
        (true, LogLevel::Error) => {
            report_error(format_args!("Outrigger: {}", convert_text(&line.text)))
        }
        (true, LogLevel::Warn) => {
            push_warning(&["Outrigger: ".to_variant(), convert_text(&line.text)])
        }
        _ => print(&[line.to_string().to_variant()]),
    }
}
