//! Works out a plot's points, bars and axes, so that a game has only to draw them.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use outrigger_proto::v1::Availability::{Ready, Unavailable};
use outrigger_proto::v1::live_value::Value;
use outrigger_proto::v1::{self, AxisScale, PlotStyle, Point};

use super::time_axis;
use crate::number::format_number;

/// Points further out are drawn here, so that no span overflows.
const FURTHEST: f64 = 1e15;
const NARROWEST: f64 = 1e-9;
/// About how many bars a histogram gets when its mod leaves that to the game, and the most.
const BARS: f64 = 50.0;
const MOST_BARS: f64 = 400.0;
/// How far an axis extends around a single date.
const LONE_DATE_MARGIN_MS: f64 = 86_400_000.0;
/// The most steps between an axis's marks.
const STEPS: f64 = 6.0;

/// The least and the greatest of some numbers.
type Extent = Option<(f64, f64)>;

pub fn resolve<'a>(
    panel: &v1::PlotPanel,
    value: impl Fn(&str) -> Option<&'a Value>,
) -> v1::ResolvedPlot {
    let is_histogram = panel.style() == PlotStyle::Histogram;
    let [x, y] = [&panel.x, &panel.y].map(|axis| axis.clone().unwrap_or_default());
    let zone = match [x.scale(), y.scale()].contains(&AxisScale::Date) {
        true => TimeZone::system(),
        false => TimeZone::UTC,
    };
    let series = panel.series.iter();
    let mut series: Vec<_> = series
        .map(|it| points(value(&it.value), is_histogram))
        .collect();
    let bin_width = if is_histogram {
        bin(&mut series, &x, panel.bin_width, &zone)
    } else {
        0.0
    };

    let all = || series.iter().flatten();
    let across = extent(all().map(|point| point.x));
    let across = across.map(|(least, most)| (least - bin_width / 2.0, most + bin_width / 2.0));
    let heights = all()
        .map(|point| point.y)
        .chain(is_histogram.then_some(0.0));
    let [whole_x, whole_y] = [|it: &Point| it.x, |it: &Point| it.y]
        .map(|part| all().all(|point| part(point).fract() == 0.0));
    let (x, y) = (
        axis(&x, across, whole_x, false, &zone),
        axis(&y, extent(heights), whole_y, true, &zone),
    );
    let series = panel
        .series
        .iter()
        .zip(series)
        .map(|(declared, points)| v1::ResolvedPoints {
            label: declared.label.clone(),
            availability: if points.is_empty() {
                Unavailable
            } else {
                Ready
            }
            .into(),
            points,
        });
    v1::ResolvedPlot {
        style: panel.style,
        x: Some(x),
        y: Some(y),
        series: series.collect(),
        bin_width,
    }
}

fn points(value: Option<&Value>, is_histogram: bool) -> Vec<Point> {
    let near = |x: f64, y: f64| Point {
        x: x.clamp(-FURTHEST, FURTHEST),
        y: y.clamp(-FURTHEST, FURTHEST),
    };
    match value {
        Some(Value::Points(points)) => points.items.iter().map(|it| near(it.x, it.y)).collect(),
        Some(Value::Series(numbers)) if is_histogram => {
            numbers.items.iter().map(|&x| near(x, 1.0)).collect()
        }
        Some(Value::Series(numbers)) => (1..)
            .zip(&numbers.items)
            .map(|(x, &y)| near(x.into(), y))
            .collect(),
        _ => Vec::new(),
    }
}

/// Turns each series into bars, centred on the multiples of a width, and returns that width.
/// On a time axis bars start at the multiples instead, so that a bar of a day is a local date.
fn bin(series: &mut [Vec<Point>], axis: &v1::Axis, declared: Option<f64>, zone: &TimeZone) -> f64 {
    let scale = axis.scale();
    let shown = axis.min.unwrap_or(-FURTHEST)..=axis.max.unwrap_or(FURTHEST);
    (series.iter_mut()).for_each(|points| points.retain(|point| shown.contains(&point.x)));
    let places = || series.iter().flatten().map(|point| point.x);
    let (least, most) = extent(places().chain(axis.min).chain(axis.max)).unwrap_or_default();
    let span = most - least;
    let width = match declared {
        Some(width) if span / width <= MOST_BARS => width,
        Some(width) => width * (span / width / MOST_BARS).ceil(),
        None if scale != AxisScale::Number => {
            time_axis::find_step(span / BARS).unwrap_or_else(|| round_step(span / BARS))
        }
        // Narrower bars would leave gaps between whole numbers.
        None if span == 0.0 || places().all(|x| x.fract() == 0.0) => {
            round_step(span / BARS).max(1.0)
        }
        None => round_step(span / BARS),
    };
    let center = if scale == AxisScale::Number { 0.0 } else { 0.5 };
    let get_offset = |x| match scale {
        AxisScale::Date => time_axis::get_utc_offset(zone, x),
        _ => 0.0,
    };
    for points in series {
        let mut bars = BTreeMap::<i128, f64>::new();
        for point in &*points {
            let index = ((point.x + get_offset(point.x)) / width + 0.5 - center).floor();
            *bars.entry(index as i128).or_default() += point.y;
        }
        let bar = |(index, y)| {
            let local_x = (index as f64 + center) * width;
            let x = local_x - get_offset(local_x - get_offset(local_x));
            Point { x, y }
        };
        *points = bars.into_iter().map(bar).collect();
    }
    width
}

/// With `ends_on_marks`, an end that the mod leaves open goes out to the next mark.
fn axis(
    declared: &v1::Axis,
    data: Extent,
    is_whole: bool,
    ends_on_marks: bool,
    zone: &TimeZone,
) -> v1::ResolvedAxis {
    let (least, most) = data.unwrap_or((0.0, 1.0));
    let (mut min, mut max) = (declared.min.unwrap_or(least), declared.max.unwrap_or(most));
    // A span must also be wide enough for doubles of that size to mark it.
    if max - min <= NARROWEST.max(max.abs() * 1e-12) {
        let room = match declared.scale() {
            AxisScale::Date => LONE_DATE_MARGIN_MS,
            _ => (max.abs().max(min.abs()) * 1e-3).max(1.0),
        };
        (min, max) = match (declared.min, declared.max) {
            (Some(_), _) => (min, min + room),
            (None, Some(_)) => (max - room, max),
            (None, None) if min == 0.0 => (min, room),
            (None, None) => (min - room, max + room),
        };
    }
    let least_step = if is_whole && max - min >= 2.0 {
        1.0
    } else {
        0.0
    };
    let step = round_step((max - min) / STEPS).max(least_step);
    let time_ticks = time_axis::build_ticks(declared.scale(), zone, min, max);
    if ends_on_marks && time_ticks.is_none() {
        min = declared.min.unwrap_or((min / step).floor() * step);
        max = (declared.max.filter(|&it| it == max)).unwrap_or((max / step).ceil() * step);
    }
    let decimals = (-step.log10()).ceil().max(0.0) as u32;
    let places = (min / step - 1e-6).ceil() as i64..=(max / step + 1e-6).floor() as i64;
    let tick = |value| v1::Tick {
        value,
        text: format_number(value, Some(decimals)),
    };
    v1::ResolvedAxis {
        label: declared.label().to_owned(),
        unit: declared.unit().to_owned(),
        min,
        max,
        ticks: time_ticks.unwrap_or_else(|| places.map(|it| tick(it as f64 * step)).collect()),
        scale: declared.scale().into(),
    }
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `rough`.
fn round_step(rough: f64) -> f64 {
    let rough = rough.max(NARROWEST / 10.0);
    let power = 10_f64.powi(rough.log10().floor() as i32);
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|&step| step >= rough).unwrap_or(10.0 * power)
}

fn extent(numbers: impl Iterator<Item = f64>) -> Extent {
    let pairs = numbers.map(|number| (number, number));
    pairs.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plot(
        style: PlotStyle,
        axis: v1::Axis,
        bin_width: Option<f64>,
        items: Vec<f64>,
    ) -> v1::ResolvedPlot {
        let panel = v1::PlotPanel {
            style: style.into(),
            x: Some(axis.clone()),
            y: (style != PlotStyle::Histogram).then_some(axis),
            series: vec![v1::PlotSeries::default()],
            bin_width,
            ..Default::default()
        };
        let value = Value::Series(v1::Series { items });
        resolve(&panel, |_| Some(&value))
    }

    #[test]
    fn a_histogram_counts_around_multiples_of_its_width() {
        let numbers = vec![-12.0, -5.0, 0.0, 4.9, 5.0];
        let plot = plot(
            PlotStyle::Histogram,
            v1::Axis::default(),
            Some(10.0),
            numbers,
        );
        let bars: Vec<_> = plot.series[0]
            .points
            .iter()
            .map(|it| (it.x, it.y))
            .collect();
        assert_eq!(bars, [(-10.0, 1.0), (0.0, 3.0), (10.0, 1.0)]);
        let marks = plot.y.unwrap().ticks.into_iter().map(|tick| tick.text);
        assert_eq!(marks.collect::<Vec<_>>(), ["0", "1", "2", "3"]);
    }

    #[test]
    fn a_bar_of_one_day_counts_one_local_date() {
        let tokyo = TimeZone::fixed(jiff::tz::offset(9));
        let to_unix_ms = |time: &str| {
            let time: jiff::Timestamp = format!("2026-05-{time}+09:00").parse().unwrap();
            time.as_millisecond() as f64
        };
        let times = ["01T00:00", "01T23:59", "02T00:01"].map(to_unix_ms);
        let mut series = [times.map(|x| Point { x, y: 1.0 }).to_vec()];
        let axis = v1::Axis {
            scale: Some(AxisScale::Date.into()),
            ..Default::default()
        };
        bin(&mut series, &axis, Some(86_400_000.0), &tokyo);
        let expected = [("01T12:00", 2.0), ("02T12:00", 1.0)].map(|(time, y)| Point {
            x: to_unix_ms(time),
            y,
        });
        assert_eq!(series[0], expected);
    }

    #[test]
    fn any_numbers_give_axes_that_can_be_drawn() {
        let mut random = fastrand::Rng::with_seed(1);
        let sizes = [
            0.0,
            5e-324,
            1e-10,
            1e-3,
            1.0,
            1.0 + 1e-13,
            70.0,
            1e15,
            f64::MAX,
        ];
        for _ in 0..15_000 {
            let style = random
                .choice([PlotStyle::Line, PlotStyle::Histogram])
                .unwrap();
            let (count, has) = (random.usize(..4), [(); 3].map(|()| random.bool()));
            let mut number = || random.choice(sizes).unwrap() * random.choice([-1.0, 1.0]).unwrap();
            let [min, max] =
                [0, 1].map(|end| has[end].then(|| number().clamp(-FURTHEST, FURTHEST)));
            let max = max.filter(|&max| min.is_none_or(|min| min < max));
            let width = has[2].then(|| number().abs().clamp(NARROWEST, FURTHEST));
            let items: Vec<f64> = (0..count).map(|_| number()).collect();
            let scales = [AxisScale::Number, AxisScale::Duration, AxisScale::Date];
            let scale = random.choice(scales).unwrap();
            let axis = v1::Axis {
                min,
                max,
                scale: Some(scale.into()),
                ..Default::default()
            };
            let case = format!("{style:?} {min:?} {max:?} {width:?} {items:?}");
            let plot = plot(style, axis, width, items);
            for axis in [plot.x.unwrap(), plot.y.unwrap()] {
                assert!(
                    axis.min < axis.max && (axis.max - axis.min).is_finite(),
                    "{case}"
                );
                let min_count = if scale == AxisScale::Number { 2 } else { 1 };
                let tick_count = axis.ticks.len();
                assert!((min_count..=10).contains(&tick_count), "{case}: {axis:?}");
            }
        }
    }
}
