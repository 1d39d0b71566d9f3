//! `outrigger`: the sidecar that runs mods, and the modder's command line.

mod commands;
mod gameplay;
mod grpc;
mod kits;
mod mods;
mod os;
mod packages;
mod recording;
mod rule_compiler;
mod studio;
mod supervisor;
mod test_runner;
mod worker;

use std::process::ExitCode;

use clap::Parser;
use outrigger_proto::log::printable;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    let command = commands::Command::parse();
    // Its sandbox allows little of what follows, and it must keep a worker's low priority.
    if let commands::Command::Bundle { directory } = command {
        return mods::bundle::run_child(directory);
    }
    outrigger_proto::Priority::Relay.adopt();
    os::prepare_process();
    // For debugging the sidecar itself: a level such as `debug`, or a list of `target=level`.
    if let Some(filter) = std::env::var("OUTRIGGER_LOG")
        .ok()
        .and_then(|it| it.parse::<Targets>().ok())
    {
        let layer = tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE);
        let layer = layer.with_writer(std::io::stderr).with_filter(filter);
        tracing_subscriber::registry().with(layer).init();
    }
    let outcome = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let outcome = runtime.block_on(command.run());
            // This kills the workers, and waits for no blocked thread.
            runtime.shutdown_background();
            outcome
        });
    outcome.unwrap_or_else(|error| {
        for line in format!("error: {error:#}").lines() {
            eprintln!("{}", printable(line));
        }
        ExitCode::FAILURE
    })
}
