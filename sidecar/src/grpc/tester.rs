//! The methods of `outrigger.v1.Mods` that take or give payloads as plain JSON.

use bytes::Bytes;
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::sdk::{decode_value, encode_value, unknown_name};
use outrigger_proto::transport::run_blocking;
use outrigger_proto::v1::{
    AnswerRequest, AnswerResponse, ApplyRulesRequest, ApplyRulesResponse, AskRequest, AskResponse,
    ContentList, ListedContent, ModHookAnswer, TraceEntry, TraceRequest,
};
use outrigger_proto::{Contract, Refusal};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Result, Status};

use crate::gameplay::{self, RuleOutcome};
use crate::kits::JOB_NAME;
use crate::supervisor::{GameAttached, HookOutcome, Sidecar};

const DEFAULT_DEADLINE_MS: u32 = 5000;
/// Below the server's timeout for a call.
const MAX_DEADLINE_MS: u32 = 55_000;
const MAX_TRACED_NAMES: usize = 256;
/// The names of dispatches that no contract has.
const DISPATCH_NAMES: [&str; 4] = ["load", "setup", "timer", JOB_NAME];
const MAX_UNSENT_ENTRIES: usize = 16;

impl From<GameAttached> for Status {
    fn from(error: GameAttached) -> Self {
        Self::failed_precondition(error.to_string())
    }
}

pub fn stream_trace(
    sidecar: &Sidecar,
    request: TraceRequest,
) -> Result<ReceiverStream<Result<TraceEntry>>> {
    let supervisor = sidecar.lock();
    check_traced_names(supervisor.contract(), &request.names).map_err(Status::invalid_argument)?;
    let reader = supervisor.tester_api().get_tracer().subscribe(request);
    let reader = reader.map_err(|error| Status::resource_exhausted(error.to_string()))?;
    let (sender, receiver) = mpsc::channel(MAX_UNSENT_ENTRIES);
    tokio::spawn(async move {
        let forward_entries = async {
            loop {
                for entry in reader.read_batch().await {
                    if sender.send(Ok(entry)).await.is_err() {
                        return;
                    }
                }
            }
        };
        tokio::select! {
            () = forward_entries => {}
            () = sender.closed() => {}
        }
    });
    Ok(ReceiverStream::new(receiver))
}

/// A misspelt name would silently match nothing. Mods name their services as they run.
fn check_traced_names(contract: &Contract, names: &[String]) -> Result<(), String> {
    if names.len() > MAX_TRACED_NAMES {
        let count = names.len();
        return Err(format!(
            "names: must have at most {MAX_TRACED_NAMES} items, got {count}"
        ));
    }
    let groups = [contract.events(), contract.calls(), contract.hooks()];
    let entries = groups.into_iter().flat_map(|group| group.iter());
    let known = Vec::from_iter(entries.map(|entry| entry.name()).chain(DISPATCH_NAMES));
    let is_unknown = |name: &&String| !name.contains('/') && !known.contains(&name.as_str());
    match names.iter().find(is_unknown) {
        Some(name) => Err(format!(
            "names: {} (write a mod's service or topic as MOD_ID/NAME)",
            unknown_name("name", name, known.iter().copied())
        )),
        None => Ok(()),
    }
}

pub async fn ask_hook(sidecar: &Sidecar, request: AskRequest) -> Result<Response<AskResponse>> {
    let contract = sidecar.lock().contract().clone();
    let hook = request.hook.filter(|hook| hook.number != 0);
    let hook = hook.ok_or_else(|| {
        Status::invalid_argument("hook: is required; `describe outrigger.v1.Hook` lists the hooks")
    })?;
    let entry = contract.hooks().numbered(hook.number)?;
    let deadline_ms = match request.deadline_ms {
        0 => (DEFAULT_DEADLINE_MS + entry.sdk.budget_ms).min(MAX_DEADLINE_MS),
        ms @ ..=MAX_DEADLINE_MS => ms,
        ms => {
            let message = format!("deadlineMs: must be at most {MAX_DEADLINE_MS}, got {ms}");
            return Err(Status::invalid_argument(message));
        }
    };
    let pending = sidecar.lock().tester_api().ask_hook(hook, deadline_ms)?;
    let (outcomes, entry) = (pending.collect_outcomes().await, entry.clone());
    run_blocking(move || {
        let mut response = AskResponse::default();
        for (mod_id, outcome) in outcomes {
            let HookOutcome::Handled(encoded) = outcome else {
                response.unanswered_mod_ids.push(mod_id);
                continue;
            };
            let answer = match (encoded, &entry.answer) {
                (Some(encoded), Some(schema)) => to_value(schema, &encoded)?,
                _ => Bytes::new(),
            };
            response.answers.push(ModHookAnswer { mod_id, answer });
        }
        Ok(response)
    })
    .await
}

pub fn answer_queries(sidecar: &Sidecar, request: AnswerRequest) -> Result<AnswerResponse> {
    let supervisor = sidecar.lock();
    let (entry, schema) = find_query(supervisor.contract(), &request.name)?;
    let outcome = match (read_value(request.answer, "answer")?, request.refusal) {
        (Some(answer), refusal) if refusal.is_empty() => {
            let mut encoded = Vec::new();
            (schema.read_json(&answer.to_string(), Flow::ToMod, &mut encoded))
                .map_err(|error| error.within("answer"))?;
            Ok(encoded.into())
        }
        (None, refusal) if !refusal.is_empty() => Err(refusal),
        _ => return Err(Status::invalid_argument("give either answer or refusal")),
    };
    let pending_count = (supervisor.tester_api()).answer_queries(entry.number, outcome)? as u32;
    Ok(AnswerResponse { pending_count })
}

/// Returns the query called `name`, and the schema of its answer.
fn find_query<'a>(
    contract: &'a Contract,
    name: &str,
) -> Result<(&'a Entry, &'a MessageSchema), Refusal> {
    let queries = contract.calls().iter();
    let queries = queries.filter_map(|entry| Some((&**entry, entry.answer.as_deref()?)));
    let query = queries.clone().find(|(entry, _)| entry.name() == name);
    let names = queries.map(|(entry, _)| entry.name());
    query.ok_or_else(|| Refusal::new("name", unknown_name("query", name, names)))
}

pub async fn list_content(sidecar: &Sidecar, name: String) -> Result<Response<ContentList>> {
    let (contract, base, mods) = {
        let supervisor = sidecar.lock();
        let api = supervisor.tester_api();
        let mods = api.list_gameplay()?;
        (
            supervisor.contract().clone(),
            api.base_content.clone(),
            mods,
        )
    };
    run_blocking(move || {
        let mods = mods.iter().map(|it| (it.mod_id.as_str(), &it.calls[..]));
        let name = Some(name.as_str()).filter(|name| !name.is_empty());
        let merged = gameplay::merge_content(&contract, &base, mods, name)?;
        let entries = merged.entries.into_iter().map(|entry| {
            Ok(ListedContent {
                name: entry.declaration.name().to_owned(),
                value: to_value(&entry.declaration.payload, &entry.payload)?,
                mod_id: entry.mod_id,
                patched_by: entry.patched_by,
            })
        });
        Ok(ContentList {
            entries: entries.collect::<Result<_>>()?,
            conflicts: merged.conflicts,
        })
    })
    .await
}

pub async fn apply_rules(
    sidecar: &Sidecar,
    request: ApplyRulesRequest,
) -> Result<Response<ApplyRulesResponse>> {
    let contract = sidecar.lock().contract().clone();
    let mods = sidecar.lock().tester_api().list_gameplay()?;
    run_blocking(move || {
        let message = read_value(request.message, "message")?;
        let message = message.unwrap_or_else(|| Value::Object(Default::default()));
        let mods = mods.iter().map(|it| &**it);
        let (result, reports) = gameplay::apply_rules(&contract, mods, &request.name, &message)?;
        let mut response = ApplyRulesResponse {
            message: encode_value(&result.to_string())?,
            ..ApplyRulesResponse::default()
        };
        for report in reports {
            let mod_ids = match report.outcome {
                RuleOutcome::Applied => &mut response.applied_mod_ids,
                RuleOutcome::Skipped | RuleOutcome::Withheld => &mut response.skipped_mod_ids,
            };
            mod_ids.push(report.mod_id.to_owned());
        }
        Ok(response)
    })
    .await
}

fn read_value(encoded: Bytes, field_name: &str) -> Result<Option<Value>, Refusal> {
    decode_value(encoded).map_err(|error| error.within(field_name))
}

/// Converts a message from a mod to a `google.protobuf.Value`.
fn to_value(schema: &MessageSchema, encoded: &[u8]) -> Result<Bytes, Refusal> {
    encode_value(&schema.json_value(encoded, Flow::FromMod).to_string())
}
