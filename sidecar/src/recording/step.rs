//! A step as it is stored.

use std::sync::Arc;

use anyhow::Context;
use bytes::Bytes;
use outrigger_proto::{Contract, Envelope, v1};
use prost::Message;

use super::model::Step;
use super::output::Output;
use crate::kits::{Data, DataMessage, Job, JobMessage, decode_version_1_events};
use crate::worker::{
    Answer, BatchBuilder, Clock, Event, EventBatch, Input, ServiceMessage, Setup, iter_envelopes,
};

#[derive(Message)]
pub struct StoredStep {
    #[prost(
        oneof = "Kind",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30, 40"
    )]
    kind: Option<Kind>,
}

/// Version 1 has the first 10, and version 2 the first 15. Only version 1 writes `Event`,
/// `Version1Events` and `Version1History`.
#[derive(prost::Oneof)]
enum Kind {
    #[prost(message, tag = "1")]
    Load(Seed),
    #[prost(message, tag = "2")]
    Setup(Setup),
    #[prost(message, tag = "3")]
    Data(DataMessage),
    #[prost(message, tag = "4")]
    Event(Envelope),
    #[prost(bytes = "bytes", tag = "5")]
    Version1Events(Bytes),
    #[prost(message, tag = "6")]
    Timer(()),
    #[prost(message, tag = "7")]
    Job(JobMessage),
    #[prost(message, tag = "8")]
    Clock(Time),
    #[prost(bool, tag = "9")]
    Permit(bool),
    #[prost(bytes = "bytes", tag = "10")]
    Version1History(Bytes),
    #[prost(bytes = "bytes", tag = "11")]
    Events(Bytes),
    #[prost(message, tag = "12")]
    RetainedUpdate(Envelope),
    #[prost(message, tag = "13")]
    Answers(Answers),
    #[prost(message, tag = "14")]
    Hook(v1::HookRequest),
    #[prost(bytes = "vec", tag = "15")]
    History(Vec<u8>),
    #[prost(message, tag = "16")]
    SaveInfo(SaveInfo),
    #[prost(double, tag = "17")]
    TimeScale(f64),
    #[prost(message, tag = "18")]
    Barrier(()),
    #[prost(message, tag = "30")]
    Service(ServiceMessage),
    #[prost(message, tag = "40")]
    Outputs(StoredOutputs),
}

#[derive(Message)]
struct StoredOutputs {
    #[prost(message, repeated, tag = "1")]
    outputs: Vec<StoredOutput>,
}

#[derive(Message)]
struct StoredOutput {
    #[prost(oneof = "Output", tags = "1, 2, 3, 4")]
    output: Option<Output>,
}

#[derive(Message)]
struct SaveInfo {
    #[prost(uint64, tag = "1")]
    seed: u64,
    #[prost(string, optional, tag = "2")]
    previous_version: Option<String>,
}

#[derive(Message)]
struct Seed {
    #[prost(sfixed32, repeated, tag = "1")]
    words: Vec<i32>,
    #[prost(string, optional, tag = "2")]
    language: Option<String>,
}

#[derive(Message)]
struct Time {
    #[prost(double, tag = "1")]
    unix_ms: f64,
    #[prost(double, tag = "2")]
    elapsed_ms: f64,
    #[prost(uint32, tag = "3")]
    repeats: u32,
}

#[derive(Message)]
struct Answers {
    #[prost(message, repeated, tag = "1")]
    answers: Vec<v1::QueryAnswer>,
}

impl From<Step> for StoredStep {
    fn from(step: Step) -> Self {
        let kind = match step {
            Step::Input(Input::Load { seed, language }) => Kind::Load(Seed {
                words: seed.into(),
                language: language.as_deref().map(str::to_owned),
            }),
            Step::Input(Input::Setup(setup)) => Kind::Setup(Arc::unwrap_or_clone(setup)),
            Step::Input(Input::Events(batch)) => Kind::Events(batch.bytes.clone()),
            Step::Input(Input::RetainedUpdate(event)) => Kind::RetainedUpdate(event.to_envelope()),
            Step::Input(Input::Answers(answers)) => Kind::Answers(Answers {
                answers: answers.iter().cloned().map(Into::into).collect(),
            }),
            Step::Input(Input::Hook(hook)) => Kind::Hook(v1::HookRequest {
                ticket: hook.ticket,
                hook: Some(Envelope {
                    number: hook.entry.number,
                    payload: hook.argument.clone(),
                }),
                deadline_ms: 0,
            }),
            Step::Input(Input::SaveInfo {
                seed,
                previous_version,
            }) => Kind::SaveInfo(SaveInfo {
                seed,
                previous_version: previous_version.as_deref().map(str::to_owned),
            }),
            Step::Input(Input::TimeScale(scale)) => Kind::TimeScale(scale),
            Step::Input(Input::Barrier) => Kind::Barrier(()),
            Step::Input(Input::Service(message)) => Kind::Service(Arc::unwrap_or_clone(message)),
            Step::Input(Input::Timer) => Kind::Timer(()),
            Step::Input(Input::Data(Data(data))) => Kind::Data(Arc::unwrap_or_clone(data)),
            Step::Input(Input::Job(Job(request))) => Kind::Job(Arc::unwrap_or_clone(request)),
            Step::Clock(Clock {
                unix_ms,
                elapsed_ms,
                repeats,
            }) => Kind::Clock(Time {
                unix_ms,
                elapsed_ms,
                repeats,
            }),
            Step::Permit(is_acquired) => Kind::Permit(is_acquired),
            Step::History(events) => Kind::History(events),
            Step::Outputs(outputs) => {
                let outputs = outputs
                    .into_iter()
                    .map(|it| StoredOutput { output: Some(it) });
                Kind::Outputs(StoredOutputs {
                    outputs: outputs.collect(),
                })
            }
        };
        Self { kind: Some(kind) }
    }
}

impl StoredStep {
    /// Validates its events against the contract, since a worker trusts their bytes.
    pub fn into_step(self, contract: &Contract) -> anyhow::Result<Step> {
        let input = match self.kind.context("it holds an unknown step")? {
            Kind::Load(seed) => Input::Load {
                seed: seed.words[..].try_into()?,
                language: seed.language.map(Into::into),
            },
            Kind::Setup(setup) => Input::Setup(setup.into()),
            Kind::Events(events) => to_batch(contract, split(&events))?,
            Kind::Event(event) => Input::from_event(contract, &event)?,
            Kind::Version1Events(bytes) => to_batch(contract, decode_version_1_events(&bytes))?,
            Kind::RetainedUpdate(event) => {
                Input::RetainedUpdate(Event::validate(contract, &event)?.into())
            }
            Kind::Answers(Answers { answers }) => {
                Input::Answers(Arc::new(answers.into_iter().map(Answer::from).collect()))
            }
            Kind::Hook(it) => Input::from_hook(contract, it.ticket, &it.hook.unwrap_or_default())?,
            Kind::SaveInfo(info) => Input::SaveInfo {
                seed: info.seed,
                previous_version: info.previous_version.map(Into::into),
            },
            Kind::TimeScale(scale) => Input::TimeScale(scale),
            Kind::Barrier(()) => Input::Barrier,
            Kind::Service(message) => Input::Service(message.into()),
            Kind::Timer(()) => Input::Timer,
            Kind::Data(data) => Input::Data(Data(data.into())),
            Kind::Job(request) => Input::Job(Job(request.into())),
            Kind::Clock(Time {
                unix_ms,
                elapsed_ms,
                repeats,
            }) => {
                return Ok(Step::Clock(Clock {
                    unix_ms,
                    elapsed_ms,
                    repeats,
                }));
            }
            Kind::Outputs(StoredOutputs { outputs }) => {
                let outputs: Option<_> = outputs.into_iter().map(|it| it.output).collect();
                return Ok(Step::Outputs(
                    outputs.context("it holds an unknown output")?,
                ));
            }
            Kind::Permit(is_acquired) => return Ok(Step::Permit(is_acquired)),
            Kind::History(events) => return to_history(contract, split(&events.into())),
            Kind::Version1History(bytes) => {
                return to_history(contract, decode_version_1_events(&bytes));
            }
        };
        Ok(Step::Input(input))
    }
}

fn split(bytes: &Bytes) -> impl Iterator<Item = Envelope> {
    iter_envelopes(bytes).map(|(number, payload)| Envelope {
        number,
        payload: bytes.slice_ref(payload),
    })
}

fn to_batch(contract: &Contract, events: impl Iterator<Item = Envelope>) -> anyhow::Result<Input> {
    let mut builder = BatchBuilder::default();
    for event in events {
        let event = Event::validate(contract, &event)?;
        builder.push(&event.entry, &event.payload);
    }
    let batches = builder.take_batches();
    anyhow::ensure!(!batches.is_empty(), "it holds an empty batch of events");
    Ok(Input::Events(EventBatch::concat(&batches).into()))
}

fn to_history(contract: &Contract, events: impl Iterator<Item = Envelope>) -> anyhow::Result<Step> {
    let mut bytes = Vec::new();
    for event in events {
        contract.check_event(&event)?.1.encode(&mut bytes)?;
    }
    Ok(Step::History(bytes))
}
