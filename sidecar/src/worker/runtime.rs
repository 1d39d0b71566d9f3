//! The TypeScript that every worker runs: embedded in this executable, and unpacked as JavaScript.

use std::path::{Path, PathBuf};
use std::{fs, io};

use outrigger_bundler::{NODE_MODULES, WASM_MODULE, transpile};
use outrigger_proto::Contract;
use serde_json::{Map, Value, json};
use url::Url;
use xxhash_rust::xxh3::Xxh3;

use super::modules::{GAME_MODULE, files_for};
use crate::mods::bundle::write_atomically;

/// `sdk-ts/src` and `sdk-ts/runtime`, as paths and contents.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));
pub const WORKER_ENTRY: &str = "./runtime/main.js";
pub const TESTER_ENTRY: &str = "./runtime/tester.js";
const IMPORT_MAP: &str = "imports.json";

#[derive(Debug)]
pub struct Runtime {
    pub dir: PathBuf,
}

impl Runtime {
    /// The folder is named after its contents and each file appears whole, so sidecars can share it.
    pub fn unpack(cache_dir: &Path, contract: &Contract) -> io::Result<Self> {
        let files = Vec::from_iter(
            files_for(contract).chain([(IMPORT_MAP, import_map("./").to_string().into())]),
        );
        let files = || files.iter().map(|(name, text)| (*name, &**text));
        let mut hash = Xxh3::new();
        files().for_each(|(_, text)| hash.update(text.as_bytes()));
        let runtime = Self {
            dir: cache_dir.join(format!("runtime-{:016x}", hash.digest())),
        };
        for (name, text) in files() {
            let path = runtime.dir.join(to_unpacked_name(name));
            // A power failure can leave a new file empty.
            if fs::metadata(&path).is_ok_and(|file| file.len() > 0) {
                continue;
            }
            let text = match name {
                IMPORT_MAP => text.to_owned(),
                _ => transpile(name, text).map_err(io::Error::other)? + "\n",
            };
            fs::create_dir_all(path.parent().unwrap_or(cache_dir))?;
            write_atomically(&path, &text)?;
        }
        Ok(runtime)
    }

    pub fn import_map(&self) -> PathBuf {
        self.dir.join(IMPORT_MAP)
    }

    /// The same map, for a file that lies in another folder.
    pub fn imports_from_elsewhere(&self) -> Value {
        import_map(&folder_url(&self.dir))
    }
}

/// `base` is the address of the runtime's folder.
fn import_map(base: &str) -> Value {
    let at = |path: &str| format!("{base}{}", path.trim_start_matches("./"));
    // The engine has no flag against these, and an import map can block them by name only.
    let names = NODE_MODULES
        .split_whitespace()
        .flat_map(|name| [name.to_owned(), format!("node:{name}")]);
    let mut imports: Map<String, Value> = names.map(|name| (name, Value::Null)).collect();
    imports.insert("@outrigger/sdk".into(), at("src/mod.js").into());
    imports.insert(
        "@outrigger/game".into(),
        at(&to_unpacked_name(GAME_MODULE)).into(),
    );
    imports.insert("@outrigger/sdk/testing".into(), at("src/testing.js").into());
    imports.insert(WASM_MODULE.into(), at("src/wasm.js").into());
    // The engine checks no permission for a module that it has loaded, so only this keeps mods
    // from importing the runtime.
    let runtime = at("runtime/");
    imports.insert(runtime.clone(), Value::Null);
    // The engine finds its entry through this map too. Neither exports anything.
    for entry in [WORKER_ENTRY, TESTER_ENTRY] {
        imports.insert(at(entry), at(entry).into());
    }
    json!({ "imports": imports, "scopes": { &runtime: { &runtime: runtime } } })
}

fn to_unpacked_name(name: &str) -> String {
    name.strip_suffix(".ts")
        .map_or(name.to_owned(), |stem| format!("{stem}.js"))
}

/// The address of a file, whose path is absolute.
pub fn file_url(path: &Path) -> String {
    Url::from_file_path(path).map_or_else(|()| String::new(), String::from)
}

/// What the addresses of a folder's files start with.
pub fn folder_url(path: &Path) -> String {
    file_url(path).trim_end_matches('/').to_owned() + "/"
}
