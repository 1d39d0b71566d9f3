//! Renders the reference's pages. `maud` escapes every text, so a comment cannot add markup.

use maud::{DOCTYPE, Markup, html};

use super::reference::{Item, Module, Page, Reference, Table, split_tokens};

pub const START_PAGE: &str = "index.html";

pub fn render_page(reference: &Reference, page: &Page) -> Markup {
    let content = html! {
        h1 { (page.title) }
        p { (render_text(page.introduction)) }
        @if page.items.is_empty() { p { "This game has none." } }
        @for item in &page.items { (render_item(reference, item)) }
    };
    render_layout(reference, page.file_name, page.title, content)
}

pub fn render_layout(
    reference: &Reference,
    file_name: &str,
    title: &str,
    content: Markup,
) -> Markup {
    let game = reference.contract.info().title();
    let get_current = |target: &str| (target == file_name).then_some("page");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (game) " modding reference" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="style.css";
                script src="search-index.js" defer {}
                script src="search.js" defer {}
            }
            body {
                nav {
                    a.game href=(START_PAGE) { (game) }
                    input id="search-box" type="search" placeholder="Search (press /)" aria-label="Search" autocomplete="off";
                    a href=(START_PAGE) aria-current=[get_current(START_PAGE)] { "Overview" }
                    @for page in reference.pages.iter().filter(|it| !it.items.is_empty()) {
                        a href=(page.file_name) aria-current=[get_current(page.file_name)] { (page.title) }
                        @if page.file_name == file_name {
                            ul { @for item in &page.items { li { a href={ "#" (item.name) } { (item.name) } } } }
                        }
                    }
                }
                div id="search-results" aria-live="polite" hidden {}
                main { (content) }
            }
        }
    }
}

/// Text in which backticks mark code.
pub fn render_text(text: &str) -> Markup {
    // With an odd count, a backtick is only a character.
    let is_marked = text.matches('`').count().is_multiple_of(2);
    html! {
        @for (index, part) in text.split(|c| is_marked && c == '`').enumerate() {
            @if index.is_multiple_of(2) { (part) } @else { code { (part) } }
        }
    }
}

fn render_item(reference: &Reference, item: &Item) -> Markup {
    html! {
        section id=(item.name) {
            h2 { a href={ "#" (item.name) } { (item.name) } }
            (render_comment(&item.comment))
            pre { (render_code(reference, item.module, &item.code)) }
            @if !item.notes.is_empty() {
                ul.notes { @for note in &item.notes { li { (render_text(note)) } } }
            }
            @for table in item.tables.iter().filter(|it| !it.members.is_empty()) {
                (render_table(reference, item.module, table))
            }
        }
    }
}

fn render_table(reference: &Reference, module: Module, table: &Table) -> Markup {
    html! {
        table {
            caption { (table.caption) }
            @for member in &table.members {
                tr {
                    th scope="row" { (render_code(reference, module, member.code.trim_start_matches("| "))) }
                    td {
                        (render_comment(&member.comment))
                        @for bound in &member.bounds { span.bound { (render_text(bound)) } " " }
                    }
                }
            }
        }
    }
}

fn render_comment(lines: &[String]) -> Markup {
    let paragraphs = lines.split(String::is_empty).filter(|it| !it.is_empty());
    html! { @for paragraph in paragraphs { p { (render_text(&paragraph.join(" "))) } } }
}

/// TypeScript, with a link on the name of each type.
fn render_code(reference: &Reference, module: Module, code: &str) -> Markup {
    html! {
        code {
            @for token in split_tokens(code) {
                @if let Some(url) = reference.find_type_url(module, token) {
                    a href=(url) { (token.trim_start_matches("sdk.")) }
                } @else if token.starts_with('"') {
                    span.string { (token) }
                } @else {
                    (token)
                }
            }
        }
    }
}
