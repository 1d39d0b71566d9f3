//! `outrigger top`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use outrigger_proto::transport::{Role, connect};
use outrigger_proto::v1::mods_client::ModsClient;
use outrigger_proto::v1::{ListModsRequest, ModInfo, ModList};
use outrigger_proto::{sdk, terminal};
use tokio::time::{sleep, timeout};

use super::game::GameName;
use super::report::{count, say};

const REFRESH: Duration = Duration::from_secs(1);
/// A share of a core takes two looks.
const FIRST_REFRESH: Duration = Duration::from_millis(200);
const TIMEOUT: Duration = Duration::from_secs(10);
const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[J";
const HEADINGS: [&str; 11] = [
    "Mod",
    "State",
    ">Pid",
    ">CPU",
    ">Memory",
    ">Handlers",
    ">p50 ms",
    ">p99 ms",
    ">Slow",
    ">Drops",
    ">Restarts",
];

const EXAMPLES: &str = "\
Examples:
  outrigger top
  outrigger top --run-dir /tmp/run --once
  outrigger top --json | jq '.mods[] | {id, cost}'

CPU is the share of one core. Drops counts events and log lines. Slow counts the handler runs
over slowHandlerMs, and the percentiles are of the same times: without waits for a CPU, a
handler's first compilation, or hooks that have their own budget.";

/// Shows what each running mod costs, live.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Top {
    /// The sidecar's run directory [default: the game's own folder]
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    #[command(flatten)]
    game: GameName,
    /// Print one table and exit, as it does when the output is not a terminal.
    #[arg(long)]
    once: bool,
    /// Print the list once, as JSON.
    #[arg(long)]
    json: bool,
}

struct Sample {
    at: Instant,
    list: ModList,
}

impl Top {
    pub async fn run(self) -> anyhow::Result<()> {
        let run_dir = self
            .run_dir
            .map_or_else(|| self.game.folders().map(|it| it.run), Ok)?;
        let mut before = Self::sample(&run_dir).await?;
        if self.json {
            say(terminal::json(&sdk::to_json(&before.list)));
            return Ok(());
        }
        let is_live = !self.once && io::stdout().is_terminal();
        sleep(FIRST_REFRESH).await;
        loop {
            let screen = match Self::sample(&run_dir).await {
                Ok(now) => {
                    let screen = screen(&before, &now);
                    before = now;
                    screen
                }
                // A game starts its sidecar again.
                Err(error) if is_live => format!("{error:#}"),
                Err(error) => return Err(error),
            };
            if !is_live {
                say(screen);
                return Ok(());
            }
            io::stdout().write_all(CLEAR_SCREEN)?;
            say(screen);
            sleep(REFRESH).await;
        }
    }

    async fn sample(run_dir: &Path) -> anyhow::Result<Sample> {
        let ask = async {
            let connection = connect(run_dir, Role::Sidecar).await;
            let connection =
                connection.context("start a game or `outrigger dev`, or give its --run-dir")?;
            anyhow::Ok(ModsClient::new(connection).list(ListModsRequest {}).await?)
        };
        let list = timeout(TIMEOUT, ask)
            .await
            .context("the sidecar does not answer")??;
        Ok(Sample {
            at: Instant::now(),
            list: list.into_inner(),
        })
    }
}

fn screen(before: &Sample, now: &Sample) -> String {
    let ModList {
        sidecar_pid,
        mods,
        game_attached,
        ..
    } = &now.list;
    let game = if *game_attached { "a game" } else { "no game" };
    let interval_ms = (now.at - before.at).as_secs_f64() * 1000.0;
    let rows = mods.iter().map(|info| {
        let earlier = before
            .list
            .mods
            .iter()
            .find(|earlier| earlier.pid == info.pid);
        let earlier_cpu_ms = earlier
            .and_then(|earlier| earlier.cost)
            .map_or(0.0, |cost| cost.cpu_ms);
        row(info, earlier_cpu_ms, interval_ms)
    });
    let faults = mods
        .iter()
        .filter_map(|info| info.fault.as_ref()?.message.lines().next());
    let faults: String = faults
        .map(|fault| format!("\nLast fault: {fault}"))
        .collect();
    let table = terminal::table(&HEADINGS, rows);
    format!(
        "Sidecar {sidecar_pid}: {}, {game} attached\n\n{table}{faults}",
        count(mods.len(), "mod")
    )
}

fn row(info: &ModInfo, earlier_cpu_ms: f64, interval_ms: f64) -> Vec<String> {
    let state = info.state().as_str_name().trim_start_matches("MOD_STATE_");
    let figures = info.cost.map(|cost| {
        [
            info.pid.to_string(),
            format!(
                "{:.1}%",
                (cost.cpu_ms - earlier_cpu_ms).max(0.0) / interval_ms * 100.0
            ),
            format!("{:.1} MB", cost.memory_bytes as f64 / f64::from(1 << 20)),
            cost.handler_runs.to_string(),
            format!("{:.3}", cost.handler_p50_ms),
            format!("{:.3}", cost.handler_p99_ms),
            cost.slow_handlers.to_string(),
            (cost.dropped_events + cost.dropped_logs).to_string(),
        ]
    });
    let figures = figures.unwrap_or_else(|| std::array::from_fn(|_| "-".to_owned()));
    [
        &[info.id.clone(), state.to_lowercase()],
        &figures[..],
        &[info.restarts.to_string()],
    ]
    .concat()
}
