//! A spoke for each field, clockwise from the top.

use std::f64::consts::TAU;

use maud::{Markup, html};
use outrigger_host::v1::ResolvedFields;

use super::{Text, share, value, words};

const RADIUS: f64 = 100.0;
/// The box that holds a spoke's label and value.
const LABEL: (f64, f64) = (84.0, 32.0);

pub fn render(text: Text, radar: &ResolvedFields) -> Markup {
    let fields = &radar.fields;
    let point = |spoke: usize, length: f64| {
        let (across, up) = (TAU * spoke as f64 / fields.len() as f64).sin_cos();
        [across, -up].map(|unit| (10.0 * RADIUS * length * unit).round() / 10.0)
    };
    let polygon = |length: &dyn Fn(usize) -> f64| -> String {
        let corners = (0..fields.len()).map(|spoke| point(spoke, length(spoke)));
        corners.map(|[x, y]| format!("{x},{y} ")).collect()
    };
    let reach = |spoke: usize| share(fields[spoke].number.unwrap_or(0.0), 0.0, radar.max);
    let said = fields
        .iter()
        .map(|field| format!("{}: {}", field.label, words(text, field)));
    html! {
        svg role="img" aria-label=(said.collect::<Vec<_>>().join(", ")) viewBox="-194 -146 388 292" {
            @for ring in [0.25, 0.5, 0.75, 1.0] { polygon.web points=(polygon(&|_| ring)) {} }
            @for spoke in 0..fields.len() {
                @let [x, y] = point(spoke, 1.0);
                line.web x2=(x) y2=(y) {}
            }
            polygon.shape points=(polygon(&reach)) {}
            @for (spoke, field) in fields.iter().enumerate() {
                @let [x, y] = point(spoke, reach(spoke));
                @if field.number.is_some() { circle cx=(x) cy=(y) r="3" {} }
                @let (side, x, y) = label_place(point(spoke, 1.08));
                foreignObject class=(side) x=(x) y=(y) width=(LABEL.0) height=(LABEL.1) {
                    span.one-line.muted title=(field.label) { (field.label) }
                    strong.one-line { (value(text, field)) }
                }
            }
        }
    }
}

/// Which side a label is on, and the corner of its box, given the end of its spoke.
fn label_place([x, y]: [f64; 2]) -> (&'static str, f64, f64) {
    let (width, height) = LABEL;
    match x {
        ..-1.0 => ("left", x - width, y - height / 2.0),
        1.0.. => ("right", x, y - height / 2.0),
        _ => (
            "middle",
            -width / 2.0,
            y - height / 2.0 + y.signum() * height * 0.6,
        ),
    }
}
