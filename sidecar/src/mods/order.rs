//! Links each mod to its dependencies, and sorts the mods as a game with no stored choices would.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use outrigger_proto::mod_set::graph::{find_cycles, format_cycle, sort_topologically};
use outrigger_proto::mod_set::{self, Policy};
use outrigger_proto::v1::ModInfo;
use outrigger_proto::version::VersionRange;

use super::{Found, LoadError, MANIFEST_FILE, ModSource};

const ROOT_CAUSE_PREFIX: &str = "which cannot be loaded; fix this first: ";

/// The mods in load order. One whose dependencies cannot be met becomes unusable.
pub fn sorted(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by(|a, b| a.id.cmp(&b.id));
    link_dependencies(&mut found);
    let ids = resolve_relations(&found).into_iter().map(|info| info.id);
    let ranks: HashMap<String, usize> = ids.zip(0..).collect();
    found.sort_by_key(|one| ranks[&one.id]);
    found
}

/// Returns the id and the block of each mod, in load order, for a game that enables them all.
pub fn resolve_relations(found: &[Found]) -> Vec<ModInfo> {
    let versions: HashMap<_, _> = (found.iter())
        .filter_map(|one| Some((one.id.as_str(), &one.source.as_ref().ok()?.manifest.version)))
        .collect();
    let to_info = |one: &Found| {
        let mut info = ModInfo {
            id: one.id.clone(),
            ..ModInfo::default()
        };
        if let Ok(source) = &one.source {
            info.version = source.manifest.version.to_string();
            info.relations = (source.manifest).list_relations(|id| versions.get(id).copied());
        }
        info
    };
    let mut infos = found.iter().map(to_info).collect();
    mod_set::resolve(&mut infos, &Policy::default(), |_| None);
    infos
}

/// `found` is sorted by id.
fn link_dependencies(found: &mut [Found]) {
    let list_dependencies = |one: &Found| -> Vec<usize> {
        let ids = one
            .source
            .iter()
            .flat_map(|it| it.manifest.dependencies.keys());
        ids.filter_map(|id| find_index(found, id)).collect()
    };
    let mut edges = Vec::from_iter(found.iter().map(list_dependencies));
    for cycle in find_cycles(&edges, 0..found.len()) {
        let path = format_cycle(&cycle, |index| &found[index].id);
        for index in cycle {
            edges[index].clear();
            mark_unresolved(
                &mut found[index],
                &format!("form a cycle, {path}; remove one of them"),
            );
        }
    }
    for index in sort_topologically(&edges, |_| ()) {
        let Ok(source) = &found[index].source else {
            continue;
        };
        let dependencies: Result<BTreeMap<_, _>, String> = (source.manifest.dependencies.iter())
            .map(|(id, range)| match find_dependency(found, id, range) {
                Ok(dependency) => Ok((id.clone(), dependency)),
                Err(cause) => Err(format!("needs {id} {range}, {cause}")),
            })
            .collect();
        match dependencies {
            Ok(dependencies) => {
                let linked = ModSource::clone(source).depending_on(dependencies);
                found[index].source = Ok(Arc::new(linked));
            }
            Err(text) => mark_unresolved(&mut found[index], &text),
        }
    }
}

fn find_dependency(
    found: &[Found],
    id: &str,
    range: &VersionRange,
) -> Result<Arc<ModSource>, String> {
    let index = find_index(found, id).ok_or("which is missing; install it")?;
    let source = found[index].source.as_ref().map_err(|error| {
        match error.text.split_once(ROOT_CAUSE_PREFIX) {
            Some((_, cause)) => format!("{ROOT_CAUSE_PREFIX}{cause}"),
            None => format!("{ROOT_CAUSE_PREFIX}{id}/{error}"),
        }
    })?;
    let version = &source.manifest.version;
    if range.matches(version) {
        return Ok(source.clone());
    }
    let mut cause = format!("but {version} is installed; install a version that fits");
    if format!("^{range}")
        .parse()
        .is_ok_and(|it: VersionRange| it.matches(version))
    {
        cause += &format!(", or write ^{range} to accept later ones");
    }
    Err(cause)
}

fn find_index(found: &[Found], id: &str) -> Option<usize> {
    found.binary_search_by(|one| one.id.as_str().cmp(id)).ok()
}

fn mark_unresolved(one: &mut Found, text: &str) {
    let error = LoadError::new(MANIFEST_FILE, format!("dependencies: {text}"));
    one.unresolved = std::mem::replace(&mut one.source, Err(error)).ok();
}

#[cfg(test)]
mod tests {
    use std::fs;

    /// Scans mods given as directory, id and dependencies, and lists each id with its error.
    fn scanned(mods: &[(&str, &str, &str)]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (folder, id, dependencies) in mods {
            let dir = root.path().join(folder);
            let manifest = format!(
                r#"{{ "id": "{id}", "name": "M", "version": "1.2.0", "apiVersion": 1, "dependencies": {{ {dependencies} }} }}"#
            );
            fs::create_dir(&dir).unwrap();
            fs::write(dir.join("mod.json"), manifest).unwrap();
            fs::write(dir.join("main.ts"), "").unwrap();
        }
        let describe = |one: super::Found| match one.source {
            Ok(_) => one.id,
            Err(error) => format!("{}: {}", one.id, error.text.split(';').next().unwrap()),
        };
        let found = crate::mods::scan(&[root.path().to_owned()])
            .unwrap()
            .into_iter()
            .map(describe);
        found
            .map(|line| line.replace(root.path().to_str().unwrap(), ""))
            .collect()
    }

    #[test]
    fn dependencies_come_first_then_ids() {
        let mods = [
            ("1", "c", ""),
            ("2", "a", r#""c": "^1""#),
            ("3", "b", ""),
            ("4", "d", ""),
        ];
        assert_eq!(scanned(&mods), ["b", "c", "a", "d"]);
    }

    #[test]
    fn unmet_dependencies_are_explained() {
        let mods = [
            ("a", "a", r#""b": "*""#),
            ("b", "b", r#""c": "*""#),
            ("c", "c", r#""b": "*""#),
            ("d", "d", r#""gone": "1""#),
            ("e", "e", r#""f": "^2""#),
            ("f", "f", ""),
        ];
        let expected = [
            "a: dependencies: needs b *, which cannot be loaded",
            "b: dependencies: form a cycle, b -> c -> b",
            "c: dependencies: form a cycle, b -> c -> b",
            "d: dependencies: needs gone 1, which is missing",
            "e: dependencies: needs f ^2, but 1.2.0 is installed",
            "f",
        ];
        assert_eq!(scanned(&mods), expected);
    }

    #[test]
    fn of_two_mods_with_one_id_the_folder_of_that_name_wins() {
        let mods = [("Copy of x", "x", ""), ("x", "x", "")];
        assert_eq!(
            scanned(&mods),
            ["copy-of-x: the duplicate id \"x\" is taken by /x", "x"]
        );
    }
}
