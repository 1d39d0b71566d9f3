//! The kit's part of a snapshot.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use outrigger_proto::v1;
use outrigger_proto_rhythm::rules::{Calculator, Judgement, Modifier};

use super::library::Judging;
use crate::snapshot::Snapshot;

/// What a rhythm game draws besides the rest of a [`Snapshot`], whose fields these read as.
#[derive(Clone, Debug, PartialEq)]
pub struct RhythmSnapshot {
    /// The first 100 rows of the selected chart's ranking, once it is known.
    pub leaderboard: Option<Arc<v1::LeaderboardResult>>,
    /// What a play that starts now is played under.
    pub rules: Arc<Rules>,
}

/// The player's choices, with the default in place of any whose mod is gone.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// What plays are judged and ranked under.
    pub judgement: Arc<Judgement>,
    /// Where performance comes from, if anywhere.
    pub calculator: Option<Calculator>,
    /// What changes the notes, if anything.
    pub modifier: Option<Modifier>,
    /// How long a note takes to cross the playfield.
    pub travel_ms: f64,
}

impl Rules {
    /// Their judgement and calculator.
    pub fn judging(&self) -> Judging {
        Judging {
            judgement: Arc::clone(&self.judgement),
            calculator: self.calculator,
        }
    }
}

impl Deref for Snapshot {
    type Target = RhythmSnapshot;

    fn deref(&self) -> &RhythmSnapshot {
        static WITHOUT_THE_KIT: LazyLock<RhythmSnapshot> = LazyLock::new(|| RhythmSnapshot {
            leaderboard: None,
            rules: Arc::new(Rules {
                judgement: Arc::new(Judgement::built_ins()[0].clone()),
                calculator: None,
                modifier: None,
                travel_ms: 0.0,
            }),
        });
        match self.part() {
            Some(part) => part,
            None => &WITHOUT_THE_KIT,
        }
    }
}
