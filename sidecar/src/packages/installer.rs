//! Runs an install: resolves, downloads, verifies, and commits.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use outrigger_proto::v1::{
    CheckUpdatesResponse, InstallPhase, InstallProgress, PackageChange, SearchRequest,
    SearchResponse,
};

use super::error::PackageError;
use super::index::{Index, Release};
use super::policy::{InstalledMod, InstalledMods, Policy, Rejection};
use super::solver::{self, Goal, Solution};
use super::source::IndexSource;
use crate::mods::installed::{Transaction, TransactionError};
use crate::mods::{self, Found, Signature, archive};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Acts on one game's mods directories, and installs into the first.
#[derive(Debug)]
pub struct Installer {
    pub mods_dirs: Vec<PathBuf>,
    pub policy: Policy,
}

/// Passes each state to a callback, which cancels the install by returning false.
struct Reporter<F> {
    progress: InstallProgress,
    callback: F,
}

impl Installer {
    pub fn search(
        &self,
        index: &Index,
        request: &SearchRequest,
    ) -> Result<SearchResponse, PackageError> {
        Ok(index.search(request, &self.scan_mods()?, &self.policy))
    }

    pub fn check_updates(&self, index: &Index) -> Result<CheckUpdatesResponse, PackageError> {
        let installed = self.index_mods(&self.scan_mods()?);
        let Solution { releases, blocked } =
            solver::solve(index, &installed, &self.policy, &Goal::UpdateAll)?;
        let updates = releases
            .iter()
            .map(|it| describe_change(it, &installed))
            .collect();
        Ok(CheckUpdatesResponse { updates, blocked })
    }

    /// Returns the final state. `on_progress` cancels by returning false.
    pub fn install_from_index(
        &self,
        source: &IndexSource,
        index: &Index,
        goal: &Goal,
        on_progress: impl FnMut(&InstallProgress) -> bool,
    ) -> Result<InstallProgress, PackageError> {
        let installed = self.index_mods(&self.scan_mods()?);
        let Solution { releases, blocked } = solver::solve(index, &installed, &self.policy, goal)?;
        let mut reporter = Reporter {
            progress: InstallProgress {
                total_bytes: releases.iter().map(|it| it.size).sum::<u64>() as f64,
                changes: releases
                    .iter()
                    .map(|it| describe_change(it, &installed))
                    .collect(),
                blocked,
                ..InstallProgress::default()
            },
            callback: on_progress,
        };
        if releases.is_empty() {
            return Ok(reporter.finish());
        }
        let mut transaction = Transaction::begin(&self.mods_dirs)?;
        for &release in &releases {
            let file = transaction.create_temporary_file()?;
            reporter.download(source, release, &file)?;
            reporter.report_phase(InstallPhase::Unpacking, &release.id)?;
            let staged = stage_archive(&mut transaction, &file, &release.file)?;
            if let Some(field) = staged.find_difference(release) {
                let file = release.file.clone();
                return Err(PackageError::EntryMismatch { file, field });
            }
        }
        self.commit(transaction, &releases, reporter)
    }

    /// Installs one archive, without its dependencies.
    pub fn install_file(
        &self,
        path: &Path,
        on_progress: impl FnMut(&InstallProgress) -> bool,
    ) -> Result<InstallProgress, PackageError> {
        let mut reporter = Reporter {
            progress: InstallProgress::default(),
            callback: on_progress,
        };
        reporter.report_phase(InstallPhase::Unpacking, "")?;
        let name = path
            .file_name()
            .unwrap_or(path.as_os_str())
            .display()
            .to_string();
        let file = archive::open(path).map_err(|cause| PackageError::Archive {
            name: name.clone(),
            cause,
        })?;
        let mut transaction = Transaction::begin(&self.mods_dirs)?;
        let release = stage_archive(&mut transaction, &file, &name)?;
        // The commit may move the archive, if it is in the mods directory.
        drop(file);
        self.commit(transaction, &[&release], reporter)
    }

    /// Applies the policy under the lock, since another process may have installed mods meanwhile.
    fn commit(
        &self,
        mut transaction: Transaction,
        releases: &[&Release],
        mut reporter: Reporter<impl FnMut(&InstallProgress) -> bool>,
    ) -> Result<InstallProgress, PackageError> {
        let found = transaction.lock()?;
        let installed = self.index_mods(&found);
        for release in releases {
            (self.policy.check_release(release, &installed))
                .map_err(|it| create_rejection(release, it))?;
        }
        reporter.progress.changes = releases
            .iter()
            .map(|it| describe_change(it, &installed))
            .collect();
        reporter.report_phase(InstallPhase::Unpacking, "")?;
        transaction.commit(&found, self.policy.force)?;
        Ok(reporter.finish())
    }

    fn scan_mods(&self) -> Result<Vec<Found>, TransactionError> {
        mods::gather(&self.mods_dirs).map_err(TransactionError::Scan)
    }

    fn index_mods(&self, found: &[Found]) -> InstalledMods {
        InstalledMod::index_by_id(found, &self.mods_dirs[0])
    }
}

impl<F: FnMut(&InstallProgress) -> bool> Reporter<F> {
    fn report_phase(&mut self, phase: InstallPhase, mod_id: &str) -> Result<(), PackageError> {
        self.progress.set_phase(phase);
        mod_id.clone_into(&mut self.progress.mod_id);
        match (self.callback)(&self.progress) {
            true => Ok(()),
            false => Err(PackageError::Cancelled),
        }
    }

    fn download(
        &mut self,
        source: &IndexSource,
        release: &Release,
        file: &File,
    ) -> Result<(), PackageError> {
        self.report_phase(InstallPhase::Downloading, &release.id)?;
        let (earlier_bytes, mut reported_at) = (self.progress.downloaded_bytes, Instant::now());
        source.download(release, file, |byte_count| {
            self.progress.downloaded_bytes = earlier_bytes + byte_count.min(release.size) as f64;
            if reported_at.elapsed() < PROGRESS_INTERVAL {
                return true;
            }
            reported_at = Instant::now();
            (self.callback)(&self.progress)
        })
    }

    fn finish(mut self) -> InstallProgress {
        self.progress.set_phase(InstallPhase::Done);
        self.progress
    }
}

fn stage_archive(
    transaction: &mut Transaction,
    file: &File,
    name: &str,
) -> Result<Release, PackageError> {
    let name = name.to_owned();
    let source = transaction
        .stage(file)
        .map_err(|cause| PackageError::Archive { name, cause })?;
    let release = Release::from_manifest(&source.manifest, &source.signature);
    match &source.signature {
        Signature::Invalid(reason) => Err(create_rejection(
            &release,
            Rejection::InvalidSignature(reason.clone()),
        )),
        _ => Ok(release),
    }
}

fn create_rejection(release: &Release, rejection: Rejection) -> PackageError {
    let release = release.to_string();
    PackageError::Rejected { release, rejection }
}

fn describe_change(release: &Release, installed: &InstalledMods) -> PackageChange {
    let previous = installed
        .get(&release.id)
        .and_then(|it| it.release.as_ref());
    let is_new =
        |permission: &&String| previous.is_none_or(|it| !it.permissions.contains(permission));
    PackageChange {
        id: release.id.clone(),
        name: release.name.clone(),
        version: release.version.to_string(),
        previous_version: previous.map_or_default(|it| it.version.to_string()),
        publisher_key: release.publisher_key.clone().unwrap_or_default(),
        permissions: release.permissions.clone(),
        new_permissions: release.permissions.iter().filter(is_new).cloned().collect(),
    }
}
