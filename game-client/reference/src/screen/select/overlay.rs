//! One tab, or what mods draw on the stage, alone on a transparent page for a streaming program.

use axum::extract::{Query, State};
use maud::{Markup, html};
use outrigger_host::v1::resolved_panel::Content;
use outrigger_host::v1::{Availability, ResolvedLeaderboard, ResolvedPanel};

use super::tabs::{INFO, LEADERBOARD};
use super::{Address, View};
use crate::screen::icons::{self, icon};
use crate::screen::page::Page;
use crate::screen::{Refused, Screen, Text};

const RANKING_ROWS: usize = 10;

/// It is blank while there is no such tab, and waits for it: a stream is no place for a notice.
pub async fn tab(
    State(screen): State<Screen>,
    Query(address): Query<Address>,
) -> Result<Markup, Refused> {
    let render = |screen: &Screen| {
        let view = View::new(screen, address);
        let content = html! { main { (view.tab_alone()) } };
        let title = view.get_tab_title().unwrap_or(view.text.get("overlay.tab"));
        Ok(page(title, &[]).render_alone(&view.snapshot.state, content))
    };
    screen.read(render).await
}

pub async fn stage(State(screen): State<Screen>) -> Markup {
    let state = &screen.control.snapshot().state;
    let title = Text::of(state).get("overlay.stage");
    page(title, &["stage"]).render_alone(
        state,
        html! { canvas role="img" aria-label=(title) data-keep {} },
    )
}

fn page<'a>(title: &'a str, scripts: &'a [&'a str]) -> Page<'a> {
    Page {
        title,
        path: "/overlay",
        styles: &["panels", "lists", "stream"],
        scripts,
        gone: &[],
    }
}

impl View<'_> {
    pub(super) fn overlay_link(&self, address: &str, label: &str) -> Markup {
        html! { a.button.quiet.aside href=(address) { (icon(icons::CAST)) (self.text.get(label)) } }
    }

    fn tab_alone(&self) -> Markup {
        let (tabs, key) = (&self.snapshot.tabs, self.address.tab.as_str());
        html! {
            @for tab in tabs.tabs.iter().filter(|tab| tab.key == key) { (self.panels(&tab.panels)) }
            @for tab in tabs.game_tabs.iter().filter(|tab| tab.key == key) {
                (self.panels(&tab.top))
                @if key == INFO && self.chart.is_some() { (self.info()) }
                @if key == LEADERBOARD { (self.panels(self.best_plays().as_slice())) }
                (self.panels(&tab.bottom))
            }
        }
    }

    fn best_plays(&self) -> Option<ResolvedPanel> {
        let ranking = self.snapshot.leaderboard.as_ref()?;
        Some(ResolvedPanel {
            mod_id: String::new(),
            title: self
                .title_of(self.snapshot.state.selected.as_ref()?)
                .to_owned(),
            content: Some(Content::Leaderboard(ResolvedLeaderboard {
                availability: Availability::Ready.into(),
                performance: ranking.performance.clone(),
                entries: ranking.entries.iter().take(RANKING_ROWS).cloned().collect(),
            })),
        })
    }
}
