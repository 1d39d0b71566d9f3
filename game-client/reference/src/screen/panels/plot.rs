//! Dots, lines or bars on two axes.

use std::collections::HashSet;
use std::fmt::Write;

use maud::{Markup, html};
use outrigger_host::v1::{AxisScale, PlotStyle, Point, ResolvedAxis, ResolvedPlot, ResolvedPoints};

use super::{Text, absence, short};
use crate::commands::report::minutes;
use crate::screen::text::format_time;

/// Points are put on a grid this fine, which is stretched over the picture.
const GRID: (f64, f64) = (1000.0, 400.0);
/// The share of its width that a bar fills.
const BAR_FILL: f64 = 0.86;
/// A series of more dots has smaller ones.
const CROWD: usize = 1500;

pub fn render(text: Text, plot: &ResolvedPlot) -> Markup {
    let has_points = plot.series.iter().any(|series| !series.points.is_empty());
    let (Some(x), Some(y), true) = (&plot.x, &plot.y, has_points) else {
        return html! { p.absent { (text.get("plot.empty")) } };
    };
    let style = match plot.style() {
        PlotStyle::Histogram => "histogram",
        PlotStyle::Line => "line",
        _ => "dots",
    };
    let said: Vec<_> = plot
        .series
        .iter()
        .map(|series| summary(text, series, x, y))
        .collect();
    let across = |value| format!("{:.2}%", 100.0 * along(x, value));
    let down = |value| format!("{:.2}%", 100.0 * (1.0 - along(y, value)));
    let widest = y
        .ticks
        .iter()
        .map(|tick| tick.text.len())
        .max()
        .unwrap_or(0);
    html! {
        div.above {
            span { (caption(y)) }
            @if plot.series.len() > 1 || caption(y).is_empty() {
                ul.legend {
                    @for (index, series) in plot.series.iter().enumerate() { li class={ "series-" (index) } { (series.label) } }
                }
            }
        }
        div.frame {
            svg.heights width=(format!("{:.1}em", 0.65 * widest as f64 + 0.6)) aria-hidden="true" {
                @for tick in &y.ticks { text x="100%" dx="-0.5em" y=(down(tick.value)) { (tick.text) } }
            }
            svg.field role="img" aria-label=(said.join("; ")) {
                @for tick in &y.ticks {
                    line.zero[tick.value == 0.0] x2="100%" y1=(down(tick.value)) y2=(down(tick.value)) {}
                }
                @for tick in &x.ticks {
                    @let place = across(tick.value);
                    line.zero[tick.value == 0.0 && x.min < 0.0] x1=(place) x2=(place) y2="100%" {}
                    text.last[along(x, tick.value) > 0.96 - 0.01 * tick.text.len().saturating_sub(4) as f64].first[tick.text.len() > 6 && along(x, tick.value) < 0.05] x=(place) y="100%" dy="1.4em" { (tick.text) }
                }
                svg class=(style) viewBox={ "0 0 " (GRID.0) " " (GRID.1) } preserveAspectRatio="none" {
                    @for (index, series) in plot.series.iter().enumerate() {
                        path.{ "series-" (index) }.crowded[series.points.len() > CROWD] d=(outline(plot, index, series, x, y)) {}
                    }
                }
            }
        }
        @if !caption(x).is_empty() { span.below { (caption(x)) } }
    }
}

/// One path for a whole series, with nothing drawn twice, so that a page stays small.
fn outline(
    plot: &ResolvedPlot,
    index: usize,
    series: &ResolvedPoints,
    x: &ResolvedAxis,
    y: &ResolvedAxis,
) -> String {
    let left = |value| GRID.0 * along(x, value);
    let top = |value| (GRID.1 * (1.0 - along(y, value))).round();
    let cell = |point: &Point| (left(point.x).round() as i32, top(point.y) as i32);
    let (mut path, points) = (String::new(), series.points.iter());
    match plot.style() {
        PlotStyle::Histogram => {
            // The series share each bar's width.
            let width = BAR_FILL * plot.bin_width / plot.series.len() as f64;
            for bar in points {
                let start = bar.x - BAR_FILL * plot.bin_width / 2.0 + index as f64 * width;
                let (from, to, base) = (left(start), left(start + width), top(0.0));
                let _ = write!(path, "M{from:.1} {base}V{}H{to:.1}V{base}z", top(bar.y));
            }
        }
        PlotStyle::Line => {
            let mut cells: Vec<_> = points.map(cell).collect();
            cells.dedup();
            for (step, (left, top)) in cells.iter().enumerate() {
                // A line of no length shows a lone point as a dot.
                let _ = match step {
                    0 => write!(path, "M{left} {top}h0"),
                    _ => write!(path, "L{left} {top}"),
                };
            }
        }
        _ => {
            let mut drawn = HashSet::new();
            for (left, top) in points.map(cell).filter(|&cell| drawn.insert(cell)) {
                let _ = write!(path, "M{left} {top}h0");
            }
        }
    }
    path
}

/// From 0 at the axis's start to 1 at its end. What lies far outside is brought nearer.
fn along(axis: &ResolvedAxis, value: f64) -> f64 {
    ((value - axis.min) / (axis.max - axis.min)).clamp(-100.0, 100.0)
}

fn caption(axis: &ResolvedAxis) -> String {
    match (axis.label.as_str(), axis.unit.as_str()) {
        (only, "") | ("", only) => only.to_owned(),
        (label, unit) => format!("{label} ({unit})"),
    }
}

fn format_value(axis: &ResolvedAxis, value: f64) -> String {
    match axis.scale() {
        AxisScale::Duration if value >= 0.0 => minutes(value),
        AxisScale::Date => format_time(value as i64),
        _ => short(value).to_string(),
    }
}

fn summary(text: Text, series: &ResolvedPoints, x: &ResolvedAxis, y: &ResolvedAxis) -> String {
    if let Some(why) = absence(text, series.availability()) {
        return format!("{}: {why}", series.label);
    }
    let range = |axis: &ResolvedAxis, name: &str, part: fn(&Point) -> f64| {
        let extreme = |pick| {
            series
                .points
                .iter()
                .map(part)
                .reduce(pick)
                .map_or(String::new(), |value| format_value(axis, value))
        };
        let (least, most) = (extreme(f64::min as fn(_, _) -> _), extreme(f64::max));
        let name = Some(caption(axis))
            .filter(|it| !it.is_empty())
            .unwrap_or(name.to_owned());
        text.fill(
            "plot.range",
            &[("axis", &name), ("least", &least), ("most", &most)],
        )
    };
    format!(
        "{}: {}, {}",
        series.label,
        range(x, "x", |it| it.x),
        range(y, "y", |it| it.y)
    )
}
