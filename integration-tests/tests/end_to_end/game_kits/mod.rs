//! A game that has a kit from another crate, and none of Outrigger's.

mod absent_kits;
mod weather;

use harness::{Home, Mod, Role, Server, program};

const PRELUDE: &str = r#"import { defineMod, tabs } from "@outrigger/sdk";
import { weather } from "@outrigger/game";
const report = (name, value) => console.log(name, JSON.stringify(value));
const getError = (call) => { try { call(); } catch (error) { return error.message; } };
"#;

/// Starts the game with one mod, `storm`, whose `setup` has this body.
fn start_game(setup: &str) -> (Home, Server) {
    let main = format!("{PRELUDE}export default defineMod({{ setup(ctx) {{\n{setup}\n}} }});\n");
    let home = Home::new().with_mod(&Mod::new("storm", &main));
    let mut command = home.command("examples/weather_game");
    command.env("OUTRIGGER_SIDECAR", program("outrigger"));
    command.arg(home.path("mods")).arg(home.path("run"));
    let game = Server::start(&mut command, Role::Game, &home.path("run"));
    (home, game)
}
