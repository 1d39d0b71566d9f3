//! What a mod uses besides its code: the entries and patches in its JSON files, and its assets.

mod json_file;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use outrigger_proto::check::{Caller, CheckedCall, Declarations};
use outrigger_proto::limits::SETUP_BYTES;
use outrigger_proto::sdk::ModFiles;
use outrigger_proto::{Contract, Refusal};

use self::json_file::for_each_entry;
use super::manifest::ContentGlobs;
use super::{FileReader, LoadError, MANIFEST_FILE, ModSource};

const PATCH_CALL: &str = "content.patch";
/// A glob such as `*.json` is not meant for these.
const CONFIGURATION_FILES: [&str; 4] = [
    MANIFEST_FILE,
    "package.json",
    "package-lock.json",
    "jsconfig.json",
];
/// Hashing this much delays a scan by about a millisecond.
const MAX_SMALL_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct Content {
    /// The contract that `calls` were checked against. `None` if the manifest lists no files.
    contract: Option<Contract>,
    /// `ModSource::listing_hash` and the bundle's named files, when this was loaded.
    listing_hash: u128,
    named_files: Vec<String>,
    /// Entries first, then patches.
    pub calls: Result<Vec<CheckedCall>, LoadError>,
    /// Of the content files, their assets, and the files that the code names.
    pub hashes: BTreeMap<String, u128>,
}

impl Content {
    /// `source` must have its bundle. Blocks.
    pub fn load(source: &Arc<ModSource>, contract: &Contract) -> Self {
        let reader = FileReader::new(source.clone(), SETUP_BYTES);
        let calls = read_calls(source, contract, &reader);
        let mut hashes = reader.into_hashes();
        let named_files = source.list_named_files().to_vec();
        // A file that cannot be read fails the call that names it.
        let hash = |path: &String| Some((path.clone(), source.files.hash_file(path).ok()?));
        hashes.extend(named_files.iter().filter_map(hash));
        source.files.persist_hashes();
        Self {
            contract: source.manifest.has_content().then(|| contract.clone()),
            listing_hash: source.listing_hash,
            named_files,
            calls,
            hashes,
        }
    }

    /// Whether loading is too quick to be worth a background job.
    pub fn is_small(source: &ModSource) -> bool {
        let named_files = source.list_named_files();
        let sizes = named_files
            .iter()
            .flat_map(|path| source.dir.join(path).metadata());
        !source.manifest.has_content()
            && named_files.len() <= 256
            && sizes.map(|it| it.len()).sum::<u64>() <= MAX_SMALL_BYTES
    }

    pub fn is_for(&self, contract: &Contract) -> bool {
        self.contract.as_ref().is_none_or(|own| own == contract)
    }

    /// Whether loading it again would give the same result.
    pub fn is_current(&self, source: &ModSource, contract: &Contract) -> bool {
        self.listing_hash == source.listing_hash
            && self.named_files == source.list_named_files()
            && self.is_for(contract)
    }
}

fn read_calls(
    source: &ModSource,
    contract: &Contract,
    reader: &FileReader,
) -> Result<Vec<CheckedCall>, LoadError> {
    let manifest = &source.manifest;
    if !manifest.has_content() {
        return Ok(Vec::new());
    }
    let caller = Caller {
        contract: contract.clone(),
        ..manifest.caller()
    };
    let (mut calls, mut declarations) = (Vec::new(), Declarations::default());
    let (mut owners, mut expanded_bytes) = (HashMap::new(), 0);
    for globs in &manifest.content {
        let to_error = |text: String| {
            LoadError::new(MANIFEST_FILE, format!("{}: {text}", globs.get_section()))
        };
        let entry =
            (contract.calls().named(&globs.name)).map_err(|error| to_error(error.to_string()))?;
        if entry.sdk.key.is_empty() {
            return Err(to_error(format!(
                "{} is not content, since the game gives it no key; call it from setup",
                globs.name
            )));
        }
        let name_json = serde_json::Value::from(&*globs.name).to_string();
        for path in find_files(source, globs).map_err(to_error)? {
            match owners.insert(path, globs) {
                None => {}
                Some(owner) if owner == globs => continue,
                Some(owner) => {
                    let (section, name) = (owner.get_section(), &owner.name);
                    return Err(to_error(format!(
                        "{path} is also listed in {section} for {name}; narrow one of the globs"
                    )));
                }
            }
            let bytes = reader
                .read_file(path, SETUP_BYTES)
                .map_err(|text| LoadError::new(path, text))?;
            for_each_entry(path, &bytes, |json| {
                let call = match globs.is_patches {
                    false => CheckedCall::from_mod(contract, &globs.name, json, reader)?,
                    true => {
                        let json = format!("{{\"name\":{name_json},\"patch\":{json}}}");
                        CheckedCall::from_mod(contract, PATCH_CALL, &json, reader)?
                    }
                };
                declarations.accept_in_setup(&caller, &call)?;
                expanded_bytes += call.envelope().payload.len();
                if expanded_bytes > SETUP_BYTES {
                    return Err(Refusal::new(
                        "",
                        format!("exceeds the limit of {SETUP_BYTES} bytes for a mod's content"),
                    ));
                }
                calls.push(call);
                Ok(())
            })?;
        }
    }
    Ok(calls)
}

/// Returns the matches of each glob in turn, sorted by path. Letter case is ignored, as on Windows.
fn find_files<'a>(source: &'a ModSource, globs: &ContentGlobs) -> Result<Vec<&'a str>, String> {
    let own_files = source.spec.request.own_files.iter().map(String::as_str);
    let candidates = own_files.filter(|path| !CONFIGURATION_FILES.contains(path));
    let candidates = Vec::from_iter(candidates.map(|path| (path, path.to_lowercase())));
    let mut paths = Vec::new();
    for glob in &globs.globs {
        let (pattern, count) = (glob.to_lowercase(), paths.len());
        let matches = candidates
            .iter()
            .filter(|(_, key)| *key == pattern || fast_glob::glob_match(&pattern, key));
        paths.extend(matches.map(|(path, _)| *path));
        if paths.len() == count {
            return Err(format!(
                "{}: {glob:?} matches no file; correct it or remove it",
                globs.name
            ));
        }
    }
    Ok(paths)
}
