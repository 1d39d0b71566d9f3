//! `mod.json`.

mod relations;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use outrigger_proto::Contract;
use outrigger_proto::check::Caller;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::ModKind;
use outrigger_proto::version::{Version, VersionRange, parse_version};

use self::relations::{parse_ids, parse_ranges};
use self::values::{choice, mod_id, parse_content_globs, parse_game, text, translated};
use super::LoadError;

pub const MANIFEST_FILE: &str = "mod.json";
const API_VERSION: f64 = 1.0;
pub(super) const MAX_BYTES: u64 = 64 << 10;
const REQUIRED_KEYS: [&str; 4] = ["id", "name", "version", "apiVersion"];
const OPTIONAL_KEYS: [&str; 15] = [
    "game",
    "main",
    "content",
    "patches",
    "kind",
    "permissions",
    "dependencies",
    "optionalDependencies",
    "conflicts",
    "loadAfter",
    "description",
    "author",
    "license",
    "homepage",
    "$schema",
];
const KINDS: [(&str, ModKind); 3] = [
    ("mod", ModKind::Mod),
    ("skin", ModKind::Skin),
    ("map-script", ModKind::MapScript),
];

/// A manifest that has passed every check.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub id: String,
    pub name: String,
    pub version: Version,
    pub description: String,
    /// The name by language, when it is given in several. `name` is the first.
    pub names: BTreeMap<String, String>,
    pub descriptions: BTreeMap<String, String>,
    pub author: String,
    pub license: String,
    pub homepage: String,
    /// The entry file, if the manifest names one.
    pub main: Option<String>,
    /// From `content`, and then from `patches`.
    pub content: Vec<ContentGlobs>,
    pub kind: ModKind,
    pub permissions: Vec<String>,
    pub dependencies: BTreeMap<String, VersionRange>,
    pub optional_dependencies: BTreeMap<String, VersionRange>,
    pub conflicts: BTreeMap<String, VersionRange>,
    pub load_after: BTreeSet<String>,
    /// The id of the game that it is for, if it names one.
    pub game_id: Option<String>,
    /// The versions of that game, if it names any.
    pub game_range: Option<VersionRange>,
    /// As it was typed, so that a game's objection can name its line.
    text: String,
}

/// The files that hold the entries or the patches of one kind of content.
#[derive(Clone, Debug, PartialEq)]
pub struct ContentGlobs {
    /// The declaration, such as "items.register".
    pub name: String,
    pub globs: Vec<String>,
    pub is_patches: bool,
}

impl ContentGlobs {
    /// Returns the manifest's key that lists them.
    pub fn get_section(&self) -> &'static str {
        if self.is_patches {
            "patches"
        } else {
            "content"
        }
    }
}

pub fn read(dir: &Path) -> Result<Manifest, LoadError> {
    let text = read_text(&dir.join(MANIFEST_FILE)).map_err(|error| {
        let text = match error.kind() {
            io::ErrorKind::NotFound => {
                format!("is missing; each mod's folder needs one{}", near_miss(dir))
            }
            io::ErrorKind::InvalidData => "is not UTF-8 text; save it as UTF-8".to_owned(),
            _ => format!("cannot be read: {error}"),
        };
        LoadError::new(MANIFEST_FILE, text)
    })?;
    Manifest::parse(&text, None)
}

fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return Err(io::Error::other(format!(
            "it must be a file of at most {MAX_BYTES} bytes"
        )));
    }
    io::read_to_string(File::open(path)?.take(MAX_BYTES))
}

/// A manifest in another letter case, or one folder too deep as unpacking often leaves it.
fn near_miss(dir: &Path) -> String {
    let mut files = walkdir::WalkDir::new(dir)
        .max_depth(2)
        .into_iter()
        .flatten()
        .take(256);
    files
        .find(|file| file.file_name().eq_ignore_ascii_case(MANIFEST_FILE))
        .map(|file| format!(" (move or rename {})", file.path().display()))
        .unwrap_or_default()
}

impl Manifest {
    /// The same manifest, if the game has its id, version and permissions.
    pub(super) fn in_game(&self, game: &Contract) -> Result<Self, LoadError> {
        Self::parse(&self.text, Some(game))
    }

    /// Takes JSON as editors save it: with a BOM, comments or a trailing comma.
    pub fn parse(text: &str, game: Option<&Contract>) -> Result<Self, LoadError> {
        let text = text.trim_start_matches('\u{feff}');
        let at = |offset, message| LoadError::at_offset(MANIFEST_FILE, text, offset, message);
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .map_err(|error| {
                at(
                    error.range().start,
                    format!("{}; fix the JSON there", error.kind()),
                )
            })?;
        let Some(Value::Object(object)) = parsed.value else {
            return Err(at(
                0,
                format!("must be an object with {}", REQUIRED_KEYS.join(", ")),
            ));
        };

        let mut manifest = Self::blank(text);
        let mut seen = Vec::new();
        // One for another API or game may have other keys and permissions, but that is the cause to
        // name. The relations are compared with the id.
        let mut properties: Vec<&ObjectProp> = object.properties.iter().collect();
        properties.sort_by_key(|property| {
            ["apiVersion", "game", "id"].map(|key| property.name.as_str() != key)
        });
        for property in properties {
            let key = property.name.as_str();
            let known = REQUIRED_KEYS.into_iter().chain(OPTIONAL_KEYS);
            if !known.clone().any(|known| known == key) {
                return Err(at(property.start(), unknown_name("key", key, known)));
            }
            if seen.contains(&key) {
                return Err(at(
                    property.start(),
                    format!("{key}: is given twice; remove one"),
                ));
            }
            seen.push(key);
            manifest
                .set(key, &property.value, game)
                .and_then(|()| manifest.check_relations())
                .map_err(|problem| {
                    let got = format!("{:.72}", property.value.text(text));
                    at(
                        property.value.start(),
                        format!("{key}: {}", problem.replace("{got}", &got)),
                    )
                })?;
        }
        match REQUIRED_KEYS.iter().find(|key| !seen.contains(key)) {
            Some(key) => Err(at(object.start(), format!("{key}: is required; add it"))),
            None => Ok(manifest),
        }
    }

    fn blank(text: &str) -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            version: Version::from((0u64, 0, 0)),
            description: String::new(),
            names: BTreeMap::new(),
            descriptions: BTreeMap::new(),
            author: String::new(),
            license: String::new(),
            homepage: String::new(),
            main: None,
            content: Vec::new(),
            kind: ModKind::Mod,
            permissions: Vec::new(),
            dependencies: BTreeMap::new(),
            optional_dependencies: BTreeMap::new(),
            conflicts: BTreeMap::new(),
            load_after: BTreeSet::new(),
            game_id: None,
            game_range: None,
            text: text.to_owned(),
        }
    }

    /// In an error, `{got}` stands for the value as it was typed.
    fn set(&mut self, key: &str, value: &Value, game: Option<&Contract>) -> Result<(), String> {
        match key {
            "game" => {
                let (id, range) = parse_game(value, game)?;
                (self.game_id, self.game_range) = (Some(id), range);
            }
            "id" => self.id = mod_id(text(value, 1, 64)?)?,
            "name" => (self.name, self.names) = translated(value, 1, 64)?,
            "description" => (self.description, self.descriptions) = translated(value, 0, 280)?,
            "author" => self.author = text(value, 0, 128)?.to_owned(),
            "license" => self.license = text(value, 0, 64)?.to_owned(),
            "homepage" => self.homepage = text(value, 0, 256)?.to_owned(),
            "main" => self.main = Some(text(value, 1, 256)?.replace('\\', "/")),
            "content" | "patches" => {
                self.content
                    .extend(parse_content_globs(value, key == "patches")?);
                self.content.sort_by_key(|globs| globs.is_patches);
            }
            "version" => {
                let version = text(value, 1, 64)
                    .ok()
                    .and_then(|text| parse_version(text.trim()));
                self.version = version.ok_or("must be like \"1.0.0\", got {got}")?;
            }
            "apiVersion" => {
                let number = value
                    .as_number_lit()
                    .and_then(|number| number.value.parse().ok());
                if number != Some(API_VERSION) {
                    return Err(format!(
                        "must be the number {API_VERSION}, got {{got}}; change it, or update Outrigger to run a newer mod"
                    ));
                }
            }
            "kind" => self.kind = KINDS[choice("kind", value, &KINDS.map(|(name, _)| name))?].1,
            "permissions" => {
                let list = value
                    .as_array()
                    .ok_or("must be a list such as [\"stage\"], got {got}")?;
                for item in &list.elements {
                    let known = game.map(|game| Vec::from_iter(game.permissions()));
                    self.permissions.push(match known {
                        Some(known) => known[choice("permission", item, &known)?].to_owned(),
                        None => text(item, 1, 64)?.trim().to_owned(),
                    });
                }
                self.permissions.sort();
                self.permissions.dedup();
            }
            "dependencies" => self.dependencies = parse_ranges(value)?,
            "optionalDependencies" => self.optional_dependencies = parse_ranges(value)?,
            "conflicts" => self.conflicts = parse_ranges(value)?,
            "loadAfter" => self.load_after = parse_ids(value)?,
            _ => {}
        }
        Ok(())
    }

    pub fn has_content(&self) -> bool {
        !self.content.is_empty()
    }

    pub fn caller(&self) -> Caller {
        Caller {
            mod_id: self.id.clone(),
            kind: self.kind,
            permissions: self.permissions.clone(),
            contract: Default::default(),
            checks: crate::kits::get_checks(),
        }
    }
}
