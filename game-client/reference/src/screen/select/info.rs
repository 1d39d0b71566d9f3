//! The Info tab: the game's own panels, drawn like any mod's.

use maud::Markup;
use outrigger_host::v1::resolved_panel::Content;
use outrigger_host::v1::{
    Availability, Icon, ResolvedField, ResolvedFields, ResolvedPanel, ResolvedSeries,
    ResolvedTimeline,
};
use outrigger_library::scoring::{Chart, ChartMetrics, Scorer};

use super::View;
use crate::screen::page::empty;
use crate::screen::panels::rate;

/// The most points in the density curve. Each covers a second at least.
const POINTS: f64 = 120.0;

impl View<'_> {
    pub(super) fn info(&self) -> Markup {
        let Some(chart) = &self.chart else {
            return self.no_chart();
        };
        let metrics = chart.metrics();
        self.panels(&[
            self.facts(&metrics),
            self.windows(chart),
            self.density(chart, &metrics),
        ])
    }

    pub(super) fn no_chart(&self) -> Markup {
        empty(
            Icon::Music,
            self.text.get("chart.none"),
            self.text.get("chart.none.hint"),
        )
    }

    fn facts(&self, metrics: &ChartMetrics) -> ResolvedPanel {
        let text = self.text;
        let facts = [
            ("info.notes", metrics.notes.to_string()),
            ("info.holds", format!("{:.0}%", 100.0 * metrics.hold_ratio)),
            (
                "info.average",
                format!("{:.1}", metrics.average_nps * self.rate()),
            ),
        ];
        let title = text.fill("info.facts", &[("rate", &rate(self.rate()))]);
        labelled(
            title,
            facts.map(|(key, value)| (text.get(key).to_owned(), value)),
        )
    }

    fn windows(&self, chart: &Chart) -> ResolvedPanel {
        let judgement = &self.snapshot.rules.judgement;
        let windows = Scorer::new(chart.clone(), judgement, None).windows(self.rate());
        let mut windows = windows.unwrap_or_default();
        // The last is Miss, which is no window to aim for.
        windows.pop();
        let title = self
            .text
            .fill("info.windows", &[("judgement", &judgement.name())]);
        let width = |ms: f64| format!("±{}", (ms * 10.0).round() / 10.0);
        labelled(
            title,
            windows
                .into_iter()
                .map(|tier| (tier.name, width(tier.window_ms))),
        )
    }

    fn density(&self, chart: &Chart, metrics: &ChartMetrics) -> ResolvedPanel {
        let seconds = (metrics.duration_ms / self.rate() / 1000.0).max(1.0);
        let count = seconds.min(POINTS) as usize;
        let curve = |key: &str, holds_only: bool| {
            let mut points = vec![0.0; count];
            for note in chart
                .playable_notes()
                .filter(|note| !holds_only || note.kind.is_long())
            {
                let along = (note.time_ms - metrics.first_note_ms) / metrics.duration_ms;
                points[((along * count as f64) as usize).min(count - 1)] += count as f64 / seconds;
            }
            ResolvedSeries {
                label: self.text.get(key).to_owned(),
                availability: Availability::Ready.into(),
                points,
            }
        };
        let series = vec![curve("info.notes", false), curve("info.holds", true)];
        let timeline = ResolvedTimeline {
            min: 0.0,
            max: series[0].points.iter().copied().fold(1.0, f64::max).ceil(),
            duration_ms: metrics.duration_ms / self.rate(),
            series,
        };
        panel(
            self.text.get("info.density").to_owned(),
            Content::Timeline(timeline),
        )
    }
}

fn labelled(title: String, values: impl IntoIterator<Item = (String, String)>) -> ResolvedPanel {
    let field = |(label, text)| ResolvedField {
        label,
        availability: Availability::Ready.into(),
        number: None,
        text,
    };
    let fields = values.into_iter().map(field).collect();
    panel(
        title,
        Content::Metrics(ResolvedFields {
            min: 0.0,
            max: 0.0,
            fields,
        }),
    )
}

fn panel(title: String, content: Content) -> ResolvedPanel {
    ResolvedPanel {
        mod_id: String::new(),
        title,
        content: Some(content),
    }
}
