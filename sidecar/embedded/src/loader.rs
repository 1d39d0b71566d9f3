//! Decides what may be imported, and reads it.
//!
//! Refusals are worded as Deno's are, because the sidecar recognises those.

use std::cell::Cell;
use std::fs;

use deno_core::anyhow::{self, anyhow, bail};
use deno_core::{
    ModuleLoadOptions, ModuleLoadReferrer, ModuleLoadResponse, ModuleLoader, ModuleResolveResponse,
    ModuleSource, ModuleSourceCode, ModuleSpecifier, ModuleType, ResolutionKind,
};
use deno_error::JsErrorBox;
use deno_runtime::deno_permissions::{CheckSpecifierKind, PermissionsContainer};
use import_map::ImportMap;

/// Put before a URL that may not be imported, so that nothing can answer to it.
const REFUSED: &str = "refused:";

pub struct Loader {
    imports: ImportMap,
    permissions: PermissionsContainer,
    is_checking: Cell<bool>,
}

impl Loader {
    pub fn new(
        import_map: &ModuleSpecifier,
        permissions: PermissionsContainer,
    ) -> anyhow::Result<Self> {
        let parsed = import_map::parse_from_json(import_map.clone(), &read(import_map)?)?;
        Ok(Self {
            imports: parsed.import_map,
            permissions,
            is_checking: Cell::new(false),
        })
    }

    /// The entry's own imports are trusted. From now on, each needs permission to read its file.
    pub fn start_checking(&self) {
        self.is_checking.set(true);
    }
}

impl ModuleLoader for Loader {
    /// The check is here because a module that is already loaded never reaches `load`.
    fn resolve(
        &self,
        specifier: &str,
        referrer: &str,
        kind: ResolutionKind,
    ) -> ModuleResolveResponse {
        // The import map closes the entry's folder to all but the files in it.
        let referrer = if kind == ResolutionKind::MainModule {
            specifier
        } else {
            referrer
        };
        // After an error here, `deno_core` would look for the name among its own modules.
        // The import map resolves `mod:ID`, a library mod.
        if let Ok(url) = ModuleSpecifier::parse(specifier)
            && !["file", "mod"].contains(&url.scheme())
        {
            return deno_core::resolve_url(&format!("{REFUSED}{url}"))
                .map_err(JsErrorBox::from_err);
        }
        let url = self.import_meta_resolve(specifier, referrer)?;
        if self.is_checking.get() && !self.imports.imports().contains(specifier) {
            self.permissions
                .check_specifier(&url, CheckSpecifierKind::Dynamic)
                .map_err(JsErrorBox::from_err)?;
        }
        Ok(url)
    }

    fn import_meta_resolve(&self, specifier: &str, referrer: &str) -> ModuleResolveResponse {
        // Code made by `eval` has no referrer.
        let referrer = ModuleSpecifier::parse(referrer);
        let base = referrer.as_ref().unwrap_or(self.imports.base_url());
        self.imports
            .resolve(specifier, base)
            .map_err(JsErrorBox::from_err)
    }

    fn load(
        &self,
        url: &ModuleSpecifier,
        _referrer: Option<&ModuleLoadReferrer>,
        _options: ModuleLoadOptions,
    ) -> ModuleLoadResponse {
        let module = load_module(url).map_err(|error| JsErrorBox::type_error(error.to_string()));
        ModuleLoadResponse::Sync(module)
    }
}

fn load_module(url: &ModuleSpecifier) -> anyhow::Result<ModuleSource> {
    let code = ModuleSourceCode::String(read(url)?.into());
    // The sidecar names a bundle so only if it needs Deno's transpiler.
    if url.path().ends_with(".ts") {
        bail!("this engine has no standard decorators; set experimentalDecorators, or use Deno");
    }
    Ok(ModuleSource::new(ModuleType::JavaScript, code, url, None))
}

fn read(url: &ModuleSpecifier) -> anyhow::Result<String> {
    let Some(path) = url.to_file_path().ok().filter(|_| url.scheme() == "file") else {
        let target = url.as_str().trim_start_matches(REFUSED);
        bail!("Requires import access to \"{target}\"");
    };
    fs::read_to_string(path).map_err(|error| anyhow!("Module not found \"{url}\": {error}"))
}
