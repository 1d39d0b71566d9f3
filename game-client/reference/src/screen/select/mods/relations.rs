//! Shows what a mod's manifest says of other mods, and why a mod is blocked.

use maud::{Markup, html};
use outrigger_host::v1::{BlockReason, ModBlock, ModInfo, ModRelation, RelationKind};

use crate::screen::faults::describe_block;
use crate::screen::select::View;

const KINDS: [(RelationKind, &str); 4] = [
    (RelationKind::Dependency, "manager.relation.dependency"),
    (
        RelationKind::OptionalDependency,
        "manager.relation.optional",
    ),
    (RelationKind::Conflict, "manager.relation.conflict"),
    (RelationKind::LoadAfter, "manager.relation.after"),
];

impl View<'_> {
    /// Terms for a `dl.facts`.
    pub(super) fn render_relations(&self, info: &ModInfo) -> Markup {
        let describe = |relation: &ModRelation| match relation.range.as_str() {
            "" | "*" => self.get_name_or_id(&relation.mod_id).to_owned(),
            range => format!("{} {range}", self.get_name_or_id(&relation.mod_id)),
        };
        html! {
            @for (kind, key) in KINDS {
                @let relations = info.relations.iter().filter(|it| it.kind() == kind);
                (self.render_fact(key, &relations.map(describe).collect::<Vec<_>>().join(", ")))
            }
        }
    }

    /// The reason, with a button that removes it where one can.
    pub(super) fn render_block(&self, info: &ModInfo, block: &ModBlock) -> Markup {
        let (text, state, other_id) = (self.text, &self.snapshot.state, &block.other_mod_id);
        let get_label = |key| text.fill(key, &[("name", &self.get_name_or_id(other_id))]);
        let render_switch = |is_enabled: bool, key| {
            html! {
                form method="post" action="/mods/enable" {
                    input type="hidden" name="flag" value=(is_enabled);
                    button name="mod_id" value=(other_id) { (get_label(key)) }
                }
            }
        };
        html! {
            div.notice.caution { p { (describe_block(state, info, block)) } }
            @match block.reason() {
                BlockReason::DependencyDisabled => (render_switch(true, "manager.block.enable")),
                BlockReason::Conflict => (render_switch(false, "manager.block.disable")),
                BlockReason::DependencyMissing if state.has_index => {
                    (self.render_install_button(other_id, &get_label("manager.block.install")))
                }
                BlockReason::Publisher => button name="review" data-param="publisher" value=(info.id) aria-haspopup="dialog" {
                    (text.get("manager.block.review"))
                },
                _ => {}
            }
        }
    }
}
