//! Song select: the chart list, the selected chart with its tabs, and the choices for a play.

mod charts;
mod dock;
mod hero;
mod info;
mod mods;
mod overlay;
mod ranking;
mod removal;
mod stored_data;
mod tabs;
mod window;

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use maud::{Markup, html};
use outrigger_host::Snapshot;
use outrigger_host::v1::ResolvedPanel;
use outrigger_library::scoring::Chart;
use serde::Deserialize;

pub use self::mods::ModManager;
use super::page::Page;
use super::panels::render_file_offers;
use super::{Screen, Text};

pub fn routes() -> Router<Screen> {
    Router::new()
        .route("/", get(page))
        .route("/overlay", get(overlay::tab))
        .route("/overlay/stage", get(overlay::stage))
        .route("/select", post(charts::select))
        .route("/remove", post(removal::remove))
        .route("/mods/restore", post(stored_data::restore))
        .merge(mods::routes())
}

/// What belongs to one open page, as opposed to the game.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Address {
    /// The open tab's key.
    tab: String,
    search: String,
    /// The first row of the chart list to send. By default, those around the selected chart.
    charts: Option<u32>,
    /// The first row of the ranking to send.
    plays: u32,
    /// The play whose details are open.
    play: Option<u64>,
    /// What the player is asked to confirm the removal of.
    remove: String,
    /// The open view of the Mods tab.
    view: String,
    /// The search in the mod index, and how many of its results to show.
    query: String,
    limit: u32,
    /// The id of the mod whose dialog of this name is open.
    uninstall: String,
    publisher: String,
}

/// One moment of the game, as one page sees it.
struct View<'a> {
    screen: &'a Screen,
    snapshot: Arc<Snapshot>,
    text: Text,
    address: Address,
    /// The selected chart's notes, under the chosen modifier.
    chart: Option<Chart>,
}

/// An address that was edited into nonsense leads to the plain page, not to a parser's message.
async fn page(
    State(screen): State<Screen>,
    query: Result<Query<Address>, QueryRejection>,
) -> Response {
    let Ok(Query(address)) = query else {
        return Redirect::to(&screen.secret.added_to("/")).into_response();
    };
    let page = screen.read(|screen| Ok(View::new(screen, address).render()));
    page.await.into_response()
}

impl<'a> View<'a> {
    fn new(screen: &'a Screen, address: Address) -> Self {
        let snapshot = screen.control.snapshot();
        let selected = snapshot.state.selected.as_ref();
        let chart = selected.and_then(|info| screen.library.scoring_chart(info.chart_id).ok());
        let modifiers = snapshot.rules.modifier.as_slice();
        Self {
            screen,
            text: Text::of(&snapshot.state),
            address,
            chart: chart.map(|chart| chart.modified(modifiers).into_owned()),
            snapshot,
        }
    }

    fn render(&self) -> Markup {
        let state = &self.snapshot.state;
        let open = self.open_tab();
        let dialogs = [
            ("play", self.address.play.and_then(|id| self.details(id))),
            ("remove", self.confirmation()),
            ("uninstall", self.render_uninstall_dialog()),
            ("publisher", self.render_publisher_dialog()),
        ];
        let gone = dialogs.iter().filter(|(_, dialog)| dialog.is_none());
        let gone = (gone.map(|(name, _)| *name)).chain((!self.may_have_tab()).then_some("tab"));
        let page = Page {
            title: state
                .selected
                .as_ref()
                .map_or(self.text.get("nav.songs"), |chart| self.title_of(chart)),
            path: "/",
            styles: &[
                "select", "tabs", "panels", "lists", "ranking", "mods", "manager",
            ],
            scripts: &["select", "tabs", "bands", "downloads"],
            gone: &gone.collect::<Vec<_>>(),
        };
        let content = html! {
            main.select {
                (self.chart_list())
                section.chart.card { (self.hero()) (self.tabs(open)) }
                (self.dock())
                (render_file_offers(&state.file_offers))
                @for dialog in dialogs.iter().flat_map(|(_, dialog)| dialog) { (dialog) }
            }
        };
        page.render(self.screen, state, content)
    }

    fn panels(&self, panels: &[ResolvedPanel]) -> Markup {
        super::panels::panels(self.screen, self.text, panels)
    }

    fn rate(&self) -> f64 {
        self.snapshot.tabs.rate
    }
}
