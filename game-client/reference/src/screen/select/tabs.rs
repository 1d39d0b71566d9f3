//! The tab strip and the open tab, after the ARIA tabs pattern.

use maud::{Markup, html};
use outrigger_host::v1::{Icon, ModStatus, ResolvedGameTab};

use super::View;
use super::removal::Target;
use crate::screen::icons::{self, icon, outline};

pub const INFO: &str = "info";
pub const LEADERBOARD: &str = "leaderboard";
const MODS: &str = "mods";

impl View<'_> {
    /// The tab that the address names, or Info while there is no such tab.
    pub(super) fn open_tab(&self) -> &str {
        let mut keys = self.strip().map(|(key, ..)| key);
        keys.find(|key| *key == self.address.tab).unwrap_or(INFO)
    }

    /// Whether the address should keep its tab. One that is absent may come back, as when its mod
    /// or the game restarts, unless the mod is turned off or is known not to exist.
    pub(super) fn may_have_tab(&self) -> bool {
        let (mods, key) = (&self.snapshot.state.mods, &self.address.tab);
        let Some((mod_id, _)) = key.split_once('/') else {
            return self.open_tab() == key;
        };
        let is_owner = |status: &&ModStatus| status.info.iter().any(|info| info.id == mod_id);
        (mods.iter().find(is_owner)).map_or(mods.is_empty(), |status| status.enabled)
    }

    pub(super) fn tabs(&self, open: &str) -> Markup {
        let tabs = &self.snapshot.tabs;
        let faults = self.screen.faults.open(&self.snapshot.state).len();
        html! {
            div.tab-bar {
                div role="tablist" aria-label=(self.text.get("chart.tabs")) {
                    @for (key, title, picture) in self.strip() {
                        button role="tab" id={ "tab-" (key) } data-param="tab" value=(key)
                            aria-selected=(key == open) tabindex=(if key == open { 0 } else { -1 })
                            aria-controls=[(key == open).then(|| format!("panel-{key}"))] {
                            @if let Some(picture) = picture { (icon(outline(picture))) }
                            (title)
                            @if key == MODS && faults > 0 {
                                span.mark role="img" aria-label=(self.text.count("fault.count", faults as u64)) { (faults) }
                            }
                        }
                    }
                }
                button #more-tabs .quiet popovertarget="all-tabs" aria-label=(self.text.get("chart.tabs.all")) {
                    (icon(icons::CHEVRON_DOWN))
                }
                div #all-tabs .card popover {
                    @for (key, title, picture) in self.strip() {
                        button.quiet data-param="tab" value=(key) aria-current=[(key == open).then_some("true")]
                            popovertarget="all-tabs" popovertargetaction="hide" {
                            @if let Some(picture) = picture { (icon(outline(picture))) }
                            (title)
                        }
                    }
                }
            }
            div.ranking[open == LEADERBOARD] role="tabpanel" id={ "panel-" (open) }
                aria-labelledby={ "tab-" (open) } tabindex="0" {
                @for tab in tabs.game_tabs.iter().filter(|tab| tab.key == open) { (self.game_tab(tab)) }
                @for tab in tabs.tabs.iter().filter(|tab| tab.key == open) {
                    (self.panels(&tab.panels))
                    (self.overlay_link(&format!("/overlay?tab={open}"), "overlay.tab"))
                }
            }
        }
    }

    /// The title of the tab that the address names.
    pub(super) fn get_tab_title(&self) -> Option<&str> {
        let (_, title, _) = self.strip().find(|(key, ..)| *key == self.address.tab)?;
        Some(title)
    }

    /// Each tab's key, title and icon: the game's, then the mods'.
    fn strip(&self) -> impl Iterator<Item = (&str, &str, Option<Icon>)> {
        let tabs = &self.snapshot.tabs;
        let own = tabs.game_tabs.iter().map(|tab| {
            let picture = match tab.key.as_str() {
                INFO => Icon::Info,
                LEADERBOARD => Icon::List,
                _ => Icon::Puzzle,
            };
            (
                tab.key.as_str(),
                self.text.get(&format!("tab.{}", tab.key)),
                Some(picture),
            )
        });
        let added = tabs.tabs.iter();
        own.chain(added.map(|tab| {
            (
                tab.key.as_str(),
                tab.title.as_str(),
                tab.icon.map(|_| tab.icon()),
            )
        }))
    }

    fn game_tab(&self, tab: &ResolvedGameTab) -> Markup {
        let slot = |name: &str, added: &[_]| {
            let banded = tab.key == LEADERBOARD;
            html! {
                @if !added.is_empty() {
                    div.band[banded] id={ "slot-" (name) } tabindex=[banded.then_some(0)] { (self.panels(added)) }
                }
            }
        };
        let content = match tab.key.as_str() {
            INFO => self.info(),
            LEADERBOARD => self.ranking(),
            _ => self.render_mod_manager(),
        };
        html! {
            (slot("top", &tab.top)) (content) (slot("bottom", &tab.bottom))
            @if let Some(chart) = self.snapshot.state.selected.as_ref().filter(|_| tab.key == INFO) {
                (self.remove_button(&Target::Chart(chart.chart_id)))
            }
        }
    }
}
