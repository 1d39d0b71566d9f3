//! Ratings of charts and performance of plays, from the games' own calculators.

#[cfg(feature = "etterna")]
mod etterna;
mod osu;

use outrigger_rules::{Calculator, Judgement};

use crate::replay::check_rate;
use crate::{Chart, OwnRules, ReplayError, Score};

/// How hard one chart is at one rate. Making one is the slow step; keep it
/// for every play of that chart, rate and list of modifiers.
pub struct Difficulty(Model);

enum Model {
    Osu(osu::Stars),
    #[cfg(feature = "etterna")]
    Etterna(etterna::Msd),
}

/// Why a calculator has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum PerformanceError {
    #[error("this build has no {id} calculator: build with `make`, or with the cargo feature `{id}`", id = .0.id())]
    NotBuilt(Calculator),
    #[error("the {} calculator cannot rate this chart: {reason}", calculator.id())]
    Chart {
        calculator: Calculator,
        reason: String,
    },
    #[error("the accuracy is {0}; it must be from 0 to 100")]
    Accuracy(f64),
    #[error("there are counts for {given} tiers, but the judgement has {tiers}")]
    Tiers { given: usize, tiers: usize },
    #[error("the counts add up to {given}, but a play of this chart has at most {most}")]
    Counts { given: u64, most: u32 },
    #[error("the accuracy must be given, since under {0} the counts do not decide it")]
    NoAccuracy(String),
    #[error(transparent)]
    Rate(#[from] ReplayError),
}

/// Whether this build can run a calculator.
pub fn is_available(calculator: Calculator) -> bool {
    calculator == Calculator::Osu || cfg!(feature = "etterna")
}

impl Difficulty {
    /// Rates a chart of any format. For modifiers, pass [`Chart::modified`].
    pub fn new(calculator: Calculator, chart: &Chart, rate: f64) -> Result<Self, PerformanceError> {
        check_rate(rate)?;
        match calculator {
            Calculator::Osu => osu::Stars::new(chart, rate).map(Model::Osu),
            #[cfg(feature = "etterna")]
            Calculator::Etterna => etterna::Msd::new(chart, rate).map(Model::Etterna),
            _ => Err(PerformanceError::NotBuilt(calculator)),
        }
        .map(Self)
    }

    /// One value for each of [`Calculator::columns`]: stars, or MSD by skillset.
    pub fn rating(&self) -> Vec<f64> {
        match &self.0 {
            Model::Osu(stars) => vec![stars.value()],
            #[cfg(feature = "etterna")]
            Model::Etterna(msd) => msd.skillsets(),
        }
    }

    /// The pp or SSR of a play with this accuracy, from 0 to 100.
    pub fn performance(&mut self, accuracy: f64) -> Result<f64, PerformanceError> {
        if !(0.0..=100.0).contains(&accuracy) {
            return Err(PerformanceError::Accuracy(accuracy));
        }
        match &mut self.0 {
            Model::Osu(stars) => stars.pp_for_accuracy(accuracy),
            #[cfg(feature = "etterna")]
            Model::Etterna(msd) => msd.ssr(accuracy),
        }
    }

    pub(crate) fn performance_of(
        &mut self,
        score: &Score,
        judgement: &Judgement,
        own_rules: Option<&OwnRules>,
    ) -> Result<f64, PerformanceError> {
        match &self.0 {
            Model::Osu(stars) if judgement.is_standard_for(Calculator::Osu) => {
                stars.pp_for_counts(score, judgement, own_rules)
            }
            _ => self.performance(score.accuracy),
        }
    }
}

fn cannot_rate(calculator: Calculator, reason: impl ToString) -> PerformanceError {
    PerformanceError::Chart {
        calculator,
        reason: reason.to_string(),
    }
}
