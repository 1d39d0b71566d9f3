//! Compares two versions of a contract, and finds the version number that their changes require.

mod entries;
mod messages;
mod values;

use std::collections::HashSet;

use outrigger_proto::Contract;
use outrigger_proto::version::{Version, parse_version};
use serde::Serialize;

use self::entries::compare_entries;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub old_version: String,
    pub new_version: String,
    /// The lowest version that the breaking changes allow. The old one if there is none.
    pub required_version: String,
    /// As `required_version`, and also high enough for a mod to require an addition.
    pub suggested_version: String,
    pub is_version_sufficient: bool,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    pub impact: Impact,
    /// Such as `call camera.shake` or `arena.Shake.strength`.
    pub subject: String,
    pub description: String,
    /// For a change in a type, the first entry that uses it in the affected direction.
    pub entry: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Impact {
    BreaksMods,
    /// Protobuf that was encoded under the old contract decodes differently.
    BreaksStoredData,
    Compatible,
}

#[derive(Default)]
struct Changes {
    list: Vec<Change>,
    /// A type that travels in both directions is compared twice.
    seen: HashSet<(String, String)>,
    /// The entry whose types are being compared.
    entry: Option<String>,
}

impl Changes {
    fn add(&mut self, impact: Impact, subject: &str, description: impl Into<String>) {
        let (subject, description) = (subject.to_owned(), description.into());
        if self.seen.insert((subject.clone(), description.clone())) {
            let entry = self.entry.clone();
            self.list.push(Change {
                impact,
                subject,
                description,
                entry,
            });
        }
    }
}

pub fn compare_contracts(old: &Contract, new: &Contract) -> Diff {
    let parse = |it: &Contract| {
        parse_version(&it.info().version).expect("a contract file has a valid version")
    };
    let (old_version, new_version) = (parse(old), parse(new));
    let mut changes = Changes::default();
    compare_game_options(old, new, &mut changes);
    compare_entries(old, new, &mut changes);

    let mut changes = changes.list;
    // A field that breaks mods in one direction is not also listed as compatible in the other.
    let breaking = changes.iter().filter(|it| it.impact == Impact::BreaksMods);
    let breaking: HashSet<_> = breaking.map(|it| it.subject.clone()).collect();
    changes.retain(|it| it.impact != Impact::Compatible || !breaking.contains(&it.subject));
    changes.sort_by_key(|it| it.impact);

    let is_breaking = changes.iter().any(|it| it.impact != Impact::Compatible);
    let [next_incompatible, next_compatible] = list_next_versions(&old_version);
    let (required, suggested) = match (is_breaking, changes.is_empty()) {
        (true, _) => (&next_incompatible, &next_incompatible),
        (false, false) => (&old_version, &next_compatible),
        (false, true) => (&old_version, &old_version),
    };
    // A pre-release such as 2.0.0-beta is already outside `^1`.
    let new_release = Version::from((
        new_version.major(),
        new_version.minor(),
        new_version.patch(),
    ));
    Diff {
        old_version: old_version.to_string(),
        new_version: new_version.to_string(),
        required_version: required.to_string(),
        suggested_version: suggested.to_string(),
        is_version_sufficient: *required
            <= if is_breaking {
                new_release
            } else {
                new_version
            },
        changes,
    }
}

/// The first version outside the range `^version`, and the next one that signals an addition.
fn list_next_versions(version: &Version) -> [Version; 2] {
    let (major, minor, patch) = (version.major(), version.minor(), version.patch());
    let next = match (major, minor) {
        (0, 0) => [(0, 0, patch + 1); 2],
        (0, _) => [(0, minor + 1, 0), (0, minor, patch + 1)],
        _ => [(major + 1, 0, 0), (major, minor + 1, 0)],
    };
    next.map(Version::from)
}

fn compare_game_options(old: &Contract, new: &Contract, changes: &mut Changes) {
    let (old_info, new_info) = (old.info(), new.info());
    if old_info.id != new_info.id {
        let ids = format!("from {:?} to {:?}", old_info.id, new_info.id);
        changes.add(
            Impact::BreaksMods,
            "game id",
            format!("changed {ids}, and manifests name it"),
        );
        let description = format!("changed {ids}, so saves are refused and the store moves");
        changes.add(Impact::BreaksStoredData, "game id", description);
    }
    let permissions = [old, new].map(|it| it.permissions().map(str::to_owned).collect());
    let lists: [(_, [Vec<String>; 2], _); 3] = [
        (
            "tab",
            [old_info, new_info].map(|it| it.tabs.clone()),
            "extends",
        ),
        (
            "kit",
            [old_info, new_info].map(|it| it.kits.clone()),
            "uses",
        ),
        ("permission", permissions, "asks for"),
    ];
    for (kind, [old, new], verb) in lists {
        for id in old.iter().filter(|id| !new.contains(id)) {
            let description = format!("was removed, so a mod that {verb} it does not load");
            changes.add(Impact::BreaksMods, &format!("{kind} {id}"), description);
        }
        for id in new.iter().filter(|id| !old.contains(id)) {
            changes.add(Impact::Compatible, &format!("{kind} {id}"), "was added");
        }
    }
}
