//! Bounds the points of a plot, and scales them to its axes.

use godot::prelude::Vector2;
use outrigger_host::v1::{PlotStyle, Point, ResolvedAxis, ResolvedPlot};

/// docs/godot-api.md states this limit. A histogram has fewer bars.
const MAX_SERIES_POINTS: usize = 1000;
/// A point this far beyond an axis still has finite coordinates on a screen.
const MAX_AXIS_RATIO: f64 = 1e12;

/// Removes each series' points from `plot`, and returns at most [`MAX_SERIES_POINTS`] of them, as
/// ratios of the axes. A `Vector2` has too few digits for the values themselves, such as dates.
pub fn take_points(plot: &mut ResolvedPlot) -> Vec<Vec<Vector2>> {
    let is_line = plot.style() == PlotStyle::Line;
    let compute_ratio = |axis: &Option<ResolvedAxis>, value: f64| {
        let (min, max) = axis.as_ref().map_or((0.0, 1.0), |it| (it.min, it.max));
        ((value - min) / (max - min)).clamp(-MAX_AXIS_RATIO, MAX_AXIS_RATIO) as f32
    };
    let all_points = plot.series.iter_mut().map(|series| {
        let mut points = std::mem::take(&mut series.points);
        if points.len() > MAX_SERIES_POINTS {
            points = downsample_points(&points, is_line);
        }
        let scale_point =
            |it: &Point| Vector2::new(compute_ratio(&plot.x, it.x), compute_ratio(&plot.y, it.y));
        points.iter().map(scale_point).collect()
    });
    all_points.collect()
}

/// A line retains its peaks, and a scatter plot its distribution.
fn downsample_points(points: &[Point], is_line: bool) -> Vec<Point> {
    let stride = points.len().div_ceil(MAX_SERIES_POINTS);
    if !is_line {
        return points.iter().step_by(stride).copied().collect();
    }
    let extremes = points.chunks(2 * stride).flat_map(|chunk| {
        let compare = |a: &usize, b: &usize| chunk[*a].y.total_cmp(&chunk[*b].y);
        let lowest = (0..chunk.len()).min_by(compare).unwrap_or(0);
        let highest = (0..chunk.len()).max_by(compare).unwrap_or(0);
        [chunk[lowest.min(highest)], chunk[lowest.max(highest)]]
    });
    extremes.collect()
}
