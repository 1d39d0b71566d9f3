//! The view of the installed mods: a card for each, and the handlers of its forms.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::v1::mod_option::Kind;
use outrigger_host::v1::option_value::Value;
use outrigger_host::v1::{
    ChoiceOption, Icon, ModCost, ModInfo, ModState, ModStatus, ModUpdate, NumberOption,
    OptionValue, TextOption, ToggleOption,
};
use serde::Deserialize;

use crate::screen::faults::{name_of, retry_button};
use crate::screen::page::empty;
use crate::screen::select::View;
use crate::screen::select::removal::Target;
use crate::screen::settings::{describe_range, dropdown};
use crate::screen::{Done, Screen, Text};

impl View<'_> {
    pub(super) fn render_installed(&self) -> Markup {
        let state = &self.snapshot.state;
        if state.mods.is_empty() {
            return self.render_no_mods();
        }
        let costs = self.screen.control.mod_costs().unwrap_or_default();
        let faults = self.screen.faults.open(state);
        let rank = |info: &ModInfo| faults.iter().position(|fault| fault.mod_id == info.id);
        let mut mods: Vec<_> = self.list_mods().collect();
        mods.sort_by_key(|(_, info)| rank(info).unwrap_or(usize::MAX));
        let has_sidecar_failed = faults.iter().any(|fault| fault.mod_id.is_empty());
        html! {
            @if let Some(sidecar) = state.sidecar.as_ref().filter(|_| has_sidecar_failed) { (self.last_fault(&sidecar.fault)) }
            div.panels.cards #installed data-poll {
                @for (status, info) in mods {
                    (self.card(status, info, costs.get(&info.id), rank(info).is_some() && info.block.is_none()))
                }
            }
        }
    }

    pub(super) fn render_no_mods(&self) -> Markup {
        empty(
            Icon::Puzzle,
            self.text.get("mods.empty"),
            self.text.get("mods.empty.hint"),
        )
    }

    fn card(
        &self,
        status: &ModStatus,
        info: &ModInfo,
        cost: Option<&ModCost>,
        has_failed: bool,
    ) -> Markup {
        let text = self.text;
        let (state, tone) = match info.state() {
            ModState::Running => ("running", "good"),
            ModState::Restarting => ("restarting", "warn"),
            ModState::Quarantined => ("quarantined", "bad"),
            ModState::Disabled => ("disabled", ""),
            _ if info.block.is_some() => ("blocked", "warn"),
            ModState::Failed => ("failed", "bad"),
            _ => ("starting", ""),
        };
        let name = name_of(text, info);
        let description = text.choose(&info.descriptions, &info.description);
        html! {
            article.panel.mod.failed[has_failed] id={ "mod-" (info.id) } aria-label=(name) {
                header {
                    div { h2 { (name) } p.muted { (info.id) " " (info.version) } }
                    span.chip.(tone) { (text.get(&format!("mods.state.{state}"))) }
                    (form("enable", &info.id, "", name, html! {
                        input type="checkbox" role="switch" name="flag" value="true" checked[status.enabled]
                            aria-label=(text.fill("mods.enabled", &[("name", &name)]));
                    }))
                }
                @if !description.is_empty() { p { (description) } }
                dl.facts {
                    (self.render_fact("mods.author", &info.author))
                    (self.render_fact("mods.license", &info.license))
                    (self.render_fact("mods.homepage", &info.homepage))
                    (self.render_relations(info))
                }
                @if let Some(block) = &info.block {
                    (self.render_block(info, block))
                } @else if let Some(fault) = &info.fault {
                    (self.last_fault(&fault.message))
                }
                @if has_failed { (retry_button(text, &info.id)) }
                @if let Some(offer) = self.render_update_offer(&info.id) { (offer) }
                @for permission in &info.permissions {
                    @let granted = status.permissions.get(permission) == Some(&true);
                    @let label = text.get(&format!("mods.{permission}"));
                    (form("grant", &info.id, permission, label, toggle(label, granted)))
                    @if granted && permission == "stage" { (self.overlay_link("/overlay/stage", "overlay.stage")) }
                }
                @for option in status.options.iter().filter_map(|option| option.kind.as_ref()) {
                    (option_form(text, status, &info.id, option))
                }
                @for backfill in status.backfills.iter().filter(|backfill| backfill.done < backfill.total) {
                    p.muted { (text.fill("mods.backfill", &[("done", &backfill.done), ("total", &backfill.total)])) }
                }
                (self.cost(info, cost))
                footer {
                    (self.render_publisher_button(info))
                    // Without a manifest there is no telling whose data it would be.
                    @if !info.version.is_empty() { (self.remove_button(&Target::ModData { mod_id: &info.id, name: &info.name })) }
                    (self.render_uninstall_button(&info.id))
                }
            }
        }
    }

    fn cost(&self, info: &ModInfo, cost: Option<&ModCost>) -> Markup {
        let item = |key: &str, value: String| self.render_fact(key, &value);
        html! {
            dl.facts.cost {
                @if let Some(cost) = cost {
                    (item("mods.cpu", format!("{:.0} ms", cost.cpu_ms)))
                    (item("mods.memory", format!("{:.0} MB", cost.memory_bytes as f64 / 1e6)))
                    (item("mods.handler", format!("{:.2} ms", cost.handler_p99_ms)))
                }
                (item("mods.restarts", info.restarts.to_string()))
            }
        }
    }

    fn last_fault(&self, message: &str) -> Markup {
        html! { div.notice { strong { (self.text.get("mods.fault")) } p { (message) } } }
    }
}

fn option_form(text: Text, status: &ModStatus, mod_id: &str, option: &Kind) -> Markup {
    let (Kind::Toggle(ToggleOption { id, label, .. })
    | Kind::Number(NumberOption { id, label, .. })
    | Kind::Choice(ChoiceOption { id, label, .. })
    | Kind::Text(TextOption { id, label, .. })) = option
    else {
        return html! {};
    };
    let value = status.values.get(id).and_then(|value| value.value.as_ref());
    let written = match value {
        Some(Value::Number(number)) => number.to_string(),
        Some(Value::Text(text)) => text.clone(),
        _ => String::new(),
    };
    let labelled = |control: Markup| html! { label { (label) (control) } };
    let control = match option {
        Kind::Toggle(_) => toggle(label, value == Some(&Value::Flag(true))),
        Kind::Number(number) => labelled(html! {
            input type="number" name="number" value=(written) min=(number.min) max=(number.max) step=[number.step]
                data-invalid=(describe_range(text, number.min, number.max));
        }),
        Kind::Choice(choice) => {
            let labels = if choice.labels.is_empty() {
                &choice.choices
            } else {
                &choice.labels
            };
            let options = choice.choices.iter().zip(labels);
            let options = options.map(|(choice, label)| (choice.as_str(), label.as_str()));
            labelled(dropdown("text", &written, options))
        }
        Kind::Text(_) => labelled(
            html! { input name="text" value=(written) maxlength="128" autocomplete="off"; },
        ),
        _ => html! {},
    };
    form("option", mod_id, id, label, control)
}

fn toggle(label: &str, on: bool) -> Markup {
    html! { label { (label) input type="checkbox" role="switch" name="flag" value="true" checked[on]; } }
}

fn form(action: &str, mod_id: &str, key: &str, label: &str, control: Markup) -> Markup {
    html! {
        form id={ (action) "/" (mod_id) "/" (key) } method="post" action={ "/mods/" (action) } novalidate data-label=(label) {
            input type="hidden" name="mod_id" value=(mod_id);
            input type="hidden" name="key" value=(key);
            (control)
        }
    }
}

/// What any of the tab's forms sends. A switch that is off sends nothing.
#[derive(Deserialize)]
pub struct Fields {
    mod_id: String,
    /// The option or the permission.
    #[serde(default)]
    key: String,
    #[serde(default)]
    flag: bool,
    number: Option<f64>,
    text: Option<String>,
}

pub async fn enable(State(screen): State<Screen>, Form(fields): Form<Fields>) -> Done {
    update(screen, fields.mod_id, move |update| {
        update.enabled = Some(fields.flag)
    })
    .await
}

pub async fn grant(State(screen): State<Screen>, Form(fields): Form<Fields>) -> Done {
    update(screen, fields.mod_id, |update| {
        update.permissions = [(fields.key, fields.flag)].into()
    })
    .await
}

pub async fn set_option(State(screen): State<Screen>, Form(fields): Form<Fields>) -> Done {
    let value = fields
        .number
        .map(Value::Number)
        .or(fields.text.map(Value::Text));
    let value = value.or(Some(Value::Flag(fields.flag)));
    update(screen, fields.mod_id, |update| {
        update.options = [(fields.key, OptionValue { value })].into()
    })
    .await
}

async fn update(screen: Screen, mod_id: String, fill: impl FnOnce(&mut ModUpdate)) -> Done {
    let mut update = ModUpdate {
        mod_id,
        ..ModUpdate::default()
    };
    fill(&mut update);
    screen.act(|screen| screen.control.update_mod(update)).await
}
