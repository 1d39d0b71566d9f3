//! Where a rating's values come from: a calculator of the library's, or the mod's
//! own function.
//!
//! It has its own connection to the sidecar, so that charts on their way to be
//! rated never queue in front of a hit.

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::transport::{self, Connection, Role};
use outrigger_proto::v1::{self, session_client::SessionClient};
use outrigger_proto_rhythm::{MAX_RATED_NOTES, convert_calculator};
use tokio::runtime::Runtime;
use tonic::{Code, Status};

use super::table::{RowKey, Table};
use crate::kit::{Environment, runtime};
use crate::rhythm::chart::read_chart;
use crate::rhythm::library::{Library, LibraryError, shielded};

/// How often a slow or absent worker is checked on.
pub const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// No chart is added to a batch that has this many notes, or took this long to read.
const BATCH_NOTES: usize = 20_000;
const BATCH_READING: Duration = Duration::from_millis(10);

pub struct Source {
    pub library: Arc<dyn Library>,
    pub environment: Arc<Environment>,
    /// With the sidecar's generation.
    pub worker: v1::WorkerId,
    /// Has the host watch for a hung sidecar.
    expect_answer: Box<dyn Fn() + Send>,
    link: Option<(Runtime, SessionClient<Connection>)>,
    /// The charts that were read while the mod rated the previous batch, by id.
    prefetched: HashMap<u64, v1::Chart>,
    /// The time spent on that, which the rater takes and charges.
    pub prefetch_time: Duration,
}

pub enum Failure {
    /// The worker or the sidecar is away; the chart is not to blame.
    NoWorker,
    /// The chart has no values for now, which is not worth storing.
    Chart(String),
}

impl Source {
    pub fn new(
        library: &Arc<dyn Library>,
        environment: &Arc<Environment>,
        worker: v1::WorkerId,
        expect_answer: Box<dyn Fn() + Send>,
    ) -> Self {
        Self {
            library: Arc::clone(library),
            environment: Arc::clone(environment),
            worker,
            expect_answer,
            link: None,
            prefetched: HashMap::new(),
            prefetch_time: Duration::ZERO,
        }
    }

    /// The values of this row, and of as many of the `next` charts at its rate as
    /// are quick to do with it. Blocks, for as long as `is_wanted`.
    pub fn values(
        &mut self,
        table: &Table,
        key: RowKey,
        next: &[u64],
        is_wanted: impl FnMut() -> bool,
    ) -> Result<Vec<BTreeMap<String, f64>>, Failure> {
        let (library, mut prefetched) = (
            Arc::clone(&self.library),
            std::mem::take(&mut self.prefetched),
        );
        let library = &*library;
        let unusable = |error: LibraryError| Failure::Chart(error.to_string());
        if let Some(calculator) = convert_calculator(table.rating.calculator()) {
            return match shielded(|| library.rate(key.chart_id, calculator, key.rate())) {
                Err(LibraryError::NoValue(_)) => Ok(vec![BTreeMap::new()]),
                values => Ok(vec![values.map_err(unusable)?]),
            };
        }
        let mut take_chart = |id| {
            prefetched
                .remove(&id)
                .map_or_else(|| read_chart(library, id), Ok)
        };
        let chart = take_chart(key.chart_id).map_err(unusable)?;
        let notes = note_count(&chart);
        if notes > MAX_RATED_NOTES {
            let why = format!("it has {notes} notes, and mods rate at most {MAX_RATED_NOTES}");
            return Err(Failure::Chart(why));
        }
        let request = v1::RateRequest {
            worker: Some(self.worker.clone()),
            rating: table.rating.id.clone(),
            chart: Some(chart),
            rate: key.rate(),
            more_charts: read_batch(next, notes, take_chart),
        };
        let asked = request.more_charts.len();
        let later_ids = &next[asked..];
        let prefetch = || {
            let started = Instant::now();
            (
                read_batch(later_ids, 0, |id| read_chart(library, id)),
                started.elapsed(),
            )
        };
        let response = std::thread::scope(|scope| {
            let reader = (!later_ids.is_empty())
                .then(|| std::thread::Builder::new().spawn_scoped(scope, prefetch));
            let response = self.compute(request, is_wanted);
            if let Some(Ok((charts, time))) = reader.and_then(Result::ok).map(|it| it.join()) {
                self.prefetched = later_ids.iter().copied().zip(charts).collect();
                self.prefetch_time += time;
            }
            response
        });
        match response.ok_or(Failure::NoWorker)? {
            Ok(v1::RateResponse { values, more }) => {
                let more = more.into_iter().take(asked).map(|rating| rating.values);
                Ok(std::iter::once(values).chain(more).collect())
            }
            Err(status)
                if status.code() == Code::Unavailable
                    || std::error::Error::source(&status).is_some() =>
            {
                Err(Failure::NoWorker)
            }
            Err(status) => Err(Failure::Chart(status.message().to_owned())),
        }
    }

    /// Has the mod's own function rate charts. The sidecar holds the mod to its
    /// budget, and the watchdog holds the sidecar to its.
    fn compute(
        &mut self,
        request: v1::RateRequest,
        mut is_wanted: impl FnMut() -> bool,
    ) -> Option<Result<v1::RateResponse, Status>> {
        let (runtime, mut client) = self.link.take().or_else(|| self.connect())?;
        let answer = runtime.block_on(async {
            let mut call = pin!(client.rate(request));
            loop {
                if let Ok(answer) = tokio::time::timeout(POLL_INTERVAL, &mut call).await {
                    return Some(answer.map(tonic::Response::into_inner));
                }
                (self.expect_answer)();
                if !is_wanted() {
                    return None;
                }
            }
        });
        self.link = Some((runtime, client));
        answer
    }

    fn connect(&self) -> Option<(Runtime, SessionClient<Connection>)> {
        let runtime = runtime().ok()?;
        let connecting = async {
            tokio::time::timeout(
                POLL_INTERVAL,
                transport::connect(&self.environment.run_dir, Role::Sidecar),
            )
            .await
        };
        let connection = runtime.block_on(connecting).ok()?.ok()?;
        Some((runtime, SessionClient::new(connection)))
    }
}

/// Reads the first of `chart_ids`, until a batch that has `notes` already is full.
fn read_batch(
    chart_ids: &[u64],
    mut notes: usize,
    mut read: impl FnMut(u64) -> Result<v1::Chart, LibraryError>,
) -> Vec<v1::Chart> {
    let started = Instant::now();
    let charts = chart_ids.iter().map_while(|&chart_id| {
        (notes < BATCH_NOTES && started.elapsed() < BATCH_READING).then_some(())?;
        let chart = read(chart_id).ok()?;
        notes += note_count(&chart);
        (notes <= MAX_RATED_NOTES).then_some(chart)
    });
    charts.collect()
}

fn note_count(chart: &v1::Chart) -> usize {
    chart.notes.as_ref().map_or(0, |notes| notes.time_ms.len())
}
