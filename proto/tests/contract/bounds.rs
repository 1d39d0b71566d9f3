//! Each bound of the mod API, tried just inside and just outside.

use serde_json::{Value, json};

use self::Bound::{Color, Id, Integer, Items, Length, Number, OneOf, Positive};
use crate::samples::{argument, checked_call, field, panel, tab, with};

#[test]
fn leaderboard_and_performance_queries() {
    let chart_id = ("chartId", Integer(1, (1 << 53) - 1));
    check(
        "leaderboard.query",
        &[
            chart_id,
            ("limit", Integer(1, 100)),
            ("offset", Integer(0, 100_000)),
        ],
    );
    check(
        "metron.performance",
        &[
            chart_id,
            ("calculator", OneOf("osu, etterna")),
            ("accuracy", Number(0.0, 100.0)),
            ("rate", Number(0.5, 3.0)),
        ],
    );
}

#[test]
fn tabs_and_extensions() {
    let icons = "gauge, chart, trophy, star, clock, target, list, book, music, flame, info, puzzle";
    check(
        "tabs.register",
        &[
            ("id", Id),
            ("title", Length(1, 24)),
            ("icon", OneOf(icons)),
            ("order", Integer(0, 1000)),
            ("panels", Items(1, 8)),
        ],
    );
    check(
        "tabs.extend",
        &[
            ("tab", Id),
            ("slot", OneOf("top, bottom")),
            ("order", Integer(0, 1000)),
            ("panels", Items(1, 4)),
        ],
    );
}

#[test]
fn panels() {
    let max = ("max", Positive(1_000_000.0));
    let metrics = "keys, notes, holds, holdRatio, durationMs, bpm, averageNps, peakNps";
    let kinds: [(&str, &[(&str, Bound)]); 6] = [
        (
            "metrics",
            &[
                ("fields", Items(1, 16)),
                ("fields[0].label", Length(1, 64)),
                ("fields[0].decimals", Integer(0, 6)),
                ("fields[0].source.metric", OneOf(metrics)),
            ],
        ),
        ("bars", &[("fields", Items(1, 16)), max]),
        ("radar", &[("fields", Items(3, 12)), max]),
        ("timeline", &[("series", Items(1, 2)), max]),
        ("leaderboard", &[("limit", Integer(1, 10))]),
        ("text", &[("text", Length(1, 280))]),
    ];
    for (kind, bounds) in kinds {
        for (path, bound) in bounds.iter().chain(&[("title", Length(1, 64))]) {
            check_field(
                "tabs.register",
                &tab(panel(kind)),
                &format!("panels[0].{path}"),
                *bound,
            );
        }
    }
}

#[test]
fn sources() {
    let column = json!({ "kind": "column", "rating": "peak", "column": "overall" });
    let stats = OneOf("plays, bestPerformance, bestAccuracy");
    let path = "panels[0].fields[0].source";
    for (source, name, bound) in [
        (column.clone(), "rating", Id),
        (column, "column", Id),
        (json!({ "kind": "leaderboard" }), "stat", stats),
        (json!({ "kind": "value" }), "key", Id),
    ] {
        let tab = with(tab(panel("metrics")), path, source);
        check_field("tabs.register", &tab, &format!("{path}.{name}"), bound);
    }
}

#[test]
fn ratings_and_filters() {
    check(
        "ratings.register",
        &[
            ("id", Id),
            ("name", Length(1, 64)),
            ("columns", Items(1, 16)),
            ("columns[0].id", Id),
            ("columns[0].label", Length(1, 64)),
            ("panels", Items(0, 4)),
        ],
    );
    check("ratings.backfill", &[("id", Id)]);
    check(
        "library.filters.register",
        &[
            ("id", Id),
            ("name", Length(1, 64)),
            ("all", Items(1, 16)),
            ("all[0].op", OneOf("lt, lte, eq, gte, gt, ne")),
        ],
    );
}

#[test]
fn stage_shapes() {
    let unit = Number(0.0, 1.0);
    check(
        "stage.draw",
        &[
            ("shapes", Items(0, 256)),
            ("shapes[0].x", unit),
            ("shapes[0].y", unit),
            ("shapes[0].width", unit),
            ("shapes[0].height", unit),
            ("shapes[0].color", Color),
            ("shapes[0].fadeMs", Positive(60_000.0)),
            ("shapes[1].x1", unit),
            ("shapes[1].y1", unit),
            ("shapes[1].x2", unit),
            ("shapes[1].y2", unit),
            ("shapes[1].width", Positive(0.1)),
            ("shapes[1].color", Color),
            ("shapes[1].fadeMs", Positive(60_000.0)),
            ("shapes[2].x", unit),
            ("shapes[2].y", unit),
            ("shapes[2].text", Length(1, 64)),
            ("shapes[2].size", Positive(0.25)),
            ("shapes[2].color", Color),
            ("shapes[2].fadeMs", Positive(60_000.0)),
        ],
    );
}

#[test]
fn values_storage_and_settings() {
    check(
        "values.set",
        &[
            ("key", Id),
            ("value", Items(0, 20_000)),
            ("value", Length(0, 64)),
        ],
    );
    check("storage.set", &[("key", Length(1, 128))]);
    check(
        "settings.register",
        &[
            ("options", Items(1, 32)),
            ("options[0].id", Id),
            ("options[0].label", Length(1, 64)),
            ("options[2].choices", Items(2, 32)),
            ("options[2].choices[0]", Length(1, 64)),
            ("options[3].default", Length(0, 128)),
        ],
    );
    check(
        "scrollSpeed.register",
        &[
            ("id", Id),
            ("name", Length(1, 64)),
            ("points", Items(2, 32)),
            ("points[0].setting", Number(0.0, 1_000_000.0)),
            ("points[0].travelMs", Number(50.0, 20_000.0)),
        ],
    );
}

#[derive(Clone, Copy)]
enum Bound {
    Integer(i64, i64),
    Number(f64, f64),
    /// Above zero, up to this.
    Positive(f64),
    Length(usize, usize),
    Items(usize, usize),
    OneOf(&'static str),
    Id,
    Color,
}

fn check(call: &str, bounds: &[(&str, Bound)]) {
    for (path, bound) in bounds {
        check_field(call, &argument(call), path, *bound);
    }
}

/// Every refusal must name the path, the bound and the value.
fn check_field(call: &str, legal: &Value, path: &str, bound: Bound) {
    let outcome = |value| checked_call(call, &with(legal.clone(), path, value));
    let probes = bound.probes(field(&mut legal.clone(), path));
    for value in probes.inside {
        if let Err(refusal) = outcome(value) {
            panic!("{call} refused a legal {path}: {refusal}");
        }
    }
    for (value, shown) in probes.outside {
        let Err(refusal) = outcome(value) else {
            panic!("{call} accepted {shown} as {path}");
        };
        let (message, expected) = (
            refusal.to_string(),
            format!("{path}: must {}, got {shown}", probes.rule),
        );
        assert!(
            message.starts_with(&expected),
            "{call}\n     got: {message}\nexpected: {expected}"
        );
    }
}

struct Probes {
    rule: String,
    inside: Vec<Value>,
    /// Each value, and how a refusal shows it.
    outside: Vec<(Value, String)>,
}

impl Bound {
    fn probes(self, sample: &Value) -> Probes {
        match self {
            Integer(min, max) => range(min as f64, max as f64, 1.0),
            Number(min, max) => range(min, max, 0.001),
            Positive(max) => numbers(
                format!("be above 0 and at most {max}"),
                [1e-9, max],
                [0.0, max.next_up()],
            ),
            // One character, but two UTF-16 units and four bytes.
            Length(min, max) => sizes("be", min, max, "characters", |n| "𝄞".repeat(n).into()),
            Items(min, max) => sizes("have", min, max, "items", |n| {
                vec![sample[0].clone(); n].into()
            }),
            OneOf(names) => {
                let names_apart: Vec<_> = names.split(", ").collect();
                texts(
                    &format!("one of {names}"),
                    &names_apart,
                    &["other", "unspecified", ""],
                )
            }
            Id => texts(
                r#"1 to 64 ASCII letters, digits, "-", "_" and ".""#,
                &["a", "A-b_c.9", &"a".repeat(64)],
                &["", "a/b", "a b", "é", &"a".repeat(65)],
            ),
            Color => texts(
                "a colour of the form #rrggbb or #rrggbbaa",
                &["#00ff7F", "#00ff7f80"],
                &["red", "#fff", "#00ff7g", "00ff7f"],
            ),
        }
    }
}

fn range(min: f64, max: f64, step: f64) -> Probes {
    numbers(
        format!("be from {min} to {max}"),
        [min, max],
        [min - step, max + step],
    )
}

fn numbers(rule: String, inside: [f64; 2], outside: [f64; 2]) -> Probes {
    Probes {
        rule,
        inside: inside.map(Value::from).into(),
        outside: outside
            .map(|number| (number.into(), number.to_string()))
            .into(),
    }
}

fn sizes(verb: &str, min: usize, max: usize, unit: &str, make: impl Fn(usize) -> Value) -> Probes {
    let outside = min.checked_sub(1).into_iter().chain([max + 1]);
    Probes {
        rule: match min {
            0 => format!("{verb} at most {max} {unit}"),
            _ => format!("{verb} {min} to {max} {unit}"),
        },
        inside: vec![make(min), make(max)],
        outside: outside.map(|size| (make(size), size.to_string())).collect(),
    }
}

fn texts(rule: &str, inside: &[&str], outside: &[&str]) -> Probes {
    Probes {
        rule: format!("be {rule}"),
        inside: inside.iter().map(|&text| text.into()).collect(),
        outside: outside
            .iter()
            .map(|&text| (text.into(), format!("{text:?}")))
            .collect(),
    }
}
