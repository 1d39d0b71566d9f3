//! `outrigger-game demo`: the whole path from a mod to the screen, in a temporary folder.

mod codex;
mod index;
pub mod library;
mod tab;

use std::fs;
use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use outrigger_host::v1::resolved_panel::Content;
use outrigger_host::v1::{
    Availability, ModInfo, ModState, ModUpdate, PlayRequest, RankingQuery, SidecarState,
};
use outrigger_host::{Host, Playback, Snapshot, format_accuracy};
use outrigger_library::SledLibrary;
use outrigger_proto::log::printable;

use self::index::DemoIndex;
use crate::commands::leaderboard;
use crate::commands::report::{print, table};
use crate::game::{Game, PRACTICE_BOT};
use crate::serve;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk-ts/examples");
static FAULTY_MOD: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/faulty-mod");
const FAULTY: &str = "faulty";
const CHART: u64 = 1;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Run the example mods on a generated library, survive a faulty mod, then serve the screen
#[derive(clap::Args)]
pub struct Args {
    /// Serve the screen at this loopback address [default: a free port, when run from a terminal]
    #[arg(long, value_name = "ADDR", value_parser = serve::loopback)]
    http: Option<SocketAddr>,
    /// Exit after the report, even on a terminal
    #[arg(long, conflicts_with = "http")]
    exit: bool,
}

pub fn run(args: Args) -> Result<()> {
    let watched = io::stdin().is_terminal() && io::stdout().is_terminal() && !args.exit;
    let address = args.http.or(watched.then(|| ([127, 0, 0, 1], 0).into()));
    let listener = address.map(serve::listen).transpose()?;

    let folder = tempfile::Builder::new()
        .prefix("outrigger-demo-")
        .tempdir()?;
    let mods = folder.path().join("mods");
    fs::create_dir_all(mods.join(FAULTY))?;
    for name in extract_examples(&mods)? {
        let name = name.display();
        print(&format!(
            "Leaving out {name}: this program was built without its npm packages.\n"
        ))?;
    }
    FAULTY_MOD.extract(mods.join(FAULTY))?;
    let data = folder.path().join("data");
    let library = SledLibrary::open(&data)?;
    let (index, (charts, plays)) = run_in_parallel(
        || DemoIndex::create(folder.path(), &mods),
        || library::fill(&library),
    )?;
    print(&format!(
        "Generated {charts} charts and {plays} plays by bots.\n"
    ))?;
    let host = Host::builder()
        .mods_dir(&mods)
        .index(index.directory.to_string_lossy())
        .run_dir(folder.path().join("run"));
    let game = Game::start(library, host)?;

    show_mods(&game)?;
    let has_screen = listener.is_some();
    run_in_parallel(
        || {
            if has_screen {
                index.publish_remaining()
            } else {
                Ok(())
            }
        },
        || {
            show_chart(&game)?;
            survive_a_fault(&game)?;
            codex::show(&game)
        },
    )?;
    index::show_install(&game)?;

    let Some(listener) = listener else {
        return print("\nTo see the screen: outrigger-game demo --http 127.0.0.1:7878\n");
    };
    let site = serve::Site::new(listener, &data)?;
    print(&format!(
        "\nThe screen is at {}\ngRPC is at {}\nEdit an unsigned mod in {} and it reloads.\n\
         Ctrl-C ends the demo and removes its files.\n",
        site.address()?,
        outrigger_proto::transport::with_dialling_advice(game.host.address()),
        mods.display(),
    ))?;
    serve::until_stopped(&game, Some(site), false)
}

fn run_in_parallel<A: Send, B>(
    background: impl FnOnce() -> Result<A> + Send,
    foreground: impl FnOnce() -> Result<B>,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let (background, foreground) = (scope.spawn(background), foreground());
        let background = background
            .join()
            .unwrap_or_else(|panic| resume_unwind(panic));
        Ok((background?, foreground?))
    })
}

/// Returns the names of those that it leaves out, because their npm packages are absent. `make`
/// installs them before it builds this program, and cargo alone does not.
fn extract_examples(mods: &Path) -> Result<Vec<&'static Path>> {
    EXAMPLES.extract(mods)?;
    let mut omitted = Vec::new();
    for name in EXAMPLES.dirs().map(Dir::path) {
        let example = mods.join(name);
        if example.join("package.json").exists() && !example.join("node_modules").exists() {
            fs::remove_dir_all(example)?;
            omitted.push(name);
        }
    }
    Ok(omitted)
}

fn show_mods(game: &Game) -> Result<()> {
    let no_sidecar = |snapshot: &Snapshot| {
        let sidecar = snapshot.state.sidecar.as_ref();
        sidecar
            .filter(|sidecar| sidecar.state() == SidecarState::Quarantined)
            .cloned()
    };
    let snapshot = wait(game, "the mods to start", |snapshot| {
        let started = mods(snapshot).all(|info| info.state() != ModState::Starting);
        no_sidecar(snapshot).is_some() || (started && !snapshot.state.mods.is_empty())
    })?;
    if let Some(sidecar) = no_sidecar(&snapshot) {
        bail!("{}", sidecar.fault);
    }
    if let Some(fault) = mods(&snapshot).find_map(|info| info.fault.as_ref()) {
        bail!("{}", fault.message);
    }
    let rows = mods(&snapshot).map(|info| {
        vec![
            info.id.clone(),
            info.pid.to_string(),
            info.description.clone(),
        ]
    });
    section(
        "Mods, each in a process of its own",
        &table(&["Mod", ">Pid", "What it does"], rows),
    )
}

fn show_chart(game: &Game) -> Result<()> {
    const TAB: &str = "skill-radar/skills";
    game.control().select(CHART, None)?;
    let query = RankingQuery {
        chart_id: CHART,
        limit: Some(5),
        ..RankingQuery::default()
    };
    let ranking = game.control().leaderboard(&query)?;
    let snapshot = wait(game, "the chart's rating", |snapshot| {
        let first = snapshot
            .tab(TAB)
            .and_then(|tab| tab.panels.first()?.content.as_ref());
        let rated = matches!(first, Some(Content::Radar(radar)) if radar.fields[0].availability() == Availability::Ready);
        rated && snapshot.leaderboard.is_some()
    })?;
    let title = snapshot
        .state
        .selected
        .as_ref()
        .map_or("", |chart| &chart.title);
    section(
        &format!("The ranking of \"{title}\""),
        &leaderboard::text(&ranking),
    )?;
    let tab = snapshot.tab(TAB).map(tab::text).unwrap_or_default();
    section(&format!("The tab {TAB}, as the game resolved it"), &tab)
}

fn survive_a_fault(game: &Game) -> Result<()> {
    section("A bot plays, and the faulty mod hangs at its first hit", "")?;
    let ticks = || game.plays.game_loop().unwrap_or_default().ticks;
    let ticks_before = ticks();
    let request = PlayRequest {
        chart_id: CHART,
        bot: PRACTICE_BOT.to_owned(),
        error_ms: Some(19.0),
        speed: Some(100.0),
        wait: true,
        ..PlayRequest::default()
    };
    let played = game.plays.play(game.control(), &request)?;
    let fault = |snapshot: &Snapshot| mods(snapshot).find(|info| info.id == FAULTY)?.fault.clone();
    let snapshot = wait(game, "the faulty mod to be stopped", |snapshot| {
        fault(snapshot).is_some()
    })?;
    let others = || mods(&snapshot).filter(|info| info.id != FAULTY);
    if let Some(fault) = others().find_map(|info| info.fault.as_ref()) {
        bail!("{}", fault.message);
    }
    print(&format!(
        "Fault: {}\nThe game thread ran {} ticks meanwhile, and the play was recorded: {} hits, {}.\n\
         The {} other mods ran on untouched.\n",
        printable(&fault(&snapshot).unwrap_or_default().message),
        ticks() - ticks_before,
        played.hits,
        format_accuracy(played.accuracy),
        others().count(),
    ))?;
    let off = ModUpdate {
        mod_id: FAULTY.to_owned(),
        enabled: Some(false),
        ..ModUpdate::default()
    };
    Ok(game.control().update_mod(off)?)
}

fn mods(snapshot: &Snapshot) -> impl Iterator<Item = &ModInfo> {
    snapshot
        .state
        .mods
        .iter()
        .filter_map(|status| status.info.as_ref())
}

fn wait(game: &Game, what: &str, done: impl FnMut(&Snapshot) -> bool) -> Result<Arc<Snapshot>> {
    let snapshot = game.control().wait_for(TIMEOUT, done);
    snapshot.with_context(|| format!("waited {TIMEOUT:?} for {what}; see the log above"))
}

fn section(title: &str, body: &str) -> Result<()> {
    print(&format!("\n== {title}\n{body}"))
}
