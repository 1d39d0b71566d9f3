//! The debugger's flags, which `dev` and `replay` share.

use super::report::say;
use crate::worker::Inspector;

/// The port on which Chrome and VS Code look by themselves.
const USUAL_PORT: &str = "9229";

#[derive(clap::Args)]
#[group(id = "inspection", multiple = false)]
pub struct Inspect {
    /// Let a debugger attach on this port of 127.0.0.1 (9229 if none is given), and lift the mod's time budgets.
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = USUAL_PORT, value_parser = port)]
    inspect: Option<u16>,
    /// As --inspect, but wait for the debugger and pause before setup.
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = USUAL_PORT, value_parser = port)]
    inspect_brk: Option<u16>,
}

impl Inspect {
    pub fn port(&self) -> Option<u16> {
        self.inspect.or(self.inspect_brk)
    }

    /// Starts to listen if asked, and says where.
    pub async fn open(&self, mod_id: &str, must_wait: bool) -> anyhow::Result<Option<Inspector>> {
        let Some(port) = self.port() else {
            return Ok(None);
        };
        let breaks = must_wait || self.inspect_brk.is_some();
        let inspector = Inspector::listen(mod_id, port, breaks).await?;
        say(format!(
            "{mod_id} {} a debugger at {}: open chrome://inspect, or attach from VS Code",
            if breaks { "waits for" } else { "is open to" },
            inspector.address
        ));
        Ok(Some(inspector))
    }
}

/// Also takes the address that Node's and Deno's flags do, if it is the loopback one.
fn port(text: &str) -> Result<u16, &'static str> {
    let port = text
        .trim_start_matches("127.0.0.1:")
        .trim_start_matches("localhost:");
    port.parse().map_err(
        |_| "must be a port, such as 9229: a debugger has no login, so only 127.0.0.1 is served",
    )
}
