//! The files that a mod's strings name, such as a panel's image.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

/// The longest path that a declaration can hold.
const MAX_SUFFIX_BYTES: usize = 256;

/// A string names each file whose path ends with it, from the extension on, so that
/// `` `icons/${name}.png` `` names every PNG file.
#[derive(Default)]
pub struct NamedFiles {
    string_hashes: HashSet<u64>,
}

impl NamedFiles {
    pub fn add_string(&mut self, string: &str) {
        if string.len() <= MAX_SUFFIX_BYTES {
            let path = string
                .to_lowercase()
                .replace("\\\\", "/")
                .replace('\\', "/");
            self.string_hashes
                .insert(xxh3_64(path.trim_start_matches("./").as_bytes()));
        }
    }

    pub fn is_named(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let last_start = path.rfind(['.', '/']).map_or(0, |index| index + 1);
        (path.len().saturating_sub(MAX_SUFFIX_BYTES)..=last_start)
            .filter_map(|start| path.get(start..))
            .any(|suffix| {
                !suffix.is_empty() && self.string_hashes.contains(&xxh3_64(suffix.as_bytes()))
            })
    }
}
