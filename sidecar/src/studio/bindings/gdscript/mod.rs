//! GDScript that stands on the Dictionaries of the addon's `OutriggerHost`.
//!
//! Each inner class has a suffix, because Godot refuses one that is named like a native class, a
//! global class of the project or an autoload.

mod messages;
mod values;

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::{MessageSchema, Type};

use self::messages::{list_fields, write_enum, write_message};
use self::values::Value;
use super::model::Model;
use super::names::{Scope, ensure_letter_first};
use super::source::Source;
use crate::studio::{GeneratedFile, iter_game_defined};

/// A project may treat any warning as an error, and cannot fix one in this file.
const IGNORED_WARNINGS: &str = "confusable_identifier incompatible_ternary inferred_declaration \
    return_value_discarded shadowed_global_identifier shadowed_variable shadowed_variable_base_class \
    unsafe_call_argument unused_parameter";

/// The methods of `RefCounted` and the global functions that a generated method could be named as.
const INHERITED_METHODS: &str = "emit_signal get_class get_incoming_connections get_indexed \
    get_instance_id get_meta get_meta_list get_method_argument_count get_method_list \
    get_property_list get_reference_count get_script get_signal_connection_list get_signal_list \
    get_stack get_translation_domain";

/// Writes the members of the game's class.
struct EntryWriter<'a> {
    source: Source,
    model: &'a Model<'a>,
    scope: Scope,
    /// The classes that the members refer to, by name, each with the message that it holds.
    query_classes: BTreeMap<String, &'a MessageSchema>,
    result_classes: BTreeMap<String, &'a MessageSchema>,
}

pub fn generate_file(model: &Model) -> GeneratedFile {
    let (game_name, contract) = (&model.game_name, model.contract);
    let title = contract.info().title();
    let mut source = Source::new("\t");
    source.add(format!(
        "# `outrigger bindings` wrote this from the contract of {title}. Do not edit."
    ));
    source.add("# gdlint: disable=max-file-lines,max-line-length,max-public-methods,function-arguments-number,class-definitions-order");
    source.add(format!("class_name {game_name}Mods\nextends RefCounted"));
    source.add(format!(
        "## The events, calls, hooks, rules and content of {title}.\n"
    ));
    for warning in IGNORED_WARNINGS.split_whitespace() {
        source.add(format!("@warning_ignore_start({warning:?})"));
    }
    (model.enums.iter()).for_each(|it| write_enum(&mut source, model, it));
    let mut writer = EntryWriter {
        source,
        model,
        scope: Scope::new(INHERITED_METHODS),
        query_classes: BTreeMap::new(),
        result_classes: BTreeMap::new(),
    };
    let (declarations, calls): (Vec<_>, Vec<_>) =
        iter_game_defined(contract.calls()).partition(|it| it.sdk.setup_only);
    writer.write_calls(&calls);
    iter_game_defined(contract.events()).for_each(|it| writer.write_event(it));
    declarations
        .into_iter()
        .for_each(|it| writer.write_declaration(it));
    iter_game_defined(contract.hooks()).for_each(|it| writer.write_hook(it));
    iter_game_defined(contract.rules()).for_each(|it| writer.write_rule(it));
    let mut source = writer.finish();
    (model.messages.iter()).for_each(|it| write_message(&mut source, model, it));
    GeneratedFile {
        name: format!("{}_mods.gd", contract.info().id.to_snake_case()),
        text: source.text,
    }
}

fn write_doc(source: &mut Source, comment: &[String]) {
    for line in comment {
        // A documentation comment is BBCode.
        source.add(format!("## {}", line.replace('[', "[lb]")).trim_end());
    }
}

impl<'a> EntryWriter<'a> {
    /// Writes the comment of a member, and returns its name.
    fn begin_member(
        &mut self,
        entry: &Entry,
        [prefix, suffix]: [&str; 2],
        summary: &str,
    ) -> String {
        self.source.add("");
        write_doc(&mut self.source, &self.model.describe_entry(entry, summary));
        let name = format!("{prefix}{}{suffix}", entry.name().to_snake_case());
        self.scope.allocate(ensure_letter_first(name, "call_"))
    }

    fn name_result_class(&mut self, message: &'a MessageSchema) -> String {
        let name = format!("{}FromMod", self.model.get_message_name(message));
        self.result_classes.insert(name.clone(), message);
        name
    }

    /// Writes a signal for each call, and the constructor that connects them to the host.
    fn write_calls(&mut self, calls: &[&'a Entry]) {
        let mut cases = Vec::new();
        for call in calls {
            let (name, payload) = (call.name(), Value::of_payload(self.model, &call.payload));
            let (parameter, argument) = match &call.answer {
                Some(answer) => {
                    let class = format!("{}Query", self.model.get_message_name(answer));
                    self.query_classes.insert(class.clone(), answer);
                    (format!("query: {class}"), format!("{class}.new(mod_call)"))
                }
                None => ("mod_id: String".to_owned(), "mod_call.mod_id".to_owned()),
            };
            let signal = self.begin_member(call, ["", "_called"], &format!("A mod called {name}."));
            (self.source).add(format!(
                "signal {signal}(argument: {}, {parameter})",
                payload.type_name
            ));
            let decoded = payload.format_from_host("mod_call.argument");
            cases.push(format!(
                "{name:?} when {signal}.has_connections():\n\t{signal}.emit({decoded}, {argument})"
            ));
        }
        self.source.add(
            "\n## The host, for all that the contract does not define.\nvar host: OutriggerHost\n",
        );
        self.source
            .add_indented("func _init(mod_host: OutriggerHost) -> void:", |source| {
                source.add("host = mod_host");
                if !cases.is_empty() {
                    source.add("host.call_received.connect(_on_call_received)");
                }
            });
        if !cases.is_empty() {
            let header = "\nfunc _on_call_received(mod_call: OutriggerCall) -> void:";
            self.source.add_indented(header, |source| {
                source.add_indented("match mod_call.name:", |source| {
                    source.add(cases.join("\n"))
                });
            });
        }
    }

    fn write_event(&mut self, event: &Entry) {
        let (name, payload) = (event.name(), Value::of_payload(self.model, &event.payload));
        let (type_name, encoded) = (&payload.type_name, payload.format_to_host("message"));
        let summary = format!("Queues the event {name}. Returns false if it is not sent.");
        let method = self.begin_member(event, ["emit_", ""], &summary);
        self.source.add(format!(
            "func {method}(message: {type_name}) -> bool:\n\treturn host.emit_event({name:?}, {encoded})"
        ));
        let summary =
            format!("Queues the event {name} for one mod. Returns false if it is not sent.");
        let method = self.begin_member(event, ["emit_", "_to"], &summary);
        self.source.add(format!(
            "func {method}(mod_id: String, message: {type_name}) -> bool:\n\treturn host.emit_event_to(mod_id, {name:?}, {encoded})"
        ));
    }

    fn write_declaration(&mut self, call: &'a Entry) {
        let (name, number) = (call.name(), call.number);
        let class = self.name_result_class(&call.payload);
        (self.source).add(format!(
            "\nvar _source_{number}: Array\nvar _entries_{number}: Array[{class}]"
        ));
        let summary = format!(
            "The entries of {name}, in load order. They are cached, so do not change them."
        );
        let method = self.begin_member(call, ["get_", ""], &summary);
        self.source
            .add_indented(format!("func {method}() -> Array[{class}]:"), |source| {
                source.add(format!(
                    "var source: Array = host.get_declarations({name:?})"
                ));
                source.add_indented(
                    format!("if not is_same(source, _source_{number}):"),
                    |source| {
                        source.add(format!("_source_{number} = source"));
                        source.add(format!("_entries_{number} = {class}.from_array(source)"));
                        source.add(format!("_entries_{number}.make_read_only()"));
                    },
                );
                source.add(format!("return _entries_{number}"));
            });
    }

    fn write_hook(&mut self, hook: &'a Entry) {
        let (name, payload) = (hook.name(), Value::of_payload(self.model, &hook.payload));
        let (type_name, encoded) = (&payload.type_name, payload.format_to_host("message"));
        let class = self.name_result_class(hook.answer.as_ref().expect("every hook has an answer"));
        let summary = format!(
            "Asks mods the hook {name}. Await the answers that came in time, in load order."
        );
        let method = self.begin_member(hook, ["ask_", ""], &summary);
        self.source.add(format!(
            "func {method}(message: {type_name}, timeout_ms: int = 100) -> Array[{class}]:\n\t\
             var answers: Array = await host.ask({name:?}, {encoded}, timeout_ms)\n\t\
             return {class}.from_array(answers)"
        ));
    }

    fn write_rule(&mut self, rule: &Entry) {
        let (name, payload) = (rule.name(), Value::of_payload(self.model, &rule.payload));
        let mut fields = list_fields(self.model, &rule.payload);
        fields.retain(|it| rule.is_writable(it.schema));
        let names = Vec::from_iter(fields.iter().map(|it| it.name.as_str())).join(", ");
        let summary = format!(
            "Applies mods' rules for {name} to the message, and returns it. They can change {names}."
        );
        let method = self.begin_member(rule, ["apply_", ""], &summary);
        let header = format!("func {method}(message: {0}) -> {0}:", payload.type_name);
        self.source.add_indented(header, |source| {
            source.add(format!(
                "var source: Dictionary = {}",
                payload.format_to_host("message")
            ));
            let condition = format!("if host.apply_in_place({name:?}, source):");
            source.add_indented(condition, |source| {
                for field in &fields {
                    let assignment =
                        format!("message.{} = {}", field.name, field.write_from_host(source));
                    source.add(match field.schema.item {
                        // An enum that no rule has changed is still a number.
                        Type::Enum(_) => {
                            let key = field.schema.get_proto_name();
                            format!("if source[{key:?}] is not int:\n\t{assignment}")
                        }
                        _ => assignment,
                    });
                }
            });
            source.add("return message");
        });
    }

    /// Writes the classes that the members have referred to.
    fn finish(mut self) -> Source {
        for (class, answer) in self.query_classes {
            let answer = Value::of_payload(self.model, answer);
            let text =
                include_str!("query.gd.txt").replace("$TO_HOST", &answer.format_to_host("message"));
            self.source.add(
                text.replace("$CLASS", &class)
                    .replace("$TYPE", &answer.type_name)
                    .trim_end(),
            );
        }
        for (class, message) in self.result_classes {
            let value = Value::of_payload(self.model, message);
            let text = include_str!("result.gd.txt")
                .replace("$FROM_HOST", &value.format_from_host("item[\"value\"]"));
            self.source.add(
                text.replace("$CLASS", &class)
                    .replace("$TYPE", &value.type_name)
                    .trim_end(),
            );
        }
        self.source
    }
}
