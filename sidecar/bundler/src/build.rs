//! Runs rolldown.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rolldown::plugin::Plugin;
use rolldown::{
    AttachDebugInfo, Bundler, BundlerOptions, BundlerTransformOptions, CodeSplittingMode,
    CommentsOptions, ExperimentalOptions, InlineConstOption, OptimizationOption, OutputFormat,
    Platform, RawMinifyOptions, SourceMapType, TreeshakeOptions, TsConfig,
};

use crate::file_system::{LookupListener, ModFileSystem, VIRTUAL_ROOT};
use crate::graph::{Graph, MODULE_SUFFIX};
use crate::plugin::GraphPlugin;
use crate::resolve::Resolver;
use crate::tsconfig::{read_compiler_options, select_emit_options};
use crate::{BundleError, Location, Metadata, Output, Request};

/// Bundles the mod in `directory`, whose path is canonical. `on_lookup` is called for each path
/// that the result depends on, before its content is parsed. Blocks, on a runtime of its own.
pub fn bundle(
    directory: &Path,
    request: Request,
    on_lookup: LookupListener,
) -> (Metadata, Result<Output, BundleError>) {
    let mut metadata = Metadata::default();
    let files = ModFileSystem::mount(directory, on_lookup);
    let result = build_until_valid(Arc::new(request), &files, &mut metadata);
    (metadata, result)
}

/// A file that only a computed `import()` can reach fails when it is imported, and not before. So
/// the build is repeated without each such file that has an error.
fn build_until_valid(
    request: Arc<Request>,
    files: &ModFileSystem,
    metadata: &mut Metadata,
) -> Result<Output, BundleError> {
    let compiler_options = read_compiler_options(files)?;
    let resolver = Arc::new(Resolver::new(files, &compiler_options)?);
    let mut excluded_files = BTreeMap::new();
    loop {
        let mut graph = Graph::new(request.clone(), files.clone(), resolver.clone());
        graph.excluded_files = excluded_files.clone();
        let graph = Arc::new(Mutex::new(graph));
        let output = run_rolldown(&request.entry, &resolver, &graph);
        let mut graph = graph.lock();
        if let Err(error) = graph.use_file(&request.manifest, None) {
            graph.errors.push((request.entry.clone(), error));
        }
        graph.metadata.named_files = graph.list_named_files();
        *metadata = std::mem::take(&mut graph.metadata);
        let emit_options = select_emit_options(&compiler_options).into_iter();
        (metadata.settings).extend(emit_options.map(|(name, value)| format!("{name} is {value}")));
        metadata.compiler_options = compiler_options.clone();

        let mut errors = std::mem::take(&mut graph.errors);
        errors.sort_by_key(|(path, error)| {
            (
                path.clone(),
                error.location.as_ref().map(|it| (it.line, it.column)),
            )
        });
        let excluded_count = excluded_files.len();
        for (path, error) in &errors {
            let dependents = graph.find_dependents(path);
            if path.is_empty() || dependents.contains(&*request.entry) {
                return Err(error.clone());
            }
            excluded_files.extend(
                dependents
                    .into_iter()
                    .map(|path| (path.to_owned(), error.clone())),
            );
        }
        if excluded_files.len() == excluded_count {
            let no_output = || BundleError::new("produced no bundle", None);
            let first_error = errors.into_iter().next();
            return first_error
                .map_or_else(|| output.ok_or_else(no_output), |(_, error)| Err(error));
        }
    }
}

/// Errors are added to `graph`.
fn run_rolldown(entry: &str, resolver: &Resolver, graph: &Arc<Mutex<Graph>>) -> Option<Output> {
    let (transform, _) = rolldown::merge_tsconfig(Default::default(), &resolver.tsconfig, false);
    let has_legacy_decorators =
        resolver.tsconfig.compiler_options.experimental_decorators == Some(true);
    let plugins = vec![GraphPlugin::new_shared(GraphPlugin(graph.clone()))];
    let runtime = tokio::runtime::Builder::new_current_thread().build().ok()?;
    let result = runtime.block_on(async {
        Bundler::with_plugins(create_options(entry, transform), plugins)?
            .generate()
            .await
    });
    let mut graph = graph.lock();
    let diagnostics = match result {
        Ok(generated) => {
            let Some(rolldown_common::Output::Chunk(chunk)) = generated.assets.first() else {
                return None;
            };
            let mut words = chunk.code.split(|it: char| !it.is_alphanumeric());
            graph.metadata.imports_save |= graph.imports_whole_sdk && words.any(|it| it == "save");
            let mut source_map = chunk.map.clone().unwrap_or_default();
            source_map.set_sources(Vec::from_iter(source_map.get_sources().map(to_source_path)));
            return Some(Output {
                code: chunk.code.clone(),
                source_map: source_map.to_json_string(),
                has_decorators: graph.has_decorators && !has_legacy_decorators,
            });
        }
        Err(diagnostics) => diagnostics.into_vec(),
    };
    for diagnostic in diagnostics {
        let options = rolldown_error::DiagnosticOptions {
            cwd: VIRTUAL_ROOT.into(),
        };
        let location = diagnostic
            .to_diagnostic_with(&options)
            .get_primary_location();
        let location = location
            .map(|(id, line, column, _)| Location::new(&to_source_path(&id), line, column + 1));
        let path = location
            .as_ref()
            .map(|it| it.file.clone())
            .unwrap_or_default();
        let cause = diagnostic
            .to_message_with(&options)
            .replace(MODULE_SUFFIX, "")
            .replace("\\0", "");
        let cause = cause.trim_end_matches('.');
        let error = match diagnostic.kind() {
            rolldown_error::EventKind::ParseError => {
                BundleError::from_syntax_error(cause, location)
            }
            _ => BundleError::new(format!("cannot be bundled: {cause}"), location),
        };
        graph.errors.push((path, error));
    }
    None
}

/// Converts an id that rolldown has made relative.
fn to_source_path(id: &str) -> String {
    let path = id.trim_end_matches(MODULE_SUFFIX);
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Nothing is optimized away or renamed, so that a debugger finds every statement and variable.
fn create_options(entry: &str, transform: BundlerTransformOptions) -> BundlerOptions {
    let constants = [
        ("process.env.NODE_ENV", "\"production\""),
        ("global", "globalThis"),
        ("self", "globalThis"),
    ];
    BundlerOptions {
        input: Some(vec![format!("./{entry}").into()]),
        cwd: Some(VIRTUAL_ROOT.into()),
        dir: Some(".".to_owned()),
        entry_filenames: Some("bundle.js".to_owned().into()),
        platform: Some(Platform::Browser),
        format: Some(OutputFormat::Esm),
        code_splitting: Some(CodeSplittingMode::Bool(false)),
        define: Some(
            constants
                .iter()
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
        ),
        tsconfig: Some(TsConfig::Auto(false)),
        transform: Some(transform),
        treeshake: TreeshakeOptions::Boolean(false),
        minify: Some(RawMinifyOptions::Bool(false)),
        optimization: Some(OptimizationOption {
            inline_const: Some(InlineConstOption::Bool(false)),
            ..Default::default()
        }),
        keep_names: Some(true),
        sourcemap: Some(SourceMapType::Hidden),
        sourcemap_exclude_sources: Some(true),
        comments: Some(CommentsOptions {
            legal: false,
            annotation: false,
            jsdoc: false,
        }),
        experimental: Some(ExperimentalOptions {
            attach_debug_info: Some(AttachDebugInfo::None),
            ..Default::default()
        }),
        ..Default::default()
    }
}
