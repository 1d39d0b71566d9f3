//! From what went wrong to a fault that names the mod, the limit and the place.

use outrigger_proto::v1::{Fault, FaultKind};
use outrigger_proto::{Contract, unix_ms};

use super::handlers::Running;
use super::import_errors::{explain_import, without_engine_advice};
use super::locations::get_location_prefix;
pub(super) use super::locations::{location_in, with_short_paths};
use super::modules::missing_import;
use crate::mods::ModSource;
use crate::mods::bundle::Failure;

const MESSAGE_CHARACTERS: usize = 2000;
/// Of an array, and of WebAssembly's memory as it grows or is made.
const OUT_OF_MEMORY_SIGNS: [&str; 3] = [
    "allocation failed",
    "Unable to grow instance memory",
    "Out of memory",
];

/// What went wrong, before it is laid on a mod.
#[derive(Debug)]
pub struct Cause {
    pub kind: FaultKind,
    /// Follows the mod's name, as in "threw TypeError: …".
    text: String,
    location: Option<String>,
}

/// A worker's report of an uncaught exception.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Thrown {
    message: String,
    stack: String,
    #[serde(default)]
    pub unhandled_event_count: usize,
}

impl Cause {
    pub fn new(kind: FaultKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            location: None,
        }
    }

    pub(super) fn protocol(text: impl std::fmt::Display) -> Self {
        Self::new(
            FaultKind::Protocol,
            format!("broke the pipe protocol: it {text}"),
        )
    }

    /// The pipe closed. Only the process can say why.
    pub(super) fn closed() -> Self {
        Self::new(FaultKind::Exit, "closed its pipe")
    }

    pub(super) fn thrown(thrown: Thrown, source: &ModSource, contract: &Contract) -> Self {
        let Thrown { message, stack, .. } = thrown;
        let is_out_of_memory = message.starts_with("RangeError")
            && OUT_OF_MEMORY_SIGNS
                .iter()
                .any(|sign| message.contains(sign));
        let location = location_in(&stack, source).or_else(|| location_in(&message, source));
        let shown = with_short_paths(&message, source);
        // The engine wraps a syntax error, and ends it with the place, which is given apart.
        let shown = shown.replace("TypeError: SyntaxError", "SyntaxError");
        let shown = without_engine_advice(&shown);
        let place = format!("at {}", location.as_deref().unwrap_or("\0"));
        let shown = shown.trim_end().trim_end_matches(&place).trim_end();
        let kind = if is_out_of_memory {
            FaultKind::Memory
        } else {
            FaultKind::Throw
        };
        Self {
            kind,
            text: explain_import(shown, location.as_deref(), source)
                .or_else(|| missing_import(shown, contract))
                .unwrap_or_else(|| format!("threw {shown}")),
            location,
        }
    }

    /// `owner` is `source`, or the library of it that cannot be bundled.
    pub(super) fn from_bundle_failure(
        failure: Failure,
        owner: &ModSource,
        source: &ModSource,
    ) -> Self {
        let prefix = get_location_prefix(owner, source);
        let (kind, location) = match &failure {
            Failure::Source(error) => (FaultKind::Load, error.location.as_ref()),
            Failure::Aborted(_) => (FaultKind::Load, None),
            Failure::System(_) => (FaultKind::Engine, None),
        };
        let text = match prefix.is_empty() || kind == FaultKind::Engine {
            true => failure.to_string(),
            false => format!("imports the library {}, which {failure}", owner.manifest.id),
        };
        Self {
            kind,
            text,
            location: location.map(|location| format!("{prefix}{location}")),
        }
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    pub(super) fn mentions(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    pub(super) fn with_text(self, text: String) -> Self {
        Self { text, ..self }
    }

    /// Replaces the location, unless `location` is `None`.
    pub(super) fn with_location(self, location: Option<String>) -> Self {
        let location = location.or(self.location);
        Self { location, ..self }
    }

    pub(super) fn blame(self, source: &ModSource, running: &Running) -> Fault {
        let kind = match (self.kind, running) {
            (FaultKind::Load, _) => FaultKind::Load,
            (_, Running::Boot) => FaultKind::Engine,
            (FaultKind::Throw, Running::Load) => FaultKind::Load,
            (kind, _) => kind,
        };
        let text: String = self.text.chars().take(MESSAGE_CHARACTERS).collect();
        // An excerpt of the source may follow the first line.
        let (first, excerpt) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let at = self
            .location
            .as_ref()
            .filter(|at| !first.contains(*at))
            .map(|at| format!(" at {at}"));
        let during = match running {
            Running::Boot | Running::Nothing => String::new(),
            running => format!(", {running}"),
        };
        let (id, version) = (&source.manifest.id, &source.manifest.version);
        Fault {
            kind: kind.into(),
            message: format!(
                "{id} {version} {first}{}{during}{excerpt}",
                at.unwrap_or_default()
            ),
            location: self
                .location
                .unwrap_or_else(|| running.location().to_owned()),
            during: running.name().to_owned(),
            at_ms: unix_ms(),
            recording: String::new(),
        }
    }
}
