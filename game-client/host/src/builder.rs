//! What a game tells the host before it starts.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::log::Logger;
use outrigger_proto::transport::{Services, Transport};
use outrigger_proto::{Contract, v1};

use crate::control::Control;
use crate::extension::{self, Extension};
use crate::kit::KitSetup;
use crate::options::Options;
use crate::render::RenderCallbacks;
use crate::services::Mount;
use crate::snapshot::{Element, Snapshot, SnapshotPart};
use crate::store::Store;

/// Sets a [`Host`](crate::Host) up. Everything has a default.
#[must_use]
pub struct Builder {
    pub(crate) options: Options,
    pub(crate) contract: Option<ContractSource>,
    pub(crate) run_dir: Option<PathBuf>,
    pub(crate) store: Option<Arc<dyn Store>>,
    pub(crate) store_dir: Option<PathBuf>,
    pub(crate) logger: Option<Logger>,
    pub(crate) kits: Vec<Box<dyn KitSetup>>,
    pub(crate) render_callbacks: RenderCallbacks,
    pub(crate) mounts: Vec<Mount>,
}

/// A game's contract, or the path of its `.proto` file.
#[derive(Debug)]
#[non_exhaustive]
pub enum ContractSource {
    /// To be compiled at start.
    File(PathBuf),
    /// Already compiled.
    Loaded(Contract),
}

impl Builder {
    pub(crate) fn new() -> Self {
        Self {
            options: Options::default(),
            contract: None,
            run_dir: None,
            store: None,
            store_dir: None,
            logger: None,
            kits: Vec::new(),
            render_callbacks: RenderCallbacks::default(),
            mounts: Vec::new(),
        }
    }

    /// What mods can see and do in this game. Without it they have the core and
    /// every kit that is attached.
    pub fn contract(mut self, contract: impl Into<ContractSource>) -> Self {
        self.contract = Some(contract.into());
        self
    }

    /// The prost type of the contract's `Calls` message, which calls, queries and
    /// declarations then reach the game thread as.
    pub fn calls<M: prost::Message + Default + 'static>(mut self) -> Self {
        self.options.formats.decoder = Some(|call| Some(Box::new(call.open::<M>().ok()?)));
        self
    }

    /// Adds the game's own entries to the content with this name, each as JSON in the SDK's shape.
    /// They come first, and mods can patch, replace or remove them.
    pub fn base_content(
        mut self,
        name: &str,
        entries: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let entries = entries.into_iter().map(|it| it.to_string()).collect();
        self.options.base_content.push((name.to_owned(), entries));
        self
    }

    /// Has all that mods send reach the game thread as JSON text too.
    pub fn json(mut self) -> Self {
        self.options.formats.json = true;
        self
    }

    /// Makes something from each snapshot just before it is published, away from the
    /// game thread, for [`Snapshot::part`]. It must not block.
    pub fn render(
        mut self,
        render: impl FnMut(&Snapshot) -> SnapshotPart + Send + 'static,
    ) -> Self {
        self.render_callbacks.snapshot = Some(Box::new(render));
        self
    }

    /// Makes something from each panel and stage layer when it changes, for
    /// [`Snapshot::rendered_panels`] and [`Snapshot::rendered_layers`]. The time is charged to the
    /// element's mod, and a large element is rendered on that mod's own thread.
    pub fn render_elements(
        mut self,
        render: impl Fn(Element) -> SnapshotPart + Send + Sync + 'static,
    ) -> Self {
        self.render_callbacks.element = Some(Arc::new(render));
        self
    }

    /// The folder with a folder for each mod. By default, the user's for this game.
    pub fn mods_dir(self, path: impl Into<PathBuf>) -> Self {
        self.mods_dirs([path])
    }

    /// Several such folders. Of two mods with one id, the earlier folder's wins.
    pub fn mods_dirs(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.options.mods_dirs = paths.into_iter().map(Into::into).collect();
        self
    }

    /// The index of mods that the player can install: an HTTPS URL, an HTTP one on loopback, or a
    /// directory. Without one, nothing uses the network.
    pub fn index(mut self, source: impl Into<String>) -> Self {
        let source = source.into();
        // The sidecar may have another working directory.
        self.options.index = match std::path::absolute(&source) {
            Ok(path) if !source.contains("://") => path.display().to_string(),
            _ => source,
        };
        self
    }

    /// Runs only the mods that one of these public keys signed. Each is 64 hexadecimal digits, as
    /// `outrigger keygen` prints it. By default, any mod runs, signed or not.
    pub fn trusted_keys(mut self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.trusted_keys = Some(keys.into_iter().map(Into::into).collect());
        self
    }

    /// Where the sockets go. One game can use it at a time. By default, the
    /// user's runtime folder for this game, or a folder inside it while that is taken.
    pub fn run_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.run_dir = Some(path.into());
        self
    }

    /// Where settings and mods' data are kept, under keys that start
    /// with `host/`. By default, a [`DiskStore`](crate::DiskStore).
    pub fn store(mut self, store: Arc<dyn Store>) -> Self {
        self.store = Some(store);
        self
    }

    /// The folder of the default store. By default, [`store_dir_of`](crate::store_dir_of).
    pub fn store_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.store_dir = Some(path.into());
        self
    }

    /// The sidecar's executable. By default, `OUTRIGGER_SIDECAR`, then
    /// `outrigger` beside the game's executable, then on `PATH`.
    pub fn sidecar(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.sidecar = Some(path.into());
        self
    }

    /// Waits for a sidecar in the run directory, and never starts one. By
    /// default, the host attaches to one that is there for this game, or starts one.
    pub fn attach_only(mut self) -> Self {
        self.options.attach_only = true;
        self
    }

    /// What the game listens on. With TCP, the sidecar takes a free port.
    pub fn transport(mut self, transport: Transport) -> Self {
        self.options.transport = transport;
        self
    }

    /// What each mod may spend, where that differs from the defaults.
    pub fn budgets(mut self, budgets: v1::Budgets) -> Self {
        self.options.budgets = Some(budgets);
        self
    }

    /// How long the sidecar may leave a ping unanswered: 4 seconds by default.
    pub fn hang_timeout(mut self, timeout: Duration) -> Self {
        self.options.hang_timeout = timeout;
        self
    }

    /// Where mods' and the host's log lines go. By default, standard error.
    pub fn logger(mut self, logger: Logger) -> Self {
        self.logger = Some(logger);
        self
    }

    /// The key and title of each of the game's own tabs, which mods can extend, in
    /// place of the contract's.
    pub fn game_tabs(mut self, tabs: &[(&str, &str)]) -> Self {
        let owned = |&(key, title): &(&str, &str)| (key.to_owned(), title.to_owned());
        self.options.game_tabs = Some(tabs.iter().map(owned).collect());
        self
    }

    /// Attaches a kit, beside any others.
    pub fn kit(mut self, kit: impl KitSetup) -> Self {
        kit.register_checks(&mut self.options.checks);
        self.kits.push(Box::new(kit));
        self
    }

    /// The attached kit of this type, for a builder method of the kit's own.
    pub fn kit_setup<S: KitSetup>(&mut self) -> Option<&mut S> {
        let mut kits = self.kits.iter_mut();
        kits.find_map(|kit| (&mut **kit as &mut dyn Any).downcast_mut())
    }

    /// Attaches a kit that has a thread of its own, beside any others.
    pub fn extension(self, extension: Arc<dyn Extension>) -> Self {
        self.kit(extension::Setup(extension))
    }

    /// Adds gRPC services to the game's server. They share one thread, so
    /// anything slow belongs in `spawn_blocking`.
    pub fn services(
        mut self,
        mount: impl FnOnce(&Control, &mut Services) + Send + 'static,
    ) -> Self {
        self.mounts.push(Box::new(mount));
        self
    }
}

impl From<Contract> for ContractSource {
    fn from(contract: Contract) -> Self {
        Self::Loaded(contract)
    }
}

macro_rules! contract_file_from {
    ($($path:ty),*) => {$(
        impl From<$path> for ContractSource {
            fn from(path: $path) -> Self {
                Self::File(path.into())
            }
        }
    )*};
}

contract_file_from!(&str, String, &Path, &PathBuf, PathBuf);
