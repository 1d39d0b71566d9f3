//! The top of a ranking, and how a play's figures are written wherever they appear.

use maud::{Markup, html};
use outrigger_host::format_accuracy;
use outrigger_host::v1::{LeaderboardEntry, PerformanceScale, ResolvedLeaderboard};

use super::{Text, absence};

pub fn render(text: Text, ranking: &ResolvedLeaderboard) -> Markup {
    let nothing = ranking
        .entries
        .is_empty()
        .then(|| text.get("ranking.empty"));
    if let Some(why) = absence(text, ranking.availability()).or(nothing) {
        return html! { p.absent { (why) } };
    }
    html! {
        table {
            tr {
                th aria-label=(text.get("ranking.rank")) { "#" }
                th { (text.get("ranking.player")) }
                th { (text.get("ranking.accuracy")) }
                @if let Some(scale) = &ranking.performance { th { (scale.unit) } }
                th { (text.get("ranking.rate")) }
            }
            @for entry in &ranking.entries {
                tr {
                    td { (entry.rank) }
                    td.one-line { (player_name(text, entry.player_name.as_deref())) }
                    td { strong { (format_accuracy(entry.accuracy)) } }
                    @if ranking.performance.is_some() { td { (performance(entry, None)) } }
                    td { (rate(entry.rate)) }
                }
            }
        }
        @if ranking.entries.iter().any(|entry| entry.performance_nonstandard) {
            small.muted { (text.get("ranking.nonstandard")) }
        }
    }
}

pub fn player_name(text: Text, recorded: Option<&str>) -> &str {
    recorded.unwrap_or(text.get("ranking.unknown"))
}

/// An unofficial value gets a star in place of the unit.
pub fn performance(entry: &LeaderboardEntry, scale: Option<&PerformanceScale>) -> String {
    match (entry.performance, scale) {
        (None, _) => "–".to_owned(),
        (Some(value), _) if entry.performance_nonstandard => format!("{value:.1}*"),
        (Some(value), Some(scale)) => format!("{value:.1} {}", scale.unit),
        (Some(value), None) => format!("{value:.1}"),
    }
}

pub fn rate(rate: f64) -> String {
    format!("{}×", (rate * 100.0).round() / 100.0)
}
