//! Writes a mod's archive.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use outrigger_bundler::{Entry, PACKAGES_DIRECTORY, is_package_path};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::mods::bundle::Bundle;
use crate::mods::names::{Names, with_slashes};
use crate::mods::signature::{PrivateKey, SIGNATURE_FILE, copy_and_hash, sign_files};
use crate::mods::{ModSource, file_tree};

const LICENCE_WORDS: [&str; 4] = ["license", "licence", "copying", "notice"];

/// The same files and key give the same bytes, whatever the files' times, owners and modes. Returns
/// the number of the mod's files.
pub fn pack(source: &ModSource, key: Option<&PrivateKey>, output: &File) -> anyhow::Result<usize> {
    let mut files = file_tree::files(&source.dir)?;
    files.retain(|file| file_tree::is_for_players(file));
    if let Some(bundle) = &source.bundle {
        let inputs = list_required_inputs(source, bundle)?;
        let listed = BTreeSet::from_iter(files.clone());
        files.extend(inputs.into_iter().filter(|file| !listed.contains(file)));
    }
    // `keygen` may have been run in the mod's directory.
    files.retain(|file| !PrivateKey::is_key_file(&source.dir.join(file)));
    files.retain(|file| !file.iter().any(file_tree::is_system_name));
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .unix_permissions(0o644);
    let mut archive = ZipWriter::new(BufWriter::new(output));
    let (mut names, mut hashes) = (Names::default(), BTreeMap::new());
    for file in &files {
        ensure!(
            file.to_str().is_some(),
            "the name {file:?} is not UTF-8; rename it"
        );
        let name = with_slashes(file);
        names.add(&name)?;
        archive.start_file(&name, options)?;
        let hash = File::open(source.dir.join(file))
            .and_then(|input| copy_and_hash(input, &mut archive))
            .with_context(|| format!("cannot pack {name}"))?;
        hashes.insert(name, hash);
    }
    if let Some(key) = key {
        names.add(SIGNATURE_FILE)?;
        archive.start_file(SIGNATURE_FILE, options)?;
        archive.write_all(sign_files(key, &hashes).as_bytes())?;
    }
    archive.finish()?.flush()?;
    Ok(files.len())
}

/// The files that bundling the mod again takes, and its packages' licences.
fn list_required_inputs(source: &ModSource, bundle: &Bundle) -> anyhow::Result<BTreeSet<PathBuf>> {
    // Unless it affects the bundle, `tsconfig.json` is for the editor alone.
    let needs_configuration = !bundle.metadata.settings.is_empty();
    let mut files = BTreeSet::new();
    for (path, entry) in &bundle.inputs {
        let is_package = is_package_path(path);
        let is_required = match entry {
            Entry::Link(_) if is_package => bail!(
                "{path} is a link, which an archive cannot hold; remove node_modules and run `npm install --install-links`"
            ),
            Entry::File => is_package,
            Entry::Content(_) if is_package => true,
            // A hidden file may be private, so `pack` fails rather than publish one that is imported.
            Entry::Content(_) => match source.get_used_file(path) {
                Some(_) => !file_tree::is_left_by_tools(Path::new(path)),
                None => needs_configuration,
            },
            _ => false,
        };
        files.extend(is_required.then(|| PathBuf::from(path)));
    }
    let directories = files.iter().flat_map(|file| file.ancestors().skip(1));
    for directory in BTreeSet::from_iter(
        directories
            .filter(|directory| directory.starts_with(PACKAGES_DIRECTORY))
            .map(Path::to_owned),
    ) {
        for entry in fs::read_dir(source.dir.join(&directory))? {
            let (entry, is_licence) = (entry?, |name: &str| {
                LICENCE_WORDS.iter().any(|word| name.contains(word))
            });
            if is_licence(&entry.file_name().to_string_lossy().to_lowercase())
                && entry.file_type()?.is_file()
            {
                files.insert(directory.join(entry.file_name()));
            }
        }
    }
    Ok(files)
}
