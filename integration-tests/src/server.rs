//! A running game or sidecar, and blocking gRPC calls to it.

use std::ffi::OsStr;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{future, thread};

use outrigger_proto::transport::{Connection, connect};
use tokio::runtime::{Builder, Handle};
use tonic::{Response, Status, Streaming};

use crate::{Finished, Grpcurl, Home, Process, Role, TIMEOUT, os, run, wait_until};

/// A `serve` command that has not started yet.
pub struct Launch {
    command: Command,
    role: Role,
    run_dir: PathBuf,
}

/// A running game or sidecar. A game's sidecar is reached through it too.
pub struct Server {
    process: Process,
    run_dir: PathBuf,
}

/// What a stream has sent so far.
#[derive(Debug)]
pub struct Recording<T>(Arc<Mutex<Vec<T>>>);

impl Launch {
    pub(crate) fn new(mut command: Command, role: Role, home: &Home) -> Self {
        command.arg("--mods").arg(home.path("mods"));
        // So that it does not outlive a test run that is killed.
        command.args((role == Role::Game).then_some("--exit-on-eof"));
        Self {
            command,
            role,
            run_dir: home.path("run"),
        }
    }

    /// Adds arguments.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    /// Changes a budget, as in `memoryMb=32`.
    pub fn budget(self, budget: &str) -> Self {
        self.args(&["--budget", budget])
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Uses another run directory than the home's `run`.
    pub fn run_dir(self, run_dir: PathBuf) -> Self {
        Self { run_dir, ..self }
    }

    /// Starts it and waits until it listens. Its mods may still be starting.
    #[track_caller]
    pub fn start(mut self) -> Server {
        let command = self.command.arg("--run-dir").arg(&self.run_dir);
        Server::start(command, self.role, &self.run_dir)
    }

    /// Runs one that is expected to refuse to start.
    #[track_caller]
    pub fn run(mut self) -> Finished {
        run(self.command.arg("--run-dir").arg(&self.run_dir))
    }
}

impl Server {
    /// Starts any program that serves as `role` in `run_dir`, and waits until it listens.
    #[track_caller]
    pub fn start(command: &mut Command, role: Role, run_dir: &Path) -> Self {
        let server = Self {
            process: Process::spawn(command),
            run_dir: run_dir.to_owned(),
        };
        wait_until(&format!("the {role} to listen"), || {
            assert_eq!(server.exit_status(), None, "the {role} exited");
            server.try_connect(role).is_some()
        });
        server
    }

    /// Kills it without warning, waits until its children are gone too, and starts `next`.
    #[track_caller]
    pub fn restart_as(self, next: Launch) -> Self {
        let family = os::family(self.pid());
        drop(self);
        os::wait_gone(&family);
        next.start()
    }

    /// Its run directory.
    pub fn run_dir(&self) -> &Path {
        &self.run_dir
    }

    /// A connection for any generated client, once `role` answers. Make calls with [`answer`].
    #[track_caller]
    pub fn connect(&self, role: Role) -> Connection {
        crate::wait_for(&format!("the {role} to answer"), || self.try_connect(role))
    }

    /// A connection, if `role` answers now.
    pub fn try_connect(&self, role: Role) -> Option<Connection> {
        runtime().block_on(connect(&self.run_dir, role)).ok()
    }

    /// The real grpcurl, pointed at `role`.
    #[track_caller]
    pub fn grpcurl(&self, role: Role) -> Grpcurl {
        self.connect(role);
        let read = |ending| std::fs::read_to_string(self.run_dir.join(format!("{role}.{ending}")));
        match (read("address"), read("token")) {
            (Ok(address), Ok(token)) => Grpcurl::new(address).with_token(&token),
            _ => Grpcurl::new(format!("unix://{}", role.socket(&self.run_dir).display())),
        }
    }
}

impl Deref for Server {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}

/// Waits for a call, as in `answer(ModsClient::new(connection).list(request))`.
#[track_caller]
pub fn answer<T>(call: impl Future<Output = Result<Response<T>, Status>>) -> Result<T, Status> {
    let answered = runtime().block_on(async { tokio::time::timeout(TIMEOUT, call).await });
    answered
        .expect("the call got no answer")
        .map(Response::into_inner)
}

/// The runtime that drives every connection, on a thread of its own.
pub fn runtime() -> &'static Handle {
    static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let handle = runtime.handle().clone();
        thread::spawn(move || runtime.block_on(future::pending::<()>()));
        handle
    });
    &RUNTIME
}

impl<T: Clone + Send + 'static> Recording<T> {
    /// Reads the stream in the background until it ends.
    pub fn of(mut stream: Streaming<T>) -> Self {
        let messages = Arc::new(Mutex::new(Vec::new()));
        let shared = messages.clone();
        runtime().spawn(async move {
            while let Ok(Some(message)) = stream.message().await {
                shared.lock().unwrap().push(message);
            }
        });
        Self(messages)
    }

    /// The messages so far.
    pub fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }

    /// Waits for a message that `is_wanted` accepts.
    #[track_caller]
    pub fn wait(&self, what: &str, is_wanted: impl Fn(&T) -> bool) -> T {
        crate::wait_for(what, || self.all().into_iter().find(&is_wanted))
    }
}
