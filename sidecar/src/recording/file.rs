//! A recording on disk: a line with the format's version and a checksum, then protobuf.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use outrigger_proto::transport::create_private_dir;
use outrigger_proto::{Folders, unix_ms};
use prost::Message;
use xxhash_rust::xxh3::xxh3_64;

use super::model::{About, Recording};
use super::step::StoredStep;

const NAME: &str = "outrigger-recording";
const VERSION: &str = "3";
const SUFFIX: &str = ".recording";
const MAX_FILE_BYTES: u64 = 1 << 30;
/// The oldest recordings are deleted to keep within both.
const KEPT_FILES: usize = 64;
const KEPT_BYTES: u64 = 256 << 20;

impl Recording {
    /// Writes it to `directory`, or else among the recordings in a game's `cache`. Blocks.
    pub(super) fn save(self, cache: &Path, directory: Option<&Path>) -> io::Result<PathBuf> {
        if let Some(directory) = directory {
            // The user owns that directory, so nothing in it is pruned.
            fs::create_dir_all(directory)?;
            return self.write_to(directory);
        }
        let dir = folder(cache)?;
        create_private_dir(&dir)?;
        let path = self.write_to(&dir)?;
        prune(&dir, &path);
        Ok(path)
    }

    fn write_to(self, directory: &Path) -> io::Result<PathBuf> {
        // The time leads, so that names sort by age.
        let prefix = format!("{}-{}-", unix_ms(), self.about.mod_id);
        let mut file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(SUFFIX)
            .rand_bytes(4)
            .tempfile_in(directory)?;
        file.write_all(&self.encode())?;
        Ok(file.keep()?.1)
    }

    /// Returns the recordings in `directory`, in the order of their names.
    pub fn list_in(directory: &Path) -> Vec<PathBuf> {
        oldest_first(directory)
    }

    /// Deletes one mod's recordings. Blocks.
    pub fn remove_all_of(cache: &Path, mod_id: &str) -> io::Result<()> {
        let files = oldest_first(&folder(cache)?);
        let mut files = files.iter().filter(|file| mod_of(file) == Some(mod_id));
        files.try_for_each(fs::remove_file)
    }

    /// Of any game.
    pub fn newest() -> anyhow::Result<PathBuf> {
        let dir = folder(&Folders::of("").cache)?;
        let any_game = Folders::of("any").cache;
        let games = any_game
            .parent()
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        let dirs = games
            .flat_map(|game| folder(&game.path()))
            .chain([dir.clone()]);
        let newest = dirs.filter_map(|dir| oldest_first(&dir).pop());
        let newest = newest.max_by(|a, b| a.file_name().cmp(&b.file_name()));
        newest.with_context(|| {
            format!(
                "there is no recording in {}; each fault leaves one",
                dir.display()
            )
        })
    }

    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
            .map_err(anyhow::Error::from)
            .and_then(|_| Self::decode(&bytes))
            .with_context(|| format!("cannot replay {}", path.display()))
    }

    fn encode(self) -> Vec<u8> {
        let mut body = self.about.encode_length_delimited_to_vec();
        for step in self.steps {
            StoredStep::from(step)
                .encode_length_delimited(&mut body)
                .expect("a vector grows");
        }
        let heading = format!("{NAME} {VERSION} {:016x}\n", xxh3_64(&body));
        [heading.into_bytes(), body].concat()
    }

    fn decode(bytes: &[u8]) -> anyhow::Result<Self> {
        let end = bytes.iter().take(64).position(|&byte| byte == b'\n');
        let (heading, mut body) = bytes.split_at(end.map_or(0, |end| end + 1));
        let heading = String::from_utf8_lossy(heading);
        match heading.split_whitespace().collect::<Vec<_>>()[..] {
            [NAME, "1" | "2" | VERSION, checksum] => ensure!(
                checksum == format!("{:016x}", xxh3_64(body)),
                "it is damaged or cut short; copy it again, as a binary file"
            ),
            [NAME, version, ..] => bail!(
                "it has format version {version}, and this Outrigger reads up to version {VERSION}; update Outrigger"
            ),
            _ => bail!("it is not a recording; a fault's log line names one"),
        }
        let about = About::decode_length_delimited(&mut body)?;
        let (contract, mut steps) = (about.contract()?, Vec::new());
        while !body.is_empty() {
            steps.push(StoredStep::decode_length_delimited(&mut body)?.into_step(&contract)?);
        }
        Ok(Self { about, steps })
    }
}

fn folder(cache: &Path) -> io::Result<PathBuf> {
    std::path::absolute(cache.join("recordings"))
}

/// The id in a name that `save` gave.
fn mod_of(file: &Path) -> Option<&str> {
    let (_time, rest) = file.file_name()?.to_str()?.split_once('-')?;
    Some(rest.rsplit_once('-')?.0)
}

fn oldest_first(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.to_string_lossy().ends_with(SUFFIX));
    files.sort();
    files
}

fn prune(dir: &Path, newest: &Path) {
    let mut files = oldest_first(dir);
    files.retain(|file| file != newest);
    let size = |file: &Path| fs::metadata(file).map_or(0, |metadata| metadata.len());
    let mut bytes = size(newest);
    for (index, file) in files.iter().rev().enumerate() {
        bytes += size(file);
        if index + 1 >= KEPT_FILES || bytes > KEPT_BYTES {
            // Another sidecar may have been first.
            let _ = fs::remove_file(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_recordings_are_kept() {
        let dir = tempfile::tempdir().unwrap();
        let file = |age: usize| dir.path().join(format!("{}.recording", 999 - age));
        (0..100).for_each(|age| fs::write(file(age), "").unwrap());
        prune(dir.path(), &file(0));
        let kept: Vec<_> = (0..100).filter(|&age| file(age).exists()).collect();
        assert_eq!(kept, Vec::from_iter(0..KEPT_FILES));

        let large = File::options().write(true).open(file(2)).unwrap();
        large.set_len(KEPT_BYTES + 1).unwrap();
        prune(dir.path(), &file(0));
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
    }
}
