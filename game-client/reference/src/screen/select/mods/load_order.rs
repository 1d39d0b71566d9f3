//! The view of the load order, and of the conflicts that it decides.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::Error;
use outrigger_host::v1::{Conflict, ConflictKind, ModInfo, RelationKind};
use serde::Deserialize;

use crate::screen::faults::name_of;
use crate::screen::icons::{self, icon};
use crate::screen::select::View;
use crate::screen::settings::describe_range;
use crate::screen::{Done, Screen};

impl View<'_> {
    pub(super) fn render_load_order(&self) -> Markup {
        let (text, conflicts) = (self.text, &self.snapshot.state.conflicts);
        let mods: Vec<_> = self.list_mods().collect();
        if mods.is_empty() {
            return self.render_no_mods();
        }
        // Whether the mod at `index` can change places with the next one.
        let can_swap = |index: usize| match mods.get(index..index + 2) {
            Some([(_, first), (_, second)]) => !must_load_after(second, &first.id),
            _ => false,
        };
        html! {
            section.panel.rows #load-order {
                p.muted { (text.get("manager.order.hint")) }
                ol {
                    @for (index, (status, info)) in mods.iter().enumerate() {
                        @let name = name_of(text, info);
                        @let label = text.fill("manager.order.position", &[("name", &name)]);
                        li id={ "order-" (info.id) } {
                            form method="post" action="/mods/move" novalidate data-label=(label) {
                                input type="hidden" name="mod_id" value=(info.id);
                                input type="number" name="position" value=(index + 1) min="1" max=(mods.len())
                                    aria-label=(label) data-invalid=(describe_range(text, 1.0, mods.len() as f64));
                            }
                            div {
                                strong.muted[!status.enabled] { (name) }
                                @if !status.enabled { " " span.chip { (text.get("mods.state.disabled")) } }
                                dl.facts { (self.render_relations(info)) }
                            }
                            form method="post" action="/mods/move" data-repeats {
                                input type="hidden" name="mod_id" value=(info.id);
                                (self.render_move_button(name, -1, index > 0 && can_swap(index - 1)))
                                (self.render_move_button(name, 1, can_swap(index)))
                            }
                        }
                    }
                }
            }
            @if !conflicts.is_empty() {
                section.panel.rows #conflicts {
                    h2 { (text.count("manager.conflicts", conflicts.len() as u64)) }
                    ul { @for conflict in conflicts { (self.render_conflict(conflict)) } }
                }
            }
        }
    }

    fn render_move_button(&self, name: &str, offset: isize, is_possible: bool) -> Markup {
        let (key, outline) = match offset < 0 {
            true => ("manager.order.up", icons::CHEVRON_UP),
            false => ("manager.order.down", icons::CHEVRON_DOWN),
        };
        html! {
            // Unlike a disabled button, it keeps the focus when its mod reaches an end.
            button.quiet name="offset" value=(offset) type=[(!is_possible).then_some("button")]
                aria-disabled=[(!is_possible).then_some("true")] aria-label=(self.text.fill(key, &[("name", &name)])) {
                (icon(outline))
            }
        }
    }

    fn render_conflict(&self, conflict: &Conflict) -> Markup {
        let names = conflict.mods.iter().filter(|mod_id| !mod_id.is_empty());
        let names: Vec<_> = names.map(|mod_id| self.get_name_or_id(mod_id)).collect();
        let description = match conflict.kind() {
            ConflictKind::KeyBinding => self
                .text
                .fill("manager.conflict.key", &[("key", &conflict.key)]),
            _ => conflict.message.clone(),
        };
        html! { li { div { strong { (names.join(" · ")) } p.muted { (description) } } } }
    }
}

fn must_load_after(info: &ModInfo, other_id: &str) -> bool {
    (info.relations.iter()).any(|it| it.mod_id == other_id && it.kind() != RelationKind::Conflict)
}

#[derive(Deserialize)]
pub struct MoveFields {
    mod_id: String,
    /// The new position, from 1. Without it, the mod moves by `offset`.
    position: Option<usize>,
    #[serde(default)]
    offset: isize,
}

pub async fn move_mod(State(screen): State<Screen>, Form(fields): Form<MoveFields>) -> Done {
    let reorder = move |screen: &Screen| {
        let snapshot = screen.control.snapshot();
        let infos = snapshot.state.mods.iter().flat_map(|status| &status.info);
        let mut mod_ids: Vec<_> = infos.map(|info| info.id.clone()).collect();
        let not_installed = || Error::NotFound(format!("{} is not installed", fields.mod_id));
        let index = mod_ids.iter().position(|mod_id| *mod_id == fields.mod_id);
        let index = index.ok_or_else(not_installed)?;
        let new_index = match fields.position {
            Some(position) => position.saturating_sub(1),
            None => index.saturating_add_signed(fields.offset),
        };
        let mod_id = mod_ids.remove(index);
        mod_ids.insert(new_index.min(mod_ids.len()), mod_id);
        screen.control.set_load_order(mod_ids)
    };
    screen.act_with_cause(reorder).await
}
