//! The root of the sidecar's state: opens and closes sessions, and forwards each message to the
//! part that handles it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::check::{check_mod_id, checked};
use outrigger_proto::contract::ContractError;
use outrigger_proto::log::Logger;
use outrigger_proto::mod_set::Policy;
use outrigger_proto::v1::game_message::Message as FromGame;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{
    Budgets, Hello, InstallProgress, LogLevel, ModList, ModRecord, ModSetUpdate, NumberedCall,
    SetEnabledRequest, WorkerId,
};
use outrigger_proto::{Contract, Envelope, PROTOCOL_VERSION, Refusal};
use tokio::sync::{mpsc, watch};

use super::launcher::Launcher;
use super::lifecycle::Lifecycle;
use super::link::Link;
use super::logs::Logs;
use super::mod_list::limit_size;
use super::records::ModRecords;
use super::requests::{Request, RequestSender};
use super::session::Session;
use super::slot::{Slot, find_current, find_index};
use super::task::{QueuedJob, WorkerHandle};
use super::tester_api::TesterApi;
use super::tracer::Tracer;
use crate::kits;
use crate::mods::{self, Bundler, Found, ModSource};
use crate::recording::RunRecording;
use crate::worker::{Input, Inspector};

pub struct Config {
    /// In order of precedence.
    pub mods_dirs: Vec<PathBuf>,
    /// The contract to use while no game is attached, and for a `hello` that has none.
    pub contract: Contract,
    /// Only those that differ from the defaults.
    pub budgets: Budgets,
    /// Run mods only while a game is attached.
    pub needs_game: bool,
    /// Receives log lines in addition to the game and `Mods/Logs`.
    pub terminal: Option<Logger>,
    pub inspector: Option<Inspector>,
    pub run_recording: Option<RunRecording>,
    /// The game's own entries of content, for while none is attached.
    pub base_content: Vec<NumberedCall>,
    /// These are a modder's own mods, not all that the player has installed.
    pub is_partial: bool,
}

/// The result of reading the mods directories.
#[derive(Default)]
pub struct Scan {
    /// The mods of every game.
    pub found: Vec<Found>,
    pub directories_id: String,
    /// One for each mods directory that was skipped.
    pub errors: Vec<String>,
}

/// Ends the session.
#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error("a game is already attached to this sidecar")]
    AlreadyAttached,
    #[error(
        "the game speaks protocol version {0}, and this sidecar ({sidecar}) version {PROTOCOL_VERSION}; use the sidecar that came with the game",
        sidecar = env!("CARGO_PKG_VERSION")
    )]
    ProtocolVersion(u32),
    #[error("hello may be sent only once")]
    RepeatedHello,
    #[error("contract: {0}")]
    Contract(#[from] ContractError),
    #[error(transparent)]
    Invalid(#[from] Refusal),
}

pub struct Supervisor {
    mods: Lifecycle,
    scan: Scan,
    bundler: Bundler,
    default_contract: Contract,
    default_budgets: Budgets,
    base_content: Arc<[NumberedCall]>,
    /// The index of mods that `--index` names. Empty for none.
    pub default_index: String,
    /// The one that the attached game names. Empty for none.
    game_index: String,
    /// The running or last install.
    install: Option<InstallProgress>,
}

impl Supervisor {
    pub(super) fn new(
        config: Config,
        bundler: Bundler,
        requests: RequestSender,
    ) -> Result<Self, Refusal> {
        let (budgets, logs) = (checked(&config.budgets)?, Logs::new(config.terminal));
        bundler.set_budgets(budgets);
        bundler.set_contract(&config.contract);
        Ok(Self {
            mods: Lifecycle {
                session: Session::new(
                    config.contract.clone(),
                    budgets,
                    None,
                    logs,
                    Tracer::default(),
                ),
                slots: Vec::new(),
                records: ModRecords::default(),
                changes: watch::Sender::new(()),
                launcher: Launcher::new(config.inspector, config.run_recording, requests),
                needs_game: config.needs_game,
                is_partial: config.is_partial,
                policy: Policy::default(),
            },
            scan: Scan::default(),
            bundler,
            default_contract: config.contract,
            default_budgets: budgets,
            base_content: config.base_content.into(),
            default_index: String::new(),
            game_index: String::new(),
            install: None,
        })
    }

    pub(super) fn apply_scan(&mut self, scan: Scan) {
        for error in &scan.errors {
            self.log(LogLevel::Error, error.clone());
        }
        let old = std::mem::replace(&mut self.scan, scan);
        let found = mods::in_game(&self.scan.found, self.contract());
        if self.mods.update_mods(found) || old.directories_id != self.scan.directories_id {
            // At once, so that the game knows a manifest before the commit made under it.
            self.send_mod_list();
            self.mods.changes.send_replace(());
        }
    }

    pub fn check_detached(&self) -> Result<(), SessionError> {
        match self.mods.session.has_game() {
            true => Err(SessionError::AlreadyAttached),
            false => Ok(()),
        }
    }

    pub fn attach(&mut self, link: Link, hello: Hello) -> Result<(), SessionError> {
        self.check_detached()?;
        if hello.protocol_version != PROTOCOL_VERSION {
            return Err(SessionError::ProtocolVersion(hello.protocol_version));
        }
        let overrides = hello.budgets.unwrap_or_default();
        let budgets = checked(&self.default_budgets.overridden_by(&overrides))?;
        let contract = match &hello.contract {
            Some(contract) => Contract::from_wire(contract)?,
            None => self.default_contract.clone(),
        };
        self.mods.policy.load_order = hello.load_order.unwrap_or_default().mod_ids;
        self.mods.policy.trusted_keys = hello.trusted_keys;
        self.game_index = hello.index;
        self.start_session(contract, budgets, Some(link), hello.records);
        self.mods.session.set_save_epoch(hello.save_epoch);
        Ok(())
    }

    pub fn detach(&mut self) {
        // Lists are coalesced, so the game may lack the last change.
        self.send_mod_list();
        self.mods.policy.load_order.clear();
        self.mods.policy.trusted_keys.clear();
        self.game_index.clear();
        let contract = self.default_contract.clone();
        self.start_session(contract, self.default_budgets, None, Vec::new());
    }

    fn start_session(
        &mut self,
        contract: Contract,
        budgets: Budgets,
        link: Option<Link>,
        records: Vec<ModRecord>,
    ) {
        self.bundler.set_budgets(budgets);
        self.bundler.set_contract(&contract);
        let found = mods::in_game(&self.scan.found, &contract);
        let (logs, tracer) = (self.logs().clone(), self.mods.session.tracer.clone());
        let session = Session::new(contract, budgets, link, logs, tracer);
        self.mods.reset(session, records, found);
        self.send_mod_list();
    }

    pub fn handle_message(&mut self, message: FromGame) -> Result<(), SessionError> {
        let (router, session) = (self.mods.router(), &self.mods.session);
        match message {
            FromGame::Hello(_) => return Err(SessionError::RepeatedHello),
            FromGame::Events(encoded) => router.publish_events(&encoded),
            FromGame::Delivery(delivery) => router.route_delivery(delivery),
            FromGame::Answer(answer) => router.route_answer(answer),
            FromGame::Hook(request) => router.route_hook(request),
            FromGame::TargetedEvent(event) => router.route_targeted_event(event),
            FromGame::TimeScale(scale) => router.broadcast(&Input::TimeScale(scale)),
            FromGame::SaveBarrier(number) => router.route_save_barrier(number),
            FromGame::SaveReset(epoch) => self.mods.reset_saves(epoch),
            FromGame::Save(contents) => {
                let slot = self.find_slot_mut(&contents.mod_id);
                let reply = slot.and_then(|slot| slot.candidate.as_mut()?.save_reply.take());
                reply.map(|reply| reply.send(contents));
            }
            FromGame::Ping(number) => session.send(Message::Pong(number)),
            FromGame::Record(record) => self.update_record(record),
            FromGame::ModSetUpdate(update) => self.mods.apply_update(update),
            FromGame::Storage(contents) => {
                let slot = self.find_slot_mut(&contents.mod_id);
                let reply = slot.and_then(|slot| slot.candidate.as_mut()?.storage_reply.take());
                reply.map(|reply| reply.send(contents.values));
            }
            FromGame::CommitApplied(id) => {
                if let Some(slot) = self.find_slot_mut(&id.mod_id) {
                    (slot.large_commit).take_if(|it| it.generation == id.generation);
                }
            }
            FromGame::DataRemoved(mod_id) => {
                check_mod_id(&mod_id).map_err(|error| error.within("dataRemoved"))?;
                self.mods.remove_data(mod_id);
            }
            other => kits::data_in(other).map_or((), |it| router.broadcast(&Input::Data(it))),
        }
        self.mods.restart_awaiting_mods();
        Ok(())
    }

    pub(super) fn handle_request(&mut self, request: Request) {
        match request {
            Request::Worker(id, request) => {
                self.mods.handle_request(id, request);
                self.mods.restart_awaiting_mods();
            }
            Request::SendContent(mod_id) => {
                let index = find_index(&self.mods.slots, &mod_id);
                if let Some(index) = index.filter(|&it| self.mods.slots[it].is_content_pending) {
                    self.mods.send_content(index, Vec::new());
                }
            }
            Request::FilesRemoved(mod_id, result) => {
                if let Err(error) = result {
                    let text =
                        format!("cannot remove the cache and recordings of {mod_id}: {error}");
                    self.log(LogLevel::Error, text);
                }
                self.mods.session.send(Message::DataRemoved(mod_id.clone()));
                if let Some(index) = find_index(&self.mods.slots, &mod_id) {
                    self.mods.start(index);
                }
            }
        }
    }

    /// Sends a tester's event to one mod or to all. Returns how many of them listen to it.
    pub fn emit(&mut self, event: &Envelope, mod_id: Option<&str>) -> Result<usize, Refusal> {
        let listener_count = self.mods.router().emit(event, mod_id)?;
        self.mods.restart_awaiting_mods();
        Ok(listener_count)
    }

    pub fn tester_api(&self) -> TesterApi<'_> {
        TesterApi {
            router: self.mods.router(),
            base_content: &self.base_content,
        }
    }

    pub fn reload(&mut self, mod_id: Option<&str>) {
        self.mods.reload(mod_id);
    }

    /// An attached game decides, and sends the change back as a record.
    pub fn set_enabled(&mut self, request: SetEnabledRequest) {
        if self.mods.session.has_game() {
            return self.mods.session.send(Message::SetEnabled(request));
        }
        let record = self.mods.records.get(&request.mod_id).cloned();
        self.update_record(ModRecord {
            mod_id: request.mod_id,
            disabled: !request.enabled,
            ..record.unwrap_or_default()
        });
    }

    fn update_record(&mut self, record: ModRecord) {
        self.mods.apply_update(ModSetUpdate {
            records: vec![record],
            ..ModSetUpdate::default()
        });
    }

    /// A mod that is invalid on disk is listed as its running version, until that version stops.
    pub(super) fn refresh_relations(&mut self) {
        if self.iter_mods().any(|found| found.source.is_err()) {
            self.mods.apply_update(ModSetUpdate::default());
        }
    }

    /// The keys that the attached game has pinned for the installed mods, by id.
    pub fn list_pinned_keys(&self) -> BTreeMap<String, String> {
        let records = self
            .iter_mods()
            .filter_map(|it| self.mods.records.get(&it.id));
        let pinned = records.filter(|record| !record.publisher_key.is_empty());
        (pinned.map(|it| (it.mod_id.clone(), it.publisher_key.clone()))).collect()
    }

    /// Empty if the attached game accepts any publisher.
    pub fn trusted_keys(&self) -> &[String] {
        &self.mods.policy.trusted_keys
    }

    /// Returns the attached game's index of mods, or else the sidecar's own.
    pub fn get_index(&self) -> Option<&str> {
        let indexes = [&self.game_index, &self.default_index].map(String::as_str);
        indexes.into_iter().find(|it| !it.is_empty())
    }

    pub fn publish_install(&mut self, progress: InstallProgress) {
        self.install = Some(progress);
        self.mods.changes.send_replace(());
    }

    /// Measuring the cost takes system calls.
    pub fn list_mods(&self, with_cost: bool) -> ModList {
        let slots = self.mods.slots.iter();
        ModList {
            sidecar_pid: std::process::id(),
            mods: limit_size(slots.map(|slot| slot.to_info(with_cost)).collect()),
            game_attached: self.mods.session.has_game(),
            is_partial: self.mods.is_partial,
            directories_id: self.scan.directories_id.clone(),
            game_id: self.contract().info().id.clone(),
            install: self.install.clone(),
        }
    }

    pub(super) fn reject_orphaned_requests(&self) {
        self.mods.router().reject_orphaned_requests();
    }

    pub(super) fn send_mod_list(&self) {
        if let Some(link) = &self.mods.session.link {
            link.send(Message::Mods(self.list_mods(false)));
        }
    }

    pub(super) fn subscribe_to_changes(&self) -> watch::Receiver<()> {
        self.mods.changes.subscribe()
    }

    /// Logs a line about the sidecar itself.
    pub(super) fn log(&self, level: LogLevel, text: String) {
        self.mods.session.log("", level, text);
    }

    pub fn logs(&self) -> &Logs {
        &self.mods.session.logs
    }

    pub fn contract(&self) -> &Contract {
        &self.mods.session.contract
    }

    pub fn iter_mods(&self) -> impl Iterator<Item = &Found> + Clone {
        self.mods.slots.iter().map(|slot| &slot.found)
    }

    pub fn is_enabled(&self, mod_id: &str) -> bool {
        self.mods.records.is_enabled(mod_id)
    }

    /// Whether no mod is on its first attempt to start.
    pub fn is_settled(&self) -> bool {
        !(self.mods.slots.iter()).any(|slot| slot.is_starting() || slot.found.is_bundling())
    }

    /// Whether every mod has handled all of its inputs.
    pub fn is_idle(&self) -> bool {
        self.is_settled()
            && !self.iter_workers().any(|it| it.inbox.is_busy())
            && !self.mods.session.mailboxes.has_queued_messages()
    }

    /// Whether a worker needs the game to pause its events.
    pub fn is_congested(&self) -> bool {
        self.iter_workers().any(|it| it.inbox.is_congested())
    }

    /// Returns `None` unless `id` is a current worker.
    pub fn get_job_sender(&self, id: &WorkerId) -> Option<mpsc::Sender<QueuedJob>> {
        find_current(&self.mods.slots, id).map(|(_, worker)| worker.jobs.clone())
    }

    /// Returns the commit of `id` if one awaits the game, or else whether `id` is a current worker.
    pub fn get_large_commit(&self, id: &WorkerId) -> Result<Bytes, bool> {
        let slots = &self.mods.slots;
        let commit = find_index(slots, &id.mod_id).and_then(|it| slots[it].large_commit.as_ref());
        let commit = commit.filter(|it| it.generation == id.generation);
        (commit.map(|it| it.encoded.clone())).ok_or_else(|| find_current(slots, id).is_some())
    }

    /// Returns the versions of an enabled mod whose assets the game may ask for.
    pub fn list_asset_sources(&self, mod_id: &str) -> Vec<Arc<ModSource>> {
        let slots = self.mods.slots.iter();
        let slots = slots
            .filter(|slot| slot.id() == mod_id && slot.block.is_none() && self.is_enabled(mod_id));
        let sources = slots.flat_map(|it| it.committed_source.iter().chain(&it.found.source));
        sources.cloned().collect()
    }

    fn iter_workers(&self) -> impl Iterator<Item = &WorkerHandle> {
        self.mods.slots.iter().flat_map(Slot::workers)
    }

    fn find_slot_mut(&mut self, mod_id: &str) -> Option<&mut Slot> {
        self.mods.slots.iter_mut().find(|slot| slot.id() == mod_id)
    }
}
