//! The two generated TypeScript files: the SDK's own types, and a game's `@outrigger/game`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::types::{Types, format_doc};
use crate::contract::{Entries, Entry};
use crate::schema::{Flow, MessageSchema, Type};
use crate::{Contract, v1};

const SDK_HEADER: &str = "\
// Generated from the contract in proto/ by `make generate`. Do not edit.
// deno-fmt-ignore-file

/** A value that survives `JSON.stringify`. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/**
 * What the player reads: as it is, or by language, as in `{ en: \"Plays\", fr: \"Parties\" }`. The
 * game shows the player's language, or else the first.
 */
export type Text = string | { readonly [language: string]: string };
";

const GAME_HEADER: &str = "\
// Generated from the game's contract by `outrigger types`. Do not edit.
// deno-fmt-ignore-file
// deno-lint-ignore-file

import type * as sdk from \"@outrigger/sdk\";

declare module \"@outrigger/sdk\" {
  interface GameTypes {
    events: Events;
    latest: Latest;
    calls: Calls;
    answers: Answers;
    hooks: Hooks;
    tabs: Tabs;
    rules: $Rules;
    patches: $Patches;
  }
}

/** As in JSON Merge Patch: a property may be left out or null, and a list is replaced whole. */
type $Patch<Value> = Value extends Uint8Array ? string
  : Value extends readonly unknown[] ? Value
  : Value extends object ? { [Key in keyof Value]?: $Patch<Value[Key]> | null }
  : Value;
";

const ABOUT_EVENTS: &str = "Each event's payload, by the event's name.";
const ABOUT_LATEST: &str = "The events whose last one `ctx.latest` gives.";
const ABOUT_CALLS: &str = "Each call's argument, by the call's name.";
const ABOUT_ANSWERS: &str = "What each query is answered with, by the call's name.";

impl Types {
    /// Outrigger's types, under the names that `@outrigger/sdk` exports.
    pub fn of_sdk() -> Self {
        generate_sdk_module().1
    }

    /// A game's types, under the names that its `@outrigger/game` exports.
    pub fn of_game(contract: &Contract) -> Self {
        contract.generate_game_module().1
    }
}

/// The text of the SDK's `contract.ts`.
pub fn typescript() -> String {
    generate_sdk_module().0
}

fn generate_sdk_module() -> (String, Types) {
    let mut types = Types::new(false);
    let mut parts = vec![SDK_HEADER.to_owned()];
    parts.extend(indexes(&Contract::default(), &mut types, None));
    // The rhythm kit's runtime reads these without an event.
    types.message(MessageSchema::of::<v1::ChartInfo>(), Flow::ToMod);
    for field in &MessageSchema::of::<v1::Notes>().fields {
        if let Type::Enum(kinds) = &field.item {
            types.enumeration(kinds);
        }
    }
    parts.extend(types.format_definitions());
    (parts.join("\n"), types)
}

impl Contract {
    /// The declarations of `@outrigger/game`. They also tell the SDK's types what this game has.
    pub fn typescript(&self) -> String {
        self.generate_game_module().0
    }

    fn generate_game_module(&self) -> (String, Types) {
        let mut types = Types::new(true);
        // What mods get is named first, and so keeps the plain names.
        for hook in self.hooks().iter() {
            types.message(&hook.payload, Flow::ToMod);
        }
        let mut parts = vec![GAME_HEADER.to_owned()];
        parts.extend(indexes(self, &mut types, Some("sdk")));
        let about = "What each hook is asked, and what it answers.";
        parts.push(index(
            "Hooks",
            about,
            self.hooks(),
            &mut types,
            |hook, types| {
                let asked = types.message(&hook.payload, Flow::ToMod);
                let answer = types.message(hook.answer.as_ref()?, Flow::FromMod);
                Some(format!("{{ argument: {asked}; answer: {answer} }}"))
            },
        ));
        parts.extend(gameplay_indexes(self, &mut types));
        let tabs: Vec<String> = self
            .info()
            .tabs
            .iter()
            .map(|tab| format!("{tab:?}"))
            .collect();
        let tabs = if tabs.is_empty() {
            "never".to_owned()
        } else {
            tabs.join(" | ")
        };
        parts.push(format!(
            "/** The game's own tabs. */\nexport type Tabs = {tabs};\n"
        ));

        let mut functions = Namespace::default();
        for call in self.calls().iter().filter(|call| call.is_own()) {
            let words = call.name().split('.');
            words
                .fold(&mut functions, |it, word| it.inner.entry(word).or_default())
                .call = Some(call);
        }
        for (name, namespace) in &functions.inner {
            // Under an alias, since the name may be a reserved word.
            let (doc, kind) = namespace.describe("", &mut types);
            parts.push(format!(
                "{doc}declare const ${name}: {kind};\nexport {{ ${name} as {name} }};\n"
            ));
        }
        parts.extend(types.format_definitions());
        (parts.join("\n"), types)
    }
}

/// `Events`, `Answers`, `Latest` and `Calls`. With `sdk`, built-in types are that module's.
fn indexes(contract: &Contract, types: &mut Types, sdk: Option<&str>) -> [String; 4] {
    let type_of =
        |index: &str, entry: &Entry, schema: &MessageSchema, flow, types: &mut Types| match sdk
            .filter(|_| !entry.is_own())
        {
            Some(sdk) => format!("{sdk}.{index}[{:?}]", entry.name()),
            None => types.message(schema, flow),
        };
    let (events, calls) = (contract.events(), contract.calls());
    [
        index("Events", ABOUT_EVENTS, events, types, |event, types| {
            Some(type_of("Events", event, &event.payload, Flow::ToMod, types))
        }),
        index("Answers", ABOUT_ANSWERS, calls, types, |call, types| {
            Some(type_of(
                "Answers",
                call,
                call.answer.as_ref()?,
                Flow::ToMod,
                types,
            ))
        }),
        index("Latest", ABOUT_LATEST, events, types, |event, _| {
            event
                .sdk
                .retained
                .then(|| format!("Events[{:?}]", event.name()))
        }),
        index("Calls", ABOUT_CALLS, calls, types, |call, types| {
            Some(type_of("Calls", call, &call.payload, Flow::FromMod, types))
        }),
    ]
}

/// `$Rules` and `$Patches`. No protobuf name has a `$`, so a game's message may be called `Rules`.
fn gameplay_indexes(contract: &Contract, types: &mut Types) -> [String; 2] {
    let about_rules = "What each rule is applied to, and the fields that it may change.";
    let rules = index(
        "$Rules",
        about_rules,
        contract.rules(),
        types,
        |rule, types| {
            let argument = types.message(&rule.payload, Flow::ToMod);
            let writable = rule
                .payload
                .visible()
                .filter(|field| rule.is_writable(field));
            let writable = Vec::from_iter(writable.map(|field| format!("{:?}", field.name)));
            Some(format!(
                "{{ argument: {argument}; writable: {} }}",
                writable.join(" | ")
            ))
        },
    );
    let about_patches = "A patch for an entry of content, by the name of its declaration.";
    let patches = index(
        "$Patches",
        about_patches,
        contract.calls(),
        types,
        |call, types| {
            let key = &call.find_key_field()?.name;
            let entry = types.message(&call.payload, Flow::FromMod);
            Some(format!(
                "$Patch<{entry}> & {{ {key}: string; $remove?: boolean }}"
            ))
        },
    );
    [rules, patches]
}

/// An interface with a property for each entry that `type_of` gives a type.
fn index(
    name: &str,
    about: &str,
    entries: &Entries,
    types: &mut Types,
    type_of: impl Fn(&Entry, &mut Types) -> Option<String>,
) -> String {
    let row = |entry: &Arc<Entry>| {
        let kind = type_of(entry, types)?;
        Some(format!(
            "{}  {:?}: {kind};\n",
            entry_doc("  ", entry, types),
            entry.name()
        ))
    };
    match entries.iter().filter_map(row).collect::<String>().as_str() {
        "" => format!("/** {about} */\nexport type {name} = Record<never, never>;\n"),
        rows => format!("/** {about} */\nexport interface {name} {{\n{rows}}}\n"),
    }
}

fn entry_doc(indent: &str, entry: &Entry, types: &Types) -> String {
    let sdk = &entry.sdk;
    let rules = [
        sdk.setup_only.then(|| "in `setup` only".to_owned()),
        (!sdk.permission.is_empty()).then(|| format!("needs the permission {:?}", sdk.permission)),
        sdk.droppable
            .then(|| "dropped when a queue is full".to_owned()),
    ];
    let rules = Vec::from_iter(rules.into_iter().flatten());
    format_doc(indent, &types.comments.get_for_entry(entry), &rules)
}

/// A function, or the names that follow a dot.
#[derive(Default)]
struct Namespace<'a> {
    call: Option<&'a Entry>,
    inner: BTreeMap<&'a str, Self>,
}

impl Namespace<'_> {
    /// Its comment and its type.
    fn describe(&self, indent: &str, types: &mut Types) -> (String, String) {
        if let Some(call) = self.call {
            let argument = types.message(&call.payload, Flow::FromMod);
            let mark = if call.payload.fields.iter().any(|it| it.is_required()) {
                ""
            } else {
                "?"
            };
            let result = match &call.answer {
                Some(answer) => format!("Promise<{}>", types.message(answer, Flow::ToMod)),
                None => "void".to_owned(),
            };
            let kind = format!("(argument{mark}: {argument}) => {result}");
            return (entry_doc(indent, call, types), kind);
        }
        let deeper = format!("{indent}  ");
        let row = |(name, inner): (&&str, &Self)| {
            let (doc, kind) = inner.describe(&deeper, types);
            format!("{doc}{deeper}readonly {name}: {kind};\n")
        };
        let rows: String = self.inner.iter().map(row).collect();
        (String::new(), format!("{{\n{rows}{indent}}}"))
    }
}
