//! The controls that change a setting, and the handler that they post to.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::v1::{Choice, SettingsUpdate};
use serde::Deserialize;

use super::text::humanize_key;
use super::{Done, Screen, Text};

/// One labelled control in a form of its own, which is sent on each change.
pub fn setting(label: &str, control: Markup) -> Markup {
    html! {
        form method="post" action="/settings" novalidate data-label=(label) {
            label { span.caption.one-line { (label) } (control) }
        }
    }
}

/// The attribute `data-invalid` of a number input: what the page says of a value out of range.
pub fn describe_range(text: Text, min: f64, max: f64) -> String {
    text.fill("error.range", &[("min", &min), ("max", &max)])
}

/// `options` are pairs of a value and its label.
pub fn dropdown<'a>(
    name: &str,
    chosen: &str,
    options: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Markup {
    html! {
        select name=(name) {
            @for (value, label) in options {
                option value=(value) selected[value == chosen] { (label) }
            }
        }
    }
}

/// A dropdown of what the game and mods offer. `blank` labels the empty key. A choice whose mod
/// has stopped stays in the list, since it will apply again when the mod is back.
pub fn choices(
    text: Text,
    name: &str,
    chosen: &str,
    blank: Option<&str>,
    offered: &[Choice],
) -> Markup {
    let withdrawn = !chosen.is_empty() && offered.iter().all(|choice| choice.key != chosen);
    let withdrawn =
        withdrawn.then(|| text.fill("options.withdrawn", &[("key", &humanize_key(chosen))]));
    let offered = offered
        .iter()
        .map(|choice| (choice.key.as_str(), choice.name.as_str()));
    let options = blank.map(|label| ("", label)).into_iter().chain(offered);
    let options = options.chain(withdrawn.as_deref().map(|label| (chosen, label)));
    html! { div.withdrawn[withdrawn.is_some()] { (dropdown(name, chosen, options)) } }
}

#[derive(Deserialize)]
#[serde(remote = "SettingsUpdate", deny_unknown_fields)]
struct Fields {
    rate: Option<f64>,
    judgement: Option<String>,
    calculator: Option<String>,
    scroll_speed: Option<String>,
    scroll_setting: Option<f64>,
    modifier: Option<String>,
    filter: Option<String>,
    language: Option<String>,
    theme: Option<String>,
    player_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Update(#[serde(with = "Fields")] SettingsUpdate);

pub async fn update(State(screen): State<Screen>, Form(update): Form<Update>) -> Done {
    screen
        .act(|screen| screen.control.update_settings(update.0))
        .await
}
