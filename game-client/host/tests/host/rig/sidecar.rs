//! A sidecar that says whatever a test tells it to.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};

use outrigger_host::v1::mods_server::{Mods, ModsServer};
use outrigger_host::v1::session_server::{Session, SessionServer};
use outrigger_host::v1::{self, game_message, sidecar_message};
use outrigger_host::{Services, Transport};
use outrigger_proto::limits::GAME_MESSAGE_BYTES;
use outrigger_proto::transport::{Listener, Role};
use tokio::sync::{mpsc as channel, oneshot, watch};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Response, Status, Streaming};

type Answer<T> = Result<Response<T>, Status>;
type Replies<T> = UnboundedReceiverStream<Result<T, Status>>;

pub struct Sidecar {
    pub script: Arc<Script>,
    pub sessions: mpsc::Receiver<Link>,
    stop: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

pub struct Script {
    sessions: mpsc::Sender<Link>,
    /// While false, it reads nothing and so answers no ping.
    pub is_reading: watch::Sender<bool>,
    pub refusal: Mutex<Option<Status>>,
    /// What each `FetchCommit` streams, in turn.
    pub large_commits: Mutex<Vec<Replies<v1::CommitChunk>>>,
    /// The chart and the rate of each `Rate`.
    pub rated: Mutex<Vec<(u64, f64)>>,
    /// `Rate` is answered only while fewer than this many have been.
    pub rate_allowance: watch::Sender<usize>,
    /// How many of a request's further charts it rates.
    pub more_charts: AtomicUsize,
    pub reloaded: Mutex<Vec<String>>,
}

/// One session.
pub struct Link {
    pub from_game: mpsc::Receiver<v1::GameMessage>,
    pub to_game: channel::UnboundedSender<Result<v1::SidecarMessage, Status>>,
}

impl Sidecar {
    pub fn start(run_dir: &Path) -> Self {
        let listener = Listener::bind(run_dir, Role::Sidecar, Transport::Socket).unwrap();
        let (links, sessions) = mpsc::channel();
        let script = Arc::new(Script {
            sessions: links,
            is_reading: watch::Sender::new(true),
            refusal: Mutex::default(),
            large_commits: Mutex::default(),
            rated: Mutex::default(),
            rate_allowance: watch::Sender::new(usize::MAX),
            more_charts: AtomicUsize::new(0),
            reloaded: Mutex::default(),
        });
        let mut services = Services::default();
        services.add(
            SessionServer::from_arc(Arc::clone(&script))
                .max_decoding_message_size(GAME_MESSAGE_BYTES),
        );
        services.add(ModsServer::from_arc(Arc::clone(&script)));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            super::runtime().block_on(async {
                tokio::select! {
                    served = listener.serve(services) => served.unwrap(),
                    _ = stopped => {}
                }
            });
        });
        Self {
            script,
            sessions,
            stop: Some((stop, thread)),
        }
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.stop.take() {
            drop(stop);
            thread.join().unwrap();
        }
    }
}

#[tonic::async_trait]
impl Session for Script {
    type RunStream = Replies<v1::SidecarMessage>;
    type FetchCommitStream = Replies<v1::CommitChunk>;
    type FetchAssetStream = Replies<v1::AssetData>;

    async fn run(&self, request: Request<Streaming<v1::GameMessage>>) -> Answer<Self::RunStream> {
        if let Some(refusal) = self.refusal.lock().unwrap().clone() {
            return Err(refusal);
        }
        let (to_game, replies) = channel::unbounded_channel();
        let (heard, from_game) = mpsc::channel();
        let (mut inbound, mut is_reading) = (request.into_inner(), self.is_reading.subscribe());
        let pongs = to_game.downgrade();
        tokio::spawn(async move {
            while let Ok(Some(message)) = inbound.message().await {
                drop(is_reading.wait_for(|&is_reading| is_reading).await);
                if let (Some(game_message::Message::Ping(number)), Some(pongs)) =
                    (&message.message, pongs.upgrade())
                {
                    let pong = Some(sidecar_message::Message::Pong(*number));
                    let _ = pongs.send(Ok(v1::SidecarMessage {
                        session: message.session,
                        message: pong,
                    }));
                }
                let _ = heard.send(message);
            }
            if let Some(replies) = pongs.upgrade() {
                let _ = replies.send(Err(Status::ok("")));
            }
        });
        let _ = self.sessions.send(Link { from_game, to_game });
        Ok(Response::new(replies.into()))
    }

    /// The column "level" is the chart's id times the rate.
    async fn rate(&self, request: Request<v1::RateRequest>) -> Answer<v1::RateResponse> {
        let v1::RateRequest {
            chart,
            rate,
            more_charts,
            ..
        } = request.into_inner();
        let chart_id = chart.unwrap().info.unwrap().chart_id;
        let mut allowance = self.rate_allowance.subscribe();
        drop(
            allowance
                .wait_for(|&allowed| self.rated.lock().unwrap().len() < allowed)
                .await,
        );
        self.rated.lock().unwrap().push((chart_id, rate));
        let values = [
            ("level", chart_id as f64 * rate),
            ("broken", f64::INFINITY),
            ("undeclared", 1.0),
        ];
        let more = more_charts.into_iter().take(self.more_charts.load(SeqCst));
        let more = more.map(|chart| {
            let chart_id = chart.info.unwrap().chart_id;
            self.rated.lock().unwrap().push((chart_id, rate));
            let values = [("level".to_owned(), chart_id as f64 * rate)].into();
            v1::MoreRating { values }
        });
        Ok(Response::new(v1::RateResponse {
            more: more.collect(),
            values: values.map(|(id, value)| (id.to_owned(), value)).into(),
        }))
    }

    async fn fetch_asset(&self, _: Request<v1::AssetRequest>) -> Answer<Self::FetchAssetStream> {
        Err(Status::not_found("this sidecar has no assets"))
    }

    async fn fetch_commit(&self, _: Request<v1::WorkerId>) -> Answer<Self::FetchCommitStream> {
        Ok(Response::new(self.large_commits.lock().unwrap().remove(0)))
    }
}

#[tonic::async_trait]
impl Mods for Script {
    type LogsStream = Replies<v1::LogLine>;
    type TraceStream = Replies<v1::TraceEntry>;
    type InstallStream = Replies<v1::InstallProgress>;

    async fn list(&self, _: Request<v1::ListModsRequest>) -> Answer<v1::ModList> {
        let cost = Some(v1::ModCost {
            handler_runs: 7,
            ..Default::default()
        });
        let mods = vec![v1::ModInfo {
            cost,
            ..super::info("a")
        }];
        Ok(Response::new(v1::ModList {
            mods,
            ..Default::default()
        }))
    }

    async fn reload(&self, request: Request<v1::ReloadRequest>) -> Answer<v1::ModList> {
        self.reloaded
            .lock()
            .unwrap()
            .push(request.into_inner().mod_id);
        Ok(Response::new(v1::ModList::default()))
    }

    async fn search(&self, _: Request<v1::SearchRequest>) -> Answer<v1::SearchResponse> {
        Err(Status::unimplemented("no test calls it"))
    }

    async fn install(&self, _: Request<v1::InstallRequest>) -> Answer<Self::InstallStream> {
        Err(Status::unimplemented("no test calls it"))
    }

    async fn uninstall(&self, _: Request<v1::UninstallRequest>) -> Answer<v1::ModList> {
        Err(Status::unimplemented("no test calls it"))
    }

    async fn check_updates(
        &self,
        _: Request<v1::CheckUpdatesRequest>,
    ) -> Answer<v1::CheckUpdatesResponse> {
        Err(Status::unimplemented("no test calls it"))
    }

    async fn emit(&self, _: Request<v1::EmitRequest>) -> Answer<v1::EmitResponse> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn ask(&self, _: Request<v1::AskRequest>) -> Answer<v1::AskResponse> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn answer(&self, _: Request<v1::AnswerRequest>) -> Answer<v1::AnswerResponse> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn list_content(&self, _: Request<v1::ListContentRequest>) -> Answer<v1::ContentList> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn apply_rules(
        &self,
        _: Request<v1::ApplyRulesRequest>,
    ) -> Answer<v1::ApplyRulesResponse> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn trace(&self, _: Request<v1::TraceRequest>) -> Answer<Self::TraceStream> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn logs(&self, _: Request<v1::LogsRequest>) -> Answer<Self::LogsStream> {
        Err(Status::unimplemented("no game calls it"))
    }

    async fn set_enabled(&self, _: Request<v1::SetEnabledRequest>) -> Answer<v1::ModList> {
        Err(Status::unimplemented("no game calls it"))
    }
}
