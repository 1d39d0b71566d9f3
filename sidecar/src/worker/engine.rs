//! The program that runs TypeScript, and how to start it for a mod.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use outrigger_proto::transport::create_private_dir;
use outrigger_proto::{Contract, Folders};
use tokio::process::Command;

use super::bundle_files::BundleFiles;
use super::inspector::{DebugPort, Inspector};
use super::locate;
use super::profiler::Profiler;
use super::runtime::{Runtime, WORKER_ENTRY};
use crate::mods::ModSource;
use crate::mods::bundle::describe_cache_error;
use crate::os::{self, Reach};

/// More than the engine writes for one module.
const CACHE_ROOM_BYTES: u64 = 16 << 20;
/// For every subcommand: no network, and no lock file around the mod.
const FLAGS: [&str; 2] = ["--no-lock", "--no-remote"];
pub(super) const SETTINGS: [(&str, &str); 5] = [
    ("DENO_CACHE_DB_MODE", "memory"),
    ("DENO_DISABLE_NODE_SHIM", "1"),
    ("DENO_NO_PACKAGE_JSON", "1"),
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("NO_COLOR", "1"),
];

#[derive(Clone, Debug)]
pub struct Engine {
    program: PathBuf,
    libraries: Vec<PathBuf>,
    cache_dir: PathBuf,
    /// The runtime's file that it starts with.
    pub(super) entry: &'static str,
    inspector: Option<Inspector>,
    pub(super) profiler: Option<Profiler>,
    contract: Contract,
}

impl Engine {
    /// Looks at `OUTRIGGER_ENGINE`, then beside this program, then on `PATH`.
    pub fn find(contract: &Contract) -> anyhow::Result<Self> {
        Self::at(locate::any_engine()?, contract)
    }

    /// Deno itself, for what another engine cannot do: checking types, and debugging.
    pub fn deno(contract: &Contract) -> anyhow::Result<Self> {
        Self::at(locate::deno()?, contract)
    }

    /// The usual engine or, for an inspector, Deno with its debugger open.
    pub fn for_inspector(
        inspector: Option<Inspector>,
        contract: &Contract,
    ) -> anyhow::Result<Self> {
        match inspector {
            None => Self::find(contract),
            Some(_) => Ok(Self {
                inspector,
                ..Self::deno(contract)?
            }),
        }
    }

    /// The engine must be Deno.
    pub fn with_profiler(mut self, profiler: Profiler) -> Self {
        self.profiler = Some(profiler);
        self
    }

    /// That of the game which it runs mods for.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    fn at(program: PathBuf, contract: &Contract) -> anyhow::Result<Self> {
        let cache_dir = cache_dir(contract);
        let cache_dir = create_private_dir(&cache_dir)
            .and_then(|()| dunce::canonicalize(&cache_dir))
            .map_err(|error| unwritable(&cache_dir, error))?;
        locate::check_version(&program, &cache_dir)?;
        Ok(Self {
            libraries: os::libraries_of(&program),
            program,
            cache_dir,
            entry: WORKER_ENTRY,
            inspector: None,
            profiler: None,
            contract: contract.clone(),
        })
    }

    /// One of the engine's subcommands, kept away from the network and the user's settings.
    pub fn subcommand(&self, name: &str, cache: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command
            .env_clear()
            .envs(SETTINGS)
            .env("DENO_DIR", cache)
            .envs(
                os::NEEDED_VARIABLES
                    .iter()
                    .filter_map(|name| Some((name, env::var_os(name)?))),
            );
        command.arg(name).args(FLAGS);
        // Only unsilenced does it tell a debugger's secret.
        command.args(self.inspector.is_none().then_some("--quiet"));
        command
    }

    /// Fails, with the remedy, if the cache has no room.
    pub(super) fn check_cache(&self) -> io::Result<()> {
        tempfile::tempfile_in(&self.cache_dir)
            .and_then(|mut file| io::copy(&mut io::repeat(1).take(CACHE_ROOM_BYTES), &mut file))
            .map(drop)
            .map_err(|error| unwritable(&self.cache_dir, error))
    }

    pub(super) fn inspector_of(&self, source: &ModSource) -> Option<&Inspector> {
        self.inspector
            .as_ref()
            .filter(|inspector| inspector.mod_id == source.manifest.id)
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub(super) fn command(
        &self,
        source: &ModSource,
        files: &BundleFiles,
        memory_mb: u32,
        debug_port: Option<&DebugPort>,
    ) -> io::Result<(Command, Reach)> {
        let unwritable = |error| unwritable(&self.cache_dir, error);
        let runtime = Runtime::unpack(&self.cache_dir, &self.contract).map_err(unwritable)?;
        // Each mod has a cache of its own, so none can plant code for another.
        let cache = self.cache_dir.join("compiled").join(&source.manifest.id);
        std::fs::create_dir_all(&cache).map_err(unwritable)?;
        // Code from `data:` URLs can differ at each start, so it would pile up.
        let _ = std::fs::remove_dir_all(cache.join("gen/data"));
        let mut command = self.subcommand("run", &cache);
        command
            .args(["--no-config", "--no-npm", "--no-prompt"])
            .args(self.profiler.iter().flat_map(Profiler::list_engine_flags))
            .args(debug_port.into_iter().flat_map(DebugPort::engine_flags));
        // The flag cannot hold a comma or a path that is not UTF-8, so its paths are relative.
        let working_directory = files.get_root().unwrap_or(&self.cache_dir);
        let readable = files
            .paths
            .iter()
            .flat_map(|path| path.strip_prefix(working_directory));
        let readable = Vec::from_iter(readable.map(Path::to_string_lossy)).join(",");
        command.current_dir(working_directory);
        command.args((!readable.is_empty()).then(|| format!("--allow-read={readable}")));
        let import_map = files.write_import_map(&runtime).map_err(unwritable)?;
        command.arg(format!(
            "--v8-flags=--max-old-space-size={memory_mb},--max-semi-space-size=4"
        ));
        command
            .arg("--import-map")
            .arg(&import_map)
            .arg(runtime.dir.join(self.entry))
            .args(debug_port.map(DebugPort::runtime_argument));
        let read = [vec![runtime.dir, import_map], files.paths.clone()].concat();
        Ok((
            command,
            Reach {
                run: [&self.program]
                    .into_iter()
                    .chain(&self.libraries)
                    .cloned()
                    .collect(),
                read,
                write: [cache]
                    .into_iter()
                    .chain(self.profiler.iter().map(|it| it.directory.clone()))
                    .collect(),
                listen: debug_port.map(|port| port.number),
                may_profile: debug_port.is_some() || self.profiler.is_some(),
                walls: os::WALLS.to_vec(),
            },
        ))
    }
}

/// Where a game's runtime, compiled code and recordings are kept. It can be deleted at any time.
pub fn cache_dir(contract: &Contract) -> PathBuf {
    Folders::of(&contract.info().id).cache
}

pub(super) fn unwritable(cache_dir: &Path, error: io::Error) -> io::Error {
    io::Error::other(describe_cache_error(cache_dir, &error))
}
