//! The shared handle to the supervisor, and the background tasks that drive it.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use outrigger_proto::Contract;
use outrigger_proto::v1::LogLevel;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, watch};

use super::requests::Request;
use super::state::{Config, Scan, Supervisor};
use crate::mods::{self, Bundler, Watcher};

/// The minimum interval between lists, per mod. A list's cost grows with the number of mods, so one
/// list per change would make starting them all quadratic.
const LIST_INTERVAL_PER_MOD: Duration = Duration::from_micros(500);

/// The first scan blocks the sidecar's start, so it leaves larger zip files to the second.
const FIRST_SCAN_UNPACK_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Sidecar(Arc<Shared>);

struct Shared {
    supervisor: Mutex<Supervisor>,
    mods_dirs: Vec<PathBuf>,
    is_partial: bool,
    bundler: Bundler,
    /// Held during a scan, so that an older one never overwrites a newer.
    scan_lock: tokio::sync::Mutex<()>,
}

impl Sidecar {
    /// Reads the mods, starts them unless it must wait for a game, and watches their files.
    pub fn start(config: Config) -> anyhow::Result<Self> {
        let mods_dirs = config.mods_dirs.iter().map(std::path::absolute);
        let mods_dirs = mods_dirs.collect::<io::Result<Vec<_>>>()?;
        // The others may belong to a store, which creates them when it installs a mod.
        if let Some(first) = mods_dirs.first() {
            // A game must start even if its drive is read-only or not mounted.
            std::fs::create_dir_all(first)
                .or_else(|error| config.needs_game.then_some(()).ok_or(error))
                .with_context(|| format!("cannot read the mods folder {}", first.display()))?;
        }
        let (is_partial, bundler) = (config.is_partial, Bundler::default());
        let bundle_changes = bundler.subscribe();
        let (request_sender, requests) = mpsc::unbounded_channel();
        let mut supervisor = Supervisor::new(config, bundler.clone(), request_sender)?;
        let scan = scan_directories(
            &mods_dirs,
            is_partial,
            supervisor.contract(),
            &bundler,
            FIRST_SCAN_UNPACK_BYTES,
        )?;
        if scan.found.is_empty() {
            let text = format!("no mods in {} yet", mods::listed(&mods_dirs));
            supervisor.log(LogLevel::Info, text);
        }
        supervisor.apply_scan(scan);
        let sidecar = Self(Arc::new(Shared {
            supervisor: supervisor.into(),
            mods_dirs,
            is_partial,
            bundler,
            scan_lock: tokio::sync::Mutex::new(()),
        }));
        tokio::spawn(sidecar.clone().serve_requests(requests));
        tokio::spawn(sidecar.clone().rescan_on_change(bundle_changes));
        tokio::spawn(sidecar.clone().publish_mod_lists());
        Ok(sidecar)
    }

    /// In order of precedence.
    pub fn get_mods_dirs(&self) -> &[PathBuf] {
        &self.0.mods_dirs
    }

    /// Do not hold the guard across an `await`.
    pub fn lock(&self) -> MutexGuard<'_, Supervisor> {
        self.0.supervisor.lock()
    }

    /// Waits until the mods' states satisfy `condition`. Returns false after `timeout`.
    pub async fn wait_until(
        &self,
        timeout: Duration,
        condition: impl Fn(&Supervisor) -> bool,
    ) -> bool {
        let mut changes = self.lock().subscribe_to_changes();
        let wait = async { while !condition(&self.lock()) && changes.changed().await.is_ok() {} };
        tokio::time::timeout(timeout, wait).await.is_ok()
    }

    /// Reads the mods from disk again, and reloads those that changed.
    pub async fn rescan(&self) {
        let _guard = self.0.scan_lock.lock().await;
        let (shared, contract) = (self.0.clone(), self.lock().contract().clone());
        let scan = move || {
            scan_directories(
                &shared.mods_dirs,
                shared.is_partial,
                &contract,
                &shared.bundler,
                u64::MAX,
            )
        };
        let result = tokio::task::spawn_blocking(scan).await;
        match result.unwrap_or_else(|error| Err(error.into())) {
            Ok(scan) => self.lock().apply_scan(scan),
            Err(error) => self.lock().log(LogLevel::Error, format!("{error:#}")),
        }
    }

    /// Rescans, and waits for the bundles of the mods that changed or that failed to bundle.
    pub async fn rescan_and_bundle(&self) {
        self.0.bundler.retry_failures();
        self.rescan().await;
        // A signed mod is bundled by the scan that follows its verification.
        for _ in 0..2 {
            self.0.bundler.wait_until_idle().await;
            self.rescan().await;
        }
    }

    async fn serve_requests(self, mut requests: mpsc::UnboundedReceiver<Request>) {
        while let Some(request) = requests.recv().await {
            self.lock().handle_request(request);
        }
    }

    async fn rescan_on_change(self, mut bundle_changes: watch::Receiver<()>) {
        // It returns only if the files cannot be watched.
        let _ = self.watch_files(&mut bundle_changes).await;
        while bundle_changes.changed().await.is_ok() {
            self.rescan().await;
        }
    }

    async fn watch_files(&self, bundle_changes: &mut watch::Receiver<()>) -> io::Result<()> {
        let log_error = |error: &io::Error| {
            let text = format!(
                "cannot watch the mods' files, so only Mods/Reload picks up a change: {error}"
            );
            self.lock().log(LogLevel::Warn, text);
        };
        let mut watcher = Watcher::new(self.0.mods_dirs.clone()).inspect_err(log_error)?;
        loop {
            let result;
            (watcher, result) = watcher.renewed().await;
            result.unwrap_or_else(|error| log_error(&error));
            self.rescan().await;
            if !watcher.follow(self.lock().iter_mods()) {
                tokio::select! {
                    result = watcher.changed() => result.inspect_err(log_error)?,
                    _ = bundle_changes.changed() => {}
                }
            }
        }
    }

    async fn publish_mod_lists(self) {
        let mut changes = self.lock().subscribe_to_changes();
        while changes.changed().await.is_ok() {
            self.lock().refresh_relations();
            self.lock().reject_orphaned_requests();
            self.lock().send_mod_list();
            let mod_count = self.lock().iter_mods().count();
            tokio::time::sleep(LIST_INTERVAL_PER_MOD * mod_count as u32).await;
        }
    }
}

/// With `is_partial`, the result also has the installed mods that the modder's own depend on.
fn scan_directories(
    dirs: &[PathBuf],
    is_partial: bool,
    game: &Contract,
    bundler: &Bundler,
    unpack_budget_bytes: u64,
) -> anyhow::Result<Scan> {
    let (mut readable, mut errors) = (dirs.to_vec(), Vec::new());
    let (found, directories_id) = mods::directories::identify_during(dirs, || {
        if is_partial {
            return Ok(mods::with_dependencies(
                mods::gather_within(dirs, unpack_budget_bytes)?,
                game,
            ));
        }
        errors = mods::directories::remove_unreadable(&mut readable);
        mods::gather_within(&readable, unpack_budget_bytes)
    });
    Ok(Scan {
        found: bundler.attach(found?),
        directories_id,
        errors,
    })
}
