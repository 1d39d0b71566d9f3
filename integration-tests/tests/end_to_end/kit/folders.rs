//! Several mods folders, and reloading while folders come and go.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use harness::{Home, Mod, Server, assert_mentions, wait_until};
use serde_json::json;

use super::outrigger;

fn put(home: &Home, folder: &str, id: &str, version: &str) {
    let files = Mod::setup(id, "").manifest("version", version);
    files.write(&home.path(folder));
}

/// Waits until exactly these mods are listed, each as "id version".
#[track_caller]
fn wait_mods(server: &Server, expected: &[&str]) {
    wait_until(&format!("the mods to be {expected:?}"), || {
        let mods = server.mods().mods.into_iter();
        Vec::from_iter(mods.map(|info| format!("{} {}", info.id, info.version))) == expected
    });
}

#[test]
fn of_several_mods_folders_the_earlier_wins() {
    let home = Home::new();
    put(&home, "mods/mine", "a", "2.0.0");
    put(&home, "store/1", "a", "1.0.0");
    let needy = Mod::setup("b", "").manifest("dependencies", json!({ "a": "*" }));
    needy.write(&home.path("store/2"));
    let later = ["--mods", "store", "--mods", "not/yet"];
    let sidecar = home.sidecar().args(&later).start();
    wait_mods(&sidecar, &["a 2.0.0", "b 1.2.3"]);
    sidecar.wait_running("b");
    let both = "--mods mods --mods store";
    let listed = outrigger(&home, &format!("list {both}")).success();
    assert_mentions(&listed, &["2.0.0", "mine runs in place of store"]);

    outrigger(&home, &format!("uninstall a --force {both}")).success();
    put(&home, "not/yet/c", "c", "1.0.0");
    wait_mods(&sidecar, &["a 1.0.0", "b 1.2.3", "c 1.0.0"]);

    put(&home, "source", "a", "3.0.0");
    outrigger(&home, "pack source -o a.zip").success();
    outrigger(&home, &format!("install a.zip {both}")).success();
    wait_mods(&sidecar, &["a 3.0.0", "b 1.2.3", "c 1.0.0"]);
    assert!(home.path("mods/a").exists() && home.path("store/1/mod.json").exists());
}

#[test]
fn reloading_goes_on_in_a_mods_folder_that_is_made_again() {
    let home = Home::new();
    put(&home, "game/mods/a", "a", "1.0.0");
    let sidecar = home.sidecar().args(&["--mods", "game/mods"]).start();
    let removals: [&dyn Fn() -> std::io::Result<()>; 4] = [
        &|| fs::remove_dir_all(home.path("game/mods")),
        &|| fs::remove_dir_all(home.path("game")),
        &|| fs::rename(home.path("game/mods"), home.path("old-mods")),
        &|| fs::rename(home.path("game"), home.path("old-game")),
    ];
    // Windows moves no folder while one in it is watched.
    for remove in &removals[..if cfg!(windows) { 3 } else { 4 }] {
        sidecar.wait_running("a");
        remove().unwrap();
        wait_mods(&sidecar, &[]);
        for version in ["2.0.0", "3.0.0"] {
            put(&home, "game/mods/a", "a", version);
            wait_mods(&sidecar, &[&format!("a {version}")]);
        }
    }
}

#[cfg(unix)]
#[test]
fn reloading_goes_on_after_a_linked_mods_target_is_replaced() {
    let home = Home::new();
    put(&home, "project/build", "a", "1.0.0");
    symlink("../project/build", home.path("mods/a")).unwrap();
    let sidecar = home.sidecar().start();
    sidecar.wait_running("a");
    put(&home, "project/next", "a", "2.0.0");
    fs::rename(home.path("project/build"), home.path("project/old")).unwrap();
    wait_mods(&sidecar, &[]);
    fs::rename(home.path("project/next"), home.path("project/build")).unwrap();
    wait_mods(&sidecar, &["a 2.0.0"]);
    put(&home, "project/build", "a", "3.0.0");
    wait_mods(&sidecar, &["a 3.0.0"]);
}

#[cfg(unix)]
#[test]
fn no_watch_goes_under_node_modules_or_through_a_link() {
    let home = Home::new();
    for number in 0..100 {
        home.write(&format!("mods/a/node_modules/{number}/index.js"), "");
        home.write(&format!("elsewhere/{number}/file"), "");
    }
    put(&home, "mods/a", "a", "1.0.0");
    put(&home, "mods/b", "b", "1.0.0");
    symlink(home.path("elsewhere"), home.path("mods/b/link")).unwrap();
    let sidecar = home.sidecar().start();
    sidecar.wait_running("a");
    put(&home, "mods/a", "a", "2.0.0");
    sidecar.wait_mod("a", "reload", |info| info.version == "2.0.0");
    let watches = harness::os::watches(sidecar.pid());
    assert!((3..30).contains(&watches), "{watches}");
}
