//! Tracing, standing in for the game with grpcurl, and comparing a replay's output.

mod regression;
mod standalone;
mod trace;

use std::ops::Deref;

use harness::{Finished, Home, Launch, Mod, Role, Server, repository};
use serde_json::{Value, json};

/// A sidecar on mine.proto with no game.
struct Mine(Server);

/// A mod whose `setup` has `body`. In scope are `cart`, `chat`, `tools` and `report`.
fn create_mod(id: &str, body: &str) -> Mod {
    let main = format!(
        r#"import {{ defineMod }} from "@outrigger/sdk";
import {{ cart, chat, tools }} from "@outrigger/game";
const report = (name, value) => console.log(name, JSON.stringify(value));
export default defineMod({{ setup(ctx) {{
{body}
}} }});
"#
    );
    Mod::new(id, &main)
}

fn launch_sidecar(home: &Home, arguments: &[&str]) -> Launch {
    let contract = repository().join("integration-tests/tests/end_to_end/tracing_tools/mine.proto");
    let launch = home.sidecar().args(&["--game", contract.to_str().unwrap()]);
    launch.args(arguments)
}

impl Mine {
    /// Returns once every mod runs.
    fn start(home: &Home, arguments: &[&str]) -> Self {
        let sidecar = launch_sidecar(home, arguments).start();
        for info in sidecar.mods().mods {
            sidecar.wait_running(&info.id);
        }
        Self(sidecar)
    }

    /// Calls a method of `Mods` with grpcurl.
    #[track_caller]
    fn call_method(&self, method: &str, request: Value) -> Finished {
        (self.grpcurl(Role::Sidecar)).call(&format!("Mods/{method}"), request)
    }

    #[track_caller]
    fn emit_ore(&self, text: &str) {
        let request = json!({ "event": { "oreFound": { "text": text } } });
        self.call_method("Emit", request).success();
    }

    /// Returns how many queries were pending.
    #[track_caller]
    fn answer_weight(&self, kilograms: u32) -> Value {
        let request = json!({ "name": "cart.weigh", "answer": { "kilograms": kilograms } });
        self.call_method("Answer", request).json()["pendingCount"].clone()
    }

    #[track_caller]
    fn ask_vein(&self, text: &str, deadline_ms: u32) -> Value {
        let request =
            json!({ "hook": { "veinRoll": { "text": text } }, "deadlineMs": deadline_ms });
        self.call_method("Ask", request).json()
    }
}

impl Deref for Mine {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}
