//! What `scripts/playfield.js` paints: a play's notes once, then its state sixty times a second.

use std::iter::once;
use std::sync::mpsc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use outrigger_host::v1::shape::Kind;
use outrigger_host::{Error, StageLayer};
use outrigger_library::scoring::KeyEdge;
use serde_json::{Value, json};
use tokio::time::{MissedTickBehavior, interval};
use tokio_stream::wrappers::IntervalStream;
use tokio_stream::{Stream, StreamExt};

use crate::game::Source;
use crate::screen::socket::serve_stream;
use crate::screen::{Refused, Screen};

const FRAME: Duration = Duration::from_millis(16);
const NOTES_A_CHUNK: usize = 256;

/// The answer is written as the browser reads it, so that its size costs no memory.
pub async fn chart(State(screen): State<Screen>) -> Result<impl IntoResponse, Refused> {
    let no_play = Error::NotFound("nothing has been played yet".to_owned());
    let play = (screen.plays.latest()).ok_or_else(|| Refused::new(screen.get_text(), &no_play))?;
    let tiers = play.judgement.tiers().iter().map(|tier| &tier.name);
    let about = json!({
        "serial": play.serial,
        "keyboard": play.source == Source::Keyboard,
        "keys": play.chart.keys,
        "tiers": tiers.collect::<Vec<_>>(),
        "rate": play.info.rate,
        "pace": play.clock.pace,
        "endMs": play.last_note_ms,
    });
    let mut head = about.to_string().into_bytes();
    head.pop();
    head.extend(br#","notes":["#);
    let chart = play.chart.clone();
    let firsts = (0..chart.notes.len()).step_by(NOTES_A_CHUNK);
    let notes = firsts.map(move |first| {
        let mut chunk = Vec::new();
        for (index, note) in (first..).zip(&chart.notes[first..]).take(NOTES_A_CHUNK) {
            chunk.extend((index > 0).then_some(b','));
            serde_json::to_writer(&mut chunk, note)?;
        }
        serde_json::Result::Ok(chunk)
    });
    let chunks = once(Ok(head)).chain(notes).chain(once(Ok(b"]}".to_vec())));
    let body = Body::from_stream(tokio_stream::iter(chunks));
    Ok(([(CONTENT_TYPE, "application/json")], body))
}

/// The page sends its key edges back on the same socket, where no other request can delay them.
pub async fn stream(State(screen): State<Screen>, upgrade: WebSocketUpgrade) -> Response {
    let (presence, plays) = (screen.presence.enter(), screen.plays.clone());
    let frames = sample_frames(move || {
        let _held = &presence;
        frame(&screen)
    });
    let (sender, receiver) = mpsc::channel::<Vec<KeyEdge>>();
    // `strike` blocks while a play is being started or stopped.
    tokio::task::spawn_blocking(move || receiver.iter().for_each(|edges| plays.strike(edges)));
    serve_stream(upgrade, frames, move |message| {
        if let Ok(edges) = serde_json::from_str(message) {
            let _ = sender.send(edges);
        }
    })
}

pub async fn stage_alone(State(screen): State<Screen>, upgrade: WebSocketUpgrade) -> Response {
    let frames = sample_frames(move || {
        let snapshot = screen.control.snapshot();
        Some(snapshot.stage.iter().flat_map(shapes).collect())
    });
    serve_stream(upgrade, frames, |_| {})
}

/// Calls `get_frame` at the frame rate, and skips a frame that equals the previous one.
fn sample_frames(get_frame: impl Fn() -> Option<Value>) -> impl Stream<Item = String> {
    let mut ticks = interval(FRAME);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut sent = Value::Null;
    IntervalStream::new(ticks).filter_map(move |_| {
        sent = get_frame().filter(|frame| *frame != sent)?;
        Some(sent.to_string())
    })
}

fn frame(screen: &Screen) -> Option<Value> {
    let play = screen.plays.latest()?;
    let snapshot = screen.control.snapshot();
    let moment = play.moment();
    Some(json!({
        "serial": play.serial,
        "running": play.ending().is_none(),
        "timeMs": moment.time_ms,
        "combo": moment.combo,
        "held": moment.held,
        "hits": moment.latest_hits,
        "travelMs": snapshot.rules.travel_ms,
        "shapes": snapshot.stage.iter().flat_map(shapes).collect::<Vec<_>>(),
    }))
}

/// A layer's shapes that have not faded away, each with its opacity now.
fn shapes(layer: &StageLayer) -> impl Iterator<Item = Value> {
    let age_ms = layer.drawn_at.elapsed().as_secs_f64() * 1000.0;
    layer.shapes.iter().filter_map(move |shape| {
        let (mut shape, color, fade_ms) = match shape.kind.as_ref()? {
            Kind::Rect(rect) => (
                json!({ "kind": "rect", "x": rect.x, "y": rect.y, "width": rect.width, "height": rect.height }),
                &rect.color,
                rect.fade_ms,
            ),
            Kind::Line(line) => (
                json!({ "kind": "line", "x1": line.x1, "y1": line.y1, "x2": line.x2, "y2": line.y2, "width": line.width }),
                &line.color,
                line.fade_ms,
            ),
            Kind::Text(text) => (
                json!({ "kind": "text", "x": text.x, "y": text.y, "text": text.text, "size": text.size }),
                &text.color,
                text.fade_ms,
            ),
            _ => return None,
        };
        let opacity = fade_ms.map_or(1.0, |fade_ms| 1.0 - age_ms / fade_ms);
        shape["color"] = json!(color);
        shape["opacity"] = json!(opacity);
        (opacity > 0.0).then_some(shape)
    })
}
