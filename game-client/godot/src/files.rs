//! Turns Godot's paths into what the host needs. In an export, `res://` is inside the pack, where
//! only Godot can read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf, absolute};
use std::{fs, io};

use godot::classes::{ClassDb, Engine, FileAccess, Os};
use godot::prelude::*;
use outrigger_host::Contract;

use crate::error::{Error, Result};

const PROJECT_PREFIX: &str = "res://";
const FILE_LIST_HEADER: &str = "outrigger extracted files, version 1";

/// Returns the absolute path of a `user://`, `res://` or plain path.
pub fn globalize_path(path: &str) -> Result<PathBuf> {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    let mut settings = settings.expect("Godot always has ProjectSettings");
    let path = PathBuf::from(settings.call("globalize_path", vslice![path]).to_string());
    absolute(&path).map_err(at_path(&path))
}

/// Returns the `res://` or other path of `path`, which an inspector may have stored as `uid://`.
pub fn resolve_uid(path: &GString) -> GString {
    (ClassDb::singleton().class_call_static("ResourceUID", "ensure_path", &[path.to_variant()]))
        .to()
}

pub fn load_contract(path: &GString) -> Result<Contract> {
    if path.is_empty() {
        return Err(Error::NoContract);
    }
    let path = resolve_uid(path);
    if !FileAccess::file_exists(&path) {
        return Err(Error::ContractNotFound(path.to_string()));
    }
    let directory = path.get_base_dir();
    let contract = Contract::from_reader(&path.get_file().to_string(), move |name| {
        let path = directory.path_join(name);
        if !FileAccess::file_exists(&path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        io::read_to_string(FileAccess::get_file_as_bytes(&path).as_slice())
    })?;
    match contract.info().kits.first() {
        Some(kit) => Err(Error::UnsupportedKit(kit.clone())),
        None => Ok(contract),
    }
}

/// Returns a directory on the disk with the files of `path`. One that is only in a pack is
/// extracted below `data_directory`.
pub fn resolve_directory(path: &str, data_directory: &Path) -> Result<PathBuf> {
    let directory = globalize_path(path)?;
    let Some(relative) = path.strip_prefix(PROJECT_PREFIX) else {
        return Ok(directory);
    };
    // A pack has no empty directories, so only the editor can tell that one is missing.
    if Os::singleton().has_feature("editor") {
        if directory.is_dir() {
            return Ok(directory);
        }
        if !is_directory(path) {
            return Err(Error::DirectoryNotFound(path.to_owned()));
        }
    }
    let name = GString::from(relative.trim_end_matches('/')).uri_encode();
    let packed = data_directory.join("packed");
    let directory = packed.join(format!("res-{name}"));
    extract_directory(path, &directory, &packed.join(format!("files-{name}.txt")))?;
    Ok(directory)
}

/// Writes only the files that differ, so the sidecar's caches stay valid. It deletes only files
/// that it extracted earlier, which `list_path` names: a player may have installed mods here.
fn extract_directory(source: &str, target: &Path, list_path: &Path) -> Result<()> {
    fs::create_dir_all(target).map_err(at_path(target))?;
    let mut names = BTreeSet::new();
    if is_directory(source) {
        list_files(&source.into(), "", &mut names);
    }
    let source = GString::from(source);
    let previous_list = fs::read_to_string(list_path).unwrap_or_default();
    let previous_names = previous_list
        .strip_prefix(FILE_LIST_HEADER)
        .unwrap_or_default();
    for name in previous_names
        .lines()
        .filter(|it| !it.is_empty() && !names.contains(*it))
    {
        let path = target.join(name);
        let _ = fs::remove_file(&path);
        let mut parents = path.ancestors().skip(1).take_while(|it| *it != target);
        parents.all(|parent| fs::remove_dir(parent).is_ok());
    }
    let list = (names.iter()).fold(FILE_LIST_HEADER.to_owned(), |list, name| list + "\n" + name);
    write_if_changed(list_path, list.as_bytes())?;
    for name in &names {
        let bytes = FileAccess::get_file_as_bytes(&source.path_join(name));
        write_if_changed(&target.join(name), bytes.as_slice())?;
    }
    Ok(())
}

fn list_files(root: &GString, prefix: &str, names: &mut BTreeSet<String>) {
    let directory = root.path_join(prefix).to_string();
    let list = |method| {
        call_dir_access(method, &directory)
            .to::<PackedStringArray>()
            .to_vec()
    };
    names.extend(
        list("get_files_at")
            .iter()
            .map(|name| format!("{prefix}{name}")),
    );
    for name in list("get_directories_at") {
        list_files(root, &format!("{prefix}{name}/"), names);
    }
}

fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|existing| existing == bytes) {
        return Ok(());
    }
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map_err(at_path(parent))?;
    fs::write(path, bytes).map_err(at_path(path))
}

fn is_directory(path: &str) -> bool {
    call_dir_access("dir_exists_absolute", path).booleanize()
}

fn call_dir_access(method: &str, path: &str) -> Variant {
    ClassDb::singleton().class_call_static("DirAccess", method, vslice![path])
}

fn at_path(path: &Path) -> impl FnOnce(io::Error) -> Error {
    let path = path.to_owned();
    move |cause| Error::File { path, cause }
}
