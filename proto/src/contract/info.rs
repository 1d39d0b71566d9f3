//! The `game` option: who the game is, and what it chooses.

use std::collections::HashSet;

use prost_reflect::FileDescriptor;

use super::ContractError;
use super::own::list_kit_files;
use crate::Refusal;
use crate::check::{check_mod_id, checked, quote};
use crate::schema::option;
use crate::sdk::unknown_name;
use crate::v1::GameInfo;

/// The built-in kits.
pub const KITS: [&str; 2] = ["rhythm", "progression"];
/// The tabs of a game that names no contract, in the order of `GameTab`.
pub const DEFAULT_TABS: [&str; 3] = ["info", "leaderboard", "mods"];
/// The permission that every game has.
pub const STAGE_PERMISSION: &str = "stage";

/// The place of a file's options among its descriptor's fields.
pub(super) const OPTIONS_PATH: &[i32] = &[8];
const GAME_PATH: &[i32] = &[8, 50603];

impl GameInfo {
    pub(super) fn has_kit(&self, kit: &str) -> bool {
        self.kits.iter().any(|chosen| chosen == kit)
    }

    pub(super) fn permission_ids(&self) -> impl Iterator<Item = &str> + Clone {
        let own = self.permissions.iter().map(|it| it.id.as_str());
        [STAGE_PERMISSION].into_iter().chain(own)
    }

    /// The game as a message names it.
    pub fn title(&self) -> String {
        match self.id.as_str() {
            "" => "this game".to_owned(),
            id => format!("{id} {}", self.version).trim_end().to_owned(),
        }
    }
}

pub(super) fn default() -> GameInfo {
    GameInfo {
        tabs: DEFAULT_TABS.map(String::from).into(),
        kits: KITS.map(String::from).into(),
        ..GameInfo::default()
    }
}

pub(super) fn read(file: &FileDescriptor) -> Result<GameInfo, ContractError> {
    option(file.parent_pool(), Some(&file.options()), "game").ok_or_else(|| {
        let remedy = r#"add option (outrigger.v1.game) = { id: "my-game", version: "1.0.0" };"#;
        ContractError::at(file, OPTIONS_PATH, format!("names no game; {remedy}"))
    })
}

/// A game with no file may also have no id and no version.
pub(super) fn check(info: &GameInfo, file: Option<&FileDescriptor>) -> Result<(), ContractError> {
    check_fields(info, file).map_err(|refusal| {
        let problem = format!("the game's {refusal}");
        match file {
            Some(file) => ContractError::at(file, GAME_PATH, problem),
            None => ContractError(problem),
        }
    })
}

fn check_fields(info: &GameInfo, file: Option<&FileDescriptor>) -> Result<(), Refusal> {
    let must_be_named = file.is_some();
    checked(info)?;
    if must_be_named || !info.id.is_empty() {
        check_mod_id(&info.id)?;
    }
    if (must_be_named || !info.version.is_empty())
        && crate::version::parse_version(&info.version).is_none()
    {
        let problem = format!("must be like \"1.2.0\", got {}", quote(&info.version));
        return Err(Refusal::new("version", problem));
    }
    let kit_files = file.map(list_kit_files).unwrap_or_default();
    let known = (KITS.into_iter()).chain(kit_files.iter().map(FileDescriptor::package_name));
    if let Some(kit) = info
        .kits
        .iter()
        .find(|kit| !known.clone().any(|it| it == *kit))
    {
        return Err(Refusal::new("kits", unknown_name("kit", kit, known)));
    }
    check_unique("tabs", info.tabs.iter().map(String::as_str))?;
    check_unique("permissions", info.permission_ids())
}

fn check_unique<'a>(path: &str, mut ids: impl Iterator<Item = &'a str>) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    match ids.find(|id| !seen.insert(*id)) {
        Some(id) => Err(Refusal::new(
            path,
            format!("{id:?} is there already; remove it"),
        )),
        None => Ok(()),
    }
}
