//! Uninstalls a mod, once the player has confirmed it.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::Error;
use outrigger_host::v1::{RelationKind, UninstallRequest};
use serde::Deserialize;

use crate::screen::dialog::render_confirmation;
use crate::screen::faults::name_of;
use crate::screen::icons::{self, icon};
use crate::screen::select::View;
use crate::screen::{Done, Screen};

impl View<'_> {
    pub(super) fn render_uninstall_button(&self, mod_id: &str) -> Markup {
        html! {
            button.quiet.aside.remove name="uninstall" data-param="uninstall" value=(mod_id) aria-haspopup="dialog" {
                (icon(icons::CROSS)) (self.text.get("manager.uninstall"))
            }
        }
    }

    /// The confirmation that the address asks for, if its mod is installed.
    pub fn render_uninstall_dialog(&self) -> Option<Markup> {
        let (text, (_, info)) = (self.text, self.find_mod(&self.address.uninstall)?);
        let dependents = self.list_mods().filter(|(status, other)| {
            let mut relations = other.relations.iter();
            status.enabled
                && relations.any(|it| it.kind() == RelationKind::Dependency && it.mod_id == info.id)
        });
        let dependents: Vec<_> = dependents.map(|(_, other)| name_of(text, other)).collect();
        let render_form = |is_forced: bool, label: &str| {
            html! {
                form method="post" action="/mods/uninstall" {
                    input type="hidden" name="force" value=(is_forced);
                    button.danger name="mod_id" value=(info.id) { (text.get(label)) }
                }
            }
        };
        let details = html! {
            strong { (name_of(text, info)) " " (info.version) }
            p.muted { (text.get("manager.uninstall.effect")) }
            @if !dependents.is_empty() {
                p.warn { (text.fill("manager.uninstall.dependents", &[("names", &dependents.join(", "))])) }
            }
            div #unmanaged aria-live="polite" {
                @if *self.screen.mod_manager.unmanaged_mod_id.lock() == info.id {
                    p.warn { (text.get("manager.uninstall.unmanaged")) }
                    (render_form(true, "manager.uninstall.force"))
                }
            }
        };
        let (question, form) = (
            text.get("manager.uninstall.question"),
            render_form(false, "manager.uninstall"),
        );
        Some(render_confirmation(
            text,
            "uninstall",
            question,
            details,
            form,
        ))
    }
}

#[derive(Deserialize)]
pub struct UninstallFields {
    mod_id: String,
    force: bool,
}

pub async fn uninstall_mod(
    State(screen): State<Screen>,
    Form(UninstallFields { mod_id, force }): Form<UninstallFields>,
) -> Done {
    let uninstall = move |screen: &Screen| {
        let request = UninstallRequest {
            mod_id: mod_id.clone(),
            force,
        };
        let result = screen.control.uninstall_mod(request);
        *screen.mod_manager.unmanaged_mod_id.lock() = match result {
            Err(Error::Unsupported(_)) if !force => mod_id,
            _ => String::new(),
        };
        result
    };
    screen.act_with_cause(uninstall).await
}
