//! Reaches a library: directly, or through the game that has it open.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use outrigger_library::{Error, SledLibrary, default_data_dir};
use outrigger_proto::transport::{Connection, Role, connect};
use outrigger_proto::v1::library_client::LibraryClient;
use tokio::runtime::Runtime;
use tonic::{Response, Status, Streaming};

/// How long to wait for another command to end, or for a starting game to listen.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The `--data` flag.
#[derive(clap::Args)]
pub struct DataDir {
    /// The library's folder
    #[arg(long = "data", value_name = "DIR", default_value_os_t = default_data_dir())]
    pub path: PathBuf,
}

pub enum Access<T = Arc<SledLibrary>> {
    Direct(T),
    Game(RunningGame),
}

pub struct RunningGame {
    connection: Connection,
    runtime: Runtime,
}

impl DataDir {
    /// Refuses a folder that does not exist, which is most likely a typing error.
    pub fn existing(&self) -> Result<&Self> {
        ensure!(
            self.path.exists(),
            "there is no library in {}; check --data, or make one with `outrigger-game import`",
            self.path.display()
        );
        Ok(self)
    }

    pub fn open(&self) -> Result<Access> {
        self.reach(|dir| SledLibrary::open_without_repair(dir))
    }

    /// Runs `direct`, unless a game has the library.
    pub fn reach<T>(&self, direct: impl Fn(&Path) -> Result<T, Error>) -> Result<Access<T>> {
        let started = Instant::now();
        loop {
            let failure = match with_notice(|| direct(&self.path)) {
                Ok(done) => return Ok(Access::Direct(done)),
                Err(Error::InUse {
                    run_dir: Some(run_dir),
                    ..
                }) => match RunningGame::connect(&run_dir) {
                    Ok(game) => return Ok(Access::Game(game)),
                    Err(error) => error.context("a game has the library open"),
                },
                Err(error @ Error::InUse { .. }) => error.into(),
                Err(error) => return Err(error.into()),
            };
            if started.elapsed() > TIMEOUT {
                return Err(failure);
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl RunningGame {
    fn connect(run_dir: &Path) -> Result<Self> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        let connection = runtime.block_on(connect(run_dir, Role::Game))?;
        Ok(Self {
            connection,
            runtime,
        })
    }

    pub fn connection(&self) -> Connection {
        self.connection.clone()
    }

    pub fn library(&self) -> LibraryClient<Connection> {
        LibraryClient::new(self.connection()).max_decoding_message_size(usize::MAX)
    }

    pub fn answer<T>(&self, call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T> {
        Ok(self.runtime.block_on(call).map_err(failure)?.into_inner())
    }

    /// Hands each message of a stream to `take`.
    pub fn each<T>(
        &self,
        call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        let mut stream = self.answer(call)?;
        while let Some(message) = self.runtime.block_on(stream.message()).map_err(failure)? {
            take(message);
        }
        Ok(())
    }

    /// The message that ends a stream.
    pub fn last<T>(
        &self,
        call: impl Future<Output = Result<Response<Streaming<T>>, Status>>,
    ) -> Result<T> {
        let mut last = None;
        self.each(call, |message| last = Some(message))?;
        last.context("the game ended the call with no answer; see its log")
    }
}

/// Explains a long silence to whoever watches.
fn with_notice<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (_working, done) = mpsc::channel::<()>();
    thread::spawn(move || {
        if done.recv_timeout(Duration::from_secs(2)) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("Reading the library's files again, which takes as long as an import...");
        }
    });
    work()
}

/// A path as a game in another working directory needs it.
pub fn path_for_game(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path)?.into_os_string().into_string();
    absolute.map_err(|path| {
        let path = path.display();
        anyhow!("{path}: a running game takes only Unicode paths; rename it or stop the game")
    })
}

fn failure(status: Status) -> anyhow::Error {
    // Only a status that the connection made, and not the game, has a source.
    match std::error::Error::source(&status) {
        Some(_) => anyhow!("the game stopped answering; run the command again"),
        None => anyhow!("{}", status.message()),
    }
}
