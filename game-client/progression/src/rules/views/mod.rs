//! The answers to a viewer's questions, filtered before they are built.

mod atlas;
mod codex;
mod history;
mod plans;
mod quests;
mod recipes;
mod talents;

use outrigger_proto::Refusal;

use crate::Error;

const DEFAULT_PAGE_SIZE: usize = 50;

/// One page of the rows that the viewer may see, and the token of the next.
/// A token counts visible rows: a position in the catalogue would tell how many
/// entries lie undiscovered between them.
fn page<Row, View>(
    rows: impl Iterator<Item = Row>,
    size: u32,
    token: &str,
    view: impl FnMut(Row) -> View,
) -> Result<(Vec<View>, String), Error> {
    let skipped = match token {
        "" => 0,
        token => token.parse::<u32>().map_err(|_| {
            Refusal::new("pageToken", "must be the nextPageToken of an earlier page")
        })? as usize,
    };
    let size = match size {
        0 => DEFAULT_PAGE_SIZE,
        size => size as usize,
    };
    let mut rows = rows.skip(skipped);
    let views = rows.by_ref().take(size).map(view).collect();
    let next = rows.next().map(|_| (skipped + size).to_string());
    Ok((views, next.unwrap_or_default()))
}
