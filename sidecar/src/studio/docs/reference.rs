//! The content of the reference: its pages, and the links between types.

use std::collections::{BTreeMap, HashMap};

use outrigger_proto::Contract;
use outrigger_proto::sdk::{Definition, Member, Types};

use super::entries::EntryDescriber;
use super::sdk::read_sdk_exports;

pub const GAME_TYPES_PAGE: &str = "types.html";
const SDK_TYPES_PAGE: &str = "sdk-types.html";

pub struct Reference<'a> {
    pub contract: &'a Contract,
    /// A page with no item is still written, so that it replaces an older version's.
    pub pages: Vec<Page>,
    type_urls: HashMap<(Module, String), String>,
}

pub struct Page {
    pub file_name: &'static str,
    pub title: &'static str,
    pub introduction: &'static str,
    pub items: Vec<Item>,
}

/// An entry, an export of the SDK or a type.
#[derive(Default)]
pub struct Item {
    pub name: String,
    /// The module whose types its code names.
    pub module: Module,
    pub code: String,
    pub comment: Vec<String>,
    /// Sentences on permissions and other restrictions.
    pub notes: Vec<String>,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub caption: &'static str,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Module {
    Game,
    #[default]
    Sdk,
}

impl Page {
    pub fn format_url(&self, item: &Item) -> String {
        format!("{}#{}", self.file_name, item.name)
    }
}

impl<'a> Reference<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let (mut game_types, mut sdk_types) = (Types::of_game(contract), Types::of_sdk());
        for definition in sdk_types.definitions.values_mut() {
            (definition.members).retain(|it| it.kit.is_empty() || contract.has_kit(&it.kit));
        }
        let describer = EntryDescriber {
            contract,
            game_types: &mut game_types,
            sdk_types: &mut sdk_types,
        };
        let mut pages = describer.describe_all();
        let exports = read_sdk_exports(contract);
        pages.push(Page {
            file_name: GAME_TYPES_PAGE,
            title: "Types",
            introduction: "The types that `@outrigger/game` exports. Where a mod both receives and sends a type and the two differ, the name of the one that it sends ends in `Input`.",
            items: game_types.definitions.into_iter().map(|it| describe_type(it, Module::Game)).collect(),
        });
        pages.push(Page {
            file_name: "sdk.html",
            title: "SDK",
            introduction: "What `@outrigger/sdk` offers in this game. `Context` is the `ctx` that `setup` receives.",
            items: exports.values,
        });
        let generated = sdk_types
            .definitions
            .into_iter()
            .map(|it| describe_type(it, Module::Sdk));
        let all_sdk_types = exports
            .types
            .into_iter()
            .chain(generated)
            .map(|it| (it.name.clone(), it));
        pages.push(Page {
            file_name: SDK_TYPES_PAGE,
            title: "SDK types",
            introduction: "The types that `@outrigger/sdk` exports and this game uses.",
            items: retain_reachable(all_sdk_types.collect(), &pages),
        });
        let type_pages = pages
            .iter()
            .filter(|it| [GAME_TYPES_PAGE, SDK_TYPES_PAGE].contains(&it.file_name));
        let type_urls = type_pages.flat_map(|page| {
            (page.items.iter()).map(|it| ((it.module, it.name.clone()), page.format_url(it)))
        });
        Self {
            contract,
            type_urls: type_urls.collect(),
            pages,
        }
    }

    /// The address of the type that `token` names in code of `module`.
    pub fn find_type_url(&self, module: Module, token: &str) -> Option<&str> {
        let (module, name) = resolve_token(module, token);
        self.type_urls
            .get(&(module, name.to_owned()))
            .map(String::as_str)
    }
}

/// Splits code into words and single other characters. A quoted string is one word.
pub fn split_tokens(code: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
    let mut rest = code;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match first {
            '"' => rest[1..].find('"').map(|index| index + 2),
            _ if is_word(first) => rest.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    })
}

fn resolve_token(module: Module, token: &str) -> (Module, &str) {
    token
        .strip_prefix("sdk.")
        .map_or((module, token), |name| (Module::Sdk, name))
}

fn describe_type((name, definition): (String, Definition), module: Module) -> Item {
    let (keyword, caption) = match definition.is_interface {
        true => ("interface", "Fields"),
        false => ("type", "One of"),
    };
    Item {
        code: format!("{keyword} {name}"),
        name,
        module,
        comment: definition.comment,
        notes: Vec::new(),
        tables: vec![Table {
            caption,
            members: definition.members,
        }],
    }
}

/// The SDK's types that the code on `pages` names, directly or through other types.
fn retain_reachable(mut unreached: BTreeMap<String, Item>, pages: &[Page]) -> Vec<Item> {
    let list_sdk_names = |item: &Item| -> Vec<String> {
        let members = item
            .tables
            .iter()
            .flat_map(|it| &it.members)
            .map(|it| &it.code);
        let tokens = members
            .chain([&item.code])
            .flat_map(|code| split_tokens(code));
        let names = tokens.map(|token| resolve_token(item.module, token));
        names
            .filter(|it| it.0 == Module::Sdk)
            .map(|it| it.1.to_owned())
            .collect()
    };
    let mut pending = Vec::from_iter(
        pages
            .iter()
            .flat_map(|it| &it.items)
            .flat_map(list_sdk_names),
    );
    let mut reached = BTreeMap::new();
    while let Some(name) = pending.pop() {
        if let Some(item) = unreached.remove(&name) {
            pending.extend(list_sdk_names(&item));
            reached.insert(name, item);
        }
    }
    reached.into_values().collect()
}
