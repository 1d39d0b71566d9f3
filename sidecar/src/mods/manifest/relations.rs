//! The keys of `mod.json` that name other mods. In an error, `{got}` stands for the typed value.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::ast::Value;
use outrigger_proto::limits::RELATIONS_PER_MOD;
use outrigger_proto::v1::{ModRelation, RelationKind};
use outrigger_proto::version::{Version, VersionRange};

use super::Manifest;
use super::values::{mod_id, text};

/// Of one mod's ids and ranges. The relations of all mods must fit in one `ModList`.
const MAX_BYTES: usize = 8 << 10;

impl Manifest {
    /// Whether `mod_id` is in `dependencies` or `optionalDependencies`.
    pub fn depends_on(&self, mod_id: &str) -> bool {
        self.dependencies.contains_key(mod_id) || self.optional_dependencies.contains_key(mod_id)
    }

    /// `get_version` returns the version of an installed mod.
    pub fn list_relations<'a>(
        &self,
        get_version: impl Fn(&str) -> Option<&'a Version>,
    ) -> Vec<ModRelation> {
        let to_relation = |(kind, id, range): (RelationKind, &String, Option<&VersionRange>)| {
            let is_in_range = |version| range.is_none_or(|range| range.matches(version));
            ModRelation {
                kind: kind.into(),
                mod_id: id.clone(),
                range: range.map_or_default(ToString::to_string),
                is_in_range: get_version(id).is_some_and(is_in_range),
            }
        };
        self.iter_relations().map(to_relation).collect()
    }

    /// Checks the relations that have been parsed so far.
    pub(super) fn check_relations(&self) -> Result<(), String> {
        if self.iter_relations().any(|(_, id, _)| *id == self.id) {
            return Err(format!("names {:?}, which is this mod; remove it", self.id));
        }
        let byte_count: usize = (self.iter_relations())
            .map(|(_, id, range)| id.len() + range.map_or(0, |it| it.to_string().len()))
            .sum();
        match self.iter_relations().count() > RELATIONS_PER_MOD || byte_count > MAX_BYTES {
            true => Err(format!(
                "dependencies, optionalDependencies, conflicts and loadAfter may have at most {RELATIONS_PER_MOD} ids together, in {MAX_BYTES} bytes with their ranges"
            )),
            false => Ok(()),
        }
    }

    fn iter_relations(
        &self,
    ) -> impl Iterator<Item = (RelationKind, &String, Option<&VersionRange>)> {
        let with_ranges = [
            (RelationKind::Dependency, &self.dependencies),
            (
                RelationKind::OptionalDependency,
                &self.optional_dependencies,
            ),
            (RelationKind::Conflict, &self.conflicts),
        ];
        let load_after = self.load_after.iter();
        (with_ranges.into_iter())
            .flat_map(|(kind, ranges)| ranges.iter().map(move |(id, it)| (kind, id, Some(it))))
            .chain(load_after.map(|id| (RelationKind::LoadAfter, id, None)))
    }
}

pub(super) fn parse_ranges(value: &Value) -> Result<BTreeMap<String, VersionRange>, String> {
    let shape = "must be an object such as { \"other-mod\": \"^1.0.0\" }, got {got}";
    let mut ranges = BTreeMap::new();
    for property in &value.as_object().ok_or(shape)?.properties {
        let id = parse_id(property.name.as_str())?;
        let range = text(&property.value, 1, 128).map_err(|_| shape)?;
        let range = range.parse().map_err(|error| format!("{id}: {error}"))?;
        if ranges.insert(id.clone(), range).is_some() {
            return Err(format!("{id}: is given twice; remove one"));
        }
    }
    Ok(ranges)
}

pub(super) fn parse_ids(value: &Value) -> Result<BTreeSet<String>, String> {
    let shape = "must be a list such as [\"other-mod\"], got {got}";
    let elements = value.as_array().ok_or(shape)?.elements.iter();
    (elements.map(|element| parse_id(text(element, 1, 128).map_err(|_| shape)?))).collect()
}

/// Ids are in lower case, so another case can only mean the same mod.
fn parse_id(text: &str) -> Result<String, String> {
    mod_id(&text.trim().to_lowercase()).map_err(|rule| format!("each id {rule}"))
}
