//! One chart's plays in order, under one judgement and calculator.

use std::collections::HashMap;

use outrigger_host::{Ranking, RankingRequest};
use outrigger_proto::v1::{LeaderboardEntry, TierCount};
use outrigger_scoring::{Judgement, PlayInfo, Score, Standing};

use crate::catalogue::PlayRow;

/// Up to this many new plays are slotted in one by one; more are merged.
const FEW: usize = 16;

#[derive(Default)]
pub struct Board {
    /// It has every play whose original lies before this offset of the journal.
    pub offset: u64,
    rows: Vec<Row>,
    /// Places in `rows`, best first, so that an insertion moves few bytes.
    order: Vec<u32>,
    /// Places in `rows` by replay id, once somebody has asked for one.
    places: HashMap<u64, u32>,
    unavailable: u32,
    best_accuracy: Option<f64>,
}

/// What judging some plays gave. Offsets in the journal stand for the plays.
#[derive(Default)]
pub struct Judged {
    pub rows: Vec<Row>,
    pub unavailable: Vec<u64>,
}

pub struct Row {
    pub standing: Standing,
    offset: u64,
    pub player_name: Option<String>,
    rate: f64,
    received: bool,
    modified: bool,
}

impl Board {
    /// Takes the plays up to `offset`, but for those that another thread has brought meanwhile.
    pub fn merge(&mut self, mut judged: Judged, offset: u64) {
        judged.rows.retain(|row| row.offset >= self.offset);
        judged.unavailable.retain(|&play| play >= self.offset);
        self.offset = self.offset.max(offset);
        self.unavailable += judged.unavailable.len() as u32;
        let accuracies = judged.rows.iter().map(|row| row.standing.score.accuracy);
        self.best_accuracy = accuracies.chain(self.best_accuracy).reduce(f64::max);

        let first = self.rows.len() as u32;
        self.rows.append(&mut judged.rows);
        let new = first..self.rows.len() as u32;
        let standing = |place: u32| &self.rows[place as usize].standing;
        if new.len() > FEW {
            self.order.extend(new);
            self.order.sort_by_key(|&place| standing(place));
            return;
        }
        for place in new {
            let is_better = |&other: &u32| standing(other) < standing(place);
            let rank = self.order.partition_point(is_better);
            self.order.insert(rank, place);
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// A play with its rank, if it has one.
    pub fn entry(&mut self, replay_id: u64, judgement: &Judgement) -> Option<LeaderboardEntry> {
        let new = self.rows.iter().zip(0..).skip(self.places.len());
        (self.places).extend(new.map(|(row, place)| (row.standing.replay_id, place)));
        let row = &self.rows[*self.places.get(&replay_id)? as usize];
        let is_better = |&other: &u32| self.rows[other as usize].standing < row.standing;
        Some(LeaderboardEntry {
            rank: self.order.partition_point(is_better) as u32 + 1,
            ..row.entry(judgement)
        })
    }

    pub fn page(&self, request: &RankingRequest) -> Ranking {
        let row = |place: &u32| &self.rows[*place as usize];
        let rest = self.order.get(request.offset as usize..);
        let page = rest.unwrap_or_default().iter().take(request.limit as usize);
        let entries = page.zip(1..).map(|(place, position)| LeaderboardEntry {
            rank: request.offset + position,
            chart_id: request.chart_id,
            ..row(place).entry(&request.judgement)
        });
        let best = self.order.first().map(row);
        Ranking {
            entries: entries.collect(),
            total: self.order.len() as u32,
            unavailable_replays: self.unavailable,
            best_accuracy: self.best_accuracy,
            best_performance: best.and_then(|best| best.standing.score.performance),
        }
    }
}

impl Row {
    pub fn new(play: &PlayRow, info: PlayInfo, score: Score) -> Self {
        Self {
            standing: Standing {
                score,
                played_at_ms: info.played_at_ms,
                replay_id: play.replay_id,
            },
            offset: play.original,
            rate: info.rate,
            received: !play.recorded,
            modified: info.modified(),
            player_name: info.player_name,
        }
    }

    fn entry(&self, judgement: &Judgement) -> LeaderboardEntry {
        let score = &self.standing.score;
        let tiers = score.tiers(judgement).into_iter().map(|tier| TierCount {
            name: tier.name,
            count: tier.count,
        });
        LeaderboardEntry {
            rank: 1,
            chart_id: 0,
            replay_id: self.standing.replay_id,
            player_name: self.player_name.clone(),
            received: self.received,
            accuracy: score.accuracy,
            performance: score.performance,
            performance_nonstandard: score.performance_nonstandard,
            max_combo: score.max_combo,
            misses: score.misses,
            tiers: tiers.collect(),
            rate: self.rate,
            modified: self.modified,
            played_at_ms: self.standing.played_at_ms,
        }
    }
}

/// A play from a file, outside any library, as the only entry of a leaderboard. Its id is 0.
pub fn leaderboard_entry(info: PlayInfo, score: Score, judgement: &Judgement) -> LeaderboardEntry {
    Row::new(&PlayRow::default(), info, score).entry(judgement)
}
