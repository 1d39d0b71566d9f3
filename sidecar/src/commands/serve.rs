//! `outrigger serve`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use outrigger_proto::Folders;
use outrigger_proto::log::Logger;
use outrigger_proto::transport::{Listener, Role, Transport};
use outrigger_proto::v1::{Budgets, LogLevel, LogLine};

use super::conflicts::read_base_calls;
use super::game::{GameContract, mods_dirs};
use crate::packages::IndexSource;
use crate::recording::RunRecording;
use crate::supervisor::{Config, Sidecar};
use crate::{grpc, os};

const EXAMPLES: &str = "\
Examples:
  outrigger serve --mods ./mods --run-dir /tmp/run
  outrigger serve --mods ./mods --game arena.proto --base base.json
  outrigger serve --mods ./my-mod --record recordings
  outrigger serve --mods ./my-mod --budget handlerCpuMs=500,memoryMb=256
  grpcurl -plaintext unix:///tmp/run/sidecar.sock outrigger.v1.Mods/List";

/// Runs mods, reloads them when their files change, and lets a game attach.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// The folder that holds a folder for each mod, or one mod's folder.
    /// Repeat it for several: of two mods with one id, the earlier folder's runs.
    /// [default: the game's own folder]
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
    /// Where the sidecar leaves its socket or address [default: the game's own folder]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    #[command(flatten)]
    game: GameContract,
    /// Listen on this port of 127.0.0.1 instead, with a token. 0 takes a free port.
    #[arg(long, value_name = "PORT")]
    tcp: Option<u16>,
    /// The index for `Mods/Search` and `Mods/Install`, unless an attached game names one: an HTTPS
    /// URL, an HTTP URL on loopback, or a directory.
    #[arg(long, value_name = "SOURCE", value_parser = |text: &str| text.parse::<IndexSource>().map(|_| text.to_owned()))]
    index: Option<String>,
    /// Changes a budget of every mod.
    #[arg(long, value_name = "NAME=NUMBER")]
    budget: Vec<Budgets>,
    /// The game's own entries of content, as {NAME: [ENTRY]}, for `Mods/ListContent`.
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    /// Record each mod's whole run and its output for `outrigger replay`, up to each reload and to
    /// the exit [default: the game's cache]
    #[arg(long, value_name = "DIR")]
    record: Option<Option<PathBuf>>,
    /// For a game that spawns the sidecar: run mods only while it is attached, leave their logs
    /// to it, and exit when standard input closes.
    #[arg(long)]
    child: bool,
}

impl Serve {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        outrigger_proto::schema::load_session_schemas();
        // A game brings its contract, and must start whatever its player's mods hold.
        let copies = if self.child { &[][..] } else { &self.mods };
        let contract = self.game.of(copies)?;
        let base_content = self.base.map(|path| read_base_calls(&path, &contract));
        let base_content = base_content.transpose()?;
        // Recordings are written at the exit, which is too late to learn of a wrong path.
        if let Some(Some(directory)) = &self.record {
            (std::fs::create_dir_all(directory))
                .and_then(|()| tempfile::tempfile_in(directory))
                .with_context(|| format!("--record: cannot write to {}", directory.display()))?;
        }
        let folders = Folders::of(&contract.info().id);
        let run_dir = self.run_dir.unwrap_or_else(|| folders.run.clone());
        let mods_dirs = mods_dirs(self.mods, folders);
        let transport = self.tcp.map_or(Transport::default(), Transport::Tcp);
        let listener = Listener::bind(&run_dir, Role::Sidecar, transport)?;
        let stop = os::stop_request(self.child)?;
        let terminal = (!self.child).then(Logger::stderr);
        if let Some(terminal) = &terminal {
            let address = outrigger_proto::transport::with_dialling_advice(&listener.address());
            let text = format!("listening on {address}");
            terminal.log(LogLine::new("", LogLevel::Info, text));
        }
        let is_partial = !self.child || mods_dirs.iter().any(|it| it.join("mod.json").exists());
        let sidecar = Sidecar::start(Config {
            mods_dirs,
            budgets: self
                .budget
                .iter()
                .fold(Budgets::default(), Budgets::overridden_by),
            contract,
            needs_game: self.child,
            terminal: terminal.clone(),
            inspector: None,
            run_recording: self.record.map(RunRecording::new),
            base_content: base_content.unwrap_or_default(),
            is_partial,
        })?;
        sidecar.lock().default_index = self.index.unwrap_or_default();
        tokio::select! {
            served = listener.serve(grpc::services(sidecar)) => served?,
            () = stop => {}
        }
        terminal.inspect(Logger::flush);
        Ok(ExitCode::SUCCESS)
    }
}
