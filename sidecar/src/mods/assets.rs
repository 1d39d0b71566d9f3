//! The hashes of a mod's files, and the asset keys that are made of them.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Weak};
use std::time::SystemTime;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::bundle::{open_directory, write_atomically};
use super::file_tree::{UNREAD_DIRECTORIES, is_left_by_tools};
use super::names::with_slashes;

const FORMAT_VERSION: u32 = 1;
const MAX_ASSET_BYTES: u64 = 256 << 20;
const MAX_EXTENSION_BYTES: usize = 16;

/// A mod's id and directory.
type StoreKey = (String, PathBuf);

/// Every scan of one mod shares its store, so a key that a worker made can be opened by any.
static STORES: LazyLock<Mutex<HashMap<StoreKey, Weak<FileStore>>>> = LazyLock::new(Mutex::default);

/// A file is taken to be unchanged while this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    pub byte_count: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl From<&Metadata> for FileStamp {
    fn from(metadata: &Metadata) -> Self {
        // serde rejects a time before 1970.
        let to_stored = |time: io::Result<_>| time.ok().filter(|it| *it >= SystemTime::UNIX_EPOCH);
        Self {
            byte_count: metadata.len(),
            modified: to_stored(metadata.modified()),
            created: to_stored(metadata.created()),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct HashedFile {
    stamp: FileStamp,
    hash: u128,
    is_image: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct HashCache {
    files: HashMap<String, HashedFile>,
    /// The hash and the path of each of `files`.
    #[serde(skip)]
    by_hash: BTreeSet<(u128, String)>,
    #[serde(skip)]
    is_dirty: bool,
}

impl HashCache {
    fn rebuild_index(&mut self) {
        let files = self.files.iter();
        self.by_hash = files.map(|(path, it)| (it.hash, path.clone())).collect();
    }

    fn insert(&mut self, path: &str, hashed: HashedFile) {
        if let Some(previous) = self.files.insert(path.to_owned(), hashed) {
            self.by_hash.remove(&(previous.hash, path.to_owned()));
        }
        self.by_hash.insert((hashed.hash, path.to_owned()));
        self.is_dirty = true;
    }

    /// Returns the first path from `min_path` on whose file had `hash`.
    fn find_path(&self, hash: u128, min_path: String) -> Option<String> {
        let (found_hash, path) = self.by_hash.range((hash, min_path)..).next()?;
        (*found_hash == hash).then(|| path.clone())
    }
}

/// Opens and hashes the files of one mod. Every method blocks, and its error follows the file's name.
#[derive(Debug)]
pub struct FileStore {
    mod_id: String,
    directory: PathBuf,
    /// Read from disk on first use.
    cache: Mutex<Option<HashCache>>,
}

pub struct OpenFile {
    pub file: File,
    pub stamp: FileStamp,
    /// Relative to the mod's directory, with no link in it.
    path: String,
}

/// An asset's bytes. The last read fails if they are not those of its key.
pub struct AssetReader {
    file: io::Take<File>,
    hasher: Xxh3,
    expected_hash: u128,
}

impl FileStore {
    /// `directory` is canonical.
    pub fn get_shared(mod_id: &str, directory: &Path) -> Arc<Self> {
        let key = (mod_id.to_owned(), directory.to_owned());
        let mut stores = STORES.lock();
        if let Some(store) = stores.get(&key).and_then(Weak::upgrade) {
            return store;
        }
        stores.retain(|_, store| store.strong_count() > 0);
        let store = Arc::new(Self {
            mod_id: key.0.clone(),
            directory: key.1.clone(),
            cache: Mutex::default(),
        });
        stores.insert(key, Arc::downgrade(&store));
        store
    }

    /// Opens one of the files that the mod's archive would hold.
    pub fn open_file(&self, path: &str) -> Result<OpenFile, String> {
        const OUTSIDE: &str =
            "must be a path inside the mod's folder, with \"/\" between its parts";
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if path.contains(['\\', ':']) || !Path::new(path).components().all(is_plain) {
            return Err(OUTSIDE.to_owned());
        }
        let real = dunce::canonicalize(self.directory.join(path)).map_err(describe_io_error)?;
        let inner = real.strip_prefix(&self.directory).map_err(|_| OUTSIDE)?;
        if is_left_by_tools(inner) || UNREAD_DIRECTORIES.iter().any(|it| inner.starts_with(it)) {
            return Err(
                "must not be hidden, a backup or in node_modules, which are no part of a mod"
                    .to_owned(),
            );
        }
        if !real.is_file() {
            return Err("must be a file".to_owned());
        }
        let file = File::open(&real).map_err(describe_io_error)?;
        let stamp = FileStamp::from(&file.metadata().map_err(describe_io_error)?);
        // A link may have been swapped in between the check and the open.
        let is_same_file = dunce::canonicalize(&real).is_ok_and(|again| again == real)
            && fs::symlink_metadata(&real).is_ok_and(|it| FileStamp::from(&it) == stamp);
        if !is_same_file {
            return Err("changed while it was opened".to_owned());
        }
        let path = with_slashes(inner);
        Ok(OpenFile { file, stamp, path })
    }

    /// Returns the XXH3 hash of a file, which is read only if its stamp has changed.
    pub fn hash_file(&self, path: &str) -> Result<u128, String> {
        Ok(self.hash_open_file(&mut self.open_file(path)?)?.hash)
    }

    /// Returns the key `MOD_ID/HASH.EXTENSION` for the file at `path`, and its hash.
    pub fn create_asset_key(&self, path: &str, is_image: bool) -> Result<(String, u128), String> {
        let mut opened = self.open_file(path)?;
        if opened.stamp.byte_count > MAX_ASSET_BYTES {
            return Err(format!("must be at most {} MiB", MAX_ASSET_BYTES >> 20));
        }
        let hashed = self.hash_open_file(&mut opened)?;
        if is_image && !hashed.is_image {
            return Err("must be a PNG or WebP image".to_owned());
        }
        let extension = Path::new(path)
            .extension()
            .and_then(|it| it.to_str())
            .filter(|it| {
                (1..=MAX_EXTENSION_BYTES).contains(&it.len())
                    && it.bytes().all(|byte| byte.is_ascii_alphanumeric())
            });
        let extension = extension.unwrap_or("bin").to_ascii_lowercase();
        Ok((
            format!("{}/{:032x}.{extension}", self.mod_id, hashed.hash),
            hashed.hash,
        ))
    }

    /// Returns `None` if no file of the mod has the content of `key` any more.
    pub fn open_asset(&self, key: &str) -> Option<AssetReader> {
        let name = key.strip_prefix(&self.mod_id)?.strip_prefix('/')?;
        let expected_hash = u128::from_str_radix(name.split_once('.')?.0, 16).ok()?;
        // Many files may have one content, and the first usually still has it.
        let mut min_path = String::new();
        let mut paths = std::iter::from_fn(|| {
            let path =
                (self.lock_cache()).find_path(expected_hash, std::mem::take(&mut min_path))?;
            min_path = format!("{path}\0");
            Some(path)
        });
        paths.find_map(|path| {
            let mut opened = self.open_file(&path).ok()?;
            let is_current = opened.stamp.byte_count <= MAX_ASSET_BYTES
                && self.hash_open_file(&mut opened).ok()?.hash == expected_hash;
            opened.file.rewind().ok()?;
            is_current.then(|| AssetReader {
                file: opened.file.take(opened.stamp.byte_count),
                hasher: Xxh3::new(),
                expected_hash,
            })
        })
    }

    /// Stores new hashes for the next start, which only reads more if this fails.
    pub fn persist_hashes(&self) {
        let json = match &mut *self.cache.lock() {
            Some(cache) if cache.is_dirty => {
                cache.is_dirty = false;
                cache
                    .files
                    .retain(|path, _| self.directory.join(path).exists());
                if cache.files.len() != cache.by_hash.len() {
                    cache.rebuild_index();
                }
                serde_json::to_string(cache).unwrap_or_default()
            }
            _ => return,
        };
        let _ = self.get_cache_path().and_then(|path| {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            write_atomically(&path, &json)
        });
    }

    fn hash_open_file(&self, opened: &mut OpenFile) -> Result<HashedFile, String> {
        let cached = self.lock_cache().files.get(&opened.path).copied();
        if let Some(cached) = cached.filter(|cached| cached.stamp == opened.stamp) {
            return Ok(cached);
        }
        let (mut hasher, mut header) = (Xxh3::new(), Vec::new());
        let mut file = (&opened.file).take(opened.stamp.byte_count);
        (file.by_ref().take(12).read_to_end(&mut header))
            .and_then(|_| hash_reader(&mut hasher, header.as_slice().chain(file)))
            .map_err(describe_io_error)?;
        let hashed = HashedFile {
            stamp: opened.stamp,
            hash: hasher.digest128(),
            is_image: header.starts_with(b"\x89PNG\r\n\x1a\n")
                || (header.starts_with(b"RIFF") && header.ends_with(b"WEBP")),
        };
        self.lock_cache().insert(&opened.path, hashed);
        Ok(hashed)
    }

    fn lock_cache(&self) -> MappedMutexGuard<'_, HashCache> {
        let load = || serde_json::from_slice(&fs::read(self.get_cache_path().ok()?).ok()?).ok();
        MutexGuard::map(self.cache.lock(), |cache| {
            cache.get_or_insert_with(|| {
                let mut cache: HashCache = load().unwrap_or_default();
                cache.rebuild_index();
                cache
            })
        })
    }

    fn get_cache_path(&self) -> io::Result<PathBuf> {
        let key = xxh3_64(self.directory.as_os_str().as_encoded_bytes());
        Ok(open_directory(&self.mod_id)?.join(format!("hashes-v{FORMAT_VERSION}-{key:016x}.json")))
    }
}

impl Read for AssetReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        if count == 0 && !buffer.is_empty() && self.hasher.digest128() != self.expected_hash {
            return Err(io::Error::other("the asset changed while it was read"));
        }
        Ok(count)
    }
}

/// Adds all of `reader` to `hasher`, in constant memory.
pub fn hash_reader(hasher: &mut Xxh3, mut reader: impl Read) -> io::Result<()> {
    let mut buffer = [0; 64 << 10];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

pub fn describe_io_error(error: io::Error) -> String {
    format!("cannot be read from the mod's folder: {error}")
}
