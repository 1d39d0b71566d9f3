//! One or two curves on a common scale.

use maud::{Markup, html};
use outrigger_host::v1::{ResolvedSeries, ResolvedTimeline};

use super::{Text, absence, share, short};
use crate::commands::report::minutes;

pub fn render(text: Text, timeline: &ResolvedTimeline) -> Markup {
    let series = timeline.series.iter().enumerate();
    let said = timeline.series.iter().map(|series| summary(text, series));
    let has_axis = timeline.duration_ms > 0.0;
    let down = |number| 100.0 * (1.0 - share(number, timeline.min, timeline.max));
    let zero = format!("{:.1}", down(0.0));
    html! {
        span.scale aria-hidden="true" { (short(timeline.max)) }
        svg role="img" aria-label=(said.collect::<Vec<_>>().join("; "))
            viewBox="0 0 1000 100" preserveAspectRatio="none" {
            path.web d=(if timeline.min < 0.0 { "M0 0H1000M0 100H1000" } else { "M0 0H1000M0 50H1000" }) {}
            path.zero d={ "M0 " (zero) "H1000" } {}
            @for (index, series) in series.clone().filter(|(_, series)| !series.points.is_empty()) {
                @let corners = corners(&series.points, down);
                g class={ "series-" (index) } {
                    path.area d={ "M0," (zero) " " (corners) "1000," (zero) } {}
                    path.curve d={ "M" (corners) } {}
                }
            }
        }
        @if timeline.min < 0.0 { span.scale.least aria-hidden="true" { (short(timeline.min)) } }
        footer {
            @if has_axis { span { (minutes(0.0)) } }
            ul.legend {
                @for (index, series) in series {
                    li class={ "series-" (index) } {
                        (series.label)
                        @if let Some(why) = absence(text, series.availability()) { " " span.absent { (why) } }
                    }
                }
            }
            @if has_axis { span { (minutes(timeline.duration_ms)) } }
        }
    }
}

/// A single point is drawn as a level line.
fn corners(points: &[f64], down: impl Fn(f64) -> f64) -> String {
    let steps = points.len().max(2) - 1;
    let corner = |step: usize| {
        let point = points[step.min(points.len() - 1)];
        format!(
            "{:.1},{:.1} ",
            1000.0 * step as f64 / steps as f64,
            down(point)
        )
    };
    (0..=steps).map(corner).collect()
}

fn summary(text: Text, series: &ResolvedSeries) -> String {
    let ResolvedSeries { label, points, .. } = series;
    let Some((&first, &last)) = points.first().zip(points.last()) else {
        let why = absence(text, series.availability());
        return format!("{label}: {}", why.unwrap_or(text.get("value.unavailable")));
    };
    let extreme = |pick| short(points.iter().copied().fold(first, pick));
    let (least, most) = (extreme(f64::min as fn(_, _) -> _), extreme(f64::max));
    text.fill(
        "timeline.summary",
        &[
            ("label", label),
            ("first", &short(first)),
            ("last", &short(last)),
            ("least", &least),
            ("most", &most),
        ],
    )
}
