//! The requests that the sidecar answers by itself.

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::contract::{Entries, Entry};
use outrigger_proto::sdk::{self, unknown_name};
use outrigger_proto::{Contract, Refusal};
use serde_json::Value;

use super::services::check_name;
use super::{Guest, PermanentError};
use crate::kits;
use crate::worker::api_error::{ApiError, Reply};
use crate::worker::codec::{decoder, encoder};
use crate::worker::data::{ModData, Store};
use crate::worker::events::write_envelope;
use crate::worker::fault::Cause;
use crate::worker::handlers::Trigger;
use crate::worker::input::to_bytes;
use crate::worker::io::WorkerIo;
use crate::worker::locations::location_in;
use crate::worker::timers::TimerSpec;
use crate::worker::validation::Phase;

const MAX_REQUEST_BYTES: usize = 256 << 10;
const READ_AHEAD_BYTES: usize = 32 << 10;

#[derive(serde::Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Request {
    Register {
        api: String,
        handler: u32,
        trigger: NamedTrigger,
        stack: String,
    },
    Clock,
    Codec {
        of: Codec,
        name: String,
    },
    Latest {
        name: String,
    },
    History {
        name: String,
    },
    Data {
        part: String,
    },
    /// The return value of the current job's function.
    Finish {
        value: Value,
    },
    StoredValue {
        store: Store,
        #[serde(default)]
        key: Value,
    },
    /// The values from `key` on, in key order.
    StoredValues {
        store: Store,
        key: String,
    },
    StoredKeys {
        store: Store,
    },
    SaveSeed,
    SavePreviousVersion,
    GameClock,
    Option {
        #[serde(default)]
        key: Value,
    },
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
enum NamedTrigger {
    Event(String),
    Hook(String),
    Timer(TimerSpec),
    Job(String),
    Provided(String),
    /// The publisher's id, and the topic's name.
    Subscription(String, String),
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
enum Codec {
    Event,
    Call,
    Answer,
    Hook,
    HookAnswer,
}

impl<Io: WorkerIo> Guest<Io> {
    pub fn handle_request(&mut self, payload: &[u8], data: &ModData) -> Result<Reply, Cause> {
        let (bytes, max_bytes) = (payload.len(), MAX_REQUEST_BYTES);
        if bytes > max_bytes {
            self.charge_rate(1, bytes)?;
            return Ok(Err(ApiError::RequestTooLarge { bytes, max_bytes }));
        }
        let request = serde_json::from_slice(payload)
            .map_err(|error| Cause::protocol(format!("sent a bad request: {error}")))?;
        if let Request::Clock = request {
            self.clock = self.io.read_clock();
            return Ok(Ok(to_bytes(&self.clock)));
        }
        let reply = self.create_reply(request, data);
        self.charge_rate(1, bytes + reply.as_ref().map_or(0, Bytes::len) / 16)?;
        Ok(reply)
    }

    fn create_reply(&mut self, request: Request, data: &ModData) -> Reply {
        let is_legal_in_load = matches!(request, Request::SaveSeed | Request::GameClock);
        if self.calls.validator.phase == Phase::Load && !is_legal_in_load {
            return Err(ApiError::StillLoading);
        }
        let reply: Value = match request {
            Request::Register {
                api,
                handler,
                trigger,
                stack,
            } => {
                let event_number = self.register_handler(handler, trigger, &stack);
                event_number.map_err(|it| it.in_function(&api))?.into()
            }
            Request::Clock => Value::Null,
            Request::Codec { of, name } => self.generate_codec(of, &name)?.into(),
            Request::Latest { name } => {
                return (self.read_latest(&name)).map_err(|it| it.in_function("ctx.latest"));
            }
            Request::History { name } => {
                let number = self.find_entry(Contract::events, &name)?.number;
                self.view.history_event = Some(number);
                self.publish_subscriptions();
                let history = self.io.read_history(number);
                return Ok([&number.to_le_bytes(), &history[..]].concat().into());
            }
            Request::Data { part } => {
                let data = kits::read(self.view.retained.data.as_ref(), &part);
                return data.ok_or(ApiError::Missing(part));
            }
            Request::Finish { value } => {
                let job = self.dispatch.job.as_ref();
                let job = job.ok_or_else(|| ApiError::Missing("running job".into()))?;
                let outcome = job.outcome(&self.calls.validator.declarations, &value);
                let outcome = outcome.map_err(|it| ApiError::Kit(it).in_function(kits::JOB_NAME));
                self.io.finish_job(outcome?);
                Value::Null
            }
            Request::StoredValue { store, key } => {
                (self.calls.check_store(store)).map_err(|it| it.in_function("save.get"))?;
                let key = to_string_key(format_args!("{}.get: key", store.get_name()), &key)?;
                let stored = data.get_store(store).values().get(key);
                return Ok(format!("[{}]", stored.map_or("", String::as_str)).into());
            }
            Request::StoredValues { store, key } => {
                (self.calls.check_store(store)).map_err(|it| it.in_function("save.get"))?;
                let mut byte_count = 0;
                let stored = data.get_store(store).values().range(key..);
                let batch = stored.map(|(_, json)| json.as_str()).take_while(|json| {
                    let is_first = byte_count == 0;
                    byte_count += json.len() + 1;
                    is_first || byte_count <= READ_AHEAD_BYTES
                });
                return Ok(format!("[{}]", Vec::from_iter(batch).join(",")).into());
            }
            Request::StoredKeys { store } => {
                (self.calls.check_store(store)).map_err(|it| it.in_function("save.keys"))?;
                let keys = data.get_store(store).values().keys();
                keys.map(String::as_str).collect()
            }
            Request::SaveSeed => self.view.save_seed.unwrap_or(0).into(),
            Request::SavePreviousVersion => self.view.save_previous_version.as_deref().into(),
            Request::GameClock => return Ok(to_bytes(&self.handlers.timers.game_clock)),
            Request::Option { key } => {
                let id = to_string_key("settings.get: id", &key)?;
                let values = self.list_option_values();
                sdk::to_json(values.get(id).ok_or_else(|| {
                    let message = unknown_name("option", id, values.keys().map(String::as_str));
                    ApiError::from(Refusal::new("", message)).in_function("settings.get")
                })?)
            }
        };
        Ok(to_bytes(&reply))
    }

    /// Returns the event's number if the trigger is an event.
    fn register_handler(
        &mut self,
        id: u32,
        trigger: NamedTrigger,
        stack: &str,
    ) -> Result<u32, ApiError> {
        let trigger = match trigger {
            NamedTrigger::Event(name) => Trigger::Event(self.find_entry(Contract::events, &name)?),
            NamedTrigger::Hook(name) => Trigger::Hook(self.find_entry(Contract::hooks, &name)?),
            NamedTrigger::Timer(spec) => Trigger::Timer(spec),
            NamedTrigger::Job(name) => Trigger::Job(name),
            NamedTrigger::Provided(name) => {
                check_name(&name)?;
                Trigger::Provided(name)
            }
            NamedTrigger::Subscription(mod_id, name) => {
                Trigger::Subscription(self.qualify_dependency_name(&mod_id, &name)?)
            }
        };
        let number = match &trigger {
            Trigger::Event(event) => event.number,
            _ => 0,
        };
        let location = location_in(stack, &self.source).unwrap_or_default();
        self.add_handler(id, trigger)?.set_location(location);
        self.publish_subscriptions();
        Ok(number)
    }

    /// Returns the retained event's envelope, or no bytes.
    fn read_latest(&mut self, name: &str) -> Reply {
        let entry = self.find_entry(Contract::events, name)?;
        if !entry.sdk.retained {
            return Err(ApiError::NotRetained(name.to_owned()));
        }
        let mut bytes = Vec::new();
        if let Some(event) = self.view.retained.get_latest(name) {
            write_envelope(entry.number, &self.fill_options(event).payload, &mut bytes);
            let read_events = &mut self.dispatch.read_events;
            if read_events.iter().all(|it| it.entry.number != entry.number) {
                read_events.push(event.clone());
            }
        }
        Ok(bytes.into())
    }

    fn generate_codec(&mut self, codec: Codec, name: &str) -> Result<String, ApiError> {
        let entry = match codec {
            Codec::Event => self.find_entry(Contract::events, name)?,
            Codec::Call | Codec::Answer => self.find_entry(Contract::calls, name)?,
            Codec::Hook | Codec::HookAnswer => self.find_entry(Contract::hooks, name)?,
        };
        let get_answer = || (entry.answer.as_ref()).ok_or(ApiError::Missing("answer type".into()));
        Ok(match codec {
            Codec::Event | Codec::Hook => decoder(&entry.payload),
            Codec::Call => encoder(&entry.payload),
            Codec::Answer => decoder(get_answer()?),
            Codec::HookAnswer => encoder(get_answer()?),
        })
    }

    fn find_entry(
        &mut self,
        get_entries: fn(&Contract) -> &Entries,
        name: &str,
    ) -> Result<Arc<Entry>, Refusal> {
        let entry = get_entries(&self.calls.validator.caller.contract).named(name);
        entry.cloned().inspect_err(|error| {
            self.dispatch.permanent_error = Some(PermanentError::new(error, None));
        })
    }
}

fn to_string_key(path: impl Display, key: &Value) -> Result<&str, ApiError> {
    key.as_str().ok_or_else(|| {
        let message = format!("must be a string, got {:.72}", key.to_string());
        ApiError::from(Refusal::new("", message)).in_function(&path.to_string())
    })
}
