//! The one renderer of panels, whoever declared them.

mod actions;
mod files;
mod image;
mod leaderboard;
mod plot;
mod radar;
mod table;
mod timeline;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use outrigger_host::v1::resolved_panel::Content;
use outrigger_host::v1::{Availability, ResolvedField, ResolvedFields, ResolvedPanel};

pub use self::files::render_file_offers;
pub use self::leaderboard::{performance, player_name, rate};
use super::faults::get_mod_name;
use super::{Screen, Text};

pub fn routes() -> Router<Screen> {
    Router::new()
        .route("/mods/act", post(actions::act))
        .route("/mods/files/{id}", post(files::take_file))
        .route("/mods/images/{key}", get(image::serve))
}

/// A grid of panels, or nothing if there are none.
pub fn panels(screen: &Screen, text: Text, panels: &[ResolvedPanel]) -> Markup {
    html! {
        @if !panels.is_empty() {
            div.panels { @for each in panels { (panel(screen, text, each)) } }
        }
    }
}

fn panel(screen: &Screen, text: Text, panel: &ResolvedPanel) -> Markup {
    let (kind, content) = match &panel.content {
        Some(Content::Metrics(fields)) => ("metrics", metrics(text, fields)),
        Some(Content::Bars(fields)) => ("bars", bars(text, fields)),
        Some(Content::Radar(fields)) => ("radar", radar::render(text, fields)),
        Some(Content::Timeline(curves)) => ("timeline", timeline::render(text, curves)),
        Some(Content::Leaderboard(rows)) => ("leaderboard", leaderboard::render(text, rows)),
        Some(Content::Text(words)) => ("text", html! { p { (words) } }),
        Some(Content::Table(rows)) => (
            "table",
            table::render(text, &panel.mod_id, &panel.title, rows),
        ),
        Some(Content::Plot(points)) => ("plot", plot::render(text, points)),
        Some(Content::Image(picture)) => ("image", image::render(screen, picture)),
        Some(Content::Buttons(all)) => ("buttons", actions::buttons(&panel.mod_id, all)),
        _ => return html! {},
    };
    html! {
        section.panel.(kind) {
            header {
                @if !panel.title.is_empty() { h2 { (panel.title) } }
                // Named, so that a mod's panel cannot pass for the game's own.
                @if !panel.mod_id.is_empty() { small.one-line title=(panel.mod_id) { (get_mod_name(&screen.control.snapshot().state, &panel.mod_id)) } }
            }
            (content)
        }
    }
}

fn metrics(text: Text, metrics: &ResolvedFields) -> Markup {
    html! {
        dl {
            @for field in &metrics.fields {
                div { dt { (field.label) } dd { (value(text, field)) } }
            }
        }
    }
}

fn bars(text: Text, bars: &ResolvedFields) -> Markup {
    let place = |number| 100.0 * share(number, bars.min, bars.max);
    let percent = |share: f64| format!("{share:.1}%");
    html! {
        ul {
            @for field in &bars.fields {
                li {
                    span { (field.label) }
                    strong { (value(text, field)) }
                    svg role="img" aria-label={ (field.label) ": " (words(text, field)) " / " (bars.max) } {
                        @let (zero, end) = (place(0.0), place(field.number.unwrap_or(0.0)));
                        rect.negative[end < zero] x=(percent(zero.min(end))) width=(percent((end - zero).abs())) height="100%" {}
                        @if bars.min < 0.0 { line x1=(percent(zero)) x2=(percent(zero)) y2="100%" {} }
                    }
                }
            }
        }
    }
}

fn value(text: Text, field: &ResolvedField) -> Markup {
    html! { span.absent[field.availability() != Availability::Ready] { (words(text, field)) } }
}

fn words(text: Text, field: &ResolvedField) -> &str {
    absence(text, field.availability()).unwrap_or(&field.text)
}

/// What stands in for a value that is not there.
fn absence(text: Text, availability: Availability) -> Option<&'static str> {
    match availability {
        Availability::Ready => None,
        Availability::Pending => Some(text.get("value.pending")),
        Availability::Unavailable => Some(text.get("value.unavailable")),
    }
}

/// How far a number is from `min` to `max`, from 0 to 1.
fn share(number: f64, min: f64, max: f64) -> f64 {
    // Halved, since the span of the widest numbers is no number.
    let share = (number / 2.0 - min / 2.0) / (max / 2.0 - min / 2.0);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

fn short(number: f64) -> f64 {
    let rounded = (number * 100.0).round() / 100.0 + 0.0;
    if rounded.is_finite() { rounded } else { number }
}
