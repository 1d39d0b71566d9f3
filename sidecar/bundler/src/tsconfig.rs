//! Reads a mod's `tsconfig.json`.
//!
//! The resolver could read it too, but fails if a file in `extends` is missing. That is normal
//! here: a packed mod has no `.outrigger` directory, and a base outside the mod is invisible.

use serde_json::{Map, Value, json};

use crate::file_system::{ModFileSystem, get_parent, join_path};
use crate::{BundleError, Location, PACKAGES_DIRECTORY};

pub type CompilerOptions = Map<String, Value>;

const MAX_EXTENDED_FILES: usize = 32;
/// Written by `outrigger types`. It has options for the editor only.
const GENERATED_FILE: &str = ".outrigger/tsconfig.json";

/// Returns the merged `compilerOptions`, with `baseUrl` folded into `paths`.
pub fn read_compiler_options(files: &ModFileSystem) -> Result<CompilerOptions, BundleError> {
    let mut reader = Reader {
        files,
        options: Map::new(),
        paths_directory: String::new(),
        base_directory: None,
        file_count: 0,
    };
    let mut names = ["tsconfig.json", "jsconfig.json"].into_iter();
    if let Some(path) = names.find(|path| reader.is_file(path)) {
        reader.merge_file(path)?;
    }
    Ok(reader.into_options())
}

/// Returns the options that change the emitted code, where they differ from the defaults.
pub fn select_emit_options(options: &CompilerOptions) -> CompilerOptions {
    let get_string = |name: &str| options.get(name).and_then(Value::as_str);
    let get_flag = |name: &str| options.get(name).and_then(Value::as_bool);
    let mut selected = Map::new();
    for name in [
        "experimentalDecorators",
        "emitDecoratorMetadata",
        "verbatimModuleSyntax",
    ] {
        selected.extend((get_flag(name) == Some(true)).then(|| (name.into(), true.into())));
    }
    for name in ["jsxFactory", "jsxFragmentFactory", "jsxImportSource"] {
        selected.extend(get_string(name).map(|value| (name.into(), value.into())));
    }
    if get_string("jsx").is_some_and(|mode| mode.starts_with("react-jsx")) {
        selected.insert("jsx".into(), "react-jsx".into());
    }
    let edition = get_string("target").and_then(|target| target.get(2..)?.parse::<u32>().ok());
    if !get_flag("useDefineForClassFields").unwrap_or(edition.is_none_or(|year| year >= 2022)) {
        selected.insert("useDefineForClassFields".into(), false.into());
    }
    selected
}

struct Reader<'a> {
    files: &'a ModFileSystem,
    options: CompilerOptions,
    /// The directory of the file that set `paths`.
    paths_directory: String,
    base_directory: Option<String>,
    file_count: usize,
}

impl Reader<'_> {
    fn is_file(&self, path: &str) -> bool {
        path != GENERATED_FILE && matches!(self.files.locate(path), Some((_, true)))
    }

    fn merge_file(&mut self, path: &str) -> Result<(), BundleError> {
        let to_error =
            |cause: String| BundleError::new(format!("cannot read {path}: {cause}"), None);
        self.file_count += 1;
        if self.file_count > MAX_EXTENDED_FILES {
            let cause = format!("\"extends\" forms a cycle or has over {MAX_EXTENDED_FILES} files");
            return Err(to_error(cause));
        }
        let text = (self.files.read_text(path)).map_err(|error| to_error(error.to_string()))?;
        let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
            .map_err(|error| {
                let location = Location::from_offset(path, &text, error.range().start);
                BundleError::from_syntax_error(error.kind(), Some(location))
            })?;
        let directory = get_parent(path);
        let bases = config["extends"].as_array().map(Vec::as_slice);
        let bases = bases.unwrap_or(std::slice::from_ref(&config["extends"]));
        for specifier in bases.iter().filter_map(Value::as_str) {
            if let Some(base) = self.find_base(directory, specifier) {
                self.merge_file(&base)?;
            }
        }
        for (name, value) in config["compilerOptions"].as_object().into_iter().flatten() {
            match (name.as_str(), value.as_str()) {
                ("baseUrl", url) => {
                    self.base_directory = url.and_then(|url| resolve_option_path(directory, url));
                    continue;
                }
                ("paths", _) => directory.clone_into(&mut self.paths_directory),
                _ => {}
            }
            self.options.insert(name.clone(), value.clone());
        }
        Ok(())
    }

    fn find_base(&self, directory: &str, specifier: &str) -> Option<String> {
        let path = match specifier.starts_with('.') {
            true => join_path(directory, specifier)?,
            false => join_path(PACKAGES_DIRECTORY, specifier)?,
        };
        let candidates = ["", ".json", "/tsconfig.json"].map(|suffix| format!("{path}{suffix}"));
        candidates.into_iter().find(|path| self.is_file(path))
    }

    fn into_options(mut self) -> CompilerOptions {
        let directory = self
            .base_directory
            .as_ref()
            .unwrap_or(&self.paths_directory);
        let declared = self.options.remove("paths").unwrap_or_default();
        let mut paths = Map::new();
        for (pattern, targets) in declared.as_object().into_iter().flatten() {
            let targets = targets.as_array().into_iter().flatten();
            let targets =
                targets.filter_map(|target| resolve_option_path(directory, target.as_str()?));
            paths.insert(
                pattern.clone(),
                targets.map(|path| format!("./{path}")).collect(),
            );
        }
        if let Some(path) = (self.base_directory).and_then(|base| join_path(&base, "*")) {
            paths.entry("*").or_insert(json!([format!("./{path}")]));
        }
        self.options.insert("paths".into(), paths.into());
        self.options
    }
}

fn resolve_option_path(directory: &str, path: &str) -> Option<String> {
    match path.strip_prefix("${configDir}") {
        Some(rest) => join_path("", rest.trim_start_matches('/')),
        None => join_path(directory, path),
    }
}
