//! The handle for every thread but the game thread.

mod gameplay;
mod mod_set;
mod packages;
mod saves;

use std::any::Any;
use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use outrigger_proto::Contract;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1::{self, LogLevel, SidecarState, mods_client::ModsClient};
use tokio::sync::{Notify, watch};

use crate::bridge::{HostState, player};
use crate::environment::Environment;
use crate::error::Error;
use crate::mailbox::Mailbox;
use crate::render::Published;
use crate::snapshot::Snapshot;

const COSTS_TIMEOUT: Duration = Duration::from_secs(1);

/// Does what the player does in the game's menus. A change shows in the next
/// [`snapshot`](Self::snapshot).
///
/// Methods that return a `Result` may block on the store or a kit, so they are
/// not for the game thread. None of them waits for a mod.
#[derive(Clone)]
pub struct Control(Arc<Links>);

struct Links {
    environment: Arc<Environment>,
    mailbox: Mailbox<HostState>,
    published: Published,
    shared: Vec<Arc<dyn Any + Send + Sync>>,
    /// Ends the sidecar's quarantine.
    sidecar_retry: Arc<Notify>,
}

impl Control {
    pub(crate) fn new(
        environment: Arc<Environment>,
        mailbox: Mailbox<HostState>,
        published: Published,
        shared: Vec<Arc<dyn Any + Send + Sync>>,
        sidecar_retry: Arc<Notify>,
    ) -> Self {
        Self(Arc::new(Links {
            environment,
            mailbox,
            published,
            shared,
            sidecar_retry,
        }))
    }

    /// What mods can see and do in this game.
    pub fn contract(&self) -> &Contract {
        &self.0.environment.contract
    }

    /// What a kit has given to [`Core::share`](crate::kit::Core::share).
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.0.shared.iter().find_map(|it| it.downcast_ref())
    }

    /// What to draw now. Never blocks.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.published.snapshot.load_full()
    }

    /// For async code: marked by each later snapshot, and closed when the host
    /// stops.
    pub fn changes(&self) -> watch::Receiver<()> {
        from_now(&self.0.published.changes)
    }

    /// As [`changes`](Self::changes), for [`Snapshot::state`] alone. It stays quiet
    /// while mods draw and set values, which they may do on every event.
    pub fn state_changes(&self) -> watch::Receiver<()> {
        from_now(&self.0.published.state_changes)
    }

    /// Blocks until a snapshot passes the test. `None` when the time runs out
    /// or the host stops.
    pub fn wait_for(
        &self,
        timeout: Duration,
        mut test: impl FnMut(&Snapshot) -> bool,
    ) -> Option<Arc<Snapshot>> {
        let started = Instant::now();
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut changes = self.changes();
        let mut found = pin!(tokio::task::unconstrained(async {
            loop {
                let snapshot = self.snapshot();
                if test(&snapshot) {
                    return Some(snapshot);
                }
                changes.changed().await.ok()?;
            }
        }));
        loop {
            match found.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(found) => return found,
                Poll::Pending => thread::park_timeout(timeout.checked_sub(started.elapsed())?),
            }
        }
    }

    /// Changes settings, and returns once they are durable. If the store fails
    /// they still apply, and the host keeps trying to save them.
    pub fn update_settings(&self, update: v1::SettingsUpdate) -> Result<(), Error> {
        self.change_durably(move |state| player::update_settings(state, &update))
    }

    /// Turns a mod on or off, answers its permissions or sets its options.
    /// Durable as for [`update_settings`](Self::update_settings).
    pub fn update_mod(&self, update: v1::ModUpdate) -> Result<(), Error> {
        self.change_durably(move |state| player::update_mod(state, update))
    }

    /// Removes a mod's storage, options, ratings, progress, cache and recordings,
    /// and returns once they have left the disk. An installed mod starts afresh,
    /// even from quarantine. `state.left_data` lists the uninstalled ones.
    pub fn remove_mod_data(&self, request: &v1::RemoveModDataRequest) -> Result<(), Error> {
        let request = request.clone();
        let removing = self.ask(move |state| player::remove_mod_data(state, &request))??;
        removing.wait(&*self.0.environment.store)
    }

    /// Gives an installed mod the data that `state.left_data` lists under its id, and
    /// restarts it. The data that it had is listed there in turn, so this can be undone.
    /// Durable as for [`update_settings`](Self::update_settings).
    pub fn restore_mod_data(&self, request: &v1::RestoreModDataRequest) -> Result<(), Error> {
        let request = request.clone();
        self.change_durably(move |state| player::restore_mod_data(state, &request))
    }

    /// Deletes the directories in `state.store.copies`, which may hold removed data.
    pub fn delete_data_copies(&self) -> Result<(), Error> {
        let result = self.0.environment.store.delete_copies();
        let _ = self.ask(|state| state.data.outcome())?.recv();
        // Returns once the new status is published.
        self.ask(|_| ())?;
        Ok(result?)
    }

    /// Passes the player's click on a button or a row to its mod, as `ui.action`.
    pub fn act(&self, request: &v1::ActRequest) -> Result<(), Error> {
        let request = request.clone();
        self.ask(move |state| player::send_click(state, &request))?
    }

    /// The file of a picture that a panel shows. A key always gives the same one.
    pub fn image(&self, key: &str) -> Result<v1::Image, Error> {
        let key = key.to_owned();
        self.ask(move |state| player::find_image(state, &key))?
    }

    /// Returns a file that `state.file_offers` lists, for the game to save or copy, and removes
    /// the offer.
    pub fn take_file(&self, offer_id: u32) -> Result<v1::TextFile, Error> {
        let file = self.ask(move |state| {
            state.core.state_changed();
            state.file_offers.take_file(offer_id)
        })?;
        file.ok_or_else(|| Error::NotFound(format!("no file offer has the id {offer_id}")))
    }

    /// Lifts a mod's quarantine and starts it again from its files. An empty id
    /// lifts the sidecar's.
    pub fn retry(&self, mod_id: &str) -> Result<(), Error> {
        let (mod_id, links) = (mod_id.to_owned(), Arc::clone(&self.0));
        self.ask(move |state| {
            if mod_id.is_empty() {
                state.core.state_changed();
                let sidecar = &mut state.core.session.status;
                if sidecar.state() == SidecarState::Quarantined {
                    sidecar.set_state(SidecarState::Restarting);
                    links.sidecar_retry.notify_one();
                }
                return Ok(());
            }
            player::find_mod(state, &mod_id)?;
            let mut client = connect_mods_client(state)?;
            tokio::spawn(async move {
                let request = v1::ReloadRequest {
                    mod_id: mod_id.clone(),
                };
                if let Err(status) = client.reload(request).await {
                    let text = format!("was not retried: {}", status.message());
                    links.environment.log(&mod_id, LogLevel::Warn, text);
                }
            });
            Ok(())
        })?
    }

    /// What each running mod has cost, by id, with the time that the game has spent
    /// on its messages, panels and queries. It gives the sidecar a second.
    pub fn mod_costs(&self) -> Result<BTreeMap<String, v1::ModCost>, Error> {
        let (reply, answer) = mpsc::channel();
        self.ask(|state| {
            connect_mods_client(state).map(|mut client| {
                tokio::spawn(async move {
                    let list = client.list(v1::ListModsRequest {});
                    if let Ok(Ok(list)) = tokio::time::timeout(COSTS_TIMEOUT, list).await {
                        let _ = reply.send(list.into_inner().mods);
                    }
                })
            })
        })??;
        let silent = |_| Error::Unavailable("the sidecar does not answer".to_owned());
        let mods = answer.recv().map_err(silent)?.into_iter();
        let mut costs: BTreeMap<_, _> = mods.filter_map(|it| Some((it.id, it.cost?))).collect();
        self.ask(|state| {
            for (mod_id, cost) in &mut costs {
                let total = state
                    .core
                    .mods
                    .running(mod_id)
                    .map(|it| it.content.cpu.get_total());
                cost.cpu_ms += total.unwrap_or_default().as_secs_f64() * 1000.0;
                state.kits.for_each(|kit| kit.add_cost(mod_id, cost));
            }
            costs
        })
    }

    /// Writes a line to the host's log. Never blocks.
    pub fn log(&self, line: v1::LogLine) {
        self.0.environment.logger.log(line);
    }

    pub(crate) fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut HostState) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.0.mailbox.ask(job).ok_or(Error::Stopped)
    }
}

fn connect_mods_client(state: &mut HostState) -> Result<ModsClient<Connection>, Error> {
    let stopped = || Error::Unavailable("the sidecar is not running".to_owned());
    (state.core.session.connection().map(ModsClient::new)).ok_or_else(stopped)
}

fn from_now(changes: &watch::Receiver<()>) -> watch::Receiver<()> {
    let mut changes = changes.clone();
    changes.mark_unchanged();
    changes
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
