//! Bundles on disk, in `bundles/MOD_ID` of the cache that all games share.
//!
//! `HASH.js` and `HASH.map` are named after their content. `KEY.json` is the last [`Bundle`] of one
//! [`BundleSpec`], and is used only if each of its inputs is unchanged.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::SystemTime;
use std::{fs, io};

use outrigger_bundler::{Output, SourceMap};
use outrigger_proto::Folders;
use outrigger_proto::transport::create_private_dir;
use xxhash_rust::xxh3::Xxh3;

use super::{Bundle, BundleSpec, Code};
use crate::os;

const FORMAT_VERSION: u32 = 1;
const BUNDLES_DIRECTORY: &str = "bundles";
/// Three for each bundle. One mod has several at once: installed, in `dev`, and one for each test file.
const MAX_FILES_PER_MOD: usize = 96;

/// Another build of this executable may bundle differently.
static EXECUTABLE_STAMP: LazyLock<Option<(u64, SystemTime)>> = LazyLock::new(|| {
    let metadata = fs::metadata(os::get_own_executable()).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
});

/// Returns the cached bundle of `spec` if it is current. Blocks.
pub fn load_bundle(spec: &BundleSpec) -> Option<Bundle> {
    let directory = open_directory(&spec.mod_id).ok()?;
    let json = fs::read(get_index_path(&directory, spec)).ok()?;
    let mut bundle: Bundle = serde_json::from_slice(&json).ok()?;
    if let Ok(code) = &mut bundle.result {
        code.path = get_code_path(&directory, code);
    }
    bundle.is_current(spec).then_some(bundle)
}

pub fn store_code(mod_id: &str, output: &Output) -> io::Result<Code> {
    let directory = open_directory(mod_id)?;
    fs::create_dir_all(&directory)?;
    let mut code = Code {
        hash: hash_code(output.code.as_bytes(), &output.source_map),
        has_decorators: output.has_decorators,
        path: PathBuf::new(),
        source_map: OnceLock::new(),
    };
    code.path = get_code_path(&directory, &code);
    for (path, text) in [
        (&code.get_source_map_path(), &output.source_map),
        (&code.path, &output.code),
    ] {
        write_atomically(path, text)?;
        // An identical file keeps its modification time, by which `store_index` would evict it.
        let file = fs::File::options().write(true).open(path);
        let _ = file.and_then(|it| it.set_modified(SystemTime::now()));
    }
    Ok(code)
}

/// Also evicts the mod's oldest files.
pub fn store_index(spec: &BundleSpec, bundle: &Bundle) -> io::Result<()> {
    let directory = open_directory(&spec.mod_id)?;
    fs::create_dir_all(&directory)?;
    write_atomically(
        &get_index_path(&directory, spec),
        &serde_json::to_string(bundle)?,
    )?;
    let entries = fs::read_dir(directory)?.flatten();
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        Some((
            Reverse(entry.metadata().ok()?.modified().ok()?),
            entry.path(),
        ))
    }));
    files.sort();
    for (_, path) in files.iter().skip(MAX_FILES_PER_MOD) {
        let _ = fs::remove_file(path);
    }
    Ok(())
}

/// Whether the files of `code` exist and are not corrupt. If so, loads its source map. Blocks.
pub fn verify_code(code: &Code) -> bool {
    let bytes = fs::read(&code.path).unwrap_or_default();
    let source_map = fs::read_to_string(code.get_source_map_path()).unwrap_or_default();
    let is_valid = hash_code(&bytes, &source_map) == code.hash;
    if is_valid {
        (code.source_map).get_or_init(|| SourceMap::parse(&source_map).unwrap_or_default());
    }
    is_valid
}

pub fn remove_bundles(mod_id: &str) -> io::Result<()> {
    match fs::remove_dir_all(open_directory(mod_id)?) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Writes a file that other processes may be reading. An identical file is never replaced, since
/// Landlock lets a starting worker read the inode, and not the path.
pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let is_identical = || fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes());
    let temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    fs::write(&temporary, text)?;
    match temporary.persist_noclobber(path) {
        Err(failure) if !is_identical() => match failure.file.persist(path) {
            // Windows replaces no file that is open.
            Err(failure) if !is_identical() => Err(failure.error),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

pub fn describe_cache_error(cache_directory: &Path, error: &io::Error) -> String {
    format!(
        "cannot write the cache {}: {error}; free some space there, or set OUTRIGGER_CACHE_DIR to another directory that you own",
        cache_directory.display()
    )
}

/// A sidecar scans its mods before it knows its game, and a bundle is the same for every game.
pub fn get_cache_directory() -> PathBuf {
    Folders::of("").cache
}

/// Returns the mod's directory in the cache, which may not exist yet.
pub fn open_directory(mod_id: &str) -> io::Result<PathBuf> {
    let cache_directory = get_cache_directory();
    create_private_dir(&cache_directory)?;
    Ok(dunce::canonicalize(cache_directory)?
        .join(BUNDLES_DIRECTORY)
        .join(mod_id))
}

fn get_index_path(directory: &Path, spec: &BundleSpec) -> PathBuf {
    let mut hasher = Xxh3::new();
    (*EXECUTABLE_STAMP, spec).hash(&mut hasher);
    directory.join(format!("v{FORMAT_VERSION}-{:016x}.json", hasher.finish()))
}

/// Deno lowers standard decorators only in a TypeScript file.
fn get_code_path(directory: &Path, code: &Code) -> PathBuf {
    let extension = if code.has_decorators { "ts" } else { "js" };
    directory.join(format!("{:032x}.{extension}", code.hash))
}

fn hash_code(code: &[u8], source_map: &str) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(code);
    hasher.update(source_map.as_bytes());
    hasher.digest128()
}
