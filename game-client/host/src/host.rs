//! The host's life: its threads start together and end together.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::log::Logger;
use outrigger_proto::transport::{Listener, Role, Transport, TransportError};
use outrigger_proto::v1::LogLevel;
use outrigger_proto::{Contract, Folders};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Notify, watch};

use crate::background::{Priority, Threads, runtime};
use crate::bridge::{Bridge, SharedBridge};
use crate::builder::{Builder, ContractSource};
use crate::control::Control;
use crate::data::saved::Saved;
use crate::environment::{Environment, ShieldedStore};
use crate::error::Error;
use crate::game::GameThread;
use crate::mailbox::{Job, Mailbox};
use crate::os::Doorbell;
use crate::services::{self, LocalClient};
use crate::sidecar::{Supervisor, spawn_if_absent};
use crate::store::{DiskStore, Store, resolve_store_dir};

/// Games that can run at once without naming a run directory.
const UNNAMED_GAMES: usize = 16;
/// How long a shutdown waits for gRPC calls, which may wait for a game thread
/// that has already ended.
const LAST_CALLS: Duration = Duration::from_secs(1);

/// Runs mods for as long as it lives. Dropping it stops the sidecar, saves what
/// is unsaved and waits for its threads.
pub struct Host {
    control: Control,
    environment: Arc<Environment>,
    address: String,
    local_client: LocalClient,
    stop: Option<watch::Sender<()>>,
}

impl Host {
    /// The handle for every thread but the game thread. Clone it freely.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The address of the game's gRPC server, as grpcurl takes it.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// For the C library and the Godot extension, which call the game's gRPC services by name.
    #[doc(hidden)]
    pub fn get_local_client(&self) -> LocalClient {
        self.local_client.clone()
    }

    /// The folder that holds both servers' sockets.
    pub fn run_dir(&self) -> &Path {
        &self.environment.run_dir
    }
}

impl Builder {
    /// Starts the host and, in the background, the sidecar.
    ///
    /// It fails when the contract, the run directory or the store is unusable. When
    /// the sidecar cannot start, the game runs without mods, and the log and
    /// [`SidecarStatus`](crate::v1::SidecarStatus) say why.
    pub fn start(mut self) -> Result<(Host, GameThread), Error> {
        self.options.get_cores_per_mod()?;
        let contract = self.settle_contract()?;
        let store = ShieldedStore(self.open_store(&contract)?);
        let folders = Folders::of(&contract.info().id);
        if self.options.mods_dirs.is_empty() {
            self.options.mods_dirs.push(folders.mods);
        }
        let (run_dir, listener) = listen(self.run_dir, folders.run, self.options.transport)?;
        let starved = |error| Error::Unavailable(format!("the host cannot start: {error}"));
        let doorbell = Arc::new(Doorbell::new().map_err(starved)?);
        let (bridge_runtime, server_runtime) =
            (runtime().map_err(starved)?, runtime().map_err(starved)?);
        let logger = self.logger.unwrap_or_else(Logger::stderr);
        let environment = Arc::new(Environment {
            contract,
            run_dir,
            store: Arc::new(store),
            checks: self.options.checks.clone(),
            threads: Threads::new(logger.clone()),
            logger,
        });

        // The sidecar starts while the rest is prepared. The supervisor retries and reports an error.
        let process = {
            let _runtime = bridge_runtime.enter();
            spawn_if_absent(&self.options, &environment).unwrap_or_default()
        };
        let saved = Saved::read(&*environment.store)?;
        let (options, (mailbox, jobs)) = (Arc::new(self.options), Mailbox::new());
        let ringer = Arc::clone(&doorbell);
        let (kits, callbacks) = (self.kits, self.render_callbacks);
        let (bridge, game, published) = Bridge::new(
            &environment,
            &options,
            saved,
            kits,
            callbacks,
            &mailbox,
            ringer,
        )?;
        let retry = Arc::new(Notify::new());
        let control = Control::new(
            Arc::clone(&environment),
            mailbox.of(|bridge| &mut bridge.state),
            published,
            bridge.state.core.shared.clone(),
            Arc::clone(&retry),
        );
        let bridge = SharedBridge::new(bridge);
        let supervisor = Supervisor::new(
            bridge.clone(),
            Arc::clone(&environment),
            options,
            retry,
            process,
        );

        let ((stop, stopped), address) = (watch::channel(()), listener.address());
        let (local_client, local_calls) = LocalClient::new(&environment.run_dir);
        let server = services::serve(
            listener,
            control.clone(),
            local_calls,
            self.mounts,
            stopped.clone(),
        );
        let bridge_environment = Arc::clone(&environment);
        environment
            .threads
            .spawn("bridge", Priority::Relay, move || {
                // A spawned task is woken without a system call; `block_on`'s own is not.
                let task = run_bridge(bridge.clone(), supervisor, jobs, doorbell, stopped);
                let result = bridge_runtime.block_on(bridge_runtime.spawn(task));
                if let Err(error) = result.unwrap_or_else(|panic| Err(panic.into())) {
                    let text =
                        format!("the bridge has stopped, and the game runs without mods: {error}");
                    bridge_environment.log("", LogLevel::Error, text);
                }
                let _runtime = bridge_runtime.enter();
                bridge.with(Bridge::close_session);
                bridge.with(|bridge| bridge.state.data.save_the_rest());
            });
        environment.threads.spawn("grpc", Priority::Relay, move || {
            server_runtime.block_on(server);
            server_runtime.shutdown_timeout(LAST_CALLS);
        });
        let host = Host {
            control,
            environment,
            address,
            local_client,
            stop: Some(stop),
        };
        Ok((host, game))
    }

    /// The contract that mods get. It leaves attached just the kits that it has.
    fn settle_contract(&mut self) -> Result<Contract, Error> {
        let is_attached = |name: &String| self.kits.iter().any(|kit| kit.name() == name);
        let mut contract = match self.contract.take() {
            Some(ContractSource::File(path)) => Contract::load(path)?,
            Some(ContractSource::Loaded(contract)) => contract,
            None => Contract::default().amended(|info| info.kits.retain(is_attached))?,
        };
        if let Some(kit) = contract.info().kits.iter().find(|kit| !is_attached(kit)) {
            return Err(Error::Unsupported(format!(
                "the contract has the {kit} kit, and the host has none attached; attach it to the builder, or take it out of the contract's `kits`"
            )));
        }
        if let Some(tabs) = &self.options.game_tabs {
            let keys = tabs.iter().map(|(key, _)| key.clone()).collect();
            contract = contract.amended(|info| info.tabs = keys)?;
        }
        (self.kits).retain(|kit| kit.name().is_empty() || contract.has_kit(kit.name()));
        Ok(contract)
    }

    fn open_store(&mut self, contract: &Contract) -> Result<Arc<dyn Store>, Error> {
        Ok(match (self.store.take(), self.store_dir.take()) {
            (Some(store), _) => store,
            (None, Some(folder)) => Arc::new(DiskStore::open(folder)?),
            (None, None) => Arc::new(DiskStore::open(resolve_store_dir(
                contract,
                &self.options.mods_dirs,
            )?)?),
        })
    }
}

/// The folder of a game's default store, for a game that must open it before it starts.
pub fn store_dir_of(contract: &Contract) -> Result<PathBuf, Error> {
    Ok(resolve_store_dir(contract, &[])?)
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop = None;
        self.environment.threads.join();
        self.environment.logger.flush();
    }
}

/// Runs until `stopped` closes, then stops the sidecar and saves.
async fn run_bridge(
    bridge: SharedBridge,
    mut supervisor: Supervisor,
    jobs: UnboundedReceiver<Job<Bridge>>,
    doorbell: Arc<Doorbell>,
    mut stopped: watch::Receiver<()>,
) -> std::io::Result<()> {
    // Tasks of their own, so that a wake-up polls only what it is for.
    let ring = tokio::spawn(serve_ring(bridge.clone(), doorbell));
    tokio::spawn(serve_jobs(bridge.clone(), jobs));
    let ended = tokio::select! {
        biased;
        () = supervisor.run() => Ok(()),
        _ = stopped.changed() => Ok(()),
        ended = ring => ended.unwrap_or_else(|panic| Err(panic.into())),
    };
    supervisor.stop().await;
    ended
}

async fn serve_ring(bridge: SharedBridge, doorbell: Arc<Doorbell>) -> std::io::Result<()> {
    let mut listener = doorbell.listen()?;
    loop {
        listener.rung().await?;
        bridge.with(Bridge::drain_ring);
    }
}

async fn serve_jobs(bridge: SharedBridge, mut jobs: UnboundedReceiver<Job<Bridge>>) {
    let mut batch = Vec::new();
    while jobs.recv_many(&mut batch, 64).await > 0 {
        bridge.with(|bridge| batch.drain(..).for_each(|job| bridge.run_job(job)));
    }
}

fn listen(
    named: Option<PathBuf>,
    default: PathBuf,
    transport: Transport,
) -> Result<(PathBuf, Listener), TransportError> {
    let last_game = if named.is_some() { 1 } else { UNNAMED_GAMES };
    let first = named.unwrap_or(default);
    let (mut game, mut run_dir) = (1, first.clone());
    loop {
        match Listener::bind(&run_dir, Role::Game, transport) {
            Err(TransportError::InUse { .. }) if game < last_game => game += 1,
            bound => return Ok((run_dir, bound?)),
        }
        run_dir = first.join(format!("game-{game}"));
    }
}
