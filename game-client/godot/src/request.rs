//! What an asynchronous method returns: a signal to await, and for control its result.

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use tonic::{Code, Status};

use crate::codec::convert_text;
use crate::error::report_error;
use crate::ffi::AnyFields;

const COMPLETED: &str = "completed";

/// The owner of the signal that one asynchronous method returned.
#[derive(GodotClass)]
#[class(init, internal, base = RefCounted)]
struct OutriggerRequest {
    base: Base<RefCounted>,
}

#[godot_api]
impl OutriggerRequest {
    #[signal]
    fn completed(result: Variant);

    /// A Callable does not own its object, so it binds the request as an argument.
    #[func]
    fn _complete(request: Gd<Self>, result: Variant, error: GString) {
        if !error.is_empty() {
            report_error(error);
        }
        Completion(request).complete(&result);
    }
}

/// A signal that must be emitted exactly once.
#[must_use]
pub struct Completion(Gd<OutriggerRequest>);

impl Completion {
    pub fn new() -> Self {
        Self(OutriggerRequest::new_gd())
    }

    pub fn get_signal(&self) -> Signal {
        Signal::from_object_signal(&self.0, COMPLETED)
    }

    pub fn has_receiver(&self) -> bool {
        self.0.has_connections(COMPLETED)
    }

    /// Runs the receivers now.
    pub fn complete(mut self, result: &Variant) {
        self.0.emit_signal(COMPLETED, std::slice::from_ref(result));
    }

    /// Completes in the next frame, and then reports `error` unless it is empty. A deferred call
    /// would not do: a script that retries in a loop would never let the frame end.
    pub fn complete_later(self, result: &Variant, error: &str) {
        let Some(mut tree) = Engine::singleton().get_main_loop() else {
            return;
        };
        let arguments = varray![&self.0, result, error];
        let callable = self.0.callable("_complete").bindv(&arguments);
        tree.connect_flags("process_frame", &callable, ConnectFlags::ONE_SHOT);
    }

    /// Returns a signal that is emitted with `result` in the next frame.
    pub fn create_completed(result: &Variant) -> Signal {
        let completion = Self::new();
        let signal = completion.get_signal();
        completion.complete_later(result, "");
        signal
    }
}

/// The result of [method OutriggerHost.control], or of a method for saves.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct OutriggerResult {
    /// Whether the method succeeded.
    #[var(no_set)]
    ok: bool,
    /// The response, which is empty after a failure.
    #[var(no_set)]
    value: AnyFields,
    /// The cause of a failure.
    #[var(no_set)]
    error: GString,
    /// "ok", or the gRPC status, such as "not_found".
    #[var(no_set)]
    code: GString,
}

impl OutriggerResult {
    /// A successful `result` holds a Dictionary.
    pub fn create(result: Result<Variant, Status>) -> Gd<Self> {
        let status = result.as_ref().err();
        let code = status.map_or(Code::Ok, Status::code);
        Gd::from_object(Self {
            ok: result.is_ok(),
            error: convert_text(status.map_or("", Status::message)).to(),
            code: GString::from(&format!("{code:?}")).to_snake_case(),
            value: result.map(|value| value.to()).unwrap_or_default(),
        })
    }
}
