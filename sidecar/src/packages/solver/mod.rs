//! Chooses the versions to install, with pubgrub.

mod explanation;
mod provider;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use outrigger_proto::limits::MODS;
use outrigger_proto::mod_set::graph::{find_cycles, format_cycle};
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::BlockedUpdate;
use outrigger_proto::version::VersionRange;
use pubgrub::PubGrubError;

use self::explanation::Explanation;
use self::provider::{ABSENT, Candidate, Provider, ROOT};
use super::index::{Index, Release};
use super::policy::{InstalledMods, Policy};

/// Version solving is NP-complete, and the index is untrusted.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_VISITED_MODS: usize = 20_000;
/// The error for an unknown id lists the index's ids only if they fit in this.
const MAX_SUGGESTION_BYTES: usize = 300;
/// pubgrub drops a derivation recursively, and it can be as deep as the visited mods are many.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug)]
pub enum Goal {
    /// The newest version of one mod in a range. Other mods change only if they must.
    Install {
        id: String,
        range: VersionRange,
    },
    UpdateAll,
}

#[derive(Debug)]
pub struct Solution<'a> {
    /// The versions to download, sorted by id.
    pub releases: Vec<&'a Release>,
    pub blocked: Vec<BlockedUpdate>,
}

#[derive(Debug, thiserror::Error)]
pub enum SolveError {
    #[error("{0}")]
    UnknownMod(String),
    #[error("{0}")]
    NoSolution(Explanation),
    #[error("the dependencies form a cycle, {0}")]
    Cycle(String),
    #[error("that would make {0} mods, and the limit is {MODS}")]
    TooManyMods(usize),
    #[error(
        "the index's relations are too complex: they reach over {MAX_VISITED_MODS} mods, or take over {TIMEOUT:?} to resolve"
    )]
    TooComplex,
}

impl Goal {
    /// Returns the requested range, if the goal names this mod.
    fn get_range(&self, mod_id: &str) -> Option<&VersionRange> {
        match self {
            Self::Install { id, range } if id == mod_id => Some(range),
            _ => None,
        }
    }

    fn updates(&self, mod_id: &str) -> bool {
        matches!(self, Self::UpdateAll) || self.get_range(mod_id).is_some()
    }
}

pub fn solve<'a>(
    index: &'a Index,
    installed: &'a InstalledMods,
    policy: &'a Policy,
    goal: &'a Goal,
) -> Result<Solution<'a>, SolveError> {
    if let Goal::Install { id, .. } = goal
        && index.get_releases(id).is_empty()
    {
        let message = unknown_name("mod", id, index.iter_mods().map(|it| it[0].id.as_str()));
        return Err(SolveError::UnknownMod(
            match message.len() <= MAX_SUGGESTION_BYTES {
                true => message,
                false => format!("unknown mod {id:?}"),
            },
        ));
    }
    let provider = Provider {
        index,
        installed,
        policy,
        goal,
        deadline: Instant::now() + TIMEOUT,
        candidates: Default::default(),
    };
    let chosen = choose_versions(&provider)?;
    let find_blocked = |current: &Candidate| {
        let update = provider.find_update(&current.release.id);
        let update = update.filter(|it| it.version > current.release.version)?;
        Some(BlockedUpdate {
            id: update.id.clone(),
            version: update.version.to_string(),
            reason: explain_blocked(&provider, update),
        })
    };
    Ok(Solution {
        blocked: chosen.iter().filter_map(find_blocked).collect(),
        releases: chosen
            .iter()
            .filter(|it| !it.is_installed)
            .map(|it| it.release)
            .collect(),
    })
}

/// Returns every mod that would be installed afterwards, sorted by id.
fn choose_versions<'a>(provider: &Provider<'a>) -> Result<Vec<Candidate<'a>>, SolveError> {
    let selected = pubgrub::resolve(provider, ROOT, ABSENT).map_err(|error| match error {
        PubGrubError::NoSolution(tree) => SolveError::NoSolution(Explanation::new(provider, &tree)),
        PubGrubError::ErrorRetrievingDependencies { source, .. }
        | PubGrubError::ErrorChoosingVersion { source, .. }
        | PubGrubError::ErrorInShouldCancel(source) => source,
    })?;
    let present = selected.into_iter().filter(|(_, number)| *number != ABSENT);
    let mut chosen =
        Vec::from_iter(present.map(|(id, number)| provider.list_candidates(id)[number - 1]));
    if chosen.len() > MODS {
        return Err(SolveError::TooManyMods(chosen.len()));
    }
    chosen.sort_by(|a, b| a.release.id.cmp(&b.release.id));
    let find_position = |id: &String| chosen.binary_search_by(|it| it.release.id.cmp(id)).ok();
    let list_edges =
        |it: &Candidate| Vec::from_iter(it.release.dependencies.keys().filter_map(find_position));
    let edges = Vec::from_iter(chosen.iter().map(list_edges));
    let new_mods = (0..chosen.len()).filter(|&position| !chosen[position].is_installed);
    match find_cycles(&edges, new_mods).first() {
        Some(cycle) => Err(SolveError::Cycle(format_cycle(cycle, |position| {
            &chosen[position].release.id
        }))),
        None => Ok(chosen),
    }
}

/// Solves for exactly `update`, to find out why it was not chosen.
fn explain_blocked(provider: &Provider, update: &Release) -> String {
    if let Err(rejection) = provider.policy.check_release(update, provider.installed) {
        return format!("{update} {rejection}");
    }
    let goal = Goal::Install {
        id: update.id.clone(),
        range: update.version.to_string().parse().unwrap_or_default(),
    };
    let provider = Provider {
        index: provider.index,
        installed: provider.installed,
        policy: provider.policy,
        goal: &goal,
        deadline: provider.deadline,
        candidates: Default::default(),
    };
    match choose_versions(&provider) {
        Ok(_) => format!("{update} cannot be combined with the other changes"),
        Err(error) => error.to_string(),
    }
}
