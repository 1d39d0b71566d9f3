//! Why a call or a request was refused.

use std::fmt;

/// A longer path, as in a deep recursive message, is truncated.
const MAX_PATH_CHARS: usize = 256;

/// A wrong type, an unknown field or a broken bound, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal {
    /// The field, such as `panels[0].title`. Empty for the whole call.
    pub path: String,
    /// The bound and the value that broke it.
    pub problem: String,
}

impl Refusal {
    /// A refusal of the field at `path`.
    pub fn new(path: &str, problem: impl Into<String>) -> Self {
        // A path can hold a key that the mod chose, of any length.
        Self {
            path: path.chars().take(128).collect(),
            problem: problem.into(),
        }
    }

    /// The same refusal, seen from the message that holds the field `name`.
    pub fn within(self, name: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') {
            ""
        } else {
            "."
        };
        let mut path = format!("{name:.64}{dot}{}", self.path);
        if let Some((end, _)) = path.char_indices().nth(MAX_PATH_CHARS) {
            path.replace_range(end.., "…");
        }
        Self { path, ..self }
    }

    /// The same refusal, seen from the list that holds the item at `index`.
    pub fn at(self, index: usize) -> Self {
        self.within(&format!("[{index}]"))
    }
}

/// What a check fails with: a [`Refusal`], or `()` where nothing may be allocated.
pub(crate) trait Failure: Sized {
    fn because(problem: impl FnOnce() -> String) -> Self;

    fn within(self, name: impl fmt::Display) -> Self;

    fn at(self, index: usize) -> Self {
        self.within(format_args!("[{index}]"))
    }
}

impl Failure for Refusal {
    #[cold]
    fn because(problem: impl FnOnce() -> String) -> Self {
        Self::new("", problem())
    }

    fn within(self, name: impl fmt::Display) -> Self {
        Self::within(self, &name.to_string())
    }
}

impl Failure for () {
    fn because(_: impl FnOnce() -> String) {}

    fn within(self, _: impl fmt::Display) {}
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str(&self.problem)
        } else {
            write!(f, "{}: {}", self.path, self.problem)
        }
    }
}

impl From<prost::DecodeError> for Refusal {
    fn from(error: prost::DecodeError) -> Self {
        Self::new("", error.to_string())
    }
}

impl From<Refusal> for tonic::Status {
    fn from(refusal: Refusal) -> Self {
        Self::invalid_argument(refusal.to_string())
    }
}

/// Quotes the first 72 characters of `text` for an error message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(72) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}
