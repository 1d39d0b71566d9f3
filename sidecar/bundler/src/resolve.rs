//! Resolves a specifier to a file of the mod, and words the errors.

use std::sync::Arc;

use oxc_resolver::{
    PackageType, ResolveContext, ResolveError, ResolveOptions, ResolverGeneric, TsConfig,
    TsconfigDiscovery,
};
use serde_json::json;

use crate::file_system::{
    ModFileSystem, VIRTUAL_ROOT, get_parent, join_path, strip_root, to_virtual_path,
};
use crate::tsconfig::{CompilerOptions, select_emit_options};
use crate::{BundleError, is_package_path};

/// Node's built-in modules, separated by whitespace.
pub const NODE_MODULES: &str = "_http_agent _http_common _http_outgoing _http_server _stream_duplex \
    _stream_passthrough _stream_readable _stream_transform _stream_writable _tls_common _tls_wrap \
    assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector \
    inspector/promises module net os path path/posix path/win32 perf_hooks process punycode \
    querystring readline readline/promises repl sqlite stream stream/consumers stream/promises \
    stream/web string_decoder sys test test/reporters timers timers/promises tls trace_events tty \
    url util util/types v8 vm wasi worker_threads zlib";
/// The second line of the error for a forbidden import.
pub const IMPORT_RULE: &str = "A mod may import only \"@outrigger/sdk\", \"@outrigger/game\", its \
    own files, its npm packages and its dependencies as \"mod:ID\".";

/// Words the error for a `package` that needs `feature` of another `platform`.
pub fn describe_missing_platform(package: &str, platform: &str, feature: &str) -> String {
    format!(
        "cannot use the package {package}, which needs {platform} for {feature}\n\
        A mod has no files, network or DOM, so it can use only packages of pure JavaScript."
    )
}

/// "@scope/name/file.js" gives "@scope/name".
pub fn get_package_name(specifier: &str) -> &str {
    let slash_count = usize::from(specifier.starts_with('@'));
    let end = specifier.match_indices('/').nth(slash_count);
    &specifier[..end.map_or(specifier.len(), |(index, _)| index)]
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

pub enum Resolved {
    File {
        path: String,
        /// Its `package.json` has `"type": "module"`.
        is_in_module_package: bool,
    },
    /// A `browser` field maps it to `false`.
    Empty,
}

#[derive(Debug)]
pub enum Unresolved {
    Forbidden,
    NeedsNode,
    NotInstalled,
    NotExported,
    NoFile,
    OutsidePackages,
    UndeclaredLibrary,
    UnknownFileType,
    Invalid(String),
}

impl Unresolved {
    /// `root_package` is that of the importing file.
    pub fn describe(&self, specifier: &str, root_package: Option<&str>) -> String {
        let name = get_package_name(specifier);
        let cause = match (self, root_package) {
            (Self::NeedsNode, Some(package)) => {
                return describe_missing_platform(package, "Node", &format!("{specifier:?}"));
            }
            (Self::Forbidden | Self::NeedsNode, _) => {
                return format!("cannot import {specifier:?}\n{IMPORT_RULE}");
            }
            (Self::NotInstalled, _) => {
                format!("is not installed; run `npm install {name}` in the mod's directory")
            }
            (Self::NotExported, _) => format!("the package {name} does not export outside Node"),
            (Self::NoFile, _) => "matches no file".to_owned(),
            (Self::OutsidePackages, _) => "leads out of node_modules; for a package that is a \
                link, run `npm install --install-links`"
                .to_owned(),
            (Self::UndeclaredLibrary, _) if specifier.contains('/') => {
                format!("is a file of a library; import {name:?}, which is its main file")
            }
            (Self::UndeclaredLibrary, _) => {
                "is not declared; add it to \"dependencies\" in mod.json".to_owned()
            }
            (Self::UnknownFileType, _) => "is not a script, JSON or WebAssembly; to import it as \
                a string, add `with { type: \"text\" }`"
                .to_owned(),
            (Self::Invalid(cause), _) => format!("cannot be resolved: {cause}"),
        };
        format!("cannot import {specifier:?}, which {cause}")
    }
}

pub struct Resolver {
    files: ModFileSystem,
    /// Indexed by whether the importer is in a package, then by whether it calls `require`.
    resolvers: [[ResolverGeneric<ModFileSystem>; 2]; 2],
    pub tsconfig: Arc<TsConfig>,
}

impl Resolver {
    pub fn new(files: &ModFileSystem, options: &CompilerOptions) -> Result<Self, BundleError> {
        let base =
            ResolverGeneric::new_with_file_system(files.clone(), create_options(false, false));
        let mut merged = select_emit_options(options);
        merged.entry("jsx").or_insert("react".into());
        merged.insert("paths".into(), options["paths"].clone());
        let tsconfig_path = to_virtual_path(".merged-tsconfig.json");
        let tsconfig = json!({ "compilerOptions": merged });
        files.add_overlay(tsconfig_path.clone(), tsconfig.to_string());
        let tsconfig = base.resolve_tsconfig(tsconfig_path).map_err(|error| {
            BundleError::new(format!("has an invalid tsconfig.json: {error}"), None)
        })?;
        let resolvers = [false, true].map(|is_package| {
            [false, true]
                .map(|is_require| base.clone_with_options(create_options(is_package, is_require)))
        });
        Ok(Self {
            files: files.clone(),
            resolvers,
            tsconfig,
        })
    }

    pub fn resolve(
        &self,
        importer: &str,
        specifier: &str,
        is_require: bool,
    ) -> Result<Resolved, Unresolved> {
        let (is_package, directory) = (is_package_path(importer), get_parent(importer));
        let escape_error = match is_package || !is_relative(specifier) {
            true => Unresolved::OutsidePackages,
            false => Unresolved::Forbidden,
        };
        if is_relative(specifier) && join_path(directory, specifier).is_none() {
            return Err(escape_error);
        }
        if specifier.starts_with(['/', '\\']) || specifier.starts_with("file:") {
            return Err(Unresolved::Forbidden);
        }
        self.files.take_denied_lookup();
        let resolver = &self.resolvers[usize::from(is_package)][usize::from(is_require)];
        let result = resolver.resolve_with_context(
            to_virtual_path(directory),
            specifier,
            (!is_package).then_some(&*self.tsconfig),
            &mut ResolveContext::default(),
        );
        let resolution = match result {
            Ok(resolution) => resolution,
            Err(ResolveError::Ignored(_)) => return Ok(Resolved::Empty),
            Err(ResolveError::InvalidPackageTarget(..)) => return Err(escape_error),
            Err(_) if self.files.take_denied_lookup() => return Err(escape_error),
            Err(error) => return Err(self.classify_error(error, specifier)),
        };
        let path = strip_root(resolution.path(), VIRTUAL_ROOT);
        let located = path.and_then(|path| self.files.locate(&path));
        let (path, _) = located.ok_or(Unresolved::NoFile)?;
        if is_package && !is_package_path(&path) {
            return Err(escape_error);
        }
        let package_type = resolution.package_json().and_then(|json| json.r#type());
        // A package without a manifest does not inherit the mod's.
        let is_own_manifest =
            (resolution.package_json()).is_some_and(|json| json.directory() == to_virtual_path(""));
        Ok(Resolved::File {
            is_in_module_package: package_type == Some(PackageType::Module)
                && !(is_own_manifest && is_package_path(&path)),
            path,
        })
    }

    fn classify_error(&self, error: ResolveError, specifier: &str) -> Unresolved {
        let name = get_package_name(specifier);
        let is_builtin = NODE_MODULES.split_whitespace().any(|it| it == specifier);
        let is_installed = || {
            let path = join_path(crate::PACKAGES_DIRECTORY, name);
            path.is_some_and(|path| self.files.locate(&path).is_some())
        };
        // Neither can be a package's name.
        let is_alias = specifier.starts_with(['#', '~']) || specifier.starts_with("@/");
        match error {
            ResolveError::Json(error) => {
                let path = strip_root(&error.path, VIRTUAL_ROOT).unwrap_or_default();
                Unresolved::Invalid(format!("{path} is not valid JSON: {}", error.message))
            }
            ResolveError::PackagePathNotExported { .. } => Unresolved::NotExported,
            ResolveError::PackageImportNotDefined(..) => {
                Unresolved::Invalid("it is not in the \"imports\" of package.json".to_owned())
            }
            _ if is_builtin || specifier.starts_with("node:") => Unresolved::NeedsNode,
            _ if name.contains(':') || name.is_empty() => Unresolved::Forbidden,
            ResolveError::NotFound(_)
            | ResolveError::ExtensionAlias(..)
            | ResolveError::MatchedAliasNotFound(..) => {
                match is_relative(specifier) || is_alias || is_installed() {
                    true => Unresolved::NoFile,
                    false => Unresolved::NotInstalled,
                }
            }
            error => Unresolved::Invalid(error.to_string()),
        }
    }
}

/// The rules of esbuild for the browser platform, with the `worker` condition added.
fn create_options(is_package: bool, is_require: bool) -> ResolveOptions {
    let split = |words: &str| Vec::from_iter(words.split(' ').map(str::to_owned));
    let (conditions, main_fields) = match is_require {
        true => ("worker browser module require", "browser main module"),
        false => ("worker browser module import", "browser module main"),
    };
    let extensions = match is_package {
        true => ".jsx .js .tsx .ts .json .mjs .cjs",
        false => ".tsx .ts .jsx .js .json .mts .mjs .cts .cjs",
    };
    let aliases = [".js .ts .tsx", ".jsx .ts .tsx", ".mjs .mts", ".cjs .cts"].map(split);
    ResolveOptions {
        cwd: Some(VIRTUAL_ROOT.into()),
        alias_fields: vec![split("browser")],
        condition_names: split(conditions),
        main_fields: split(main_fields),
        extensions: split(extensions),
        extension_alias: aliases.map(|list| (list[0].clone(), list)).into(),
        // This only turns `paths` on. `resolve_with_context` searches for no tsconfig.
        tsconfig: Some(TsconfigDiscovery::Auto),
        symlinks: false,
        node_path: false,
        yarn_pnp: false,
        ..ResolveOptions::default()
    }
}
