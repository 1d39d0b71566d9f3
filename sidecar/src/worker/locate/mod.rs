//! Finds the engine's program.

mod version;

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

pub use self::version::check_version;
use super::engine::SETTINGS;
use crate::os;

const INSTALL_COMMAND: &str = "npm install --global deno@2.9.11";

/// Looks at `OUTRIGGER_ENGINE`, then beside this program, then on `PATH`.
pub fn any_engine() -> anyhow::Result<PathBuf> {
    real_program(&chosen()?.map_or_else(usual_deno, Ok)?)
}

/// The same, passing over an engine that is not Deno.
pub fn deno() -> anyhow::Result<PathBuf> {
    let chosen = chosen().ok().flatten().filter(|path| is_named_deno(path));
    real_program(&chosen.map_or_else(usual_deno, Ok)?)
}

fn chosen() -> anyhow::Result<Option<PathBuf>> {
    let Some(chosen) = env::var_os("OUTRIGGER_ENGINE").filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    ensure!(
        Path::new(&chosen).is_file(),
        "OUTRIGGER_ENGINE names {}, which is not a file; point it at Deno or unset it. To install Deno: {INSTALL_COMMAND}",
        chosen.display()
    );
    Ok(Some(std::path::absolute(chosen)?))
}

fn shipped_deno() -> anyhow::Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name(format!("deno{}", env::consts::EXE_SUFFIX)))
}

fn usual_deno() -> anyhow::Result<PathBuf> {
    let shipped = shipped_deno()?;
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path)
        .filter(|dir| dir.is_absolute())
        .flat_map(|dir| os::PROGRAM_ENDINGS.map(|ending| dir.join(format!("deno{ending}"))));
    std::iter::once(shipped.clone()).chain(on_path).find(|candidate| candidate.is_file()).with_context(|| {
        format!("Deno is missing: it is not at {} or on PATH, and OUTRIGGER_ENGINE does not name it. To install it: {INSTALL_COMMAND}", shipped.display())
    })
}

fn is_named_deno(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
    name.as_encoded_bytes().starts_with(b"deno")
}

/// npm and version managers put a stand-in on `PATH`: a script, or one program that goes by the
/// name it was called by. Neither can run behind the walls, so Deno is asked where it is.
fn real_program(found: &Path) -> anyhow::Result<PathBuf> {
    let unusable = || {
        format!(
            "the engine {} is unusable; point OUTRIGGER_ENGINE at Deno",
            found.display()
        )
    };
    let mut start = [0; 2];
    File::open(found)
        .and_then(|mut file| file.read_exact(&mut start))
        .with_context(unusable)?;
    let is_shipped = found == shipped_deno()? && !found.is_symlink();
    if &start != b"#!" && (is_shipped || !is_named_deno(found)) {
        return Ok(dunce::canonicalize(found)?);
    }
    let mut ask = Command::new(found);
    os::hide_console(&mut ask);
    let output = ask
        .args(["eval", "--no-config", "console.log(Deno.execPath())"])
        .envs(SETTINGS)
        .stdin(Stdio::null())
        .output()
        .with_context(unusable)?;
    let answer = String::from_utf8_lossy(&output.stdout);
    dunce::canonicalize(answer.lines().last().unwrap_or_default()).with_context(|| {
        format!(
            "{}: it {}: {:.300}",
            unusable(),
            os::describe_exit(output.status),
            String::from_utf8_lossy(&output.stderr).trim()
        )
    })
}
