//! The game's own words, in each language.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use outrigger_proto::translation::choose_language;

/// A language, with its catalogue files: flat JSON from a key to a phrase.
pub struct Language {
    pub code: &'static str,
    /// As its speakers write it.
    pub name: &'static str,
    is_singular: fn(u64) -> bool,
    catalogues: &'static [&'static str],
}

/// The first is the default.
pub const LANGUAGES: [Language; 3] = [
    Language {
        code: "en",
        name: "English",
        is_singular: |count| count == 1,
        catalogues: &[
            include_str!("../../assets/locales/en.json"),
            include_str!("../../assets/locales/codex/en.json"),
            include_str!("../../assets/locales/manager/en.json"),
        ],
    },
    Language {
        code: "fr",
        name: "Français",
        is_singular: |count| count <= 1,
        catalogues: &[
            include_str!("../../assets/locales/fr.json"),
            include_str!("../../assets/locales/codex/fr.json"),
            include_str!("../../assets/locales/manager/fr.json"),
        ],
    },
    Language {
        code: "zh",
        name: "中文",
        is_singular: |_| false,
        catalogues: &[
            include_str!("../../assets/locales/zh.json"),
            include_str!("../../assets/locales/codex/zh.json"),
            include_str!("../../assets/locales/manager/zh.json"),
        ],
    },
];

static PHRASES: LazyLock<[BTreeMap<String, String>; LANGUAGES.len()]> = LazyLock::new(|| {
    let read = |file: &&str| -> BTreeMap<String, String> {
        serde_json::from_str(file).expect("the tests read every catalogue")
    };
    LANGUAGES.map(|language| language.catalogues.iter().flat_map(read).collect())
});

/// Looks phrases up in one language.
#[derive(Clone, Copy, Debug)]
pub struct Text(usize);

impl Text {
    /// An unknown language gives the default.
    pub fn new(code: &str) -> Self {
        let known = LANGUAGES.iter().position(|language| language.code == code);
        Self(known.unwrap_or(0))
    }

    pub fn language(self) -> &'static str {
        LANGUAGES[self.0].code
    }

    pub fn get(self, key: &str) -> &'static str {
        let phrase = PHRASES[self.0].get(key);
        debug_assert!(phrase.is_some(), "no catalogue has the key {key}");
        phrase.map_or("?", String::as_str)
    }

    /// A text of a mod's manifest: among its `translations`, or else its `first`.
    pub fn choose<'a>(self, translations: &'a BTreeMap<String, String>, first: &'a str) -> &'a str {
        let all = translations
            .iter()
            .map(|(language, text)| (language.as_str(), text.as_str()));
        choose_language([("", first)].into_iter().chain(all), self.language()).unwrap_or(first)
    }

    /// The phrase with each `{name}` replaced. Braces in a value stay as they are.
    pub fn fill(self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let fill = |(index, part): (usize, &str)| {
            let value = values
                .iter()
                .find(|(name, _)| index % 2 == 1 && *name == part);
            value.map_or_else(|| part.to_owned(), |(_, value)| value.to_string())
        };
        self.get(key)
            .split(['{', '}'])
            .enumerate()
            .map(fill)
            .collect()
    }

    /// The phrase `key.one` or `key.other`, with `{count}` filled in.
    pub fn count(self, key: &str, count: impl Into<u64>) -> String {
        let count = count.into();
        let singular = (LANGUAGES[self.0].is_singular)(count);
        let form = if singular { "one" } else { "other" };
        self.fill(&format!("{key}.{form}"), &[("count", &count)])
    }
}

/// In the game's time zone, in the one order that every language reads alike.
pub fn format_time(unix_ms: i64) -> String {
    let time = Timestamp::from_millisecond(unix_ms).unwrap_or_default();
    let time = time.to_zoned_datetime(TimeZone::system());
    time.strftime("%F %R").to_string()
}

/// A readable stand-in for the name of something whose mod is off: `a/wet-feet` gives "Wet feet".
pub fn humanize_key(key: &str) -> String {
    let id = key.rsplit('/').next().unwrap_or_default();
    let mut name = id.replace(['-', '_', '.'], " ");
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_language_has_the_same_keys_and_blanks() {
        let outline = |phrases: &'static BTreeMap<String, String>| -> Vec<(_, BTreeSet<_>)> {
            let blanks = |phrase: &'static str| phrase.split(['{', '}']).skip(1).step_by(2);
            let entry = |(key, phrase): (_, &'static String)| (key, blanks(phrase).collect());
            phrases.iter().map(entry).collect()
        };
        for phrases in &PHRASES[1..] {
            assert_eq!(outline(phrases), outline(&PHRASES[0]));
        }
    }

    #[test]
    fn zero_is_singular_in_french_only() {
        assert_eq!(Text::new("en").count("ranking.plays", 0u32), "0 plays");
        assert_eq!(Text::new("fr").count("ranking.plays", 0u32), "0 partie");
    }

    #[test]
    fn a_value_is_never_read_as_a_blank() {
        let values: [(&str, &dyn Display); 2] = [("done", &"{total}"), ("total", &9)];
        let filled = Text::new("xx").fill("mods.backfill", &values);
        assert_eq!(filled, "Rating the library: {total} of 9");
    }
}
