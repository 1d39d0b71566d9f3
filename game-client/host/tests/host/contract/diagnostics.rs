//! A game's own `tracing` subscriber receives the host's log lines, inside their spans.

use std::fmt::{Debug, Write};
use std::sync::Mutex;

use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

use super::*;

static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct RecordingLayer;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for RecordingLayer {
    fn enabled(&self, metadata: &tracing::Metadata, _: Context<S>) -> bool {
        metadata.target().starts_with("outrigger")
    }

    fn on_event(&self, event: &Event, context: Context<S>) {
        let mut line = event.metadata().level().to_string();
        for span in context
            .event_scope(event)
            .into_iter()
            .flat_map(|it| it.from_root())
        {
            write!(line, " {}:", span.name()).unwrap();
        }
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, " {field}={value:?}").unwrap()
        });
        EVENTS.lock().unwrap().push(line);
    }
}

#[test]
fn a_subscriber_receives_log_lines_with_their_mod_and_dispatch() {
    tracing::subscriber::set_global_default(Registry::default().with(RecordingLayer)).unwrap();
    let mut rig = arena(&["traced"]);
    call_game(&rig, "traced", 0, &any(SPAWN, 101));
    let line = v1::LogLine::new("traced", v1::LogLevel::Info, "hello\x1b[2J");
    rig.say(ToGame::Log(line));
    rig.sync();
    rig.log.find("hello");
    let events = EVENTS.lock().unwrap().clone();
    let events: Vec<_> = events
        .iter()
        .filter(|it| it.ends_with(r#"mod_id="traced""#))
        .collect();
    assert!(
        events[0].starts_with("ERROR mod: dispatch: message=the game refused"),
        "{events:?}"
    );
    assert_eq!(events[1], r#"INFO message=hello\u{1b}[2J mod_id="traced""#);
}
