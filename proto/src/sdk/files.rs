//! Fields in which a mod gives a file's path. The game gets the bytes of a `file`, and the key of
//! an `asset`.

use crate::check::{Refusal, quote};
use crate::schema::FieldSchema;

/// Access to one mod's files. An error is a phrase that follows the quoted path.
pub trait ModFiles {
    /// Returns the content of the file at `path`, if it has at most `max_bytes`.
    fn read_file(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, String>;

    /// Returns the key of the asset at `path`. With `is_image`, it must be a PNG or a WebP.
    fn get_asset_key(&self, path: &str, is_image: bool) -> Result<String, String>;
}

/// Returns the key for the `path` that a mod gave in `field`. An empty path means no asset.
pub(crate) fn resolve_asset(
    files: &dyn ModFiles,
    field: &FieldSchema,
    path: &str,
) -> Result<String, Refusal> {
    let is_image = field.descriptor.full_name() == "outrigger.v1.ImageShape.asset";
    if path.is_empty() && !is_image {
        return Ok(String::new());
    }
    let key = files.get_asset_key(path, is_image);
    key.map_err(|cause| Refusal::new("", format!("{} {cause}", quote(path))))
}

/// The files that were read for one message.
#[derive(Clone, Debug, Default)]
pub struct NamedFiles {
    /// Each one's field as the path, and its quoted name as the problem.
    fields: Vec<Refusal>,
    /// Their bytes together.
    pub bytes: usize,
}

impl NamedFiles {
    /// The same refusal, with the file's name if it is about one. No check of a file's bytes
    /// knows that name.
    pub fn explain(&self, refusal: Refusal) -> Refusal {
        match self.fields.iter().find(|field| field.path == refusal.path) {
            Some(Refusal { path, problem }) => {
                Refusal::new(path, format!("{problem} {}", refusal.problem))
            }
            None => refusal,
        }
    }

    pub(super) fn read(
        &mut self,
        from: &dyn ModFiles,
        name: &str,
        most: usize,
    ) -> Result<Vec<u8>, Refusal> {
        let named = quote(name);
        let file = from
            .read_file(name, most)
            .map_err(|it| Refusal::new("", format!("{named} {it}")))?;
        self.fields.push(Refusal::new("", named));
        self.bytes += file.len();
        Ok(file)
    }

    pub(super) fn count(&self) -> usize {
        self.fields.len()
    }

    /// Sees all but the `earlier` files from further out, as a refusal would be.
    pub(super) fn place(&mut self, earlier: usize, outward: impl Fn(Refusal) -> Refusal) {
        for field in &mut self.fields[earlier..] {
            *field = outward(field.clone());
        }
    }
}
