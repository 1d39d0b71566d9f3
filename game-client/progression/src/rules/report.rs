//! Turns what a player did into facts.

use std::collections::{BTreeMap, HashSet};

use outrigger_proto_progression::Report;

use super::fact::{Cell, Counter, Fact, Mark};
use super::progress::Scope;
use super::{IndexedCatalogue, Progress};
use crate::Error;

/// The marks, counters and explored cells that one catalogue may add to a player's record, over
/// all of its versions.
pub const RECORD_FACTS: usize = 1_000_000;
/// Counters stop at the greatest integer that a JavaScript number holds exactly.
const MOST: u64 = (1 << 53) - 1;

/// Facts in the making, for one catalogue. Later steps see the earlier ones.
pub(super) struct Draft<'a> {
    progress: Progress<'a>,
    scope: Scope<'a>,
    facts: Vec<Fact>,
    marked: HashSet<(Mark, &'a str)>,
    counted: BTreeMap<(Counter, &'a str), u64>,
    raises_version: bool,
}

impl<'a> Progress<'a> {
    /// The facts that follow from all of the reports, unless one is refused.
    pub fn report(self, catalogue: &str, reports: &'a [Report]) -> Result<Vec<Fact>, Error> {
        let scope = self.scope(catalogue).ok_or(Error::NotFound("catalogue"))?;
        Draft::new(self, scope).take_all(reports)
    }

    /// The feats of a new catalogue whose goals the player had already met, and
    /// what follows from its first reports.
    pub fn catch_up(
        self,
        indexed: &'a IndexedCatalogue,
        reports: &'a [Report],
    ) -> Result<Vec<Fact>, Error> {
        let mut draft = Draft::new(self, self.scope_of(indexed));
        (0..indexed.goals.len()).for_each(|statistic| draft.award_goals(statistic, 0));
        draft.take_all(reports)
    }
}

impl<'a> Draft<'a> {
    pub fn new(progress: Progress<'a>, scope: Scope<'a>) -> Self {
        Self {
            progress,
            scope,
            facts: Vec::new(),
            marked: HashSet::new(),
            counted: BTreeMap::new(),
            raises_version: false,
        }
    }

    fn take_all(mut self, reports: &'a [Report]) -> Result<Vec<Fact>, Error> {
        let Scope {
            indexed, ledger, ..
        } = self.scope;
        for (index, report) in reports.iter().enumerate() {
            let position = indexed.catalogue.check_report(report);
            self.take(report, position.map_err(|error| error.at(index))?);
        }
        let facts = self.finish();
        let is_new = |fact: &&Fact| match fact {
            Fact::Marked { .. } => true,
            Fact::Counted { counter, id, .. } => ledger.value(*counter, id) == 0,
            Fact::Explored { map, cell, .. } => !ledger.has_explored(map, *cell),
            _ => false,
        };
        match facts.iter().filter(is_new).count() {
            added if added > 0 && ledger.size() + added > RECORD_FACTS => Err(Error::RecordFull),
            _ => Ok(facts),
        }
    }

    fn take(&mut self, report: &'a Report, position: usize) {
        let declared = self.scope.declared();
        match report {
            Report::Discover(id) => self.mark(Mark::Entry, id),
            Report::Award(id) => self.mark(Mark::Feat, id),
            Report::Grant(_) if declared.aptitudes[position].innate => {}
            Report::Grant(id) => self.mark(Mark::Aptitude, id),
            Report::Reveal(id) => self.mark(Mark::Recipe, id),
            Report::GivePlan(id) => self.mark(Mark::Plan, id),
            Report::Remember(id) => self.mark(Mark::Moment, id),
            Report::Train(id, points) => self.add(Counter::Skill, id, *points),
            Report::Count(id, amount) => {
                let before = self.value(Counter::Statistic, id);
                if declared.statistics[position].best {
                    self.set(Counter::Statistic, id, before.max(*amount));
                } else {
                    self.add(Counter::Statistic, id, *amount);
                }
                self.award_goals(position, before);
            }
            Report::Explore(step) => {
                let (catalogue, map) = (self.scope.indexed.owner.clone(), step.map.clone());
                let cell = Cell {
                    x: step.x,
                    y: step.y,
                };
                self.facts.push(Fact::Explored {
                    catalogue: catalogue.clone(),
                    map: map.clone(),
                    cell,
                    color: step.color.clone(),
                });
                self.facts.push(Fact::Stood {
                    catalogue,
                    map,
                    cell,
                });
            }
            other => unreachable!("unhandled report {other:?}"),
        }
    }

    /// Looks only at the goals just passed, so a count costs the same however many there are.
    fn award_goals(&mut self, statistic: usize, before: u64) {
        let Scope { indexed, .. } = self.scope;
        let declared = indexed.declared();
        let value = self.value(Counter::Statistic, &declared.statistics[statistic].id);
        let goals = &indexed.goals[statistic];
        let met = |value| goals.partition_point(|&(goal, _)| goal <= value);
        for &(_, feat) in &goals[met(before)..met(value)] {
            self.mark(Mark::Feat, &declared.feats[feat].id);
        }
    }

    /// Marks an id, unless it is marked already.
    pub fn mark(&mut self, mark: Mark, id: &'a str) {
        let order = self.progress.record.next_order + self.marked.len() as u64;
        if self.scope.ledger.has(mark, id) || !self.marked.insert((mark, id)) {
            return;
        }
        self.raises_version |= mark == Mark::Entry;
        self.facts.push(Fact::Marked {
            catalogue: self.scope.indexed.owner.clone(),
            mark,
            id: id.to_owned(),
            at_ms: self.progress.now_ms,
            order,
        });
    }

    pub fn value(&self, counter: Counter, id: &str) -> u64 {
        let drafted = self.counted.get(&(counter, id)).copied();
        drafted.unwrap_or_else(|| self.scope.ledger.value(counter, id))
    }

    pub fn add(&mut self, counter: Counter, id: &'a str, amount: u64) {
        self.set(counter, id, self.value(counter, id).saturating_add(amount));
    }

    pub fn set(&mut self, counter: Counter, id: &'a str, value: u64) {
        let value = value.min(MOST);
        if value != self.value(counter, id) {
            self.raises_version |= counter == Counter::Currency;
            self.counted.insert((counter, id), value);
        }
    }

    /// The state version once the facts are applied.
    pub fn state_version(&self) -> u64 {
        self.progress.record.state_version + u64::from(self.raises_version)
    }

    pub fn finish(mut self) -> Vec<Fact> {
        if self.raises_version {
            self.facts.push(Fact::Changed {
                catalogue: self.scope.indexed.owner.clone(),
                version: self.state_version(),
            });
        }
        for ((counter, id), value) in self.counted {
            self.facts.push(Fact::Counted {
                catalogue: self.scope.indexed.owner.clone(),
                counter,
                id: id.to_owned(),
                value,
            });
        }
        self.facts
    }
}

#[cfg(test)]
mod tests {
    use outrigger_proto::v1::CodexView;

    use super::*;
    use crate::rules::{Catalogues, Record};
    use crate::{Catalogue, parse_catalogue, synthetic};

    #[test]
    fn a_full_record_takes_nothing_new_and_still_takes_repeats() {
        let declared = parse_catalogue(&synthetic::large(10, 1).to_string()).unwrap();
        let catalogue = Catalogue::new(&declared).unwrap().into();
        let (mut catalogues, mut record) = (Catalogues::default(), Record::default());
        catalogues.put(IndexedCatalogue::new("mod", "mod", "Mod", catalogue));
        let ledger = record.ledgers.entry("mod".to_owned()).or_default();
        ledger.mark(Mark::Entry, "e0", 0, 0);
        ledger.history.resize(RECORD_FACTS - 1, ledger.history[0]);
        let progress = Progress {
            catalogues: &catalogues,
            record: &record,
            view: CodexView::Player,
            now_ms: 0,
        };
        let reports = ["e0", "e1", "e2"].map(|id| Report::Discover(id.to_owned()));
        assert!(progress.report("mod", &reports[..2]).is_ok());
        assert_eq!(progress.report("mod", &reports), Err(Error::RecordFull));
    }
}
