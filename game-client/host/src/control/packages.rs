//! `Control`'s methods for finding, installing and removing mods. The sidecar does the work.

use std::sync::mpsc;
use std::time::Duration;

use outrigger_proto::Refusal;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1::{self, InstallPhase, mods_client::ModsClient};
use tonic::{Code, Status};

use super::{Control, connect_mods_client};
use crate::error::Error;

/// How long a method waits for a snapshot to show what the sidecar has reported.
const SNAPSHOT_TIMEOUT: Duration = Duration::from_secs(2);

impl Control {
    /// Finds mods in the game's [index](crate::Builder::index). It waits for the network.
    pub fn search_mods(&self, request: v1::SearchRequest) -> Result<v1::SearchResponse, Error> {
        self.call_sidecar(
            |mut client| async move { Ok(client.search(request).await?.into_inner()) },
        )
    }

    /// Lists the updates in the game's index, without installing them. It waits for the network.
    pub fn check_updates(&self) -> Result<v1::CheckUpdatesResponse, Error> {
        let request = v1::CheckUpdatesRequest {};
        self.call_sidecar(|mut client| async move {
            Ok(client.check_updates(request).await?.into_inner())
        })
    }

    /// Installs or updates mods, all or none, from the index or from a file. `state.install` shows
    /// the progress. It returns the result or, with `request.background`, returns at once.
    ///
    /// It fails with `Unsupported` if it rejects the mods, and with `Unavailable` if the network or
    /// the disk fails.
    pub fn install_mods(&self, request: v1::InstallRequest) -> Result<v1::InstallProgress, Error> {
        let last = self.call_sidecar(|mut client| async move {
            let mut stream = client.install(request).await?.into_inner();
            let mut last = v1::InstallProgress::default();
            while let Some(progress) = stream.message().await? {
                last = progress;
            }
            Ok(last)
        })?;
        if last.phase() == InstallPhase::Done {
            self.wait_for(SNAPSHOT_TIMEOUT, |snapshot| {
                let shown = snapshot.state.install.as_ref();
                shown.is_some_and(|it| *it == last || it.install_id > last.install_id)
            });
        }
        Ok(last)
    }

    /// Deletes a mod's files. Its data stays, and `state.left_data` lists it.
    pub fn uninstall_mod(&self, request: v1::UninstallRequest) -> Result<(), Error> {
        let mod_id = request.mod_id.clone();
        let list = self.call_sidecar(|mut client| async move {
            Ok(client.uninstall(request).await?.into_inner())
        })?;
        // A later mods directory may hold another copy.
        if list.mods.iter().all(|info| info.id != mod_id) {
            self.wait_for(SNAPSHOT_TIMEOUT, |snapshot| {
                let mut infos = snapshot.state.mods.iter().flat_map(|it| &it.info);
                infos.all(|info| info.id != mod_id)
            });
        }
        Ok(())
    }

    fn call_sidecar<T, F>(&self, call: impl FnOnce(ModsClient<Connection>) -> F) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Status>> + Send + 'static,
    {
        let (response, (sender, receiver)) =
            (call(self.ask(connect_mods_client)??), mpsc::channel());
        self.ask(move |_| {
            drop(tokio::spawn(
                async move { drop(sender.send(response.await)) },
            ))
        })?;
        let result = receiver.recv().or(Err(Error::Stopped))?;
        result.map_err(|status| {
            let message = status.message().to_owned();
            match status.code() {
                Code::InvalidArgument => Refusal::new("", message).into(),
                Code::NotFound => Error::NotFound(message),
                Code::FailedPrecondition => Error::Unsupported(message),
                _ => Error::Unavailable(message),
            }
        })
    }
}
