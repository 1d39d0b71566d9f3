//! A bare game: the same tonic client drives every contender.

use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use harness::v1::call::Call;
use harness::v1::game_message::Message as ToSidecar;
use harness::v1::session_client::SessionClient;
use harness::v1::{self, game_message, live_value, sidecar_message::Message};
use harness::{Home, Role};
use outrigger_proto::{Envelope, transport};
use prost::Message as _;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::rig::{self, Contender};

/// The numbers of `game.hit` and of the studio's own event with the same fields.
pub const HIT: u32 = 3;
pub const STEP: u32 = 1000;
const COUNT_QUERY: u32 = 1002;
/// What the game answers: a count, and so many rows of a ranking.
pub const COUNT: u64 = 7;
pub const ROWS: u64 = 100;

static PAGE: LazyLock<v1::LeaderboardResult> = LazyLock::new(|| {
    let tiers = ["MAX", "300", "200", "100", "50", "Miss"].map(|name| v1::TierCount {
        name: name.into(),
        count: 333,
    });
    let entry = |rank| v1::LeaderboardEntry {
        rank,
        replay_id: rank.into(),
        player_name: Some(format!("Player {rank}")),
        accuracy: 99.5 - f64::from(rank) / 7.0,
        performance: Some(312.25),
        max_combo: 1500,
        tiers: tiers.to_vec(),
        rate: 1.0,
        played_at_ms: 1_800_000_000_000,
        ..Default::default()
    };
    v1::LeaderboardResult {
        chart_id: 1,
        entries: (1..=ROWS as u32).map(entry).collect(),
        ..Default::default()
    }
});

pub fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
}

pub struct Wire {
    /// How many answers each event gets: one from each mod, or the floor's.
    pub answerers: usize,
    pub sent: u64,
    outgoing: mpsc::UnboundedSender<v1::GameMessage>,
    incoming: tonic::Streaming<v1::SidecarMessage>,
    child: Child,
    _home: Home,
}

impl Wire {
    /// Starts a contender on `mods` mods of this `setup`, and waits for their commits.
    pub async fn open(contender: Contender, mods: usize, setup: &str) -> Self {
        Self::open_in(contender, rig::home_with(mods, setup), mods).await
    }

    /// Starts a contender on the `mods` mods of `home`, and waits for their commits.
    pub async fn open_in(contender: Contender, home: Home, mods: usize) -> Self {
        let run_dir = home.path("run");
        transport::create_private_dir(&run_dir).unwrap();
        let mut command = Command::new(contender.program());
        command
            .args(["serve", "--child", "--mods"])
            .arg(home.path("mods"))
            .arg("--run-dir")
            .arg(&run_dir);
        let child = command.stdin(Stdio::piped()).spawn().unwrap();
        harness::wait_until("the contender to listen", || {
            Role::Sidecar.socket(&run_dir).exists()
        });
        tokio::time::sleep(Duration::from_millis(20)).await;

        let (outgoing, queue) = mpsc::unbounded_channel();
        let hello = v1::Hello {
            protocol_version: outrigger_proto::PROTOCOL_VERSION,
            contract: Some(rig::contract().to_wire()),
            sends_receipts: true,
            budgets: Some(rig::get_lifted_budgets()),
            ..Default::default()
        };
        outgoing
            .send(envelope(game_message::Message::Hello(hello)))
            .unwrap();
        let mut client =
            SessionClient::new(transport::connect(&run_dir, Role::Sidecar).await.unwrap());
        let incoming = client
            .run(UnboundedReceiverStream::new(queue))
            .await
            .unwrap()
            .into_inner();
        let answerers = if contender == Contender::Floor {
            1
        } else {
            mods
        };
        let mut wire = Self {
            answerers,
            sent: 0,
            outgoing,
            incoming,
            child,
            _home: home,
        };
        for _ in 0..answerers {
            loop {
                match wire.next().await {
                    Message::Commit(_) | Message::Pong(_) => break,
                    Message::LargeCommit(worker) => {
                        break wire.send(ToSidecar::CommitApplied(worker));
                    }
                    _ => {}
                }
            }
        }
        wire
    }

    /// Sends events of this number, which count on from the last.
    pub fn send_events(&mut self, number: u32, count: u64) {
        let mut encoded = prost::bytes::BytesMut::with_capacity(count as usize * 64);
        let events = (self.sent + 1..=self.sent + count).map(|seq| {
            rig::hit(seq).encode(&mut encoded).unwrap();
            Envelope {
                number,
                payload: encoded.split().freeze(),
            }
        });
        let batch = outrigger_proto::event_batch::encode(events);
        self.sent += count;
        self.send(ToSidecar::Events(batch));
    }

    pub fn send_step(&self, column: u32) {
        let payload = v1::Hit {
            column,
            ..rig::hit(1)
        }
        .encode_to_vec()
        .into();
        let events = vec![Envelope {
            number: STEP,
            payload,
        }];
        self.send(ToSidecar::Events(outrigger_proto::event_batch::encode(
            events,
        )));
    }

    pub fn send_hook(&mut self) {
        const GULL: &[u8] = b"\x0a\x04Gull\x10\x09";
        self.sent += 1;
        self.send(ToSidecar::Hook(v1::HookRequest {
            ticket: self.sent,
            hook: Some(Envelope {
                number: 1000,
                payload: GULL.into(),
            }),
            deadline_ms: 10_000,
        }));
    }

    /// Plays the game's part until a mod sets the value "answer", and gives that. For a hook it gives
    /// how many answered, and from the floor how many events it has seen.
    pub async fn answer(&mut self) -> u64 {
        let mut hook_answers = 0;
        loop {
            match self.next().await {
                Message::Pong(count) => return count,
                Message::HookAnswer(answer) if answer.last => return hook_answers,
                Message::HookAnswer(_) => hook_answers += 1,
                Message::Call(call) => {
                    if let Some(answer) = self.take(call) {
                        return answer;
                    }
                }
                Message::Withdraw(id) => panic!("{id} was stopped"),
                _ => {}
            }
        }
    }

    fn take(
        &self,
        v1::WorkerCall {
            worker,
            call,
            wants_receipt,
        }: v1::WorkerCall,
    ) -> Option<u64> {
        if wants_receipt {
            self.send(ToSidecar::Receipt(worker.clone()?));
        }
        let v1::NumberedCall { number, call } = call?;
        if call.as_ref()?.number == COUNT_QUERY {
            let outcome = Some(v1::query_answer::Outcome::Value(
                vec![8, COUNT as u8].into(),
            ));
            self.send(ToSidecar::Answer(v1::QueryAnswer {
                worker,
                number,
                outcome,
            }));
            return None;
        }
        match call?.call()? {
            Call::ValuesSet(update) if update.key == "answer" => match update.value?.value? {
                live_value::Value::Number(answer) => return Some(answer as u64),
                other => panic!("unexpected {other:?}"),
            },
            Call::LeaderboardQuery(_) => {
                // A field that is appended saves copying the rows, which is not what is measured.
                static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| PAGE.encode_to_vec());
                let asked = v1::LeaderboardResult {
                    request_id: number,
                    ..Default::default()
                };
                let mut event = Envelope::from(v1::event::Event::LeaderboardResult(asked));
                event.payload = [&event.payload[..], &ENCODED].concat().into();
                self.send(ToSidecar::Delivery(v1::Delivery {
                    ack_number: 0,
                    worker,
                    event: Some(event),
                }));
            }
            _ => {}
        }
        None
    }

    fn send(&self, message: ToSidecar) {
        self.outgoing.send(envelope(message)).unwrap();
    }

    async fn next(&mut self) -> Message {
        let received = self.incoming.message().await.unwrap();
        let message = received
            .and_then(|it| it.message)
            .expect("the session ended");
        if let Message::Mods(list) = &message {
            list.mods.iter().for_each(rig::assert_no_fault);
        }
        message
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn envelope(message: game_message::Message) -> v1::GameMessage {
    v1::GameMessage {
        session: 0,
        message: Some(message),
    }
}

/// Runs `work` as a task, which is woken without the system call that `block_on`'s own needs.
pub fn in_task<T: Send + 'static>(
    runtime: &Runtime,
    work: impl Future<Output = T> + Send + 'static,
) -> T {
    runtime.block_on(runtime.spawn(work)).unwrap()
}

/// Every contender, ready for turns on one runtime.
pub fn open_all(runtime: &Runtime, mods: usize, setup: &str) -> [Option<Wire>; 4] {
    Contender::ALL.map(|contender| Some(runtime.block_on(Wire::open(contender, mods, setup))))
}
