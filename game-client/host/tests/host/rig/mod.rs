//! A host attached to a scripted sidecar, and the words that tests use with it.

mod game;
mod sidecar;

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use outrigger_host::v1::event::Event;
pub use outrigger_host::v1::game_message::Message as FromGame;
pub use outrigger_host::v1::sidecar_message::Message as ToGame;
pub use outrigger_host::{Builder, Control, GameThread, Host, Snapshot, v1};
use outrigger_host::{Logger, check::CheckedCall};
pub use outrigger_proto::event_batch;
pub use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::game::*;
pub use self::sidecar::{Link, Sidecar};

pub const DEADLINE: Duration = Duration::from_secs(60);

pub struct Rig {
    pub host: Host,
    pub game: GameThread,
    pub control: Control,
    pub library: Arc<Charts>,
    pub disk: Arc<Disk>,
    pub log: Log,
    pub hello: v1::Hello,
    pub link: Link,
    pub sidecar: Sidecar,
    /// What the game has sent and the test has not looked at, an event a message.
    unread: VecDeque<FromGame>,
    /// The mods whose messages the host may still be decoding.
    unsynced_mods: RefCell<BTreeSet<String>>,
    _run_dir: TempDir,
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Rig {
    /// With these mods listed as running, though none has committed.
    pub fn new(mods: &[&str]) -> Self {
        Self::with(mods, Arc::default(), |builder| builder)
    }

    pub fn with(mods: &[&str], disk: Arc<Disk>, set_up: impl FnOnce(Builder) -> Builder) -> Self {
        Self::listing(infos(mods), disk, set_up)
    }

    pub fn listing(
        mods: Vec<v1::ModInfo>,
        disk: Arc<Disk>,
        set_up: impl FnOnce(Builder) -> Builder,
    ) -> Self {
        let run_dir = TempDir::new().unwrap();
        let (sidecar, library, log) = (
            Sidecar::start(run_dir.path()),
            Arc::<Charts>::default(),
            Log::default(),
        );
        let builder = Host::builder()
            .run_dir(run_dir.path())
            .attach_only()
            .hang_timeout(DEADLINE * 10);
        let builder = builder
            .library(library.clone())
            .store(disk.clone())
            .logger(log.logger());
        let (host, game) = set_up(builder).start().unwrap();
        let link = sidecar.sessions.recv_timeout(DEADLINE).unwrap();
        let control = host.control().clone();
        let mut rig = Self {
            host,
            game,
            control,
            library,
            disk,
            log,
            hello: v1::Hello::default(),
            link,
            sidecar,
            unread: VecDeque::new(),
            unsynced_mods: RefCell::default(),
            _run_dir: run_dir,
        };
        rig.greet(mods);
        rig.sync();
        rig.unread.clear();
        rig
    }

    /// Takes the game's next session in place of this one.
    pub fn next_session(&mut self, mods: &[&str]) {
        self.link = self.sidecar.sessions.recv_timeout(DEADLINE).unwrap();
        self.unread.clear();
        self.greet(infos(mods));
    }

    fn greet(&mut self, mods: Vec<v1::ModInfo>) {
        let FromGame::Hello(hello) = self.next() else {
            panic!("a session must start with hello")
        };
        self.hello = hello;
        self.list(mods);
    }

    pub fn say(&self, message: ToGame) {
        let worker = match &message {
            ToGame::Commit(commit) => commit.worker.as_ref(),
            ToGame::CallBatch(batch) if prost::Message::encoded_len(batch) > 4096 => {
                batch.worker.as_ref()
            }
            _ => None,
        };
        self.unsynced_mods
            .borrow_mut()
            .extend(worker.map(|it| it.mod_id.clone()));
        let _ = self.link.to_game.send(Ok(v1::SidecarMessage {
            session: 0,
            message: Some(message),
        }));
    }

    pub fn list(&self, mods: Vec<v1::ModInfo>) {
        self.say(ToGame::Mods(v1::ModList {
            sidecar_pid: 42,
            mods,
            game_attached: true,
            ..Default::default()
        }));
    }

    pub fn commit(&mut self, mod_id: &str, generation: u64, calls: Vec<v1::Call>) -> Arc<Snapshot> {
        self.say(ToGame::Commit(commit(mod_id, generation, calls)));
        self.sync()
    }

    /// A call from a handler of the mod's first worker.
    pub fn call(&self, mod_id: &str, number: u64, call: v1::Call) {
        let call = Some(call.into());
        self.send_batch(mod_id, vec![v1::NumberedCall { number, call }], 0);
    }

    /// The calls of one dispatch of the mod's first worker.
    pub fn send_batch(&self, mod_id: &str, calls: Vec<v1::NumberedCall>, cost_bytes: u32) {
        let worker = Some(worker(mod_id, 1));
        self.say(ToGame::CallBatch(v1::CallBatch {
            worker,
            calls,
            cost_bytes,
            ..Default::default()
        }));
    }

    /// Enough to use up a worker's flow-control window.
    pub fn get_window_bytes(&self) -> u32 {
        self.hello.call_batching.unwrap().window_bytes
    }

    pub fn create_credit(&self, mod_id: &str) -> FromGame {
        let (worker, bytes) = (Some(worker(mod_id, 1)), self.get_window_bytes());
        FromGame::CallCredit(v1::CallCredit { worker, bytes })
    }

    /// The snapshot once the game has handled all that was said.
    pub fn sync(&mut self) -> Arc<Snapshot> {
        // Each mod's messages are applied in order, so a reply follows all the earlier ones.
        for mod_id in self
            .unsynced_mods
            .take()
            .into_iter()
            .chain(["nobody".to_owned()])
        {
            self.storage(&mod_id);
        }
        // Any method of `Control` returns once the changes so far are published.
        self.control.image("").unwrap_err();
        self.control.snapshot()
    }

    pub fn storage(&mut self, mod_id: &str) -> Vec<(String, String)> {
        self.say(ToGame::StorageRequest(mod_id.to_owned()));
        self.expect(|message| match message {
            FromGame::Storage(it) if it.mod_id == mod_id => {
                Some(it.values.clone().into_iter().collect())
            }
            _ => None,
        })
    }

    pub fn next(&mut self) -> FromGame {
        self.expect(|message| Some(message.clone()))
    }

    /// Takes the first message that `pick` accepts, and leaves the others.
    pub fn expect<T>(&mut self, mut pick: impl FnMut(&FromGame) -> Option<T>) -> T {
        for index in 0.. {
            while index == self.unread.len() {
                match self
                    .link
                    .from_game
                    .recv_timeout(DEADLINE)
                    .expect("the game sends it")
                    .message
                    .unwrap()
                {
                    FromGame::Events(batch) => self.unread.extend(
                        event_batch::decode(&batch)
                            .into_iter()
                            .map(|event| FromGame::Events(event_batch::encode([event]))),
                    ),
                    other => self.unread.push_back(other),
                }
            }
            if let Some(picked) = pick(&self.unread[index]) {
                self.unread.remove(index);
                return picked;
            }
        }
        unreachable!()
    }

    /// The next event for every mod.
    pub fn event(&mut self) -> Event {
        self.expect(|message| match message {
            FromGame::Events(batch) => event_batch::decode(batch)[0].event(),
            _ => None,
        })
    }

    /// The next event for one worker, in the shape that a mod sees.
    pub fn delivery(&mut self) -> (v1::WorkerId, &'static str, Value) {
        self.expect(|message| {
            let FromGame::Delivery(delivery) = message else {
                return None;
            };
            let (name, payload) =
                outrigger_proto::Contract::built_in().event_to_json(delivery.event.as_ref()?)?;
            Some((delivery.worker.clone()?, name, payload))
        })
    }

    /// A word for each message that the game has sent since it was last asked.
    pub fn heard(&mut self) -> Vec<String> {
        self.sync();
        let name = |event: &outrigger_proto::Envelope| {
            outrigger_proto::Contract::built_in()
                .event_to_json(event)
                .unwrap()
                .0
                .to_owned()
        };
        let word = |message| match message {
            FromGame::Events(batch) => name(&event_batch::decode(&batch)[0]),
            FromGame::Delivery(it) => format!(
                "{} to {}",
                name(&it.event.unwrap()),
                it.worker.unwrap().mod_id
            ),
            FromGame::Chart(chart) => format!("chart {}", chart.info.unwrap().chart_id),
            other => format!("{other:?}"),
        };
        self.unread.drain(..).map(word).collect()
    }

    #[track_caller]
    pub fn until(&self, test: impl FnMut(&Snapshot) -> bool) -> Arc<Snapshot> {
        let found = self.control.wait_for(DEADLINE, test);
        found.unwrap_or_else(|| panic!("never came; last {:#?}", self.control.snapshot()))
    }

    pub fn set(&self, update: Value) -> Result<(), String> {
        let update =
            outrigger_proto::sdk::from_json(&update).map_err(|refusal| refusal.to_string())?;
        self.control
            .update_settings(update)
            .map_err(|error| error.to_string())
    }
}

impl Log {
    pub fn logger(&self) -> Logger {
        let lines = Arc::clone(&self.0);
        Logger::new(move |line| lines.lock().unwrap().push(line.to_string()))
    }

    /// The first entry that holds `text`, once there is one.
    #[track_caller]
    pub fn find(&self, text: &str) -> String {
        let found = poll(|| {
            self.0
                .lock()
                .unwrap()
                .iter()
                .find(|line| line.contains(text))
                .cloned()
        });
        found.unwrap_or_else(|| panic!("{text:?} is not in {:#?}", self.0.lock().unwrap().clone()))
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    poll(|| holds().then_some(())).expect("it comes to hold");
}

fn poll<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = look();
        if found.is_some() || started.elapsed() > DEADLINE {
            return found;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Runs `future`, and fails the test if it takes longer than [`DEADLINE`].
#[track_caller]
pub fn run_with_timeout<T>(future: impl Future<Output = T>) -> T {
    let result = runtime().block_on(async { tokio::time::timeout(DEADLINE, future).await });
    result.expect("timed out")
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
}

fn infos(mods: &[&str]) -> Vec<v1::ModInfo> {
    mods.iter().map(|id| info(id)).collect()
}

pub fn info(mod_id: &str) -> v1::ModInfo {
    v1::ModInfo {
        id: mod_id.to_owned(),
        state: v1::ModState::Running.into(),
        permissions: vec!["stage".to_owned()],
        ..Default::default()
    }
}

/// A mod whose files the sidecar could read.
pub fn named(mod_id: &str, name: &str) -> v1::ModInfo {
    v1::ModInfo {
        name: name.to_owned(),
        fingerprint: "first".to_owned(),
        ..info(mod_id)
    }
}

pub fn worker(mod_id: &str, generation: u64) -> v1::WorkerId {
    v1::WorkerId {
        mod_id: mod_id.to_owned(),
        generation,
    }
}

pub fn commit(mod_id: &str, generation: u64, calls: Vec<v1::Call>) -> v1::Commit {
    let calls = calls
        .into_iter()
        .zip(1..)
        .map(|(call, number)| v1::NumberedCall {
            number,
            call: Some(call.into()),
        });
    v1::Commit {
        worker: Some(worker(mod_id, generation)),
        calls: calls.collect(),
        fingerprint: "first".to_owned(),
        ..Default::default()
    }
}

/// A call as a mod writes it.
pub fn call(name: &str, argument: Value) -> v1::Call {
    v1::Call {
        call: CheckedCall::from_json(
            outrigger_proto::Contract::built_in(),
            name,
            &argument.to_string(),
        )
        .unwrap()
        .built_in(),
    }
}

pub fn tab(id: &str, order: u32) -> v1::Call {
    tab_of(id, order, json!([{ "kind": "text", "text": "Hello" }]))
}

pub fn tab_of(id: &str, order: u32, panels: Value) -> v1::Call {
    call(
        "tabs.register",
        json!({ "id": id, "title": "Tab", "order": order, "panels": panels }),
    )
}

pub fn metrics(sources: &[Value]) -> Value {
    let fields: Vec<_> = sources
        .iter()
        .map(|source| json!({ "label": "Field", "source": source }))
        .collect();
    json!({ "kind": "metrics", "title": "Numbers", "fields": fields })
}

pub fn keys(snapshot: &Snapshot) -> Vec<&str> {
    snapshot
        .tabs
        .tabs
        .iter()
        .map(|tab| tab.key.as_str())
        .collect()
}

/// The fields of the first tab's first panel, as the player reads them.
pub fn texts(tabs: &v1::ResolvedTabs) -> Vec<&str> {
    let Some(v1::resolved_panel::Content::Metrics(metrics)) = tabs
        .tabs
        .first()
        .and_then(|tab| tab.panels[0].content.as_ref())
    else {
        return Vec::new();
    };
    let fields = metrics.fields.iter();
    fields
        .map(|field| match field.availability() {
            v1::Availability::Ready => field.text.as_str(),
            v1::Availability::Pending => "pending",
            v1::Availability::Unavailable => "unavailable",
        })
        .collect()
}

pub fn sidecar_status(snapshot: &Snapshot) -> &v1::SidecarStatus {
    snapshot.state.sidecar.as_ref().unwrap()
}

pub fn enable(mod_id: &str, enabled: bool) -> v1::ModUpdate {
    v1::ModUpdate {
        mod_id: mod_id.to_owned(),
        enabled: Some(enabled),
        ..Default::default()
    }
}

pub fn grant_stage(mod_id: &str, granted: bool) -> v1::ModUpdate {
    v1::ModUpdate {
        mod_id: mod_id.to_owned(),
        permissions: [("stage".to_owned(), granted)].into(),
        ..Default::default()
    }
}

pub fn dot() -> v1::Call {
    call(
        "stage.draw",
        json!({ "shapes": [{ "kind": "rect", "x": 0, "y": 0, "width": 0.1, "height": 0.1 }] }),
    )
}
