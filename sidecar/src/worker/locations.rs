//! Converts the URLs in an engine's stack traces and messages to locations in a mod's source.

use outrigger_bundler::{LIBRARY_SCHEME, Location};
use percent_encoding::percent_decode_str;

use super::runtime::folder_url;
use crate::mods::ModSource;
use crate::mods::bundle::Code;

const MAX_LOCATION_CHARACTERS: usize = 256;

/// Returns the first location in `text` that is in the mod's source, as "main.ts:12:5".
pub fn location_in(text: &str, source: &ModSource) -> Option<String> {
    let text = to_source_urls(text, source);
    let directory_url = get_directory_url(source);
    text.split(&directory_url).skip(1).find_map(|rest| {
        let location = rest.lines().next()?.trim_end_matches([')', ' ']);
        let mut parts = location.rsplitn(3, ':');
        let has_position = parts
            .by_ref()
            .take(2)
            .all(|part| part.parse::<u32>().is_ok());
        (has_position && parts.next().is_some())
            .then(|| location.chars().take(MAX_LOCATION_CHARACTERS).collect())
    })
}

/// Finds `text` in the bundle of `source` or of a library, and returns the source location of the
/// byte at `offset` in it. Blocks.
pub fn find_bundle_text(text: &str, offset: usize, source: &ModSource) -> Option<String> {
    source.with_libraries().into_iter().find_map(|owner| {
        let code = owner.get_code()?;
        let bundle = std::fs::read_to_string(&code.path).ok()?;
        let prefix = bundle.get(..bundle.find(text)? + offset)?;
        let line = prefix.split('\n').count() as u32;
        let column = prefix.rsplit('\n').next()?.encode_utf16().count() as u32 + 1;
        let location = code.get_source_map()?.find_location(line, column)?;
        Some(format!("{}{location}", get_location_prefix(owner, source)))
    })
}

/// Returns `text` with each URL of the mod's code as a path in its directory.
pub fn with_short_paths(text: &str, source: &ModSource) -> String {
    to_source_urls(text, source).replace(&get_directory_url(source), "")
}

/// Returns the prefix of the locations in `owner`, which is `source` or one of its libraries.
pub fn get_location_prefix(owner: &ModSource, source: &ModSource) -> String {
    match owner.manifest.id == source.manifest.id {
        true => String::new(),
        false => format!("{LIBRARY_SCHEME}{}/", owner.manifest.id),
    }
}

/// A library's file becomes "mod:ID/main.ts" in the directory of `source`.
fn to_source_urls(text: &str, source: &ModSource) -> String {
    let mut text = percent_decode_str(text).decode_utf8_lossy().into_owned();
    for owner in source.with_libraries() {
        let base_url = get_directory_url(source) + &get_location_prefix(owner, source);
        // Under a debugger, the engine has applied the source map itself.
        text = text.replace(&get_directory_url(owner), &base_url);
        if let Some(code) = owner.get_code() {
            text = map_bundle_urls(&text, &owner.manifest.id, code, &base_url);
        }
    }
    text
}

fn map_bundle_urls(text: &str, mod_id: &str, code: &Code, base_url: &str) -> String {
    let marker = format!("/{mod_id}/{:032x}.", code.hash);
    let mut pieces = text.split(&marker);
    let mut mapped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let line_start = mapped.rfind('\n').map_or(0, |index| index + 1);
        let url_start = mapped[line_start..].rfind("file://");
        mapped.truncate(url_start.map_or(mapped.len(), |index| line_start + index));
        let is_url_character = |it: char| it.is_ascii_alphanumeric() || matches!(it, '.' | ':');
        let rest = piece.trim_start_matches(is_url_character);
        mapped += &match find_location(&piece[..piece.len() - rest.len()], code) {
            Some(location) => format!("{base_url}{location}{rest}"),
            None => format!("file:///<bundle of {mod_id}>{rest}"),
        };
    }
    mapped
}

/// `suffix` is the end of a bundle's URL, as in "js:12:5".
fn find_location(suffix: &str, code: &Code) -> Option<Location> {
    let mut numbers = suffix.split(':').skip(1).map(str::parse);
    let (line, column) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    code.get_source_map()?.find_location(line, column)
}

fn get_directory_url(source: &ModSource) -> String {
    percent_decode_str(&folder_url(&source.dir))
        .decode_utf8_lossy()
        .into_owned()
}
