//! The command line.

mod bindings;
mod check;
mod completions;
mod conflicts;
mod content_schemas;
mod dev;
mod diff;
mod docs;
mod game;
mod index;
mod inspect;
mod install;
mod list;
mod new;
mod pack;
mod packed_mods;
mod profile;
mod progress;
mod replay;
mod report;
mod serve;
mod target;
mod template;
mod test;
mod top;
mod trace;
mod typescript;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::mods::bundle::BUNDLE_SUBCOMMAND;

const EXAMPLES: &str = "\
Examples:
  outrigger new my-mod && cd my-mod
  outrigger dev
  outrigger check && outrigger test && outrigger pack
  outrigger install my-mod-0.1.0.zip

The exit status is 0 for success, 1 for a failure and 2 for wrong usage.";

/// Runs a game's TypeScript mods, each in a process of its own, and helps to write them.
#[derive(clap::Parser)]
#[command(name = "outrigger", version, after_help = EXAMPLES)]
pub enum Command {
    New(new::New),
    Types(new::Types),
    Dev(dev::Dev),
    Check(check::Check),
    Test(test::Test),
    Replay(replay::Replay),
    Top(top::Top),
    Trace(trace::Trace),
    Pack(pack::Pack),
    Keygen(pack::Keygen),
    Index(index::WriteIndex),
    Search(index::Search),
    Install(install::Install),
    Update(install::Update),
    List(list::List),
    Uninstall(install::Uninstall),
    Bindings(bindings::Bindings),
    Docs(docs::Docs),
    Diff(diff::Diff),
    Serve(serve::Serve),
    Completions(completions::Completions),
    #[command(name = BUNDLE_SUBCOMMAND, hide = true)]
    Bundle {
        directory: PathBuf,
    },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let done = |()| ExitCode::SUCCESS;
        match self {
            Self::New(new) => new.run().await.map(done),
            Self::Types(types) => types.run().await.map(done),
            Self::Dev(dev) => dev.run().await.map(done),
            Self::Check(check) => check.run().await,
            Self::Test(test) => test.run().await,
            Self::Replay(replay) => replay.run().await,
            Self::Trace(trace) => trace.run().await.map(done),
            Self::Top(top) => top.run().await.map(done),
            Self::Pack(pack) => pack.run().await.map(done),
            Self::Keygen(keygen) => keygen.run().map(done),
            Self::Index(index) => index.run().map(done),
            Self::Search(search) => search.run().map(done),
            Self::Install(install) => install.run().await.map(done),
            Self::Update(update) => update.run().await.map(done),
            Self::List(list) => list.run().map(done),
            Self::Uninstall(uninstall) => uninstall.run().map(done),
            Self::Bindings(bindings) => bindings.run().map(done),
            Self::Docs(docs) => docs.run().map(done),
            Self::Diff(diff) => diff.run(),
            Self::Serve(serve) => serve.run().await,
            Self::Completions(completions) => completions.run().map(done),
            Self::Bundle { .. } => unreachable!("`main` runs it without an async runtime"),
        }
    }
}
