//! A kit that may block, because it has a thread of its own.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use outrigger_proto::check::{Declarations, KitChecks};
use outrigger_proto::v1::{self, LogLevel};

use crate::kit::{
    CheckedCall, Core, Credit, Entry, Environment, FairLane, Kit, KitAddress, KitHandle, KitSetup,
    Priority, Removal, Request, Running,
};
use crate::registry::DataOwner;
use crate::store::StoreError;

/// Past this many queued bytes, the host stops reading from the sidecar. One
/// that waits for its receipts stays far below.
const BACKLOG_BYTES: usize = 64 << 20;
const BYTES_PER_JOB: usize = 512;
/// How long queued calls still get at shutdown. Mods take turns, so only one
/// with a backlog of its own can lose any.
const LAST_CALLS: Duration = Duration::from_millis(600);
const PANICKED: &str = "the game's extension panicked";

/// Receives what mods declare, and the calls of one kit.
///
/// The methods are called on one thread of their own, and may block. Each mod's
/// come in order, and mods take turns by the time that theirs take.
/// Everything that they get has passed every check. A worker's generation here
/// never repeats, even across sidecars.
pub trait Extension: Send + Sync + 'static {
    /// The kit whose calls it handles. It runs only in a game that has that kit.
    fn kit(&self) -> &str {
        "progression"
    }

    /// Registers the checks of the kit's calls beyond their bounds, if it has any. They store what
    /// [`commit`](Self::commit) reads through [`Declarations::get_kit`].
    fn register_checks(&self, _checks: &mut KitChecks) {}

    /// Called first, with the way to send events to mods.
    fn start(&self, _mods: ModSender) {}

    /// The installed mods in load order: on each change, and before a mod's
    /// first commit.
    fn list(&self, _mods: &[v1::ModInfo]) {}

    /// Says whose data the next commit of this mod is about.
    fn introduce(&self, _owner: &DataOwner) {}

    /// A mod finished `setup`, with these calls in it. It replaces the mod's
    /// earlier worker. The game shows the mod as running once this returns. It is
    /// called again, with no calls, when the language of its declarations changes.
    fn commit(
        &self,
        worker: &v1::WorkerId,
        declarations: &Arc<Declarations>,
        calls: Vec<v1::call::Call>,
    );

    /// A call made in a handler. An error is logged under the mod's name.
    fn call(&self, worker: &v1::WorkerId, call: v1::call::Call) -> Result<(), String>;

    /// The mod was disabled or uninstalled, or it or the sidecar died.
    fn withdraw(&self, mod_id: &str);

    /// Nothing more is queued for now, so this is the time to flush.
    fn idle(&self) {}

    /// Every [`DataOwner::key`] that data is kept under, so that the player can
    /// find it after its mod has gone.
    fn data_keys(&self) -> Vec<String> {
        Vec::new()
    }

    /// Durably removes all that is kept under a [`DataOwner::key`]. Its mod has
    /// been withdrawn.
    fn remove_data(&self, _key: &str) -> Result<(), String> {
        Ok(())
    }
}

/// Sends events to single mods, from any thread.
#[derive(Clone)]
pub struct ModSender(KitHandle<Threaded>);

impl ModSender {
    /// Queues an event. Never blocks. A worker that is gone gets nothing.
    pub fn send(&self, worker: &v1::WorkerId, event: v1::event::Event) {
        let worker = worker.clone();
        self.0.post(move |_, core| core.deliver(&worker, event));
    }

    /// Queues an event for the mod with this [`DataOwner::key`]. While the game runs, it
    /// is sent to each of the mod's workers until one has handled it. Never blocks.
    pub fn send_until_handled(&self, data_key: &str, event: v1::event::Event) {
        let data_key = data_key.to_owned();
        (self.0).post(move |_, core| core.deliver_until_acked(&data_key, event.into()));
    }
}

pub(crate) struct Setup(pub Arc<dyn Extension>);

/// The bridge's side of an extension.
struct Threaded {
    lane: FairLane,
    serving: Arc<Serving>,
    handle: KitHandle<Self>,
    /// The workers whose commits the extension has not finished with.
    starting: HashSet<v1::WorkerId>,
    /// The language of the declarations that it has received.
    language: String,
}

struct Serving {
    extension: Arc<dyn Extension>,
    environment: Arc<Environment>,
    queued_bytes: AtomicUsize,
    closes_at: OnceLock<Instant>,
    lost_calls: AtomicUsize,
}

impl KitSetup for Setup {
    fn name(&self) -> &str {
        self.0.kit()
    }

    fn register_checks(&self, checks: &mut KitChecks) {
        self.0.register_checks(checks);
    }

    fn start(self: Box<Self>, core: &mut Core, address: KitAddress) -> Box<dyn Kit> {
        let (environment, handle) = (core.environment(), address.handle::<Threaded>());
        let mut kit = Threaded {
            lane: FairLane::new(&environment.threads, "extend", Priority::Relay),
            serving: Arc::new(Serving {
                extension: self.0,
                environment: Arc::clone(environment),
                queued_bytes: AtomicUsize::new(0),
                closes_at: OnceLock::new(),
                lost_calls: AtomicUsize::new(0),
            }),
            handle: handle.clone(),
            starting: HashSet::new(),
            language: core.settings().language.clone(),
        };
        kit.run("", 0, move |it| {
            it.extension.start(ModSender(handle.clone()));
            let keys = it.extension.data_keys();
            handle.post(|_, core| keys.into_iter().for_each(|key| core.note_data(key)));
        });
        Box::new(kit)
    }
}

impl Kit for Threaded {
    fn handles_call(&self, entry: &Entry) -> bool {
        !entry.sdk.kit.is_empty() && entry.sdk.kit == self.serving.extension.kit()
    }

    fn call(&mut self, _: &mut Core, Request { worker, .. }: Request, call: &CheckedCall) {
        let (mod_id, call) = (worker.mod_id.clone(), call.clone());
        self.run(&mod_id, call.envelope().payload.len(), move |it| {
            if (it.closes_at.get()).is_some_and(|&closed| Instant::now() > closed) {
                it.lost_calls.fetch_add(1, Ordering::Relaxed);
            } else if let Some(Err(problem)) =
                call.built_in().map(|call| it.extension.call(&worker, call))
            {
                it.environment.log(&worker.mod_id, LogLevel::Warn, problem);
            }
        });
    }

    fn started(
        &mut self,
        core: &mut Core,
        worker: &v1::WorkerId,
        calls: Vec<(Request, CheckedCall)>,
    ) {
        let Some(running) = core.mods().current(worker) else {
            return;
        };
        let (owner, commit) = (running.owner.clone(), self.commit(running, calls));
        let bytes = running.setup_bytes;
        if running.kits.contains(self.serving.extension.kit()) {
            core.note_data(owner.key);
        }
        let (worker, handle) = (worker.clone(), self.handle.clone());
        self.starting.retain(|old| old.mod_id != worker.mod_id);
        self.starting.insert(worker.clone());
        self.run(&worker.mod_id.clone(), bytes, move |it| {
            commit(it);
            handle.post(move |kit, core| {
                kit.starting.remove(&worker);
                core.state_changed();
            });
        });
    }

    fn is_starting(&self, worker: &v1::WorkerId) -> bool {
        self.starting.contains(worker)
    }

    fn hold(&mut self, mod_id: &str, credit: Credit) {
        if self.serving.queued_bytes.load(Ordering::Relaxed) > 0 {
            self.run(mod_id, 0, move |_| drop(credit));
        }
    }

    fn is_behind(&self, _: &Core) -> bool {
        self.serving.queued_bytes.load(Ordering::Relaxed) > BACKLOG_BYTES
    }

    fn listed(&mut self, core: &mut Core, _: bool) {
        let listed = core.mods().listed().to_vec();
        let bytes = listed.iter().map(prost::Message::encoded_len).sum();
        self.run("", bytes, move |it| it.extension.list(&listed));
    }

    fn settings_changed(&mut self, core: &mut Core) {
        if self.language == core.settings().language {
            return;
        }
        self.language.clone_from(&core.settings().language);
        for running in core.mods().in_load_order() {
            if (running.declarations()).has_deferred_translations(self.serving.extension.kit()) {
                let commit = self.commit(running, Vec::new());
                self.run(&running.worker.mod_id, 0, commit);
            }
        }
    }

    fn withdrawn(&mut self, _: &mut Core, mod_id: &str) {
        let withdrawn = mod_id.to_owned();
        self.run(mod_id, 0, move |it| it.extension.withdraw(&withdrawn));
    }

    fn remove_data(&mut self, _: &mut Core, removal: &Removal) {
        for key in removal.keys.clone() {
            let outcome = removal.outcome.clone();
            self.run(&removal.mod_id, 0, move |it| {
                let removed = catch_unwind(AssertUnwindSafe(|| it.extension.remove_data(&key)));
                let removed = removed.unwrap_or_else(|_| Err(PANICKED.to_owned()));
                let _ = outcome.send(removed.map_err(StoreError));
            });
        }
    }
}

impl Threaded {
    /// The job that hands a worker's declarations over.
    fn commit(
        &self,
        running: &Running,
        calls: Vec<(Request, CheckedCall)>,
    ) -> impl FnOnce(&Serving) + use<> {
        let (worker, owner) = (running.worker.clone(), running.owner.clone());
        let (declarations, language) = (Arc::clone(running.declarations()), self.language.clone());
        let caller = running.caller.clone();
        move |it| {
            let calls = calls.iter().filter_map(|(_, call)| call.built_in());
            it.extension.introduce(&owner);
            (it.extension).commit(
                &worker,
                &declarations.translate_deferred(&caller, it.extension.kit(), &language),
                calls.collect(),
            );
        }
    }

    /// Queues a job that holds about `bytes` of a mod's data.
    fn run(&mut self, mod_id: &str, bytes: usize, job: impl FnOnce(&Serving) + Send + 'static) {
        let (serving, bytes) = (Arc::clone(&self.serving), bytes + BYTES_PER_JOB);
        serving.queued_bytes.fetch_add(bytes, Ordering::Relaxed);
        self.lane.run(mod_id, move || {
            let mut has_panicked = catch_unwind(AssertUnwindSafe(|| job(&serving))).is_err();
            if serving.queued_bytes.fetch_sub(bytes, Ordering::Relaxed) == bytes {
                has_panicked |=
                    catch_unwind(AssertUnwindSafe(|| serving.extension.idle())).is_err();
            }
            if has_panicked {
                serving.environment.log("", LogLevel::Error, PANICKED);
            }
        });
    }
}

impl Drop for Threaded {
    fn drop(&mut self) {
        let _ = self.serving.closes_at.set(Instant::now() + LAST_CALLS);
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        if let lost @ 1.. = *self.lost_calls.get_mut() {
            let text = format!("{lost} calls of mods with a backlog were dropped at exit");
            self.environment.log("", LogLevel::Warn, text);
        }
    }
}
