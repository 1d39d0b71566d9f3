//! Removes a chart, a play, a profile or a mod's data, once the player has confirmed it.

use std::fmt;
use std::str::FromStr;

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::format_accuracy;
use outrigger_host::v1::RemoveModDataRequest;
use outrigger_host::{Error, LibraryError, Playback};
use serde::Deserialize;

use super::View;
use super::charts::joined;
use crate::screen::dialog::render_confirmation;
use crate::screen::icons::{self, icon};
use crate::screen::panels::player_name;
use crate::screen::{Done, Screen};

/// What is to go. An address or a form gives it as `chart/1`, `play/1`, `mod/ID/NAME`,
/// `profile/NAME` or `copies/all`.
pub enum Target<'a> {
    Chart(u64),
    Play(u64),
    /// Mods that have had the same id differ by name.
    ModData {
        mod_id: &'a str,
        name: &'a str,
    },
    Profile(&'a str),
    /// The directories in which repairs and restores have left old files.
    Copies,
}

impl View<'_> {
    /// Opens the confirmation.
    pub(super) fn remove_button(&self, target: &Target) -> Markup {
        html! {
            button.quiet.aside.remove name="remove" data-param="remove" value=(target) aria-haspopup="dialog" {
                (icon(icons::BIN)) (self.text.get(&format!("remove.{}", target.kind())))
            }
        }
    }

    /// The confirmation that the address asks for, if its target is there to be named.
    pub(super) fn confirmation(&self) -> Option<Markup> {
        let (text, state) = (self.text, &self.snapshot.state);
        let target = Target::read(&self.address.remove)?;
        let copies = &state.store.as_ref()?.copies;
        let subject = match target {
            Target::Copies => (!copies.is_empty()).then(|| copies.join(", "))?,
            Target::Profile(name) => state
                .profiles
                .iter()
                .find(|it| it.name == name)?
                .name
                .clone(),
            Target::Chart(id) => {
                let chart = state
                    .selected
                    .as_ref()
                    .filter(|chart| chart.chart_id == id)?;
                let plays = self.snapshot.leaderboard.as_ref().map(|ranking| {
                    text.count("ranking.plays", ranking.total + ranking.unavailable_replays)
                });
                joined(&[
                    self.title_of(chart),
                    &chart.difficulty,
                    &plays.unwrap_or_default(),
                ])
            }
            Target::Play(id) => {
                let (_, play) = self.listed_play(id)?;
                let name = player_name(text, play.player_name.as_deref());
                joined(&[name, &format_accuracy(play.accuracy), &self.origin(&play)])
            }
            Target::ModData { mod_id, name } => {
                let installed = state.mods.iter().filter_map(|status| status.info.as_ref());
                let left = state
                    .left_data
                    .iter()
                    .map(|left| (&left.mod_id, &left.name));
                let mut known = installed.map(|info| (&info.id, &info.name)).chain(left);
                known.find(|known| known.0 == mod_id && known.1 == name)?;
                joined(&[name, mod_id])
            }
        };
        let say = |part: &str| text.get(&format!("remove.{}.{part}", target.kind()));
        let details = html! {
            strong { (subject) }
            p.muted { (say("effect")) " " (text.get("remove.final")) }
            @if !copies.is_empty() && !matches!(target, Target::Copies) {
                p.muted { (text.get("remove.copies.offer")) }
                form method="post" action="/remove" {
                    input type="hidden" name="delete_copies" value="true";
                    button.danger name="target" value=(target) { (text.get("remove.copies.too")) }
                }
            }
        };
        let form = html! {
            form method="post" action="/remove" {
                button.danger name="target" value=(target) { (text.get("remove.confirm")) }
            }
        };
        let question = say("question");
        Some(render_confirmation(text, "remove", question, details, form))
    }
}

#[derive(Deserialize)]
pub struct Confirmed {
    target: String,
    #[serde(default)]
    delete_copies: bool,
}

pub async fn remove(State(screen): State<Screen>, Form(form): Form<Confirmed>) -> Done {
    screen
        .act(move |screen| {
            carry_out(screen, &form.target)?;
            match form.delete_copies {
                true => screen.control.delete_data_copies(),
                false => Ok(()),
            }
        })
        .await
}

fn carry_out(screen: &Screen, target: &str) -> Result<(), Error> {
    let unknown = || Error::NotFound(format!("{target:?} is no chart, play or mod"));
    let removed = match Target::read(target).ok_or_else(unknown)? {
        Target::Chart(id) => {
            if screen
                .plays
                .latest()
                .is_some_and(|play| play.chart_id == id)
            {
                screen.plays.stop();
            }
            screen.library.remove(&[id], &[])
        }
        Target::Profile(name) => return screen.control.delete_profile(name),
        Target::Copies => return screen.control.delete_data_copies(),
        Target::Play(id) => screen.library.remove(&[], &[id]),
        Target::ModData { mod_id, name } => {
            return screen.control.remove_mod_data(&RemoveModDataRequest {
                mod_id: mod_id.to_owned(),
                name: Some(name.to_owned()),
            });
        }
    };
    removed
        .map(drop)
        .map_err(|error| LibraryError::from(error).into())
}

impl<'a> Target<'a> {
    fn read(text: &'a str) -> Option<Self> {
        match text.split_once('/')? {
            ("chart", id) => u64::from_str(id).ok().map(Self::Chart),
            ("play", id) => u64::from_str(id).ok().map(Self::Play),
            ("profile", name) => Some(Self::Profile(name)),
            ("copies", "all") => Some(Self::Copies),
            ("mod", rest) => rest
                .split_once('/')
                .map(|(mod_id, name)| Self::ModData { mod_id, name }),
            _ => None,
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Chart(_) => "chart",
            Self::Play(_) => "play",
            Self::ModData { .. } => "mod",
            Self::Profile(_) => "profile",
            Self::Copies => "copies",
        }
    }
}

impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chart(id) | Self::Play(id) => write!(f, "{}/{id}", self.kind()),
            Self::Profile(name) => write!(f, "{}/{name}", self.kind()),
            Self::Copies => write!(f, "{}/all", self.kind()),
            Self::ModData { mod_id, name } => write!(f, "{}/{mod_id}/{name}", self.kind()),
        }
    }
}
