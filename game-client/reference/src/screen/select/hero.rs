//! The banner of the selected chart.

use maud::{Markup, html};
use outrigger_library::scoring::{Chart, NoteKind};

use super::View;
use super::charts::joined;
use crate::commands::report::minutes;

/// How much of the chart the banner shows, in real time, and how many notes at most.
const EXCERPT_MS: f64 = 3600.0;
const EXCERPT_NOTES: usize = 200;

impl View<'_> {
    pub(super) fn hero(&self) -> Markup {
        let text = self.text;
        let Some(info) = &self.snapshot.state.selected else {
            return html! { header.hero { div { h1.one-line { (text.get("nav.songs")) } } } };
        };
        let creator = (!info.creator.is_empty())
            .then(|| text.fill("chart.by", &[("creator", &info.creator)]));
        html! {
            header.hero {
                div {
                    h1.one-line title=(info.title) { (self.title_of(info)) }
                    p.one-line.muted { (joined(&[&info.artist, &creator.unwrap_or_default()])) }
                    ul {
                        @if !info.difficulty.is_empty() { li.chip.one-line { (info.difficulty) } }
                        li.chip { (info.keys) "K" }
                        li.chip { (minutes(info.duration_ms / self.rate())) }
                        li.chip { (format!("{:.0} BPM", info.bpm * self.rate())) }
                    }
                }
                @if let Some(chart) = &self.chart { div.excerpt { (excerpt(chart, self.rate())) } }
            }
        }
    }
}

/// Notes from the middle of the chart, with time running to the right and a lane for each column.
fn excerpt(chart: &Chart, rate: f64) -> Markup {
    let notes = &chart.notes[chart.notes.len() / 2..];
    let start = notes.first().map_or(0.0, |note| note.time_ms);
    let across = |time_ms: f64| ((time_ms - start) / rate).round().min(EXCERPT_MS);
    let notes = notes
        .iter()
        .filter(|note| note.kind != NoteKind::Mine)
        .take(EXCERPT_NOTES);
    html! {
        svg viewBox={ "0 -0.3 " (EXCERPT_MS) " " (f64::from(chart.keys) + 0.4) }
            preserveAspectRatio="none" aria-hidden="true" {
            @for note in notes.take_while(|note| across(note.time_ms) < EXCERPT_MS) {
                @let (x, length) = (across(note.time_ms), across(note.end_ms) - across(note.time_ms));
                g.second[note.column.min(chart.keys - 1 - note.column) % 2 == 1] {
                    @if length > 0.0 { rect x=(x) y={ (note.column) ".15" } width=(length) height="0.5" opacity="0.35" {} }
                    rect x=(x) y=(note.column) width="44" height="0.8" rx="14" ry="0.08" {}
                }
            }
        }
    }
}
