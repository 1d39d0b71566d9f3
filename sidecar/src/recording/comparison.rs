//! Compares a mod's output with the recorded one, and describes the first difference.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::Contract;
use outrigger_proto::contract::Entry;
use outrigger_proto::log::printable;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::sdk::{decode_value, encode_value};
use serde_json::{Value, json};

use super::output::Output;
use crate::worker::Input;

const MAX_SHOWN_CHARACTERS: usize = 200;
/// Of two long values, this much is shown before their first different character.
const CONTEXT_CHARACTERS: usize = 40;

pub struct Comparison {
    contract: Contract,
    /// By ticket, since a mod may answer in a later dispatch.
    hooks: HashMap<u64, Arc<Entry>>,
    input_count: usize,
    pub first_difference: Option<Difference>,
}

#[derive(Debug)]
pub struct Difference {
    /// From 1.
    input_number: usize,
    input: String,
    recorded: Option<DecodedOutput>,
    replayed: Option<DecodedOutput>,
}

/// Equal values may have different encodings, so outputs are compared in this form.
#[derive(Debug, PartialEq)]
struct DecodedOutput {
    label: String,
    value: Value,
}

impl Comparison {
    pub fn new(contract: &Contract) -> Self {
        Self {
            contract: contract.clone(),
            hooks: HashMap::new(),
            input_count: 0,
            first_difference: None,
        }
    }

    /// Call for each input in turn. `recorded` is `None` if the recording lacks its output.
    pub fn compare_dispatch(
        &mut self,
        input: &Input,
        recorded: Option<Vec<Output>>,
        mut replayed: Vec<Output>,
    ) {
        self.input_count += 1;
        if let Input::Hook(hook) = input {
            self.hooks.insert(hook.ticket, hook.entry.clone());
        }
        let Some(mut recorded) = recorded.filter(|_| self.first_difference.is_none()) else {
            return;
        };
        // The order among kinds depends on when a long dispatch was flushed.
        for outputs in [&mut recorded, &mut replayed] {
            outputs.sort_by_key(|output| match output {
                Output::Call(_) => 0,
                Output::ServiceMessage(_) => 1,
                Output::HookAnswer(_) | Output::JobOutcome(_) => 2,
            });
        }
        let decode = |output: Option<&Output>| output.map(|it| self.decode_output(it));
        let different = (0..recorded.len().max(replayed.len()))
            .map(|index| (recorded.get(index), replayed.get(index)))
            .filter(|(recorded, replayed)| recorded != replayed)
            .map(|(recorded, replayed)| (decode(recorded), decode(replayed)))
            .find(|(recorded, replayed)| recorded != replayed);
        self.first_difference = different.map(|(recorded, replayed)| Difference {
            input_number: self.input_count,
            input: describe_input(input),
            recorded,
            replayed,
        });
    }

    fn decode_output(&self, output: &Output) -> DecodedOutput {
        let (label, value) = match output {
            Output::Call(call) => match self.contract.calls().at(call.number) {
                Some(entry) => (
                    entry.name().to_owned(),
                    decode_message(&entry.payload, &call.payload),
                ),
                None => (format!("unknown call {}", call.number), Value::Null),
            },
            Output::HookAnswer(answer) => {
                let hook = self.hooks.get(&answer.ticket);
                let schema = hook.and_then(|hook| hook.answer.as_deref());
                let value = schema.zip(answer.value.as_ref());
                (
                    format!("the answer to {}", hook.map_or("a hook", |it| it.name())),
                    value.map_or_default(|(schema, encoded)| decode_message(schema, encoded)),
                )
            }
            Output::JobOutcome(outcome) => ("the rating".to_owned(), json!(outcome.values)),
            Output::ServiceMessage(message) => (
                format!("{:?} {}/{}", message.kind(), message.peer, message.name),
                serde_json::from_slice(&message.json).unwrap_or_default(),
            ),
        };
        DecodedOutput { label, value }
    }
}

/// A recording's output is validated only here, so that a changed bound never makes it unreadable.
fn decode_message(schema: &MessageSchema, encoded: &Bytes) -> Value {
    match schema.check(encoded.clone(), Flow::FromMod) {
        Ok(checked) => to_json(schema, &checked, Flow::FromMod),
        Err(error) => format!("invalid: {error}").into(),
    }
}

/// A trace shows the double 5.0 as 5, as JavaScript does. The same conversion does that here.
fn to_json(schema: &MessageSchema, encoded: &[u8], flow: Flow) -> Value {
    let json = schema.json_value(encoded, flow);
    let converted = encode_value(&json.to_string()).and_then(decode_value);
    converted.ok().flatten().unwrap_or(json)
}

fn describe_input(input: &Input) -> String {
    let format_message = |entry: &Entry, encoded: &[u8]| {
        let json = to_json(&entry.payload, encoded, Flow::ToMod).to_string();
        format!("{} {}", entry.name(), excerpt(&json, 0))
    };
    match input {
        Input::Setup(_) => "setup".to_owned(),
        Input::Events(batch) => {
            let event = format_message(batch.first_entry(), &batch.first().payload);
            match batch.len() {
                1 => format!("the event {event}"),
                count => format!("{count} events, the first of them {event}"),
            }
        }
        Input::Hook(hook) => format!("the hook {}", format_message(&hook.entry, &hook.argument)),
        Input::Answers(_) => "the answer to a query".to_owned(),
        Input::Timer => "a timer".to_owned(),
        Input::Job(job) => format!("a chart to rate with {:?}", job.name()),
        Input::Service(message) => format!("{:?} from {}", message.name, message.peer),
        _ => "a change of the game's state".to_owned(),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_output = |output: &Option<DecodedOutput>| match output {
            Some(DecodedOutput { label, value }) => {
                format!("{} {}", printable(label), excerpt(&value.to_string(), 0))
            }
            None => "nothing more".to_owned(),
        };
        let (number, input) = (self.input_number, printable(&self.input));
        writeln!(f, "The output differs at input {number}, {input}")?;
        writeln!(f, "  recorded: {}", format_output(&self.recorded))?;
        write!(f, "  replayed: {}", format_output(&self.replayed))?;
        if let (Some(recorded), Some(replayed)) = (&self.recorded, &self.replayed)
            && recorded.label == replayed.label
        {
            let change = describe_change("", Some(&recorded.value), Some(&replayed.value));
            write!(f, "\n  {}", printable(&change))?;
        }
        Ok(())
    }
}

/// Names the first field in which two unequal values differ, and both of its values.
fn describe_change(path: &str, old: Option<&Value>, new: Option<&Value>) -> String {
    let child = match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => (old.keys().chain(new.keys()))
            .map(|key| (format!("{path}.{key}"), old.get(key), new.get(key)))
            .find(|(_, old, new)| old != new),
        (Some(Value::Array(old)), Some(Value::Array(new))) => (0..old.len().max(new.len()))
            .find(|&index| old.get(index) != new.get(index))
            .map(|index| (format!("{path}[{index}]"), old.get(index), new.get(index))),
        _ => None,
    };
    if let Some((path, old, new)) = child {
        return describe_change(&path, old, new);
    }
    let [old, new] = [old, new].map(|it| it.map_or("absent".to_owned(), Value::to_string));
    let equal_characters = old.chars().zip(new.chars()).take_while(|(a, b)| a == b);
    let start = equal_characters.count().saturating_sub(CONTEXT_CHARACTERS);
    let path = path.strip_prefix('.').unwrap_or(path);
    format!(
        "{} was {}, and is now {}",
        if path.is_empty() { "the value" } else { path },
        excerpt(&old, start),
        excerpt(&new, start)
    )
}

/// Returns up to [`MAX_SHOWN_CHARACTERS`] of `text`, from the character at index `start`.
fn excerpt(text: &str, start: usize) -> String {
    let mut characters = text.chars().skip(start);
    let shown = String::from_iter(characters.by_ref().take(MAX_SHOWN_CHARACTERS));
    let get_ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let (before, after) = (start > 0, characters.next().is_some());
    format!("{}{shown}{}", get_ellipsis(before), get_ellipsis(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_named_by_its_path_and_shown_around_its_first_character() {
        let prefix = "x".repeat(1000);
        let context = "x".repeat(CONTEXT_CHARACTERS);
        for (old, new, expected) in [
            (
                json!(1),
                json!(2),
                "the value was 1, and is now 2".to_owned(),
            ),
            (
                json!({ "a": 1, "b": [{ "c": 1 }] }),
                json!({ "b": [{ "c": 1, "d": null }], "a": 1 }),
                "b[0].d was absent, and is now null".to_owned(),
            ),
            (
                json!([format!("{prefix}a")]),
                json!([format!("{prefix}b")]),
                format!("[0] was …{context}a\", and is now …{context}b\""),
            ),
        ] {
            assert_eq!(describe_change("", Some(&old), Some(&new)), expected);
        }
    }
}
