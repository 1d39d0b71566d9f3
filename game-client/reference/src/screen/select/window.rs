//! A long list, of which a page holds only some rows. `scripts/select.js` asks for the others.

use maud::{Markup, html};

/// How many rows a page holds.
pub const ROWS: u32 = 100;

pub struct Window<'a> {
    /// The part of the address that gives the first row.
    pub name: &'a str,
    pub label: &'a str,
    /// The list scrolls to its current row, or its top, whenever this changes.
    pub subject: String,
    pub current: Option<u32>,
    pub first: u32,
    pub total: u32,
}

impl Window<'_> {
    /// `rows` start at `first`, and each has a number that identifies it.
    pub fn render(&self, rows: impl ExactSizeIterator<Item = (u64, Markup)>) -> Markup {
        let first = self.first.min(self.total);
        let after = (self.total - first).saturating_sub(rows.len() as u32);
        // An attribute gives the spacers their height, since the pages allow no inline style.
        let spacer =
            |rows: u32| html! { svg width="1" height={ (rows) "em" } aria-hidden="true" {} };
        html! {
            div.window id=(self.name) data-window=(self.name) data-subject=(self.subject)
                data-current=[self.current] data-first=(first) data-total=(self.total) {
                (spacer(first))
                ol aria-label=(self.label) {
                    @for (place, (id, row)) in (first + 1..).zip(rows) {
                        li id={ (self.name) "-" (id) } aria-posinset=(place) aria-setsize=(self.total) { (row) }
                    }
                }
                (spacer(after))
            }
        }
    }
}
