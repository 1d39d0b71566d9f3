//! Describes each event, call, declaration, hook and rule as a modder writes it.

use outrigger_proto::Contract;
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::sdk::Types;

use super::reference::{Item, Module, Page, Table};
use crate::studio::iter_game_defined;

pub struct EntryDescriber<'a> {
    pub contract: &'a Contract,
    pub game_types: &'a mut Types,
    pub sdk_types: &'a mut Types,
}

impl EntryDescriber<'_> {
    pub fn describe_all(mut self) -> Vec<Page> {
        let contract = self.contract;
        let built_in_events = contract
            .events()
            .iter()
            .map(AsRef::as_ref)
            .filter(|it| !it.is_own());
        let events = iter_game_defined(contract.events()).chain(built_in_events);
        let (declarations, calls): (Vec<_>, Vec<_>) =
            iter_game_defined(contract.calls()).partition(|it| it.sdk.setup_only);
        vec![
            Page {
                file_name: "events.html",
                title: "Events",
                introduction: "What a mod can listen to: the game's own events, then Outrigger's.",
                items: events.map(|it| self.describe_event(it)).collect(),
            },
            Page {
                file_name: "calls.html",
                title: "Calls",
                introduction: "What a mod can ask the game to do. An invalid argument throws at once and names the field.",
                items: calls.into_iter().map(|it| self.describe_call(it)).collect(),
            },
            Page {
                file_name: "content.html",
                title: "Content",
                introduction: "What a mod can add to the game when it starts.",
                items: declarations
                    .into_iter()
                    .map(|it| self.describe_declaration(it))
                    .collect(),
            },
            Page {
                file_name: "hooks.html",
                title: "Hooks",
                introduction: "What the game asks mods, with a deadline. A handler that returns nothing gives no answer.",
                items: iter_game_defined(contract.hooks())
                    .map(|it| self.describe_hook(it))
                    .collect(),
            },
            Page {
                file_name: "rules.html",
                title: "Rules",
                introduction: "What a mod can change within the game's frame. Declare a rule in `setup`, as a pure function that returns the fields to change.",
                items: iter_game_defined(contract.rules())
                    .map(|it| self.describe_rule(it))
                    .collect(),
            },
        ]
    }

    fn describe_event(&mut self, event: &Entry) -> Item {
        let (name, mut item) = (event.name(), self.create_item(event));
        let payload = self.add_table(&mut item, "Payload", &event.payload, Flow::ToMod);
        item.code = format!("ctx.on({name:?}, (event: {payload}) => {{ … }});");
        if event.sdk.retained {
            item.code += &format!("\nconst latest: {payload} | undefined = ctx.latest({name:?});");
        }
        item
    }

    fn describe_call(&mut self, call: &Entry) -> Item {
        let (name, mut item) = (call.name(), self.create_item(call));
        let argument = self.add_table(&mut item, "Argument", &call.payload, Flow::FromMod);
        let result = call.answer.as_ref().map_or("void".to_owned(), |answer| {
            format!(
                "Promise<{}>",
                self.add_table(&mut item, "Answer", answer, Flow::ToMod)
            )
        });
        let export = name.split('.').next().unwrap_or(name);
        item.code = format!(
            "import {{ {export} }} from \"@outrigger/game\";\n{name}(argument: {argument}): {result}"
        );
        item
    }

    fn describe_declaration(&mut self, call: &Entry) -> Item {
        let (name, mut item) = (call.name(), self.describe_call(call));
        if let Some(key) = call.find_key_field().map(|field| &field.name) {
            item.code += &format!("\nctx.patch({name:?}, {{ {key}: \"…\", … }});");
            item.notes.extend([
                format!("The field `{key}` identifies an entry. A patch changes or removes any entry, the game's included."),
                format!("A mod with no code lists JSON files in its manifest: `\"content\": {{ {name:?}: [\"content/*.json\"] }}`, and likewise under `\"patches\"`."),
            ]);
        }
        item
    }

    fn describe_hook(&mut self, hook: &Entry) -> Item {
        let (name, mut item) = (hook.name(), self.create_item(hook));
        let argument = self.add_table(&mut item, "Argument", &hook.payload, Flow::ToMod);
        let answer = hook.answer.as_ref().expect("every hook has an answer");
        let answer = self.add_table(&mut item, "Answer", answer, Flow::FromMod);
        item.code = format!(
            "ctx.answer({name:?}, (argument: {argument}): {answer} | undefined => {{ … }});"
        );
        item
    }

    fn describe_rule(&mut self, rule: &Entry) -> Item {
        let (name, mut item) = (rule.name(), self.create_item(rule));
        let message = self.add_table(&mut item, "Message", &rule.payload, Flow::ToMod);
        let writable = rule.payload.visible().filter(|it| rule.is_writable(it));
        let writable = Vec::from_iter(writable.map(|it| it.name.as_str()));
        item.code = format!(
            "ctx.rule({name:?}, (message: {message}) => ({{ {}: … }}));",
            writable.join(": …, ")
        );
        item.notes.push(format!(
            "It can change `{}`. A number is clamped to its field's bounds.",
            writable.join("`, `")
        ));
        item
    }

    fn create_item(&self, entry: &Entry) -> Item {
        let sdk = &entry.sdk;
        let notes = [
            (!sdk.kit.is_empty()).then(|| format!("It belongs to the `{}` kit.", sdk.kit)),
            (!sdk.permission.is_empty()).then(|| {
                format!("It needs the permission `{}`: the manifest lists it, and the player grants it.", sdk.permission)
            }),
            sdk.setup_only.then(|| "It is allowed only in `setup`.".to_owned()),
            sdk.mods_only.then(|| "Skins and map scripts cannot call it.".to_owned()),
            sdk.droppable.then(|| "A mod that falls behind misses it, and receives `events.dropped`.".to_owned()),
            sdk.retained.then(|| "The last one also reaches a mod that starts late.".to_owned()),
            (!sdk.ends.is_empty()).then(|| format!("After it, `ctx.latest({:?})` is undefined.", sdk.ends)),
            (sdk.budget_ms != 0).then(|| format!("A mod may take {} ms to answer.", sdk.budget_ms)),
        ];
        Item {
            name: entry.name().to_owned(),
            module: if entry.is_own() {
                Module::Game
            } else {
                Module::Sdk
            },
            comment: self.game_types.comments.get_for_entry(entry),
            notes: notes.into_iter().flatten().collect(),
            ..Item::default()
        }
    }

    /// Adds the fields of `message` to `item`, and returns the name of its type.
    fn add_table(
        &mut self,
        item: &mut Item,
        caption: &'static str,
        message: &MessageSchema,
        flow: Flow,
    ) -> String {
        let types = match item.module {
            Module::Game => &mut *self.game_types,
            Module::Sdk => &mut *self.sdk_types,
        };
        let name = types.message(message, flow);
        let members = types
            .definitions
            .get(&name)
            .map_or_default(|it| it.members.clone());
        item.tables.push(Table { caption, members });
        name
    }
}
