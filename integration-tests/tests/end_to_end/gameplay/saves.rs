//! Mods' `save` data through new games, exports, loads and faults.

use harness::{Home, Mod, TIMEOUT, assert_mentions};
use outrigger_host::v1;
use serde_json::{Value, json};

use super::{Dungeon, create_mod};

/// Counts kills, and throws on the monster "bug". On a command, it says its kills in `save` and
/// in memory.
fn create_tally(id: &str) -> Mod {
    let body = r#"let killsInMemory = 0;
        const random = Math.random();
        ctx.on("monster.killed", ({ text }) => {
          if (text === "bug") throw new Error("bug");
          killsInMemory += 1;
          save.set("kills", (save.get("kills") ?? 0) + 1);
        });
        ctx.on("command.typed", ({ text }) => {
          if (text === "seed") say([save.seed, random]);
          else if (text === "version") say(save.previousVersion);
          else say([save.get("kills") ?? 0, killsInMemory]);
        });"#;
    create_mod(id, body)
}

fn kill_monsters(dungeon: &mut Dungeon, count: usize) {
    (0..count).for_each(|_| dungeon.emit("monster.killed", "rat"));
}

fn run_command(dungeon: &mut Dungeon, command: &str) -> Value {
    dungeon.emit("command.typed", command);
    dungeon.next_said()
}

#[track_caller]
fn export_blob(dungeon: &Dungeon) -> Vec<u8> {
    let exported = dungeon.control().export_save(TIMEOUT).unwrap();
    assert_eq!(exported.late_mods, [""; 0]);
    exported.data
}

#[test]
fn a_tally_goes_back_with_an_older_save_and_is_empty_in_a_new_game() {
    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    kill_monsters(&mut dungeon, 300);
    let blob = export_blob(&dungeon);
    kill_monsters(&mut dungeon, 5);

    let report = dungeon.control().load_save(&blob).unwrap();
    assert_eq!(report, v1::SaveReport::default());
    kill_monsters(&mut dungeon, 1);
    assert_eq!(run_command(&mut dungeon, "kills"), json!([301, 1]));

    kill_monsters(&mut dungeon, 5);
    dungeon.control().new_save(1).unwrap();
    assert_eq!(run_command(&mut dungeon, "kills"), json!([0, 0]));
    assert_eq!(dungeon.sidecar.mod_info("tally").fault, None);
}

#[test]
fn a_tally_survives_a_throw_and_a_killed_sidecar() {
    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    kill_monsters(&mut dungeon, 3);
    dungeon.emit("monster.killed", "bug");
    kill_monsters(&mut dungeon, 5);
    let blob = export_blob(&dungeon);
    assert_eq!(run_command(&mut dungeon, "kills"), json!([8, 5]));

    let mut dungeon = dungeon.restart_sidecar(&home);
    dungeon.wait_for_state("tally", v1::ModState::Running);
    assert_eq!(run_command(&mut dungeon, "kills"), json!([8, 0]));
    assert_eq!(export_blob(&dungeon), blob);
}

#[test]
fn the_seed_is_fixed_by_the_saved_game() {
    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    let mut start_game = |seed| {
        dungeon.control().new_save(seed).unwrap();
        (run_command(&mut dungeon, "seed"), export_blob(&dungeon))
    };
    let [(first, blob), (again, _), (other, _)] = [7, 7, u64::MAX].map(&mut start_game);
    assert_eq!(first, again);
    assert!(
        first[0] != other[0] && first[1] != other[1],
        "{first} {other}"
    );
    dungeon.control().load_save(&blob).unwrap();
    assert_eq!(run_command(&mut dungeon, "seed"), first);
}

#[test]
fn a_load_reports_other_mods_and_carries_a_missing_mods_data() {
    let home = Home::new().with_mod(&create_tally("tally"));
    home.install(&create_mod("updated", ""));
    let mut dungeon = Dungeon::start(&home);
    kill_monsters(&mut dungeon, 2);
    let blob = export_blob(&dungeon);
    drop(dungeon);

    let home = Home::new().with_mod(&create_mod("added", ""));
    home.install(&create_mod("updated", "").manifest("version", "2.0.0"));
    let dungeon = Dungeon::start_with(&home, |builder| builder);
    let expected = v1::SaveReport {
        missing_mods: vec!["tally".to_owned()],
        changed_mods: vec!["updated".to_owned()],
        added_mods: vec!["added".to_owned()],
    };
    assert_eq!(dungeon.control().inspect_save(&blob).unwrap(), expected);
    assert_eq!(dungeon.control().load_save(&blob).unwrap(), expected);
    let blob = export_blob(&dungeon);
    drop(dungeon);

    let home = Home::new().with_mod(&create_tally("tally").manifest("version", "3.0.0"));
    let mut dungeon = Dungeon::start(&home);
    dungeon.control().load_save(&blob).unwrap();
    assert_eq!(run_command(&mut dungeon, "version"), "1.2.3");
    assert_eq!(run_command(&mut dungeon, "kills"), json!([2, 0]));
    let blob = export_blob(&dungeon);
    dungeon.control().load_save(&blob).unwrap();
    assert_eq!(run_command(&mut dungeon, "version"), "3.0.0");
}

#[test]
fn a_corrupt_blob_changes_nothing() {
    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    let mut blob = export_blob(&dungeon);
    kill_monsters(&mut dungeon, 2);
    blob.pop();
    let error = dungeon.control().load_save(&blob).unwrap_err();
    assert_mentions(&error.to_string(), &["data", "corrupt or truncated"]);
    assert_eq!(run_command(&mut dungeon, "kills"), json!([2, 2]));
}

#[test]
#[cfg(unix)]
fn a_stalled_mod_is_late_and_contributes_its_last_complete_state() {
    use harness::os;
    use rustix::process::Signal;
    use std::time::Duration;

    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    kill_monsters(&mut dungeon, 2);
    let blob = export_blob(&dungeon);
    let pid = dungeon.sidecar.mod_info("tally").pid;
    os::signal(pid, Signal::STOP);
    kill_monsters(&mut dungeon, 1);
    let exported = dungeon
        .control()
        .export_save(Duration::from_millis(100))
        .unwrap();
    assert_eq!(
        (exported.late_mods, exported.data),
        (vec!["tally".to_owned()], blob.clone())
    );

    // A worker that is killed in mid-export leaves a blob that loads.
    let control = dungeon.control().clone();
    let export = std::thread::spawn(move || control.export_save(TIMEOUT).unwrap());
    os::signal(pid, Signal::KILL);
    dungeon
        .control()
        .load_save(&export.join().unwrap().data)
        .unwrap();
    let kills = run_command(&mut dungeon, "kills");
    assert!(kills == json!([2, 0]) || kills == json!([3, 0]), "{kills}");
}

#[test]
#[cfg(unix)]
fn grpcurl_starts_exports_and_loads_a_game() {
    let home = Home::new().with_mod(&create_tally("tally"));
    let mut dungeon = Dungeon::start(&home);
    let grpcurl = dungeon.sidecar.grpcurl(harness::Role::Game);
    grpcurl.call("Saves/New", json!({ "seed": 1 })).success();
    kill_monsters(&mut dungeon, 4);
    let exported = grpcurl
        .call("Saves/Export", json!({ "timeoutMs": 50000 }))
        .json();
    kill_monsters(&mut dungeon, 4);
    let report = grpcurl
        .call("Saves/Load", json!({ "data": exported["data"] }))
        .json();
    assert_eq!(report["missingMods"], json!([]));
    assert_eq!(run_command(&mut dungeon, "kills"), json!([4, 0]));
    let refused = grpcurl.call("Saves/Inspect", json!({ "data": "AAAA" }));
    assert_mentions(&refused.stderr, &["InvalidArgument", "Saves/Export"]);
}
