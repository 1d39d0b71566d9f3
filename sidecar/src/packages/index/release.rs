//! One entry of an index.

use std::collections::BTreeMap;
use std::fmt;

use outrigger_proto::check::check_mod_id;
use outrigger_proto::limits::MODS;
use outrigger_proto::version::{Version, VersionRange, parse_version};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::mods::archive::MAX_ARCHIVE_BYTES;
use crate::mods::{Manifest, Signature, names};

/// One version of a mod. Ranges stay text, since an install reads few of an index's.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub id: String,
    #[serde(
        serialize_with = "serialize_version",
        deserialize_with = "deserialize_version"
    )]
    pub version: Version,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub author: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game: Option<GameRequirement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub permissions: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub dependencies: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub optional_dependencies: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub conflicts: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher_key: Option<String>,
    /// The archive's path, relative to the index. Like `size` and `sha256`, it is empty outside one.
    pub file: String,
    pub size: u64,
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameRequirement {
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// A manifest key that names other mods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Dependency,
    OptionalDependency,
    Conflict,
}

impl Release {
    pub fn from_manifest(manifest: &Manifest, signature: &Signature) -> Self {
        let format_ranges = |ranges: &BTreeMap<String, VersionRange>| {
            (ranges
                .iter()
                .map(|(id, range)| (id.clone(), range.to_string())))
            .collect()
        };
        Self {
            id: manifest.id.clone(),
            version: manifest.version.clone(),
            name: manifest.name.clone(),
            description: manifest.description.clone(),
            author: manifest.author.clone(),
            game: manifest.game_id.clone().map(|id| GameRequirement {
                id,
                version: manifest.game_range.as_ref().map(ToString::to_string),
            }),
            permissions: manifest.permissions.clone(),
            dependencies: format_ranges(&manifest.dependencies),
            optional_dependencies: format_ranges(&manifest.optional_dependencies),
            conflicts: format_ranges(&manifest.conflicts),
            publisher_key: signature.get_key().map(str::to_owned),
            file: String::new(),
            size: 0,
            sha256: String::new(),
        }
    }

    /// Yields each relation with the other mod's id and range.
    pub fn iter_relations(&self) -> impl Iterator<Item = (Relation, &str, &str)> {
        let groups = [
            (Relation::Dependency, &self.dependencies),
            (Relation::OptionalDependency, &self.optional_dependencies),
            (Relation::Conflict, &self.conflicts),
        ];
        groups.into_iter().flat_map(|(relation, ranges)| {
            (ranges.iter()).map(move |(id, range)| (relation, id.as_str(), range.as_str()))
        })
    }

    /// Returns the first key that the solver or the player relied on, and whose value differs.
    pub fn find_difference(&self, other: &Self) -> Option<&'static str> {
        let comparisons = [
            ("id", self.id == other.id),
            ("version", self.version == other.version),
            ("publisherKey", self.publisher_key == other.publisher_key),
            ("game", self.game == other.game),
            ("permissions", self.permissions == other.permissions),
            ("dependencies", self.dependencies == other.dependencies),
            (
                "optionalDependencies",
                self.optional_dependencies == other.optional_dependencies,
            ),
            ("conflicts", self.conflicts == other.conflicts),
        ];
        comparisons
            .into_iter()
            .find_map(|(key, is_equal)| (!is_equal).then_some(key))
    }

    /// Returns the violated limit, as a message that starts with its key.
    pub(super) fn find_violation(&self) -> Option<String> {
        let is_plain_name = |name: &str| !name.is_empty() && names::flaw(name).is_none();
        let is_hash = |text: &str| {
            text.len() == 64
                && text
                    .bytes()
                    .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
        };
        let fits = |text: &str, max_characters| text.chars().nth(max_characters).is_none();
        let is_id = |id: &str| check_mod_id(id).is_ok();
        let is_game =
            |game: &GameRequirement| is_id(&game.id) && game.version.iter().all(|it| fits(it, 128));
        // `names::flaw` rejects ".", "..", "\" and ":".
        if !(fits(&self.file, 256) && self.file.split('/').all(is_plain_name)) {
            return Some(format!(
                "file: must be a relative path that does not lead outside the index's directory, got {:?}",
                format!("{:.256}", self.file)
            ));
        }
        if self.size > MAX_ARCHIVE_BYTES {
            return Some(format!(
                "size: must be at most {MAX_ARCHIVE_BYTES}, got {}",
                self.size
            ));
        }
        let checks = [
            (is_id(&self.id), "id: must be a mod's id"),
            (
                is_hash(&self.sha256),
                "sha256: must be 64 lower-case hexadecimal digits",
            ),
            (
                self.publisher_key.as_deref().is_none_or(is_hash),
                "publisherKey: must be 64 lower-case hexadecimal digits",
            ),
            (fits(&self.name, 64), "name: must be at most 64 characters"),
            (
                fits(&self.description, 280),
                "description: must be at most 280 characters",
            ),
            (
                fits(&self.author, 128),
                "author: must be at most 128 characters",
            ),
            (
                self.game.as_ref().is_none_or(is_game),
                "game: must have a game's id, and a range of at most 128 characters",
            ),
            (
                self.permissions.len() <= 64 && self.permissions.iter().all(|it| fits(it, 64)),
                "permissions: must be at most 64 names of 64 characters",
            ),
            (
                self.iter_relations().count() <= 3 * MODS,
                "dependencies: too many mods are named",
            ),
            (
                self.iter_relations()
                    .all(|(_, id, range)| is_id(id) && fits(range, 128)),
                "dependencies: must be mods' ids, with ranges of at most 128 characters",
            ),
        ];
        checks
            .into_iter()
            .find_map(|(is_met, rule)| (!is_met).then(|| rule.to_owned()))
    }
}

/// Displays the id and the version.
impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.id, self.version)
    }
}

fn serialize_version<S: Serializer>(version: &Version, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(version)
}

fn deserialize_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Version, D::Error> {
    let text = String::deserialize(deserializer)?;
    let version = (text.len() <= 64).then(|| parse_version(&text)).flatten();
    version.ok_or_else(|| {
        D::Error::custom(format!(
            "version: must be like \"1.0.0\", got \"{text:.64}\""
        ))
    })
}
