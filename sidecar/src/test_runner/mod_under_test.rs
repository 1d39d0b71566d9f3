//! A mod under test, and what a test can have done to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use outrigger_proto::check::{CheckedCall, ModStorage};
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::event::Event;
use outrigger_proto::v1::{Fault, NumberedCall, OptionValue};
use outrigger_proto::version::parse_version;
use outrigger_proto::{Contract, sdk};
use serde_json::{Map, Value, json};

use super::content::TestContent;
use super::scripted_io::ScriptedIo;
use super::scripted_worker::{ScriptedWorker, create_load_input, get_default_budgets};
use crate::gameplay::to_base_calls;
use crate::kits::{Data, Job};
use crate::mods::ModSource;
use crate::worker::{
    Engine, Input, ModData, ServiceKind, ServiceMessage, Setup, Store, list_content_calls,
    validate_value,
};

const MAX_TIMER_RUNS: usize = 200_000;

pub struct ModUnderTest {
    /// `None` for a mod with no code.
    scripted: Option<ScriptedWorker>,
    source: Arc<ModSource>,
    contract: Contract,
    content: TestContent,
    /// The calls for its content files, until the first action reports them.
    file_calls: Vec<NumberedCall>,
    /// What each hook that it has not answered yet is answered with, by ticket.
    hooks: BTreeMap<u64, Arc<MessageSchema>>,
    fault: Option<Fault>,
}

#[derive(serde::Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Action {
    Setup {
        storage: Map<String, Value>,
        save: Map<String, Value>,
        previous_version: Option<String>,
        base_content: BTreeMap<String, Vec<Value>>,
        options: Map<String, Value>,
        mods: BTreeMap<String, String>,
        seed: i32,
    },
    /// Sets the data that a kit's functions read.
    Data {
        data: Value,
    },
    Emit {
        name: String,
        payload: Value,
    },
    /// Settles the query with this number, by a refusal if there is one.
    Answer {
        name: String,
        number: u64,
        value: Value,
        refusal: Option<String>,
    },
    Ask {
        name: String,
        argument: Value,
        ticket: u64,
    },
    /// Delivers a message from another mod.
    Service {
        message: TestMessage,
    },
    /// Its result is the milliseconds that remain, if a request to a fake provider interrupted it.
    Advance {
        ms: f64,
    },
    /// Runs the function that the mod has registered with a kit under `name`.
    Job {
        name: String,
        job: Value,
    },
    SetTimeScale {
        scale: f64,
    },
    ApplyRules {
        name: String,
        message: Value,
    },
    MergeContent {
        name: Option<String>,
    },
    ReadStore {
        store: Store,
    },
    Kits,
}

/// A [`ServiceMessage`] as a test reads and writes it.
#[derive(serde::Deserialize, serde::Serialize)]
pub struct TestMessage {
    kind: ServiceKind,
    peer: String,
    name: String,
    number: u64,
    /// Empty for `undefined`.
    values: Vec<Value>,
}

impl From<ServiceMessage> for TestMessage {
    fn from(message: ServiceMessage) -> Self {
        Self {
            kind: message.kind(),
            values: Vec::from_iter(serde_json::from_slice::<Value>(&message.json).ok()),
            peer: message.peer,
            name: message.name,
            number: message.number,
        }
    }
}

/// Why an action ended early.
enum Stop {
    /// The test asked for something impossible.
    Refused(String),
    Faulted(Fault),
}

impl<E: std::error::Error> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Refused(error.to_string())
    }
}

impl ModUnderTest {
    pub async fn boot(
        engine: &Engine,
        source: &Arc<ModSource>,
        unix_ms: f64,
    ) -> Result<Self, Fault> {
        let io = ScriptedIo::with_captured_output(unix_ms);
        let scripted = match source.has_code() {
            true => Some(ScriptedWorker::boot(engine, source, &get_default_budgets(), io).await?),
            false => None,
        };
        Ok(Self {
            scripted,
            source: source.clone(),
            contract: engine.contract().clone(),
            content: TestContent::new(engine.contract(), &source.manifest.id),
            file_calls: list_content_calls(source),
            hooks: BTreeMap::new(),
            fault: None,
        })
    }

    /// Gives the action's result and all that the mod did meanwhile, in the SDK's shapes.
    pub async fn act(&mut self, action: Action) -> Result<Value, String> {
        let result = match self.perform(action).await {
            Ok(result) => Ok(result),
            Err(Stop::Refused(refusal)) => return Err(refusal),
            Err(Stop::Faulted(fault)) => Err(self.fault.insert(fault).message.clone()),
        };
        let mut calls = std::mem::take(&mut self.file_calls);
        let (mut hook_answers, mut logs) = (Vec::new(), Vec::new());
        let mut messages = Vec::new();
        if let Some(scripted) = &mut self.scripted {
            calls.extend(scripted.worker.take_setup_calls());
            let io = scripted.io();
            calls.append(&mut io.calls);
            hook_answers.append(&mut io.hook_answers);
            logs.append(&mut io.logs);
            messages.extend(io.service_messages.drain(..).map(TestMessage::from));
        }
        (self.content.record_calls(&calls)).map_err(|error| error.to_string())?;
        let calls = calls.iter().filter_map(|made| {
            let call = made.call.as_ref()?;
            let entry = self.contract.calls().at(call.number)?;
            let argument = entry.payload.json_for_tests(&call.payload);
            Some(json!({ "name": entry.name(), "number": made.number, "argument": argument }))
        });
        let answers = hook_answers.into_iter().filter_map(|(ticket, value)| {
            let schema = self.hooks.remove(&ticket)?;
            Some(json!({ "ticket": ticket, "value": schema.json_for_tests(&value?) }))
        });
        Ok(json!({
            "answers": answers.collect::<Value>(),
            "calls": calls.collect::<Value>(),
            "logs": logs,
            "serviceMessages": messages,
            "fault": result.as_ref().err(),
            "result": result.unwrap_or_default(),
        }))
    }

    /// Returns `ctx.mods`, if a game could start the mod with the versions that the test gives.
    fn add_mod_versions(
        &self,
        given: BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, String>, Stop> {
        let manifest = &self.source.manifest;
        for (id, version) in &given {
            let range = (manifest.dependencies.get(id)).or(manifest.optional_dependencies.get(id));
            let error = match range {
                None => "is not in the manifest's dependencies or optionalDependencies".to_owned(),
                Some(range) if parse_version(version).is_some_and(|it| range.matches(&it)) => {
                    continue;
                }
                Some(range) => format!("must be a version in the range {range}, got {version:?}"),
            };
            return Err(Stop::Refused(format!("mods.{id}: {error}")));
        }
        Ok(self
            .source
            .list_dependency_versions()
            .into_iter()
            .chain(given)
            .collect())
    }

    async fn perform(&mut self, action: Action) -> Result<Value, Stop> {
        match action {
            Action::Setup {
                storage,
                save,
                previous_version,
                base_content,
                options,
                mods,
                seed,
            } => {
                self.content.base_entries = to_base_calls(&self.contract, base_content)
                    .map_err(|error| error.within("baseContent"))?;
                let own_version = self.source.manifest.version.to_string();
                let previous_version =
                    previous_version.or((!save.is_empty()).then_some(own_version));
                if let Some(scripted) = &mut self.scripted {
                    let (storage, save) = (stored(storage)?, stored(save)?);
                    scripted.data = ModData { storage, save };
                }
                if self.source.uses_save() {
                    self.run(Input::SaveInfo {
                        seed: seed.cast_unsigned().into(),
                        previous_version: previous_version.map(Into::into),
                    })
                    .await?;
                }
                let read = |(id, value): (String, Value)| Ok((id, sdk::from_json(&value)?));
                let options: Result<BTreeMap<_, OptionValue>, Stop> =
                    options.into_iter().map(read).collect();
                let setup = Setup {
                    options: options?,
                    mod_versions: self.add_mod_versions(mods)?,
                };
                self.run(create_load_input(seed)).await?;
                self.run(Input::Setup(setup.into())).await?;
            }
            Action::Data { data } => {
                self.run(Input::Data(Data(Arc::new(sdk::from_json(&data)?))))
                    .await?
            }
            Action::Emit { name, payload } => {
                let event = self.contract.event_from_json(&name, &payload)?;
                self.run(Input::from_event(&self.contract, &event)?).await?;
            }
            Action::Answer {
                name,
                number,
                value,
                refusal,
            } => {
                let query = self.contract.calls().named(&name)?;
                let schema = query.answer.as_ref();
                let schema = schema.ok_or(Stop::Refused(format!("{name} is not a query")))?;
                let mut encoded = Vec::new();
                if refusal.is_none() {
                    schema.read_json(&value.to_string(), Flow::ToMod, &mut encoded)?;
                }
                self.run(Input::from_answer(
                    number,
                    refusal.map_or(Ok(encoded.into()), Err),
                ))
                .await?;
            }
            Action::Ask {
                name,
                argument,
                ticket,
            } => {
                let entry = self.contract.hooks().named(&name)?;
                let hook = entry.read_json(&argument.to_string(), Flow::ToMod)?;
                self.hooks
                    .extend(entry.answer.clone().map(|answer| (ticket, answer)));
                self.run(Input::from_hook(&self.contract, ticket, &hook)?)
                    .await?;
            }
            Action::Service { message } => {
                let json = message.values.first().map_or_default(Value::to_string);
                let message = ServiceMessage {
                    kind: message.kind.into(),
                    peer: message.peer,
                    name: message.name,
                    number: message.number,
                    json: validate_value(json.as_bytes())?,
                    timeout_ms: 0,
                };
                self.run(Input::Service(message.into())).await?;
            }
            Action::Advance { ms } => return Ok(json!(self.advance(ms).await?)),
            Action::Job { name, job } => {
                let job = Job::from_json(name, &job)?;
                let missing = job.describe_missing_handler();
                self.run(Input::Job(job)).await?;
                let values = self.scripted.as_mut().and_then(|it| it.io().outcome.take());
                return Ok(json!(values.ok_or(Stop::Refused(missing))?));
            }
            Action::Kits => return Ok(json!(self.contract.info().kits)),
            Action::SetTimeScale { scale } => self.run(Input::TimeScale(scale)).await?,
            Action::ApplyRules { name, message } => {
                let (result, skipped) = self.content.apply_rules(&name, &message)?;
                for event in skipped.into_iter().map(Event::RuleSkipped) {
                    let input = Input::from_event(&self.contract, &event.into())?;
                    self.run(input).await?;
                }
                return Ok(result);
            }
            Action::MergeContent { name } => {
                return Ok(self.content.merge_content(name.as_deref())?);
            }
            Action::ReadStore { store } => {
                let store = self.scripted.as_ref().map(|it| it.data.get_store(store));
                return Ok(store.map_or_else(|| json!({}), |store| json!(store.values())));
            }
        }
        Ok(Value::Null)
    }

    async fn advance(&mut self, ms: f64) -> Result<Option<f64>, Stop> {
        let Some(scripted) = self.get_worker()? else {
            return Ok(None);
        };
        let end_ms = scripted.io().clock.elapsed_ms + ms;
        for _ in 0..=MAX_TIMER_RUNS {
            let due_ms = scripted.find_timer_due_by(end_ms);
            scripted.io().advance_clock(due_ms.unwrap_or(end_ms));
            if due_ms.is_none() {
                return Ok(None);
            }
            scripted.run(&Input::Timer).await.map_err(Stop::Faulted)?;
            if scripted.io().count_sent_requests() > 0 {
                return Ok(Some(end_ms - scripted.io().clock.elapsed_ms));
            }
        }
        Err(Stop::Refused(format!(
            "advance: would run more than {MAX_TIMER_RUNS} timers; advance by less"
        )))
    }

    async fn run(&mut self, input: Input) -> Result<(), Stop> {
        match self.get_worker()? {
            Some(scripted) => scripted.run(&input).await.map_err(Stop::Faulted),
            None => Ok(()),
        }
    }

    /// Fails once the mod has faulted.
    fn get_worker(&mut self) -> Result<Option<&mut ScriptedWorker>, Stop> {
        match &self.fault {
            Some(fault) => Err(Stop::Faulted(fault.clone())),
            None => Ok(self.scripted.as_mut()),
        }
    }
}

/// Storage that the mod could have written itself.
fn stored(values: Map<String, Value>) -> Result<ModStorage, Stop> {
    let mut storage = ModStorage::default();
    for (key, value) in values {
        let call = CheckedCall::from_json(
            Contract::built_in(),
            "storage.set",
            &json!({ "key": key, "value": value }).to_string(),
        )?;
        if let Some(Call::StorageWrite(write)) = &call.built_in() {
            storage.write(write)?;
        }
    }
    Ok(storage)
}
