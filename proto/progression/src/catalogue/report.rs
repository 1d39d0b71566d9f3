//! What a player did, in the terms of one catalogue.

use outrigger_proto::check::{Refusal, checked};
use outrigger_proto::v1::{self, call::Call};

use super::{Catalogue, List, world};

/// Something that a player did. Ids are those of one catalogue. Only `Count`
/// and `Train` add up: any other report is harmless to repeat.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// Discovered this entry.
    Discover(String),
    /// Earned this feat.
    Award(String),
    /// Gained this aptitude.
    Grant(String),
    /// Learned this recipe.
    Reveal(String),
    /// Received this plan.
    GivePlan(String),
    /// Lived this moment.
    Remember(String),
    /// An amount for this statistic.
    Count(String, u64),
    /// Points for this skill.
    Train(String, u64),
    /// Reached a cell of a map.
    Explore(v1::Exploration),
}

impl Report {
    /// The report that a checked call makes, if it makes one.
    pub fn from_call(call: &Call) -> Option<Self> {
        Some(match call {
            Call::ProgressionDiscover(it) => Self::Discover(it.id.clone()),
            Call::ProgressionAward(it) => Self::Award(it.id.clone()),
            Call::ProgressionGrant(it) => Self::Grant(it.id.clone()),
            Call::ProgressionReveal(it) => Self::Reveal(it.id.clone()),
            Call::ProgressionGivePlan(it) => Self::GivePlan(it.id.clone()),
            Call::ProgressionRemember(it) => Self::Remember(it.id.clone()),
            Call::ProgressionCount(it) => Self::Count(it.id.clone(), it.amount()),
            Call::ProgressionTrain(it) => Self::Train(it.id.clone(), it.amount()),
            Call::ProgressionExplore(it) => Self::Explore(it.clone()),
            _ => return None,
        })
    }
}

impl Catalogue {
    /// The position of what a report is about, if this catalogue has it.
    pub fn check_report(&self, report: &Report) -> Result<usize, Refusal> {
        let (list, id) = match report {
            Report::Discover(id) => (List::Entries, id),
            Report::Award(id) => (List::Feats, id),
            Report::Grant(id) => (List::Aptitudes, id),
            Report::Reveal(id) => (List::Recipes, id),
            Report::GivePlan(id) => (List::Plans, id),
            Report::Remember(id) => (List::Moments, id),
            Report::Count(id, _) => (List::Statistics, id),
            Report::Train(id, _) => (List::Skills, id),
            Report::Explore(cell) => {
                // The game's own reports do not pass through a checked call.
                checked(cell)?;
                let map = self.ids.field("map", List::Maps, &cell.map)?;
                world::check_cell(&self.declared.maps[map], cell.x, cell.y)?;
                return Ok(map);
            }
        };
        self.ids.field("id", list, id)
    }
}
