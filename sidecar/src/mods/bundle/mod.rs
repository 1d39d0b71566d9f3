//! A mod's bundle: the one module that its worker loads.
//!
//! `process` runs the bundler in a sandbox, `cache` stores the results, and `scheduler` keeps a
//! running sidecar's bundles current without making one mod wait for another.

mod cache;
mod process;
mod scheduler;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use outrigger_bundler::{BundleError, Entry, Metadata, Request, SourceMap};
use outrigger_proto::v1::Budgets;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

pub use self::cache::{
    describe_cache_error, get_cache_directory, open_directory, remove_bundles, write_atomically,
};
pub use self::process::{BUNDLE_SUBCOMMAND, run_child};
pub use self::scheduler::Bundler;

/// What to bundle. The request's entry is empty for a mod without code.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct BundleSpec {
    pub mod_id: String,
    pub directory: PathBuf,
    pub request: Request,
}

/// The result of one build, which may have failed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bundle {
    pub metadata: Metadata,
    /// Every path that the bundler looked up. A parent sorts before its children.
    pub inputs: BTreeMap<String, Entry>,
    pub result: Result<Code, Failure>,
}

/// A bundle's files in the cache.
#[derive(Debug, Serialize, Deserialize)]
pub struct Code {
    /// Of the code and the source map.
    pub hash: u128,
    pub has_decorators: bool,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    source_map: OnceLock<SourceMap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    /// The same files always give this error, so it is cached.
    #[error("{0}")]
    Source(BundleError),
    /// The bundler exceeded a budget or crashed.
    #[error("{0}")]
    Aborted(String),
    /// The machine is at fault, and not the mod.
    #[error("could not start: {0}")]
    System(String),
}

impl Bundle {
    fn from_failure(failure: Failure) -> Self {
        Self {
            metadata: Metadata::default(),
            inputs: BTreeMap::new(),
            result: Err(failure),
        }
    }

    /// Returns the bundle of `spec` if that takes no build. Blocks.
    fn load(spec: &BundleSpec) -> Option<Self> {
        if !spec.request.entry.is_empty() {
            return cache::load_bundle(spec);
        }
        // A mod without code has this error only for another mod that imports it.
        let (message, location) = ("has no main file".to_owned(), None);
        let mut bundle = Self::from_failure(Failure::Source(BundleError { message, location }));
        bundle.metadata.named_files = vec![spec.request.manifest.clone()];
        Some(bundle)
    }

    /// Whether a build of `spec` would read the same bytes now. Blocks.
    fn is_current(&self, spec: &BundleSpec) -> bool {
        let mut inputs = self.inputs.iter();
        inputs.all(|(path, entry)| entry.is_current(&spec.directory, path))
    }

    /// Whether another attempt with the same files may succeed.
    fn is_retryable(&self) -> bool {
        matches!(self.result, Err(Failure::Aborted(_) | Failure::System(_)))
    }

    /// Equal for two bundles if a worker would behave the same with either.
    pub fn get_identity(&self) -> Result<u128, &Failure> {
        self.result.as_ref().map(|code| code.hash)
    }

    /// Ensures that the code is in the cache, which may be deleted at any time, and loads its
    /// source map. Call this before a worker starts.
    pub async fn restore(
        self: &Arc<Self>,
        spec: &BundleSpec,
        budgets: &Budgets,
    ) -> Result<&Code, Failure> {
        let code = self.result.as_ref().map_err(Failure::clone)?;
        let verify = || {
            let bundle = self.clone();
            spawn_blocking(move || bundle.result.as_ref().is_ok_and(cache::verify_code))
        };
        if verify().await.unwrap_or(false) {
            return Ok(code);
        }
        process::build_bundle(spec, budgets).await.result?;
        match verify().await.unwrap_or(false) {
            true => Ok(code),
            false => Err(Failure::Aborted("changed while it was loaded".to_owned())),
        }
    }
}

impl Code {
    /// Available once [`Bundle::restore`] has returned.
    pub fn get_source_map(&self) -> Option<&SourceMap> {
        self.source_map.get()
    }

    pub fn get_source_map_path(&self) -> PathBuf {
        self.path.with_extension("map")
    }
}

/// Returns the cached bundle if it is current, and otherwise builds one.
pub async fn load_or_build(spec: &BundleSpec) -> Arc<Bundle> {
    Arc::new(match Bundle::load(spec) {
        Some(bundle) => bundle,
        None => process::build_bundle(spec, &Budgets::default()).await,
    })
}
