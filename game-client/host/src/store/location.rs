//! Chooses the directory of a game's default store.

use std::ffi::OsString;
use std::path::{Path, PathBuf, absolute};
use std::{env, fs, io};

use outrigger_proto::transport::{create_private_dir, default_home};
use outrigger_proto::{Contract, Folders};
use xxhash_rust::xxh3::Xxh3;

use super::StoreError;
use super::directory::get_journal_path;
use super::recovery::copy_durably;

/// Executables that run many games. Each may have a version or a platform after its name.
const INTERPRETERS: [&str; 24] = [
    "bun", "deno", "dotnet", "electron", "godot", "java", "javaw", "julia", "love", "lovec",
    "lovr", "lua", "luajit", "mono", "node", "nodejs", "nw", "perl", "php", "pypy", "python",
    "pythonw", "ruby", "unity",
];
/// In an interpreted game's directory. It holds a version stamp and the script's path.
const SCRIPT_FILE: &str = "script";
const SCRIPT_STAMP: &str = "outrigger-script 1 ";

/// The user's directory for the store of a game with no contract whose executable has
/// this name, which must be a file name.
fn default_store_dir(game: &str) -> PathBuf {
    default_home().join("programs").join(game)
}

/// Returns the directory of the default store of a game that names these mods directories.
///
/// A game is identified by its contract's id or else by its executable. Under an interpreter
/// it is identified by its script and its first mods directory, and its first store is a copy
/// of the one that it used before, if there is one.
pub fn resolve_store_dir(
    contract: &Contract,
    mods_dirs: &[PathBuf],
) -> Result<PathBuf, StoreError> {
    if !contract.info().id.is_empty() {
        return Ok(Folders::of(&contract.info().id).home);
    }
    let executable = get_executable_name()?;
    let executable_directory = default_store_dir(&executable);
    if !is_interpreter(&executable) {
        return Ok(executable_directory);
    }
    let script = find_script(env::args_os().skip(1));
    let mods_directory = mods_dirs.first().and_then(|path| absolute(path).ok());
    let mut hasher = Xxh3::new();
    for path in [&script, &mods_directory.unwrap_or_default()] {
        for component in path.components() {
            hasher.update(component.as_os_str().as_encoded_bytes());
            hasher.update(b"/");
        }
        hasher.update(b"\0");
    }
    let stem = script.file_stem().unwrap_or_default().to_string_lossy();
    let directory = default_store_dir(&format!("{stem:.40}-{:016x}", hasher.digest()));
    if directory.join(SCRIPT_FILE).exists() {
        return Ok(directory);
    }
    let previous = find_moved_game(&script).unwrap_or(executable_directory);
    // On a read-only or full disk, the data is still read where it is.
    Ok(match create_from(&previous, &directory, &script) {
        Err(_) if previous.exists() => previous,
        _ => directory,
    })
}

fn get_executable_name() -> Result<String, StoreError> {
    let path = env::current_exe().map_err(|cause| {
        StoreError(format!(
            "cannot find the game's executable ({cause}); name a directory with `store_dir`"
        ))
    })?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.strip_suffix(env::consts::EXE_SUFFIX);
    Ok(stem.unwrap_or(&name).to_owned())
}

fn is_interpreter(executable: &str) -> bool {
    let executable = executable.to_lowercase();
    let mut suffixes = INTERPRETERS
        .iter()
        .filter_map(|name| executable.strip_prefix(name));
    let is_version = |suffix: &str| {
        let version = suffix.trim_start_matches(['-', '_', '.', 'v']);
        version.starts_with(|first: char| first.is_ascii_digit())
    };
    suffixes.any(|suffix| matches!(suffix, "" | "-sgen" | "-mono") || is_version(suffix))
}

/// The first argument that is an existing path or follows `-m`, or else the working directory.
fn find_script(mut arguments: impl Iterator<Item = OsString>) -> PathBuf {
    while let Some(argument) = arguments.next() {
        if argument == "-m" {
            return arguments.next().unwrap_or_default().into();
        }
        if let Ok(path) = fs::canonicalize(argument) {
            return path;
        }
    }
    env::current_dir().unwrap_or_default()
}

/// The most recently written store of a script that has this file name and no longer exists.
fn find_moved_game(script: &Path) -> Option<PathBuf> {
    let has_moved = |directory: &PathBuf| {
        let text = fs::read_to_string(directory.join(SCRIPT_FILE)).unwrap_or_default();
        let old = Path::new(text.strip_prefix(SCRIPT_STAMP).unwrap_or_default());
        old.is_absolute() && old.file_name() == script.file_name() && !old.exists()
    };
    let get_modified =
        |directory: &PathBuf| get_journal_path(directory).metadata().ok()?.modified().ok();
    let entries = fs::read_dir(default_store_dir("")).ok()?.flatten();
    let directories = entries.map(|entry| entry.path());
    directories.filter(has_moved).max_by_key(get_modified)
}

/// Copies, because other games may have shared the `previous` store.
fn create_from(previous: &Path, directory: &Path, script: &Path) -> io::Result<()> {
    let (from, to) = (get_journal_path(previous), get_journal_path(directory));
    create_private_dir(directory)?;
    if from.exists() && !to.exists() {
        let temporary = to.with_extension(std::process::id().to_string());
        copy_durably(&from, &temporary)
            .and_then(|()| outrigger_proto::os::rename(&temporary, &to))
            .inspect_err(|_| drop(fs::remove_file(&temporary)))?;
    }
    let text = format!("{SCRIPT_STAMP}{}", script.display());
    fs::write(directory.join(SCRIPT_FILE), text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpreters_are_recognized_with_any_version() {
        for name in [
            "python3.13",
            "Python",
            "love",
            "luajit-2.1.0",
            "mono-sgen",
            "Godot_v4.4-stable_win64",
        ] {
            assert!(is_interpreter(name), "{name}");
        }
        for name in ["lovely", "monopoly", "love-letter", "game", "bunny2"] {
            assert!(!is_interpreter(name), "{name}");
        }
    }
}
