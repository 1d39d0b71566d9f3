//! How the game's charts and rankings reach the host.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Poll;

use outrigger_proto::v1::{Chart, ChartInfo, Hit, LeaderboardEntry, PlaysPage, PlaysQuery};
use outrigger_proto_rhythm::rules::{Calculator, Judgement, Modifier};

use crate::error::Error;

/// A game's charts and scores. The methods may block: the host calls them from
/// background threads, several at once, and never from the game thread.
pub trait Library: Send + Sync + 'static {
    /// Every chart, by rising id.
    fn charts(&self) -> Result<Arc<[ChartInfo]>, LibraryError>;

    /// One chart with its notes.
    fn chart(&self, chart_id: u64) -> Result<Chart, LibraryError>;

    /// One page of a chart's ranking. A game with one fixed way to score may
    /// ignore the request's judgement and calculator.
    fn ranking(&self, request: &RankingRequest) -> Result<Ranking, LibraryError>;

    /// The judgements that the player can choose besides the mods', with the
    /// default first. Without it there is one: the first of [`Judgement::built_ins`].
    fn judgements(&self) -> &[Judgement] {
        &Judgement::built_ins()[..1]
    }

    /// Whether [`ranking`](Self::ranking) applies whatever judgement it is given.
    /// Only then are mods' judgements offered. By default, if there are several.
    fn rejudges(&self) -> bool {
        self.judgements().len() > 1
    }

    /// The calculators that [`rate`](Self::rate) and
    /// [`performance`](Self::performance) can run.
    fn calculators(&self) -> &[Calculator] {
        &[]
    }

    /// A calculator's columns for a chart at a rate, by column id.
    fn rate(
        &self,
        _chart_id: u64,
        calculator: Calculator,
        _rate: f64,
    ) -> Result<BTreeMap<String, f64>, LibraryError> {
        Err(LibraryError::NoCalculator(calculator))
    }

    /// What a play with this accuracy, from 0 to 100, would be worth.
    fn performance(
        &self,
        _chart_id: u64,
        calculator: Calculator,
        _accuracy: f64,
        _rate: f64,
    ) -> Result<f64, LibraryError> {
        Err(LibraryError::NoCalculator(calculator))
    }

    /// One page of the plays that rank, over all charts. Long work whose result is
    /// kept may come in slices: while this is pending, it is called again in its turn.
    fn all_plays(
        &self,
        _query: &PlaysQuery,
        _judging: &Judging,
    ) -> Result<Poll<PlaysPage>, LibraryError> {
        Err(lacking("list all of its plays"))
    }

    /// Every hit of a play under a judgement, in order.
    fn hits(&self, _replay_id: u64, _judgement: &Judgement) -> Result<Vec<Hit>, LibraryError> {
        Err(lacking("give the hits of a play"))
    }

    /// What a play with these counts is worth, if a calculator can say.
    fn score(&self, _request: &ScoreRequest) -> Result<Option<f64>, LibraryError> {
        Ok(None)
    }

    /// Asks to be told of every change from now on, once it can be read. The
    /// listener never blocks. A library that does not change ignores it.
    fn watch(&self, _listener: Box<dyn Fn(LibraryChange) + Send + Sync>) {}
}

fn lacking(ability: &str) -> LibraryError {
    LibraryError::NoValue(format!("this game cannot {ability}"))
}

/// What plays are judged and valued under.
#[derive(Clone, Debug, PartialEq)]
pub struct Judging {
    /// A mod's rules can change under one id.
    pub judgement: Arc<Judgement>,
    /// Where performance comes from, if anywhere.
    pub calculator: Option<Calculator>,
}

/// A play that is known by its counts.
#[derive(Clone, Debug)]
pub struct ScoreRequest {
    /// The chart.
    pub chart_id: u64,
    /// Hits by tier, best first. Fewer than a whole play has are the play so far.
    pub counts: Vec<u32>,
    /// From 0 to 100, for a judgement under which the counts do not decide it.
    pub accuracy: Option<f64>,
    /// The speed of the music.
    pub rate: f64,
    /// What changed the notes.
    pub modifiers: Vec<Modifier>,
    /// A replay whose modifiers count in place of those.
    pub replay_id: Option<u64>,
    /// What the counts were judged under.
    pub judging: Judging,
}

/// Which page of which ranking.
#[derive(Clone, Debug)]
pub struct RankingRequest {
    /// The chart.
    pub chart_id: u64,
    /// How many entries to skip.
    pub offset: u32,
    /// How many entries to return.
    pub limit: u32,
    /// What to judge every play under. A mod's rules can change under one id.
    pub judgement: Arc<Judgement>,
    /// Where performance comes from, if anywhere.
    pub calculator: Option<Calculator>,
}

impl RankingRequest {
    /// Its judgement and calculator.
    pub fn judging(&self) -> Judging {
        Judging {
            judgement: Arc::clone(&self.judgement),
            calculator: self.calculator,
        }
    }
}

/// A page of a ranking, with the facts about all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking {
    /// The page, best first.
    pub entries: Vec<LeaderboardEntry>,
    /// The size of the whole ranking.
    pub total: u32,
    /// How many replays could not be read or judged.
    pub unavailable_replays: u32,
    /// The greatest accuracy in the whole ranking.
    pub best_accuracy: Option<f64>,
    /// The greatest performance in the whole ranking.
    pub best_performance: Option<f64>,
}

/// What changed in a library, by chart id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LibraryChange {
    /// These charts are new.
    ChartsAdded(Vec<u64>),
    /// These charts have new plays.
    PlaysAdded(Vec<u64>),
    /// These charts are gone, with their plays. No chart will have their ids again.
    ChartsRemoved(Vec<u64>),
    /// These charts have lost plays.
    PlaysRemoved(Vec<u64>),
}

/// Why a library has no answer. Mods and players read these messages.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// No chart has this id.
    #[error("unknown chart {0}: the library has no chart with that id")]
    UnknownChart(u64),
    /// The game cannot run this calculator.
    #[error("this game has no {} calculator", .0.id())]
    NoCalculator(Calculator),
    /// There is no such value, for the reason given.
    #[error("{0}")]
    NoValue(String),
    /// The library cannot be read, for the reason given.
    #[error("the library is unavailable: {0}")]
    Unavailable(String),
}

impl From<LibraryError> for Error {
    fn from(error: LibraryError) -> Self {
        let kind = match error {
            LibraryError::UnknownChart(_) => Self::NotFound,
            LibraryError::NoCalculator(_) | LibraryError::NoValue(_) => Self::Unsupported,
            LibraryError::Unavailable(_) => Self::Unavailable,
        };
        kind(error.to_string())
    }
}

/// Stands in for the library of a game that gave none.
pub(crate) struct NoLibrary;

impl Library for NoLibrary {
    fn charts(&self) -> Result<Arc<[ChartInfo]>, LibraryError> {
        Ok(Arc::new([]))
    }

    fn chart(&self, chart_id: u64) -> Result<Chart, LibraryError> {
        Ok(chart_without_notes(chart_id))
    }

    fn ranking(&self, _: &RankingRequest) -> Result<Ranking, LibraryError> {
        Err(LibraryError::Unavailable("this game has none".to_owned()))
    }
}

/// A chart of which only the id is known.
pub(crate) fn chart_without_notes(chart_id: u64) -> Chart {
    let info = ChartInfo {
        chart_id,
        ..Default::default()
    };
    Chart {
        info: Some(info),
        notes: Some(Default::default()),
    }
}

/// Turns a library's panic into an error, since a mod chooses what is asked of
/// it and waits for an answer.
pub(crate) fn shielded<T>(
    ask: impl FnOnce() -> Result<T, LibraryError>,
) -> Result<T, LibraryError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(ask))
        .unwrap_or_else(|_| Err(LibraryError::Unavailable("it panicked".to_owned())))
}
