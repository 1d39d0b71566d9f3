//! A backup is one journal with the records of both, each after a byte that says whose it is.

use std::path::{Path, PathBuf};

use outrigger_host::journal::{Access, Journal, Kind};
use outrigger_proto::v1::BackupReport;

use crate::catalogue::lasting_records;
use crate::error::{At, Error, Result};
use crate::folder::{Folder, Journals};
use crate::kinds;
use crate::library::SledLibrary;
use crate::new_file::NewFile;

const ORIGINAL: u8 = b'o';
const VALUES: u8 = b'v';

impl SledLibrary {
    /// Writes everything to a new file, while the library stays in use. The file
    /// appears only once it is whole and durable.
    pub fn backup(&self, file: &Path) -> Result<BackupReport> {
        let file = &std::path::absolute(file).at(file)?;
        let (Some(folder), Err(_)) = (file.parent(), file.symlink_metadata()) else {
            return Err(Error::Exists(file.clone()));
        };
        let draft = NewFile::create(folder).at(folder)?;
        let report = self.with_originals(|files| {
            // The version says how the files were read when their ratings were worked out.
            let kind = Kind {
                version: files.version(),
                ..kinds::BACKUP
            };
            let backup = Journal::create_in(draft.file.try_clone().at(file)?, file, kind)?;
            let append = |tag: u8, record: &[u8]| backup.append(&[&[tag], record].concat());
            // Values first, so that none of them speaks of a chart that the backup lacks.
            let values = self.with_store(|store| store.snapshot(|it| append(VALUES, it)))??;
            let mut originals = 0;
            for record in lasting_records(files) {
                let (record, is_file) = record?;
                append(ORIGINAL, &record.payload)?;
                originals += u32::from(is_file);
            }
            backup.seal()?;
            Ok(BackupReport {
                originals,
                values: values as u32,
                bytes: backup.end(),
            })
        })?;
        draft.finish(file).at(file)?;
        Ok(report)
    }

    /// Makes `dir` the library that a backup holds. No program may have it open.
    ///
    /// A library that is there already is refused, unless `replace` is set. It is
    /// then moved, once the backup has proved whole, to the folder that is returned.
    pub fn restore(dir: &Path, backup: &Path, replace: bool) -> Result<Option<PathBuf>> {
        backup.metadata().at(backup)?;
        let source = Journal::open(backup, kinds::BACKUP, Access::ReadOnly)?;
        let folder = Folder::lock(dir)?;
        if !replace && folder.has_library() && !folder.journals().is_ok_and(is_empty) {
            return Err(Error::Occupied(dir.to_owned()));
        }
        let aside = folder.replace_journals("replaced", source.version(), |journals| {
            Ok(source
                .records()
                .try_for_each(|record| match record?.payload.split_first() {
                    Some((&ORIGINAL, record)) => journals.originals.append(record),
                    Some((&VALUES, record)) => journals.store.append(record),
                    _ => Err(kinds::BACKUP.damaged(backup, "it has a record of no known kind")),
                })?)
        })?;
        // Indexing now spares the game a slow start.
        let library = Self::unchecked(folder);
        library.upgrade()?;
        library.with_disk(|_| Ok(()))?;
        Ok(aside)
    }
}

fn is_empty(journals: Journals) -> bool {
    journals.originals.end() == Journal::START && journals.store.end() == Journal::START
}
