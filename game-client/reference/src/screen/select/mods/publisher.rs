//! Shows who signed a mod, and lets the player accept another publisher.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::Error;
use outrigger_host::v1::{BlockReason, ModInfo, ModUpdate, SignatureState};
use serde::Deserialize;

use crate::screen::dialog::{dialog, render_confirmation};
use crate::screen::faults::name_of;
use crate::screen::icons::{self, icon};
use crate::screen::select::View;
use crate::screen::{Done, Screen};

impl View<'_> {
    /// Says that a mod is unsigned, or gives the start of its `publisher_key`.
    pub(super) fn render_signature(&self, publisher_key: &str) -> Markup {
        html! {
            @if publisher_key.is_empty() {
                (icon(icons::SHIELD)) (self.text.get("manager.unsigned"))
            } @else {
                span.good { (icon(icons::SHIELD_CHECK)) } (self.text.get("manager.signed")) " "
                code { (format!("{publisher_key:.8}")) }
            }
        }
    }

    pub(super) fn render_publisher_button(&self, info: &ModInfo) -> Markup {
        html! {
            @if info.signature() != SignatureState::Unspecified {
                button.quiet.aside.signature name="publisher" data-param="publisher" value=(info.id) aria-haspopup="dialog" {
                    @if info.signature() == SignatureState::Invalid {
                        span.bad { (icon(icons::WARNING)) } (self.text.get("manager.invalid"))
                    } @else {
                        (self.render_signature(&info.publisher_key))
                    }
                }
            }
        }
    }

    /// The dialog that the address asks for, if its mod is installed.
    pub fn render_publisher_dialog(&self) -> Option<Markup> {
        let (text, (status, info)) = (self.text, self.find_mod(&self.address.publisher)?);
        let explanation = match info.signature() {
            SignatureState::Valid => "manager.signed.hint",
            SignatureState::Invalid => "manager.invalid.hint",
            _ => "manager.unsigned.hint",
        };
        let render_key = |label: &str, key: &str| {
            html! { @if !key.is_empty() { div { p.caption { (text.get(label)) } code.key { (key) } } } }
        };
        let details = html! {
            strong { (name_of(text, info)) " " (info.version) }
            p.muted { (text.get(explanation)) }
            @if !info.signature_error.is_empty() { div.notice { p { (info.signature_error) } } }
            (render_key("manager.key", &info.publisher_key))
            @if status.pinned_key != info.publisher_key { (render_key("manager.key.pinned", &status.pinned_key)) }
        };
        if (info.block.as_ref()).is_none_or(|it| it.reason() != BlockReason::Publisher) {
            return Some(dialog(
                text,
                "publisher",
                text.get("manager.publisher"),
                details,
            ));
        }
        let details = html! { (details) p.warn { (text.get("manager.accept.effect")) } };
        let form = html! {
            form method="post" action="/mods/accept" {
                input type="hidden" name="publisher_key" value=(info.publisher_key);
                button.danger name="mod_id" value=(info.id) { (text.get("manager.accept")) }
            }
        };
        let question = text.get("manager.accept.question");
        Some(render_confirmation(
            text,
            "publisher",
            question,
            details,
            form,
        ))
    }
}

#[derive(Deserialize)]
pub struct AcceptFields {
    mod_id: String,
    /// The key that the player was shown.
    publisher_key: String,
}

pub async fn accept_publisher(
    State(screen): State<Screen>,
    Form(fields): Form<AcceptFields>,
) -> Done {
    let accept = move |screen: &Screen| {
        let snapshot = screen.control.snapshot();
        let mut infos = snapshot.state.mods.iter().flat_map(|status| &status.info);
        if !infos.any(|it| it.id == fields.mod_id && it.publisher_key == fields.publisher_key) {
            let message = format!("the signature of {} has changed again", fields.mod_id);
            return Err(Error::NotFound(message));
        }
        screen.control.update_mod(ModUpdate {
            mod_id: fields.mod_id,
            accept_publisher: true,
            ..ModUpdate::default()
        })
    };
    screen.act_with_cause(accept).await
}
