//! Content, assets, rules, saves and the lifecycle, through the Rust host and a real sidecar.

mod assets;
pub mod content;
mod files;
mod frame;
mod lifecycle;
mod rules;
mod saves;
mod sdk;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use harness::{Home, Mod, Server, TIMEOUT, repository, wait_for};
use outrigger_host::{
    Body, Builder, Control, GameThread, HookAnswers, Host, Logger, Polled, Snapshot, v1,
};
use serde_json::{Value, json};

/// A game on dungeon.proto. Mods' logs and reports are in `sidecar`'s output.
pub struct Dungeon {
    pub host: Host,
    pub game: GameThread,
    pub sidecar: Server,
}

fn get_contract_path() -> PathBuf {
    repository().join("integration-tests/tests/end_to_end/gameplay/dungeon.proto")
}

/// A mod whose `setup` has `body`. In scope are `items`, `chat`, `sound`, the SDK's `gameClock`,
/// `settings`, `stage` and `storage`, and `say(value)`, whose argument `next_said` returns. `save`
/// is imported only if `body` mentions it.
pub fn create_mod(id: &str, body: &str) -> Mod {
    let save = if body.contains("save.") { "save, " } else { "" };
    let main = format!(
        r#"import {{ {save}defineMod, gameClock, settings, stage, storage }} from "@outrigger/sdk";
import {{ chat, items, sound }} from "@outrigger/game";
const say = (value) => chat.say({{ text: JSON.stringify(value ?? null) }});
export default defineMod({{ setup(ctx) {{
{body}
}} }});
"#
    );
    Mod::new(id, &main)
}

impl Dungeon {
    /// Starts the game with one base item, `dagger`, and waits until it is ready.
    pub fn start(home: &Home) -> Self {
        let dungeon = Self::start_with(home, |builder| builder);
        dungeon.wait_until_ready();
        dungeon
    }

    /// Returns without waiting for any mod.
    pub fn start_with(home: &Home, configure: impl FnOnce(Builder) -> Builder) -> Self {
        let sidecar = Self::launch_sidecar(home).start();
        let builder = Host::builder()
            .contract(get_contract_path())
            .base_content("items.register", [json!({ "id": "dagger", "damage": 3 })])
            .json()
            .attach_only()
            .run_dir(home.path("run"))
            .store_dir(home.path("data"))
            .logger(Logger::new(|line| println!("game: {line}")));
        let (host, game) = configure(builder).start().unwrap();
        Self {
            host,
            game,
            sidecar,
        }
    }

    fn launch_sidecar(home: &Home) -> harness::Launch {
        home.sidecar()
            .args(&["--game", get_contract_path().to_str().unwrap()])
    }

    /// Kills the sidecar and its workers, and starts another, to which the game attaches.
    fn restart_sidecar(self, home: &Home) -> Self {
        let sidecar = self.sidecar.restart_as(Self::launch_sidecar(home));
        let pid = sidecar.pid();
        let dungeon = Self { sidecar, ..self };
        dungeon.wait_until(|it| it.state.sidecar.as_ref().is_some_and(|it| it.pid == pid));
        dungeon
    }

    pub fn control(&self) -> &Control {
        self.host.control()
    }

    #[track_caller]
    pub fn wait_until(&self, predicate: impl FnMut(&Snapshot) -> bool) -> Arc<Snapshot> {
        let snapshot = self.control().wait_for(TIMEOUT, predicate);
        snapshot.unwrap_or_else(|| panic!("timed out in {:#?}", self.control().snapshot().state))
    }

    #[track_caller]
    pub fn wait_until_ready(&self) -> Arc<Snapshot> {
        self.wait_until(|snapshot| snapshot.state.ready)
    }

    #[track_caller]
    pub fn wait_for_state(&self, mod_id: &str, expected: v1::ModState) -> Arc<Snapshot> {
        self.wait_until(|snapshot| {
            let mut infos = snapshot.state.mods.iter().filter_map(|it| it.info.as_ref());
            infos.any(|info| info.id == mod_id && info.state() == expected)
        })
    }

    /// `Game/UpdateMod`, given in the SDK's shape.
    pub fn update_mod(&self, update: Value) {
        let update = outrigger_proto::sdk::from_json(&update).unwrap();
        self.control().update_mod(update).unwrap();
    }

    /// Emits an event whose payload is a `Note`, and ends the frame.
    pub fn emit(&mut self, name: &str, text: &str) {
        let note = json!({ "text": text }).to_string();
        self.game.emit_named(name, Body::Json(&note)).unwrap();
        self.game.end_frame();
    }

    /// The merged items, each as `{mod, patchedBy, value}`.
    pub fn list_items(&self) -> Vec<Value> {
        let snapshot = self.control().snapshot();
        let items = snapshot.declarations.iter().map(|it| {
            let value: Value = serde_json::from_str(it.argument.json().unwrap()).unwrap();
            json!({ "mod": it.mod_id, "patchedBy": it.patched_by, "value": value })
        });
        items.collect()
    }

    /// Applies rules on the game thread, and returns the whole message.
    pub fn apply(&mut self, name: &str, message: Value) -> Value {
        let entry = Arc::clone(self.host.control().contract().rules().named(name).unwrap());
        let result = self
            .game
            .apply_named(name, Body::Json(&message.to_string()))
            .unwrap();
        let result = serde_json::to_value(
            entry
                .payload
                .json(result, outrigger_proto::schema::Flow::ToMod),
        );
        self.game.end_frame();
        result.unwrap()
    }

    #[track_caller]
    fn next_polled(&mut self) -> Polled {
        wait_for("a call or a hook's result", || {
            let polled = self.game.poll();
            self.game.end_frame();
            polled
        })
    }

    /// The next call's mod, name and argument.
    #[track_caller]
    fn next_call(&mut self) -> (String, String, Value) {
        let Polled::Call(call) = self.next_polled() else {
            panic!("expected a call, got a hook's result");
        };
        let argument = serde_json::from_str(call.argument.json().unwrap()).unwrap();
        (call.mod_id.clone(), call.name().to_owned(), argument)
    }

    /// The argument of the next `say`, by any mod.
    #[track_caller]
    pub fn next_said(&mut self) -> Value {
        serde_json::from_str(self.next_call().2["text"].as_str().unwrap()).unwrap()
    }

    /// Asks a hook, and returns its result. Calls that arrive meanwhile are discarded.
    pub fn ask(&mut self, name: &str, deadline: Duration) -> Arc<HookAnswers> {
        self.game
            .ask_named(name, Body::Json("{}"), deadline)
            .unwrap();
        loop {
            if let Polled::Answers(result) = self.next_polled() {
                return result;
            }
        }
    }
}
