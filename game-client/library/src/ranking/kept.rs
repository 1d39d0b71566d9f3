//! One chart's board, and what brings it up to date by judging only the plays that are new.

use outrigger_host::Judging;
use outrigger_scoring::{Judgement, PackedReplay, Score, Scorer};
use parking_lot::Mutex;

use super::board::{Board, Judged, Row};
use crate::catalogue::{Catalogue, ChartRow, PlayRow};
use crate::error::Result;
use crate::workers::map_in_order;

/// A worker's share at a time. So few plays are judged faster than a thread starts.
const CHUNK: usize = 16;

pub struct Kept {
    pub chart_id: u64,
    /// A chart that gains an MD5 can gain plays that came long ago.
    md5s: usize,
    /// With none, the plays that rank are listed with no score, which is far quicker.
    rules: Option<Judging>,
    pub board: Mutex<Board>,
    /// It has the chart laid out and rated, which takes longer than judging a play.
    pub scorer: Mutex<Option<Scorer>>,
}

/// How far one update came.
pub struct Update {
    pub plays_judged: usize,
    pub is_whole: bool,
}

impl Kept {
    pub fn new(chart: &ChartRow, rules: Option<&Judging>) -> Self {
        Self {
            chart_id: chart.info.chart_id,
            md5s: chart.md5s.len(),
            rules: rules.cloned(),
            board: Mutex::default(),
            scorer: Mutex::default(),
        }
    }

    pub fn is_for(&self, chart: &ChartRow, rules: Option<&Judging>) -> bool {
        (self.chart_id, self.md5s) == (chart.info.chart_id, chart.md5s.len())
            && self.rules.as_ref() == rules
    }

    /// Judges the plays that the board lacks of those before `offset`, or the first `most` of them.
    pub fn update(
        &self,
        catalogue: &Catalogue,
        chart: &ChartRow,
        offset: u64,
        most: usize,
    ) -> Result<Update> {
        let known = self.board.lock().offset;
        let mut plays = match known < offset {
            true => catalogue.plays(chart, known..offset)?,
            false => Vec::new(),
        };
        let next = (plays.len() > most).then(|| {
            plays
                .select_nth_unstable_by_key(most, |play| play.original)
                .1
                .original
        });
        plays.truncate(most);
        let judged = self.judge(catalogue, chart, &plays)?;
        let plays_judged = self.rules.as_ref().map_or(0, |_| judged.rows.len());
        self.board.lock().merge(judged, next.unwrap_or(offset));
        Ok(Update {
            plays_judged,
            is_whole: next.is_none(),
        })
    }

    /// The rows come back in order.
    fn judge(&self, catalogue: &Catalogue, chart: &ChartRow, plays: &[PlayRow]) -> Result<Judged> {
        let judge_chunk = |scorer: &mut Option<Scorer>, plays: &&[PlayRow]| {
            let scorer = match scorer {
                Some(scorer) => scorer,
                None => scorer.insert(self.take_scorer(catalogue, chart)?),
            };
            self.judge_plays(scorer, catalogue, plays)
        };
        let mut judged = Judged::default();
        let mut gather = |chunk: Result<Judged>| {
            chunk.map(|chunk| {
                judged.rows.extend(chunk.rows);
                judged.unavailable.extend(chunk.unavailable);
            })
        };
        // The last chunk is judged here, to leave a scorer ready for the next play.
        let mut chunks: Vec<&[PlayRow]> = plays.chunks(CHUNK).collect();
        let Some(last) = chunks.pop() else {
            return Ok(judged);
        };
        let mut scorer = None;
        map_in_order(&chunks, judge_chunk, |others| {
            let mut all = std::iter::once(judge_chunk(&mut scorer, &last)).chain(others);
            all.try_for_each(&mut gather)
        })?;
        *self.scorer.lock() = scorer;
        judged.rows.sort_unstable_by_key(|row| row.standing);
        Ok(judged)
    }

    fn take_scorer(&self, catalogue: &Catalogue, chart: &ChartRow) -> Result<Scorer> {
        let kept = self.scorer.lock().take();
        match kept {
            Some(scorer) => Ok(scorer),
            None => {
                let chart = catalogue.chart(chart)?;
                Ok(match &self.rules {
                    Some(rules) => Scorer::new(chart, &rules.judgement, rules.calculator),
                    None => Scorer::new(chart, &Judgement::default(), None),
                })
            }
        }
    }

    fn judge_plays(
        &self,
        scorer: &mut Scorer,
        catalogue: &Catalogue,
        plays: &[PlayRow],
    ) -> Result<Judged> {
        let mut judged = Judged::default();
        for play in plays {
            let packed = catalogue.packed_play(play)?;
            let replay = PackedReplay::read(&packed)?;
            if scorer.ranks(&replay.info) {
                let score = match self.rules {
                    Some(_) => scorer.score(&replay).ok(),
                    None => (replay.info.unreproducible.is_none()).then(Score::default),
                };
                match score {
                    Some(score) => judged.rows.push(Row::new(play, replay.info, score)),
                    None => judged.unavailable.push(play.original),
                }
            }
        }
        Ok(judged)
    }
}
