//! Ticks and histogram bins for an axis of durations or dates, in milliseconds.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use outrigger_proto::v1::{AxisScale, Tick};

const SECOND: f64 = 1000.0;
const MINUTE: f64 = 60.0 * SECOND;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
const MONTH: f64 = 30.44 * DAY;

/// The round steps of each unit.
const STEPS: [(f64, &[f64]); 5] = [
    (1.0, &[1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0]),
    (SECOND, &[1.0, 2.0, 5.0, 10.0, 15.0, 30.0]),
    (MINUTE, &[1.0, 2.0, 5.0, 10.0, 15.0, 30.0]),
    (HOUR, &[1.0, 2.0, 3.0, 6.0, 12.0]),
    (DAY, &[1.0, 2.0, 4.0, 7.0, 14.0]),
];
const MONTH_STEPS: [u32; 13] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000];
/// The maximum number of steps on an axis. The label of a date is wider than that of a duration.
const MAX_DURATION_STEPS: f64 = 6.0;
const MAX_DATE_STEPS: f64 = 4.0;

/// The smallest round duration that is at least `min_step`, if that is at most two weeks.
pub fn find_step(min_step: f64) -> Option<f64> {
    let mut steps = STEPS
        .iter()
        .flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit));
    steps.find(|&step| step >= min_step)
}

/// The UTC offset of `zone` at `unix_ms`, in milliseconds.
pub fn get_utc_offset(zone: &TimeZone, unix_ms: f64) -> f64 {
    to_zoned(zone, unix_ms).map_or(0.0, |time| f64::from(time.offset().seconds()) * SECOND)
}

/// The ticks from `min` to `max`. `None` for plain numbers, and for a range that no clock or
/// calendar divides.
pub fn build_ticks(scale: AxisScale, zone: &TimeZone, min: f64, max: f64) -> Option<Vec<Tick>> {
    let mut ticks = match scale {
        AxisScale::Duration => {
            let step = find_step((max - min) / MAX_DURATION_STEPS)?;
            let ticks = list_multiples(step, min, max).map(|value| Tick {
                value,
                text: format_duration(value, step),
            });
            ticks.collect()
        }
        AxisScale::Date => match find_step((max - min) / MAX_DATE_STEPS) {
            Some(step) => build_clock_ticks(zone, step, min, max)?,
            None => build_month_ticks(zone, min, max)?,
        },
        _ => return None,
    };
    ticks.retain(|tick| (min..=max).contains(&tick.value));
    ticks.dedup_by(|next, previous| next.value <= previous.value);
    (!ticks.is_empty()).then_some(ticks)
}

/// Ticks at the multiples of `step` in local time.
fn build_clock_ticks(zone: &TimeZone, step: f64, min: f64, max: f64) -> Option<Vec<Tick>> {
    let [start, end] = [min, max].map(|time| time + get_utc_offset(zone, time));
    let ticks = list_multiples(step, start.min(end), start.max(end)).map(|local_ms| {
        let local_time = to_zoned(&TimeZone::UTC, local_ms)?.datetime();
        let format = match step {
            _ if local_ms % DAY == 0.0 => "%F",
            MINUTE.. => "%H:%M",
            SECOND.. => "%T",
            _ => "%T%.3f",
        };
        Some(create_tick(
            &zone.to_zoned_datetime(local_time).ok()?,
            format,
        ))
    });
    ticks.collect()
}

/// Ticks on the first day of months or years.
fn build_month_ticks(zone: &TimeZone, min: f64, max: f64) -> Option<Vec<Tick>> {
    let mut steps = MONTH_STEPS.into_iter().map(f64::from);
    let step = steps.find(|months| months * MONTH >= (max - min) / MAX_DATE_STEPS)?;
    let count_months = |unix_ms| {
        let time = to_zoned(zone, unix_ms)?;
        Some(f64::from(time.year()) * 12.0 + f64::from(time.month() - 1))
    };
    let ticks = list_multiples(step, count_months(min)?, count_months(max)?).map(|months| {
        let (year, month) = (months.div_euclid(12.0), months.rem_euclid(12.0) + 1.0);
        let date = Date::new(year as i16, month as i8, 1).ok()?;
        let format = if step < 12.0 { "%Y-%m" } else { "%Y" };
        Some(create_tick(
            &date.to_zoned_datetime(zone.clone()).ok()?,
            format,
        ))
    });
    ticks.collect()
}

fn list_multiples(step: f64, min: f64, max: f64) -> impl Iterator<Item = f64> {
    let indices = (min / step).ceil() as i64..=(max / step).floor() as i64;
    indices.map(move |index| index as f64 * step)
}

fn to_zoned(zone: &TimeZone, unix_ms: f64) -> Option<ZonedDateTime> {
    let timestamp = Timestamp::from_millisecond(unix_ms as i64).ok()?;
    Some(timestamp.to_zoned_datetime(zone.clone()))
}

fn create_tick(time: &ZonedDateTime, format: &str) -> Tick {
    Tick {
        value: time.timestamp().as_millisecond() as f64,
        text: time.strftime(format).to_string(),
    }
}

/// As in "1:30" or "1:05:00", with milliseconds if `step` is under a second.
fn format_duration(duration_ms: f64, step: f64) -> String {
    let sign = if duration_ms < 0.0 { "-" } else { "" };
    let total_ms = duration_ms.abs() as u64;
    let (minutes, seconds) = (total_ms / 60_000, total_ms / 1000 % 60);
    let text = match minutes / 60 {
        0 => format!("{sign}{minutes}:{seconds:02}"),
        hours => format!("{sign}{hours}:{:02}:{seconds:02}", minutes % 60),
    };
    match step < SECOND {
        true => format!("{text}.{:03}", total_ms % 1000),
        false => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_labels(scale: AxisScale, min: f64, max: f64) -> Vec<String> {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let ticks = build_ticks(scale, &paris, min, max).unwrap();
        ticks.into_iter().map(|tick| tick.text).collect()
    }

    #[test]
    fn durations_are_labelled_as_on_a_clock() {
        for (min, max, expected) in [
            (0.0, 125.0 * SECOND, "0:00 0:30 1:00 1:30 2:00"),
            (-HOUR, 1.2 * HOUR, "-1:00:00 -30:00 0:00 30:00 1:00:00"),
            (900.0, 2400.0, "0:01.000 0:01.500 0:02.000"),
        ] {
            assert_eq!(
                get_labels(AxisScale::Duration, min, max).join(" "),
                expected
            );
        }
    }

    #[test]
    fn dates_are_labelled_in_local_time_across_a_clock_change() {
        let start: Timestamp = "2026-03-28T20:00:00+01:00".parse().unwrap();
        let start = start.as_millisecond() as f64;
        for (length, expected) in [
            (11.0 * HOUR, "21:00 2026-03-29 03:00 06:00"),
            (3.0 * DAY, "2026-03-29 2026-03-30 2026-03-31"),
            (100.0 * DAY, "2026-04 2026-05 2026-06 2026-07"),
            (1100.0 * DAY, "2027 2028 2029"),
        ] {
            let labels = get_labels(AxisScale::Date, start, start + length);
            assert_eq!(labels.join(" "), expected);
        }
    }
}
