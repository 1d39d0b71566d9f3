//! The index's rows, in sled.
//!
//! sled keeps what it is told to replace or remove for as long as it likes. To be rid of that,
//! the rows are copied to a new database, in a folder with the next number.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use outrigger_proto::os::CloseOnFork;
use parking_lot::{RwLock, RwLockReadGuard};
use prost::Message;

use crate::error::{At, Error, Result};
use crate::folder::{make_all_private, remove_folder};

const CACHE_BYTES: u64 = 32 << 20;
/// How often to try for sled's own lock, which its threads hold a moment after a close.
const LOCK_TRIES: u32 = 500;
/// sled 0.34 deadlocks when seven of its 512 KiB segments wait to be written and it then
/// shrinks its file. One small row can make it rewrite a page, so a flush follows this many.
pub const ROWS_BETWEEN_FLUSHES: usize = 1024;
const BYTES_BETWEEN_FLUSHES: usize = 256 << 10;
const SLACK_BYTES: u64 = 5 << 20;
const FRESH_BYTES: &[u8] = b"s";

/// New rows by key, with `None` for one to remove.
pub type Changes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

pub struct Table {
    index: PathBuf,
    open: RwLock<(u64, Database)>,
}

struct Database {
    /// Keeps a forked child from holding sled's lock. It must be dropped before `db`.
    _lock: Option<CloseOnFork<()>>,
    db: sled::Db,
}

impl std::ops::Deref for Database {
    type Target = sled::Db;

    fn deref(&self) -> &sled::Db {
        &self.db
    }
}

impl Table {
    /// Opens the database in an index's folder, or makes one there.
    pub fn open(index: &Path) -> Result<Self> {
        let mut numbers = numbers_in(index)?.into_iter();
        let number = numbers.next().unwrap_or(1);
        // A copy that was cut short.
        numbers.try_for_each(|later| remove_folder(&folder(index, later)))?;
        Ok(Self {
            index: index.to_owned(),
            open: RwLock::new((number, open_sled(&folder(index, number))?)),
        })
    }

    /// Copies a closed database to another index's folder.
    pub fn copy_files(index: &Path, into: &Path) -> Result<()> {
        let Some(&number) = numbers_in(index)?.first() else {
            return Ok(());
        };
        for entry in walkdir::WalkDir::new(folder(index, number)) {
            let entry = entry.map_err(std::io::Error::from).at(index)?;
            let copy = into.join(entry.path().strip_prefix(index).expect("it is in there"));
            // Not `fs::copy`, which would make the copy read-only too.
            let copied = match entry.file_type().is_dir() {
                true => fs::create_dir(&copy),
                false => fs::read(entry.path()).and_then(|bytes| fs::write(&copy, bytes)),
            };
            copied.at(&copy)?;
        }
        Ok(())
    }

    fn db(&self) -> RwLockReadGuard<'_, (u64, Database)> {
        self.open.read()
    }

    pub fn is_empty(&self) -> bool {
        self.db().1.is_empty()
    }

    pub fn get<Row: Message + Default>(&self, key: &[u8]) -> Result<Option<Row>> {
        let row = self.db().1.get(key)?;
        Ok(row.map(|row| Row::decode(&row[..])).transpose()?)
    }

    pub fn range<Row: Message + Default>(&self, keys: Range<Vec<u8>>) -> Result<Vec<Row>> {
        let open = self.db();
        let rows = open.1.range(keys).values();
        rows.map(|row| Ok(Row::decode(&row?[..])?)).collect()
    }

    /// Applies all of the changes or none. One thread writes at a time.
    pub fn write(&self, changes: Changes) -> Result<()> {
        write(&self.db().1, changes)
    }

    /// Whether it is well past both its size when it was copied and `affordable_bytes`.
    pub fn has_grown(&self, affordable_bytes: u64) -> Result<bool> {
        let fresh: u64 = self.get(FRESH_BYTES)?.unwrap_or_default();
        Ok(self.db().1.size_on_disk()? > affordable_bytes.max(fresh + fresh / 2) + SLACK_BYTES)
    }

    /// Leaves nothing on the disk but the present rows. Reads go on meanwhile; writes must not.
    pub fn renew(&self) -> Result<()> {
        let (number, former) = {
            let open = self.db();
            (open.0, open.1.db.clone())
        };
        let path = folder(&self.index, number + 1);
        let copy = open_sled(&path).and_then(|copy| fill(&copy, former).map(|()| copy));
        let copy = copy.inspect_err(|_| drop(remove_folder(&path)))?;
        let mut open = self.open.write();
        let former = std::mem::replace(&mut *open, (number + 1, copy));
        drop((open, former));
        remove_folder(&folder(&self.index, number))
    }
}

fn fill(copy: &sled::Db, from: sled::Db) -> Result<()> {
    let (mut changes, mut bytes) = (Changes::new(), 0);
    for row in from.iter() {
        let (key, row) = row?;
        bytes += row.len();
        changes.insert(key.to_vec(), Some(row.to_vec()));
        if changes.len() >= ROWS_BETWEEN_FLUSHES || bytes >= BYTES_BETWEEN_FLUSHES {
            write(copy, std::mem::take(&mut changes))?;
            bytes = 0;
        }
    }
    write(copy, changes)?;
    let size = copy.size_on_disk()?.encode_to_vec();
    write(copy, [(FRESH_BYTES.to_vec(), Some(size))].into())
}

fn write(db: &sled::Db, changes: Changes) -> Result<()> {
    let mut batch = sled::Batch::default();
    for (key, row) in changes {
        match row {
            Some(row) => batch.insert(key, row),
            None => batch.remove(key),
        }
    }
    db.apply_batch(batch)?;
    // It also spares the start after a crash from reading these files again.
    db.flush()?;
    Ok(())
}

fn folder(index: &Path, number: u64) -> PathBuf {
    index.join(format!("sled-{number}"))
}

/// Rising.
fn numbers_in(index: &Path) -> Result<Vec<u64>> {
    let names = fs::read_dir(index).at(index)?.flatten();
    let number = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_str()?
            .strip_prefix("sled-")?
            .parse()
            .ok()
    };
    let mut numbers: Vec<u64> = names.filter_map(number).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

fn open_sled(path: &Path) -> Result<Database> {
    let config = sled::Config::new()
        .path(path)
        .cache_capacity(CACHE_BYTES)
        // The journals make writes durable, so no timer has to.
        .flush_every_ms(None);
    for _ in 0..LOCK_TRIES {
        match config.open() {
            Err(sled::Error::Io(error)) if error.to_string().contains("acquire lock") => {
                thread::sleep(Duration::from_millis(10));
            }
            opened => {
                let db = opened?;
                make_all_private(path);
                let _lock = CloseOnFork::find_open_file(&path.join("db"));
                return Ok(Database { _lock, db });
            }
        }
    }
    Err(Error::InUse {
        dir: path.to_owned(),
        run_dir: None,
    })
}
