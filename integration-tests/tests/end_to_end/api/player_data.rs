//! A player's data survives renames, unavailable directories and a corrupt store.

use std::fs;

use harness::{Home, Mod, Server, assert_mentions, run};
use serde_json::{Value, json};

/// A mod that counts its starts, and may draw.
fn create_counter(name: impl Into<Value>) -> Mod {
    let body = r#"const count = (storage.get("count") ?? 0) + 1;
        storage.set("count", count);
        ctx.on("storage.saved", () => report("count", count));"#;
    Mod::setup("counter", body)
        .manifest("name", name)
        .manifest("permissions", json!(["stage"]))
}

fn count_start(home: &Home) -> Value {
    home.game().start().report("counter", "count")
}

fn grant_stage(game: &Server) {
    game.wait_all_running(1);
    game.update_mod(json!({ "modId": "counter", "permissions": { "stage": true } }));
}

fn is_stage_granted(game: &Server) -> bool {
    let state = game.wait_game("the counter to be listed", |state| !state.mods.is_empty());
    state.mods[0].permissions.get("stage") == Some(&true)
}

#[test]
fn a_mod_keeps_its_data_when_an_edit_or_an_update_renames_it() {
    let home = Home::new().with_mod(&create_counter(json!({ "en": "Meter", "fr": "Compteur" })));
    let game = home.game().start();
    assert_eq!(game.report("counter", "count"), 1);
    grant_stage(&game);
    let manifest_path = home.path("mods/counter/mod.json");
    let manifest = fs::read_to_string(&manifest_path).unwrap();
    fs::write(manifest_path, manifest.replace("Meter", "Gauge")).unwrap();
    assert_eq!(game.wait_reports("counter", "count", 2), [1, 2]);
    assert!(is_stage_granted(&game));
    drop(game);

    home.install(&create_counter("Tally").manifest("version", "2.0.0"));
    assert_eq!(count_start(&home), 3);
}

#[test]
#[cfg(unix)]
fn left_data_is_restored_through_grpc_and_the_command() {
    let home = Home::new().with_mod(&create_counter("Old"));
    assert_eq!([count_start(&home), count_start(&home)], [1, 2]);
    let game = home.game().start();
    assert_eq!(game.report("counter", "count"), 3);
    home.uninstall("counter");
    game.wait_game("the uninstall", |state| state.mods.is_empty());
    home.install(&create_counter("New"));
    assert_eq!(game.wait_reports("counter", "count", 2), [3, 1]);

    let request = json!({ "modId": "counter", "name": "Old" });
    let state = (game
        .grpcurl(harness::Role::Game)
        .call("Game/RestoreModData", request))
    .json();
    assert_eq!(state["leftData"][0]["name"], "New (2)");
    assert_eq!(game.wait_reports("counter", "count", 3), [3, 1, 4]);
    let restore = || run(home.game_command("restore-mod-data").arg("counter")).success();
    restore();
    assert_eq!(game.wait_reports("counter", "count", 4), [3, 1, 4, 2]);
    drop(game);
    restore();
    assert_eq!(count_start(&home), 5);
}

#[test]
fn grants_survive_an_unavailable_mods_directory() {
    type Substitute = fn(&std::path::Path);
    let substitutes: [(&str, Substitute); 3] = [
        ("missing", |_| {}),
        ("an empty mount point", |path| fs::create_dir(path).unwrap()),
        ("unreadable", |path| fs::write(path, "").unwrap()),
    ];
    for directory in ["mods", "workshop"] {
        let home = Home::new();
        create_counter("Meter").write(&home.path(directory).join("counter"));
        let (path, workshop) = (home.path(directory), home.path("workshop"));
        let start = || {
            home.game()
                .args(&["--mods", workshop.to_str().unwrap()])
                .start()
        };
        grant_stage(&start());
        for (state, substitute) in substitutes {
            fs::rename(&path, home.path("away")).unwrap();
            substitute(&path);
            let game = start();
            game.wait_log(&["[counter]", "its data and grants are kept"]);
            game.update_settings(json!({ "theme": state }));
            drop(game);
            let _ = fs::remove_dir(&path).or_else(|_| fs::remove_file(&path));
            fs::rename(home.path("away"), &path).unwrap();
            assert!(is_stage_granted(&start()), "{directory} was {state}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn grants_end_when_the_mod_alone_is_taken_out_of_its_directory() {
    let home = Home::new().with_mod(&create_counter("Meter"));
    create_counter("Other")
        .manifest("id", "other")
        .write(&home.path("mods/other"));
    let game = home.game().start();
    game.wait_all_running(2);
    game.update_mod(json!({ "modId": "counter", "permissions": { "stage": true } }));
    fs::rename(home.path("mods/counter"), home.path("away")).unwrap();
    game.wait_game("the uninstall", |state| state.mods.len() == 1);
    fs::rename(home.path("away"), home.path("mods/counter")).unwrap();
    game.wait_all_running(2);
    assert!(!is_stage_granted(&game));
}

#[test]
fn the_game_starts_on_a_corrupt_store_and_removal_offers_to_delete_the_copy() {
    let home = Home::new().with_mod(&create_counter("Meter"));
    assert_eq!([count_start(&home), count_start(&home)], [1, 2]);
    let path = home.path("data/journals/store");
    let mut bytes = fs::read(&path).unwrap();
    bytes[0] ^= 1;
    fs::write(&path, &bytes).unwrap();
    let game = home.game().start();
    assert_eq!(game.report("counter", "count"), 3);
    let copy = game.state().store.unwrap().recovery.unwrap().copy;
    assert_eq!(fs::read(copy).unwrap(), bytes);

    let offer = run(home.game_command("remove-mod-data").arg("counter")).success();
    assert_mentions(&offer, &["damaged-1", "remove --delete-copies"]);
    run(home.game_command("remove").arg("--delete-copies")).success();
    assert!(!home.path("data/damaged-1").exists());
    assert_eq!(game.state().store.unwrap().copies, [""; 0]);
}
