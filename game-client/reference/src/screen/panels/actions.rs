//! A mod's buttons, and the way of a click to its mod.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::v1::row_id::Value;
use outrigger_host::v1::{ActRequest, ResolvedButtons, RowId};
use serde::Deserialize;

use crate::screen::{Done, Screen};

pub fn buttons(mod_id: &str, panel: &ResolvedButtons) -> Markup {
    action_form(
        mod_id,
        html! {
            @for button in &panel.buttons { button name="id" value=(button.id) { (button.label) } }
        },
    )
}

pub fn action_form(mod_id: &str, controls: Markup) -> Markup {
    html! {
        form method="post" action="/mods/act" data-repeats {
            input type="hidden" name="mod_id" value=(mod_id);
            (controls)
        }
    }
}

#[derive(Deserialize)]
pub struct Click {
    mod_id: String,
    id: String,
    /// A row's id is one of these.
    number: Option<f64>,
    text: Option<String>,
}

pub async fn act(State(screen): State<Screen>, Form(click): Form<Click>) -> Done {
    let row = click
        .number
        .map(Value::Number)
        .or(click.text.map(Value::Text));
    let request = ActRequest {
        mod_id: click.mod_id,
        id: click.id,
        row: row.map(|value| RowId { value: Some(value) }),
    };
    screen.act(move |screen| screen.control.act(&request)).await
}
