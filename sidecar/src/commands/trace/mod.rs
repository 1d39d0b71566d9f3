//! `outrigger trace`.

mod timeline;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use outrigger_proto::log::printable;
use outrigger_proto::transport::{Role, connect};
use outrigger_proto::v1::mods_client::ModsClient;
use outrigger_proto::v1::{TraceEntry, TraceKind, TraceRequest};
use outrigger_proto::{sdk, terminal};
use tonic::Streaming;

use self::timeline::Timeline;
use super::game::GameName;
use crate::os;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_VALUE_CHARACTERS: usize = 300;

const EXAMPLES: &str = "\
Examples:
  outrigger trace
  outrigger trace --mod my-mod --name wave.started,enemies.spawn
  outrigger trace --json | jq 'select(.durationMs > 5)'
  outrigger trace --timeline timeline.json

It runs until Ctrl-C, or until the sidecar exits. A line starts with the seconds since the start.";

/// Shows what the running mods receive and do, and how long their handlers take.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Trace {
    /// The sidecar's run directory [default: the game's own]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    #[command(flatten)]
    game: GameName,
    /// The only mod to trace.
    #[arg(long = "mod", value_name = "ID")]
    mod_id: Option<String>,
    /// The only events, calls, queries or hooks to trace. A mod's service is MOD_ID/NAME.
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
    /// Print each entry as one line of JSON, with its whole value.
    #[arg(long)]
    json: bool,
    /// Also write a timeline, which Perfetto opens.
    #[arg(long, value_name = "FILE.json")]
    timeline: Option<PathBuf>,
}

impl Trace {
    pub async fn run(self) -> anyhow::Result<()> {
        let stream = tokio::time::timeout(CONNECT_TIMEOUT, self.open_stream()).await;
        let (mut stream, started_at_ms) = stream.context("the sidecar does not answer")??;
        let stop = os::stop_request(false)?;
        let timeline = self.timeline.as_deref().map(Timeline::create);
        let mut timeline = timeline.transpose()?;
        eprintln!("Tracing. Ctrl-C stops.");
        let print_entries = async {
            // A sidecar that exits breaks the connection, which is how a trace normally ends.
            while let Ok(Some(entry)) = stream.message().await {
                let elapsed_ms = entry.at_ms - started_at_ms;
                if let Some(timeline) = &mut timeline {
                    timeline.add_entry(&entry, elapsed_ms)?;
                }
                let line = match self.json {
                    true => terminal::json(&sdk::to_json(&entry)),
                    false => printable(&format_entry(&entry, elapsed_ms)).into_owned(),
                };
                if writeln!(io::stdout(), "{line}").is_err() {
                    return Ok(());
                }
            }
            eprintln!("The sidecar has exited.");
            anyhow::Ok(())
        };
        tokio::select! {
            biased;
            () = stop => {}
            result = print_entries => result?,
        }
        timeline.map_or(Ok(()), Timeline::finish)
    }

    /// Returns the stream after its first entry, and the time of that entry.
    async fn open_stream(&self) -> anyhow::Result<(Streaming<TraceEntry>, f64)> {
        let run_dir = match &self.run_dir {
            Some(run_dir) => run_dir.clone(),
            None => self.game.folders()?.run,
        };
        let connection = connect(&run_dir, Role::Sidecar).await;
        let connection =
            connection.context("start a game or `outrigger dev`, or give its --run-dir")?;
        let request = TraceRequest {
            mod_id: self.mod_id.clone().unwrap_or_default(),
            names: self.names.clone(),
        };
        let response = ModsClient::new(connection).trace(request).await;
        let response = response.map_err(|status| anyhow!("cannot trace: {}", status.message()))?;
        let mut stream = response.into_inner();
        let start = stream.message().await?.context("the sidecar has exited")?;
        Ok((stream, start.at_ms))
    }
}

fn format_entry(entry: &TraceEntry, elapsed_ms: f64) -> String {
    // A dispatch is printed when it has ended.
    let time = format!("{:9.4}", (elapsed_ms + entry.duration_ms) / 1000.0);
    let TraceEntry { mod_id, name, .. } = entry;
    let (kind, details) = match entry.kind() {
        TraceKind::Gap => {
            let count = entry.missed_count;
            return format!("{time} missed {count} entries; narrow it with --mod or --name");
        }
        TraceKind::Event if mod_id.is_empty() => {
            return format!("{time} no mod listens to {name} {}", format_payload(entry));
        }
        TraceKind::Dispatch => ("ran", format_dispatch(entry)),
        TraceKind::Event => ("event", format_payload(entry)),
        TraceKind::Call => ("call", format_payload(entry)),
        TraceKind::Query => ("query", format_payload(entry)),
        TraceKind::Hook => ("hook", format_payload(entry)),
        TraceKind::QueryAnswer | TraceKind::HookAnswer => ("answer", format_payload(entry)),
        TraceKind::Request => ("request", format_payload(entry)),
        TraceKind::Response => ("response", format_payload(entry)),
        TraceKind::Publication => ("publish", format_payload(entry)),
        TraceKind::Fault => ("fault", entry.error.lines().take(1).collect()),
        _ => ("other", format_payload(entry)),
    };
    format!("{time} [{mod_id}] {kind:8} {name} {details}")
}

fn format_dispatch(entry: &TraceEntry) -> String {
    let duration = format!("{:.3} ms", entry.duration_ms);
    match (entry.handler_count, entry.location.as_str()) {
        (0 | 1, "") => duration,
        (0 | 1, location) => format!("{duration} at {location}"),
        (count, "") => format!("{duration} for {count} handlers"),
        (count, location) => format!("{duration} for {count} handlers, the slowest at {location}"),
    }
}

fn format_payload(entry: &TraceEntry) -> String {
    match sdk::decode_value(entry.value.clone()) {
        Ok(Some(value)) => {
            let json = value.to_string();
            match json.char_indices().nth(MAX_VALUE_CHARACTERS) {
                Some((end, _)) => format!("{}…", &json[..end]),
                None => json,
            }
        }
        _ if !entry.error.is_empty() => format!("rejected: {}", entry.error),
        _ if entry.omitted_bytes > 0 => format!("({} bytes, omitted)", entry.omitted_bytes),
        _ => "(none)".to_owned(),
    }
}
