//! The module graph of one build: what each specifier resolves to, and each module's source.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rolldown::ModuleType;

use crate::file_system::{ModFileSystem, decode_text, get_parent, join_path, to_virtual_path};
use crate::generated::{self, quote};
use crate::named_files::NamedFiles;
use crate::resolve::{Resolved, Resolver, Unresolved, get_package_name, is_relative};
use crate::rewrite::{ImportPattern, PATTERN_PREFIX, TEXT_PREFIX};
use crate::{
    BundleError, LIBRARY_SCHEME, Location, MAX_BYTES, MAX_FILES, Metadata, Request, SDK_MODULE,
    UsedFile, WASM_MODULE, is_package_path,
};

/// Ends the id of a script in a `"type": "module"` package. rolldown infers Node's interop from it.
pub const MODULE_SUFFIX: &str = "?.mjs";
/// Each costs lookups on disk.
const MAX_IMPORTS: usize = 50_000;
/// The sidecar supplies these, whatever is installed.
const SDK_MODULES: [&str; 3] = [SDK_MODULE, "@outrigger/game", "@outrigger/sdk/testing"];

#[derive(Clone, Copy, PartialEq)]
pub enum ImportKind {
    Static,
    Dynamic,
    Require,
}

#[derive(Clone, PartialEq)]
pub enum Loader {
    Script(ModuleType),
    Json,
    Text,
    Wasm,
    Generated(Arc<str>),
}

#[derive(Clone)]
pub struct Module {
    /// The file that its specifiers are relative to.
    pub path: String,
    pub loader: Loader,
    /// It is the function that replaces a computed `import()`.
    is_import_function: bool,
    root_package: Option<String>,
}

pub enum Target {
    Module(String),
    External(String),
}

pub struct Graph {
    request: Arc<Request>,
    files: ModFileSystem,
    resolver: Arc<Resolver>,
    /// Files that a computed `import()` could load but that failed to bundle, with their errors.
    pub excluded_files: BTreeMap<String, BundleError>,
    /// By rolldown's module id.
    pub modules: HashMap<String, Module>,
    /// By module id, then by specifier.
    pub specifier_offsets: HashMap<String, HashMap<String, u32>>,
    /// The files that import each file by a constant specifier.
    importers: HashMap<String, HashSet<String>>,
    pub named_files: NamedFiles,
    pub metadata: Metadata,
    /// Each error, with the file that it prevents from loading.
    pub errors: Vec<(String, BundleError)>,
    pub has_decorators: bool,
    pub imports_whole_sdk: bool,
    byte_count: u64,
    import_count: usize,
}

impl Graph {
    pub fn new(request: Arc<Request>, files: ModFileSystem, resolver: Arc<Resolver>) -> Self {
        Self {
            named_files: NamedFiles::default(),
            request,
            files,
            resolver,
            excluded_files: BTreeMap::new(),
            modules: HashMap::new(),
            specifier_offsets: HashMap::new(),
            importers: HashMap::new(),
            metadata: Metadata::default(),
            errors: Vec::new(),
            has_decorators: false,
            imports_whole_sdk: false,
            byte_count: 0,
            import_count: 0,
        }
    }

    /// `importer_id` is empty for the entry, which resolves from the root.
    pub fn resolve_import(
        &mut self,
        importer_id: &str,
        specifier: &str,
        kind: ImportKind,
    ) -> Target {
        let offsets = self.specifier_offsets.get(importer_id);
        let offset = offsets.and_then(|offsets| offsets.get(specifier).copied());
        let importer = self.modules.get(importer_id).cloned();
        let mut importer = importer.unwrap_or_else(|| Module::new("", Loader::Text));
        if let Some(pattern) = specifier.strip_prefix(PATTERN_PREFIX)
            && let Ok(parsed) = serde_json::from_str(pattern)
        {
            importer.loader = Loader::Generated(
                self.generate_import_function(&importer.path, &parsed)
                    .into(),
            );
            importer.is_import_function = true;
            return self.add_module(format!("\0{}{pattern}/import", importer.path), importer);
        }
        let text_specifier = specifier.strip_prefix(TEXT_PREFIX);
        let specifier = text_specifier.unwrap_or(specifier);
        let error = match self.find_target(&importer, specifier, kind, text_specifier.is_some()) {
            Ok(target) => return target,
            Err(error) => error,
        };
        let message = error.describe(specifier, importer.root_package.as_deref());
        if kind != ImportKind::Static {
            return self.add_generated("missing", generated::generate_failing_module(&message));
        }
        let text = self.files.read_text(&importer.path).unwrap_or_default();
        let location = offset.map(|it| Location::from_offset(&importer.path, &text, it as usize));
        self.errors
            .push((importer.path, BundleError::new(message, location)));
        Target::External(specifier.to_owned())
    }

    fn find_target(
        &mut self,
        importer: &Module,
        specifier: &str,
        kind: ImportKind,
        is_text: bool,
    ) -> Result<Target, Unresolved> {
        self.import_count += 1;
        if self.import_count > MAX_IMPORTS {
            return Err(Unresolved::Invalid(format!(
                "a mod may have at most {MAX_IMPORTS} imports"
            )));
        }
        let library = specifier.strip_prefix(LIBRARY_SCHEME);
        if let Some(id) = library {
            let id = self
                .request
                .dependencies
                .get(id)
                .ok_or(Unresolved::UndeclaredLibrary)?;
            self.metadata.libraries.insert(id.clone());
        }
        let is_wasm_import = specifier == WASM_MODULE && importer.loader == Loader::Wasm;
        if library.is_some() || is_wasm_import || SDK_MODULES.contains(&specifier) {
            self.imports_whole_sdk |= specifier == SDK_MODULE && kind != ImportKind::Static;
            // The engine can neither `require` a module nor import one after loading.
            return Ok(match kind {
                ImportKind::Static => Target::External(specifier.to_owned()),
                _ => self.add_generated("external", format!("export * from {};", quote(specifier))),
            });
        }
        let is_require = kind == ImportKind::Require;
        let Resolved::File {
            path,
            is_in_module_package,
        } = self
            .resolver
            .resolve(&importer.path, specifier, is_require)?
        else {
            return Ok(self.add_generated("empty", "module.exports = {};".to_owned()));
        };
        if importer.is_import_function {
            if let Some(error) = self.excluded_files.get(&path) {
                let location = error.location.as_ref().map(|it| format!(" at {it}"));
                let message = format!("{path} {error}{}", location.unwrap_or_default());
                return Ok(
                    self.add_generated("invalid", generated::generate_failing_module(&message))
                );
            }
        } else {
            self.importers
                .entry(path.clone())
                .or_default()
                .insert(importer.path.clone());
        }
        let loader = match choose_loader(&path) {
            _ if is_text => Loader::Text,
            Some(loader) => loader,
            None if path.ends_with(".node") => return Err(Unresolved::NeedsNode),
            None if is_require || get_extension(&path).is_empty() => Loader::Script(ModuleType::Js),
            None => return Err(Unresolved::UnknownFileType),
        };
        let mut module = Module::new(&path, loader);
        if is_package_path(&path) {
            let name = path.rsplit("node_modules/").next().map(get_package_name);
            module.root_package = importer.root_package.clone().or(name.map(str::to_owned));
        }
        let is_alias = module.root_package.as_deref() != Some(get_package_name(specifier));
        if !is_package_path(&importer.path) && !is_relative(specifier) && is_alias {
            self.metadata
                .settings
                .insert(format!("{specifier} is {path}"));
        }
        let has_fixed_format = matches!(&*get_extension(&path), "mjs" | "mts" | "cjs" | "cts");
        let id = match module.loader {
            Loader::Script(_) if is_in_module_package && !has_fixed_format => {
                if !is_package_path(&path) {
                    self.metadata.settings.insert("type is module".to_owned());
                }
                format!("{}{MODULE_SUFFIX}", to_virtual_path(&path).display())
            }
            Loader::Script(_) => to_virtual_path(&path).display().to_string(),
            // `require` returns the value itself, which is the default export of the ES module.
            Loader::Json | Loader::Text
                if is_require && !matches!(importer.loader, Loader::Generated(_)) =>
            {
                let name = path.rsplit('/').next().unwrap_or_default();
                let code = format!(
                    "module.exports = require({}).default;",
                    quote(&format!("./{name}"))
                );
                module.loader = Loader::Generated(code.into());
                format!("\0{path}/value")
            }
            Loader::Text => format!("\0{path}/text"),
            _ => format!("\0{path}"),
        };
        Ok(self.add_module(id, module))
    }

    fn generate_import_function(&self, importer: &str, pattern: &ImportPattern) -> String {
        let directory = get_parent(importer);
        let prefix =
            Some(&pattern.prefix).filter(|prefix| is_relative(prefix) && prefix.contains('/'));
        let prefix = prefix.and_then(|prefix| join_path(directory, &format!("{prefix}*")));
        let prefix = prefix.as_deref().unwrap_or_default().trim_end_matches('*');
        let suffix = pattern.suffix.rsplit('/').next().unwrap_or_default();
        let is_match = |path: &&String| {
            let stem = path
                .rsplit_once('.')
                .map_or(path.as_str(), |(stem, _)| stem);
            let is_module = choose_loader(path).is_some_and(|loader| loader != Loader::Text)
                && !path.ends_with(".d.ts")
                && **path != self.request.entry;
            (pattern.is_text || is_module)
                && path.starts_with(prefix)
                && (path.ends_with(suffix) || stem.ends_with(suffix))
                && !is_package_path(importer)
        };
        let attribute = if pattern.is_text { TEXT_PREFIX } else { "" };
        let to_root = "../".repeat(importer.matches('/').count());
        let paths = self.request.own_files.iter().filter(is_match);
        let targets = paths.map(|path| (path, format!("{attribute}./{to_root}{path}")));
        generated::generate_import_function(importer, &Vec::from_iter(targets))
    }

    fn add_generated(&mut self, name: &str, code: String) -> Target {
        let id = format!("\0{:x}/{name}", xxhash_rust::xxh3::xxh3_64(code.as_bytes()));
        self.add_module(id, Module::new("", Loader::Generated(code.into())))
    }

    fn add_module(&mut self, id: String, module: Module) -> Target {
        self.modules.entry(id.clone()).or_insert(module);
        Target::Module(id)
    }

    /// Returns `None` for a module of rolldown's own.
    pub fn load_module(&mut self, id: &str) -> Option<(String, ModuleType)> {
        let module = self.modules.get(id)?.clone();
        let code = self.load_code(&module).unwrap_or_else(|error| {
            self.errors.push((module.path.clone(), error));
            // Any name can be imported from CommonJS, so this causes no second error.
            "module.exports = {};".to_owned()
        });
        match module.loader {
            Loader::Script(module_type) => Some((code, module_type)),
            _ => Some((code, ModuleType::Js)),
        }
    }

    fn load_code(&mut self, module: &Module) -> Result<String, BundleError> {
        if let Loader::Generated(code) = &module.loader {
            return Ok(code.to_string());
        }
        let path = &module.path;
        let bytes = self.use_file(path, module.root_package.clone())?;
        match module.loader {
            Loader::Wasm => generated::generate_wasm_module(path, &bytes),
            Loader::Text => Ok(format!("export default {};", quote(&decode_text(&bytes)))),
            Loader::Json => {
                let text = decode_text(&bytes);
                if !is_package_path(path) {
                    text.split('"')
                        .for_each(|part| self.named_files.add_string(part));
                }
                generated::generate_json_module(path, &text)
            }
            _ => Ok(decode_text(&bytes).into_owned()),
        }
    }

    /// Reads a file, and counts it as used.
    pub fn use_file(
        &mut self,
        path: &str,
        root_package: Option<String>,
    ) -> Result<Vec<u8>, BundleError> {
        let to_error =
            |cause: String| BundleError::new(format!("cannot read {path}: {cause}"), None);
        let (bytes, hash) = self
            .files
            .read_file(path)
            .map_err(|error| to_error(error.to_string()))?;
        let used_files = &mut self.metadata.used_files;
        if !used_files.contains_key(path) {
            used_files.insert(path.to_owned(), UsedFile { hash, root_package });
            self.byte_count += bytes.len() as u64;
        }
        if used_files.len() > MAX_FILES || self.byte_count > MAX_BYTES {
            let megabytes = MAX_BYTES >> 20;
            return Err(to_error(format!(
                "a mod may import at most {MAX_FILES} files and {megabytes} MiB"
            )));
        }
        Ok(bytes)
    }

    pub fn list_named_files(&self) -> Vec<String> {
        let is_named = |path: &&String| {
            !matches!(choose_loader(path), Some(Loader::Script(_)))
                && !self.metadata.used_files.contains_key(*path)
                && self.named_files.is_named(path)
        };
        self.request
            .own_files
            .iter()
            .filter(is_named)
            .cloned()
            .collect()
    }

    /// Returns `path` and the files that import it, directly or not, by constant specifiers.
    pub fn find_dependents<'a>(&'a self, path: &'a str) -> HashSet<&'a str> {
        let (mut pending, mut dependents) = (vec![path], HashSet::new());
        while let Some(path) = pending.pop() {
            if dependents.insert(path) {
                pending.extend(
                    self.importers
                        .get(path)
                        .into_iter()
                        .flatten()
                        .map(String::as_str),
                );
            }
        }
        dependents
    }
}

impl Module {
    fn new(path: &str, loader: Loader) -> Self {
        Self {
            path: path.to_owned(),
            loader,
            is_import_function: false,
            root_package: None,
        }
    }
}

fn get_extension(path: &str) -> String {
    let extension = std::path::Path::new(path).extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

fn choose_loader(path: &str) -> Option<Loader> {
    Some(match &*get_extension(path) {
        "js" | "mjs" | "cjs" => Loader::Script(ModuleType::Js),
        "ts" | "mts" | "cts" => Loader::Script(ModuleType::Ts),
        "jsx" => Loader::Script(ModuleType::Jsx),
        "tsx" => Loader::Script(ModuleType::Tsx),
        "json" => Loader::Json,
        "txt" => Loader::Text,
        "wasm" => Loader::Wasm,
        _ => return None,
    })
}
