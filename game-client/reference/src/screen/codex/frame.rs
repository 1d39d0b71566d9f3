//! What stays put on every page of the codex: title, sections and Done.

use maud::{Markup, html};
use outrigger_host::v1::{self, CodexFeature, Icon};
use outrigger_progression::Error;

use super::address::{Address, Place};
use super::parts::{COMPASS, LOCK, PERSON, SHIELD};
use crate::screen::icons::{icon, outline};
use crate::screen::page::Page;
use crate::screen::{Screen, Text};

/// The four sections: a name, and pages with theirs.
const SECTIONS: [(&str, &[(Place, &str)]); 4] = [
    (
        "discovery",
        &[(Place::Entries, "all"), (Place::Recipes, "recipes")],
    ),
    (
        "progression",
        &[
            (Place::Skills, "skills"),
            (Place::Feats, "feats"),
            (Place::Statistics, "statistics"),
            (Place::Quests, "quests"),
        ],
    ),
    (
        "world",
        &[
            (Place::Atlas, "atlas"),
            (Place::Plans, "plans"),
            (Place::History, "history"),
        ],
    ),
    (
        "inhabitant",
        &[(Place::Passport, "passport"), (Place::Player, "player")],
    ),
];

pub fn render(
    screen: &Screen,
    state: &v1::GameState,
    at: &Address,
    overview: &v1::CodexOverview,
    body: Markup,
) -> Markup {
    let text = Text::of(state);
    // Links follow the view that was given, which is not always the one asked for.
    let is_operator = overview.view() == v1::CodexView::Operator;
    let home = at.in_view(is_operator);
    let is_here = |pages: &[(Place, &str)]| pages.iter().any(|(place, _)| *place == home.place);
    let entrance = |pages: &[(Place, &str)]| {
        let mut places = pages.iter().map(|&(place, _)| place);
        places
            .find(|&place| is_open(overview, place))
            .unwrap_or_default()
    };
    let pictures = [outline(Icon::Book), outline(Icon::Trophy), COMPASS, PERSON];
    let page = Page {
        title: text.get("codex.title"),
        path: Place::Entries.path(),
        styles: &["codex", "codex-pages"],
        scripts: &["codex"],
        gone: &[],
    };
    let content = html! {
        main.codex.card.operator[is_operator] {
            header {
                div.codex-title {
                    h1 { (text.get("codex.title")) }
                    span.muted { (text.count("codex.discovered", overview.discovered)) }
                }
                nav.sections aria-label=(text.get("codex.sections")) {
                    @for ((name, pages), picture) in SECTIONS.into_iter().zip(pictures) {
                        a.button.quiet href=(home.to(entrance(pages), "")) aria-current=[is_here(pages).then_some("true")] {
                            (icon(picture)) span { (text.get(&format!("codex.section.{name}"))) }
                        }
                    }
                }
                @if is_operator {
                    p #operator-mark role="status" { (icon(SHIELD)) (text.get("codex.operator.mark")) }
                }
            }
            div #codex-body data-scrolls tabindex="-1" {
                nav.pages aria-label=(text.get("codex.pages")) {
                    @for (_, pages) in SECTIONS.iter().filter(|(_, pages)| is_here(pages)) {
                        @for &(place, name) in *pages { (page_links(text, at, &home, overview, place, name)) }
                    }
                }
                div.leaf { (body) }
            }
            footer {
                @if overview.operator {
                    a.button #switch-view href=(at.in_view(!is_operator)) {
                        (icon(SHIELD))
                        (text.get(if is_operator { "codex.operator.leave" } else { "codex.operator.enter" }))
                    }
                }
                a.button.primary href="/" { (text.get("codex.done")) }
            }
        }
    };
    page.render(screen, state, content)
}

fn is_open(overview: &v1::CodexOverview, place: Place) -> bool {
    let has = |feature| overview.features().any(|it| it == feature);
    match place {
        Place::Recipes => has(CodexFeature::Recipes),
        Place::Atlas => has(CodexFeature::Map) || has(CodexFeature::Minimap),
        Place::Player => overview.view() == v1::CodexView::Player,
        _ => true,
    }
}

/// A page's link if its gate is open, and after "All" one for each category.
fn page_links(
    text: Text,
    at: &Address,
    home: &Address,
    overview: &v1::CodexOverview,
    place: Place,
    name: &str,
) -> Markup {
    let is_current = |key: &str| match place {
        Place::Entries => at.place == place && at.key == key,
        _ => home.place == place,
    };
    let link = |key: &str, label: Markup| {
        html! {
            a.button.quiet href=(home.to(place, key)) aria-current=[is_current(key).then_some("page")] { (label) }
        }
    };
    html! {
        @if is_open(overview, place) { (link("", html! { span { (text.get(&format!("codex.page.{name}"))) } })) }
        @for category in overview.categories.iter().filter(|_| place == Place::Entries) {
            (link(&category.key, html! {
                span.one-line { (category.name) }
                small { (category.discovered) @if let Some(total) = category.total { " / " (total) } }
            }))
        }
    }
}

pub fn refusal(text: Text, at: &Address, error: &Error) -> Markup {
    let picture = match error {
        Error::NotFound(_) | Error::Invalid(_) | Error::Store(_) => outline(Icon::Info),
        _ => LOCK,
    };
    html! {
        div.empty #refusal {
            (icon(picture))
            strong { (super::explain(text, error)) }
            @if matches!(error, Error::NotOperator | Error::OnlyLooking) {
                a.button href=(at.in_view(false)) { (text.get("codex.operator.leave")) }
            }
        }
        @if *error == Error::UnknownCredential { (super::passport::sign_in(text)) }
    }
}
