//! Keys, signatures, the index, installing and updating, and the files that players leave about.

#[cfg(unix)]
mod downloads;
#[cfg(unix)]
mod game_api;
#[cfg(unix)]
mod index;
#[cfg(target_os = "linux")]
mod interruptions;
mod player_files;
#[cfg(unix)]
mod signatures;
#[cfg(unix)]
mod web_server;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use harness::{Finished, Home, Mod, assert_mentions, run};
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// `arguments` are separated by spaces.
fn run_outrigger(home: &Home, arguments: &str) -> Finished {
    run(home.command("outrigger").args(arguments.split(' ')))
}

fn create_mod(id: &str, version: &str) -> Mod {
    let main = format!("export default {{ setup() {{}} }}; // {version}");
    Mod::new(id, &main).manifest("version", version)
}

/// Returns each file below `directory` by its relative path.
fn read_tree(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(directory)
        .min_depth(1)
        .into_iter()
        .flatten();
    let read_entry = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(directory).unwrap().to_owned();
        (path, fs::read(entry.path()).unwrap_or_default())
    };
    entries.map(read_entry).collect()
}

/// Zips `directory` as a player's archiver would.
fn zip_directory(directory: &Path) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in read_tree(directory) {
        if directory.join(&path).is_file() {
            let name = path.to_str().unwrap().replace('\\', "/");
            archive
                .start_file(name, SimpleFileOptions::default())
                .unwrap();
            archive.write_all(&content).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

/// Writes an unsigned archive, without the trial run that `pack` makes.
fn write_archive(home: &Home, path: &str, files: &Mod) {
    let directory = tempfile::tempdir().unwrap();
    files.write(directory.path());
    home.write(path, zip_directory(directory.path()));
}

/// Adds these mods to the index in `site`.
#[cfg(unix)]
fn publish(home: &Home, mods: &[Mod]) {
    for files in mods {
        let number = fs::read_dir(home.path("site")).map_or(0, Iterator::count);
        write_archive(home, &format!("site/mod {number}.zip"), files);
    }
    run_outrigger(home, "index site").success();
}

/// Returns the public key.
fn generate_key(home: &Home, path: &str) -> String {
    let report = run_outrigger(home, &format!("keygen {path} --json")).json();
    report["publisherKey"].as_str().unwrap().to_owned()
}

fn pack_signed(home: &Home, files: &Mod, key_path: &str, output: &str) {
    let _ = fs::remove_dir_all(home.path("source"));
    files.write(&home.path("source"));
    run_outrigger(home, &format!("pack source --key {key_path} -o {output}")).success();
}

fn list_mods(home: &Home) -> Vec<Value> {
    serde_json::from_value(run_outrigger(home, "list --mods mods --json").json()).unwrap()
}

/// Returns "ID VERSION" for each mod, sorted.
fn list_versions(home: &Home) -> Vec<String> {
    let format_mod = |it: &Value| format!("{} {}", it["id"], it["version"]).replace('"', "");
    let mut versions = Vec::from_iter(list_mods(home).iter().map(format_mod));
    versions.sort();
    versions
}

/// Asserts that the command fails with each of `expected` in its message, and changes nothing in `mods`.
#[track_caller]
fn assert_rejected(home: &Home, arguments: &str, expected: &[&str]) {
    let before = read_tree(&home.path("mods"));
    assert_mentions(
        &run_outrigger(home, &format!("{arguments} --mods mods")).failure(),
        expected,
    );
    assert!(
        read_tree(&home.path("mods")) == before,
        "{arguments} changed the mods"
    );
}
