//! The index and the installed mods, as pubgrub sees them.
//!
//! A package is a mod's id, and its version is a number: [`ABSENT`], or one more than a position in
//! the mod's candidates. Conflicts and optional dependencies are thus dependencies that `ABSENT` satisfies.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Bound::Included;
use std::rc::Rc;
use std::time::Instant;

use outrigger_proto::version::VersionRange;
use pubgrub::{Dependencies, DependencyProvider, PackageResolutionStatistics, Ranges};

use super::{Goal, SolveError};
use crate::packages::index::{Index, Relation, Release};
use crate::packages::policy::{InstalledMods, Policy, Rejection};

/// The package that depends on the goal, and on every installed mod.
pub const ROOT: &str = "";
pub const ABSENT: usize = 0;

pub type VersionSet = Ranges<usize>;

#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub release: &'a Release,
    pub is_installed: bool,
}

pub struct Provider<'a> {
    pub index: &'a Index,
    pub installed: &'a InstalledMods,
    pub policy: &'a Policy,
    pub goal: &'a Goal,
    pub deadline: Instant,
    /// By id, each with the oldest first.
    pub candidates: RefCell<HashMap<String, Rc<[Candidate<'a>]>>>,
}

impl<'a> Provider<'a> {
    pub fn list_candidates(&self, id: &str) -> Rc<[Candidate<'a>]> {
        if let Some(candidates) = self.candidates.borrow().get(id) {
            return candidates.clone();
        }
        let to_candidate = |is_installed| {
            move |release| Candidate {
                release,
                is_installed,
            }
        };
        let indexed = self.index.get_releases(id).iter().map(to_candidate(false));
        let mut candidates = Vec::from_iter(indexed);
        if let Some(installed) = self.get_installed(id).map(to_candidate(true)) {
            match candidates
                .binary_search_by(|it| it.release.version.cmp(&installed.release.version))
            {
                // Installing the same version again repairs it.
                Ok(_) if self.policy.force && self.goal.get_range(id).is_some() => {}
                Ok(position) => candidates[position] = installed,
                Err(position) => candidates.insert(position, installed),
            }
        }
        let candidates = Rc::from(candidates);
        self.candidates
            .borrow_mut()
            .insert(id.to_owned(), Rc::clone(&candidates));
        candidates
    }

    /// Returns the candidates whose numbers are in `versions`, each with its number.
    pub fn list_candidates_in(
        &self,
        id: &str,
        versions: &VersionSet,
    ) -> Vec<(usize, Candidate<'a>)> {
        let candidates = self.list_candidates(id);
        (1..)
            .zip(candidates.iter().copied())
            .filter(|(number, _)| versions.contains(number))
            .collect()
    }

    pub fn get_installed(&self, id: &str) -> Option<&'a Release> {
        self.installed.get(id)?.release.as_ref()
    }

    /// Returns the newest version in the index that the goal would update the installed mod to.
    pub fn find_update(&self, id: &str) -> Option<&'a Release> {
        let (installed, range) = (self.get_installed(id)?, self.goal.get_range(id));
        let mut newer = self
            .index
            .get_releases(id)
            .iter()
            .filter(|it| it.version > installed.version);
        let update = newer.rfind(|it| {
            self.is_preferred(it) && range.is_none_or(|range| range.matches(&it.version))
        });
        update.filter(|_| self.goal.updates(id))
    }

    /// A pre-release is a last resort, unless one is installed already.
    fn is_preferred(&self, release: &Release) -> bool {
        !release.version.is_prerelease()
            || self
                .get_installed(&release.id)
                .is_some_and(|it| it.version.is_prerelease())
    }

    fn select_versions(
        &self,
        id: &str,
        with_absent: bool,
        is_selected: impl Fn(&Candidate) -> bool,
    ) -> VersionSet {
        let candidates = self.list_candidates(id);
        let numbers = (1..)
            .zip(candidates.iter())
            .filter_map(|(number, it)| is_selected(it).then_some(number));
        let numbers = with_absent.then_some(ABSENT).into_iter().chain(numbers);
        numbers
            .map(|number| (Included(number), Included(number)))
            .collect()
    }

    fn list_root_dependencies(&self) -> Vec<(&'a str, VersionSet)> {
        let kept = self.installed.values().flat_map(|it| &it.release);
        let mut dependencies = Vec::from_iter(kept.map(|it| {
            (
                it.id.as_str(),
                self.select_versions(&it.id, false, |_| true),
            )
        }));
        if let Goal::Install { id, range } = self.goal {
            dependencies.retain(|(other, _)| other != id);
            // If there is an update, keeping the installed version or an older one is a failure to explain.
            let min_version = self
                .find_update(id)
                .and(self.get_installed(id))
                .map(|it| &it.version);
            let is_selected = |it: &Candidate| {
                range.matches(&it.release.version) && Some(&it.release.version) > min_version
            };
            dependencies.push((id, self.select_versions(id, false, is_selected)));
        }
        dependencies
    }

    fn list_dependencies(
        &self,
        candidate: Candidate<'a>,
    ) -> Result<Vec<(&'a str, VersionSet)>, Rejection> {
        let Candidate {
            release,
            is_installed,
        } = candidate;
        if !is_installed {
            self.policy.check_release(release, self.installed)?;
        }
        let mut dependencies = Vec::new();
        // A mod that needs itself is reported as a cycle.
        for (relation, id, range) in release
            .iter_relations()
            .filter(|(_, id, _)| *id != release.id)
        {
            let range = range.parse::<VersionRange>();
            let range = range.map_err(|error| Rejection::InvalidRelation(error.to_string()))?;
            let is_allowed =
                |other: &Release| range.matches(&other.version) != (relation == Relation::Conflict);
            let is_required = relation == Relation::Dependency;
            // What is wrong among the installed mods already must not block an unrelated install.
            let is_met_now = self.get_installed(id).map_or(!is_required, is_allowed);
            if !is_installed
                || is_met_now
                || (is_required && self.goal.get_range(&release.id).is_some())
            {
                dependencies.push((
                    id,
                    self.select_versions(id, !is_required, |it| is_allowed(it.release)),
                ));
            }
        }
        Ok(dependencies)
    }
}

impl<'a> DependencyProvider for Provider<'a> {
    type P = &'a str;
    type V = usize;
    type VS = VersionSet;
    type Priority = (bool, bool, u32);
    type M = Rejection;
    type Err = SolveError;

    fn prioritize(
        &self,
        id: &&'a str,
        versions: &VersionSet,
        statistics: &PackageResolutionStatistics,
    ) -> Self::Priority {
        (
            self.goal.updates(id),
            !versions.contains(&ABSENT),
            statistics.conflict_count(),
        )
    }

    fn choose_version(
        &self,
        id: &&'a str,
        versions: &VersionSet,
    ) -> Result<Option<usize>, SolveError> {
        if versions.contains(&ABSENT) {
            return Ok(Some(ABSENT));
        }
        let is_kept = |it: &Candidate| it.is_installed && !self.goal.updates(id);
        let candidates = self.list_candidates_in(id, versions).into_iter();
        let best = candidates
            .max_by_key(|(number, it)| (is_kept(it), self.is_preferred(it.release), *number));
        Ok(best.map(|(number, _)| number))
    }

    fn get_dependencies(
        &self,
        id: &&'a str,
        number: &usize,
    ) -> Result<Dependencies<&'a str, VersionSet, Rejection>, SolveError> {
        let result = match (*id, *number) {
            (ROOT, _) => Ok(self.list_root_dependencies()),
            (_, ABSENT) => Ok(Vec::new()),
            (id, number) => self.list_dependencies(self.list_candidates(id)[number - 1]),
        };
        Ok(result.map_or_else(Dependencies::Unavailable, |list| {
            Dependencies::Available(list.into_iter().collect())
        }))
    }

    fn should_cancel(&self) -> Result<(), SolveError> {
        match Instant::now() < self.deadline
            && self.candidates.borrow().len() <= super::MAX_VISITED_MODS
        {
            true => Ok(()),
            false => Err(SolveError::TooComplex),
        }
    }
}
