//! Tells the player, on every page, that a mod or the sidecar has failed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Form;
use axum::extract::State;
use axum::http::StatusCode;
use maud::{Markup, html};
use outrigger_host::v1::{
    BlockReason, GameState, ModBlock, ModInfo, ModState, SidecarState, SidecarStatus,
};
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;

use super::icons::{self, icon};
use super::text::humanize_key;
use super::{Done, Screen, Text};

/// Which faults are news to the player.
pub struct Faults {
    /// A mod's last fault is kept across runs, but an old one that it got over is no news.
    started_ms: i64,
    /// The stamp of the last fault that the player has dismissed, by mod.
    dismissed: Mutex<BTreeMap<String, i64>>,
}

pub struct Fault<'a> {
    /// Empty for the sidecar.
    pub mod_id: &'a str,
    name: &'a str,
    cause: String,
    outcome: Outcome,
    /// Rises with each fault of this mod.
    stamp: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Restarted,
    Restarting,
    Blocked,
    Stopped,
}

impl Faults {
    pub fn since(started_ms: i64) -> Self {
        let dismissed = Mutex::default();
        Self {
            started_ms,
            dismissed,
        }
    }

    /// Those that are news, or that have left a mod stopped. The gravest is first.
    pub fn open<'a>(&self, state: &'a GameState) -> Vec<Fault<'a>> {
        let mods = state.mods.iter();
        let mods = mods.filter_map(|status| Fault::of_mod(state, status.info.as_ref()?));
        let mut faults: Vec<_> = mods
            .filter(|fault| fault.outcome > Outcome::Restarted || fault.stamp >= self.started_ms)
            .chain(state.sidecar.as_ref().and_then(Fault::of_sidecar))
            .filter(|fault| fault.outcome >= Outcome::Blocked || self.is_news(fault))
            .collect();
        faults.sort_by_key(|fault| Reverse((fault.outcome, fault.stamp)));
        faults
    }

    pub fn notice(&self, state: &GameState) -> Markup {
        let text = Text::of(state);
        let mut news = self.open(state);
        news.retain(|fault| self.is_news(fault));
        html! {
            div #faults aria-live="polite" {
                @if let Some(fault) = news.first() { (fault.notice(text, news.len() - 1)) }
            }
        }
    }

    fn is_news(&self, fault: &Fault) -> bool {
        self.dismissed().get(fault.mod_id) != Some(&fault.stamp)
    }

    fn dismiss(&self, state: &GameState, mod_id: &str) {
        if let Some(fault) = self.open(state).iter().find(|fault| fault.mod_id == mod_id) {
            self.dismissed().insert(mod_id.to_owned(), fault.stamp);
        }
    }

    fn dismissed(&self) -> MutexGuard<'_, BTreeMap<String, i64>> {
        self.dismissed.lock()
    }
}

impl<'a> Fault<'a> {
    fn of_mod(state: &GameState, info: &'a ModInfo) -> Option<Self> {
        let fault = info.fault.as_ref()?;
        let outcome = match info.state() {
            ModState::Disabled => return None,
            _ if info.block.is_some() => Outcome::Blocked,
            ModState::Quarantined | ModState::Failed => Outcome::Stopped,
            ModState::Restarting => Outcome::Restarting,
            _ => Outcome::Restarted,
        };
        Some(Self {
            mod_id: &info.id,
            name: name_of(Text::of(state), info),
            cause: match &info.block {
                Some(block) => describe_block(state, info, block),
                None => fault.message.clone(),
            },
            outcome,
            stamp: fault.at_ms,
        })
    }

    fn of_sidecar(sidecar: &'a SidecarStatus) -> Option<Self> {
        let outcome = match sidecar.state() {
            SidecarState::Quarantined => Outcome::Stopped,
            SidecarState::Restarting => Outcome::Restarting,
            _ => Outcome::Restarted,
        };
        (!sidecar.fault.is_empty()).then_some(Self {
            mod_id: "",
            name: "",
            cause: sidecar.fault.clone(),
            outcome,
            // The restart that follows a fault is not yet counted while it is awaited.
            stamp: i64::from(sidecar.restarts) + i64::from(outcome != Outcome::Restarted),
        })
    }

    fn notice(&self, text: Text, others: usize) -> Markup {
        let who = if self.mod_id.is_empty() {
            "sidecar"
        } else {
            "mod"
        };
        let outcome = match self.outcome {
            Outcome::Restarted => "restarted",
            Outcome::Restarting => "restarting",
            Outcome::Blocked => "blocked",
            Outcome::Stopped => "stopped",
        };
        let title = text.fill(&format!("fault.{who}.{outcome}"), &[("name", &self.name)]);
        html! {
            div.fault {
                a href="/?tab=mods" title=(self.cause) {
                    (icon(icons::WARNING))
                    span {
                        strong.one-line { (title) }
                        small { (self.cause.lines().next().unwrap_or_default()) }
                    }
                    @if others > 0 { span.chip.bad { "+" (others) } }
                }
                @if self.outcome == Outcome::Stopped { (retry_button(text, self.mod_id)) }
                form method="post" action="/mods/dismiss" {
                    button.quiet name="mod_id" value=(self.mod_id) aria-label=(text.get("fault.dismiss")) {
                        (icon(icons::CROSS))
                    }
                }
            }
        }
    }
}

/// A mod whose manifest is unusable has no name.
pub fn name_of(text: Text, info: &ModInfo) -> &str {
    match text.choose(&info.names, &info.name) {
        "" => &info.id,
        name => name,
    }
}

/// The name of the mod with this id, whether or not it is still installed.
pub fn get_mod_name(state: &GameState, mod_id: &str) -> String {
    let mut installed = state.mods.iter().filter_map(|status| status.info.as_ref());
    match installed.find(|info| info.id == mod_id) {
        Some(info) => name_of(Text::of(state), info).to_owned(),
        None => humanize_key(mod_id),
    }
}

/// Why the mod `info` is not started, in the player's language.
pub fn describe_block(state: &GameState, info: &ModInfo, block: &ModBlock) -> String {
    let reason = match block.reason() {
        BlockReason::DependencyMissing => "missing",
        BlockReason::DependencyDisabled => "disabled",
        BlockReason::DependencyVersion => "version",
        BlockReason::DependencyBlocked => "blocked",
        BlockReason::Conflict => "conflict",
        BlockReason::Cycle => "cycle",
        BlockReason::Publisher => "publisher",
        _ => return block.message.clone(),
    };
    let relation = info
        .relations
        .iter()
        .find(|it| it.mod_id == block.other_mod_id);
    let range = relation.map_or("", |it| &it.range);
    let name = get_mod_name(state, &block.other_mod_id);
    Text::of(state).fill(
        &format!("manager.block.{reason}"),
        &[("name", &name), ("range", &range)],
    )
}

pub fn retry_button(text: Text, mod_id: &str) -> Markup {
    html! {
        form method="post" action="/mods/retry" {
            button name="mod_id" value=(mod_id) { (text.get("mods.retry")) }
        }
    }
}

#[derive(Deserialize)]
pub struct Culprit {
    mod_id: String,
}

pub async fn dismiss(
    State(screen): State<Screen>,
    Form(Culprit { mod_id }): Form<Culprit>,
) -> Done {
    screen
        .faults
        .dismiss(&screen.control.snapshot().state, &mod_id);
    screen.changes.send_replace(());
    Ok(StatusCode::NO_CONTENT)
}

pub async fn retry(State(screen): State<Screen>, Form(Culprit { mod_id }): Form<Culprit>) -> Done {
    screen
        .faults
        .dismiss(&screen.control.snapshot().state, &mod_id);
    screen
        .act(move |screen| screen.control.retry(&mod_id))
        .await
}
