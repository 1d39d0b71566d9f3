//! What passes between the game's process and Outrigger's: descriptors, signals, forks, unloading.

use harness::Home;

use super::c::{passes, passes_on_the_quay};
use super::{library, quay};

#[test]
fn no_descriptor_of_the_game_reaches_the_sidecar_or_a_worker() {
    passes_on_the_quay("process", "descriptors");
}

#[test]
fn the_library_stays_loaded_after_the_game_unloads_it() {
    let (home, library) = (Home::new(), library());
    let name = library.file_name().unwrap().to_str().unwrap();
    passes(&home, "unload", name, &quay(&home));
}

#[cfg(unix)]
#[test]
fn the_games_signal_dispositions_and_mask_stay_its_own() {
    passes_on_the_quay("process", "signals");
}

#[cfg(unix)]
mod fork {
    use std::fs::{self, File};
    use std::net::TcpStream;

    use harness::os::{self, Signal};
    use harness::{Home, Mod, Role, Server, wait_for, wait_until};
    use serde_json::{Value, json};

    use crate::engines::c::built;
    use crate::engines::{command, patient, quay};

    /// Starts a game that forks a helper, kills it, and waits for its other descendants to exit.
    /// The helper runs until the result is dropped.
    fn kill_forking_game(home: &Home, scenario: &str, config: &Value) -> Server {
        let mut command = command(home, built(home, "process"));
        command.args([scenario, &config.to_string()]);
        let game = Server::start(&mut command, Role::Game, &home.path("run"));
        let helper_pid: u32 = wait_for("the helper's id", || game.stdout().trim().parse().ok());
        let mut family = os::family(game.pid());
        family.retain(|&pid| pid != helper_pid);
        game.signal(Signal::KILL);
        os::wait_gone(&family);
        assert!(os::is_alive(helper_pid));
        game
    }

    #[test]
    fn a_forked_helper_keeps_no_lock_and_no_port() {
        let home = Home::new().with_library();
        for id in ["a", "b"] {
            home.install(&Mod::setup(id, ""));
        }
        let config = json!({
            "mods": ["mods"], "data": "store", "library": "data", "runDir": "run", "tcp": 0,
            "budgets": patient(),
        });
        let _helper = kill_forking_game(&home, "fork", &config);

        let address = fs::read_to_string(home.path("run/game.address")).unwrap();
        wait_until("the port to close", || {
            TcpStream::connect(&address).is_err()
        });
        let entries = walkdir::WalkDir::new(home.path("")).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let is_unlocked = || File::open(entry.path()).unwrap().try_lock().is_ok();
            wait_until(&format!("{:?} to be unlocked", entry.path()), is_unlocked);
        }
        home.game().start().wait_all_running(2);
    }

    #[test]
    fn a_forked_helper_keeps_no_session_of_a_standalone_sidecar() {
        let home = Home::new();
        let config = quay(&home);
        let [contract, mods] = [&config["contract"], &config["mods"][1]].map(|it| it.as_str());
        let arguments = ["--game", contract.unwrap(), "--mods", mods.unwrap()];
        let sidecar = home.sidecar().args(&arguments).start();
        let _helper = kill_forking_game(&home, "fork", &config);
        wait_until("the session to end", || !sidecar.mods().game_attached);
    }

    #[test]
    fn the_sidecar_exits_even_if_the_fork_ran_no_handlers() {
        let home = Home::new();
        kill_forking_game(&home, "raw_fork", &quay(&home));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "make test-engines"]
fn the_lua_binding_finds_the_library_beside_the_executable() {
    use harness::run;

    let home = Home::new();
    let script = r#"mkdir bin game && cp -L "$(command -v love)" "$0" bin && cp -R "$1" game"#;
    let binding = harness::repository().join("game-client/arena/outrigger");
    run((home.foreign_command("sh").args(["-c", script])).args([library(), binding])).success();
    let conf = "function love.conf(t) t.window = nil t.modules.audio = false end";
    home.write("game/conf.lua", conf);
    let main =
        r#"print(pcall(function() return type(require("outrigger").now_ms()) end)) os.exit()"#;
    home.write("game/main.lua", main);
    let mut love = home.foreign_command(home.path("bin/love"));
    love.env_remove("LD_LIBRARY_PATH")
        .env("SDL_VIDEODRIVER", "dummy");
    assert_eq!(run(love.arg("game")).success(), "true\tnumber\n");
}
