//! Requests and publications between running mods.

mod isolation;
mod messages;
mod tools;

use harness::{Mod, Server};
use serde_json::json;

/// The event that makes a test's mod act.
const TRIGGER: &str = "library.chartAdd";

/// A mod with `bank` as an optional dependency. `ask(name, argument?, options?)` resolves to the
/// result of a request to `bank`, or to the message of its rejection.
fn create_client(id: &str, body: &str) -> Mod {
    let ask = r#"const ask = (name, argument, options = { timeoutMs: 60000 }) =>
      ctx.request("bank", name, argument, options).catch((error) => error.message);"#;
    Mod::setup(id, &format!("{ask}\n{body}"))
        .manifest("optionalDependencies", json!({ "bank": "*" }))
}

/// Wraps `body` in an async handler of [`TRIGGER`].
fn on_trigger(body: &str) -> String {
    format!("ctx.on({TRIGGER:?}, async () => {{ {body} }});")
}

#[track_caller]
fn emit_trigger(sidecar: &Server, mod_id: &str) {
    sidecar.wait_running(mod_id);
    assert_eq!(sidecar.emit(mod_id, TRIGGER, json!({})), 1);
}

#[track_caller]
fn assert_undisturbed(sidecar: &Server, mod_id: &str) {
    let info = sidecar.wait_running(mod_id);
    assert_eq!((info.restarts, info.fault), (0, None));
}
