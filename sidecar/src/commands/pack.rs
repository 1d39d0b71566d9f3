//! `outrigger pack` and `outrigger keygen`.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use outrigger_proto::{Contract, terminal};
use serde_json::json;

use super::game::GameContract;
use super::report::{count, say, with_source};
use super::target;
use crate::mods::archive::{self, Archive};
use crate::mods::signature::PrivateKey;
use crate::mods::{self, ModSource};
use crate::test_runner::dry_run;
use crate::worker::Engine;

const EXAMPLES: &str = "\
Examples:
  outrigger pack
  outrigger pack my-mod --output dist/my-mod.zip
  outrigger pack --key ~/publisher.key --output archives/

Hidden files, files such as Thumbs.db, private keys, tests and zip files are left out, and so is
a tsconfig.json that only the editor needs.
Of node_modules it takes the files that the mod imports, and their licences.";

/// Makes a zip archive of a mod for `outrigger install`. The same files give the same bytes.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Pack {
    /// The mod's directory.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The archive, or a directory for it [default: ID-VERSION.zip]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Sign it with this key, from `outrigger keygen`.
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    game: GameContract,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

/// Creates a publisher's key for `pack --key`, in a file that only its owner can read.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  outrigger keygen ~/publisher.key")]
pub struct Keygen {
    /// It must not exist yet.
    file: PathBuf,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Keygen {
    pub fn run(self) -> anyhow::Result<()> {
        let path = self.file.display();
        let key =
            PrivateKey::create(&self.file).with_context(|| format!("cannot create {path}"))?;
        let public_key = key.get_public_key();
        say(match self.json {
            true => {
                terminal::json(&json!({ "file": path.to_string(), "publisherKey": public_key }))
            }
            false => format!(
                "Wrote {path}. The public key is {public_key}.\nKeep the file secret, and back it up: players accept an update only if this key signs it."
            ),
        });
        Ok(())
    }
}

impl Pack {
    pub async fn run(self) -> anyhow::Result<()> {
        let read_key = |path: &PathBuf| {
            PrivateKey::read(path)
                .with_context(|| format!("cannot read the key {}", path.display()))
        };
        let key = self.key.as_ref().map(read_key).transpose()?;
        let contract = self.game.of(&[&self.dir])?;
        let source = target::mod_in(&self.dir, &contract).await?;
        let mut packed = tempfile::tempfile()?;
        let file_count = archive::pack(&source, key.as_ref(), &packed)?;
        self.try_out(&packed, &source, &contract)
            .await
            .context("the packed mod would not start")?;
        let name = format!("{}-{}.zip", source.manifest.id, source.manifest.version);
        let is_directory = |path: &Path| {
            path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
        };
        let output = match self.output {
            Some(directory) if is_directory(&directory) => directory.join(name),
            chosen => chosen.unwrap_or_else(|| name.into()),
        };
        packed.rewind()?;
        write_atomically(&output, &packed)
            .with_context(|| format!("cannot write {}", output.display()))?;
        let (size, public_key) = (packed.metadata()?.len(), key.map(|it| it.get_public_key()));
        say(match self.json {
            true => terminal::json(&json!({
                "id": source.manifest.id,
                "version": source.manifest.version.to_string(),
                "file": output.to_string_lossy(),
                "fileCount": file_count,
                "sizeBytes": size,
                "publisherKey": public_key.unwrap_or_default(),
            })),
            false => format!(
                "Packed {} into {} ({size} bytes).\n{}",
                count(file_count, "file"),
                output.display(),
                public_key.map_or_default(|key| format!("Signed with the key {key}."))
            ),
        });
        Ok(())
    }

    /// The mod may need a file that was left out.
    async fn try_out(
        &self,
        packed: &File,
        source: &ModSource,
        contract: &Contract,
    ) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir()?;
        Archive::new(packed)?.unpack(scratch.path())?;
        let mut found = mods::read(scratch.path().to_owned());
        let unpacked =
            Arc::unwrap_or_clone(found.source?).depending_on(source.dependencies.clone());
        found.source = Ok(Arc::new(
            unpacked.into_bundled().await.with_content_for(contract),
        ));
        let unpacked = found.in_game(contract).source?;
        let outcome = dry_run(&Engine::find(contract)?, &unpacked).await;
        outcome
            .map(drop)
            .map_err(|fault| anyhow!(with_source(&fault.message, &self.dir, &fault.location)))
    }
}

/// An earlier file stays whole until the new one is. The new one has the default permissions.
pub fn write_atomically(output: &Path, mut content: impl Read) -> io::Result<()> {
    let output = std::path::absolute(output)?;
    let directory = output.parent().unwrap_or(&output);
    std::fs::create_dir_all(directory)?;
    let mut temporary =
        tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    io::copy(&mut content, temporary.as_file_mut())?;
    temporary.persist(&output)?;
    Ok(())
}
