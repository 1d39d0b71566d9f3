//! The view of profiles, each of which is a saved choice of mods, order and options.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::v1::{Icon, Profile};
use serde::Deserialize;

use crate::screen::page::empty;
use crate::screen::select::View;
use crate::screen::select::removal::Target;
use crate::screen::{Done, Screen};

impl View<'_> {
    pub(super) fn render_profiles(&self) -> Markup {
        let (text, profiles) = (self.text, &self.snapshot.state.profiles);
        let label = text.get("manager.profile.name");
        html! {
            form.toolbar #new-profile method="post" action="/mods/profiles/save" data-explicit {
                input name="name" required maxlength="64" autocomplete="off" placeholder=(label) aria-label=(label);
                button { (text.get("manager.profile.save")) }
            }
            @if profiles.is_empty() {
                (empty(Icon::List, text.get("manager.profile.none"), text.get("manager.profile.hint")))
            } @else {
                div.panels.cards #profiles { @for profile in profiles { (self.render_profile(profile)) } }
            }
            @if let Ok(mod_set) = self.screen.control.get_mod_set() {
                section.panel.rows #mod-set {
                    h2 { (text.get("manager.mod-set")) }
                    code.key { (mod_set.hash) }
                    p.muted { (text.get("manager.mod-set.hint")) }
                }
            }
        }
    }

    fn render_profile(&self, profile: &Profile) -> Markup {
        let text = self.text;
        let (installed, missing): (Vec<_>, Vec<_>) = (profile.mod_ids.iter().map(String::as_str))
            .partition(|mod_id| self.find_mod(mod_id).is_some());
        let names: Vec<_> = installed.iter().map(|it| self.get_name_or_id(it)).collect();
        html! {
            article.panel.mod id={ "profile-" (profile.name) } aria-label=(profile.name) {
                header {
                    div {
                        h2 { (profile.name) }
                        p.muted { (text.count("manager.mods", profile.mod_ids.len() as u64)) }
                    }
                    @if profile.is_active { span.chip.good { (text.get("manager.profile.active")) } }
                }
                @if !names.is_empty() { p { (names.join(", ")) } }
                @if !missing.is_empty() {
                    p.warn { (text.fill("manager.profile.missing", &[("ids", &missing.join(", "))])) }
                }
                footer {
                    (self.remove_button(&Target::Profile(&profile.name)))
                    form method="post" action="/mods/profiles/apply" {
                        button name="name" value=(profile.name) { (text.get("manager.profile.apply")) }
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct ProfileFields {
    name: String,
}

pub async fn save_profile(State(screen): State<Screen>, Form(fields): Form<ProfileFields>) -> Done {
    (screen.act_with_cause(move |screen| screen.control.save_profile(&fields.name))).await
}

pub async fn apply_profile(
    State(screen): State<Screen>,
    Form(fields): Form<ProfileFields>,
) -> Done {
    (screen.act_with_cause(move |screen| screen.control.apply_profile(&fields.name))).await
}
