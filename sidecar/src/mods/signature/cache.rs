//! Caches a verification on disk, so that a warm start reads none of a signed mod's files.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Signature, walk_files};
use crate::mods::assets::FileStamp;
use crate::mods::bundle::{open_directory, write_atomically};
use crate::os;

const FORMAT_VERSION: u32 = 1;

/// The result for one state of a mod's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    stamp: u128,
    pub signature: Signature,
}

impl Verification {
    /// Returns `known`, or else the result on disk, if no file has changed since. Blocks.
    pub fn find_current(known: Option<Self>, mod_id: &str, directory: &Path) -> Option<Self> {
        let stamp = stamp_files(directory);
        let is_current = |it: &Self| it.stamp == stamp;
        known.filter(is_current).or_else(|| {
            let json = fs::read(get_cache_path(mod_id, directory).ok()?).ok()?;
            serde_json::from_slice(&json).ok().filter(is_current)
        })
    }

    /// Reads every file of the mod. Only a valid result is stored, since a read error may not recur.
    pub fn verify_and_store(mod_id: &str, directory: &Path) -> Self {
        // The stamp comes first, so a file that changes meanwhile is verified again.
        let stamp = stamp_files(directory);
        let signature = Signature::verify(directory);
        let verification = Self { stamp, signature };
        if verification.signature.get_key().is_some() {
            let _ = get_cache_path(mod_id, directory).and_then(|path| {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                write_atomically(&path, &serde_json::to_string(&verification)?)
            });
        }
        verification
    }
}

/// Hashes the name, the size and the times of each file below `directory`.
pub fn stamp_files(directory: &Path) -> u128 {
    let mut hasher = Xxh3::new();
    for (path, entry) in walk_files(directory).flatten() {
        let metadata = fs::metadata(entry.path()).ok();
        let stamp = metadata.map(|it| (FileStamp::from(&it), os::get_change_time(&it)));
        (path, stamp).hash(&mut hasher);
    }
    hasher.digest128()
}

fn get_cache_path(mod_id: &str, directory: &Path) -> io::Result<PathBuf> {
    let key = xxh3_64(directory.as_os_str().as_encoded_bytes());
    Ok(open_directory(mod_id)?.join(format!("signature-v{FORMAT_VERSION}-{key:016x}.json")))
}
