//! Texts that a mod gives in several languages.
//!
//! A field with the `translated` bound stays one `string`. In several languages it is each
//! language and its text in turn, each after a U+FFFF, which Unicode keeps for such private use.

use crate::limits::LANGUAGES_PER_TEXT;
use crate::schema::wire::{self, Raw};
use crate::schema::{Cardinality, MessageSchema, Type};

pub(crate) const MARK: &str = "\u{ffff}";
/// What [`is_language`] asks for, in the words of a refusal.
pub const LANGUAGE_RULE: &str = "a language such as \"en\" or \"pt-BR\"";

/// The text in `language`, or else in another form of it such as "fr-CA" for "fr", or else in
/// the first that it has. A plain text is returned as it is.
pub fn in_language<'a>(text: &'a str, language: &str) -> &'a str {
    translations(text)
        .and_then(|all| choose_language(all, language))
        .unwrap_or(text)
}

/// As [`in_language`], among pairs of a language and a text.
pub fn choose_language<'a>(
    translations: impl Iterator<Item = (&'a str, &'a str)>,
    language: &str,
) -> Option<&'a str> {
    let distance = |(other, _): &(&str, &str)| {
        let [one, other_base] =
            [language, other].map(|it| it.split(['-', '_']).next().unwrap_or(it));
        (
            !other.eq_ignore_ascii_case(language),
            !one.eq_ignore_ascii_case(other_base),
        )
    };
    translations.min_by_key(distance).map(|(_, text)| text)
}

/// Whether it is shaped like a BCP 47 tag.
pub fn is_language(tag: &str) -> bool {
    let mut parts = tag.split('-');
    let base = parts.next().unwrap_or(tag);
    let is_subtag =
        |it: &str| (1..=8).contains(&it.len()) && it.bytes().all(|b| b.is_ascii_alphanumeric());
    tag.len() <= 35
        && (2..=3).contains(&base.len())
        && base.bytes().all(|byte| byte.is_ascii_alphabetic())
        && parts.all(is_subtag)
}

/// Each language with its text, and one more than is allowed at most. `None` for a plain text.
pub(crate) fn translations(text: &str) -> Option<impl Iterator<Item = (&str, &str)> + Clone> {
    let mut parts = text.strip_prefix(MARK)?.split(MARK);
    let pairs = std::iter::from_fn(move || Some((parts.next()?, parts.next().unwrap_or(""))));
    Some(pairs.take(LANGUAGES_PER_TEXT + 1))
}

/// False only if no text of this encoded message is in several languages.
pub(crate) fn may_hold_translations(encoded: &[u8]) -> bool {
    memchr::memmem::find(encoded, MARK.as_bytes()).is_some()
}

impl MessageSchema {
    /// Appends a checked message, with each of its texts in one language.
    pub(crate) fn translate(&self, mut encoded: &[u8], language: &str, out: &mut Vec<u8>) {
        let mut before = encoded;
        while let Some((number, raw)) = wire::next_record(&mut encoded) {
            let record = &before[..before.len() - encoded.len()];
            before = encoded;
            let field = self.position(number).map(|position| &self.fields[position]);
            let field = field.filter(|field| !matches!(field.cardinality, Cardinality::Map(_)));
            let (Some(field), Raw::Bytes(bytes)) = (field, raw) else {
                out.extend_from_slice(record);
                continue;
            };
            let start = wire::begin_field(number, out);
            match &field.item {
                Type::Message(inner) => inner.translate(bytes, language, out),
                Type::String if field.bounds.translated => {
                    let text = str::from_utf8(bytes).unwrap_or_default();
                    out.extend_from_slice(in_language(text, language).as_bytes());
                }
                _ => out.extend_from_slice(bytes),
            }
            wire::end_field(start, out);
        }
    }
}
