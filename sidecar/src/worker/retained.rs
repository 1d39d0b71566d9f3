//! The latest value of each retained event: for `ctx.latest`, and for workers that start later.

use std::sync::Arc;

use outrigger_proto::v1::SettingsChanged;
use prost::Message;

use super::events::Event;
use super::input::{Input, Options};
use crate::kits;

pub const SETTINGS_EVENT: &str = "settings.changed";

#[derive(Clone, Default)]
pub struct RetainedState {
    pub data: Option<kits::Data>,
    pub time_scale: Option<f64>,
    /// The settings, then the others from oldest to newest.
    pub events: Vec<Event>,
}

impl RetainedState {
    /// Returns the event that changed `events`, if any.
    pub fn apply(&mut self, input: &Input) -> Option<Event> {
        match input {
            Input::Data(data) => self.data = Some(data.clone()),
            Input::TimeScale(scale) => self.time_scale = Some(*scale),
            _ => {}
        }
        let event = input.get_state_change()?;
        let sdk = &event.entry.sdk;
        (self.events).retain(|old| old.entry.name() != sdk.name && old.entry.name() != sdk.ends);
        match sdk.name.as_str() {
            SETTINGS_EVENT => self.events.insert(0, event.clone()),
            _ => self.events.extend(sdk.retained.then(|| event.clone())),
        }
        Some(event)
    }

    pub fn get_latest(&self, name: &str) -> Option<&Event> {
        self.events.iter().find(|event| event.entry.name() == name)
    }

    /// Returns the player's language, or an empty string before the first settings.
    pub fn get_language(&self) -> String {
        let settings = self.get_latest(SETTINGS_EVENT);
        let settings = settings.and_then(|it| SettingsChanged::decode(&it.payload[..]).ok());
        settings.map_or_default(|settings| settings.language)
    }

    /// Returns the inputs that bring an empty state to this one and run no listener.
    pub fn to_inputs(&self) -> impl Iterator<Item = Input> {
        let updates = self.events.iter().cloned().map(Arc::new);
        (self.to_non_event_inputs()).chain(updates.map(Input::RetainedUpdate))
    }

    /// Returns the inputs that restore every field but `events`.
    pub fn to_non_event_inputs(&self) -> impl Iterator<Item = Input> {
        let data = self.data.clone().map(Input::Data);
        (data.into_iter()).chain(self.time_scale.map(Input::TimeScale))
    }
}

/// Replaces the options in a `settings.changed`. Returns any other event unchanged.
pub fn map_options(event: &Event, map: impl FnOnce(Options) -> Options) -> Event {
    let mut event = event.clone();
    if event.entry.name() == SETTINGS_EVENT
        && let Ok(mut settings) = SettingsChanged::decode(&event.payload[..])
    {
        settings.options = map(settings.options);
        event.payload = settings.encode_to_vec().into();
    }
    event
}
