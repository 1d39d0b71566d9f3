//! The part of `deno run`'s command line that the sidecar uses.

use std::env;
use std::ffi::OsString;

use deno_core::anyhow::{Context, Result, bail};
use deno_core::{ModuleSpecifier, resolve_path};
use deno_runtime::deno_permissions::PermissionsOptions;
use lexopt::prelude::*;

pub const USAGE: &str = "\
outrigger-worker runs mods for the sidecar: name it in OUTRIGGER_ENGINE.
Usage: outrigger-worker run [--allow-read=PATHS] [--v8-flags=FLAGS] --import-map FILE ENTRY";

pub struct Arguments {
    pub entry: ModuleSpecifier,
    pub import_map: ModuleSpecifier,
    pub permissions: PermissionsOptions,
    pub v8_flags: Vec<String>,
}

impl Arguments {
    /// Refuses a flag that it does not know, since that flag may be meant to confine the mod.
    pub fn parse() -> Result<Self> {
        let mut parser = lexopt::Parser::from_env();
        let command = parser.value().ok().context("a command is missing")?;
        if command != "run" {
            bail!("{command:?} needs the Deno executable; this engine has only \"run\"");
        }
        let (mut entry, mut import_map) = (None, None);
        let mut permissions = PermissionsOptions::default();
        let mut v8_flags = Vec::new();
        while let Some(argument) = parser.next()? {
            match argument {
                // What these turn off is not here to begin with.
                Long("quiet" | "no-config" | "no-lock" | "no-npm" | "no-remote" | "no-prompt") => {}
                Long("allow-read") => permissions.allow_read = Some(list(parser.value()?)?),
                Long("v8-flags") => v8_flags = list(parser.value()?)?,
                Long("import-map") => import_map = Some(file(parser.value()?)?),
                Value(path) if entry.is_none() => entry = Some(file(path)?),
                other => bail!(other.unexpected()),
            }
        }
        Ok(Self {
            entry: entry.context("ENTRY is missing")?,
            import_map: import_map.context("--import-map is missing")?,
            permissions,
            v8_flags,
        })
    }
}

fn list(value: OsString) -> Result<Vec<String>> {
    Ok(value.string()?.split(',').map(str::to_owned).collect())
}

fn file(path: OsString) -> Result<ModuleSpecifier> {
    Ok(resolve_path(&path.string()?, &env::current_dir()?)?)
}
