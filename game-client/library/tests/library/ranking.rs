//! Rankings and their caches.

use std::sync::Arc;
use std::thread;

use outrigger_host::{Library, LibraryError, RankingRequest};
use outrigger_library::scoring::formats::{file_md5, write_osr, write_osu};
use outrigger_library::scoring::{Calculator, Judgement, PackedReplay, Scorer, Standing};

use crate::fixture::*;

#[test]
fn paging_equals_slicing() {
    let (dir, files) = (folder(), folder());
    let library = open(&dir);
    import(&library, &write_files(files.path(), 0..1, 60));
    let whole = ranking(&library, 1);
    assert!(whole.entries.iter().map(|entry| entry.rank).eq(1..=60));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (offset, limit) = (random.u32(0..70), random.u32(1..30));
        let page = library.ranking(&RankingRequest {
            offset,
            limit,
            ..request(1, "osu-v1")
        });
        let mut expected = whole.clone();
        let rest = whole.entries.iter().skip(offset as usize);
        expected.entries = rest.take(limit as usize).cloned().collect();
        assert_eq!(page.unwrap(), expected);
    }
}

#[test]
fn a_cached_ranking_equals_a_fresh_judging() {
    let (dir, chart) = (folder(), chart(0));
    let library = open(&dir);
    library.add_chart(&chart).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let mut plays = Vec::new();
    for _ in 0..40 {
        for _ in 0..random.usize(0..4) {
            let mut replay = play(&chart, random.u64(..1000));
            replay.info.rate = random.choice([0.8, 1.0, 1.5]).unwrap();
            replay.info.played_at_ms = plays.len() as i64;
            let packed = replay.pack().unwrap();
            plays.push((library.record(1, replay).unwrap(), packed));
        }
        let mut request = request(1, random.choice(["osu-v1", "wife3-j4"]).unwrap());
        request.calculator = random.bool().then_some(Calculator::Osu);
        if random.bool() {
            // As when a mod is reloaded with other rules under the same id.
            let mut spec = Judgement::built_in("quaver").unwrap().spec().clone();
            spec.id = request.judgement.id().to_owned();
            request.judgement = Arc::new(Judgement::new(spec).unwrap());
        }

        let mut scorer = Scorer::new(chart.clone(), &request.judgement, request.calculator);
        let judge = |(replay_id, packed): &(u64, Vec<u8>)| {
            let replay = PackedReplay::read(packed).unwrap();
            Standing {
                score: scorer.score(&replay).unwrap(),
                played_at_ms: replay.info.played_at_ms,
                replay_id: *replay_id,
            }
        };
        let mut fresh: Vec<Standing> = plays.iter().map(judge).collect();
        fresh.sort();
        let cached = library.ranking(&request).unwrap();
        let entries = cached.entries.iter();
        let found = entries.map(|entry| (entry.replay_id, entry.accuracy, entry.performance));
        let scores = fresh.iter().map(|play| (play.replay_id, play.score));
        assert!(found.eq(scores.map(|(id, score)| (id, score.accuracy, score.performance))));
        let accuracies = fresh.iter().map(|play| play.score.accuracy);
        assert_eq!(cached.best_accuracy, accuracies.reduce(f64::max));
        let performances = fresh.iter().filter_map(|play| play.score.performance);
        assert_eq!(cached.best_performance, performances.reduce(f64::max));
    }
}

#[test]
fn one_new_play_judges_one_play() {
    let (dir, files) = (folder(), folder());
    let library = open(&dir);
    import(&library, &write_files(files.path(), 0..2, 40));
    ranking(&library, 1);
    assert_eq!(library.plays_judged(), 40);
    library.record(2, play(&chart(1), 99)).unwrap();
    ranking(&library, 1);
    assert_eq!(library.plays_judged(), 40);
    library.record(1, play(&chart(0), 99)).unwrap();
    assert_eq!(ranking(&library, 1).total, 41);
    assert_eq!(library.plays_judged(), 41);
}

#[test]
fn queries_that_race_with_new_plays_count_each_once() {
    let (dir, chart) = (folder(), chart(0));
    let library = open(&dir);
    library.add_chart(&chart).unwrap();
    thread::scope(|scope| {
        for first in [0, 100, 200] {
            let (library, chart) = (&library, &chart);
            scope.spawn(move || {
                for seed in first..first + 10 {
                    let id = library.record(1, play(chart, seed)).unwrap();
                    let entries = ranking(library, 1).entries.into_iter();
                    assert_eq!(entries.filter(|entry| entry.replay_id == id).count(), 1);
                }
            });
        }
    });
    let cached = contents(&library);
    assert_eq!(cached.charts[0].1.total, 30);
    drop(library);
    assert_eq!(contents(&open(&dir)), cached);
}

#[test]
fn some_plays_do_not_rank() {
    let (dir, chart) = (folder(), chart(0));
    let library = open(&dir);
    library.add_chart(&chart).unwrap();
    let mut plays = [0, 1, 2, 3].map(|seed| play(&chart, seed));
    plays[0].info.abandoned = true;
    plays[1].info.autoplay = true;
    plays[2].info.unreproducible = Some("an unknown modifier".to_owned());
    plays[3].info.player_name = None;
    for replay in plays {
        library.record(1, replay).unwrap();
    }
    let ranked = ranking(&library, 1);
    assert_eq!((ranked.total, ranked.unavailable_replays), (1, 1));
    assert_eq!(ranked.entries[0].player_name, None);
    assert_eq!(library.plays(1).unwrap().len(), 4);
    let unknown = library.ranking(&request(2, "osu-v1"));
    assert_eq!(unknown, Err(LibraryError::UnknownChart(2)));
}

#[test]
fn performance_from_another_judgement_is_marked() {
    let dir = folder();
    fill(dir.path());
    let library = open(&dir);
    for (judgement, nonstandard) in [("osu-v1", false), ("wife3-j4", true)] {
        let mut request = request(1, judgement);
        request.calculator = Some(Calculator::Osu);
        let entry = library.ranking(&request).unwrap().entries.remove(0);
        assert_eq!(entry.performance_nonstandard, nonstandard);
    }
}

#[test]
fn a_chart_that_gains_an_md5_gains_the_plays_that_name_it() {
    let (dir, chart) = (folder(), chart(0));
    let library = open(&dir);
    let mixed = String::from_utf8(write_osu(&chart)).unwrap();
    let mixed = mixed.replacen("\r\n", "\n", 3).into_bytes();
    let mut replay = play(&chart, 1);
    replay.info.chart_md5 = file_md5(&mixed);
    let replay = write_osr(&replay).unwrap();
    library.import_bytes("a.osr", &replay).unwrap();
    library.add_chart(&chart).unwrap();
    assert_eq!(ranking(&library, 1).total, 0);
    library.import_bytes("mixed.osu", &mixed).unwrap();
    let found = contents(&library);
    assert_eq!((found.charts.len(), found.charts[0].1.total), (1, 1));
    library.rebuild().unwrap();
    assert_eq!(contents(&library), found);
}

#[test]
fn ratings_follow_the_chart_and_the_rate() {
    let dir = folder();
    let library = open(&dir);
    library.add_charts(&[chart(0), chart(1)]).unwrap();
    let stars = |id, rate| library.rate(id, Calculator::Osu, rate).unwrap()["stars"];
    assert!(stars(1, 1.0) < stars(1, 1.5));
    assert_ne!(stars(2, 1.5), stars(1, 1.5));
    let pp = |accuracy| library.performance(1, Calculator::Osu, accuracy, 1.0);
    assert!(pp(90.0).unwrap() < pp(99.0).unwrap());
    assert!(matches!(pp(101.0), Err(LibraryError::NoValue(_))));
    assert_eq!(
        library.rate(1, Calculator::Etterna, 1.0).is_ok(),
        library.calculators().contains(&Calculator::Etterna)
    );
}
