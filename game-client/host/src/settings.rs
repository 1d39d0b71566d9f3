//! The player's settings, and what mods have heard of them.

use outrigger_proto::check::checked;
use outrigger_proto::{Refusal, v1};

use crate::error::Error;

/// The name of a player who has chosen none. Record their plays under it.
pub const UNNAMED_PLAYER: &str = "Player";

/// The player's name for mods. It is trimmed, as the names of recorded plays are.
pub fn player_name(settings: &v1::Settings) -> &str {
    match settings.player_name.trim() {
        "" => UNNAMED_PLAYER,
        name => name,
    }
}

pub struct Settings {
    pub chosen: v1::Settings,
    /// The sidecar adds each mod's own options, from its record.
    pub event: v1::SettingsChanged,
    pub is_unsaved: bool,
    pub is_untold: bool,
}

impl Settings {
    pub fn new(chosen: v1::Settings) -> Self {
        let event = v1::SettingsChanged {
            rate: chosen.rate,
            language: chosen.language.clone(),
            player_name: player_name(&chosen).to_owned(),
            ..Default::default()
        };
        Self {
            chosen,
            event,
            is_unsaved: false,
            is_untold: false,
        }
    }

    /// False if nothing differs.
    pub fn set(&mut self, chosen: v1::Settings) -> bool {
        let differs = chosen != self.chosen;
        self.amend_event(|event| {
            event.language.clone_from(&chosen.language);
            player_name(&chosen).clone_into(&mut event.player_name);
        });
        self.chosen = chosen;
        self.is_unsaved |= differs;
        differs
    }

    pub fn amend_event(&mut self, amend: impl FnOnce(&mut v1::SettingsChanged)) {
        let told = self.event.clone();
        amend(&mut self.event);
        self.is_untold |= self.event != told;
    }
}

/// The settings after an update. `kits` takes the fields that it knows out of the
/// update, and any that are left are refused.
pub fn updated(
    old: &v1::Settings,
    update: &v1::SettingsUpdate,
    kits: impl FnOnce(&mut v1::SettingsUpdate, &mut v1::Settings) -> Result<(), Error>,
) -> Result<v1::Settings, Error> {
    let (mut update, mut new) = (checked(update)?, old.clone());
    for (name, given, setting) in [
        ("language", &mut update.language, &mut new.language),
        ("theme", &mut update.theme, &mut new.theme),
        ("playerName", &mut update.player_name, &mut new.player_name),
    ] {
        if let Some(text) = given.take() {
            check_plain(name, &text)?;
            *setting = text;
        }
    }
    kits(&mut update, &mut new)?;
    if update != v1::SettingsUpdate::default() {
        let problem = "this game has only the settings language, theme and playerName";
        return Err(Refusal::new("", problem).into());
    }
    Ok(new)
}

/// A name reaches files, terminals and C strings.
pub fn check_plain(field: &str, text: &str) -> Result<(), Refusal> {
    match text.chars().find(|character| character.is_control()) {
        Some(control) => Err(Refusal::new(
            field,
            format!("must hold no control character, got {control:?}"),
        )),
        None => Ok(()),
    }
}
