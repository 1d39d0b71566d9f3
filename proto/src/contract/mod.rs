//! What mods can see and do in one game: the core, the kits that it chooses, and its own events,
//! calls and hooks from a `.proto` file.

mod entries;
mod error;
mod files;
mod gameplay;
mod info;
mod own;
mod pruning;
mod reflection;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use prost_reflect::prost_types::FileDescriptorSet;

pub use self::entries::{Entries, Entry};
pub use self::error::ContractError;
use self::files::Files;
pub use self::info::{DEFAULT_TABS, KITS, STAGE_PERMISSION};
pub(crate) use self::own::is_identifier;
use crate::schema::Flow;
use crate::{Envelope, Refusal, v1};

/// A game's contract, with every check passed. Cheap to clone.
#[derive(Clone)]
pub struct Contract(Arc<Parts>);

struct Parts {
    info: v1::GameInfo,
    files: Option<Arc<Files>>,
    events: Entries,
    calls: Entries,
    hooks: Entries,
    rules: Entries,
}

/// The contract of a game that names none: both kits and three tabs.
impl Default for Contract {
    fn default() -> Self {
        Self::built_in().clone()
    }
}

impl Contract {
    /// The default contract, which has every one of Outrigger's own events and calls.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Contract> = LazyLock::new(|| {
            Contract::new(info::default(), None).expect("Outrigger's own contract is valid")
        });
        &BUILT_IN
    }

    /// Compiles a `.proto` file, and the files beside it that it imports.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ContractError> {
        Self::of_files(Files::load(path.as_ref())?, None)
    }

    /// Compiles files that are given as names and texts, as by `include_str!`. The first one is
    /// the contract, and it may import the others.
    pub fn from_sources(sources: &[(&str, &str)]) -> Result<Self, ContractError> {
        let file = |&(name, text): &(&str, &str)| v1::ProtoFile {
            name: name.to_owned(),
            text: text.to_owned(),
        };
        Self::of_files(Files::compile(sources.iter().map(file).collect())?, None)
    }

    /// Compiles the file called `name`, for a game whose files are not on the disk. `read` returns
    /// the text of that file, and of each import by its path from there.
    #[doc(hidden)]
    pub fn from_reader(
        name: &str,
        read: impl Fn(&str) -> std::io::Result<String> + 'static,
    ) -> Result<Self, ContractError> {
        Self::of_files(Files::resolve(name, std::rc::Rc::new(read))?, None)
    }

    /// The contract that a `hello` or a recording carries.
    pub fn from_wire(wire: &v1::GameContract) -> Result<Self, ContractError> {
        match (wire.files.is_empty(), wire.info.clone()) {
            (true, None) => Ok(Self::default()),
            (true, Some(info)) => Self::new(info, None),
            (false, info) => Self::of_files(Files::compile(wire.files.clone())?, info),
        }
    }

    /// What [`from_wire`](Self::from_wire) reads.
    pub fn to_wire(&self) -> v1::GameContract {
        v1::GameContract {
            info: Some(self.info().clone()),
            files: self.sources().to_vec(),
        }
    }

    /// The same events, calls and hooks, with another id, version, tabs, kits or permissions.
    pub fn amended(&self, change: impl FnOnce(&mut v1::GameInfo)) -> Result<Self, ContractError> {
        let mut info = self.info().clone();
        change(&mut info);
        match info == *self.info() {
            true => Ok(self.clone()),
            false => Self::new(info, self.0.files.clone()),
        }
    }

    fn of_files(files: Files, info: Option<v1::GameInfo>) -> Result<Self, ContractError> {
        let info = info.map_or_else(|| info::read(&files.main), Ok)?;
        Self::new(info, Some(Arc::new(files)))
    }

    fn new(info: v1::GameInfo, files: Option<Arc<Files>>) -> Result<Self, ContractError> {
        Self::build(info.clone(), files.clone()).or_else(|error| match files {
            // The same error again, with its line.
            Some(files) => Self::build(info, Some(Arc::new(files.with_all_locations()))),
            None => Err(error),
        })
    }

    fn build(info: v1::GameInfo, files: Option<Arc<Files>>) -> Result<Self, ContractError> {
        info::check(&info, files.as_ref().map(|files| &files.main))?;
        let mut parts = Parts {
            events: Entries::built_in::<v1::Event>("event", &info),
            calls: Entries::built_in::<v1::Call>("call", &info),
            hooks: Entries::built_in::<v1::Hook>("hook", &info),
            rules: Entries::new("rule", &info),
            info,
            files,
        };
        if let Some(files) = parts.files.clone() {
            own::add(&files.main, &mut parts)?;
        }
        Ok(Self(Arc::new(parts)))
    }

    /// The game's id, version, tabs, kits and permissions.
    pub fn info(&self) -> &v1::GameInfo {
        &self.0.info
    }

    /// The game's `.proto` files, the contract first. None for a game that names no contract.
    pub fn sources(&self) -> &[v1::ProtoFile] {
        self.0.files.as_ref().map_or(&[], |files| &files.sources)
    }

    /// The package of the contract's main file.
    #[doc(hidden)]
    pub fn get_package(&self) -> &str {
        (self.0.files.as_ref()).map_or("", |files| files.main.package_name())
    }

    /// Whether the game has this kit, built in or imported.
    pub fn has_kit(&self, kit: &str) -> bool {
        self.info().has_kit(kit)
    }

    /// The permissions that a manifest may ask for: the stage, then the game's own.
    pub fn permissions(&self) -> impl Iterator<Item = &str> + Clone {
        self.info().permission_ids()
    }

    /// What mods can listen to.
    pub fn events(&self) -> &Entries {
        &self.0.events
    }

    /// What mods can call: plain calls, queries and declarations.
    pub fn calls(&self) -> &Entries {
        &self.0.calls
    }

    /// What mods can answer.
    pub fn hooks(&self) -> &Entries {
        &self.0.hooks
    }

    /// What mods can change within a frame.
    pub fn rules(&self) -> &Entries {
        &self.0.rules
    }

    /// The event with its defaults filled in, if the game has it and it keeps every bound.
    pub fn check_event(&self, event: &Envelope) -> Result<(&Arc<Entry>, Envelope), Refusal> {
        self.events().check(event, Flow::ToMod)
    }

    /// The game's files and their imports, for `prost_build::Config::compile_fds`.
    pub fn descriptor_set(&self) -> FileDescriptorSet {
        let files = self.0.files.iter().flat_map(|files| {
            let files = files.with_all_locations();
            Vec::from_iter(files.main.parent_pool().file_descriptor_protos().cloned())
        });
        FileDescriptorSet {
            file: files.collect(),
        }
    }
}

/// Two contracts are equal when mods could not tell them apart.
impl PartialEq for Contract {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.info() == other.info() && self.sources() == other.sources())
    }
}

impl std::fmt::Debug for Contract {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Contract").field(self.info()).finish()
    }
}
