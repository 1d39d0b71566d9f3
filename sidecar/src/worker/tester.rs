//! The process that runs a mod's test file, behind the same walls as the mod.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use outrigger_proto::limits::SETUP_BYTES;
use outrigger_proto::v1::{Budgets, Fault, FaultKind};
use serde_json::Value;
use tokio::time::timeout;

use super::engine::Engine;
use super::fault::Cause;
use super::frames::{Frame, FromWorker, ToWorker};
use super::handlers::Running;
use super::input::to_bytes;
use super::process::Process;
use crate::mods::ModSource;

/// How long a test's own code may run between two requests.
const TIMEOUT: Duration = Duration::from_secs(30);
const MEMORY_MB: u32 = 1024;

pub struct Tester {
    process: Process,
    source: Arc<ModSource>,
}

pub enum FromTests {
    /// JSON that waits for a [`Tester::reply`].
    Request(Bytes),
    Log(String),
}

impl Tester {
    pub async fn start(engine: &Engine, source: Arc<ModSource>) -> Result<Self, Fault> {
        let mut engine = engine.clone();
        engine.entry = super::runtime::TESTER_ENTRY;
        let budgets = Budgets {
            memory_mb: Some(MEMORY_MB),
            ..Budgets::default()
        };
        let process = Process::start(&engine, &source, &budgets).await;
        let process = process.map_err(|cause| cause.blame(&source, &Running::Boot))?;
        let mut tester = Self { process, source };
        // Its first request only says that the engine is ready.
        tester.next().await?;
        tester.process.limit_memory();
        Ok(tester)
    }

    pub async fn next(&mut self) -> Result<FromTests, Fault> {
        let cause = match timeout(TIMEOUT, self.process.output.next(SETUP_BYTES)).await {
            Ok(Ok(Frame {
                kind: FromWorker::Request,
                payload: Ok(json),
            })) => {
                return Ok(FromTests::Request(json));
            }
            Ok(Ok(Frame {
                kind: FromWorker::Log,
                payload: Ok(line),
            })) => {
                let text = String::from_utf8_lossy(line.get(1..).unwrap_or_default());
                return Ok(FromTests::Log(text.into_owned()));
            }
            Ok(Ok(_)) => Cause::protocol("sent a frame that tests have no use for"),
            Ok(Err(cause)) => cause,
            Err(_) => Cause::new(
                FaultKind::Wall,
                format!("has a test that hung for {TIMEOUT:?}"),
            ),
        };
        let cause = self.process.explain(cause).await;
        Err(cause.blame(&self.source, &Running::Nothing))
    }

    /// An error is thrown in the test. A closed pipe shows at the [`next`](Self::next) read.
    pub async fn reply(&mut self, answer: Result<Value, String>) {
        let (kind, body) = match answer {
            Ok(value) => (ToWorker::Reply, to_bytes(&value)),
            Err(refusal) => (ToWorker::Refusal, refusal.into()),
        };
        let _ = timeout(TIMEOUT, self.process.input.send(kind, &[], &body)).await;
    }
}
