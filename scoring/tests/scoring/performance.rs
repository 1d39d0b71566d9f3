//! The calculators, and which one applies.

use outrigger_scoring::synthetic::{Bot, ChartPlan};
use outrigger_scoring::{
    Calculator, Chart, Counted, Difficulty, Judgement, OwnRules, PackedReplay, Score, Scorer,
    calculator_in_force, is_available,
};

fn score(chart: &Chart, rules: &OwnRules, calculator: Calculator) -> Score {
    let packed = Bot::new("Bot", 22.0, 1).play(chart).pack().unwrap();
    let scorer = Scorer::new(chart.clone(), rules.built_in().unwrap(), Some(calculator));
    scorer
        .with_own_rules(rules)
        .score(&PackedReplay::read(&packed).unwrap())
        .unwrap()
}

/// The formula is that of lazer's `ManiaPerformanceCalculator`.
#[test]
fn pp_comes_from_the_counts_of_an_osu_judgement() {
    let chart = ChartPlan::default().generate();
    let stars = Difficulty::new(Calculator::Osu, &chart, 1.0)
        .unwrap()
        .rating()[0];
    for (id, no_fail, easy, factor) in [
        ("osu-v1", false, false, 1.0),
        ("osu-v2", true, false, 0.75),
        ("osu-lazer", false, true, 0.5),
    ] {
        let score = score(
            &chart,
            &OwnRules {
                no_fail,
                easy,
                ..OwnRules::new(id)
            },
            Calculator::Osu,
        );
        let hits = f64::from(score.counts.iter().sum::<u32>());
        let weighed = score.counts.iter().zip([320, 300, 200, 100, 50]);
        let accuracy =
            f64::from(weighed.map(|(count, weight)| count * weight).sum::<u32>()) / 320.0 / hits;
        let expected =
            8.0 * (stars - 0.15).powf(2.2) * (5.0 * accuracy - 4.0) * (1.0 + 0.1 * hits / 1500.0);
        assert!(
            (score.performance.unwrap() - factor * expected).abs() < 1e-9,
            "{id}: {score:?}"
        );
        assert!(!score.performance_nonstandard);
    }
}

#[test]
fn pp_under_another_games_judgement_is_marked_nonstandard() {
    let score = score(
        &ChartPlan::default().generate(),
        &OwnRules::new("quaver"),
        Calculator::Osu,
    );
    assert!(score.performance.unwrap() > 0.0 && score.performance_nonstandard);
}

#[test]
fn the_players_calculator_wins_over_the_judgements() {
    let in_force = |id, choice| calculator_in_force(Judgement::built_in(id).unwrap(), choice);
    assert_eq!(in_force("osu-v2", None), Some(Calculator::Osu));
    assert_eq!(in_force("quaver", None), None);
    assert_eq!(
        in_force("wife3-j4", Some(Calculator::Osu)),
        Some(Calculator::Osu)
    );
    assert_eq!(
        in_force("wife3-j4", None),
        cfg!(feature = "etterna").then_some(Calculator::Etterna)
    );
}

#[cfg(not(feature = "etterna"))]
#[test]
fn a_build_without_minacalc_says_how_to_get_it() {
    let error = Difficulty::new(Calculator::Etterna, &ChartPlan::default().generate(), 1.0)
        .err()
        .unwrap();
    assert!(
        error.to_string().contains("cargo feature `etterna`"),
        "{error}"
    );
}

#[cfg(feature = "etterna")]
mod etterna {
    use super::*;

    fn plan(keys: u8, notes: usize) -> ChartPlan {
        ChartPlan {
            keys,
            notes,
            bpm: 190.0,
            ..ChartPlan::default()
        }
    }

    fn difficulty(plan: &ChartPlan, rate: f64) -> Difficulty {
        Difficulty::new(Calculator::Etterna, &plan.generate(), rate).unwrap()
    }

    #[test]
    fn msd_has_every_skillset_and_rises_with_the_rate() {
        for keys in [4, 6, 7] {
            let [slow, fast] = [1.0, 1.3].map(|rate| difficulty(&plan(keys, 1000), rate).rating());
            assert_eq!(slow.len(), Calculator::Etterna.columns().len());
            assert!(
                5.0 < slow[0] && slow[0] < fast[0] && fast[0] < 40.0,
                "{slow:?}, {fast:?}"
            );
        }
    }

    #[test]
    fn ssr_rises_with_accuracy_up_to_96_5() {
        let mut difficulty = difficulty(&plan(4, 1000), 1.0);
        let ssr = [0.0, 80.0, 93.0, 96.5, 100.0]
            .map(|accuracy| difficulty.performance(accuracy).unwrap());
        assert!(
            ssr[..4].is_sorted_by(|a, b| a < b) && ssr[3] == ssr[4],
            "{ssr:?}"
        );
    }

    #[test]
    fn ssr_is_standard_at_judge_4_alone() {
        let chart = plan(4, 600).generate();
        for (id, nonstandard) in [("wife3-j4", false), ("wife3-j5", true), ("osu-v1", true)] {
            let score = score(&chart, &OwnRules::new(id), Calculator::Etterna);
            assert!(score.performance.unwrap() > 0.0);
            assert_eq!(score.performance_nonstandard, nonstandard, "{id}");
        }
    }

    #[test]
    fn a_chart_that_minacalc_cannot_rate_has_no_ssr() {
        let too_dense = ChartPlan {
            bpm: 3000.0,
            ..plan(4, 600)
        };
        for plan in [plan(5, 600), plan(4, 1), too_dense] {
            let score = score(
                &plan.generate(),
                &OwnRules::new("wife3-j4"),
                Calculator::Etterna,
            );
            assert_eq!(score.performance, None, "{plan:?}");
        }
    }

    #[test]
    fn a_rating_does_not_depend_on_what_was_rated_before() {
        let rate = |plan: &ChartPlan| {
            let mut difficulty = difficulty(plan, 1.0);
            (difficulty.rating(), difficulty.performance(91.0).unwrap())
        };
        let sizes = [
            (4, 1500),
            (7, 400),
            (4, 300),
            (6, 900),
            (4, 30),
            (7, 900),
            (4, 700),
        ];
        for (seed, (keys, notes)) in (0..).zip(sizes) {
            let plan = ChartPlan {
                seed,
                bpm: 260.0 - 20.0 * seed as f64,
                ..plan(keys, notes)
            };
            let on_a_new_thread =
                std::thread::scope(|scope| scope.spawn(|| rate(&plan)).join().unwrap());
            assert_eq!(rate(&plan), on_a_new_thread, "{plan:?}");
        }
    }
}

fn counted(counts: &[u32], accuracy: Option<f64>) -> Counted<'_> {
    Counted {
        counts,
        accuracy,
        rate: 1.0,
        modifiers: &[],
    }
}

#[test]
fn a_whole_plays_counts_give_exactly_its_performance() {
    let chart = ChartPlan {
        notes: 200,
        hold_ratio: 0.3,
        ..ChartPlan::default()
    }
    .generate();
    let mut replay = Bot::new("Bot", 18.0, 1).play(&chart);
    replay.info.rate = 1.25;
    let packed = replay.pack().unwrap();
    for calculator in Calculator::ALL.into_iter().filter(|&it| is_available(it)) {
        for judgement in Judgement::built_ins() {
            let mut scorer = Scorer::new(chart.clone(), judgement, Some(calculator));
            let score = scorer.score(&PackedReplay::read(&packed).unwrap()).unwrap();
            let accuracy = judgement
                .id()
                .starts_with("wife3")
                .then_some(score.accuracy);
            let play = Counted {
                rate: 1.25,
                ..counted(&score.counts[..6], accuracy)
            };
            assert!(score.performance.is_some());
            assert_eq!(
                scorer.performance(play),
                Ok(score.performance),
                "{}",
                judgement.id()
            );
        }
    }
}

#[test]
fn a_play_so_far_is_worth_what_the_chart_so_far_would_give() {
    let chart = ChartPlan {
        hold_ratio: 0.3,
        ..ChartPlan::default()
    }
    .generate();
    let mut opening = chart.clone();
    opening.notes.truncate(50);
    for id in ["osu-v1", "osu-lazer"] {
        let judgement = Judgement::built_in(id).unwrap();
        let so_far = score(&opening, &OwnRules::new(id), Calculator::Osu);
        let whole = score(&chart, &OwnRules::new(id), Calculator::Osu);
        let mut scorer = Scorer::new(chart.clone(), judgement, Some(Calculator::Osu));
        let mut worth = |counts: &[u32]| scorer.performance(counted(counts, None)).unwrap();
        assert_eq!(worth(&so_far.counts[..6]), so_far.performance);
        assert!(worth(&[1]) < so_far.performance && so_far.performance < whole.performance);
        assert_eq!(worth(&[]), Some(0.0));
    }
}

#[test]
fn counts_that_no_play_has_are_refused() {
    for (id, counts, accuracy, words) in [
        ("osu-v1", &[0; 7][..], None, "7 tiers"),
        ("osu-v1", &[u32::MAX; 2], None, "at most"),
        ("wife3-j4", &[1], None, "accuracy must be given"),
        ("wife3-j4", &[1], Some(f64::NAN), "from 0 to 100"),
    ] {
        let (chart, judgement) = (
            ChartPlan::default().generate(),
            Judgement::built_in(id).unwrap(),
        );
        let mut scorer = Scorer::new(chart, judgement, Some(Calculator::Osu));
        let error = scorer.performance(counted(counts, accuracy)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
