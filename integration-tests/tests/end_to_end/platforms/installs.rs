//! What a killed `outrigger install` leaves in the mods directory.

use std::fs::{self, File};

use harness::{Home, Mod, Process, run};

fn list_entries(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.path("mods")).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn the_next_start_removes_what_a_killed_install_left() {
    let home = Home::new();
    let files = (0..1000).fold(Mod::setup("a", ""), |files, index| {
        files.file(&format!("data/{index}.txt"), "x")
    });
    files.write(&home.path("source"));
    run(home
        .command("outrigger")
        .args(["pack", "source", "-o", "a.zip"]))
    .success();
    let has_staging = || {
        list_entries(&home)
            .iter()
            .any(|it| it.starts_with(".install-"))
    };
    // An install may finish before the kill.
    let was_interrupted = (0..20).any(|_| {
        let mut command = home.command("outrigger");
        let install = Process::spawn(command.args(["install", "a.zip", "--mods", "mods"]));
        let deadline = std::time::Instant::now() + harness::TIMEOUT;
        while !has_staging() && install.exit_status().is_none() {
            assert!(std::time::Instant::now() < deadline, "the install hangs");
        }
        drop(install);
        has_staging()
    });
    assert!(was_interrupted);
    home.install(&Mod::setup("b", ""));
    home.sidecar().start().wait_running("b");
    assert!(!list_entries(&home).iter().any(|it| it.starts_with('.')));
}

#[test]
fn an_upgrade_that_was_killed_between_its_renames_is_rolled_back() {
    let home = Home::new();
    let write_mod = |path: &str, id, version| {
        let files = Mod::setup(id, "").manifest("version", version);
        files.write(&home.path(path));
    };
    write_mod("mods/.install-first1/previous/renamed", "a", "1.0.0");
    write_mod("mods/.install-first1/mod", "a", "2.0.0");
    // This one was killed while it deleted the previous version, and the mod is gone since.
    write_mod("mods/.install-second/previous/b", "b", "1.0.0");
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.wait_running("a").version, "1.0.0");
    assert_eq!(list_entries(&home), ["renamed"]);
}

#[test]
fn a_running_install_and_a_users_own_directory_are_left_alone() {
    let home = Home::new().with_mod(&Mod::setup("a", ""));
    let lock = File::open(home.write("mods/.install-active/lock", "")).unwrap();
    lock.lock().unwrap();
    home.write("mods/.install-backup/notes.txt", "");
    home.sidecar().start().wait_running("a");
    let expected = [".install-active", ".install-backup", "a"];
    assert_eq!(list_entries(&home), expected);
}
