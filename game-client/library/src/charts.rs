//! What the host asks of a library.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};
use std::task::Poll;

use outrigger_host::{
    Judging, Library, LibraryChange, LibraryError, Ranking, RankingRequest, ScoreRequest,
};
use outrigger_proto::v1::{self, ChartInfo};
use outrigger_scoring::{
    Calculator, Chart, Difficulty, Judgement, NoteKind, PerformanceError, is_available,
};
use parking_lot::Mutex;

use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::judging;
use crate::library::SledLibrary;

impl Library for SledLibrary {
    fn charts(&self) -> Result<Arc<[ChartInfo]>, LibraryError> {
        Ok(self.with_disk(|disk| self.chart_list.get(&disk.catalogue))?)
    }

    fn chart(&self, chart_id: u64) -> Result<v1::Chart, LibraryError> {
        Ok(self.with_disk(|disk| {
            let row = disk.catalogue.chart_row(chart_id)?;
            Ok(v1::Chart {
                notes: Some(wire_notes(&disk.catalogue.chart(&row)?)),
                info: Some(row.info),
            })
        })?)
    }

    fn ranking(&self, request: &RankingRequest) -> Result<Ranking, LibraryError> {
        Ok(self.with_disk(|disk| self.rankings.page(&disk.catalogue, request))?)
    }

    fn judgements(&self) -> &[Judgement] {
        Judgement::built_ins()
    }

    fn calculators(&self) -> &[Calculator] {
        static BUILT: LazyLock<Vec<Calculator>> = LazyLock::new(|| {
            let all = Calculator::ALL.into_iter();
            all.filter(|&calculator| is_available(calculator)).collect()
        });
        &BUILT
    }

    fn rate(
        &self,
        chart_id: u64,
        calculator: Calculator,
        rate: f64,
    ) -> Result<BTreeMap<String, f64>, LibraryError> {
        self.with_difficulty((chart_id, calculator, rate), |difficulty| {
            let columns = calculator.columns().iter();
            let ids = columns.map(|&id| id.to_owned());
            Ok(ids.zip(difficulty.rating()).collect())
        })
    }

    fn performance(
        &self,
        chart_id: u64,
        calculator: Calculator,
        accuracy: f64,
        rate: f64,
    ) -> Result<f64, LibraryError> {
        self.with_difficulty((chart_id, calculator, rate), |difficulty| {
            difficulty.performance(accuracy)
        })
    }

    fn all_plays(
        &self,
        query: &v1::PlaysQuery,
        judging: &Judging,
    ) -> Result<Poll<v1::PlaysPage>, LibraryError> {
        Ok(self.page_of_history(query, judging)?)
    }

    fn hits(&self, replay_id: u64, judgement: &Judgement) -> Result<Vec<v1::Hit>, LibraryError> {
        judging::hits(self, replay_id, judgement)
    }

    fn score(&self, request: &ScoreRequest) -> Result<Option<f64>, LibraryError> {
        judging::score(self, request)
    }

    fn watch(&self, listener: Box<dyn Fn(LibraryChange) + Send + Sync>) {
        self.listeners.lock().push(listener);
    }
}

/// A chart's id, a calculator and a rate.
type Rated = (u64, Calculator, f64);
/// Kept because a mod tends to ask about one chart at many accuracies.
pub type LastDifficulty = Mutex<Option<(Rated, Difficulty)>>;

impl SledLibrary {
    /// A chart as the scoring crate takes it.
    pub fn scoring_chart(&self, chart_id: u64) -> Result<Chart> {
        self.with_disk(|disk| disk.catalogue.chart(&disk.catalogue.chart_row(chart_id)?))
    }

    fn with_difficulty<T>(
        &self,
        rated @ (chart_id, calculator, rate): Rated,
        ask: impl FnOnce(&mut Difficulty) -> Result<T, PerformanceError>,
    ) -> Result<T, LibraryError> {
        let no_value = |error| match error {
            PerformanceError::NotBuilt(calculator) => LibraryError::NoCalculator(calculator),
            other => LibraryError::NoValue(other.to_string()),
        };
        let kept = self.difficulty.lock().take_if(|(last, _)| *last == rated);
        let mut difficulty = match kept {
            Some((_, difficulty)) => difficulty,
            None => Difficulty::new(calculator, &self.scoring_chart(chart_id)?, rate)
                .map_err(no_value)?,
        };
        let answer = ask(&mut difficulty);
        *self.difficulty.lock() = Some((rated, difficulty));
        answer.map_err(no_value)
    }
}

/// Every chart's description, read once and then patched.
#[derive(Default)]
pub struct ChartList {
    list: Mutex<Option<Arc<[ChartInfo]>>>,
    changed: Mutex<BTreeSet<u64>>,
}

impl ChartList {
    pub fn touch<'a>(&self, chart_ids: impl Iterator<Item = &'a u64>) {
        self.changed.lock().extend(chart_ids);
    }

    pub fn forget(&self) {
        *self.list.lock() = None;
    }

    pub fn get(&self, catalogue: &Catalogue) -> Result<Arc<[ChartInfo]>> {
        let mut kept = self.list.lock();
        let changed = std::mem::take(&mut *self.changed.lock());
        let Some(mut list) = kept.take() else {
            let infos = catalogue.chart_rows()?.into_iter().map(|row| row.info);
            return Ok(kept.insert(infos.collect()).clone());
        };
        let (mut new, mut removed) = (Vec::new(), BTreeSet::new());
        for chart_id in changed {
            let info = match catalogue.chart_row(chart_id) {
                Err(Error::UnknownChart(_)) => {
                    removed.insert(chart_id);
                    continue;
                }
                row => row?.info,
            };
            match list.binary_search_by_key(&chart_id, |info| info.chart_id) {
                Ok(place) => Arc::make_mut(&mut list)[place] = info,
                Err(_) => new.push(info),
            }
        }
        if !new.is_empty() || !removed.is_empty() {
            let mut all = [&list[..], &new].concat();
            all.retain(|info| !removed.contains(&info.chart_id));
            all.sort_by_key(|info| info.chart_id);
            list = all.into();
        }
        Ok(kept.insert(list).clone())
    }
}

/// A chart's notes as the host and mods take them, such as after a modifier.
pub fn wire_notes(chart: &Chart) -> v1::Notes {
    let kind = |kind| match kind {
        NoteKind::Tap => v1::NoteKind::Tap,
        NoteKind::Hold => v1::NoteKind::Hold,
        NoteKind::Roll => v1::NoteKind::Roll,
        NoteKind::Mine => v1::NoteKind::Mine,
        NoteKind::Lift => v1::NoteKind::Lift,
    };
    let notes = || chart.notes.iter();
    v1::Notes {
        time_ms: notes().map(|note| note.time_ms).collect(),
        end_ms: notes().map(|note| note.end_ms).collect(),
        column: notes().map(|note| note.column.into()).collect(),
        kind: notes().map(|note| kind(note.kind).into()).collect(),
    }
}
