//! `outrigger dev`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use outrigger_proto::Folders;
use outrigger_proto::log::Logger;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::transport::{Listener, Role, Transport};
use outrigger_proto::v1::Budgets;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::game::GameContract;
use super::inspect::Inspect;
use super::report::say;
use super::target;
use crate::mods::{Found, MANIFEST_FILE};
use crate::recording::RunRecording;
use crate::supervisor::{Config, Sidecar};
use crate::worker::Engine;
use crate::{grpc, os};

const GAME: &str = "outrigger-game";
/// How long the game gets to save and exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(15);

const EXAMPLES: &str = "\
Examples:
  outrigger dev
  outrigger dev my-mod --data ~/.local/share/outrigger/library --http 127.0.0.1:7878
  outrigger dev mods --inspect --mod my-mod
  outrigger dev my-mod --no-game --record";

/// Runs a mod, and reloads it each time that you save. A mod for a game with its own contract
/// waits for that game to attach; any other runs in the reference game.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Dev {
    /// A mod's folder, or a folder of mods.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The game's library [default: generated charts and plays, removed at exit]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The loopback address of the game's screen. Port 0 takes a free one [default: 127.0.0.1:0]
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Start no game: another may attach in the run directory.
    #[arg(long, conflicts_with_all = ["data", "http"])]
    no_game: bool,
    /// Where the sidecar and the game leave their addresses [default: the game's own folder]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    #[command(flatten)]
    game: GameContract,
    /// Changes a budget of every mod.
    #[arg(long, value_name = "NAME=NUMBER")]
    budget: Vec<Budgets>,
    /// Record each mod's whole run for `outrigger replay`, up to each reload and to the exit.
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    inspect: Inspect,
    /// The mod to debug, in a folder of several.
    #[arg(long = "mod", value_name = "ID", requires = "inspection")]
    mod_id: Option<String>,
}

impl Dev {
    pub async fn run(self) -> anyhow::Result<()> {
        let contract = self.game.of(&[&self.dir])?;
        let game_id = contract.info().id.clone();
        let starts_game = !self.no_game && game_id.is_empty();
        ensure!(
            starts_game || (self.data.is_none() && self.http.is_none()),
            "--data and --http are the reference game's, and this mod is for {game_id}"
        );
        let run_dir = self
            .run_dir
            .clone()
            .unwrap_or_else(|| Folders::of(&game_id).run);
        let found = target::mods_in(&self.dir, &contract).await?;
        self.check_lone_mod(&found)?;
        let listener = Listener::bind(&run_dir, Role::Sidecar, Transport::default())?;
        let stop = os::stop_request(false)?;
        let inspector = match self.inspect.port() {
            Some(_) => self.inspect.open(self.inspected(&found)?, false).await?,
            None => None,
        };
        Engine::for_inspector(inspector.clone(), &Default::default())?;
        say(format!(
            "Watching {}. Ctrl-C stops. The sidecar's gRPC is at {}",
            dunce::canonicalize(&self.dir)?.display(),
            outrigger_proto::transport::with_dialling_advice(&listener.address())
        ));
        if !game_id.is_empty() {
            say(format!(
                "Start {game_id}, and it will run these mods in place of its own."
            ));
        }
        // The reference game prints the mods' logs itself.
        let terminal = (!starts_game).then(Logger::stderr);
        let sidecar = Sidecar::start(Config {
            mods_dirs: vec![self.dir.clone()],
            budgets: self
                .budget
                .iter()
                .fold(Budgets::default(), Budgets::overridden_by),
            contract,
            needs_game: starts_game,
            terminal: terminal.clone(),
            inspector,
            run_recording: self.record.then(RunRecording::default),
            base_content: Vec::new(),
            is_partial: true,
        })?;
        let work = async {
            if !starts_game {
                stop.await;
                return Ok(());
            }
            let scratch = tempfile::TempDir::with_prefix("outrigger-dev-")?;
            attend(self.start_game(&run_dir, scratch.path())?, stop).await
        };
        tokio::select! {
            served = listener.serve(grpc::services(sidecar)) => served?,
            outcome = work => outcome?,
        }
        terminal.inspect(Logger::flush);
        Ok(())
    }

    /// Refuses what no save could mend.
    fn check_lone_mod(&self, found: &[Found]) -> anyhow::Result<()> {
        let Some(lone) = found.iter().find(|one| one.dir == self.dir) else {
            return Ok(());
        };
        if !self.dir.join(MANIFEST_FILE).exists() {
            target::usable(lone)?;
        }
        Ok(())
    }

    fn inspected<'a>(&'a self, found: &'a [Found]) -> anyhow::Result<&'a str> {
        let ids = || found.iter().map(|one| one.id.as_str());
        match (&self.mod_id, found) {
            (Some(id), _) if ids().any(|known| known == id) => Ok(id),
            (Some(id), _) => bail!(unknown_name("mod", id, ids())),
            (None, [only]) => target::usable(only).map(|_| only.id.as_str()),
            (None, _) => bail!(
                "name the mod to debug with --mod: {}",
                Vec::from_iter(ids()).join(", ")
            ),
        }
    }

    fn start_game(&self, run_dir: &Path, scratch: &Path) -> anyhow::Result<Child> {
        let beside =
            env::current_exe()?.with_file_name(format!("{GAME}{}", env::consts::EXE_SUFFIX));
        let mut command = Command::new(if beside.is_file() {
            &beside
        } else {
            Path::new(GAME)
        });
        command.args([
            "serve",
            "--attach",
            "--exit-on-eof",
            "--http",
            self.http.as_deref().unwrap_or("127.0.0.1:0"),
        ]);
        command.arg("--run-dir").arg(run_dir).arg("--data");
        match &self.data {
            Some(library) => command.arg(library),
            None => command.arg(scratch).arg("--generate"),
        };
        command.stdin(Stdio::piped()).kill_on_drop(true).spawn().with_context(|| {
            format!("cannot start {GAME} from beside this program or from PATH (--no-game runs without it)")
        })
    }
}

/// Waits until the game ends, or has it end when `stop` resolves.
async fn attend(mut game: Child, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let input = game.stdin.take();
    tokio::select! {
        biased;
        () = stop => {
            drop(input);
            let _ = timeout(EXIT_TIMEOUT, game.wait()).await;
        }
        status = game.wait() => {
            let status = status?;
            ensure!(status.success(), "the game {}", os::describe_exit(status));
        }
    }
    Ok(())
}
