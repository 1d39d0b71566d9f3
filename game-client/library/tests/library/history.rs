//! The plays of the whole library, against the leaderboards of its charts.

use std::cmp::Reverse;
use std::task::Poll;
use std::time::{Duration, Instant};

use outrigger_host::Library;
use outrigger_library::SledLibrary;
use outrigger_proto::v1::{LeaderboardEntry, PlayOrder, PlaysPage, PlaysQuery};

use crate::fixture::*;

fn page(library: &SledLibrary, judgement: &str, query: &PlaysQuery) -> PlaysPage {
    let judging = request(0, judgement).judging();
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        assert!(Instant::now() < deadline, "the page is still pending");
        let answer = library.all_plays(query, &judging);
        if let Poll::Ready(page) = answer.unwrap() {
            return page;
        }
    }
}

fn expected(library: &SledLibrary, judgement: &str, query: &PlaysQuery) -> PlaysPage {
    let charts = library.charts().unwrap();
    let rankings = charts
        .iter()
        .map(|info| library.ranking(&request(info.chart_id, judgement)));
    let mut plays: Vec<LeaderboardEntry> = rankings.flat_map(|it| it.unwrap().entries).collect();
    plays.retain(|play| query.player.is_none() || play.player_name == query.player);
    plays.retain(|play| play.played_at_ms >= query.since_ms.unwrap_or(0));
    match query.order() {
        // Positive numbers sort as their bits do.
        PlayOrder::Performance => plays.sort_by_key(|play| {
            let performance = play.performance.map(f64::to_bits);
            let best = Reverse((performance, play.accuracy.to_bits(), play.max_combo));
            (best, play.misses, play.played_at_ms, play.replay_id)
        }),
        _ => plays.sort_by_key(|play| (Reverse(play.played_at_ms), play.replay_id)),
    }
    let total = plays.len() as u32;
    let plays = plays.into_iter().skip(query.offset() as usize);
    let plays = plays.take(query.limit() as usize).collect();
    PlaysPage { total, plays }
}

#[test]
fn every_page_agrees_with_the_leaderboards_as_the_library_changes() {
    let dir = folder();
    let library = open(&dir);
    let mut random = fastrand::Rng::with_seed(8);
    let (mut charts, mut plays, mut shown) = (Vec::new(), Vec::new(), 0);
    for step in 0..150 {
        if step % 30 == 0 {
            charts.push((library.add_chart(&chart(step)).unwrap(), chart(step)));
        }
        let (chart_id, chart) = random.choice(&charts).unwrap();
        let mut replay = play(chart, random.u64(..4));
        replay.info.played_at_ms = random.i64(..1000).rem_euclid(1000) * 1000 + step as i64;
        replay.info.abandoned = step % 7 == 0;
        replay.info.unreproducible = (step % 11 == 0).then(|| "it cannot".to_owned());
        plays.push(library.record(*chart_id, replay).unwrap());
        if step % 9 == 8 {
            let replay_id = plays.swap_remove(random.usize(..plays.len()));
            library.remove(&[], &[replay_id]).unwrap();
        }
        if step == 145 {
            library.remove(&[charts.remove(0).0], &[]).unwrap();
        }
        let order = random.choice([PlayOrder::Date, PlayOrder::Performance]);
        let query = PlaysQuery {
            player: (step % 3 == 0).then(|| "Bot 2".to_owned()),
            since_ms: (step % 4 == 0).then_some(500_000),
            order: order.map(i32::from),
            limit: Some(random.u32(1..30)),
            offset: Some(random.u32(..5)),
        };
        let judgement = if step % 50 < 40 { "osu-v1" } else { "quaver" };
        let found = page(&library, judgement, &query);
        assert_eq!(found, expected(&library, judgement, &query), "step {step}");
        shown += found.plays.len();
    }
    assert!(shown > 1000);
}

#[test]
fn by_date_only_the_charts_on_the_page_are_judged_and_only_once() {
    let (dir, files) = (folder(), folder());
    let library = open(&dir);
    import(&library, &write_files(files.path(), 0..10, 4));
    let mut query = PlaysQuery {
        limit: Some(1),
        ..PlaysQuery::default()
    };
    for _ in 0..2 {
        assert_eq!(page(&library, "osu-v1", &query).total, 40);
        assert_eq!(library.plays_judged(), 4);
    }
    query.set_order(PlayOrder::Performance);
    page(&library, "osu-v1", &query);
    library.record(1, play(&chart(0), 50)).unwrap();
    assert_eq!(page(&library, "osu-v1", &query).total, 41);
    assert_eq!(library.plays_judged(), 41);
}
