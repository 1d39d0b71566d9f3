//! Versions and version ranges, as npm reads them.

use std::fmt;
use std::str::FromStr;

use nodejs_semver::Range;
pub use nodejs_semver::Version;

/// A range such as `^1.2`, `^7 || ^8` or `8.0.0 - 9.0.0`. It displays as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VersionRange {
    text: String,
    /// A version must satisfy every comparator of one alternative.
    alternatives: Vec<Vec<Comparator>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Comparator {
    range: Range,
    /// `^2` includes 2.0.0-beta and `<2` excludes it, as with npm's `includePrerelease`.
    is_partial: bool,
}

/// Error returned when a [`VersionRange`] cannot be parsed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:.128?} is no version range such as \"^1.2\", \">=1.2 <2\" or \"^7 || ^8\"")]
pub struct RangeError(String);

/// Parses a version strictly. `Version::parse` also accepts forms such as `v01.2.3beta`.
pub fn parse_version(text: &str) -> Option<Version> {
    let version = Version::parse(text).ok()?;
    let is_canonical = version.to_string().split('+').next() == text.split('+').next();
    (is_canonical && text.is_ascii()).then_some(version)
}

impl VersionRange {
    /// Whether `version` lies in the range. A pre-release counts like any other version.
    pub fn matches(&self, version: &Version) -> bool {
        let release = get_release(version);
        let is_satisfied = |Comparator { range, is_partial }: &Comparator| {
            range.satisfies_with_prerelease(if *is_partial { &release } else { version }, true)
        };
        (self.alternatives.iter()).any(|comparators| comparators.iter().all(is_satisfied))
    }

    /// As [`matches`](Self::matches), but a game's pre-release also offers what its release does.
    pub fn matches_game(&self, version: &Version) -> bool {
        self.matches(version) || self.matches(&get_release(version))
    }
}

/// The range `*`.
impl Default for VersionRange {
    fn default() -> Self {
        Self {
            text: "*".to_owned(),
            alternatives: vec![Vec::new()],
        }
    }
}

impl FromStr for VersionRange {
    type Err = RangeError;

    fn from_str(text: &str) -> Result<Self, RangeError> {
        let alternatives: Option<_> = text.split("||").map(parse_comparators).collect();
        Ok(Self {
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
            alternatives: alternatives.ok_or_else(|| RangeError(text.to_owned()))?,
        })
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

/// Parses each comparator by itself, because the library skips an invalid one among valid ones.
fn parse_comparators(text: &str) -> Option<Vec<Comparator>> {
    let text = text.replace(',', " ");
    let mut words = text.split_whitespace();
    let mut tokens = Vec::new();
    while let Some(word) = words.next() {
        tokens.push(match word.chars().all(|it| "<>=^~".contains(it)) {
            true => format!("{word}{}", words.next()?),
            false => word.to_owned(),
        });
    }
    if let [min, hyphen, max] = &tokens[..]
        && hyphen == "-"
    {
        tokens = vec![format!(">={min}"), format!("<={max}")];
    }
    let parse_comparator = |token: &String| {
        let parts = token.split('.').take(3);
        let number_count = parts.filter(|it| it.contains(|c: char| c.is_ascii_digit()));
        Some(Comparator {
            range: Range::parse(token).ok()?,
            is_partial: number_count.count() < 3,
        })
    };
    tokens.iter().map(parse_comparator).collect()
}

fn get_release(version: &Version) -> Version {
    Version::from((version.major(), version.minor(), version.patch()))
}
