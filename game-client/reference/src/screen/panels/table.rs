//! A mod's rows, which may be clicked.

use maud::{Markup, html};
use outrigger_host::v1::row_id::Value;
use outrigger_host::v1::{ResolvedRow, ResolvedTable};

use super::actions::action_form;
use super::{Text, absence};

pub fn render(text: Text, mod_id: &str, title: &str, table: &ResolvedTable) -> Markup {
    if table.rows.is_empty() {
        let why = absence(text, table.availability()).unwrap_or(text.get("table.empty"));
        return html! { p.absent { (if table.empty.is_empty() { why } else { &table.empty }) } };
    }
    let rows = html! {
        table {
            thead { tr {
                @for column in &table.columns { th.number[column.is_numeric] scope="col" { (column.label) } }
            } }
            tbody { @for each in &table.rows { (row(table, each)) } }
        }
    };
    let rows = match table.action.as_str() {
        "" => rows,
        action => action_form(
            mod_id,
            html! { input type="hidden" name="id" value=(action); (rows) },
        ),
    };
    html! { div.scrolls role="region" aria-label=(title) tabindex="0" { (rows) } }
}

/// The button of a row that can be clicked is in its first cell, and covers all of them.
fn row(table: &ResolvedTable, row: &ResolvedRow) -> Markup {
    let id = row
        .id
        .as_ref()
        .and_then(|id| id.value.as_ref())
        .map(|id| match id {
            Value::Number(number) => ("number", number.to_string()),
            Value::Text(text) => ("text", text.clone()),
        });
    html! {
        tr aria-current=[row.is_selected.then_some("true")] {
            @for (index, (column, cell)) in table.columns.iter().zip(&row.cells).enumerate() {
                td.number[column.is_numeric] {
                    (cell)
                    @if let Some((name, value)) = id.as_ref().filter(|_| index == 0) {
                        button name=(name) value=(value) aria-label=(row.cells.join(", ")) {}
                    }
                }
            }
        }
    }
}
