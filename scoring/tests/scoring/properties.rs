//! What holds for any chart and any keys. Each case comes from its seed alone.

use fastrand::Rng;
use outrigger_scoring::rules::{HoldRule, JudgementSpec, Matching};
use outrigger_scoring::synthetic::{Bot, ChartPlan};
use outrigger_scoring::{
    Calculator, Chart, Judgement, KeyEdge, Modifier, Note, NoteKind, PackedReplay, Part, Playback,
    Replay, Score, Scorer, Standing,
};

pub const SEEDS: std::ops::Range<u64> = 0..60;

/// Notes of every kind, stacked and overlapping, and keys mashed among them.
pub fn chaos(seed: u64) -> (Chart, Replay) {
    const KINDS: [NoteKind; 5] = [
        NoteKind::Tap,
        NoteKind::Hold,
        NoteKind::Roll,
        NoteKind::Mine,
        NoteKind::Lift,
    ];
    let mut rng = Rng::with_seed(seed);
    let keys = rng.u8(1..=7);
    let step = rng.choice([0.125, 1.0, 50.0]).unwrap();
    // Some plays have a pause longer than a packed step can hold.
    let pause = rng.choice([0.0, 65_535.0, 5e6]).unwrap();
    let time = |rng: &mut Rng| {
        ((rng.f64() * 4000.0 - 500.0) / step).round() * step + f64::from(rng.u8(..2)) * pause
    };
    let notes = (0..80).map(|_| {
        let note = Note::new(rng.choice(KINDS).unwrap(), rng.u8(..keys), time(&mut rng));
        Note {
            end_ms: note.time_ms + f64::from(rng.u16(..600)),
            ..note
        }
    });
    let chart = Chart {
        keys,
        notes: notes.collect(),
        ..ChartPlan::default().generate()
    };

    let mut times: Vec<f64> = (0..200).map(|_| time(&mut rng)).collect();
    times.sort_by(f64::total_cmp);
    let mut held = [false; 7];
    let mut replay = Replay::default();
    replay.info.rate = rng.choice([0.75, 1.0, 1.37]).unwrap();
    replay.info.frame_ms = rng.choice([None, Some(7)]).unwrap();
    for time_ms in times {
        let column = rng.u8(..keys);
        held[usize::from(column)] ^= true;
        replay.edges.push(KeyEdge {
            time_ms,
            column,
            down: held[usize::from(column)],
        });
    }
    (chart.checked().unwrap(), replay)
}

/// The built-ins, and their rules under every other matching that a mod may choose.
pub fn judgements() -> Vec<Judgement> {
    let matchings = [
        Matching::Earliest,
        Matching::EarliestLocked,
        Matching::EarliestUntilNext,
        Matching::Nearest,
    ];
    let mut all = Vec::new();
    for id in ["osu-v1", "osu-v2", "osu-lazer", "wife3-j4", "quaver"] {
        let spec = Judgement::built_in(id).unwrap().spec();
        all.extend(
            matchings
                .map(|matching| {
                    Judgement::new(JudgementSpec {
                        matching,
                        ..spec.clone()
                    })
                })
                .into_iter()
                .flatten(),
        );
    }
    all
}

fn score(chart: &Chart, judgement: &Judgement, replay: &Replay) -> Score {
    let packed = replay.pack().unwrap();
    Scorer::new(chart.clone(), judgement, None)
        .score(&PackedReplay::read(&packed).unwrap())
        .unwrap()
}

#[test]
fn mirroring_chart_and_keys_together_changes_nothing() {
    for seed in SEEDS {
        let (chart, replay) = chaos(seed);
        let mut mirrored = replay.clone();
        mirrored.info.modifiers.push(Modifier::mirror());
        mirrored
            .edges
            .iter_mut()
            .for_each(|edge| edge.column = chart.keys - 1 - edge.column);
        for judgement in &judgements() {
            assert_eq!(
                score(&chart, judgement, &replay),
                score(&chart, judgement, &mirrored),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn every_note_is_judged_once_and_playback_agrees_with_the_score() {
    for seed in SEEDS {
        let (chart, replay) = chaos(seed);
        let (metrics, packed) = (chart.metrics(), replay.pack().unwrap());
        for judgement in &judgements() {
            let spec = judgement.spec();
            let mut scorer = Scorer::new(chart.clone(), judgement, None);
            let playback = scorer
                .playback(&PackedReplay::read(&packed).unwrap())
                .unwrap();
            let score = score(&chart, judgement, &replay);
            let has_tails = !matches!(
                spec.holds,
                HoldRule::Combined { .. } | HoldRule::Sustain { .. }
            );
            let mines_count = spec.mines.is_some_and(|mines| mines.counts_as_miss);
            let expected = metrics.notes
                + u32::from(has_tails) * metrics.holds
                + u32::from(mines_count) * score.mines_hit;
            assert_eq!(
                score.counts.iter().sum::<u32>(),
                expected,
                "seed {seed}, {spec:?}"
            );
            assert_eq!(
                (playback.score, playback.hits.len() as u32),
                (score, expected),
                "seed {seed}"
            );
            assert!(
                playback.hits.iter().all(|hit| hit.time_ms.abs() < 1e7),
                "seed {seed}, {spec:?}"
            );
        }
    }
}

#[test]
fn an_offset_lies_within_the_window_of_its_tier() {
    let mut tail_count = 0;
    for seed in SEEDS {
        let (chart, replay) = chaos(seed);
        let packed = replay.pack().unwrap();
        for judgement in &judgements() {
            let mut scorer = Scorer::new(chart.clone(), judgement, None);
            let playback = scorer.playback(&PackedReplay::read(&packed).unwrap());
            let Playback { hits, windows, .. } = playback.unwrap();
            for hit in hits.iter().filter(|hit| hit.offset_ms.is_some()) {
                let window_ms = windows[usize::from(hit.tier)].window_ms;
                assert!(
                    hit.offset_ms.unwrap().abs() <= window_ms,
                    "seed {seed}, {}: {hit:?} exceeds {window_ms}",
                    judgement.id()
                );
                tail_count += usize::from(hit.part == Part::Tail);
            }
        }
    }
    assert!(tail_count > 1000, "only {tail_count} tails were hit");
}

#[test]
fn a_release_reports_its_error_on_the_scale_of_a_press() {
    let hold = Note {
        end_ms: 2000.0,
        ..Note::new(NoteKind::Hold, 0, 1000.0)
    };
    let chart = Chart {
        notes: vec![hold],
        ..ChartPlan::default().generate()
    };
    let edges = [(995.0, true), (2030.0, false)].map(|(time_ms, down)| KeyEdge {
        time_ms,
        column: 0,
        down,
    });
    let replay = Replay {
        edges: edges.to_vec(),
        ..Replay::default()
    };
    let packed = replay.pack().unwrap();
    for (id, expected) in [
        ("osu-v1", &[-5.0][..]),
        ("osu-v2", &[-5.0, 20.0]),
        ("osu-lazer", &[-5.0, 20.0]),
        ("quaver", &[-5.0, 20.0]),
    ] {
        let mut scorer = Scorer::new(chart.clone(), Judgement::built_in(id).unwrap(), None);
        let playback = scorer.playback(&PackedReplay::read(&packed).unwrap());
        let hits = playback.unwrap().hits;
        let offsets: Vec<_> = hits.iter().filter_map(|hit| hit.offset_ms).collect();
        assert_eq!(offsets, expected, "{id}");
    }
}

#[test]
fn the_combo_is_the_longest_run_of_hits_in_time() {
    for seed in SEEDS {
        let (chart, _) = chaos(seed);
        let packed = Bot {
            miss_ratio: 0.05,
            ..Bot::new("Bot", 20.0, seed)
        }
        .play(&chart)
        .pack()
        .unwrap();
        let judgement = Judgement::built_in("wife3-j4").unwrap();
        let mut scorer = Scorer::new(chart, judgement, None);
        let playback = scorer
            .playback(&PackedReplay::read(&packed).unwrap())
            .unwrap();
        let breaks = |tier: u8| judgement.tiers()[usize::from(tier)].breaks_combo;
        let mut events: Vec<_> = playback
            .hits
            .iter()
            .map(|hit| (hit.time_ms, breaks(hit.tier)))
            .collect();
        events.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let longest = events.split(|event| event.1).map(<[_]>::len).max();
        assert_eq!(
            Some(playback.score.max_combo as usize),
            longest,
            "seed {seed}"
        );
    }
}

#[test]
fn a_faultless_play_scores_100_under_every_judgement() {
    for seed in 0..8 {
        let chart = ChartPlan {
            seed,
            keys: 2 + 2 * seed as u8,
            ..ChartPlan::default()
        }
        .generate();
        let replay = Bot::new("Bot", 0.0, seed).play(&chart);
        for judgement in Judgement::built_ins() {
            assert_eq!(
                score(&chart, judgement, &replay).accuracy,
                100.0,
                "seed {seed}, {}",
                judgement.id()
            );
        }
    }
}

#[test]
fn packing_loses_nothing() {
    for seed in SEEDS {
        let (chart, mut replay) = chaos(seed);
        assert_eq!(Chart::unpack(&chart.pack()).unwrap(), chart, "seed {seed}");
        replay.info.modifiers.push(Modifier::shuffle(seed as u32));
        let mut back = PackedReplay::read(&replay.pack().unwrap())
            .unwrap()
            .to_replay();
        // Edges at one moment may come back in another order of columns.
        back.edges.sort_by_key(|edge| edge.column);
        replay.edges.sort_by_key(|edge| edge.column);
        assert_eq!(back, replay, "seed {seed}");
    }
}

#[test]
fn a_kept_scorer_answers_as_a_fresh_one_does() {
    let chart = ChartPlan {
        notes: 60,
        ..ChartPlan::default()
    }
    .generate();
    let scorer = || Scorer::new(chart.clone(), &Judgement::default(), Some(Calculator::Osu));
    let (mut kept, mut rng) = (scorer(), Rng::with_seed(1));
    // More rates and modifiers than a scorer stays prepared for.
    for seed in 0..700 {
        let modifiers = vec![Modifier::shuffle(rng.u32(..500)); rng.usize(..3)];
        let mut replay = Bot::new("Bot", 25.0, seed).play(&chart.modified(&modifiers));
        (replay.info.rate, replay.info.modifiers) =
            (f64::from(rng.u16(400..900)) / 500.0, modifiers);
        let packed = replay.pack().unwrap();
        let packed = PackedReplay::read(&packed).unwrap();
        assert_eq!(kept.score(&packed), scorer().score(&packed), "seed {seed}");
    }
}

#[test]
fn the_order_goes_key_by_key_whatever_order_plays_come_in() {
    let mut best_first = Vec::new();
    for performance in [Some(2.0), Some(0.0), None] {
        for bits in 0..32 {
            let worse = |bit: u32| bits >> bit & 1;
            let score = Score {
                performance,
                accuracy: f64::from(99 - worse(4)),
                max_combo: 50 - worse(3),
                misses: worse(2),
                ..Score::default()
            };
            best_first.push(Standing {
                score,
                played_at_ms: worse(1).into(),
                replay_id: worse(0).into(),
            });
        }
    }
    for seed in SEEDS {
        let mut places: Vec<usize> = (0..best_first.len()).collect();
        Rng::with_seed(seed).shuffle(&mut places);
        places.sort_by_key(|&place| best_first[place]);
        assert!(places.is_sorted(), "seed {seed}");
    }
}
