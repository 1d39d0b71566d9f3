//! The start page: how a mod for this game begins, and all that the game defines.

use maud::{Markup, html};
use outrigger_proto::contract::STAGE_PERMISSION;

use super::html::{START_PAGE, render_layout, render_text};
use super::reference::{GAME_TYPES_PAGE, Module, Reference};

pub fn render_overview(reference: &Reference) -> Markup {
    let (contract, info) = (reference.contract, reference.contract.info());
    let (id, version) = (&info.id, &info.version);
    let file = contract
        .sources()
        .first()
        .map_or("game.proto", |it| &it.name);
    let manifest = format!(
        "{{\n  \"id\": \"my-mod\", \"name\": \"My mod\", \"version\": \"0.1.0\", \"apiVersion\": 1,\n  \
         \"game\": {{ \"id\": {id:?}, \"version\": \"^{version}\" }}\n}}"
    );
    let permissions = info
        .permissions
        .iter()
        .map(|it| (it.id.as_str(), it.label.as_str()));
    let permissions = permissions.chain([(STAGE_PERMISSION, "Draw over the game")]);
    let content = html! {
        h1 { "Modding " (info.title()) }
        p { "A mod is a directory of TypeScript. With the game's contract, these commands create one and run it, and reload it on each save:" }
        pre { code { "outrigger new my-mod --game " (file) "\noutrigger dev my-mod" } }
        p { "Its " code { "mod.json" } " says which versions of the game it is for:" }
        pre { code { (manifest) } }
        @for page in reference.pages.iter().filter(|it| it.file_name != GAME_TYPES_PAGE) {
            @let items = Vec::from_iter(page.items.iter().filter(|it| it.module == Module::Game));
            @if !items.is_empty() {
                h2 { a href=(page.file_name) { (page.title) } }
                table {
                    @for item in items {
                        tr {
                            th scope="row" { a href=(page.format_url(item)) { code { (item.name) } } }
                            td { (render_text(&item.comment.join(" "))) }
                        }
                    }
                }
            }
        }
        h2 { "Permissions" }
        p { "A mod lists these under " code { "permissions" } " in its manifest, and the player grants each one." }
        table {
            @for (id, label) in permissions { tr { th scope="row" { code { (id) } } td { (label) } } }
        }
        (render_ids("Tabs", "`tabs.extend` adds panels to these tabs of the game:", &info.tabs))
        (render_ids("Kits", "Besides Outrigger's core, the game has these kits:", &info.kits))
    };
    render_layout(reference, START_PAGE, "Overview", content)
}

fn render_ids(title: &str, introduction: &str, ids: &[String]) -> Markup {
    html! {
        @if !ids.is_empty() {
            h2 { (title) }
            p { (render_text(&format!("{introduction} `{}`.", ids.join("`, `")))) }
        }
    }
}
