//! What surrounds every page: the head, the theme and the bar at the top.

use maud::{DOCTYPE, Markup, html};
use outrigger_host::v1::{GameState, Icon};

use super::icons::{self, icon, outline};
use super::settings::{dropdown, setting};
use super::{LANGUAGES, Screen, Text, assets};

/// One screen of the game. `scripts/live.js` keeps it current, and sends its forms.
pub struct Page<'a> {
    pub title: &'a str,
    /// The link of the bar to mark as current.
    pub path: &'a str,
    /// Names under `assets/styles`, besides those of every page.
    pub styles: &'a [&'a str],
    /// Names under `assets/scripts`, besides those of every page.
    pub scripts: &'a [&'a str],
    /// Parts of the address that name something which no longer exists.
    pub gone: &'a [&'a str],
}

impl Page<'_> {
    /// `content` is one element, which gets all the height below the bar.
    pub fn render(&self, screen: &Screen, state: &GameState, content: Markup) -> Markup {
        let body =
            html! { (self.bar(state, Text::of(state))) (screen.faults.notice(state)) (content) };
        self.document(state, false, body)
    }

    /// With no bar and no notice. The secret stays in its address, which is for another program.
    pub fn render_alone(&self, state: &GameState, content: Markup) -> Markup {
        self.document(state, true, content)
    }

    fn document(&self, state: &GameState, shows_secret: bool, content: Markup) -> Markup {
        let text = Text::of(state);
        html! {
            (DOCTYPE)
            html lang=(text.language()) data-shows-secret[shows_secret] {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · Outrigger" }
                    script src="/assets/scripts/door.js" {}
                    link rel="icon" href="/assets/icon.svg";
                    link rel="stylesheet" href={ "/assets/themes/" (theme(state)) ".css" };
                    @for name in ["base", "overlays"].iter().chain(self.styles) {
                        link rel="stylesheet" href={ "/assets/styles/" (name) ".css" };
                    }
                    @for name in ["live", "place"].iter().chain(self.scripts) {
                        script type="module" src={ "/assets/scripts/" (name) ".js" } {}
                    }
                }
                body data-gone=(self.gone.join(" ")) data-offline=(text.get("nav.offline")) {
                    (content)
                    div #toast popover="manual" role="alert" data-keep {}
                }
            }
        }
    }

    fn bar(&self, state: &GameState, text: Text) -> Markup {
        let link = |path: &str, picture: &str, label: &str| {
            html! {
                a.button.quiet href=(path) data-resume aria-current=[(path == self.path).then_some("page")]
                    aria-label=(text.get(label)) {
                    (icon(picture)) span.wide-only[path != self.path] { (text.get(label)) }
                }
            }
        };
        let languages = LANGUAGES
            .iter()
            .map(|language| (language.code, language.name));
        let themes = assets::themes().map(|name| (name, text.get(&format!("theme.{name}"))));
        let player = state
            .settings
            .as_ref()
            .map(|settings| &settings.player_name);
        html! {
            header.bar {
                span.brand { (icon(icons::CANOE)) span.wide-only { "Outrigger" } }
                nav aria-label=(text.get("nav.label")) {
                    (link("/", outline(Icon::Music), "nav.songs"))
                    (link("/codex", outline(Icon::Book), "codex.title"))
                    @if state.playing.is_some() || self.path == "/play" {
                        (link("/play", icons::PLAY, "nav.playing"))
                    }
                }
                button.quiet.narrow-only popovertarget="preferences" aria-label=(text.get("nav.preferences")) {
                    (icon(icons::GLOBE))
                }
                div #preferences .sheet popover {
                    (setting(text.get("nav.player"), html! {
                        input name="player_name" value=[player] maxlength="64" size="14"
                            placeholder=(outrigger_host::UNNAMED_PLAYER) autocomplete="off";
                    }))
                    (setting(text.get("nav.language"), dropdown("language", text.language(), languages)))
                    (setting(text.get("nav.theme"), dropdown("theme", theme(state), themes)))
                }
            }
        }
    }
}

impl Text {
    /// In the player's language.
    pub fn of(state: &GameState) -> Self {
        Self::new(
            state
                .settings
                .as_ref()
                .map_or("", |settings| &settings.language),
        )
    }
}

fn theme(state: &GameState) -> &'static str {
    let chosen = state
        .settings
        .as_ref()
        .map(|settings| settings.theme.as_str());
    let known = assets::themes().find(|name| Some(*name) == chosen);
    known.or(assets::themes().next()).unwrap_or_default()
}

/// Says why a part of the page has nothing to show.
pub fn empty(picture: Icon, title: &str, hint: &str) -> Markup {
    html! { div.empty { (icon(outline(picture))) strong { (title) } p { (hint) } } }
}
