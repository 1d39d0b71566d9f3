//! A mod with a valid manifest: its bundle, and a fingerprint of the files that it uses.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use outrigger_bundler::{Request, UsedFile, is_package_path};
use outrigger_proto::Contract;
use outrigger_proto::check::CheckedCall;
use url::Url;
use xxhash_rust::xxh3::Xxh3;

use super::assets::{AssetReader, FileStore, hash_reader};
use super::bundle::{self, Bundle, BundleSpec, Code};
use super::content::Content;
use super::file_tree::{
    files, is_for_players, is_hidden_or_backup, is_left_by_tools, is_test, list_files,
    list_files_except, unreadable,
};
use super::manifest::Manifest;
use super::names::with_slashes;
use super::signature::{Signature, Verification};
use super::{LoadError, MANIFEST_FILE};

const DEFAULT_MAIN: &str = "main.ts";
/// Version 0.1 loaded no larger mod.
const MAX_LEGACY_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct ModSource {
    /// Canonical.
    pub dir: PathBuf,
    pub manifest: Manifest,
    /// The entry file, inside `dir`. A content pack may have none.
    pub main: Option<PathBuf>,
    pub spec: Arc<BundleSpec>,
    /// A scan leaves this empty. `Bundler::attach` and `into_bundled` fill it.
    pub bundle: Option<Arc<Bundle>>,
    /// Filled after `bundle`, by `Bundler::attach` or `with_content_for`.
    pub(super) content: Option<Arc<Content>>,
    pub(super) files: Arc<FileStore>,
    /// Of the path, size and times of each of its own files.
    pub(super) listing_hash: u128,
    byte_count: u64,
    /// By id. Empty until the mods are sorted.
    pub dependencies: BTreeMap<String, Arc<ModSource>>,
    /// Of the files that it uses, its libraries' included. Empty until it `is_bundled`.
    pub fingerprint: String,
    /// The same through edits and upgrades, and new once it is removed and put back. May be empty.
    pub installation: String,
    /// A scan leaves it unverified. `Bundler::attach` and `verify_signature` verify it.
    pub signature: Signature,
}

/// Mods are equal if one need not be reloaded for the other.
impl PartialEq for ModSource {
    fn eq(&self, other: &Self) -> bool {
        let identities = [self, other].map(|source| {
            let bundles = source
                .with_libraries()
                .into_iter()
                .flat_map(|it| &it.bundle);
            Vec::from_iter(bundles.map(|bundle| bundle.get_identity()))
        });
        (&self.main, &self.manifest, &identities[0])
            == (&other.main, &other.manifest, &identities[1])
            && (&self.fingerprint, &self.installation) == (&other.fingerprint, &other.installation)
            && self.signature == other.signature
    }
}

impl ModSource {
    pub(super) fn open(dir: &Path, manifest: Manifest) -> Result<Self, LoadError> {
        let dir = dunce::canonicalize(dir).map_err(|error| unreadable(".", error))?;
        let listing = list_files(&dir)?;
        let mut listing_hasher = Xxh3::new();
        listing.hash(&mut listing_hasher);
        let own_files = listing
            .iter()
            .map(|(path, _)| path)
            .filter(|path| is_for_players(path));
        let entry = find_entry(&dir, &manifest)?;
        let main = entry.as_ref().map(|entry| dir.join(entry));
        let request = Request {
            entry: entry.as_deref().map(with_slashes).unwrap_or_default(),
            manifest: MANIFEST_FILE.to_owned(),
            own_files: own_files.map(|file| with_slashes(file)).collect(),
            dependencies: manifest.dependencies.keys().cloned().collect(),
        };
        Ok(Self {
            spec: Arc::new(BundleSpec {
                mod_id: manifest.id.clone(),
                directory: dir.clone(),
                request,
            }),
            bundle: None,
            content: None,
            files: FileStore::get_shared(&manifest.id, &dir),
            listing_hash: listing_hasher.digest128(),
            byte_count: listing.iter().map(|(_, stamp)| stamp.byte_count).sum(),
            installation: super::installed::installation_of(&dir),
            signature: Signature::detect(&dir),
            dependencies: BTreeMap::new(),
            fingerprint: String::new(),
            dir,
            manifest,
            main,
        })
    }

    /// Blocks while it reads every file of a signed mod, unless the result is cached.
    pub fn verify_signature(&self) -> Signature {
        if self.signature != Signature::Unverified {
            return self.signature.clone();
        }
        let (id, directory) = (&self.manifest.id, &self.dir);
        let cached = Verification::find_current(None, id, directory);
        cached
            .unwrap_or_else(|| Verification::verify_and_store(id, directory))
            .signature
    }

    pub fn depending_on(mut self, dependencies: BTreeMap<String, Arc<Self>>) -> Self {
        self.dependencies = dependencies;
        self.fingerprint = self.compute_fingerprint().unwrap_or_default();
        self
    }

    pub(super) fn with_bundle(mut self, bundle: Arc<Bundle>) -> Self {
        self.bundle = Some(bundle);
        self.fingerprint = self.compute_fingerprint().unwrap_or_default();
        self
    }

    pub(super) fn set_content(&mut self, content: Option<Arc<Content>>) {
        self.content = content;
        self.fingerprint = self.compute_fingerprint().unwrap_or_default();
    }

    /// Loads its content files and hashes its assets. It must have its bundle. Blocks.
    pub fn with_content_for(mut self, game: &Contract) -> Self {
        let content = Content::load(&Arc::new(self.clone()), game);
        self.set_content(Some(Arc::new(content)));
        self
    }

    /// Waits for its own bundle, on the default budgets. Its libraries must have theirs.
    pub async fn into_bundled(self) -> Self {
        let bundle = bundle::load_or_build(&self.spec).await;
        self.with_bundle(bundle)
    }

    /// Whether it and its libraries have their bundles and content, or the errors that prevent them.
    pub fn is_bundled(&self) -> bool {
        !self.fingerprint.is_empty()
    }

    /// Games store fingerprints, so the format must not change.
    fn compute_fingerprint(&self) -> Option<String> {
        let metadata = &self.bundle.as_ref()?.metadata;
        let imported = metadata
            .used_files
            .iter()
            .map(|(path, file)| (path, &file.hash));
        let files = imported.chain(&self.content.as_ref()?.hashes);
        let files = BTreeMap::from_iter(files.map(|(path, hash)| (Path::new(path), (path, hash))));
        let mut hash = Xxh3::new();
        for (path, file_hash) in files.into_values() {
            hash.update(format!("{path}\0{file_hash:x}\0").as_bytes());
        }
        for setting in &metadata.settings {
            hash.update(format!("{setting}\0").as_bytes());
        }
        for library in self.libraries() {
            hash.update(
                library
                    .is_bundled()
                    .then_some(&library.fingerprint)?
                    .as_bytes(),
            );
        }
        Some(format!("{:032x}", hash.digest128()))
    }

    /// The mod with one of its test files as the entry.
    pub async fn entered_by(&self, file: &Path) -> Self {
        let mut source = self.clone();
        source.main = Some(self.dir.join(file));
        Arc::make_mut(&mut source.spec).request.entry = with_slashes(file);
        source.into_bundled().await
    }

    /// The `ctx.mods` of a run with no optional dependency.
    pub fn list_dependency_versions(&self) -> BTreeMap<String, String> {
        let dependencies = self.dependencies.iter();
        (dependencies.map(|(id, it)| (id.clone(), it.manifest.version.to_string()))).collect()
    }

    /// A mod without code starts no process.
    pub fn has_code(&self) -> bool {
        self.main.is_some()
    }

    /// The entries and patches in its JSON files, checked against its game.
    pub fn content_calls(&self) -> &[CheckedCall] {
        let calls = self
            .content
            .as_ref()
            .and_then(|it| it.calls.as_deref().ok());
        calls.unwrap_or_default()
    }

    /// Whether it or one of its libraries may use `save`, judging by its imports.
    pub fn uses_save(&self) -> bool {
        let mut bundles = self.with_libraries().into_iter().flat_map(|it| &it.bundle);
        bundles.any(|bundle| bundle.metadata.imports_save)
    }

    /// Returns `None` if no file of the mod has the content of `key`. Blocks.
    pub fn open_asset(&self, key: &str) -> Option<AssetReader> {
        self.files.open_asset(key)
    }

    /// The files that strings in its code name, and its manifest if it has no code.
    pub(super) fn list_named_files(&self) -> &[String] {
        self.bundle
            .as_ref()
            .map_or(&[], |bundle| &bundle.metadata.named_files)
    }

    pub fn get_code(&self) -> Option<&Code> {
        self.bundle.as_ref()?.result.as_ref().ok()
    }

    /// The URL that a worker imports. It is empty for a mod without code, which starts no worker.
    pub fn get_module_url(&self) -> String {
        let url = self
            .get_code()
            .and_then(|code| Url::from_file_path(&code.path).ok());
        url.map(String::from).unwrap_or_default()
    }

    pub fn get_used_file(&self, path: &str) -> Option<&UsedFile> {
        self.bundle.as_ref()?.metadata.used_files.get(path)
    }

    /// Itself, and each mod that it imports, directly or not.
    pub fn with_libraries(&self) -> Vec<&Self> {
        self.and_all(|one| one.libraries().collect())
    }

    /// Itself, and each mod that it depends on, directly or not.
    pub fn with_dependencies(&self) -> Vec<&Self> {
        self.and_all(|one| one.dependencies.values().map(Arc::as_ref).collect())
    }

    /// The mods that it imports directly.
    pub fn libraries(&self) -> impl Iterator<Item = &Self> {
        let ids = self.bundle.iter().flat_map(|it| &it.metadata.libraries);
        ids.filter_map(|id| self.dependencies.get(id).map(Arc::as_ref))
    }

    fn and_all(&self, next: impl Fn(&Self) -> Vec<&Self>) -> Vec<&Self> {
        let (mut waiting, mut all) = (vec![self], Vec::<&Self>::new());
        while let Some(one) = waiting.pop() {
            if all.iter().all(|known| known.manifest.id != one.manifest.id) {
                waiting.extend(next(one));
                all.push(one);
            }
        }
        all
    }

    /// Whether a fingerprint that was stored is this mod's. Version 0.1 stored the folder's hash.
    pub fn has_fingerprint(&self, stored: &str) -> bool {
        let is_the_folders = || self.byte_count <= MAX_LEGACY_BYTES && self.has_files_hash(stored);
        self.is_bundled() && !stored.is_empty() && (stored == self.fingerprint || is_the_folders())
    }

    /// Version 0.1 stored hashes that include files such as `Thumbs.db`.
    pub(super) fn has_files_hash(&self, stored: &str) -> bool {
        let is_match = |with_system_files| {
            self.hash_files(with_system_files)
                .is_ok_and(|it| it == stored)
        };
        is_match(false) || is_match(true)
    }

    /// Hashes all its own files, used or not.
    pub(super) fn hash_files(&self, with_system_files: bool) -> Result<String, LoadError> {
        let is_excluded = if with_system_files {
            is_hidden_or_backup
        } else {
            is_left_by_tools
        };
        let mut hash = Xxh3::new();
        for (path, stamp) in list_files_except(&self.dir, is_excluded)? {
            hash.update(format!("{}\0{}\0", with_slashes(&path), stamp.byte_count).as_bytes());
            File::open(self.dir.join(&path))
                .and_then(|file| hash_reader(&mut hash, file))
                .map_err(|error| unreadable(path.display(), error))?;
        }
        Ok(format!("{:032x}", hash.digest128()))
    }

    /// Its test files, in order and relative to `dir`.
    pub fn tests(&self) -> Result<Vec<PathBuf>, LoadError> {
        let mut files = files(&self.dir)?;
        files.retain(|file| is_test(file));
        Ok(files)
    }
}

/// Returns the entry file relative to `dir`, or `None` for a content pack without code.
fn find_entry(dir: &Path, manifest: &Manifest) -> Result<Option<PathBuf>, LoadError> {
    // A `main.js` that the manifest does not name is a mistake, and not a mod without code.
    let has_script = || {
        [DEFAULT_MAIN, "main.js"]
            .iter()
            .any(|name| dir.join(name).exists())
    };
    if manifest.main.is_none() && manifest.has_content() && !has_script() {
        return Ok(None);
    }
    let name = manifest.main.as_deref().unwrap_or(DEFAULT_MAIN);
    let create_error = |text: &str| LoadError::new(MANIFEST_FILE, format!("main: {name:?} {text}"));
    let main = dunce::canonicalize(dir.join(name))
        .ok()
        .filter(|main| main.is_file());
    let main = main.ok_or_else(|| {
        create_error("does not exist; create it, or name the entry file in \"main\"")
    })?;
    match main.strip_prefix(dir) {
        Ok(entry) if !is_package_path(&with_slashes(entry)) => Ok(Some(entry.to_owned())),
        _ => Err(create_error(
            "is outside the mod's directory; move it inside",
        )),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn what_version_0_1_stored_for_a_quarantine_or_a_recording_still_fits() {
        let dir = tempfile::tempdir().unwrap();
        let manifest = r#"{"id":"a","name":"A","version":"1.0.0","apiVersion":1}"#;
        for (file, text) in [("Thumbs.db", "a"), ("main.ts", ""), ("mod.json", manifest)] {
            fs::write(dir.path().join(file), text).unwrap();
        }
        let hashed = format!("Thumbs.db\x001\0amain.ts\x000\0mod.json\x0054\0{manifest}");
        let stored = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(hashed.as_bytes()));
        let fits = || {
            let source = crate::mods::read(dir.path().into()).source.unwrap();
            let fingerprint = "of the used files".to_owned();
            ModSource {
                fingerprint,
                ..Arc::unwrap_or_clone(source)
            }
            .has_fingerprint(&stored)
        };
        assert!(fits());
        fs::write(dir.path().join("main.ts"), " ").unwrap();
        assert!(!fits());
    }
}
