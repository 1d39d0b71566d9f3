//! The methods of `outrigger.v1.Mods` that find, install and remove mods.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use outrigger_proto::v1::{
    CheckUpdatesResponse, InstallPhase, InstallProgress, InstallRequest, SearchRequest,
    SearchResponse, UninstallRequest,
};
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::BoxStream;
use tonic::{Code, Result, Status};

use crate::mods::archive::ArchiveError;
use crate::mods::installed::{self, TransactionError};
use crate::packages::{
    Goal, Index, IndexSource, Installer, PackageError, Policy, SolveError, run_in_background,
};
use crate::supervisor::Sidecar;

/// A client that reads more slowly misses some progress, but never the result.
const MAX_QUEUED_MESSAGES: usize = 64;
const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1000;

static LAST_INSTALL_ID: AtomicU32 = AtomicU32::new(0);
/// Installs run one at a time, in order.
static INSTALL_LOCK: Mutex<()> = Mutex::const_new(());
/// Each search holds a whole index in memory.
static SEARCH_PERMITS: Semaphore = Semaphore::const_new(4);

#[derive(Debug)]
enum Target {
    File(PathBuf),
    Index(IndexSource, Goal),
}

pub async fn search(sidecar: &Sidecar, mut request: SearchRequest) -> Result<SearchResponse> {
    request.limit = match request.limit {
        0 => DEFAULT_PAGE_SIZE,
        limit => limit.min(MAX_PAGE_SIZE),
    };
    query_index(sidecar, move |installer, index| {
        installer.search(index, &request)
    })
    .await
}

pub async fn check_updates(sidecar: &Sidecar) -> Result<CheckUpdatesResponse> {
    query_index(sidecar, Installer::check_updates).await
}

pub async fn uninstall(sidecar: &Sidecar, request: UninstallRequest) -> Result<()> {
    let mods_dirs = sidecar.get_mods_dirs().to_vec();
    let result =
        run_in_background(move || installed::uninstall(&request.mod_id, &mods_dirs, request.force));
    result.await?.map_err(|error| to_status(&error.into()))?;
    sidecar.rescan().await;
    Ok(())
}

pub fn start_install(
    sidecar: &Sidecar,
    request: InstallRequest,
) -> Result<BoxStream<InstallProgress>> {
    let target = parse_target(sidecar, &request)?;
    let queued = InstallProgress {
        install_id: LAST_INSTALL_ID.fetch_add(1, Relaxed) + 1,
        ..InstallProgress::default()
    };
    let (sender, receiver) = mpsc::channel(MAX_QUEUED_MESSAGES);
    let _ = sender.try_send(Ok(queued.clone()));
    let (sidecar, client) = (sidecar.clone(), (!request.background).then_some(sender));
    tokio::spawn(async move {
        let result = run_install(
            &sidecar,
            target,
            request.force,
            queued.install_id,
            client.clone(),
        )
        .await;
        if let Some(client) = client {
            let _ = client.send(result).await;
        }
    });
    Ok(Box::pin(ReceiverStream::new(receiver)))
}

/// Publishes each state to the game, and each but the last to `client`, which cancels by closing.
async fn run_install(
    sidecar: &Sidecar,
    target: Target,
    force: bool,
    install_id: u32,
    client: Option<mpsc::Sender<Result<InstallProgress>>>,
) -> Result<InstallProgress> {
    let _guard = INSTALL_LOCK.lock().await;
    let installer = create_installer(sidecar, force);
    // The installer's thread has a low priority, so it must not hold the supervisor's lock.
    let (sender, mut states) = mpsc::unbounded_channel();
    let on_progress = move |progress: &InstallProgress| {
        let progress = InstallProgress {
            install_id,
            ..progress.clone()
        };
        let is_closed = client.as_ref().is_some_and(|client| {
            let _ = client.try_send(Ok(progress.clone()));
            client.is_closed()
        });
        sender.send(progress).is_ok() && !is_closed
    };
    let work = run_in_background(move || match target {
        Target::File(path) => installer.install_file(&path, on_progress),
        Target::Index(source, goal) => {
            let mut resolving = InstallProgress::default();
            resolving.set_phase(InstallPhase::Resolving);
            on_progress(&resolving);
            installer.install_from_index(&source, &source.read_index()?, &goal, on_progress)
        }
    });
    let publish_states = async {
        let mut last = InstallProgress {
            install_id,
            ..InstallProgress::default()
        };
        while let Some(progress) = states.recv().await {
            last = progress;
            sidecar.lock().publish_install(last.clone());
        }
        last
    };
    let (result, mut last) = tokio::join!(work, publish_states);
    let status = match result {
        Ok(Ok(done)) => {
            sidecar.rescan_and_bundle().await;
            let done = InstallProgress { install_id, ..done };
            sidecar.lock().publish_install(done.clone());
            return Ok(done);
        }
        Ok(Err(error)) => {
            last.needs_force = error.needs_force();
            to_status(&error)
        }
        Err(error) => error.into(),
    };
    last.set_phase(InstallPhase::Failed);
    status.message().clone_into(&mut last.error);
    sidecar.lock().publish_install(last);
    Err(status)
}

async fn query_index<T: Send + 'static>(
    sidecar: &Sidecar,
    query: impl FnOnce(&Installer, &Index) -> Result<T, PackageError> + Send + 'static,
) -> Result<T> {
    let (source, installer) = (get_index_source(sidecar)?, create_installer(sidecar, false));
    let permit = SEARCH_PERMITS.acquire().await;
    let result = run_in_background(move || {
        let _permit = permit;
        query(&installer, &source.read_index()?)
    });
    result.await?.map_err(|error| to_status(&error))
}

fn parse_target(sidecar: &Sidecar, request: &InstallRequest) -> Result<Target> {
    let goal = match (
        request.mod_id.trim(),
        request.path.as_str(),
        request.update_all,
    ) {
        ("", "", true) => Goal::UpdateAll,
        ("", path, false) if !path.is_empty() => {
            return match PathBuf::from(path) {
                path if path.is_absolute() => Ok(Target::File(path)),
                _ => Err(Status::invalid_argument(format!(
                    "path: must be absolute, got {path:?}"
                ))),
            };
        }
        (id, "", false) if !id.is_empty() => Goal::Install {
            id: id.to_lowercase(),
            range: match request.range.trim() {
                "" => Default::default(),
                range => range
                    .parse()
                    .map_err(|error| Status::invalid_argument(format!("range: {error}")))?,
            },
        },
        _ => {
            return Err(Status::invalid_argument(
                "give exactly one of modId, path and updateAll",
            ));
        }
    };
    Ok(Target::Index(get_index_source(sidecar)?, goal))
}

fn get_index_source(sidecar: &Sidecar) -> Result<IndexSource> {
    let message =
        "no index is named; the game names one when it starts, and `outrigger serve` takes --index";
    let text = sidecar.lock().get_index().map(str::to_owned);
    let source = text
        .ok_or_else(|| Status::failed_precondition(message))?
        .parse::<IndexSource>();
    source.map_err(|error| Status::failed_precondition(error.to_string()))
}

fn create_installer(sidecar: &Sidecar, force: bool) -> Installer {
    let supervisor = sidecar.lock();
    Installer {
        mods_dirs: sidecar.get_mods_dirs().to_vec(),
        policy: Policy {
            game: Some(supervisor.contract().into()),
            pinned_keys: supervisor.list_pinned_keys(),
            trusted_keys: supervisor.trusted_keys().to_vec(),
            force,
        },
    }
}

fn to_status(error: &PackageError) -> Status {
    let code = match error {
        PackageError::Solve(SolveError::UnknownMod(_))
        | PackageError::Transaction(TransactionError::UnknownMod(_)) => Code::NotFound,
        PackageError::Fetch { .. }
        | PackageError::Index { .. }
        | PackageError::Archive {
            cause: ArchiveError::Unwritable(..),
            ..
        }
        | PackageError::Transaction(TransactionError::Unwritable(..)) => Code::Unavailable,
        PackageError::Cancelled => Code::Cancelled,
        _ => Code::FailedPrecondition,
    };
    Status::new(code, error.to_string())
}
