//! `index.json`, which lists the archives in its directory. It is untrusted input.

mod release;

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, bail};
use outrigger_proto::v1::{PackageInfo, SearchRequest, SearchResponse};
use serde::{Deserialize, Serialize};

pub use self::release::{Relation, Release};
use super::policy::Policy;
use crate::mods::signature::copy_and_hash;
use crate::mods::{self, Found, Signature, archive};

pub const INDEX_FILE: &str = "index.json";
pub const MAX_INDEX_BYTES: u64 = 32 << 20;
const FORMAT_VERSION: u32 = 1;
const MAX_VERSIONS_PER_MOD: usize = 1000;

/// Later releases may add keys without a new `version`, so unknown keys are ignored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    version: u32,
    /// Sorted by id, and then by version.
    mods: Vec<Release>,
}

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("it exceeds the limit of {} MiB", MAX_INDEX_BYTES >> 20)]
    TooLarge,
    #[error("it is not UTF-8 text")]
    NotText,
    #[error("{0:.300}")]
    Json(String),
    #[error(
        "it has format version {0}, and this release reads version {FORMAT_VERSION}; update Outrigger or the game"
    )]
    UnsupportedVersion(u32),
    #[error("mods[{0}].{1}")]
    InvalidEntry(usize, String),
    #[error("{0} is in both {1} and {2}; remove one, or give it another version")]
    DuplicateVersion(String, String, String),
    #[error("{0} has more than {MAX_VERSIONS_PER_MOD} versions")]
    TooManyVersions(String),
}

impl Index {
    pub fn parse(bytes: &[u8]) -> Result<Self, IndexError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let (text, _, false) = encoding_rs::UTF_8.decode(bytes) else {
            return Err(IndexError::NotText);
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(index) if index.version == FORMAT_VERSION => Self::new(index.mods),
            Ok(index) => Err(IndexError::UnsupportedVersion(index.version)),
            Err(error) => Err(match serde_json::from_str(&text) {
                Ok(Header { version }) if version != FORMAT_VERSION => {
                    IndexError::UnsupportedVersion(version)
                }
                _ => IndexError::Json(error.to_string()),
            }),
        }
    }

    /// Lists the archives directly in `directory`, each of which must be installable.
    pub fn from_directory(
        directory: &Path,
        mut on_progress: impl FnMut(usize, usize),
    ) -> anyhow::Result<Self> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            paths.extend(Some(entry.path()).filter(|path| !is_hidden && archive::is_archive(path)));
        }
        paths.sort();
        let mut releases = Vec::new();
        for path in &paths {
            on_progress(releases.len(), paths.len());
            releases.push(describe_archive(path).with_context(|| path.display().to_string())?);
        }
        Ok(Self::new(releases)?)
    }

    pub(super) fn new(mut mods: Vec<Release>) -> Result<Self, IndexError> {
        for (position, release) in mods.iter().enumerate() {
            if let Some(violation) = release.find_violation() {
                return Err(IndexError::InvalidEntry(position, violation));
            }
        }
        mods.sort_by(|a, b| a.id.cmp(&b.id).then_with(|| a.version.cmp(&b.version)));
        let index = Self {
            version: FORMAT_VERSION,
            mods,
        };
        for releases in index.iter_mods() {
            if releases.len() > MAX_VERSIONS_PER_MOD {
                return Err(IndexError::TooManyVersions(releases[0].id.clone()));
            }
            if let Some([a, b]) = releases
                .windows(2)
                .find(|pair| pair[0].version == pair[1].version)
            {
                return Err(IndexError::DuplicateVersion(
                    a.to_string(),
                    a.file.clone(),
                    b.file.clone(),
                ));
            }
        }
        Ok(index)
    }

    /// Writes one entry on each line.
    pub fn to_json(&self) -> Result<String, IndexError> {
        let format_entry = |it| serde_json::to_string(it).expect("its keys are strings");
        let entries = Vec::from_iter(self.mods.iter().map(format_entry)).join(",\n");
        let json = format!(
            "{{\"version\":{},\"mods\":[\n{entries}\n]}}\n",
            self.version
        );
        (json.len() as u64 <= MAX_INDEX_BYTES)
            .then_some(json)
            .ok_or(IndexError::TooLarge)
    }

    /// Yields each mod's versions, the oldest first.
    pub fn iter_mods(&self) -> impl Iterator<Item = &[Release]> {
        self.mods.chunk_by(|a, b| a.id == b.id)
    }

    /// Returns one mod's versions, the oldest first.
    pub fn get_releases(&self, id: &str) -> &[Release] {
        let start = self.mods.partition_point(|it| it.id.as_str() < id);
        let end = self.mods.partition_point(|it| it.id.as_str() <= id);
        &self.mods[start..end]
    }

    /// Leaves out the versions that the game would not run.
    pub fn search(
        &self,
        request: &SearchRequest,
        installed: &[Found],
        policy: &Policy,
    ) -> SearchResponse {
        let text = request.text.to_lowercase();
        let has_words =
            |haystack: &str| text.split_whitespace().all(|word| haystack.contains(word));
        let mut matches = Vec::from_iter(self.iter_mods().filter_map(|releases| {
            let usable = releases
                .iter()
                .filter(|it| policy.check_for_game(it).is_ok());
            let release = usable.max_by_key(|it| !it.version.is_prerelease())?;
            let title = format!("{} {}", release.id, release.name).to_lowercase();
            let all = format!("{title} {} {}", release.author, release.description).to_lowercase();
            has_words(&all).then(|| ((release.id != text.trim(), !has_words(&title)), release))
        }));
        matches.sort_by_key(|(rank, _)| *rank);
        let page = matches
            .iter()
            .skip(request.offset as usize)
            .take(request.limit as usize);
        SearchResponse {
            packages: page
                .map(|(_, release)| to_info(release, installed))
                .collect(),
            total_count: matches.len() as u32,
        }
    }
}

fn describe_archive(path: &Path) -> anyhow::Result<Release> {
    let unpacked = archive::unpack_to_temporary(path)?;
    let source = mods::read(unpacked.path().to_owned()).source?;
    let signature = Signature::verify(&source.dir);
    if let Signature::Invalid(reason) = &signature {
        bail!("its signature is invalid: {reason}");
    }
    let (file, name) = (
        archive::open(path)?,
        path.file_name().and_then(|it| it.to_str()),
    );
    Ok(Release {
        file: name.context("its name is not UTF-8; rename it")?.to_owned(),
        size: file.metadata()?.len(),
        sha256: copy_and_hash(&file, io::sink())?,
        ..Release::from_manifest(&source.manifest, &signature)
    })
}

fn to_info(release: &Release, installed: &[Found]) -> PackageInfo {
    let found = installed.iter().find(|found| found.id == release.id);
    let source = found.and_then(|found| found.source.as_ref().ok());
    PackageInfo {
        id: release.id.clone(),
        name: release.name.clone(),
        version: release.version.to_string(),
        description: release.description.clone(),
        author: release.author.clone(),
        permissions: release.permissions.clone(),
        dependencies: release.dependencies.clone(),
        publisher_key: release.publisher_key.clone().unwrap_or_default(),
        size_bytes: release.size as u32,
        installed_version: source.map_or_default(|it| it.manifest.version.to_string()),
    }
}
