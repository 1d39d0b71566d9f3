//! `Control`'s methods for assets, rules, keys and game time.

use std::sync::mpsc;
use std::time::Duration;

use outrigger_proto::check::checked;
use outrigger_proto::rule::Evaluator;
use outrigger_proto::schema::Flow;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1::{self, session_client::SessionClient};
use tonic::{Code, Status};

use super::Control;
use crate::bridge::input;
use crate::error::Error;
use crate::gameplay::RuleOwner;

const MAX_ASSET_BYTES: usize = 256 << 20;
const ASSET_CHUNK_TIMEOUT: Duration = Duration::from_secs(20);

impl Control {
    /// Reads the file behind the key in a field with the `asset` bound. A key always gives the
    /// same bytes. It waits for the sidecar and the disk, and fails with `Unavailable` while the
    /// sidecar restarts.
    pub fn open_asset(&self, key: &str) -> Result<Vec<u8>, Error> {
        let request = checked(&v1::AssetRequest {
            key: key.to_owned(),
        })?;
        let (sender, chunks) = mpsc::channel();
        let task = self.ask(move |state| {
            let connection = state.core.session.connection()?;
            Some(tokio::spawn(async move {
                let result = fetch_asset(connection, request, &sender).await;
                let _ = sender.send(result.map(|()| None));
            }))
        })?;
        let task =
            task.ok_or_else(|| Error::Unavailable("the sidecar is not running".to_owned()))?;
        let mut bytes = Vec::new();
        let error = loop {
            match chunks.recv_timeout(ASSET_CHUNK_TIMEOUT) {
                Ok(Ok(None)) => return Ok(bytes),
                Ok(Ok(Some(chunk))) if bytes.len() + chunk.len() <= MAX_ASSET_BYTES => {
                    bytes.extend(chunk)
                }
                Ok(Ok(Some(_))) => {
                    break Error::Unavailable(format!(
                        "an asset must be at most {MAX_ASSET_BYTES} bytes"
                    ));
                }
                Ok(Err(status)) if status.code() == Code::NotFound => {
                    break Error::NotFound(status.message().to_owned());
                }
                Ok(Err(status)) => {
                    break Error::Unavailable(format!(
                        "cannot read the asset: {}",
                        status.message()
                    ));
                }
                Err(_) => {
                    break Error::Unavailable("the sidecar did not send the asset".to_owned());
                }
            }
        };
        task.abort();
        Err(error)
    }

    /// Applies mods' rules to a message in the SDK's JSON, as [`GameThread::apply`](crate::GameThread::apply)
    /// does, and returns the whole result.
    pub fn apply_rules(&self, name: &str, json: &str) -> Result<String, Error> {
        let entry = self.contract().rules().named(name)?;
        let (payload, snapshot) = (entry.read_json(json, Flow::ToMod)?.payload, self.snapshot());
        let (mut evaluator, mut result, mut skipped) = (Evaluator::new(), Vec::new(), Vec::new());
        let on_skipped = |owner: &RuleOwner| skipped.push((owner.mod_id.clone(), owner.index));
        match snapshot
            .rule_table
            .apply(&mut evaluator, entry.number, &payload, on_skipped)
        {
            Some(applied) => applied.write_message(&mut result),
            None => result.extend(&payload),
        }
        for (mod_id, index) in skipped {
            let number = entry.number;
            self.ask(move |state| state.report_skipped_rule(&mod_id, number, index))?;
        }
        let json = serde_json::to_string(&entry.payload.json(&result, Flow::ToMod));
        json.map_err(|error| Error::Unavailable(error.to_string()))
    }

    /// Sets how many milliseconds mods' `gameClock` runs for each real one. Zero pauses it.
    pub fn set_time_scale(&self, scale: f64) -> Result<(), Error> {
        checked(&v1::TimeScale { scale })?;
        self.ask(move |state| state.core.session.set_time_scale(scale))
    }

    /// As [`GameThread::press_key`](crate::GameThread::press_key).
    pub fn press_key(&self, key: &str) -> Result<(), Error> {
        let press = checked(&v1::KeyPress {
            key: key.to_owned(),
        })?;
        self.ask(move |state| input::press_key(state, &press.key))
    }
}

async fn fetch_asset(
    connection: Connection,
    request: v1::AssetRequest,
    chunks: &mpsc::Sender<Result<Option<Vec<u8>>, Status>>,
) -> Result<(), Status> {
    let mut stream = SessionClient::new(connection)
        .fetch_asset(request)
        .await?
        .into_inner();
    while let Some(chunk) = stream.message().await? {
        let _ = chunks.send(Ok(Some(chunk.data)));
        // Lets the game's events pass between two chunks.
        tokio::task::yield_now().await;
    }
    Ok(())
}
