//! Writes into a folder what the worker carries: `deno_runtime` as it is after starting, and the
//! scripts that it loads on demand. Without them it would read its sources from Cargo's cache.
//!
//! A build script could do this, but Cargo would then compile every dependency twice.

use std::path::PathBuf;
use std::{env, fs};

use deno_core::anyhow::{Context, Result};
use deno_core::wrap_lazy_ext_script;
use deno_runtime::snapshot::{LazyExtensionFileKind, create_runtime_snapshot};
use deno_runtime::transpile::maybe_transpile_source;

/// No mod may import Node's modules, so they are left out altogether.
const NODE: &str = "ext:deno_node";

fn main() -> Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).context("usage: snapshot FOLDER")?);
    fs::create_dir_all(&folder)?;
    let output = create_runtime_snapshot(folder.join("heap.bin"), Default::default(), Vec::new());

    let mut scripts = Vec::new();
    for file in output.lazy_extension_files {
        let is_needed = file.kind == LazyExtensionFileKind::Js
            && !file.specifier.starts_with(NODE)
            && !output.consumed_lazy_specifiers.contains(&file.specifier);
        if is_needed {
            let source = fs::read_to_string(&file.path)?;
            let (code, _) = maybe_transpile_source(file.specifier.clone().into(), source.into())?;
            scripts.push((file.specifier, wrap_lazy_ext_script(code.as_str())));
        }
    }
    Ok(fs::write(
        folder.join("scripts.rs"),
        format!("{scripts:?}"),
    )?)
}
