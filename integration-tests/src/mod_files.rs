//! A mod's files, before they are written.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const PRELUDE: &str = r#"import * as sdk from "@outrigger/sdk";
const { game, gameplay, judgements, leaderboard, library, metron, progression, ratings } = sdk;
const { scrollSpeed, settings, stage, storage, tabs, values } = sdk;
const report = (name, value) => console.log(name, JSON.stringify(value ?? null));
const refusal = (call) => { try { call(); } catch (error) { return error.message; } };
const textTab = (id, order = 0, text = id) =>
  tabs.register({ id, title: id, order, panels: [{ kind: "text", text }] });
"#;

/// A mod to install with [`Home::install`](crate::Home::install).
#[derive(Clone, Debug)]
pub struct Mod {
    pub(crate) folder: String,
    manifest: Value,
    files: BTreeMap<String, Vec<u8>>,
}

impl Mod {
    /// A mod of version 1.2.3 with this `main.ts`, in a folder named `id`.
    pub fn new(id: &str, main: &str) -> Self {
        Self {
            folder: id.to_owned(),
            manifest: json!({ "id": id, "name": id, "version": "1.2.3", "apiVersion": 1 }),
            files: [("main.ts".to_owned(), main.into())].into(),
        }
    }

    /// A mod whose `setup(ctx)` has this body. In scope are the SDK's exports and:
    ///
    /// - `report(name, value)`, which [`Process::report`](crate::Process::report) reads;
    /// - `refusal(call)`, the message that `call` throws;
    /// - `textTab(id, order?, text?)`, which registers a tab.
    pub fn setup(id: &str, body: &str) -> Self {
        Self::new(
            id,
            &format!("{PRELUDE}export default sdk.defineMod({{ setup(ctx) {{\n{body}\n}} }});\n"),
        )
    }

    /// The mod in a folder, such as one of the examples.
    pub fn from_folder(folder: &Path) -> Self {
        let mut files = Self::new(folder.file_name().unwrap().to_str().unwrap(), "");
        for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
                files = files.file(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    /// A mod whose `setup` registers a progression `catalogue`, and then runs `rest`.
    pub fn registering(id: &str, catalogue: &Value, rest: &str) -> Self {
        let files = Self::setup(id, &format!("progression.register(catalogue); {rest}"));
        let import = br#"import catalogue from "./catalogue.json" with { type: "json" };"#;
        let main = [import, &files.files["main.ts"][..]].concat();
        files
            .file("main.ts", main)
            .file("catalogue.json", catalogue.to_string())
    }

    /// Sets a field of the manifest.
    pub fn manifest(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.manifest[field] = value.into();
        self
    }

    /// Adds or replaces a file, which may be `mod.json`.
    pub fn file(mut self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.to_owned(), contents.into());
        self
    }

    /// Writes the mod's files into `folder`.
    pub fn write(&self, folder: &Path) {
        let manifest = (
            "mod.json".to_owned(),
            self.manifest.to_string().into_bytes(),
        );
        for (path, contents) in [(&manifest.0, &manifest.1)].into_iter().chain(&self.files) {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
    }
}
