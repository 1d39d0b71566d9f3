//! The performance of a play that is known only by its counts.

use outrigger_rules::Modifier;

use super::Scorer;
use crate::judge::Weights;
use crate::replay::check_rate;
use crate::{Difficulty, PerformanceError, Score};

/// A whole play, or the start of one.
#[derive(Clone, Copy, Debug)]
pub struct Counted<'a> {
    /// Hits by tier, in the judgement's order. Tiers left off the end have none.
    pub counts: &'a [u32],
    /// From 0 to 100. Counts decide it, and it is not read, unless the judgement
    /// [weighs more than tiers](outrigger_rules::Judgement::weighs_only_tiers).
    pub accuracy: Option<f64>,
    /// The speed of the music.
    pub rate: f64,
    /// As in [`PlayInfo`](crate::PlayInfo).
    pub modifiers: &'a [Modifier],
}

impl Scorer {
    /// What a play is worth. A whole play gets exactly what [`Scorer::score`] gives it. With fewer
    /// counts than the chart has judgements, only the notes that far are rated, which takes as
    /// long as rating a chart. None without a calculator, or if it cannot rate the chart.
    pub fn performance(&mut self, play: Counted) -> Result<Option<f64>, PerformanceError> {
        check_rate(play.rate)?;
        let length = self.variant(play.modifiers).length;
        let judgements = length.judgements(&self.judgement);
        let mines = self.judgement.spec().mines;
        let mines = u32::from(mines.is_some_and(|mines| mines.counts_as_miss)) * length.mines;
        let score = self.score_of(play, judgements + mines)?;
        if score.judged() >= judgements {
            return Ok(self.rate(&score, play.rate, play.modifiers));
        }
        let whole = self.difficulty(play.rate, play.modifiers).is_some();
        let Some(calculator) = self.calculator.filter(|_| whole) else {
            return Ok(None);
        };
        let chart = self.chart.modified(play.modifiers);
        let opening = chart.opening(score.judged(), &self.judgement);
        // The chart can be rated, so an opening that cannot is too short to be worth anything.
        let worth = (!opening.notes.is_empty())
            .then(|| Difficulty::new(calculator, &opening, play.rate).ok())
            .flatten()
            .map(|mut so_far| {
                so_far.performance_of(&score, &self.judgement, self.own_rules.as_ref())
            });
        worth.unwrap_or(Ok(0.0)).map(Some)
    }

    fn score_of(&self, play: Counted, most: u32) -> Result<Score, PerformanceError> {
        let tiers = self.judgement.tiers().len();
        let given = play.counts.len();
        if given > tiers {
            return Err(PerformanceError::Tiers { given, tiers });
        }
        let given: u64 = play.counts.iter().copied().map(u64::from).sum();
        if given > most.into() {
            return Err(PerformanceError::Counts { given, most });
        }
        let mut score = Score::default();
        score.counts[..play.counts.len()].copy_from_slice(play.counts);
        score.accuracy = match play.accuracy {
            _ if self.judgement.weighs_only_tiers() => {
                Weights::new(&self.judgement).accuracy(&score, 0)
            }
            Some(accuracy) if (0.0..=100.0).contains(&accuracy) => accuracy,
            Some(accuracy) => return Err(PerformanceError::Accuracy(accuracy)),
            None if self.calculator.is_none() => 0.0,
            None => return Err(PerformanceError::NoAccuracy(self.judgement.id().to_owned())),
        };
        Ok(score)
    }
}
