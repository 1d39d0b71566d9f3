//! Lists the facts that pubgrub derived a failure from, in the manifests' own terms.

use std::collections::HashSet;
use std::fmt;

use pubgrub::{DerivationTree, External};

use super::provider::{Provider, ROOT, VersionSet};
use crate::packages::index::Relation;
use crate::packages::policy::Rejection;

const MAX_FACTS: usize = 16;
const MAX_NAMED_VERSIONS: usize = 4;

/// Facts that cannot all be satisfied.
#[derive(Debug, Default)]
pub struct Explanation {
    facts: Vec<String>,
    pub needs_force: bool,
}

impl Explanation {
    pub(super) fn new(
        provider: &Provider,
        tree: &DerivationTree<&str, VersionSet, Rejection>,
    ) -> Self {
        let (mut explanation, mut pending, mut visited) =
            (Self::default(), vec![tree], HashSet::new());
        while let Some(tree) = pending
            .pop()
            .filter(|_| explanation.facts.len() <= MAX_FACTS)
        {
            match tree {
                DerivationTree::Derived(derived)
                    if derived.shared_id.is_none_or(|id| visited.insert(id)) =>
                {
                    pending.extend([&*derived.cause1, &*derived.cause2]);
                }
                DerivationTree::Derived(_) => {}
                DerivationTree::External(external) => {
                    explanation.needs_force |=
                        matches!(external, External::Custom(.., it) if it.needs_force());
                    let fact = describe_fact(provider, external);
                    explanation
                        .facts
                        .extend(fact.filter(|it| !explanation.facts.contains(it)));
                }
            }
        }
        explanation
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("no set of versions satisfies all of these:")?;
        for (position, fact) in self.facts.iter().enumerate() {
            write!(
                formatter,
                "\n  - {}",
                if position < MAX_FACTS {
                    fact
                } else {
                    "and more"
                }
            )?;
        }
        Ok(())
    }
}

fn describe_fact(
    provider: &Provider,
    external: &External<&str, VersionSet, Rejection>,
) -> Option<String> {
    let describe_availability = |id: &str, allowed: &VersionSet| match allowed.is_empty() {
        false => String::new(),
        true if provider.list_candidates(id).is_empty() => ", which is not in the index".to_owned(),
        true => format!(
            ", but there is only {}",
            describe_versions(provider, id, &VersionSet::full())
        ),
    };
    match external {
        External::NotRoot(..) | External::NoVersions(..) => None,
        External::Custom(id, versions, rejection) => Some(format!(
            "{} {rejection}",
            describe_versions(provider, id, versions)
        )),
        External::FromDependencyOf(ROOT, _, id, allowed) => {
            Some(match provider.goal.get_range(id) {
                Some(range) => format!(
                    "{id} {range} is requested{}",
                    describe_availability(id, allowed)
                ),
                None => format!("{} is installed", provider.get_installed(id)?),
            })
        }
        External::FromDependencyOf(id, versions, other_id, allowed) => {
            let (_, newest) = provider.list_candidates_in(id, versions).pop()?;
            let relations = newest
                .release
                .iter_relations()
                .filter(|(_, id, _)| id == other_id);
            let phrases = Vec::from_iter(relations.map(|(relation, id, range)| match relation {
                Relation::Dependency => format!("needs {id} {range}"),
                Relation::OptionalDependency => format!("works with {id} only at {range}"),
                Relation::Conflict => format!("conflicts with {id} {range}"),
            }));
            let (subject, availability) = (
                describe_versions(provider, id, versions),
                describe_availability(other_id, allowed),
            );
            Some(format!("{subject} {}{availability}", phrases.join(" and ")))
        }
    }
}

/// Returns the id and the newest of these versions.
fn describe_versions(provider: &Provider, id: &str, versions: &VersionSet) -> String {
    let candidates = provider.list_candidates_in(id, versions);
    let newest = candidates.iter().rev().take(MAX_NAMED_VERSIONS);
    let mut names = Vec::from_iter(newest.map(|(_, it)| it.release.version.to_string()));
    names.extend((candidates.len() > MAX_NAMED_VERSIONS).then(|| "...".to_owned()));
    format!("{id} {}", names.join(", "))
}
