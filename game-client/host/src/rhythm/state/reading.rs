//! The calls by which mods read the library. Each is answered under the rules in force
//! when it is made.

use std::task::Poll::Ready;

use outrigger_proto::Refusal;
use outrigger_proto::v1;
use outrigger_proto_rhythm::MAX_READ_ITEMS;

use super::Rhythm;
use crate::kit::{Core, Request};
use crate::rhythm::chart::check_chart;
use crate::rhythm::library::{LibraryError, ScoreRequest, shielded};
use crate::rhythm::queries::Kind;
use crate::rhythm::rankings::{page, request};
use crate::rhythm::ratings::find_charts;

type Accepted = Result<(), Refusal>;

pub fn leaderboard(
    it: &mut Rhythm,
    _: &mut Core,
    by: &Request,
    query: v1::LeaderboardQuery,
) -> Accepted {
    let request = request(query.chart_id, query.offset(), query.limit(), &it.rules);
    it.queries.promise(by, Kind::Ranking, move |library| {
        Ok(Ready(page(
            &request,
            shielded(|| library.ranking(&request)),
        )))
    })
}

pub fn charts(it: &mut Rhythm, _: &mut Core, by: &Request, query: v1::ChartsQuery) -> Accepted {
    let request = v1::FindChartsRequest {
        search: query.search().to_owned(),
        offset: query.offset(),
        limit: query.limit,
        ..Default::default()
    };
    it.queries.promise(by, Kind::Chart, move |library| {
        let v1::FoundCharts { total, charts, .. } =
            find_charts(&library.charts()?, &request, &[], None);
        Ok(Ready(v1::ChartsPage { total, charts }))
    })
}

pub fn chart(it: &mut Rhythm, _: &mut Core, by: &Request, query: v1::ChartQuery) -> Accepted {
    it.queries.promise(by, Kind::Chart, move |library| {
        let mut chart = library.chart(query.chart_id)?;
        chart.info.get_or_insert_default().chart_id = query.chart_id;
        check_size("notes", chart.notes.get_or_insert_default().time_ms.len())?;
        let faulty = |refusal| LibraryError::Unavailable(format!("its chart is faulty: {refusal}"));
        check_chart(&chart).map_err(faulty)?;
        Ok(Ready(chart))
    })
}

pub fn plays(it: &mut Rhythm, _: &mut Core, by: &Request, query: v1::PlaysQuery) -> Accepted {
    let judging = it.rules.judging();
    (it.queries).promise(by, Kind::Ranking, move |library| {
        library.all_plays(&query, &judging)
    })
}

pub fn hits(it: &mut Rhythm, _: &mut Core, by: &Request, query: v1::HitsQuery) -> Accepted {
    let judgement = it.rules.judgement.clone();
    it.queries.promise(by, Kind::Chart, move |library| {
        let mut hits = library.hits(query.replay_id, &judgement)?;
        check_size("hits", hits.len())?;
        hits.iter_mut()
            .zip(1..)
            .for_each(|(hit, seq)| hit.seq = seq);
        Ok(Ready(v1::PlayHits { hits }))
    })
}

pub fn score(it: &mut Rhythm, _: &mut Core, by: &Request, query: v1::ScoreQuery) -> Accepted {
    // The counts of a chart that is being played are that play's.
    let playing = it
        .scene
        .playing()
        .filter(|play| play.chart_id == query.chart_id);
    let rules = playing.map_or(&it.rules, |_| &it.rules_of_play);
    let live = playing.filter(|play| play.modified && play.replay_id.is_none());
    let request = ScoreRequest {
        chart_id: query.chart_id,
        rate: query.rate(),
        accuracy: query.accuracy,
        counts: query.tiers,
        modifiers: live.and(rules.modifier.clone()).into_iter().collect(),
        replay_id: playing.and_then(|play| play.replay_id),
        judging: rules.judging(),
    };
    let unit = rules.calculator.map_or("", |calculator| calculator.unit());
    it.queries.promise(by, Kind::Chart, move |library| {
        Ok(Ready(v1::PlayWorth {
            performance: library.score(&request)?,
            unit: unit.to_owned(),
        }))
    })
}

pub fn read_rating(
    it: &mut Rhythm,
    core: &mut Core,
    by: &Request,
    query: v1::RatingQuery,
) -> Accepted {
    it.ratings.enqueue_read(by, query, it.rate)?;
    answer_rating_reads(it, core);
    Ok(())
}

/// Answers the reads whose charts are rated, and updates the raters' plans for the others.
pub fn answer_rating_reads(it: &mut Rhythm, core: &mut Core) {
    for read in it.ratings.take_finished_reads() {
        let request = read.request.clone();
        let accepted = it.queries.promise(&request, Kind::Chart, move |library| {
            Ok(Ready(read.build_answer(&library.charts()?)))
        });
        if let Err(refusal) = accepted {
            core.answer(&request, Err(refusal.to_string()));
        }
    }
    it.plan_ratings();
}

fn check_size(items: &str, count: usize) -> Result<(), LibraryError> {
    match count <= MAX_READ_ITEMS {
        true => Ok(()),
        false => Err(LibraryError::NoValue(format!(
            "it has {count} {items}, and mods read at most {MAX_READ_ITEMS}"
        ))),
    }
}
