//! The modules that differ from game to game, and what a mod is told when it imports what its game lacks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use outrigger_proto::Contract;
use outrigger_proto::contract::{Entry, KITS};
use outrigger_proto::sdk::unknown_name;

use super::runtime::FILES;

pub const GAME_MODULE: &str = "src/game_calls.ts";

/// Calls by the parts of their names.
#[derive(Default)]
struct Namespace<'a> {
    call: Option<&'a Entry>,
    members: BTreeMap<&'a str, Namespace<'a>>,
}

/// The runtime's files for one game: with its own functions, and without the kits that it lacks.
pub fn files_for(contract: &Contract) -> impl Iterator<Item = (&'static str, Cow<'static, str>)> {
    FILES.iter().map(|&(name, text)| match kit_of(name) {
        Some(kit) if !contract.has_kit(kit) => (name, "export {};".into()),
        _ if name == GAME_MODULE => (name, game_module(contract).into()),
        _ => (name, text.into()),
    })
}

/// Rewords the engine's refusal of a name that the SDK or the game's module does not export.
pub fn missing_import(message: &str, contract: &Contract) -> Option<String> {
    let (module, name) = message.split_once("' does not provide an export named '")?;
    let (module, name) = (module.rsplit('\'').next()?, name.split('\'').next()?);
    let game = contract.info().title();
    let problem = match module {
        "@outrigger/game" => {
            let exports = namespace(contract).members.into_keys();
            format!("{game} lacks: {}", unknown_name("name", name, exports))
        }
        "@outrigger/sdk" => {
            let export = format!("\nexport const {name} ");
            let mut files = FILES.iter().filter(|(_, text)| text.contains(&export));
            let kit = files.find_map(|(file, _)| kit_of(file))?;
            format!("needs the {kit} kit, and {game} lacks that")
        }
        _ => return None,
    };
    Some(format!("imports {name} from {module:?}, which {problem}"))
}

fn kit_of(file: &str) -> Option<&'static str> {
    let name = file.split_once("/kits/")?.1.strip_suffix(".ts")?;
    KITS.into_iter().find(|kit| *kit == name)
}

fn namespace(contract: &Contract) -> Namespace<'_> {
    let mut root = Namespace::default();
    for entry in contract.calls().iter().filter(|entry| entry.is_own()) {
        let parts = entry.name().split('.');
        let place = parts.fold(&mut root, |outer, part| {
            outer.members.entry(part).or_default()
        });
        place.call = Some(entry);
    }
    root
}

fn game_module(contract: &Contract) -> String {
    let exports = namespace(contract).members.into_iter().enumerate();
    let exports = exports.map(|(index, (name, member))| {
        format!(
            "const ${index} = {};\nexport {{ ${index} as {name} }};\n",
            member.code()
        )
    });
    r#"import { send, worker } from "./bridge.ts";"#.to_owned()
        + "\n"
        + &exports.collect::<String>()
}

impl Namespace<'_> {
    fn code(&self) -> String {
        let Some(call) = self.call else {
            let members = self.members.iter();
            let members = members.map(|(name, member)| format!("[{name:?}]: {},", member.code()));
            return format!("{{{}}}", members.collect::<String>());
        };
        let function = match call.answer {
            Some(_) => "worker().ask",
            None if call.sdk.setup_only => "void worker().call",
            None => "send",
        };
        format!(
            "(argument = {{}}) => {function}({:?}, argument)",
            call.name()
        )
    }
}
