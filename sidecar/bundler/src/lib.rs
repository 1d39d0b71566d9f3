//! Bundles a mod's source files into one module, with rolldown.
//!
//! [`bundle`] parses untrusted input without a time or memory limit, so the sidecar calls it in a
//! sandboxed child process. No type of rolldown or oxc appears in this crate's API, which keeps
//! their generics out of the sidecar's builds.

mod build;
mod file_system;
mod generated;
mod graph;
mod named_files;
mod plugin;
mod resolve;
mod rewrite;
mod source_map;
mod transpile;
mod tsconfig;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::build::bundle;
pub use self::file_system::{Entry, decode_text};
pub use self::resolve::{IMPORT_RULE, NODE_MODULES, describe_missing_platform};
pub use self::source_map::SourceMap;
pub use self::transpile::transpile;

/// The directory of a mod's npm packages.
pub const PACKAGES_DIRECTORY: &str = "node_modules";
/// The prefix of a library mod's specifier.
pub const LIBRARY_SCHEME: &str = "mod:";
/// The specifier of the runtime module that instantiates WebAssembly. Only generated code imports it.
pub const WASM_MODULE: &str = "@outrigger/wasm";
const SDK_MODULE: &str = "@outrigger/sdk";
/// The maximum number of files that a mod imports.
const MAX_FILES: usize = 4096;
/// Their maximum total size.
const MAX_BYTES: u64 = 64 << 20;

/// What to bundle. Every path in this crate is relative to the mod's directory, with `/` separators.
#[derive(Clone, Debug, Hash, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// The entry file.
    pub entry: String,
    /// The manifest, which every mod uses.
    pub manifest: String,
    /// The files that a string or a computed `import()` may refer to.
    pub own_files: Vec<String>,
    /// The ids of the mods that it may import.
    pub dependencies: BTreeSet<String>,
}

/// What a build found out about a mod, whether or not it succeeded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metadata {
    /// The manifest, and the files that the mod imports.
    pub used_files: BTreeMap<String, UsedFile>,
    /// The other files that its strings name. They may be large, so the bundler does not read them.
    pub named_files: Vec<String>,
    /// Whether it imports `save`, or imports the whole SDK and has the word `save` in its code.
    pub imports_save: bool,
    /// The ids of the library mods that it imports.
    pub libraries: BTreeSet<String>,
    /// The effects of `tsconfig.json` and `package.json` on its own code, one per string.
    pub settings: BTreeSet<String>,
    /// The merged `compilerOptions` of its `tsconfig.json`. `paths` is relative to the mod's directory.
    pub compiler_options: serde_json::Map<String, serde_json::Value>,
}

/// A file whose content is part of the mod's behaviour.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsedFile {
    /// The XXH3 hash of its bytes.
    pub hash: u128,
    /// For a file in a package: the package that the mod itself imports, which led to the file.
    pub root_package: Option<String>,
}

/// One ES module, which imports only the SDK and library mods.
#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    /// JavaScript without comments, so without a `sourceMappingURL`.
    pub code: String,
    /// The JSON for [`SourceMap::parse`], without `sourcesContent`.
    pub source_map: String,
    /// Whether `code` has standard decorators, which oxc does not lower and V8 does not run.
    pub has_decorators: bool,
}

/// Why a mod cannot be bundled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct BundleError {
    /// Follows the mod's name, as in "cannot import …".
    pub message: String,
    /// Where the error is, if it is in one file.
    pub location: Option<Location>,
}

/// A position in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The file's path.
    pub file: String,
    /// Starts at 1.
    pub line: u32,
    /// Starts at 1, and counts UTF-16 code units as V8 does.
    pub column: u32,
}

impl BundleError {
    fn new(message: impl Into<String>, location: Option<Location>) -> Self {
        let message = message.into();
        Self { message, location }
    }

    fn from_syntax_error(cause: impl fmt::Display, location: Option<Location>) -> Self {
        Self::new(format!("has a SyntaxError: {cause}"), location)
    }
}

impl Location {
    fn new(file: &str, line: usize, column: usize) -> Self {
        Self {
            file: file.to_owned(),
            line: line.max(1) as u32,
            column: column.max(1) as u32,
        }
    }

    fn from_offset(file: &str, text: &str, offset: usize) -> Self {
        let prefix = &text[..text.floor_char_boundary(offset)];
        let last_line = prefix.rsplit('\n').next().unwrap_or_default();
        let column = last_line.encode_utf16().count() + 1;
        Self::new(file, prefix.matches('\n').count() + 1, column)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Whether `path` is in the mod's `node_modules`.
pub fn is_package_path(path: &str) -> bool {
    path.split('/').next() == Some(PACKAGES_DIRECTORY)
}
