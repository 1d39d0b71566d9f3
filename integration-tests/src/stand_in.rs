//! A test that plays the game's part in a session, message by message.

use outrigger_proto::schema::Flow;
use outrigger_proto::{Contract, Envelope, PROTOCOL_VERSION};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::v1::game_message::Message;
use crate::v1::sidecar_message::Message as ToGame;
use crate::{Launch, Recording, Server, v1, wait_for, wait_until};

/// A sidecar, and the game's end of its session.
pub struct StandIn {
    /// The sidecar.
    pub sidecar: Server,
    /// What the game said it has.
    pub contract: Contract,
    sender: UnboundedSender<Message>,
    heard: Recording<v1::SidecarMessage>,
}

impl StandIn {
    /// Starts the sidecar, which runs no mod before the `hello`.
    #[track_caller]
    pub fn start(sidecar: Launch, contract: &Contract, sends_receipts: bool) -> Self {
        let hello = v1::Hello {
            sends_receipts,
            ..Default::default()
        };
        Self::start_with(sidecar, contract, hello)
    }

    /// As [`start`](Self::start), with the other fields of `hello`.
    #[track_caller]
    pub fn start_with(sidecar: Launch, contract: &Contract, hello: v1::Hello) -> Self {
        let sidecar = sidecar.args(&["--child"]).start();
        let hello = v1::Hello {
            protocol_version: PROTOCOL_VERSION,
            contract: Some(contract.to_wire()),
            ..hello
        };
        let (sender, heard) = sidecar.attach_with(hello).unwrap();
        Self {
            sidecar,
            contract: contract.clone(),
            sender,
            heard,
        }
    }

    /// Sends one message.
    pub fn send(&self, message: Message) {
        self.sender.send(message).unwrap();
    }

    /// Ends the game's side of the stream, and goes on listening.
    pub fn hang_up(&mut self) {
        self.sender = unbounded_channel().0;
    }

    /// Sends one batch of events, each a name and a payload in the SDK's shape.
    #[track_caller]
    pub fn publish<'a>(&self, events: impl IntoIterator<Item = (&'a str, Value)>) {
        let encode = |(name, payload)| self.contract.event_from_json(name, &payload).unwrap();
        let events = events.into_iter().map(encode);
        self.send(Message::Events(outrigger_proto::event_batch::encode(
            events,
        )));
    }

    /// All that the sidecar has sent.
    pub fn messages(&self) -> impl Iterator<Item = ToGame> + use<> {
        self.heard.all().into_iter().filter_map(|it| it.message)
    }

    /// Waits for so many commits in all.
    #[track_caller]
    pub fn wait_commits(&self, count: usize) {
        let commits = || self.messages().filter(|it| matches!(it, ToGame::Commit(_)));
        wait_until("the commits", || commits().count() >= count);
    }

    /// Waits for a mod's handlers to have made so many calls, and gives all that they have.
    #[track_caller]
    pub fn wait_calls(&self, mod_id: &str, count: usize) -> Vec<v1::WorkerCall> {
        wait_for(&format!("{count} calls of {mod_id}"), || {
            let calls = Vec::from_iter(self.messages().filter_map(|message| match message {
                ToGame::Call(call) if call.worker.as_ref()?.mod_id == mod_id => Some(call),
                _ => None,
            }));
            (calls.len() >= count).then_some(calls)
        })
    }

    /// A call's name and argument in the SDK's shape, once it has passed the game's own check.
    #[track_caller]
    pub fn read(&self, call: &Option<v1::NumberedCall>) -> (String, Value) {
        let call: Envelope = call.clone().unwrap().call.unwrap();
        let (entry, call) = self.contract.calls().check(&call, Flow::FromMod).unwrap();
        let argument = entry.payload.json_value(&call.payload, Flow::FromMod);
        (entry.name().to_owned(), argument)
    }

    /// The lines that the sidecar has sent, each as `[mod] text`.
    pub fn log(&self) -> String {
        let lines = self.messages().filter_map(|message| match message {
            ToGame::Log(line) => Some(format!("[{}] {}\n", line.mod_id, line.text)),
            _ => None,
        });
        lines.collect()
    }

    /// Waits for a mod to have reported `name` so many times, and gives every value.
    #[track_caller]
    pub fn wait_reports(&self, mod_id: &str, name: &str, count: usize) -> Vec<Value> {
        let start = format!("[{mod_id}] {name} ");
        wait_for(&format!("{count} reports of {name}"), || {
            let log = self.log();
            let reports = log.lines().filter_map(|line| line.strip_prefix(&start));
            let reports = Vec::from_iter(reports.map(|json| serde_json::from_str(json).unwrap()));
            (reports.len() >= count).then_some(reports)
        })
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}
