//! Fills a table with its mod's rows.

use outrigger_proto::translation::in_language;
use outrigger_proto::v1::Availability::{Ready, Unavailable};
use outrigger_proto::v1::{self, cell, live_value};

use crate::number::format_number;

pub fn resolve(
    panel: &v1::TablePanel,
    value: Option<&live_value::Value>,
    language: &str,
) -> v1::ResolvedTable {
    let given = rows(value);
    let rows = given.unwrap_or_default();
    let column = |(index, column): (usize, &v1::TableColumn)| v1::ResolvedColumn {
        label: column.label.clone(),
        is_numeric: (rows.iter())
            .any(|row| matches!(cell_at(row, index), Some(cell::Value::Number(_)))),
    };
    let row = |row: &v1::Row| {
        let columns = panel.columns.iter().enumerate();
        let cells =
            columns.map(|(index, column)| write_cell(cell_at(row, index), column, language));
        v1::ResolvedRow {
            id: panel.action.as_ref().and_then(|_| row.id.clone()),
            cells: cells.collect(),
            is_selected: row.selected(),
        }
    };
    v1::ResolvedTable {
        availability: given.map_or(Unavailable, |_| Ready).into(),
        columns: panel.columns.iter().enumerate().map(column).collect(),
        rows: rows.iter().map(row).collect(),
        action: panel.action().to_owned(),
        empty: panel.empty().to_owned(),
    }
}

/// The rows that a value holds, if it is fit for a table.
pub fn rows(value: Option<&live_value::Value>) -> Option<&[v1::Row]> {
    match value? {
        live_value::Value::Rows(rows) => Some(&rows.items),
        // Nothing in an empty list says what it is a list of.
        live_value::Value::Series(series) if series.items.is_empty() => Some(&[]),
        _ => None,
    }
}

fn cell_at(row: &v1::Row, index: usize) -> Option<&cell::Value> {
    row.cells.get(index)?.value.as_ref()
}

fn write_cell(cell: Option<&cell::Value>, column: &v1::TableColumn, language: &str) -> String {
    match cell {
        Some(cell::Value::Text(text)) => in_language(text, language).to_owned(),
        Some(cell::Value::Number(number)) => {
            let unit = column.unit();
            // "12 ms", but "12%".
            let gap = if unit.starts_with(char::is_alphanumeric) {
                " "
            } else {
                ""
            };
            format_number(*number, column.decimals) + gap + unit
        }
        _ => String::new(),
    }
}
