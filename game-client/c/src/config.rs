//! From the JSON of `outrigger_start` to a running host.

use std::collections::BTreeMap;
use std::path::{PathBuf, absolute};
use std::sync::Arc;

use outrigger_host::{
    Builder, Contract, Control, DiskStore, Host, Store, Transport, resolve_store_dir,
};
use outrigger_proto::sdk;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tonic::metadata::MetadataMap;

use crate::boundary::{Result, object};
use crate::control::MethodCaller;
use crate::frame::{Frame, create_polled_logger};
#[cfg(feature = "rhythm")]
use crate::polled_library::PolledLibrary;
use crate::snapshot::{Renderer, render_element};

/// The kits whose cargo features are off.
const OMITTED_KITS: &[&str] = &[
    #[cfg(not(feature = "progression"))]
    "progression",
    #[cfg(not(feature = "rhythm"))]
    "rhythm",
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    contract: Option<PathBuf>,
    contract_text: Option<String>,
    base_content: BTreeMap<String, Vec<Box<RawValue>>>,
    mods: Option<Vec<PathBuf>>,
    index: Option<String>,
    trusted_keys: Option<Vec<String>>,
    data: Option<PathBuf>,
    run_dir: Option<PathBuf>,
    sidecar: Option<PathBuf>,
    budgets: Option<Value>,
    tcp: Option<u16>,
    poll_logs: bool,
    #[cfg(feature = "rhythm")]
    library: Option<PathBuf>,
    #[cfg(feature = "rhythm")]
    poll_library: bool,
    #[cfg(feature = "progression")]
    catalogue: Option<Value>,
}

#[derive(Debug, thiserror::Error)]
enum ConfigError {
    #[error("give {0} or {1}, not both")]
    ConflictingKeys(&'static str, &'static str),
    #[error("the config's path {0:?}: {1}")]
    InvalidPath(PathBuf, std::io::Error),
    #[error("the contract has the {0} kit, but this library was built without the {0:?} feature")]
    KitNotBuilt(&'static str),
    #[cfg(any(feature = "progression", feature = "rhythm"))]
    #[error("{key} needs the {kit} kit, which the contract lacks")]
    KitNotInContract {
        key: &'static str,
        kit: &'static str,
    },
}

pub struct Started {
    pub host: Host,
    pub frame: Frame,
    pub parts: Parts,
}

/// What any thread may use.
pub struct Parts {
    pub methods: MethodCaller,
    pub control: Control,
    #[cfg(feature = "rhythm")]
    polled_library: Option<Arc<PolledLibrary>>,
}

impl Parts {
    #[cfg_attr(not(feature = "rhythm"), expect(unused_variables))]
    pub fn notify_library_changed(&self, json: &str) -> Result<()> {
        #[cfg(feature = "rhythm")]
        if let Some(library) = &self.polled_library {
            return library.notify_listeners(json);
        }
        Err(r#"the host was started without "pollLibrary""#.into())
    }
}

impl Config {
    pub fn read(json: &str) -> Result<Self> {
        let mut config: Self = object("the config", json)?;
        let single = [
            &mut config.data,
            &mut config.run_dir,
            &mut config.sidecar,
            #[cfg(feature = "rhythm")]
            &mut config.library,
        ];
        // Engines change their working directory, and a sidecar may be started much later.
        for path in single
            .into_iter()
            .flatten()
            .chain(config.mods.iter_mut().flatten())
        {
            *path =
                absolute(&path).map_err(|error| ConfigError::InvalidPath(path.clone(), error))?;
        }
        Ok(config)
    }

    pub fn start(self) -> Result<Started> {
        let contract = self.load_contract()?;
        let (logger, logs) = self.poll_logs.then(create_polled_logger).unzip();
        let mut renderer = Renderer::new(&contract);
        let mut builder = self
            .options(Host::builder())?
            .json()
            .render_elements(render_element);
        builder = builder.render(move |snapshot| Arc::new(renderer.render(snapshot)));
        builder = with(builder, logger, Builder::logger).contract(contract.clone());

        let mods_dirs = self.mods.as_deref().unwrap_or_default();
        let data_directory =
            (self.data.clone()).map_or_else(|| resolve_store_dir(&contract, mods_dirs), Ok)?;
        #[cfg(feature = "rhythm")]
        let library = self
            .library
            .as_deref()
            .map(outrigger_library::SledLibrary::open)
            .transpose()?;
        // A library in the data directory is the store too, as in the reference game.
        #[cfg(feature = "rhythm")]
        let library_store =
            (library.clone()).filter(|_| self.library.as_ref() == Some(&data_directory));
        #[cfg(not(feature = "rhythm"))]
        let library_store = None::<Arc<dyn Store>>;
        let store: Arc<dyn Store> = match library_store {
            Some(store) => store,
            None => Arc::new(DiskStore::open(data_directory)?),
        };

        let metadata = MetadataMap::new();
        #[cfg(feature = "progression")]
        let (builder, metadata) = self.attach_progression(builder, metadata, &contract, &store)?;
        #[cfg(feature = "rhythm")]
        let (polled_library, requests) = self.poll_library.then(PolledLibrary::new).unzip();
        #[cfg(feature = "rhythm")]
        let requests = requests.unwrap_or_default();
        #[cfg(not(feature = "rhythm"))]
        let requests = Default::default();
        #[cfg(feature = "rhythm")]
        let builder = match (library.clone(), polled_library.clone()) {
            (Some(library), _) => {
                let service = library.grpc_service();
                (builder.library(library)).services(|_, services| services.add(service))
            }
            (None, Some(library)) => builder.library(library),
            (None, None) => builder,
        };

        let (host, game) = builder.store(store).start()?;
        #[cfg(feature = "rhythm")]
        if let Some(library) = library {
            library.announce(host.run_dir())?;
        }
        Ok(Started {
            frame: Frame::new(game, contract.clone(), logs, requests),
            parts: Parts {
                control: host.control().clone(),
                methods: MethodCaller::new(&host, metadata),
                #[cfg(feature = "rhythm")]
                polled_library,
            },
            host,
        })
    }

    /// Also adds the key of `ProgressionAdmin` to the `metadata` of `outrigger_control`.
    #[cfg(feature = "progression")]
    fn attach_progression(
        &self,
        builder: Builder,
        mut metadata: MetadataMap,
        contract: &Contract,
        store: &Arc<dyn Store>,
    ) -> Result<(Builder, MetadataMap)> {
        use outrigger_progression::{ADMIN_HEADER, Progression, parse_catalogue, random_secret};

        if !contract.has_kit("progression") {
            return Ok((builder, metadata));
        }
        let progression = Progression::open(Arc::clone(store))?;
        if let Some(catalogue) = &self.catalogue {
            let catalogue = parse_catalogue(&catalogue.to_string());
            let catalogue = catalogue.map_err(|error| format!("catalogue: {error}"))?;
            progression.declare(&contract.info().title(), &catalogue)?;
        }
        let admin_key = random_secret()?;
        metadata.insert(ADMIN_HEADER, admin_key.parse()?);
        Ok((progression.attach(builder, Some(admin_key)), metadata))
    }

    /// Loads the contract, and checks that this build and the other keys fit its kits.
    fn load_contract(&self) -> Result<Contract> {
        let contract = match (&self.contract, &self.contract_text) {
            (Some(_), Some(_)) => Err(ConfigError::ConflictingKeys("contract", "contractText"))?,
            (Some(file), _) => Contract::load(file)?,
            (_, Some(text)) => Contract::from_sources(&[("game.proto", text)])?,
            _ => Contract::default().amended(|info| {
                (info.kits).retain(|kit| !OMITTED_KITS.contains(&kit.as_str()));
            })?,
        };
        if let Some(kit) = OMITTED_KITS.iter().find(|kit| contract.has_kit(kit)) {
            return Err(ConfigError::KitNotBuilt(kit).into());
        }
        #[cfg(feature = "rhythm")]
        if self.library.is_some() && self.poll_library {
            return Err(ConfigError::ConflictingKeys("library", "pollLibrary").into());
        }
        #[cfg(any(feature = "progression", feature = "rhythm"))]
        for (key, is_set, kit) in [
            #[cfg(feature = "rhythm")]
            ("library", self.library.is_some(), "rhythm"),
            #[cfg(feature = "rhythm")]
            ("pollLibrary", self.poll_library, "rhythm"),
            #[cfg(feature = "progression")]
            ("catalogue", self.catalogue.is_some(), "progression"),
        ] {
            if is_set && !contract.has_kit(kit) {
                return Err(ConfigError::KitNotInContract { key, kit }.into());
            }
        }
        Ok(contract)
    }

    fn options(&self, mut builder: Builder) -> Result<Builder> {
        let budgets = self.budgets.as_ref().map(sdk::from_json).transpose();
        let budgets = budgets.map_err(|why| why.within("budgets"))?;
        builder = with(builder, budgets, Builder::budgets);
        for (name, entries) in &self.base_content {
            builder = builder.base_content(name, entries);
        }
        builder = with(builder, self.mods.as_ref(), Builder::mods_dirs);
        builder = with(builder, self.index.as_ref(), Builder::index);
        builder = with(builder, self.trusted_keys.as_ref(), Builder::trusted_keys);
        builder = with(builder, self.run_dir.as_ref(), Builder::run_dir);
        builder = with(builder, self.sidecar.as_ref(), Builder::sidecar);
        Ok(with(
            builder,
            self.tcp.map(Transport::Tcp),
            Builder::transport,
        ))
    }
}

fn with<T>(builder: Builder, value: Option<T>, set: impl FnOnce(Builder, T) -> Builder) -> Builder {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}
