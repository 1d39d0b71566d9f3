//! Generates the static API reference that a studio publishes for its modders.

mod entries;
mod html;
mod overview;
mod reference;
mod sdk;

use outrigger_proto::Contract;
use serde_json::{Value, json};

use self::reference::Reference;
use super::GeneratedFile;

/// The first file is the start page.
pub fn generate_docs(contract: &Contract) -> Vec<GeneratedFile> {
    let reference = Reference::new(contract);
    let pages = reference.pages.iter();
    let pages = pages.map(|page| {
        (
            page.file_name,
            html::render_page(&reference, page).into_string(),
        )
    });
    let start_page = (
        html::START_PAGE,
        overview::render_overview(&reference).into_string(),
    );
    let assets = [
        ("style.css", include_str!("style.css").to_owned()),
        ("search.js", include_str!("search.js").to_owned()),
        // A script, since a page under file:// cannot fetch JSON.
        (
            "search-index.js",
            format!(
                "globalThis.searchIndex = {};\n",
                build_search_index(&reference)
            ),
        ),
    ];
    let files = [start_page].into_iter().chain(pages).chain(assets);
    files
        .map(|(name, text)| GeneratedFile {
            name: name.to_owned(),
            text,
        })
        .collect()
}

fn build_search_index(reference: &Reference) -> Value {
    let items = reference
        .pages
        .iter()
        .flat_map(|page| page.items.iter().map(move |it| (page, it)));
    let records = items.map(|(page, item)| {
        let members = item.tables.iter().flat_map(|table| &table.members);
        let members = members.map(|it| match it.comment.join(" ").as_str() {
            "" => it.code.clone(),
            comment => format!("{} · {comment}", it.code),
        });
        let lines = [item.comment.join(" ")]
            .into_iter()
            .chain(item.notes.clone())
            .chain(members);
        json!({
            "name": item.name,
            "page": page.title,
            "url": page.format_url(item),
            "lines": Vec::from_iter(lines),
        })
    });
    records.collect()
}
