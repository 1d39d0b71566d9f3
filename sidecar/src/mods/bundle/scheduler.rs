//! Verifies a running sidecar's mods, bundles them and loads their content, in the background.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use outrigger_proto::Contract;
use outrigger_proto::v1::Budgets;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;

use super::{Bundle, BundleSpec, process};
use crate::mods::content::Content;
use crate::mods::signature::Verification;
use crate::mods::{Found, ModSource, Signature, order};

/// Content is parsed in this process, so this bounds the memory that its syntax trees take.
static CONTENT_PERMITS: Semaphore = Semaphore::const_new(4);

/// Gives scanned mods their bundles and content, and starts a job for each that is not current.
#[derive(Clone, Debug, Default)]
pub struct Bundler {
    state: Arc<Mutex<State>>,
    /// Marked when a scan would give another result.
    changes: watch::Sender<()>,
}

#[derive(Debug, Default)]
struct State {
    budgets: Budgets,
    contract: Contract,
    /// By the mod's directory.
    mods: HashMap<PathBuf, ModState>,
}

#[derive(Clone, Debug, Default)]
struct ModState {
    has_job: bool,
    /// A failure that is not cached on disk is here too, so that no scan repeats it.
    last_build: Option<(Arc<BundleSpec>, Arc<Bundle>)>,
    last_content: Option<Arc<Content>>,
    last_verification: Option<Verification>,
    last_bundled_source: Option<Arc<ModSource>>,
}

impl Bundler {
    /// Blocks on the disk, but never waits for a job. Until its job ends, an edited mod stays as
    /// it was, so that an edit without effect reloads nothing. A new mod has no bundle until then.
    pub fn attach(&self, mut found: Vec<Found>) -> Vec<Found> {
        let mut directories = Vec::new();
        for source in found.iter_mut().flat_map(|one| &mut one.source) {
            directories.push(source.dir.clone());
            *source = self.attach_bundle(source);
        }
        let mut state = self.state.lock();
        (state.mods).retain(|directory, it| it.has_job || directories.contains(directory));
        order::sorted(found)
    }

    fn attach_bundle(&self, source: &Arc<ModSource>) -> Arc<ModSource> {
        let (mut known, budgets, contract) = {
            let state = self.state.lock();
            let known = state.mods.get(&source.dir).cloned().unwrap_or_default();
            (known, state.budgets, state.contract.clone())
        };
        let previous = known.last_bundled_source.clone();
        let previous = previous.filter(|previous| previous.manifest.id == source.manifest.id);
        let fallback = previous.unwrap_or_else(|| source.clone());
        if known.has_job {
            return fallback;
        }
        let mut source = source.clone();
        if source.signature == Signature::Unverified {
            let last = known.last_verification.take();
            known.last_verification =
                Verification::find_current(last, &source.manifest.id, &source.dir);
            let Some(verification) = &known.last_verification else {
                known.has_job = true;
                self.state.lock().mods.insert(source.dir.clone(), known);
                tokio::spawn(self.clone().run_verification_job(source));
                return fallback;
            };
            Arc::make_mut(&mut source).signature = verification.signature.clone();
        }
        let spec = &source.spec;
        let bundle = match known.last_build.take() {
            Some((built, bundle)) if built == *spec && bundle.is_current(spec) => Some(bundle),
            _ => Bundle::load(spec).map(Arc::new),
        };
        known.last_build = bundle.clone().map(|bundle| (spec.clone(), bundle));
        let bundled = bundle.map(|bundle| Arc::new(ModSource::clone(&source).with_bundle(bundle)));
        known.last_content = bundled.as_ref().and_then(|bundled| {
            let current = known
                .last_content
                .take()
                .filter(|it| it.is_current(bundled, &contract));
            current.or_else(|| {
                Content::is_small(bundled).then(|| Arc::new(Content::load(bundled, &contract)))
            })
        });
        // Locked before a job starts, since the job updates this entry.
        let mut state = self.state.lock();
        known.has_job = known.last_content.is_none();
        let result = match bundled {
            Some(mut bundled) if !known.has_job => {
                Arc::make_mut(&mut bundled).set_content(known.last_content.clone());
                known.last_bundled_source.insert(bundled).clone()
            }
            Some(bundled) => {
                tokio::spawn(self.clone().run_content_job(bundled, contract));
                fallback
            }
            None => {
                tokio::spawn(self.clone().run_bundle_job(source.clone(), budgets));
                fallback
            }
        };
        state.mods.insert(source.dir.clone(), known);
        result
    }

    async fn run_verification_job(self, source: Arc<ModSource>) {
        let directory = source.dir.clone();
        let verify = move || Verification::verify_and_store(&source.manifest.id, &source.dir);
        let verification = spawn_blocking(verify).await;
        let mut state = self.state.lock();
        let entry = state.mods.entry(directory).or_default();
        entry.has_job = false;
        if let Ok(verification) = verification {
            entry.last_verification = Some(verification);
            self.changes.send_replace(());
        }
    }

    async fn run_content_job(self, source: Arc<ModSource>, contract: Contract) {
        let _permit = match source.manifest.has_content() {
            true => CONTENT_PERMITS.acquire().await.ok(),
            false => None,
        };
        let directory = source.dir.clone();
        let content = spawn_blocking(move || Content::load(&source, &contract)).await;
        let mut state = self.state.lock();
        let entry = state.mods.entry(directory).or_default();
        entry.has_job = false;
        // After a panic, only the next change of a file tries again.
        if let Ok(content) = content {
            entry.last_content = Some(Arc::new(content));
            self.changes.send_replace(());
        }
    }

    async fn run_bundle_job(self, source: Arc<ModSource>, budgets: Budgets) {
        let bundle = Arc::new(process::build_bundle(&source.spec, &budgets).await);
        let contract = {
            let mut state = self.state.lock();
            let is_outdated = bundle.is_retryable() && state.budgets != budgets;
            let entry = state.mods.entry(source.dir.clone()).or_default();
            entry.last_build = (!is_outdated).then(|| (source.spec.clone(), bundle.clone()));
            state.contract.clone()
        };
        let bundled = Arc::new(Arc::unwrap_or_clone(source).with_bundle(bundle));
        self.run_content_job(bundled, contract).await;
    }

    /// Content that was checked against another contract is loaded again by the next scan.
    pub fn set_contract(&self, contract: &Contract) {
        let mut state = self.state.lock();
        state.contract = contract.clone();
        let mut loaded = state.mods.values().flat_map(|entry| &entry.last_content);
        if loaded.any(|content| !content.is_for(contract)) {
            self.changes.send_replace(());
        }
    }

    pub fn set_budgets(&self, budgets: Budgets) {
        if std::mem::replace(&mut self.state.lock().budgets, budgets) != budgets {
            self.retry_failures();
        }
    }

    /// Has the next scan repeat each build that failed for a reason other than its source.
    pub fn retry_failures(&self) {
        for entry in self.state.lock().mods.values_mut() {
            if (entry
                .last_build
                .take_if(|(_, bundle)| bundle.is_retryable()))
            .is_some()
            {
                self.changes.send_replace(());
            }
        }
    }

    /// The receiver is marked each time that the mods must be scanned again.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub async fn wait_until_idle(&self) {
        let mut changes = self.subscribe();
        let has_job = || self.state.lock().mods.values().any(|entry| entry.has_job);
        while has_job() && changes.changed().await.is_ok() {}
    }
}
