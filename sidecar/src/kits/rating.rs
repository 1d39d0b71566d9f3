//! `Session/Rate`: turns a request into jobs for a mod's `compute`.

use std::time::{Duration, Instant};

use outrigger_proto::v1::{MoreRating, RateRequest, RateResponse};
use tonic::{Result, Status};

use super::rhythm::{Job, Outcome};

/// The selected chart waits for at most one request.
const MAX_REQUEST_DURATION: Duration = Duration::from_millis(20);

/// `run_job` returns `None` if the mod has no function for the job.
pub async fn run_jobs<F: Future<Output = Result<Option<Outcome>>>>(
    mut request: RateRequest,
    run_job: impl Fn(Job) -> F,
) -> Result<RateResponse> {
    // A tester may omit the rate.
    if request.rate == 0.0 {
        request.rate = 1.0;
    }
    if !(request.rate > 0.0 && request.rate.is_finite()) {
        let message = format!("rate: must be above 0, got {}", request.rate);
        return Err(Status::invalid_argument(message));
    }
    let (started_at, more_charts) = (Instant::now(), std::mem::take(&mut request.more_charts));
    let chart = request.chart.take();
    let create_job = |chart| {
        Job(RateRequest {
            chart,
            ..request.clone()
        }
        .into())
    };
    let first = create_job(chart);
    let values = run_job(first.clone()).await?;
    let values = values.ok_or_else(|| Status::not_found(first.describe_missing_handler()))?;
    let (mut more, mut more_charts) = (Vec::new(), more_charts.into_iter());
    while started_at.elapsed() <= MAX_REQUEST_DURATION
        && let Some(chart) = more_charts.next()
        && let Ok(Some(values)) = run_job(create_job(Some(chart))).await
    {
        more.push(MoreRating { values });
    }
    Ok(RateResponse { values, more })
}
