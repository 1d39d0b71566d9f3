//! `OutriggerCall`: a mod's call or query, as a script sees it.

use std::cell::Cell;
use std::sync::Arc;

use godot::prelude::*;
use outrigger_host::{ModCall, Unsent};
use outrigger_proto::Refusal;

use crate::error::{Error, Result, report_error};
use crate::ffi::{AnyFields, Payload};
use crate::session::{Session, SharedSession};

/// A call or a query that a mod made.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct OutriggerCall {
    /// The call's name in the contract, such as "market.price".
    #[var(no_set)]
    name: GString,
    /// The mod that made it.
    #[var(no_set)]
    mod_id: GString,
    /// The checked argument.
    #[var(no_set)]
    argument: AnyFields,
    call: Arc<ModCall>,
    /// The request number of a query that has no answer yet.
    open_request: Cell<Option<u64>>,
    session: SharedSession,
}

#[godot_api]
impl OutriggerCall {
    /// Whether the mod expects an answer.
    #[func]
    fn is_query(&self) -> bool {
        self.call.request.is_some()
    }

    /// Answers a query, once, in this frame or later.
    #[func]
    fn answer(&self, #[opt(default = Payload::default())] value: Payload) -> bool {
        self.settle("OutriggerCall.answer", |session, request| {
            session.answer(request, &self.call, &value.0)
        })
    }

    /// Rejects the promise of a query.
    #[func]
    fn refuse(&self, #[opt(default = "")] reason: GString) -> bool {
        self.settle("OutriggerCall.refuse", |session, request| {
            session.refuse(request, &reason.to_string())
        })
    }
}

impl OutriggerCall {
    pub fn create(call: Arc<ModCall>, argument: &Variant, session: &SharedSession) -> Gd<Self> {
        Gd::from_object(Self {
            name: call.name().into(),
            mod_id: (&call.mod_id).into(),
            argument: argument.to(),
            open_request: call.request.into(),
            call,
            session: session.clone(),
        })
    }

    fn settle(&self, method: &str, send: impl FnOnce(&mut Session, u64) -> Result<()>) -> bool {
        let result = match self.open_request.get() {
            Some(request) => self.session.run(|session| send(session, request)),
            None if self.is_query() => {
                Err(Refusal::new("", "the query has an answer already").into())
            }
            None => Err(Refusal::new("", "the call has no `answer` in the contract").into()),
        };
        match &result {
            Ok(()) => self.open_request.set(None),
            // The query's argument decides how large its answer is, so the mod has been refused.
            Err(Error::Unsent(Unsent::TooLarge)) => self.open_request.set(None),
            Err(error) => error.report(method, self.call.name()),
        }
        result.is_ok()
    }
}

impl Drop for OutriggerCall {
    fn drop(&mut self) {
        let (Some(request), name) = (self.open_request.get(), self.call.name()) else {
            return;
        };
        let is_first = self.session.run(|session| {
            session.refuse(request, "the game did not answer")?;
            Ok(session.unanswered_names.insert(name.to_owned()))
        });
        // A mod chooses how often it asks, so each name is reported once.
        if is_first.unwrap_or(false) {
            report_error(format_args!(
                "the query {name:?} was freed with no answer, so it was refused; call answer() or refuse() in a handler of OutriggerHost.call_received, and check that the handler's object still exists"
            ));
        }
    }
}
