//! `outrigger-game serve`: runs the game until it is told to stop.

mod listener;

use std::future::pending;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, ensure};
use outrigger_host::v1::{Budgets, LogLevel, LogLine};
use outrigger_host::{Builder, Host, Library, Transport};
use outrigger_library::SledLibrary;
use tokio::sync::oneshot;

use crate::commands::access::DataDir;
use crate::game::{Game, selection};
use crate::screen::Secret;
use crate::{demo, screen};

/// Run the game with its mods, its gRPC services and, with --http, its screens
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataDir,
    /// The folder that holds a folder for each mod; repeatable, and the earlier wins [default: the platform's]
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
    /// The mod index that the Mods tab installs from: an HTTPS URL, an HTTP one on loopback, or a directory
    #[arg(long, value_name = "SOURCE")]
    index: Option<String>,
    /// Where game.sock and sidecar.sock go [default: the platform's]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    /// Serve the screens at this loopback address, such as 127.0.0.1:7878; port 0 takes a free one
    #[arg(long, value_name = "ADDR", value_parser = loopback)]
    http: Option<SocketAddr>,
    /// Never start a sidecar: wait for the one that `outrigger serve` runs in the run directory
    #[arg(long, conflicts_with_all = ["mods", "index", "sidecar"])]
    attach: bool,
    /// The sidecar to start [default: OUTRIGGER_SIDECAR, then beside this program, then on PATH]
    #[arg(long, value_name = "FILE")]
    sidecar: Option<PathBuf>,
    /// Serve gRPC on this port of 127.0.0.1, with a bearer token; 0 takes a free one
    #[arg(long, value_name = "PORT")]
    tcp: Option<u16>,
    /// Override mods' budgets, such as handlerCpuMs=500,memoryMb=256; repeatable
    #[arg(long, value_name = "NAME=NUMBER")]
    budget: Vec<Budgets>,
    /// Add generated charts and plays by bots to the library, which must be empty
    #[arg(long)]
    generate: bool,
    /// Exit at end-of-file on standard input, so as never to outlive a parent process
    #[arg(long)]
    exit_on_eof: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let listener = args.http.map(listen).transpose()?;
    let library = SledLibrary::open(&args.data.path)?;
    let site = listener.map(|listener| Site::new(listener, &args.data.path));
    let site = site.transpose()?;
    if args.generate {
        ensure!(
            library.charts()?.is_empty(),
            "--generate fills only an empty library, and this one has charts"
        );
        demo::library::fill(&library)?;
    }
    let game = Game::start(library, args.host())?;
    selection::resume(game.control(), &args.data.path);
    if args.generate {
        game.control().select(1, None)?;
    }
    let say = |text: String| game.control().log(LogLine::new("", LogLevel::Info, text));
    let address = outrigger_proto::transport::with_dialling_advice(game.host.address());
    say(format!("the game's gRPC is at {address}"));
    if let Some(site) = &site {
        say(format!("the screen is at {}", site.address()?));
    }
    until_stopped(&game, site, args.exit_on_eof)
}

impl Args {
    fn host(&self) -> Builder {
        let budgets = self
            .budget
            .iter()
            .fold(Budgets::default(), Budgets::overridden_by);
        let transport = self.tcp.map_or(Transport::default(), Transport::Tcp);
        let mut host = Host::builder().budgets(budgets).transport(transport);
        host = host.mods_dirs(&self.mods);
        if let Some(source) = &self.index {
            host = host.index(source);
        }
        if let Some(dir) = &self.run_dir {
            host = host.run_dir(dir);
        }
        if let Some(program) = &self.sidecar {
            host = host.sidecar(program);
        }
        if self.attach {
            host = host.attach_only();
        }
        host
    }
}

/// Reads the address of `--http`.
pub fn loopback(text: &str) -> Result<SocketAddr, String> {
    let address = match text.strip_prefix("localhost:") {
        Some(port) => format!("127.0.0.1:{port}").parse(),
        None => text.parse::<SocketAddr>(),
    };
    let address = address.ok().filter(|address| address.ip().is_loopback());
    address.ok_or_else(|| "the screen is not encrypted, so it takes only a loopback address and a port, such as 127.0.0.1:7878".to_owned())
}

pub fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address);
    let listener = listener
        .with_context(|| format!("cannot serve the screen at {address}; try another port"))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Where the screens are served, and to whom.
pub struct Site {
    listener: TcpListener,
    secret: Secret,
}

impl Site {
    pub fn new(listener: TcpListener, library: &Path) -> anyhow::Result<Self> {
        let secret = Secret::of_library(library)?;
        Ok(Self { listener, secret })
    }

    /// What to open in a browser. It holds the secret.
    pub fn address(&self) -> io::Result<String> {
        Ok(self.secret.address(self.listener.local_addr()?))
    }
}

/// Serves the screens, if there is a site, until the process is asked to end.
pub fn until_stopped(game: &Game, site: Option<Site>, exit_on_eof: bool) -> anyhow::Result<()> {
    let screens = async {
        let Some(Site { listener, secret }) = site else {
            return pending().await;
        };
        let router = screen::router(game, secret.clone());
        listener::serve_router(listener, router, secret).await
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        tokio::select! {
            served = screens => served.context("cannot serve the screen"),
            asked = crate::os::asked_to_end() => asked.context("cannot listen for signals"),
            () = end_of_input(), if exit_on_eof => Ok(()),
        }
    })
}

async fn end_of_input() {
    let (ended, end) = oneshot::channel();
    thread::spawn(|| ended.send(io::copy(&mut io::stdin(), &mut io::sink())));
    let _ = end.await;
}
