//! The file names that every system can hold, so that a packed mod installs anywhere.

use std::collections::HashMap;
use std::path::Path;

use anyhow::ensure;

const FORBIDDEN: [char; 8] = ['<', '>', ':', '"', '|', '?', '*', '\\'];
const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

/// Every file and folder of one mod, under its name in capitals.
#[derive(Default)]
pub struct Names(HashMap<String, String>);

impl Names {
    /// Adds a file and the folders above it. `/` parts them.
    pub fn add(&mut self, file: &str) -> anyhow::Result<()> {
        let mut path = String::new();
        for name in file.split('/') {
            path += name;
            if let Some(flaw) = flaw(name) {
                anyhow::bail!("Windows cannot hold {path:.200?}: {flaw}; rename it");
            }
            let known = self.0.entry(path.to_uppercase()).or_insert(path.clone());
            ensure!(
                *known == path,
                "Windows cannot hold both {known:.200?} and {path:.200?}, which differ only in case; rename one"
            );
            path.push('/');
        }
        Ok(())
    }

    /// Files and folders together.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// A relative path as archives and messages give it, on any system.
pub fn with_slashes(file: &Path) -> String {
    Vec::from_iter(file.iter().map(|name| name.to_string_lossy())).join("/")
}

pub fn flaw(name: &str) -> Option<String> {
    if let Some(sign) = name.chars().find(|c| FORBIDDEN.contains(c) || *c < ' ') {
        return Some(format!("a name may not have {sign:?} in it"));
    }
    if name.ends_with(['.', ' ']) {
        return Some("a name may not end in a dot or a space".to_owned());
    }
    let stem = name.split('.').next()?.trim_end().to_uppercase();
    let unnumbered = stem.strip_suffix(|c| "0123456789¹²³".contains(c));
    let is_device = DEVICES.contains(&&*stem)
        || unnumbered.is_some_and(|kind| NUMBERED_DEVICES.contains(&kind));
    is_device.then(|| format!("{stem} is the name of a device"))
}
