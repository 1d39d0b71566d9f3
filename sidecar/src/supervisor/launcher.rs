//! Starts the tasks of workers, and the task that deletes a mod's files.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use outrigger_proto::v1::{Fault, FaultKind, LogLevel, WorkerId};

use super::mod_cache::ModCache;
use super::requests::{Request, RequestSender};
use super::session::Session;
use super::task::{LaunchMode, TaskConfig, WorkerHandle};
use crate::mods::ModSource;
use crate::recording::{Recording, RunRecording};
use crate::worker::{self, Engine, Inspector};

pub struct Launcher {
    inspector: Option<Inspector>,
    run_recording: Option<RunRecording>,
    requests: RequestSender,
    /// An error is cached too, so that it is logged once and not for each mod.
    engine: Option<anyhow::Result<Arc<Engine>>>,
    last_generation: u64,
}

impl Launcher {
    pub fn new(
        inspector: Option<Inspector>,
        run_recording: Option<RunRecording>,
        requests: RequestSender,
    ) -> Self {
        Self {
            inspector,
            run_recording,
            requests,
            engine: None,
            last_generation: 0,
        }
    }

    /// Drops a cached error, and an engine that was prepared for another contract.
    pub fn invalidate_engine(&mut self, session: &Session) {
        let is_usable = |engine: &Arc<Engine>| *engine.contract() == session.contract;
        self.engine.take_if(|it| !it.as_ref().is_ok_and(is_usable));
    }

    pub fn launch(
        &mut self,
        session: &Arc<Session>,
        source: Arc<ModSource>,
        cache: Arc<ModCache>,
        mode: LaunchMode,
    ) -> Result<WorkerHandle, Fault> {
        let engine = self.engine.get_or_insert_with(|| {
            let engine = Engine::for_inspector(self.inspector.clone(), &session.contract);
            engine.map(Arc::new).inspect_err(|error| {
                session.log("", LogLevel::Error, format!("no mod can start: {error:#}"));
            })
        });
        let engine = engine.as_ref().map_err(|error| {
            worker::fault(
                &source,
                FaultKind::Engine,
                format!("could not start: {error:#}"),
            )
        })?;
        let engine = engine.clone();
        Ok(WorkerHandle::spawn(TaskConfig {
            id: self.create_worker_id(&source),
            source,
            engine,
            cache,
            session: session.clone(),
            requests: self.requests.clone(),
            run_recording: (self.run_recording.as_ref())
                .map(|it| it.for_worker(session.has_game())),
            mode,
        }))
    }

    pub fn create_worker_id(&mut self, source: &ModSource) -> WorkerId {
        self.last_generation += 1;
        WorkerId {
            mod_id: source.manifest.id.clone(),
            generation: self.last_generation,
        }
    }

    /// Sends [`Request::SendContent`].
    pub fn schedule_content(&self, mod_id: &str) {
        let _ = self.requests.send(Request::SendContent(mod_id.to_owned()));
    }

    /// Deletes the mod's cache and recordings, and then sends [`Request::FilesRemoved`].
    pub fn start_file_removal(&self, session: &Session, mod_id: String) {
        let (cache, requests) = (worker::cache_dir(&session.contract), self.requests.clone());
        // The outer task runs after the tasks of the workers that were just dropped have ended.
        tokio::spawn(async move {
            tokio::task::spawn_blocking(move || {
                let result = remove_files(&cache, &mod_id);
                let _ = requests.send(Request::FilesRemoved(mod_id, result));
            });
        });
    }
}

fn remove_files(cache: &Path, mod_id: &str) -> io::Result<()> {
    Recording::remove_all_of(cache, mod_id)?;
    crate::mods::bundle::remove_bundles(mod_id)?;
    match fs::remove_dir_all(cache.join("compiled").join(mod_id)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
