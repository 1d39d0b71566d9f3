//! `outrigger.v1.Session`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::flow::TokenBucket;
use outrigger_proto::v1::game_message::Message;
use outrigger_proto::v1::session_server::Session;
use outrigger_proto::v1::{
    AssetData, AssetRequest, CommitChunk, GameMessage, RateRequest, RateResponse, WorkerId,
};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Result, Status, Streaming};

use super::assets::stream_asset;
use super::outbound::{Outbound, OutboundStream};
use crate::kits;
use crate::supervisor::{SessionError, Sidecar};

const COMMIT_CHUNK_BYTES: usize = 64 << 10;
/// How long mods may keep working after the game's last message.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// Back-pressure delays every mod, so it is limited to a burst and to a fraction of the time.
const MAX_PAUSE_SECONDS: f64 = 1.0;
const MAX_PAUSED_FRACTION: f64 = 0.05;
/// Congestion is tested once per this many bytes of events.
const CONGESTION_TEST_BYTES: usize = 256 << 10;

#[tonic::async_trait]
impl Session for Sidecar {
    type RunStream = OutboundStream;
    type FetchCommitStream = BoxStream<CommitChunk>;
    type FetchAssetStream = BoxStream<AssetData>;

    async fn run(
        &self,
        request: Request<Streaming<GameMessage>>,
    ) -> Result<Response<OutboundStream>> {
        self.lock().check_detached()?;
        let (sidecar, outbound) = (self.clone(), Arc::<Outbound>::default());
        let stream = OutboundStream(outbound.clone());
        tokio::spawn(async move {
            outbound.close(run_session(&sidecar, &outbound, request.into_inner()).await);
        });
        Ok(Response::new(stream))
    }

    async fn rate(&self, request: Request<RateRequest>) -> Result<Response<RateResponse>> {
        let request = request.into_inner();
        let id = &request.worker.clone().unwrap_or_default();
        let run_job = |job| async move {
            let jobs = self.lock().get_job_sender(id).ok_or_else(worker_gone)?;
            let (reply, outcome) = oneshot::channel();
            jobs.send((job, reply)).await.map_err(|_| worker_gone())?;
            outcome.await.map_err(|_| worker_gone())
        };
        kits::run_jobs(request, run_job).await.map(Response::new)
    }

    async fn fetch_asset(
        &self,
        request: Request<AssetRequest>,
    ) -> Result<Response<Self::FetchAssetStream>> {
        let key = request.into_inner().key;
        let mod_id = key.split_once('/').map_or("", |(mod_id, _)| mod_id);
        let sources = self.lock().list_asset_sources(mod_id);
        Ok(Response::new(Box::pin(stream_asset(sources, key))))
    }

    async fn fetch_commit(
        &self,
        request: Request<WorkerId>,
    ) -> Result<Response<Self::FetchCommitStream>> {
        let commit = self.lock().get_large_commit(request.get_ref());
        let commit = commit.map_err(|is_current| match is_current {
            true => Status::not_found("that worker has no commit waiting"),
            false => worker_gone(),
        })?;
        let starts = (0..commit.len()).step_by(COMMIT_CHUNK_BYTES);
        let chunks = starts.map(move |start| {
            let data = commit[start..commit.len().min(start + COMMIT_CHUNK_BYTES)].to_vec();
            Ok(CommitChunk { data })
        });
        Ok(Response::new(Box::pin(tokio_stream::iter(chunks))))
    }
}

impl From<SessionError> for Status {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::AlreadyAttached => Self::already_exists(error.to_string()),
            SessionError::ProtocolVersion(_) => Self::failed_precondition(error.to_string()),
            _ => Self::invalid_argument(error.to_string()),
        }
    }
}

fn worker_gone() -> Status {
    Status::unavailable("that worker is gone, or has not committed")
}

async fn run_session(
    sidecar: &Sidecar,
    outbound: &Outbound,
    mut inbound: Streaming<GameMessage>,
) -> Result<()> {
    let Some(GameMessage {
        session,
        message: Some(Message::Hello(hello)),
    }) = inbound.message().await?
    else {
        return Err(Status::invalid_argument(
            r#"the first message must be {"hello": {"protocolVersion": 1}}"#,
        ));
    };
    outbound.configure(session, &hello);
    sidecar.lock().attach(outbound.link.clone(), hello)?;
    let result = tokio::select! {
        biased;
        result = read_messages(sidecar, outbound, session, inbound) => result,
        () = outbound.stream_dropped.notified() => Ok(()),
    };
    sidecar.lock().detach();
    result
}

async fn read_messages(
    sidecar: &Sidecar,
    outbound: &Outbound,
    session: u64,
    mut inbound: Streaming<GameMessage>,
) -> Result<()> {
    let mut pause_budget = TokenBucket::new(MAX_PAUSED_FRACTION, MAX_PAUSE_SECONDS);
    let mut untested_bytes = 0;
    while let Some(received) = inbound.message().await? {
        if let Some(Message::Events(encoded)) = &received.message {
            untested_bytes += encoded.len();
        }
        match (received.message).filter(|_| [0, session].contains(&received.session)) {
            Some(Message::CallCredit(credit)) => outbound.handle_credit(credit),
            Some(Message::Receipt(id)) => outbound.handle_receipt(&id),
            Some(message) => sidecar.lock().handle_message(message)?,
            None => {}
        }
        if untested_bytes >= CONGESTION_TEST_BYTES {
            untested_bytes = 0;
            apply_back_pressure(sidecar, &mut pause_budget).await;
        }
        // A game that never pauses must not starve the workers' tasks.
        tokio::task::coop::consume_budget().await;
    }
    // The game still reads, so it receives the calls that its last events cause.
    outbound.handle_half_close();
    let drain = async {
        while !sidecar.lock().is_idle() {
            sleep(POLL_INTERVAL).await;
        }
    };
    let _ = timeout(DRAIN_TIMEOUT, drain).await;
    Ok(())
}

/// Stops reading while a worker catches up, for as long as `pause_budget` allows.
async fn apply_back_pressure(sidecar: &Sidecar, pause_budget: &mut TokenBucket) {
    while let started_at = Instant::now()
        && pause_budget.refill(started_at) > 0.0
        && sidecar.lock().is_congested()
    {
        sleep(POLL_INTERVAL).await;
        pause_budget.charge(started_at.elapsed().as_secs_f64(), started_at);
    }
}
