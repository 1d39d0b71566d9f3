//! The game trusts no peer: here the test itself is the sidecar.

use std::pin::Pin;
use std::sync::Mutex;

use harness::v1::session_server::{Session, SessionServer};
use harness::v1::sidecar_message::Message;
use harness::v1::{self, call::Call};
use harness::{Home, Role, Server, assert_mentions, runtime, wait_until};
use outrigger_proto::sdk::from_json;
use outrigger_proto::transport::{Listener, Services, Transport};
use serde_json::json;
use tokio::task::JoinHandle;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

type Replies<T> = Result<Response<Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>>, Status>;

/// Says its piece in the first session and then only answers pings, or refuses the session.
struct Script(Mutex<Result<Vec<Message>, Status>>);

#[tonic::async_trait]
impl Session for Script {
    type RunStream = Pin<Box<dyn Stream<Item = Result<v1::SidecarMessage, Status>> + Send>>;
    type FetchCommitStream = Pin<Box<dyn Stream<Item = Result<v1::CommitChunk, Status>> + Send>>;
    type FetchAssetStream = Pin<Box<dyn Stream<Item = Result<v1::AssetData, Status>> + Send>>;

    async fn run(
        &self,
        request: Request<Streaming<v1::GameMessage>>,
    ) -> Replies<v1::SidecarMessage> {
        let script = self
            .0
            .lock()
            .unwrap()
            .as_mut()
            .map(std::mem::take)
            .map_err(|status| status.clone())?;
        let mut from_game = request.into_inner();
        let session = from_game.message().await?.map_or(0, |hello| hello.session);
        let pongs = from_game.filter_map(|message| match message.ok()?.message? {
            v1::game_message::Message::Ping(number) => Some(Message::Pong(number)),
            _ => None,
        });
        let messages = tokio_stream::iter(script).chain(pongs);
        Ok(Response::new(Box::pin(messages.map(move |message| {
            Ok(v1::SidecarMessage {
                session,
                message: Some(message),
            })
        }))))
    }

    async fn rate(
        &self,
        _: Request<v1::RateRequest>,
    ) -> Result<Response<v1::RateResponse>, Status> {
        Err(Status::unavailable("no"))
    }

    async fn fetch_asset(&self, _: Request<v1::AssetRequest>) -> Replies<v1::AssetData> {
        Err(Status::not_found("this sidecar has no assets"))
    }

    async fn fetch_commit(&self, _: Request<v1::WorkerId>) -> Replies<v1::CommitChunk> {
        Err(Status::unavailable("no"))
    }
}

struct Siege {
    game: Server,
    sidecar: JoinHandle<std::io::Result<()>>,
    _home: Home,
}

impl Siege {
    fn new(script: Result<Vec<Message>, Status>) -> Self {
        let home = Home::new().with_library();
        let mut services = Services::default();
        services.add(SessionServer::new(Script(Mutex::new(script))));
        let listener = Listener::bind(&home.path("run"), Role::Sidecar, Transport::Socket).unwrap();
        Self {
            sidecar: runtime().spawn(listener.serve(services)),
            game: home.game().start(),
            _home: home,
        }
    }

    fn wait_fault(&self) -> String {
        self.game
            .wait_sidecar("be blamed", |status| !status.fault.is_empty())
            .fault
    }

    fn assert_game_runs_on(&self) {
        let ticks = self.game.ticks();
        self.game.select(1);
        assert_eq!(self.game.ranking(1)["total"], 3);
        wait_until("the game thread to tick", || self.game.ticks() > ticks + 10);
    }
}

impl Drop for Siege {
    fn drop(&mut self) {
        self.sidecar.abort();
    }
}

fn listing(mods: &[(&str, v1::ModKind)]) -> Message {
    let info = |&(id, kind): &(&str, v1::ModKind)| v1::ModInfo {
        id: id.into(),
        name: id.into(),
        version: "1.0.0".into(),
        kind: kind.into(),
        state: v1::ModState::Running.into(),
        ..Default::default()
    };
    Message::Mods(v1::ModList {
        sidecar_pid: 0,
        mods: mods.iter().map(info).collect(),
        game_attached: true,
        ..Default::default()
    })
}

fn worker(mod_id: &str) -> v1::WorkerId {
    v1::WorkerId {
        mod_id: mod_id.into(),
        generation: 1,
    }
}

fn tab(id: &str, title: &str) -> v1::NumberedCall {
    let legal =
        json!({ "id": id, "title": "T", "order": 0, "panels": [{ "kind": "text", "text": "T" }] });
    let tab = v1::TabDeclaration {
        title: title.into(),
        ..from_json(&legal).unwrap()
    };
    v1::NumberedCall {
        number: 0,
        call: Some(Call::TabsRegister(tab).into()),
    }
}

fn commit(mod_id: &str, calls: Vec<v1::NumberedCall>) -> Message {
    Message::Commit(v1::Commit {
        worker: Some(worker(mod_id)),
        calls,
        fingerprint: "f".into(),
        ..Default::default()
    })
}

#[test]
fn nothing_that_breaks_a_check_is_published() {
    let kinds = [
        ("fair", v1::ModKind::Mod),
        ("rogue", v1::ModKind::Mod),
        ("skin", v1::ModKind::Skin),
    ];
    let late = Message::CallBatch(v1::CallBatch {
        worker: Some(worker("rogue")),
        calls: vec![tab("late", "T")],
        ..Default::default()
    });
    let attacks = [
        vec![commit("rogue", vec![tab("long", &"x".repeat(25))])],
        vec![commit(
            "rogue",
            ["1", "2", "3", "4", "5"].map(|id| tab(id, "T")).into(),
        )],
        vec![commit("rogue", vec![v1::NumberedCall::default()])],
        vec![commit("skin", vec![tab("forbidden", "T")])],
        vec![commit("unlisted", vec![tab("ghost", "T")])],
        vec![commit("rogue", vec![]), late],
        vec![
            Message::Commit(v1::Commit::default()),
            Message::Call(v1::WorkerCall::default()),
        ],
    ];
    for attack in attacks {
        let script = [
            vec![listing(&kinds)],
            attack,
            vec![commit("fair", vec![tab("main", "T")])],
        ];
        let siege = Siege::new(Ok(script.concat()));
        let watch = siege.game.watch_tabs();
        wait_until(
            "the game to drop the sidecar or to pass over the attack",
            || {
                !siege.game.tab_keys().is_empty()
                    || !siege.game.state().sidecar.unwrap().fault.is_empty()
            },
        );
        siege.assert_game_runs_on();
        for tab in watch.all().into_iter().flat_map(|tabs| tabs.tabs) {
            assert_eq!(tab.key, "fair/main");
        }
    }
}

#[test]
fn an_oversized_message_ends_the_session() {
    let siege = Siege::new(Ok(vec![
        listing(&[]),
        Message::Withdraw("x".repeat(40 << 20)),
    ]));
    siege.wait_fault();
    siege.assert_game_runs_on();
}

#[test]
fn a_sidecar_of_another_version_is_quoted() {
    let siege = Siege::new(Err(Status::failed_precondition(
        "this sidecar speaks protocol version 9",
    )));
    assert_mentions(&siege.wait_fault(), &["protocol version 9"]);
    siege.assert_game_runs_on();
}
