//! Mods as they lie on disk: manifests, folders and load order.

pub mod archive;
mod assets;
pub mod bundle;
mod content;
pub mod directories;
mod discovery;
mod file_reader;
mod file_tree;
pub mod game_copy;
pub mod installed;
mod libraries;
mod manifest;
pub mod names;
mod order;
pub mod signature;
mod source;
mod watch;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use outrigger_proto::Contract;

pub use self::bundle::Bundler;
use self::discovery::{id_from_name, possible_mods};
pub use self::file_reader::FileReader;
pub use self::libraries::with_dependencies;
pub use self::manifest::{MANIFEST_FILE, Manifest, read as read_manifest};
pub use self::order::resolve_relations;
pub use self::signature::Signature;
pub use self::source::ModSource;
pub use self::watch::Watcher;

/// In a mod's directory. It is hidden, so it is neither packed nor a reason to reload.
pub const TYPES_DIRECTORY: &str = ".outrigger";
pub const MANIFEST_SCHEMA: &str = include_str!("../../../sdk-ts/editor/mod.schema.json");

/// One mod's directory or zip file, usable or not.
#[derive(Clone, Debug)]
pub struct Found {
    /// Unique among the mods. It comes from the folder's name when the manifest gives none.
    pub id: String,
    pub dir: PathBuf,
    pub source: Result<Arc<ModSource>, LoadError>,
    /// The mod itself, if only its dependencies make `source` an error.
    pub unresolved: Option<Arc<ModSource>>,
    /// The copies that do not run: older versions, and the mods with its id in later mods directories.
    pub hides: Vec<PathBuf>,
}

/// Why a mod cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    /// The file within the mod's folder, with a line and column where there is one.
    pub location: String,
    /// The cause and the remedy.
    pub text: String,
}

impl LoadError {
    fn new(location: impl fmt::Display, text: impl Into<String>) -> Self {
        Self {
            location: location.to_string(),
            text: text.into(),
        }
    }

    /// Locates it at byte `offset` of `source_text`, which is the content of `file`.
    fn at_offset(file: &str, source_text: &str, offset: usize, text: String) -> Self {
        let prefix = &source_text[..source_text.floor_char_boundary(offset)];
        let line = prefix.matches('\n').count() + 1;
        let column = prefix
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1;
        Self::new(format!("{file}:{line}:{column}"), text)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.text)
    }
}

impl std::error::Error for LoadError {}

/// Every mod in these folders, in load order. Of two with one id, the earlier folder's wins. A
/// folder with a manifest of its own is one mod, and one that does not exist holds none.
pub fn scan(mods_dirs: &[PathBuf]) -> anyhow::Result<Vec<Found>> {
    gather(mods_dirs).map(order::sorted)
}

/// The same mods in no order, whatever they depend on.
pub fn gather(mods_dirs: &[PathBuf]) -> anyhow::Result<Vec<Found>> {
    gather_within(mods_dirs, u64::MAX)
}

/// As [`gather`], but a zip file is unusable for now if unpacking it would exceed the budget.
pub fn gather_within(
    mods_dirs: &[PathBuf],
    mut unpack_budget_bytes: u64,
) -> anyhow::Result<Vec<Found>> {
    let mut all: Vec<Found> = Vec::new();
    for mods_dir in mods_dirs {
        let _lock = installed::lock_for_scan(mods_dir);
        discovery::scan_into(&mut all, mods_dir, &mut unpack_budget_bytes)
            .with_context(|| format!("cannot read the mods folder {}", mods_dir.display()))?;
    }
    Ok(all)
}

/// The mods as one game sees them: any that is for another is unusable, and so are its dependants.
pub fn in_game(found: &[Found], game: &Contract) -> Vec<Found> {
    order::sorted(found.iter().map(|one| one.in_game(game)).collect())
}

/// Waits for each mod's bundle and content, and returns the mods in load order.
pub async fn bundle_all(mut found: Vec<Found>, game: &Contract) -> Vec<Found> {
    for source in found.iter_mut().flat_map(|one| &mut one.source) {
        *source = Arc::new(
            ModSource::clone(source)
                .into_bundled()
                .await
                .with_content_for(game),
        );
    }
    order::sorted(found)
}

impl Found {
    fn new(id: String, dir: PathBuf, source: Result<Arc<ModSource>, LoadError>) -> Self {
        Self {
            id,
            dir,
            source,
            unresolved: None,
            hides: Vec::new(),
        }
    }

    /// Whether it is valid so far, and waits for its first bundle or that of a library.
    pub fn is_bundling(&self) -> bool {
        self.source
            .as_ref()
            .is_ok_and(|source| !source.is_bundled())
    }

    /// This one mod as a game sees it, whatever it depends on.
    pub fn in_game(&self, game: &Contract) -> Self {
        let source = self.source.clone().and_then(|mut source| {
            let manifest = source.manifest.in_game(game)?;
            if manifest != source.manifest {
                Arc::make_mut(&mut source).manifest = manifest;
            }
            match source.content.clone() {
                // It is loaded again for this game.
                Some(content) if !content.is_for(game) => {
                    Arc::make_mut(&mut source).set_content(None)
                }
                Some(content) => {
                    content.calls.as_ref().map_err(LoadError::clone)?;
                }
                None => {}
            }
            Ok(source)
        });
        Self {
            source,
            ..self.clone()
        }
    }
}

/// Folders, as a message names them.
pub fn listed(mods_dirs: &[PathBuf]) -> String {
    Vec::from_iter(mods_dirs.iter().map(|dir| dir.to_string_lossy())).join(", ")
}

/// One mod by itself, whatever it depends on.
pub fn read(dir: PathBuf) -> Found {
    let manifest = manifest::read(&dir);
    let id = manifest
        .as_ref()
        .map_or_else(|_| id_from_name(&dir), |manifest| manifest.id.clone());
    let source = manifest
        .and_then(|manifest| ModSource::open(&dir, manifest))
        .map(Arc::new);
    Found::new(id, dir, source)
}
