//! The source of the modules that the bundler generates.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::IgnoredAny;
use serde_json::Value;
use wasmparser::Payload;

use crate::{BundleError, IMPORT_RULE, Location, WASM_MODULE};

/// A JSON object with more keys is a table, and gets only a default export.
const MAX_JSON_EXPORTS: usize = 1024;

/// Returns `text` as a JavaScript string literal.
pub fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

/// The value of `import.meta.url` in the file at `path`. It is the same on every machine.
pub fn get_module_url(path: &str) -> String {
    format!("file:///mod/{path}")
}

/// `JSON.parse` needs far less time and memory than an object literal, here and in the engine.
pub fn generate_json_module(path: &str, text: &str) -> Result<String, BundleError> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| {
        let location = Location::new(path, error.line(), error.column());
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        BundleError::from_syntax_error(format!("{cause} in JSON"), Some(location))
    })?;
    let mut code = format!(
        "const json = JSON.parse({});\nexport default json;\n",
        quote(text)
    );
    let object = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(text).unwrap_or_default();
    if object.len() <= MAX_JSON_EXPORTS {
        let keys = object.keys().filter(|key| *key != "default");
        code += &export_properties("json", keys.map(String::as_str));
    }
    Ok(code)
}

/// Instantiates a WebAssembly module, whose imports are resolved like those of a script.
pub fn generate_wasm_module(path: &str, bytes: &[u8]) -> Result<String, BundleError> {
    let (specifiers, exports) = list_wasm_names(bytes).map_err(|error| {
        BundleError::new(
            format!("cannot import {path}, which is not WebAssembly: {error}"),
            None,
        )
    })?;
    let mut code = format!("import {{ instantiate }} from {};\n", quote(WASM_MODULE));
    let mut imports = String::new();
    for (index, specifier) in specifiers.into_iter().map(quote).enumerate() {
        code += &format!("import * as import{index} from {specifier};\n");
        imports += &format!("[{specifier}]: import{index}, ");
    }
    let (path, base64) = (quote(path), BASE64_STANDARD.encode(bytes));
    code += &format!("const wasm = instantiate({path}, \"{base64}\", {{ {imports}}});\n");
    Ok(code + &export_properties("wasm", exports.into_iter()))
}

fn list_wasm_names(bytes: &[u8]) -> wasmparser::Result<(BTreeSet<&str>, BTreeSet<&str>)> {
    let (mut specifiers, mut exports) = (BTreeSet::new(), BTreeSet::new());
    for payload in wasmparser::Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    specifiers.insert(import?.module);
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    exports.insert(export?.name);
                }
            }
            _ => {}
        }
    }
    Ok((specifiers, exports))
}

fn export_properties<'a>(object: &str, keys: impl Iterator<Item = &'a str>) -> String {
    let export = |(index, key)| {
        format!(
            "const {object}{index} = {object}[{key}];\nexport {{ {object}{index} as {key} }};\n"
        )
    };
    keys.map(quote).enumerate().map(export).collect()
}

/// Throws when it is evaluated, so that a `require` in a `try` or a dead branch costs nothing.
pub fn generate_failing_module(message: &str) -> String {
    let error = format!(
        "Object.assign(new Error({}), {{ code: \"MODULE_NOT_FOUND\" }})",
        quote(message)
    );
    format!("module.exports = {{}};\nthrow {error};\n")
}

/// Exports the function that replaces a computed `import()` in `importer`. `targets` has each path
/// that it may load, with the specifier to bundle for it.
pub fn generate_import_function(importer: &str, targets: &[(&String, String)]) -> String {
    let loaders = targets.iter().map(|(path, specifier)| {
        format!(
            "[{}, () => import({})],\n",
            quote(&get_module_url(path)),
            quote(specifier)
        )
    });
    let (loaders, base) = (
        loaders.collect::<String>(),
        quote(&get_module_url(importer)),
    );
    let rule = quote(&format!(
        "\n{IMPORT_RULE} An import() of a computed specifier can load only the mod's own files."
    ));
    format!(
        r#"const loaders = new Map([{loaders}]);
module.exports = async (specifier) => {{
  const url = /^(\.\.?\/|file:)/.test(specifier) ? decodeURI(new URL(specifier, {base}).href) : "";
  const load = loaders.get(url) ?? loaders.get(url + ".ts") ?? loaders.get(url + ".js");
  if (!load) throw new TypeError(`cannot import "${{String(specifier).slice(0, 200)}}"` + {rule});
  return load();
}};
"#
    )
}
