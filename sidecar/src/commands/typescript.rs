//! A mod's types: the files that an editor reads, and the same check from the command line.

use std::path::Path;
use std::{fs, io};

use outrigger_bundler::LIBRARY_SCHEME;
use outrigger_proto::Contract;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::mods::{MANIFEST_SCHEMA, ModSource, TYPES_DIRECTORY};
use crate::os;
use crate::worker::{
    Engine, SDK_FILES, file_url, folder_url, with_short_paths, without_engine_advice,
};

const GLOBALS: &str = include_str!("../../../sdk-ts/editor/globals.d.ts");
const TSCONFIG: &str = include_str!("../../../sdk-ts/editor/tsconfig.json");
/// These describe the runtime, so a mod's `tsconfig.json` does not change them for `check`.
const FIXED_OPTIONS: [&str; 4] = ["lib", "module", "moduleResolution", "paths"];
/// TypeScript falls back on `typeRoots` where a mod's own `paths` replace the generated ones. The
/// empty `node` keeps Node's globals out when a package's types refer to them.
const TYPE_ROOT_FILES: [(&str, &str); 4] = [
    (
        "types/@outrigger/sdk/index.d.ts",
        "export * from \"../../../src/mod.ts\";\n",
    ),
    (
        "types/@outrigger/sdk/testing.d.ts",
        "export * from \"../../../src/testing.ts\";\n",
    ),
    (
        "types/@outrigger/game/index.d.ts",
        "export * from \"../../../game\";\n",
    ),
    (
        "types/node/index.d.ts",
        "// A mod has none of Node's globals.\n",
    ),
];

/// Deno has no `typeRoots`, and loads `@types/node` for any package that refers to it. These
/// declarations come first, so `check` still rejects the use of a global that only Node has.
const NODE_GLOBAL_MASKS: &str = "declare const process: unknown, Buffer: unknown, require: unknown, \
    __dirname: unknown, __filename: unknown, setImmediate: unknown, fetch: unknown, navigator: unknown;";

/// Writes the SDK, the game's types, the globals, the compiler options and the manifest's schema.
pub fn write_editor_files(
    directory: &Path,
    contract: &Contract,
    source: Option<&ModSource>,
) -> io::Result<()> {
    let tsconfig = serde_json::to_string_pretty(&create_tsconfig(source)?)?;
    let (game, schema) = (contract.typescript(), create_manifest_schema(contract)?);
    let sdk = SDK_FILES
        .iter()
        .filter(|(name, _)| name.starts_with("src/"));
    let generated = [
        ("globals.d.ts", GLOBALS),
        ("tsconfig.json", &tsconfig),
        ("mod.schema.json", &schema),
        ("game.d.ts", &game),
    ];
    for (name, text) in sdk.chain(&generated).chain(&TYPE_ROOT_FILES) {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn create_tsconfig(source: Option<&ModSource>) -> serde_json::Result<Value> {
    let mut config: Value = serde_json::from_str(TSCONFIG)?;
    let Some(source) = source else {
        return Ok(config);
    };
    let options = &mut config["compilerOptions"];
    // Every dependency, since a mod may import only types from one.
    for library in source.with_dependencies().into_iter().skip(1) {
        let Some(main) = &library.main else { continue };
        let specifier = format!("{LIBRARY_SCHEME}{}", library.manifest.id);
        options["paths"][specifier] = json!([main.to_string_lossy()]);
    }
    // JavaScript is checked against the SDK's types, but needs no annotations.
    let extension = source
        .main
        .as_deref()
        .and_then(Path::extension)
        .unwrap_or_default()
        .to_string_lossy();
    if extension.to_lowercase().contains("js") {
        options["checkJs"] = true.into();
        options["noImplicitAny"] = false.into();
    }
    Ok(config)
}

fn create_manifest_schema(contract: &Contract) -> serde_json::Result<String> {
    let mut schema: Value = serde_json::from_str(MANIFEST_SCHEMA)?;
    schema["properties"]["permissions"]["items"]["enum"] = contract.permissions().collect();
    serde_json::to_string_pretty(&schema)
}

/// Returns Deno's report of the type errors in the mod and its tests, if there are any.
pub async fn check_types(deno: &Engine, source: &ModSource) -> anyhow::Result<Option<String>> {
    if !source.has_code() && source.tests()?.is_empty() {
        return Ok(None);
    }
    let temporary = tempfile::tempdir()?;
    let config_path = temporary.path().join("deno.json");
    write_editor_files(temporary.path(), deno.contract(), None)?;
    fs::write(&config_path, create_deno_config(source)?.to_string())?;
    if source.dir.join("node_modules/@types/node").exists() {
        fs::write(
            temporary.path().join("globals.d.ts"),
            [GLOBALS, NODE_GLOBAL_MASKS].concat(),
        )?;
    }
    let mut command = deno.subcommand("check", &temporary.path().join("cache"));
    command
        .current_dir(&source.dir)
        .arg("--config")
        .arg(&config_path);
    let tests = source
        .tests()?
        .into_iter()
        .map(|test| source.dir.join(test));
    // Deno treats a path as a glob pattern, but not a URL.
    command.args(tests.chain(source.main.clone()).map(|file| file_url(&file)));
    let output = command.kill_on_drop(true).output().await?;
    if output.status.success() {
        return Ok(None);
    }
    let report = without_engine_advice(&String::from_utf8_lossy(&output.stderr));
    let report = with_short_paths(&report, source).replace(
        &*percent_decode_str(&folder_url(temporary.path())).decode_utf8_lossy(),
        &format!("{TYPES_DIRECTORY}/"),
    );
    let report = report
        .trim_end()
        .trim_end_matches("error: Type checking failed.");
    Ok(Some(match report.trim() {
        "" => format!("Deno {}", os::describe_exit(output.status)),
        report if report.contains("\"node_modules/") && report.contains(".js\"") => format!(
            "{report}\nFor a package with no types, run `npm install --save-dev @types/NAME`."
        ),
        report => report.to_owned(),
    }))
}

/// Whether `report` says that a module was not found or could not be parsed.
pub fn has_module_error(report: &str) -> bool {
    ["TS2307", "TS2882", "SyntaxError", "\nerror: "]
        .iter()
        .any(|pattern| report.contains(pattern))
}

/// The editor's options, overridden by the mod's as the bundler has read them.
fn create_deno_config(source: &ModSource) -> serde_json::Result<Value> {
    let mut options = create_tsconfig(Some(source))?["compilerOptions"].take();
    let generated_paths = options["paths"].take();
    let imports = generated_paths
        .as_object()
        .into_iter()
        .flatten()
        .map(|(specifier, targets)| {
            let target = Path::new(targets[0].as_str().unwrap_or_default());
            let url = target.is_absolute().then(|| file_url(target).into());
            (specifier.clone(), url.unwrap_or_else(|| targets[0].clone()))
        });
    let own_options = source
        .bundle
        .iter()
        .flat_map(|it| &it.metadata.compiler_options);
    let mut paths = Map::new();
    for (name, value) in own_options {
        if !FIXED_OPTIONS.contains(&name.as_str()) {
            options[name] = value.clone();
        }
        for (pattern, targets) in value
            .as_object()
            .filter(|_| name == "paths")
            .into_iter()
            .flatten()
        {
            let targets = targets
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let urls =
                targets.map(|target| folder_url(&source.dir) + target.trim_start_matches("./"));
            paths.insert(pattern.clone(), urls.collect());
        }
    }
    options["paths"] = paths.into();
    options["types"] = json!(["./globals.d.ts", "./game.d.ts"]);
    Ok(json!({
        "imports": Map::from_iter(imports),
        // Deno reads the packages that are installed, and downloads none.
        "nodeModulesDir": "manual",
        "unstable": ["sloppy-imports"],
        "compilerOptions": options,
    }))
}
