//! One play has one set of numbers, while it is played and whenever it is judged again.

use fastrand::Rng;
use outrigger_scoring::synthetic::ChartPlan;
use outrigger_scoring::{
    Chart, Hit, Judgement, KeyEdge, Live, Note, PackedReplay, Playback, Replay, Score, Scorer,
};

use crate::properties::{SEEDS, chaos, judgements};

fn again(chart: &Chart, judgement: &Judgement, replay: &Replay) -> (Score, Playback) {
    let packed = replay.pack().unwrap();
    let packed = PackedReplay::read(&packed).unwrap();
    let mut scorer = Scorer::new(chart.clone(), judgement, None);
    (
        scorer.score(&packed).unwrap(),
        scorer.playback(&packed).unwrap(),
    )
}

#[test]
fn what_was_called_live_is_what_the_recorded_play_gives() {
    for seed in SEEDS.take(16) {
        let (chart, mut replay) = chaos(seed);
        let edges = std::mem::take(&mut replay.edges);
        // Only a replay from another game has frames.
        replay.info.frame_ms = None;
        for judgement in &judgements() {
            let mut rng = Rng::with_seed(seed);
            let scorer = Scorer::new(chart.clone(), judgement, None);
            let mut live = Live::new(scorer, replay.clone()).unwrap();
            let (mut called, mut seen) = (Vec::<Hit>::new(), Vec::new());
            for batch in edges.chunks(rng.usize(1..8)) {
                live.strike(batch.iter().copied()).unwrap();
                // Sometimes so far on that the next keys come too late.
                let until_ms = live.last_key_ms() + f64::from(rng.i8(-20..60));
                called.extend(live.call(until_ms));
                seen.push((live.settled_ms(), live.playback().at(live.settled_ms())));
            }
            called.extend(live.call(f64::MAX));
            let (_, recorded) = again(&chart, judgement, live.replay());
            let case = format!(
                "seed {seed}, {} {:?}",
                judgement.id(),
                judgement.spec().matching
            );
            assert_eq!(called.len(), recorded.hits.len(), "{case}");
            for (called, recorded) in called.iter().zip(&recorded.hits) {
                assert_eq!(called, recorded, "{case}");
            }
            for (time_ms, progress) in seen {
                assert_eq!(progress, recorded.at(time_ms), "{case}");
            }
        }
    }
}

#[test]
fn the_running_numbers_end_at_the_rankings() {
    for seed in SEEDS {
        let (chart, replay) = chaos(seed);
        for judgement in &judgements() {
            let (ranked, playback) = again(&chart, judgement, &replay);
            let case = format!(
                "seed {seed}, {} {:?}",
                judgement.id(),
                judgement.spec().matching
            );
            let end = playback.at(playback.end_ms().unwrap());
            assert_eq!(end.score, ranked, "{case}");
            let moments = playback.hits.chunk_by(|a, b| a.time_ms == b.time_ms);
            for hit in moments.filter_map(<[_]>::last).step_by(5) {
                let then = playback.at(hit.time_ms);
                assert_eq!(hit.accuracy, then.score.accuracy, "{case}");
                // A hold that is let go at that very moment breaks the combo after the hit.
                assert!([hit.combo, 0].contains(&then.combo), "{case}");
            }
        }
    }
}

#[test]
fn a_holds_ticks_are_in_the_running_combo() {
    let chart = Chart {
        notes: vec![Note::hold(0, 1000.0, 1750.0), Note::tap(1, 1320.0)],
        ..ChartPlan::default().generate()
    };
    let keys = [(1000.0, 0, true), (1320.0, 1, true), (1750.0, 0, false)];
    let edges = keys.map(|(time_ms, column, down)| KeyEdge {
        time_ms,
        column,
        down,
    });
    let replay = Replay {
        edges: edges.into(),
        ..Replay::default()
    };
    let (ranked, playback) = again(&chart, &Judgement::default(), &replay);
    let combos: Vec<_> = playback.hits.iter().map(|hit| hit.combo).collect();
    assert_eq!((combos, ranked.max_combo), (vec![4, 9], 9));
    assert_eq!(playback.at(1650.0).combo, 7);
}

#[test]
fn a_key_that_comes_too_late_counts_after_what_was_called() {
    let scorer = Scorer::new(ChartPlan::default().generate(), &Judgement::default(), None);
    let mut live = Live::new(scorer, Replay::default()).unwrap();
    let key = |time_ms| KeyEdge {
        time_ms,
        column: 0,
        down: true,
    };
    live.call(1200.7);
    live.strike([1000.0, 1300.4, 1250.0].map(key)).unwrap();
    assert!(live.strike([1400.0, 1e12].map(key)).is_err());
    assert_eq!(live.replay().edges, [1201.0, 1300.0, 1300.0].map(key));
}
