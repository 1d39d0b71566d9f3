//! A game update or a rebuild replaces the sidecar's executable while it runs.

use std::fs;

use harness::{Home, Mod, Role, Server, engine, program};

#[test]
fn a_mod_is_bundled_after_the_sidecars_executable_is_replaced() {
    let (home, original) = (Home::new(), program("outrigger"));
    // A hard link needs the same file system.
    let directory = tempfile::tempdir_in(original.parent().unwrap()).unwrap();
    let executable = directory.path().join("outrigger");
    fs::hard_link(&original, &executable).unwrap();
    let mut command = home.foreign_command(&executable);
    command.args(["serve", "--mods", "mods", "--run-dir", "run"]);
    command.env("OUTRIGGER_ENGINE", engine());
    let sidecar = Server::start(&mut command, Role::Sidecar, &home.path("run"));

    for mod_id in ["first", "second"] {
        fs::remove_file(&executable).unwrap();
        fs::write(&executable, "another version").unwrap();
        home.install(&Mod::setup(mod_id, ""));
        sidecar.wait_running(mod_id);
    }
}
