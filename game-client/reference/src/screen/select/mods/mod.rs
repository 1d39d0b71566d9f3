//! The Mods tab, which is the mod manager. Each of its views has a module.

mod catalog;
mod install;
mod installed;
mod load_order;
mod lookup;
mod profiles;
mod publisher;
mod relations;
mod uninstall;

use axum::Router;
use axum::routing::post;
use maud::{Markup, html};
use outrigger_host::v1::{
    CheckUpdatesResponse, Icon, ModInfo, ModStatus, SearchResponse, SidecarState,
};
use parking_lot::Mutex;

use self::install::Installs;
use self::lookup::Lookups;
use super::View;
use crate::screen::Screen;
use crate::screen::faults::{name_of, retry_button};
use crate::screen::page::empty;

/// The values of the address's `view`. The first is the default.
const VIEWS: [&str; 4] = ["installed", "catalog", "order", "profiles"];

/// The mod manager's state, which all open pages share.
#[derive(Default)]
pub struct ModManager {
    searches: Lookups<SearchResponse>,
    updates: Lookups<CheckUpdatesResponse>,
    installs: Mutex<Installs>,
    /// The id of the last mod whose uninstall was rejected because it needs `force`.
    unmanaged_mod_id: Mutex<String>,
}

pub fn routes() -> Router<Screen> {
    Router::new()
        .route("/mods/enable", post(installed::enable))
        .route("/mods/grant", post(installed::grant))
        .route("/mods/option", post(installed::set_option))
        .route("/mods/refresh", post(catalog::refresh_index))
        .route("/mods/install", post(install::install_from_index))
        .route("/mods/install/upload", post(install::install_upload))
        .route("/mods/install/force", post(install::force_install))
        .route("/mods/install/dismiss", post(install::dismiss_result))
        .route("/mods/uninstall", post(uninstall::uninstall_mod))
        .route("/mods/accept", post(publisher::accept_publisher))
        .route("/mods/move", post(load_order::move_mod))
        .route("/mods/profiles/save", post(profiles::save_profile))
        .route("/mods/profiles/apply", post(profiles::apply_profile))
}

impl View<'_> {
    pub(super) fn render_mod_manager(&self) -> Markup {
        let (text, state) = (self.text, &self.snapshot.state);
        let sidecar = state.sidecar.clone().unwrap_or_default();
        let outage = match sidecar.state() {
            SidecarState::Starting => Some("mods.sidecar.starting"),
            SidecarState::Restarting => Some("mods.sidecar.restarting"),
            SidecarState::Quarantined => Some("mods.sidecar.quarantined"),
            _ => None,
        };
        let open_view = VIEWS.into_iter().find(|it| *it == self.address.view);
        let open_view = open_view.unwrap_or(VIEWS[0]);
        html! {
            (self.render_store_errors())
            @if let Some(outage) = outage {
                (empty(Icon::Puzzle, text.get(outage), &sidecar.fault))
                @if sidecar.state() == SidecarState::Quarantined { div.empty { (retry_button(text, "")) } }
            } @else {
                (self.render_view_switch(open_view))
                (self.render_install_status())
                @match open_view {
                    "catalog" => (self.render_catalog()),
                    "order" => (self.render_load_order()),
                    "profiles" => (self.render_profiles()),
                    _ => (self.render_installed()),
                }
            }
            @if open_view == VIEWS[0] { (self.render_left_data()) (self.render_copies()) }
        }
    }

    fn render_view_switch(&self, open_view: &str) -> Markup {
        let updates = self.get_updates().and_then(Result::ok);
        let get_mark = |view| match view {
            "catalog" => (
                "manager.updates",
                updates.as_ref().map_or(0, |it| it.updates.len()),
            ),
            "order" => ("manager.conflicts", self.snapshot.state.conflicts.len()),
            _ => ("", 0),
        };
        html! {
            nav #mod-views aria-label=(self.text.get("manager.views")) {
                @for view in VIEWS {
                    button id={ "view-" (view) } data-param="view" value=(view)
                        aria-current=[(view == open_view).then_some("true")] {
                        (self.text.get(&format!("manager.view.{view}")))
                        @if let (key, count @ 1..) = get_mark(view) {
                            span.mark role="img" aria-label=(self.text.count(key, count as u64)) { (count) }
                        }
                    }
                }
            }
        }
    }

    /// The installed mods, in load order.
    fn list_mods(&self) -> impl Iterator<Item = (&ModStatus, &ModInfo)> {
        let mods = self.snapshot.state.mods.iter();
        mods.filter_map(|status| Some((status, status.info.as_ref()?)))
    }

    fn find_mod(&self, mod_id: &str) -> Option<(&ModStatus, &ModInfo)> {
        self.list_mods().find(|(_, info)| info.id == mod_id)
    }

    /// The mod's name, or its id if it is not installed.
    fn get_name_or_id<'a>(&'a self, mod_id: &'a str) -> &'a str {
        (self.find_mod(mod_id)).map_or(mod_id, |(_, info)| name_of(self.text, info))
    }

    /// One term of a `dl.facts`, or nothing if `value` is empty.
    fn render_fact(&self, key: &str, value: &str) -> Markup {
        html! { @if !value.is_empty() { div { dt { (self.text.get(key)) } dd { (value) } } } }
    }
}
