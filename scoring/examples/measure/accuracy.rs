//! How far our verdicts are from the ones that osu! wrote down.

use outrigger_scoring::{Header, Score, Scorer};

use super::plays::Play;

/// Plays by their rules and, under ScoreV1, by their chart's share of holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    V1Taps,
    V1FewHolds,
    V1Holds,
    V2,
    Lazer,
}

impl Group {
    pub fn of(play: &Play) -> Self {
        match (
            play.replay().info.own_rules.judgement.as_str(),
            play.chart.metrics().hold_ratio,
        ) {
            ("osu-v2", _) => Self::V2,
            ("osu-lazer", _) => Self::Lazer,
            (_, 0.0) => Self::V1Taps,
            (_, ..0.1) => Self::V1FewHolds,
            _ => Self::V1Holds,
        }
    }
}

/// One play, judged under its own rules.
pub struct Comparison {
    pub ours: Score,
    pub header: Header,
    header_accuracy: f64,
}

impl Comparison {
    pub fn of(play: &Play) -> Self {
        let replay = play.replay();
        let rules = &replay.info.own_rules;
        let judgement = rules
            .built_in()
            .expect("an .osr is played under osu!'s rules");
        let mut scorer = Scorer::new(play.chart.clone(), judgement, None).with_own_rules(rules);
        let header = replay.info.header.expect("an .osr has a header");
        let weighed = judgement.tiers().iter().zip(header.counts);
        let points: f64 = weighed
            .map(|(tier, count)| tier.weight * f64::from(count))
            .sum();
        let best = judgement.best_weight() * f64::from(header.counts.iter().sum::<u32>());
        Self {
            ours: scorer
                .score(&replay)
                .expect("only plays that can be judged are loaded"),
            header,
            header_accuracy: 100.0 * points / best,
        }
    }
}

/// A group's totals, and its worst errors.
#[derive(Debug, Default)]
pub struct Summary {
    pub plays: u32,
    pub exact: u32,
    /// Half the summed differences of the counts, so errors that cancel are not seen.
    pub moved: u32,
    pub judged: u32,
    /// In percentage points.
    pub accuracy_error: f64,
    pub exact_combos: u32,
    pub combo_error: u32,
}

impl Summary {
    pub fn of(plays: &[Play], group: Group) -> Self {
        let mut summary = Self::default();
        for play in plays.iter().filter(|play| Group::of(play) == group) {
            let Comparison {
                ours,
                header,
                header_accuracy,
            } = Comparison::of(play);
            let pairs = ours.counts.iter().zip(header.counts);
            let difference: u32 = pairs.map(|(ours, theirs)| ours.abs_diff(theirs)).sum();
            let combo_error = ours.max_combo.abs_diff(header.max_combo);
            summary.plays += 1;
            summary.exact += u32::from(difference == 0);
            summary.moved += difference.div_ceil(2);
            summary.judged += header.counts.iter().sum::<u32>();
            summary.accuracy_error = summary
                .accuracy_error
                .max((ours.accuracy - header_accuracy).abs());
            summary.exact_combos += u32::from(combo_error == 0);
            summary.combo_error = summary.combo_error.max(combo_error);
        }
        summary
    }
}
