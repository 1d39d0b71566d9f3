//! Rewords the engine's errors about imports and missing globals, which are written for programs.

use outrigger_bundler::{IMPORT_RULE, describe_missing_platform};

use super::locations::get_location_prefix;
use crate::mods::ModSource;

/// The bundler resolves every import, so the engine rejects only those in evaluated strings.
const REJECTION_PATTERNS: [&str; 7] = [
    "Requires read access",
    "Requires import access",
    "Blocked by null entry",
    "--no-npm",
    "--no-remote",
    "not a dependency",
    "Unsupported scheme",
];
const NODE_GLOBALS: &str =
    "process Buffer require module exports __dirname __filename setImmediate";
const BROWSER_GLOBALS: &str = "window document navigator location fetch XMLHttpRequest Worker \
    WebAssembly Blob MessageChannel requestAnimationFrame";

/// Returns what follows the mod's name, for an error that an import or a package has caused.
pub fn explain_import(message: &str, location: Option<&str>, source: &ModSource) -> Option<String> {
    let first_line = message.lines().next()?;
    let package = location.and_then(|location| find_root_package(location, source));
    if let Some(text) = package.and_then(|package| explain_missing_global(first_line, package)) {
        return Some(text);
    }
    // The bundler has worded these, for a `require` or an `import()` that fails when it runs.
    if let Some(("Error" | "TypeError", text)) = message.split_once(": ")
        && ["cannot import \"", "cannot use the package "]
            .iter()
            .any(|start| text.starts_with(start))
    {
        return Some(text.to_owned());
    }
    if !REJECTION_PATTERNS.iter().any(|it| first_line.contains(it)) {
        return None;
    }
    let tail = first_line.rsplit(" for module").next()?;
    let specifier = tail.split('"').skip(1).find(|part| !part.is_empty());
    let target = specifier.map_or("an npm package".to_owned(), |it| format!("{it:?}"));
    Some(format!("cannot import {target}\n{IMPORT_RULE}"))
}

/// Removes the engine's hints to run a command or pass a flag, which a modder cannot do.
pub fn without_engine_advice(text: &str) -> String {
    let is_hint = |line: &&str| line.contains("hint:") && line.contains("`deno ");
    Vec::from_iter(text.lines().filter(|line| !is_hint(line))).join("\n")
}

fn explain_missing_global(line: &str, package: &str) -> Option<String> {
    let name = line
        .strip_prefix("ReferenceError: ")?
        .strip_suffix(" is not defined")?;
    let (platform, _) = [("Node", NODE_GLOBALS), ("a browser", BROWSER_GLOBALS)]
        .into_iter()
        .find(|(_, globals)| globals.split_whitespace().any(|global| global == name))?;
    Some(describe_missing_platform(package, platform, name))
}

/// `location` is as "node_modules/a/index.js:12:5", with a prefix for a library mod.
fn find_root_package<'a>(location: &str, source: &'a ModSource) -> Option<&'a str> {
    let path = location.rsplitn(3, ':').nth(2)?;
    source.with_libraries().into_iter().find_map(|owner| {
        let file = owner.get_used_file(path.strip_prefix(&get_location_prefix(owner, source))?)?;
        file.root_package.as_deref()
    })
}
