//! A resolved tab for the terminal: the same data that the screen draws, in another renderer.

use outrigger_host::format_accuracy;
use outrigger_host::v1::resolved_panel::Content;
use outrigger_host::v1::{ResolvedField, ResolvedPanel, ResolvedTab};
use outrigger_proto::log::printable;

use crate::commands::report::{player, table};

const BAR_CELLS: f64 = 24.0;

pub fn text(tab: &ResolvedTab) -> String {
    tab.panels.iter().map(panel).collect::<Vec<_>>().join("\n")
}

fn panel(panel: &ResolvedPanel) -> String {
    let rows: Vec<Vec<String>> = match &panel.content {
        Some(Content::Metrics(all) | Content::Bars(all) | Content::Radar(all)) => {
            all.fields.iter().map(|field| row(field, all.max)).collect()
        }
        Some(Content::Leaderboard(ranking)) => {
            let entries = ranking.entries.iter();
            entries
                .map(|entry| {
                    vec![
                        player(&entry.player_name),
                        format_accuracy(entry.accuracy),
                        String::new(),
                    ]
                })
                .collect()
        }
        Some(Content::Timeline(timeline)) => {
            let series = timeline.series.iter();
            series
                .map(|curve| {
                    vec![
                        curve.label.clone(),
                        curve.points.len().to_string(),
                        "points".to_owned(),
                    ]
                })
                .collect()
        }
        Some(Content::Text(text)) => return format!("{}\n", printable(text)),
        Some(Content::Table(all)) => {
            let labels: Vec<_> = all
                .columns
                .iter()
                .map(|column| column.label.as_str())
                .collect();
            let rows = table(&labels, all.rows.iter().map(|row| row.cells.clone()));
            return format!("{}\n{rows}", printable(&panel.title));
        }
        _ => Vec::new(),
    };
    table(&[&panel.title, ">", ""], rows.into_iter())
}

fn row(field: &ResolvedField, max: f64) -> Vec<String> {
    let share = field
        .number
        .filter(|_| max > 0.0)
        .map_or(0.0, |number| (number / max).min(1.0));
    vec![
        field.label.clone(),
        field.text.clone(),
        "█".repeat((share * BAR_CELLS).round() as usize),
    ]
}
