//! Keeps a sidecar running: finds or starts one, holds the session, and starts
//! over when it ends.

mod inbound;
mod process;

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::restart::{Backoff, MAX_FAULTS};
use outrigger_proto::transport::{self, Connection, Listener, Role, Transport, TransportError};
use outrigger_proto::v1::mods_client::ModsClient;
use outrigger_proto::v1::session_client::SessionClient;
use outrigger_proto::v1::{self, LogLevel, SidecarState};
use tokio::sync::{Notify, oneshot};
use tokio::time::{sleep, timeout};
use tonic::Streaming;

use self::inbound::{Fault, read_session};
use self::process::Process;
pub use self::process::find_sidecar;
use crate::bridge::{Bridge, SharedBridge};
use crate::environment::Environment;
use crate::options::Options;

/// A sidecar gets this many hang timeouts to start listening.
const START_FACTOR: u32 = 3;
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a shutdown waits for the last events and calls to cross.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(500);
const SHUTDOWN_POLL_INTERVAL: Duration = Duration::from_millis(1);

pub struct Supervisor {
    bridge: SharedBridge,
    environment: Arc<Environment>,
    options: Arc<Options>,
    /// Ends a quarantine.
    retry: Arc<Notify>,
    process: Option<Process>,
    inbound: Option<Streaming<v1::SidecarMessage>>,
}

/// What follows a fault.
#[derive(Clone, Copy)]
enum Next {
    Restart(Duration),
    Quarantine,
    RunWithoutMods,
}

/// Starts a sidecar, unless the game only attaches or one is listening. It needs a tokio runtime.
pub fn spawn_if_absent(
    options: &Options,
    environment: &Arc<Environment>,
) -> Result<Option<Process>, String> {
    if options.attach_only {
        return Ok(None);
    }
    // Binding the address shows that it is free, and removes that of a dead sidecar, where
    // any process may now be listening.
    match Listener::bind(&environment.run_dir, Role::Sidecar, Transport::default()).map(drop) {
        Ok(()) => Process::spawn(options, environment).map(Some),
        Err(TransportError::InUse { .. }) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

impl Supervisor {
    pub fn new(
        bridge: SharedBridge,
        environment: Arc<Environment>,
        options: Arc<Options>,
        retry: Arc<Notify>,
        process: Option<Process>,
    ) -> Self {
        Self {
            bridge,
            environment,
            options,
            retry,
            process,
            inbound: None,
        }
    }

    /// Never returns.
    pub async fn run(&mut self) {
        let mut backoff = Backoff::default();
        loop {
            let fault = match self.connect().await {
                Ok(connection) => self.run_session(connection).await,
                Err(fault) => fault,
            };
            self.inbound = None;
            self.bridge.with(Bridge::close_session);
            let (what, next) = match fault {
                Fault::Transient(what) => {
                    let delay = backoff.record_fault(Instant::now());
                    (what, delay.map_or(Next::Quarantine, Next::Restart))
                }
                Fault::Permanent(what) => (what, Next::RunWithoutMods),
            };
            let evidence = match self.process.take() {
                Some(process) => process.kill_and_examine().await,
                None => String::new(),
            };
            let (state, outlook) = match next {
                Next::Restart(_) => (SidecarState::Restarting, "starting it again".to_owned()),
                Next::RunWithoutMods => (
                    SidecarState::Quarantined,
                    "the game runs without mods".to_owned(),
                ),
                Next::Quarantine => (
                    SidecarState::Quarantined,
                    format!(
                        "after {MAX_FAULTS} faults it is quarantined, and the game runs without mods until a retry"
                    ),
                ),
            };
            let account = format!("the sidecar {what}; {outlook}{evidence}");
            let line = v1::LogLine::new("", LogLevel::Error, account);
            self.environment.logger.log(line.clone());
            self.set_status(|status| {
                status.set_state(state);
                status.fault = line.text;
            });
            match next {
                Next::Restart(Duration::ZERO) => {}
                Next::Restart(delay) => sleep(delay).await,
                Next::Quarantine | Next::RunWithoutMods => {
                    self.retry.notified().await;
                    backoff = Backoff::default();
                }
            }
            self.set_status(|status| status.restarts += 1);
        }
    }

    /// Ends the session in good order, and the sidecar if the game started it.
    pub async fn stop(mut self) {
        if let Some(inbound) = &mut self.inbound {
            let finish_session = async {
                while self.bridge.with(Bridge::finish_sending) == Some(false) {
                    sleep(SHUTDOWN_POLL_INTERVAL).await;
                }
                read_session(&self.bridge, inbound).await;
                while self.bridge.with(|bridge| bridge.is_idle()) == Some(false) {
                    sleep(SHUTDOWN_POLL_INTERVAL).await;
                }
            };
            let _ = timeout(SHUTDOWN_TIMEOUT, finish_session).await;
        }
        self.bridge.with(Bridge::close_session);
        if let Some(process) = self.process {
            process.stop().await;
        }
    }

    fn set_status(&self, change: impl FnOnce(&mut v1::SidecarStatus)) {
        self.bridge.with(|bridge| {
            change(&mut bridge.state.core.session.status);
            bridge.state.core.state_changed();
        });
    }

    async fn connect(&mut self) -> Result<Connection, Fault> {
        let (options, environment) = (Arc::clone(&self.options), Arc::clone(&self.environment));
        let run_dir = &environment.run_dir;
        let start_timeout = options.hang_timeout * START_FACTOR;
        let mut waited = Duration::ZERO;
        loop {
            if self.process.is_none() {
                self.process = spawn_if_absent(&options, &environment).map_err(Fault::Permanent)?;
            }
            let attempt = timeout(start_timeout, transport::connect(run_dir, Role::Sidecar)).await;
            let error = match attempt {
                Ok(Ok(connection)) => {
                    if self.process.is_none() {
                        self.check_foreign_sidecar(connection.clone(), start_timeout)
                            .await?;
                    }
                    return Ok(connection);
                }
                Ok(Err(error)) => error,
                Err(_) => return Err(Fault::Transient("accepts no connection".to_owned())),
            };
            if self.process.as_mut().is_some_and(Process::has_exited) {
                return Err(Fault::Transient("ended while starting".to_owned()));
            }
            if waited > start_timeout && !options.attach_only {
                return Err(Fault::Transient(format!(
                    "did not listen within {start_timeout:?}: {error}"
                )));
            }
            // A sidecar listens within milliseconds, so the first polls come at
            // the timer's very next tick.
            let pause = (waited / 16).clamp(Duration::from_micros(50), MAX_POLL_INTERVAL);
            sleep(pause).await;
            waited += pause.max(Duration::from_millis(1));
        }
    }

    /// Says whose mods a sidecar that somebody else started runs. Unless the game
    /// asked to attach, they must be this game's.
    async fn check_foreign_sidecar(
        &self,
        connection: Connection,
        start_timeout: Duration,
    ) -> Result<(), Fault> {
        let mut client = ModsClient::new(connection);
        let list = match timeout(start_timeout, client.list(v1::ListModsRequest {})).await {
            // One that cannot list is left to say what it is in the session.
            Ok(list) => list.map(tonic::Response::into_inner).unwrap_or_default(),
            Err(_) => return Err(Fault::Transient("does not answer".to_owned())),
        };
        let run_dir = self.environment.run_dir.display();
        let game = &self.environment.contract.info().id;
        if list.game_id != *game && !self.options.attach_only {
            let describe = |id: &str| match id {
                "" => "a game with no contract".to_owned(),
                id => format!("the game {id:.64?}"),
            };
            return Err(Fault::Permanent(format!(
                "that runs in {run_dir} serves {}, and this is {}; stop it, or name another run directory",
                describe(&list.game_id),
                describe(game)
            )));
        }
        let mods: Vec<_> = list.mods.iter().map(|info| info.id.as_str()).collect();
        let text = format!(
            "attaching to the sidecar that runs in {run_dir} (process {}), and running its mods in place of the installed ones: {}",
            list.sidecar_pid,
            if mods.is_empty() {
                "none".to_owned()
            } else {
                mods.join(", ")
            }
        );
        self.environment.log("", LogLevel::Info, text);
        Ok(())
    }

    async fn run_session(&mut self, connection: Connection) -> Fault {
        let (abort, aborted) = oneshot::channel();
        let outbound = self
            .bridge
            .with(|bridge| bridge.open_session(connection.clone(), abort));
        let Some(outbound) = outbound else {
            return Fault::Transient("could not be sent `hello`".to_owned());
        };
        let session = async {
            match SessionClient::new(connection).run(outbound).await {
                Ok(response) => {
                    read_session(&self.bridge, self.inbound.insert(response.into_inner())).await
                }
                Err(status) => status.into(),
            }
        };
        tokio::select! {
            biased;
            Ok(reason) = aborted => Fault::Transient(reason),
            fault = session => fault,
        }
    }
}
