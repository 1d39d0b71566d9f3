//! Mods directories and archives as players and their file managers leave them.

use std::fs;

use harness::v1::ModState;
use harness::{Home, assert_mentions, wait_until};

use super::{
    assert_rejected, create_mod, generate_key, list_mods, list_versions, pack_signed, read_tree,
    run_outrigger, write_archive, zip_directory,
};

const SYSTEM_FILES: [&str; 6] = [
    "desktop.ini",
    "art/Thumbs.db",
    "art/Desktop.ini",
    ".DS_Store",
    "._main.ts",
    "__MACOSX/main.ts",
];

#[test]
fn the_newest_of_several_versions_runs() {
    let home = Home::new();
    for (name, version) in [
        ("radar", "1.9.0"),
        ("radar-1.10.0", "1.10.0"),
        ("radar-beta", "1.10.0-beta"),
    ] {
        create_mod("radar", version).write(&home.path(&format!("mods/{name}")));
    }
    write_archive(
        &home,
        "mods/radar-1.10.0.zip",
        &create_mod("radar", "1.10.0"),
    );
    assert_eq!(list_versions(&home), ["radar 1.10.0"]);
    let report = run_outrigger(&home, "list --mods mods").success();
    assert_mentions(
        &report,
        &["radar-1.10.0 runs in place of mods/radar-1.10.0.zip"],
    );

    // A newer copy would hide what is installed.
    write_archive(&home, "old.zip", &create_mod("radar", "1.0.0"));
    run_outrigger(&home, "install old.zip --mods mods --force").success();
    assert_eq!(list_versions(&home), ["radar 1.0.0"]);
    write_archive(&home, "mods/radar-0.9.0.zip", &create_mod("radar", "0.9.0"));
    run_outrigger(&home, "uninstall radar --mods mods").success();
    assert!(read_tree(&home.path("mods")).is_empty());
}

#[test]
fn what_a_file_manager_leaves_is_no_part_of_a_mod() {
    let home = Home::new();
    generate_key(&home, "my.key");
    let radar = create_mod("radar", "1.0.0");
    pack_signed(&home, &radar, "my.key", "clean.zip");
    let littered = SYSTEM_FILES
        .iter()
        .fold(radar, |files, path| files.file(path, "x"));
    pack_signed(&home, &littered, "my.key", "a.zip");
    assert_eq!(
        fs::read(home.path("a.zip")).unwrap(),
        fs::read(home.path("clean.zip")).unwrap()
    );

    run_outrigger(&home, "install a.zip --mods mods").success();
    let sidecar = home.sidecar().start();
    let fingerprint = sidecar.wait_running("radar").fingerprint;
    let add_system_files = || {
        for directory in ["mods/radar", "mods/New folder"] {
            home.write(&format!("{directory}/desktop.ini"), "x");
        }
        for path in SYSTEM_FILES {
            home.write(&format!("mods/radar/{path}"), "x");
        }
        home.write("mods/$RECYCLE.BIN/S-1-5/desktop.ini", "x");
    };
    add_system_files();
    sidecar.reload("radar");
    assert_eq!(sidecar.wait_running("radar").fingerprint, fingerprint);
    drop(sidecar);
    assert_eq!(list_versions(&home), ["radar 1.0.0"]);
    assert_eq!(list_mods(&home)[0]["signature"], "valid");
    run_outrigger(&home, "install a.zip --mods mods").success();
    add_system_files();
    run_outrigger(&home, "uninstall radar --mods mods").success();
}

#[test]
fn files_beside_the_mod_are_ignored_but_a_second_mod_is_not() {
    let home = Home::new();
    create_mod("radar", "1.0.0").write(&home.path("download/Radar 1.0/radar"));
    for path in [
        "README.txt",
        ".DS_Store",
        "Radar 1.0/screenshot.png",
        "__MACOSX/mod.json",
    ] {
        home.write(&format!("download/{path}"), "x");
    }
    home.write("a.zip", zip_directory(&home.path("download")));
    run_outrigger(&home, "install a.zip --mods mods").success();
    assert_eq!(read_tree(&home.path("mods/radar")).len(), 3);

    create_mod("sonar", "1.0.0").write(&home.path("download/sonar"));
    home.write("a.zip", zip_directory(&home.path("download")));
    assert_rejected(
        &home,
        "install a.zip",
        &["several mods", "sonar/mod.json", "radar/mod.json"],
    );
}

#[test]
fn a_zip_in_the_mods_directory_runs_once_it_is_whole() {
    let home = Home::new();
    let sidecar = home.sidecar().start();
    write_archive(&home, "radar.zip", &create_mod("radar", "1.0.0"));
    let bytes = fs::read(home.path("radar.zip")).unwrap();
    home.write("mods/Radar 1.ZIP", &bytes[..bytes.len() / 2]);
    let fault = sidecar
        .wait_state("radar-1", ModState::Failed)
        .fault
        .unwrap();
    assert_mentions(
        &fault.message,
        &["mods/Radar 1.ZIP: ", "not copied completely"],
    );
    home.write("mods/Radar 1.ZIP", bytes);
    sidecar.wait_running("radar");

    write_archive(&home, "mods/radar-2.zip", &create_mod("radar", "2.0.0"));
    sidecar.wait_mod("radar", "update", |it| {
        it.version == "2.0.0" && it.state() == ModState::Running
    });
    let directories_id = sidecar.mods().directories_id;
    run_outrigger(&home, "uninstall radar --mods mods").success();
    wait_until("the mod to go", || sidecar.mods().mods.is_empty());
    assert!(read_tree(&home.path("mods")).is_empty());
    // Otherwise a game would take the mod for unavailable, and not for uninstalled.
    assert!(cfg!(windows) || sidecar.mods().directories_id == directories_id);
    let cache = read_tree(&home.path("defaults"));
    assert!(!cache.keys().any(|path| path.ends_with("mod/main.ts")));
}

#[test]
fn a_zip_survives_a_damaged_cache_and_is_replaced_by_an_update() {
    let home = Home::new();
    write_archive(&home, "mods/radar.zip", &create_mod("radar", "1.0.0"));
    assert_eq!(list_versions(&home), ["radar 1.0.0"]);
    let mut cached = read_tree(&home.path("defaults")).into_keys();
    let path = cached.find(|path| path.ends_with("mod/mod.json")).unwrap();
    fs::write(home.path("defaults").join(path), "").unwrap();
    assert_eq!(list_versions(&home), ["radar 1.0.0"]);

    write_archive(&home, "new.zip", &create_mod("radar", "1.1.0"));
    run_outrigger(&home, "install new.zip --mods mods").success();
    assert_eq!(list_versions(&home), ["radar 1.1.0"]);
    assert!(!home.path("mods/radar.zip").exists());
}
