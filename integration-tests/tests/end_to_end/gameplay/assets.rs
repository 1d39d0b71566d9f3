//! Assets: keys in place of paths, and the bytes behind them.

use std::fs;

use harness::{Home, assert_mentions, run, wait_for};

use super::content::{run_command, write_pack};
use super::{Dungeon, create_mod};

const ITEM: &str = r#"{ "id": "sabre", "icon": "sabre.png" }"#;

fn get_icon_key(dungeon: &Dungeon) -> String {
    let items = dungeon.list_items();
    items[1]["value"]["icon"].as_str().unwrap().to_owned()
}

fn read_asset(dungeon: &Dungeon, key: &str) -> Option<Vec<u8>> {
    dungeon.control().open_asset(key).ok()
}

#[test]
fn a_key_follows_the_content_of_its_file() {
    let home = Home::new();
    write_pack(&home, "mods/a", "content", ITEM);
    home.write("mods/a/sabre.png", "first");
    let dungeon = Dungeon::start(&home);
    let first_key = get_icon_key(&dungeon);
    assert_eq!(read_asset(&dungeon, &first_key).unwrap(), b"first");

    fs::rename(
        home.write("temporary", "second"),
        home.path("mods/a/sabre.png"),
    )
    .unwrap();
    let second_key = wait_for("a new key", || {
        Some(get_icon_key(&dungeon)).filter(|key| *key != first_key)
    });
    assert_eq!(read_asset(&dungeon, &second_key).unwrap(), b"second");
    for key in [&first_key, "a/mod.json", "a/../a/sabre.png", ""] {
        assert_eq!(read_asset(&dungeon, key), None, "{key}");
    }
}

#[cfg(unix)]
#[test]
fn a_key_stays_readable_while_any_file_has_its_content() {
    let home = Home::new();
    let items = r#"[{ "id": "a", "icon": "a.png" }, { "id": "b", "icon": "b.png" }]"#;
    write_pack(&home, "mods/a", "content", items);
    home.write("mods/a/a.png", "same");
    home.write("mods/a/b.png", "same");
    let dungeon = Dungeon::start(&home);
    let key = get_icon_key(&dungeon);
    fs::rename(
        home.write("temporary", "changed"),
        home.path("mods/a/a.png"),
    )
    .unwrap();
    assert_eq!(read_asset(&dungeon, &key).unwrap(), b"same");
}

#[test]
fn a_call_passes_a_key_for_a_computed_path() {
    let body = "ctx.on('command.typed', ({ text }) => sound.play({ file: text }));";
    let home = Home::new().with_mod(&create_mod("a", body).file("sounds/hit.ogg", "sound"));
    let mut dungeon = Dungeon::start(&home);
    dungeon.emit("command.typed", "sounds/hit.ogg");
    let (_, _, argument) = dungeon.next_call();
    assert_eq!(
        read_asset(&dungeon, argument["file"].as_str().unwrap()).unwrap(),
        b"sound"
    );
    dungeon.emit("command.typed", "../../mods/a/mod.json");
    assert_mentions(
        &dungeon.sidecar.wait_fault("a").message,
        &["inside the mod's"],
    );
}

#[cfg(unix)]
#[test]
fn a_link_that_is_swapped_in_leads_to_no_file_outside() {
    let home = Home::new();
    write_pack(&home, "mods/a", "content", ITEM);
    home.write("mods/a/sabre.png", "same");
    let dungeon = Dungeon::start(&home);
    let key = get_icon_key(&dungeon);
    std::os::unix::fs::symlink(home.write("outside.png", "same"), home.path("link")).unwrap();
    fs::rename(home.path("link"), home.path("mods/a/sabre.png")).unwrap();
    assert_eq!(read_asset(&dungeon, &key), None);
}

#[test]
fn a_start_does_not_read_a_file_whose_size_and_times_are_unchanged() {
    let home = Home::new();
    write_pack(&home, "mods/a", "content", ITEM);
    let path = home.write("mods/a/sabre.png", "first");
    let get_fingerprint = || {
        Dungeon::launch_sidecar(&home)
            .start()
            .wait_running("a")
            .fingerprint
    };
    let (fingerprint, modified) = (
        get_fingerprint(),
        path.metadata().unwrap().modified().unwrap(),
    );
    fs::write(&path, "other").unwrap();
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(modified).unwrap();
    assert_eq!(get_fingerprint(), fingerprint);
    file.set_modified(std::time::SystemTime::now()).unwrap();
    assert_ne!(get_fingerprint(), fingerprint);
}

#[test]
fn a_pack_is_packed_and_installed_with_its_assets() {
    let home = Home::new();
    write_pack(&home, "source/a", "content", ITEM);
    home.write("source/a/sabre.png", "image");
    assert_mentions(
        &run_command(&home, "pack source/a -o a.zip").success(),
        &["3 files"],
    );
    run(home
        .command("outrigger")
        .args(["install", "a.zip", "--mods", "mods"]))
    .success();
    let dungeon = Dungeon::start(&home);
    assert_eq!(
        read_asset(&dungeon, &get_icon_key(&dungeon)).unwrap(),
        b"image"
    );
}
