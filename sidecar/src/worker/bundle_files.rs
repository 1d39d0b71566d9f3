//! The files that a worker may read while it loads: its mod's bundle and those of its libraries.

use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use outrigger_bundler::{LIBRARY_SCHEME, decode_text};
use outrigger_proto::v1::Budgets;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::fault::Cause;
use super::runtime::{Runtime, file_url};
use crate::mods::ModSource;
use crate::mods::bundle::{Code, Failure, write_atomically};

#[derive(Debug, Default)]
pub struct BundleFiles {
    /// The mod's own is first. All are in subdirectories of one directory.
    pub paths: Vec<PathBuf>,
    /// Additions to the `scopes` of the runtime's import map.
    scopes: Map<String, Value>,
    /// Additions to its `imports`.
    imports: Map<String, Value>,
}

impl BundleFiles {
    /// Fails if the mod or one of its libraries cannot be bundled.
    pub async fn prepare(
        source: &ModSource,
        budgets: &Budgets,
        is_inspected: bool,
    ) -> Result<Self, Cause> {
        let mut files = Self::default();
        for owner in source.with_libraries() {
            let to_cause = |failure| Cause::from_bundle_failure(failure, owner, source);
            let bundle = owner
                .bundle
                .as_ref()
                .expect("only bundled mods are started");
            let code = bundle
                .restore(&owner.spec, budgets)
                .await
                .map_err(to_cause)?;
            let mut path = code.path.clone();
            if is_inspected && !code.has_decorators {
                path = write_debug_copy(owner, code)
                    .map_err(|error| to_cause(Failure::System(error.to_string())))?;
                files
                    .imports
                    .insert(file_url(&code.path), file_url(&path).into());
            }
            let libraries = owner.libraries().map(|library| {
                (
                    format!("{LIBRARY_SCHEME}{}", library.manifest.id),
                    library.get_module_url().into(),
                )
            });
            let scope = Map::from_iter(libraries);
            if !scope.is_empty() {
                files.scopes.insert(file_url(&path), scope.into());
            }
            files.paths.push(path);
        }
        // An import map is applied once, so a library's entry must name its debug copy itself.
        for url in files
            .scopes
            .values_mut()
            .filter_map(Value::as_object_mut)
            .flat_map(Map::values_mut)
        {
            if let Some(copy) = url.as_str().and_then(|url| files.imports.get(url)) {
                *url = copy.clone();
            }
        }
        Ok(files)
    }

    /// Returns the path of the worker's import map, which is written if the runtime's is not enough.
    pub fn write_import_map(&self, runtime: &Runtime) -> io::Result<PathBuf> {
        if self.scopes.is_empty() && self.imports.is_empty() {
            return Ok(runtime.import_map());
        }
        let mut map = runtime.imports_from_elsewhere();
        for (section, entries) in [("imports", &self.imports), ("scopes", &self.scopes)] {
            entries
                .iter()
                .for_each(|(key, value)| map[section][key] = value.clone());
        }
        let json = map.to_string();
        let name = format!("imports-{:016x}.json", xxh3_64(json.as_bytes()));
        let path = self.paths[0].with_file_name(name);
        if fs::read(&path)
            .ok()
            .is_none_or(|bytes| bytes != json.as_bytes())
        {
            write_atomically(&path, &json)?;
        }
        Ok(path)
    }

    /// The directory that holds each mod's directory of bundles.
    pub fn get_root(&self) -> Option<&Path> {
        self.paths.first()?.ancestors().nth(2)
    }
}

/// A debugger needs the source map inline, with the URL and the text of each source file.
fn write_debug_copy(owner: &ModSource, code: &Code) -> io::Result<PathBuf> {
    let mut map: Value = serde_json::from_slice(&fs::read(code.get_source_map_path())?)?;
    let sources = map["sources"].as_array().into_iter().flatten();
    let sources =
        Vec::from_iter(sources.map(|source| source.as_str().unwrap_or_default().to_owned()));
    let read_source = |file: &String| {
        owner.get_used_file(file)?;
        Some(decode_text(&fs::read(owner.dir.join(file)).ok()?).into_owned())
    };
    map["sourcesContent"] = json!(Vec::from_iter(sources.iter().map(read_source)));
    map["sources"] = sources
        .iter()
        .map(|file| file_url(&owner.dir.join(file)))
        .collect();
    let base64 = BASE64_STANDARD.encode(map.to_string());
    let text = fs::read_to_string(&code.path)?;
    let path = code.path.with_extension("debug.js");
    let comment = format!("\n//# sourceMappingURL=data:application/json;base64,{base64}");
    write_atomically(&path, &(text + &comment))?;
    Ok(path)
}
