//! A game in a mount namespace with its own `$XDG_RUNTIME_DIR` and the user's home directory, as
//! Steam's container has.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use harness::{Home, Mod, Process, Role, Server, assert_mentions, os, program, run};
use serde_json::json;

fn create_home() -> Home {
    let home = Home::new().with_mod(&Mod::setup("installed", r#"textTab("main");"#));
    fs::create_dir(home.path("runtime")).unwrap();
    home
}

fn create_command(home: &Home, executable: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = home.foreign_command(executable);
    command.env("XDG_RUNTIME_DIR", home.path("runtime"));
    command.env_remove("XDG_CACHE_HOME");
    command
}

/// The path that the manual gives: `~/.cache/outrigger-run$XDG_RUNTIME_DIR/outrigger`.
fn get_mirror_dir(home: &Home) -> PathBuf {
    let runtime_dir = home.path("runtime");
    home.path(&format!(
        ".cache/outrigger-run{}/outrigger",
        runtime_dir.display()
    ))
}

fn start_contained_game(home: &Home, arguments: &[&str]) -> Server {
    let script = r#"mount -t tmpfs none "$XDG_RUNTIME_DIR" && exec "$0" "$@""#;
    let mut command = create_command(home, "unshare");
    command.args(os::require_mount_namespace());
    command.args(["sh", "-c", script]);
    command.arg(program("outrigger-game"));
    command.args(["serve", "--exit-on-eof", "--data", "data", "--mods", "mods"]);
    Server::start(command.args(arguments), Role::Game, &get_mirror_dir(home))
}

#[test]
fn top_and_grpcurl_find_a_game_in_a_container() {
    for arguments in [&[][..], &["--tcp", "0"]] {
        let home = create_home();
        let game = start_contained_game(&home, arguments);
        game.wait_tabs(&["installed/main"]);
        assert_eq!(fs::read_dir(home.path("runtime")).unwrap().count(), 0);

        let top = run(create_command(&home, program("outrigger")).args(["top", "--json"])).json();
        assert_eq!(top["mods"][0]["id"], "installed");
        let tabs = game.grpcurl(Role::Game).call("Tabs/List", json!({}));
        assert_mentions(&tabs.success(), &["installed/main"]);
    }
}

#[test]
fn a_game_in_a_container_attaches_to_dev() {
    let home = create_home();
    Mod::setup("edited", r#"textTab("main");"#).write(&home.path("edited"));
    let mut dev = create_command(&home, program("outrigger"));
    dev.args(["dev", "edited", "--no-game"]);
    let dev = Server::start(&mut dev, Role::Sidecar, &home.path("runtime/outrigger"));
    let game = start_contained_game(&home, &[]);
    game.wait_tabs(&["edited/main"]);
    assert_eq!(game.state().sidecar.unwrap().pid, dev.pid());
}

#[test]
fn a_server_starts_where_no_mirror_can_be_created() {
    let home = create_home();
    home.write(".cache/outrigger-run", "not a directory");
    let mut serve = create_command(&home, program("outrigger"));
    let sidecar = Process::spawn(serve.args(["serve", "--mods", "mods"]));
    sidecar.wait_log(&["listening on", "runtime/outrigger/sidecar.sock"]);
    run(create_command(&home, program("outrigger")).args(["top", "--json"])).success();
}
