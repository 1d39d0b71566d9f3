//! Games with no contract under one interpreter have separate stores.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use outrigger_host::{Contract, DiskStore, Store, resolve_store_dir};
use tempfile::TempDir;

use crate::store::put;

const TEST: &str = "store_location::each_script_has_its_own_store_and_finds_its_earlier_data";
const MODS_VARIABLE: &str = "STORE_LOCATION_MODS";

/// Runs in the child process. Prints the number of launches that its store has recorded.
fn count_launch(mods_directory: PathBuf) {
    let directory = resolve_store_dir(&Contract::default(), &[mods_directory]).unwrap();
    let store = DiskStore::open(directory).unwrap();
    let count = store.get(b"count").unwrap().map_or(0, |value| value[0]) + 1;
    put(&store, "count", Some(&[count]));
    println!("count={count};");
}

/// Runs this test's executable under the name `executable`, and returns what it counts.
fn launch(home: &Path, executable: &str, script: &str, mods_directory: &str) -> u8 {
    let (executable, script) = (home.join(executable), home.join(script));
    if !executable.exists() {
        fs::hard_link(env::current_exe().unwrap(), &executable).unwrap();
    }
    fs::create_dir_all(script.parent().unwrap()).unwrap();
    fs::write(&script, "").unwrap();
    let mut command = Command::new(executable);
    command.arg(script).args(["--exact", "--nocapture", TEST]);
    command
        .env("XDG_DATA_HOME", home)
        .env(MODS_VARIABLE, home.join(mods_directory));
    let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let (_, rest) = stdout.split_once("count=").expect(&stdout);
    rest.split_once(';').unwrap().0.parse().unwrap()
}

#[test]
fn each_script_has_its_own_store_and_finds_its_earlier_data() {
    if let Some(mods_directory) = env::var_os(MODS_VARIABLE) {
        return count_launch(mods_directory.into());
    }
    let home = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let home = home.path();
    let shared_store = DiskStore::open(home.join("outrigger/programs/python3.13")).unwrap();
    put(&shared_store, "count", Some(&[10]));
    drop(shared_store);

    assert_eq!(launch(home, "python3.13", "one/main.py", "mods"), 11);
    assert_eq!(launch(home, "python3.13", "two/main.py", "mods"), 11);
    assert_eq!(launch(home, "python3.13", "two/main.py", "other-mods"), 11);
    assert_eq!(launch(home, "python3.14", "one/main.py", "mods"), 12);
    fs::rename(home.join("one"), home.join("moved")).unwrap();
    assert_eq!(
        launch(home, "python3.13", "moved/main.py", "moved/mods"),
        13
    );

    assert_eq!(launch(home, "compiled-game", "a.sav", "mods"), 1);
    assert_eq!(launch(home, "compiled-game", "b.sav", "other-mods"), 2);
}
