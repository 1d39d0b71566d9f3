//! The view that gets mods: a file to upload, the updates, and the index with its search.

use axum::extract::State;
use axum::http::StatusCode;
use maud::{Markup, html};
use outrigger_host::v1::{
    CheckUpdatesResponse, Icon, PackageChange, PackageInfo, SearchRequest, SearchResponse,
};

use super::lookup::Response;
use crate::screen::icons::{self, icon};
use crate::screen::page::empty;
use crate::screen::select::View;
use crate::screen::{Done, Screen};

const PAGE_SIZE: u32 = 24;
/// The limit of `SearchRequest.limit`.
const MAX_RESULTS: u32 = 1000;

impl View<'_> {
    pub(super) fn render_catalog(&self) -> Markup {
        let (text, has_index) = (self.text, self.snapshot.state.has_index);
        html! {
            div.toolbar #catalog-tools {
                @if has_index {
                    input #mod-query type="search" data-param="query" value=(self.address.query)
                        maxlength="256" autocomplete="off"
                        placeholder=(text.get("manager.search")) aria-label=(text.get("manager.search"));
                    form method="post" action="/mods/refresh" {
                        button aria-label=(text.get("manager.refresh")) title=(text.get("manager.refresh")) {
                            (icon(icons::REFRESH))
                        }
                    }
                }
                form #upload method="post" action="/mods/install/upload" {
                    label.button {
                        (icon(icons::UPLOAD)) (text.get("manager.upload"))
                        input.unseen type="file" accept=".zip,application/zip";
                    }
                }
            }
            @match has_index.then(|| self.search_index()) {
                None => (empty(Icon::Puzzle, text.get("manager.no-index"), text.get("manager.no-index.hint"))),
                Some(None) => p.empty role="status" { (text.get("manager.phase.resolving")) },
                Some(Some(Err(error))) => (empty(Icon::Info, text.get("manager.index-error"), &error)),
                Some(Some(Ok(results))) => { (self.render_updates()) (self.render_results(&results)) }
            }
        }
    }

    /// `None` without an index, and until its first response.
    pub(super) fn get_updates(&self) -> Option<Response<CheckUpdatesResponse>> {
        if !self.snapshot.state.has_index {
            return None;
        }
        let mut versions: Vec<_> = (self.list_mods())
            .map(|(_, info)| format!("{} {} {}", info.id, info.version, info.publisher_key))
            .collect();
        versions.sort_unstable();
        let updates = &self.screen.mod_manager.updates;
        updates.get_or_load(self.screen, versions.join("\n"), |it| it.check_updates())
    }

    /// The button that updates an installed mod, or why a newer version cannot be installed.
    pub(super) fn render_update_offer(&self, mod_id: &str) -> Option<Markup> {
        let (updates, (_, info)) = (self.get_updates()?.ok()?, self.find_mod(mod_id)?);
        let is_update = |it: &&PackageChange| it.id == mod_id && it.version != info.version;
        if let Some(update) = updates.updates.iter().find(is_update) {
            let label = (self.text).fill("manager.update", &[("version", &update.version)]);
            return Some(html! {
                (self.render_new_permissions(update))
                (self.render_install_button(mod_id, &label))
            });
        }
        let blocked = updates.blocked.iter().find(|it| it.id == mod_id)?;
        Some(self.render_blocked_update(blocked))
    }

    fn search_index(&self) -> Option<Response<SearchResponse>> {
        let request = SearchRequest {
            text: self.address.query.clone(),
            limit: self.address.limit.clamp(PAGE_SIZE, MAX_RESULTS),
            offset: 0,
        };
        let key = format!("{} {}", request.limit, request.text);
        let searches = &self.screen.mod_manager.searches;
        searches.get_or_load(self.screen, key, |control| control.search_mods(request))
    }

    fn render_updates(&self) -> Markup {
        html! {
            @match self.get_updates() {
                Some(Ok(response)) if !response.updates.is_empty() => section.panel.banner #updates {
                    div {
                        h2 { (self.text.count("manager.updates", response.updates.len() as u64)) }
                        ul { @for update in &response.updates { (self.render_change(update)) } }
                    }
                    (self.render_install_button("", self.text.get("manager.update-all")))
                },
                Some(Err(error)) => div.notice #update-error {
                    strong { (self.text.get("manager.update-error")) } p { (error) }
                },
                _ => {}
            }
        }
    }

    fn render_results(&self, results: &SearchResponse) -> Markup {
        let (text, shown_count) = (self.text, results.packages.len() as u32);
        if shown_count == 0 {
            return empty(
                Icon::Puzzle,
                text.get("charts.no-match"),
                text.get("manager.no-match.hint"),
            );
        }
        let mut packages = Vec::from_iter(&results.packages);
        // By what was installed when the index was read, so that an install moves no card.
        if self.address.query.is_empty() {
            packages.sort_by_key(|it| !it.installed_version.is_empty());
        }
        html! {
            p.caption #result-count role="status" { (text.count("manager.mods", results.total_count)) }
            div.panels.cards #catalog { @for package in packages { (self.render_package(package)) } }
            @if shown_count < results.total_count.min(MAX_RESULTS) {
                button #more-results data-param="limit" value=(shown_count + PAGE_SIZE) { (text.get("manager.more")) }
            }
        }
    }

    fn render_package(&self, package: &PackageInfo) -> Markup {
        let (text, installed) = (self.text, self.find_mod(&package.id));
        let dependencies: Vec<_> = (package.dependencies.iter())
            .map(|(mod_id, range)| format!("{} {range}", self.get_name_or_id(mod_id)))
            .collect();
        html! {
            article.panel.mod id={ "package-" (package.id) } aria-label=(package.name) {
                header {
                    div { h2 { (package.name) } p.muted { (package.id) " " (package.version) } }
                    @if installed.is_some() { span.chip.good { (text.get("manager.installed")) } }
                }
                @if !package.description.is_empty() { p { (package.description) } }
                dl.facts {
                    (self.render_fact("mods.author", &package.author))
                    (self.render_fact("manager.relation.dependency", &dependencies.join(", ")))
                    (self.render_fact("manager.permissions", &self.describe_permissions(&package.permissions)))
                }
                @if let Some(offer) = self.render_update_offer(&package.id) { (offer) }
                footer {
                    span.signature title=(package.publisher_key) {
                        (self.render_signature(&package.publisher_key))
                    }
                    span.size { (self.format_size(package.size_bytes.into())) }
                    @if installed.is_none() { (self.render_install_button(&package.id, text.get("manager.install"))) }
                }
            }
        }
    }
}

pub async fn refresh_index(State(screen): State<Screen>) -> Done {
    screen.mod_manager.searches.clear();
    screen.mod_manager.updates.clear();
    Ok(StatusCode::NO_CONTENT)
}
