//! A game's own events, calls and hooks in the sidecar. The tests stand in for the game.

mod codecs;
mod differential;
mod shapes;

use harness::{Home, Mod, StandIn};
use outrigger_proto::Contract;

const PRELUDE: &str = r#"import { defineMod, stage, storage, values } from "@outrigger/sdk";
import { camera, echo, enemies, inventory } from "@outrigger/game";
const report = (name, value) => console.log(name, JSON.stringify(value ?? null));
const refusal = (call) => { try { call(); } catch (error) { return error.message; } };
"#;

const BUDGETS: &str =
    "handlerCpuMs=60000,handlerWallMs=60000,sustainedCores=4,callsPerSecond=1000000";

fn contract() -> Contract {
    Contract::from_sources(&[("test.proto", include_str!("test.proto"))]).unwrap()
}

fn setup(id: &str, body: &str) -> Mod {
    Mod::new(
        id,
        &format!("{PRELUDE}export default defineMod({{ setup(ctx) {{\n{body}\n}} }});\n"),
    )
}

/// Waits until each mod runs.
fn start(mods: &[Mod]) -> (Home, StandIn) {
    let home = mods.iter().fold(Home::new(), Home::with_mod);
    let game = StandIn::start(home.sidecar().budget(BUDGETS), &contract(), false);
    game.wait_commits(mods.len());
    (home, game)
}
