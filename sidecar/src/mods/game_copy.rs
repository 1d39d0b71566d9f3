//! The copy of a game's contract that a mod keeps, so that commands need no `--game`.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, ensure};
use outrigger_proto::Contract;

use super::TYPES_DIRECTORY;

const INDEX: &str = "game.json";
const FOLDER: &str = "game";
const VERSION: u32 = 1;

#[derive(serde::Serialize, serde::Deserialize)]
struct Index {
    version: u32,
    /// The file in [`FOLDER`] that imports the others.
    contract: String,
}

pub fn read(mod_dir: &Path) -> anyhow::Result<Option<Contract>> {
    let folder = mod_dir.join(TYPES_DIRECTORY);
    let text = match fs::read_to_string(folder.join(INDEX)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text,
    };
    let load = || {
        let index: Index = serde_json::from_str(&text?)?;
        ensure!(
            index.version == VERSION,
            "another version of Outrigger made it"
        );
        Ok(Some(Contract::load(
            folder.join(FOLDER).join(index.contract),
        )?))
    };
    load().with_context(|| {
        let remedy = "replace it with `outrigger types --game FILE.proto`";
        format!(
            "the contract in {} is unusable ({remedy})",
            folder.display()
        )
    })
}

pub fn write(mod_dir: &Path, contract: &Contract) -> io::Result<()> {
    let Some(main) = contract.sources().first() else {
        return Ok(());
    };
    let folder = mod_dir.join(TYPES_DIRECTORY);
    for file in contract.sources() {
        let path = folder.join(FOLDER).join(&file.name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, &file.text)?;
    }
    let index = Index {
        version: VERSION,
        contract: main.name.clone(),
    };
    fs::write(folder.join(INDEX), serde_json::to_string(&index)? + "\n")
}
