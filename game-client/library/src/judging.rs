//! Single plays under given rules: their hits, and what counts of hits are worth.

use outrigger_host::{Judging, LibraryError, ScoreRequest};
use outrigger_proto::v1;
use outrigger_scoring::{Counted, Hit, Judgement, PackedReplay, Part, Scorer};
use parking_lot::Mutex;

use crate::error::Error;
use crate::library::SledLibrary;

/// By chart id. Kept because a mod asks about the play so far after every hit.
pub type LastScorer = Mutex<Option<(u64, Judging, Scorer)>>;

pub fn hits(
    library: &SledLibrary,
    replay_id: u64,
    judgement: &Judgement,
) -> Result<Vec<v1::Hit>, LibraryError> {
    let stored = library.replay(replay_id)?;
    let missing = || {
        no_value(format!(
            "the chart of replay {replay_id} is missing; import it"
        ))
    };
    let chart = library.scoring_chart(stored.chart_id.ok_or_else(missing)?)?;
    let replay = PackedReplay::read(&stored.packed).map_err(Error::from)?;
    let playback = Scorer::new(chart, judgement, None).playback(&replay);
    Ok(playback
        .map_err(no_value)?
        .hits
        .into_iter()
        .map(wire_hit)
        .collect())
}

pub fn score(library: &SledLibrary, request: &ScoreRequest) -> Result<Option<f64>, LibraryError> {
    let ScoreRequest {
        chart_id, judging, ..
    } = request;
    let modifiers = match request.replay_id.map(|id| library.replay(id)).transpose()? {
        Some(stored) => {
            PackedReplay::read(&stored.packed)
                .map_err(Error::from)?
                .info
                .modifiers
        }
        None => request.modifiers.clone(),
    };
    library.with_disk(|disk| {
        let kept = library
            .scorer
            .lock()
            .take_if(|(id, rules, _)| (&*id, &*rules) == (chart_id, judging));
        let mut scorer = match kept {
            Some((.., scorer)) => scorer,
            None => {
                let chart = disk
                    .catalogue
                    .chart(&disk.catalogue.chart_row(*chart_id)?)?;
                Scorer::new(chart, &judging.judgement, judging.calculator)
            }
        };
        let worth = scorer.performance(Counted {
            counts: &request.counts,
            accuracy: request.accuracy,
            rate: request.rate,
            modifiers: &modifiers,
        });
        *library.scorer.lock() = Some((*chart_id, judging.clone(), scorer));
        Ok(worth.map_err(no_value))
    })?
}

fn no_value(cause: impl ToString) -> LibraryError {
    LibraryError::NoValue(cause.to_string())
}

/// A hit as the host and mods take it. The host gives it its `seq`.
pub fn wire_hit(hit: Hit) -> v1::Hit {
    let part = match hit.part {
        Part::Tap => v1::HitPart::Tap,
        Part::Head => v1::HitPart::Head,
        Part::Tail => v1::HitPart::Tail,
    };
    v1::Hit {
        seq: 0,
        time_ms: hit.time_ms,
        column: hit.column.into(),
        tier: hit.tier.into(),
        part: part.into(),
        offset_ms: hit.offset_ms,
        combo: hit.combo,
        accuracy: hit.accuracy,
    }
}
