//! Which versions of a mod may be installed: the game, the publisher and the installed version decide.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use outrigger_proto::Contract;
use outrigger_proto::version::{Version, VersionRange, parse_version};

use super::index::Release;
use crate::mods::signature::read_publisher_key;
use crate::mods::{Found, Signature, installed};

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// `None` if nothing names the game.
    pub game: Option<Game>,
    /// The game's, by mod id. For any other mod, the key of the installed version is pinned.
    pub pinned_keys: BTreeMap<String, String>,
    /// Empty to accept any publisher.
    pub trusted_keys: Vec<String>,
    /// Allows a downgrade, and the replacement of edited files.
    pub force: bool,
}

#[derive(Clone, Debug)]
pub struct Game {
    /// Empty for a game with no contract.
    pub id: String,
    pub version: Option<Version>,
}

/// Each message follows a mod's id and version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("is for the game {0:?}")]
    OtherGame(String),
    #[error("needs version {range} of the game, which is at {version}")]
    GameVersion { range: String, version: Version },
    #[error("is not signed with a key that the game trusts")]
    UntrustedKey,
    #[error("is unsigned, but an earlier version was signed with the key {0}")]
    Unsigned(String),
    #[error(
        "is signed with the key {key}, but an earlier version was signed with the key {pinned_key}"
    )]
    OtherKey { key: String, pinned_key: String },
    #[error("has an invalid signature: {0}")]
    InvalidSignature(String),
    #[error("is a downgrade from the installed version {0}")]
    Downgrade(Version),
    #[error("cannot be installed: {0}")]
    Edited(String),
    #[error("has an invalid relation: {0}")]
    InvalidRelation(String),
}

/// A mod on disk. What takes long to find out is read on first use.
#[derive(Debug)]
pub struct InstalledMod {
    found: Found,
    /// `None` if its manifest or its files are unusable.
    pub release: Option<Release>,
    /// Whether it is in the mods directory that is installed into.
    is_replaced_by_install: bool,
    publisher_key: OnceCell<Option<String>>,
    removal: OnceCell<Result<(), Rejection>>,
}

/// By id.
pub type InstalledMods = BTreeMap<String, InstalledMod>;

impl From<&Contract> for Game {
    fn from(contract: &Contract) -> Self {
        Self {
            id: contract.info().id.clone(),
            version: parse_version(&contract.info().version),
        }
    }
}

impl Rejection {
    pub fn needs_force(&self) -> bool {
        matches!(self, Self::Downgrade(_) | Self::Edited(_))
    }
}

impl InstalledMod {
    pub fn index_by_id(installed: &[Found], mods_directory: &Path) -> InstalledMods {
        let create_entry = |found: &Found| {
            let source = found.source.as_ref().ok();
            let installed_mod = Self {
                found: found.clone(),
                release: source
                    .map(|it| Release::from_manifest(&it.manifest, &Signature::Unverified)),
                is_replaced_by_install: found.dir.parent() == Some(mods_directory),
                publisher_key: OnceCell::new(),
                removal: OnceCell::new(),
            };
            (found.id.clone(), installed_mod)
        };
        installed.iter().map(create_entry).collect()
    }

    fn get_publisher_key(&self) -> Option<&String> {
        let directory = self
            .found
            .source
            .as_ref()
            .map_or(&self.found.dir, |it| &it.dir);
        self.publisher_key
            .get_or_init(|| read_publisher_key(directory))
            .as_ref()
    }

    fn check_removable(&self) -> Result<(), Rejection> {
        let check = || {
            installed::check_removable(&self.found, !self.is_replaced_by_install)
                .map_err(|error| Rejection::Edited(error.to_string()))
        };
        self.removal.get_or_init(check).clone()
    }
}

impl Policy {
    /// Checks that the game runs `release`, whatever is installed.
    pub(super) fn check_for_game(&self, release: &Release) -> Result<(), Rejection> {
        if let (Some(game), Some(required)) = (&self.game, &release.game) {
            if game.id != required.id {
                return Err(Rejection::OtherGame(required.id.clone()));
            }
            if let (Some(version), Some(range)) = (&game.version, &required.version)
                && !range
                    .parse()
                    .is_ok_and(|it: VersionRange| it.matches_game(version))
            {
                let (range, version) = (range.clone(), version.clone());
                return Err(Rejection::GameVersion { range, version });
            }
        }
        let is_trusted =
            (release.publisher_key.as_ref()).is_some_and(|key| self.trusted_keys.contains(key));
        match is_trusted || self.trusted_keys.is_empty() {
            true => Ok(()),
            false => Err(Rejection::UntrustedKey),
        }
    }

    pub(super) fn check_release(
        &self,
        release: &Release,
        installed: &InstalledMods,
    ) -> Result<(), Rejection> {
        self.check_for_game(release)?;
        let installed = installed.get(&release.id);
        let pinned_key = self.pinned_keys.get(&release.id);
        match (
            pinned_key.or_else(|| installed?.get_publisher_key()),
            &release.publisher_key,
        ) {
            (Some(pinned_key), None) => return Err(Rejection::Unsigned(pinned_key.clone())),
            (Some(pinned_key), Some(key)) if key != pinned_key => {
                let (key, pinned_key) = (key.clone(), pinned_key.clone());
                return Err(Rejection::OtherKey { key, pinned_key });
            }
            _ => {}
        }
        let Some(installed) = installed.filter(|_| !self.force) else {
            return Ok(());
        };
        match installed.release.as_ref().map(|it| &it.version) {
            Some(version) if release.version < *version => {
                Err(Rejection::Downgrade(version.clone()))
            }
            _ => installed.check_removable(),
        }
    }
}
