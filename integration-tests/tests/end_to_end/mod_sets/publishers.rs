//! The first signed version of a mod pins its publisher.

use std::fs::{self, File};

use harness::v1::{BlockReason, ModState, RemoveModDataRequest, SignatureState};
use harness::{Home, Mod, assert_mentions, run};
use outrigger_host::Host;
use serde_json::json;

use super::{get_damage, get_status, restart_game};
use crate::gameplay::content::run_command;
use crate::gameplay::{Dungeon, create_mod};

const RADAR: &str = r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount * 2 }));
items.register({ id: "radar" });
storage.set("runs", (storage.get("runs") ?? 0) + 1); say(storage.get("runs"));"#;

fn create_radar() -> Mod {
    create_mod("radar", RADAR).manifest("permissions", ["cheat"])
}

/// Returns the files of `unsigned` as they are packed with the key named `publisher`.
fn sign(home: &Home, unsigned: &Mod, publisher: &str) -> Mod {
    if !home.path(publisher).exists() {
        run(home.command("outrigger").args(["keygen", publisher])).success();
    }
    for directory in ["source", "signed"] {
        let _ = fs::remove_dir_all(home.path(directory));
    }
    unsigned.write(&home.path("source"));
    run_command(
        home,
        &format!("pack source --key {publisher} -o signed.zip"),
    )
    .success();
    let mut archive = zip::ZipArchive::new(File::open(home.path("signed.zip")).unwrap()).unwrap();
    archive.extract(home.path("signed")).unwrap();
    let signature = fs::read(home.path("signed/mod.sig")).unwrap();
    unsigned.clone().file("mod.sig", signature)
}

fn grant_cheat(dungeon: &Dungeon) {
    dungeon.update_mod(json!({ "modId": "radar", "permissions": { "cheat": true } }));
}

#[track_caller]
fn wait_until_blocked(dungeon: &mut Dungeon, reason: BlockReason, parts: &[&str]) {
    dungeon.wait_for_state("radar", ModState::Blocked);
    dungeon.wait_until(|it| it.declarations.len() == 1);
    let block = get_status(dungeon, "radar").info.unwrap().block.unwrap();
    assert_eq!((block.reason(), get_damage(dungeon)), (reason, 10.0));
    assert_mentions(&block.message, parts);
    assert_eq!(
        dungeon.sidecar.wait_state("radar", ModState::Blocked).pid,
        0
    );
}

#[test]
fn another_signature_blocks_a_mod_until_the_player_accepts_it_which_ends_only_its_grants() {
    let home = Home::new();
    sign(&home, &create_radar(), "stranger");
    fs::rename(home.path("signed/mod.sig"), home.path("stranger.sig")).unwrap();
    home.install(&sign(&home, &create_radar(), "author"));
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(dungeon.next_said(), 1);
    let mut pinned_key = get_status(&dungeon, "radar").pinned_key;
    assert_eq!(pinned_key.len(), 64);

    let signature_path = home.path("mods/radar/mod.sig");
    let accept = json!({ "modId": "radar", "acceptPublisher": true });
    for (run_count, expected) in [
        (2, "is signed with"),
        (3, "is unsigned"),
        (4, "invalid signature"),
    ] {
        grant_cheat(&dungeon);
        // A mod that is not blocked has nothing to accept.
        dungeon.update_mod(accept.clone());
        match run_count {
            2 => fs::rename(home.path("stranger.sig"), &signature_path).unwrap(),
            3 => fs::remove_file(&signature_path).unwrap(),
            _ => fs::rename(home.write("corrupt.sig", "corrupt"), &signature_path).unwrap(),
        }
        wait_until_blocked(
            &mut dungeon,
            BlockReason::Publisher,
            &[expected, &pinned_key],
        );
        dungeon = restart_game(dungeon, &home);
        wait_until_blocked(&mut dungeon, BlockReason::Publisher, &[expected]);
        assert!(get_status(&dungeon, "radar").permissions["cheat"]);

        dungeon.update_mod(accept.clone());
        assert_eq!(dungeon.next_said(), run_count);
        dungeon.wait_for_state("radar", ModState::Running);
        let status = get_status(&dungeon, "radar");
        assert_eq!(
            (status.permissions.len(), get_damage(&mut dungeon)),
            (0, 20.0)
        );
        assert_eq!(status.pinned_key, status.info.unwrap().publisher_key);
        assert_ne!(status.pinned_key.is_empty(), run_count == 2);
        pinned_key = status.pinned_key;
    }
}

#[test]
fn no_new_name_uninstall_retry_or_removal_of_data_evades_the_pinned_key() {
    let home = Home::new();
    let genuine = sign(&home, &create_radar(), "author");
    home.install(&genuine);
    let mut dungeon = Dungeon::start(&home);
    assert_eq!(dungeon.next_said(), 1);
    let impostor = create_mod("radar", "console.log('impostor ran');").manifest("version", "0.0.1");
    home.install(&impostor.clone().manifest("name", "Other"));
    wait_until_blocked(&mut dungeon, BlockReason::Publisher, &["is unsigned"]);
    dungeon.sidecar.reload("radar");
    let (mod_id, name) = ("radar".to_owned(), Some("Other".to_owned()));
    (dungeon
        .control()
        .remove_mod_data(&RemoveModDataRequest { mod_id, name }))
    .unwrap();
    wait_until_blocked(&mut dungeon, BlockReason::Publisher, &["is unsigned"]);
    home.uninstall("radar");
    dungeon.wait_until(|it| it.state.mods.is_empty());
    home.install(&sign(&home, &impostor, "stranger"));
    wait_until_blocked(&mut dungeon, BlockReason::Publisher, &["is signed with"]);

    home.install(&genuine);
    assert_eq!(dungeon.next_said(), 2);
    assert!(!dungeon.sidecar.stderr().contains("impostor ran"));
}

#[test]
fn a_game_with_trusted_keys_runs_no_other_mod() {
    let home = Home::new().with_mod(&create_radar());
    home.install(&sign(&home, &create_mod("official", ""), "studio"));
    let dungeon = Dungeon::start(&home);
    let radar = get_status(&dungeon, "radar").info.unwrap();
    assert_eq!(
        (radar.state(), radar.signature()),
        (ModState::Running, SignatureState::Unsigned)
    );
    let key = get_status(&dungeon, "official").pinned_key;
    drop(dungeon);

    home.install(&sign(&home, &create_radar(), "stranger"));
    let mut dungeon = Dungeon::start_with(&home, |it| it.trusted_keys([key.to_uppercase()]));
    dungeon.wait_until_ready();
    dungeon.wait_for_state("official", ModState::Running);
    wait_until_blocked(&mut dungeon, BlockReason::UntrustedKey, &["trusted keys"]);
    assert_eq!(get_status(&dungeon, "radar").pinned_key, "");
    let accept = json!({ "modId": "radar", "acceptPublisher": true });
    let result = (dungeon.control()).update_mod(outrigger_proto::sdk::from_json(&accept).unwrap());
    assert_mentions(&result.unwrap_err().to_string(), &["cannot accept radar"]);

    for (keys, expected) in [(vec![], "at least one"), (vec!["abc"], "64 hexadecimal")] {
        let builder = Host::builder()
            .attach_only()
            .run_dir(home.path("other-run"));
        let result = builder
            .store_dir(home.path("other-data"))
            .trusted_keys(keys)
            .start();
        assert_mentions(&result.unwrap_err().to_string(), &["trustedKeys", expected]);
    }
}

#[test]
fn a_permission_that_an_update_asks_for_again_is_not_granted() {
    let home = Home::new().with_mod(&create_radar());
    let dungeon = Dungeon::start(&home);
    grant_cheat(&dungeon);
    for (version, permissions) in [("2.0.0", json!([])), ("3.0.0", json!(["cheat", "stage"]))] {
        let update = create_radar().manifest("version", version);
        update
            .manifest("permissions", permissions)
            .write(&home.path("update"));
        fs::rename(
            home.path("update/mod.json"),
            home.path("mods/radar/mod.json"),
        )
        .unwrap();
        dungeon.wait_until(|it| it.state.mods[0].info.as_ref().unwrap().version == version);
    }
    assert_eq!(get_status(&dungeon, "radar").permissions.len(), 0);
}
