//! The kinds of value in `mod.json`. In an error, `{got}` stands for the value as it was typed.

use std::collections::BTreeMap;

use jsonc_parser::ast::{ObjectProp, Value};
use outrigger_proto::Contract;
use outrigger_proto::check::check_mod_id;
use outrigger_proto::limits::LANGUAGES_PER_TEXT;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::translation::{LANGUAGE_RULE, is_language};
use outrigger_proto::version::{VersionRange, parse_version};

use super::ContentGlobs;

/// Each is matched against every file of the mod.
const MAX_GLOBS: usize = 256;

pub(super) fn parse_content_globs(
    value: &Value,
    is_patches: bool,
) -> Result<Vec<ContentGlobs>, String> {
    let shape = "must be an object such as { \"items.register\": [\"items/*.json\"] }, got {got}";
    let mut all = Vec::new();
    for property in &value.as_object().ok_or(shape)?.properties {
        let list = property.value.as_array().map(|array| &array.elements[..]);
        let mut globs = Vec::new();
        for element in list.unwrap_or(std::slice::from_ref(&property.value)) {
            let glob = text(element, 1, 256)
                .map_err(|_| shape)?
                .trim()
                .replace('\\', "/");
            // Alternatives would take exponential time, and a negation would select every other file.
            if glob.contains('{') || glob.starts_with('!') {
                return Err(format!(
                    "{glob:?} may use only *, **, ? and [a-z]; list several globs instead"
                ));
            }
            globs.push(glob.trim_start_matches("./").to_owned());
        }
        let name = property.name.as_str().trim().to_owned();
        all.push(ContentGlobs {
            name,
            globs,
            is_patches,
        });
    }
    match all.iter().map(|it| it.globs.len().max(1)).sum::<usize>() > MAX_GLOBS {
        true => Err(format!("may have at most {MAX_GLOBS} globs")),
        false => Ok(all),
    }
}

/// Returns the game's id and version range. Fails if `game` is another.
pub(super) fn parse_game(
    value: &Value,
    game: Option<&Contract>,
) -> Result<(String, Option<VersionRange>), String> {
    let shape = "must be an object such as { \"id\": \"arena\", \"version\": \"^1.2\" }, got {got}";
    let (mut id, mut range) = (None, None::<VersionRange>);
    for property in &value.as_object().ok_or(shape)?.properties {
        let given = text(&property.value, 1, 128).map_err(|_| shape)?.trim();
        match property.name.as_str() {
            "id" => id = Some(mod_id(&given.to_lowercase()).map_err(|rule| format!("id: {rule}"))?),
            "version" => range = Some(given.parse().map_err(|error| format!("version: {error}"))?),
            key => return Err(unknown_name("key", key, ["id", "version"])),
        }
    }
    let id = id.ok_or(shape)?;
    let Some(info) = game.map(Contract::info) else {
        return Ok((id, range));
    };
    let (version, required) = (
        parse_version(&info.version),
        range.clone().unwrap_or_default(),
    );
    match info.id.as_str() {
        "" => Err(format!(
            "the mod is for the game {id:?}, and this game has no contract; run it in {id}, or give --game that game's .proto file"
        )),
        other if other != id => Err(format!(
            "the mod is for the game {id:?}, and this is {}",
            info.title()
        )),
        _ if !version.is_some_and(|version| required.matches_game(&version)) => Err(format!(
            "the mod needs {id} {required}, and this is {}; update the mod or the game",
            info.title()
        )),
        _ => Ok((id, range)),
    }
}

pub(super) fn text<'a>(value: &'a Value, least: usize, most: usize) -> Result<&'a str, String> {
    let text = value.as_string_lit().map(|text| &*text.value);
    text.filter(|text| (least..=most).contains(&text.chars().count()))
        .ok_or_else(|| format!("must be a string of {least} to {most} characters, got {{got}}"))
}

/// A text, or the first of several with all of them by language.
pub(super) fn translated(
    value: &Value,
    least: usize,
    most: usize,
) -> Result<(String, BTreeMap<String, String>), String> {
    let given = value.as_object().map_or(&[][..], |it| &it.properties);
    if given.len() > LANGUAGES_PER_TEXT {
        return Err(format!("must be in at most {LANGUAGES_PER_TEXT} languages"));
    }
    let translation = |property: &ObjectProp| {
        let language = property.name.as_str();
        if !is_language(language) {
            return Err(format!("each key must be {LANGUAGE_RULE}, got {{got}}"));
        }
        let text = text(&property.value, least, most).map_err(|it| format!("{language} {it}"))?;
        Ok((language.to_owned(), text.to_owned()))
    };
    let all = given.iter().map(translation).collect::<Result<_, _>>()?;
    let first = given.first().map_or(value, |property| &property.value);
    Ok((text(first, least, most)?.to_owned(), all))
}

pub(super) fn mod_id(id: &str) -> Result<String, String> {
    check_mod_id(id)
        .map(|()| id.to_owned())
        .map_err(|refusal| refusal.problem)
}

pub(super) fn choice(what: &str, value: &Value, known: &[&str]) -> Result<usize, String> {
    let given = text(value, 1, 64)?.trim();
    let index = known
        .iter()
        .position(|name| name.eq_ignore_ascii_case(given));
    index.ok_or_else(|| unknown_name(what, given, known.iter().copied()))
}
