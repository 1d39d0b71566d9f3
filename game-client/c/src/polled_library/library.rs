//! Implements the host's `Library` with requests to the game thread.

use std::sync::Arc;

use outrigger_host::{Library, LibraryChange, LibraryError, Ranking, RankingRequest, v1};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::answers::{read_chart, read_charts, read_ranking};
use super::requests::{RequestError, RequestSender, Requests};
use crate::boundary::{Result, object};

type Listener = Box<dyn Fn(LibraryChange) + Send + Sync>;
type LibraryResult<T> = std::result::Result<T, LibraryError>;

pub struct PolledLibrary {
    sender: RequestSender,
    listeners: Mutex<Vec<Listener>>,
}

impl PolledLibrary {
    pub fn new() -> (Arc<Self>, Requests) {
        let (sender, requests) = RequestSender::new();
        let listeners = Mutex::default();
        (Arc::new(Self { sender, listeners }), requests)
    }

    /// `json` is the argument of `outrigger_library_changed`.
    pub fn notify_listeners(&self, json: &str) -> Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        struct Changes {
            charts_added: Vec<u64>,
            charts_removed: Vec<u64>,
            plays_added: Vec<u64>,
            plays_removed: Vec<u64>,
        }
        let changes: Changes = object("the change", json)?;
        let notify = |ids: Vec<u64>, create_change: fn(Vec<u64>) -> LibraryChange| {
            for listener in self.listeners.lock().iter().filter(|_| !ids.is_empty()) {
                listener(create_change(ids.clone()));
            }
        };
        notify(changes.charts_added, LibraryChange::ChartsAdded);
        notify(changes.plays_added, LibraryChange::PlaysAdded);
        notify(changes.plays_removed, LibraryChange::PlaysRemoved);
        notify(changes.charts_removed, LibraryChange::ChartsRemoved);
        Ok(())
    }
}

impl Library for PolledLibrary {
    fn charts(&self) -> LibraryResult<Arc<[v1::ChartInfo]>> {
        Ok(self.sender.send("charts", json!({}), read_charts)?)
    }

    fn chart(&self, chart_id: u64) -> LibraryResult<v1::Chart> {
        Ok((self.sender).send("chart", json!({"chartId": chart_id}), read_chart)?)
    }

    fn ranking(&self, request: &RankingRequest) -> LibraryResult<Ranking> {
        let argument = json!({
            "chartId": request.chart_id,
            "offset": request.offset,
            "limit": request.limit,
        });
        Ok(self.sender.send("ranking", argument, read_ranking)?)
    }

    fn watch(&self, listener: Listener) {
        self.listeners.lock().push(listener);
    }
}

impl From<RequestError> for LibraryError {
    fn from(error: RequestError) -> Self {
        Self::Unavailable(error.to_string())
    }
}
