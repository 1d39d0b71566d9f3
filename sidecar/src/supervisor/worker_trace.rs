//! Adds one worker's inputs and calls to the trace.

use outrigger_proto::v1::{NumberedCall, TraceKind};

use super::inbox::Inbox;
use super::session::Session;
use crate::worker::{Input, Worker, WorkerIo};

/// Call before `worker` runs `input`.
pub fn trace_input<Io: WorkerIo>(
    session: &Session,
    mod_id: &str,
    inbox: &Inbox,
    worker: &Worker<Io>,
    input: &Input,
) {
    let tracer = &session.tracer;
    match input {
        Input::Events(batch) => {
            for event in batch
                .iter()
                .filter(|it| inbox.has_listener(it.entry.number))
            {
                let payload = Ok(Some(&event.payload[..]));
                tracer.add_message(TraceKind::Event, mod_id, &event.entry, 0, payload);
            }
        }
        Input::Answers(answers) => {
            for answer in answers.iter() {
                let Some(entry) = worker.find_pending_query(answer.number) else {
                    continue;
                };
                let outcome = answer.outcome.as_deref().map(Some).map_err(String::as_str);
                tracer.add_message(
                    TraceKind::QueryAnswer,
                    mod_id,
                    &entry,
                    answer.number,
                    outcome,
                );
            }
        }
        Input::Hook(hook) => {
            let argument = Ok(Some(&hook.argument[..]));
            tracer.add_message(TraceKind::Hook, mod_id, &hook.entry, hook.ticket, argument);
        }
        _ => {}
    }
}

pub fn trace_calls(session: &Session, mod_id: &str, calls: &[NumberedCall]) {
    for NumberedCall { number, call } in calls {
        if let Some(call) = call
            && let Some(entry) = session.contract.calls().at(call.number)
        {
            let kind = match entry.answer {
                Some(_) => TraceKind::Query,
                None => TraceKind::Call,
            };
            let argument = Ok(Some(&call.payload[..]));
            (session.tracer).add_message(kind, mod_id, entry, *number, argument);
        }
    }
}
