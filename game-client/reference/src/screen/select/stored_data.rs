//! The Mods tab's sections about the store: its errors, left data and old copies.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::v1::{LeftData, RestoreModDataRequest};
use serde::Deserialize;

use super::View;
use super::removal::Target;
use crate::screen::{Done, Screen};

impl View<'_> {
    pub(super) fn render_store_errors(&self) -> Markup {
        let status = self.snapshot.state.store.clone().unwrap_or_default();
        html! {
            @if !status.save_error.is_empty() {
                div.notice role="alert" { strong { (self.text.get("mods.unsaved")) } p { (status.save_error) } }
            }
            @if let Some(recovery) = &status.recovery {
                div.notice {
                    strong { (self.text.get("mods.recovered")) }
                    p { (recovery.cause) }
                    @if !recovery.lost_keys.is_empty() {
                        p { (self.text.fill("mods.lost", &[("keys", &recovery.lost_keys.join(", "))])) }
                    }
                }
            }
        }
    }

    pub(super) fn render_left_data(&self) -> Markup {
        let (text, state) = (self.text, &self.snapshot.state);
        let is_installed = |mod_id: &String| {
            let mut installed = state.mods.iter().filter_map(|status| status.info.as_ref());
            installed.any(|info| info.id == *mod_id)
        };
        html! {
            @if !state.left_data.is_empty() {
                section.panel #left-data {
                    h2 { (text.get("mods.left")) }
                    p.muted { (text.get("mods.left.hint")) }
                    @if state.left_data.iter().any(|left| is_installed(&left.mod_id)) {
                        p.muted { (text.get("mods.restore.hint")) }
                    }
                    ul {
                        @for LeftData { mod_id, name } in &state.left_data {
                            li {
                                span { strong { (name) } " " span.muted { (mod_id) } }
                                @if is_installed(mod_id) {
                                    form method="post" action="/mods/restore" data-label=(name) {
                                        input type="hidden" name="mod_id" value=(mod_id);
                                        button name="name" value=(name) { (text.get("mods.restore")) }
                                    }
                                }
                                (self.remove_button(&Target::ModData { mod_id, name }))
                            }
                        }
                    }
                }
            }
        }
    }

    pub(super) fn render_copies(&self) -> Markup {
        let status = self.snapshot.state.store.as_ref();
        html! {
            @if let Some(status) = status.filter(|status| !status.copies.is_empty()) {
                section.panel #data-copies {
                    h2 { (self.text.get("mods.copies")) }
                    ul {
                        li {
                            span.muted { (status.copies.join(", ")) }
                            (self.remove_button(&Target::Copies))
                        }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct RestoreFields {
    mod_id: String,
    name: String,
}

pub async fn restore(State(screen): State<Screen>, Form(fields): Form<RestoreFields>) -> Done {
    let request = RestoreModDataRequest {
        mod_id: fields.mod_id,
        name: Some(fields.name),
    };
    screen
        .act(move |screen| screen.control.restore_mod_data(&request))
        .await
}
