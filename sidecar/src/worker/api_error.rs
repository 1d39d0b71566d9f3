//! The reasons for which the sidecar rejects a mod's call or request.

use bytes::Bytes;
use outrigger_proto::Refusal;
use outrigger_proto::limits::{CALL_BATCH_BYTES, CALL_BYTES, SETUP_BYTES, WAITING_QUERIES};

use super::content::{PATCH_CALL, RULE_CALL, RULE_UPDATE_CALL};

pub type Reply = Result<Bytes, ApiError>;

/// The mod receives it as the message of a `TypeError`.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{0:.64}: {1}")]
    InFunction(String, Box<Self>),
    #[error(transparent)]
    Invalid(#[from] Refusal),
    #[error("{0}")]
    Kit(String),
    #[error("this call is legal in setup and in handlers, not while the module loads")]
    StillLoading,
    #[error("setup has not ended")]
    StillInSetup,
    #[error(
        "a call may be at most {CALL_BYTES} bytes of JSON, and setup's together {SETUP_BYTES}; got {0}"
    )]
    CallTooLarge(usize),
    #[error(
        "the argument must encode to at most {CALL_BATCH_BYTES} bytes, got {0}; split it into several calls"
    )]
    EncodingTooLarge(usize),
    #[error("the argument must be at most {max_bytes} bytes, got {bytes}")]
    RequestTooLarge { bytes: usize, max_bytes: usize },
    #[error("a call may hold at most {0} values")]
    TooManyValues(usize),
    #[error(
        "the game would have to hold {held_mb} MB for what setup declares, over the mod's {max_mb} MB (memoryMb)"
    )]
    DeclarationsTooLarge { held_mb: usize, max_mb: usize },
    #[error("a mod may have at most {WAITING_QUERIES} queries waiting; await some of them first")]
    TooManyQueries,
    #[error("a mod may have at most {WAITING_QUERIES} requests waiting; await some of them first")]
    TooManyRequests,
    #[error("{0} is not in the manifest's dependencies or optionalDependencies; add it to one")]
    NotADependency(String),
    #[error("{0:?} is provided already")]
    DuplicateProvider(String),
    #[error("a mod may have at most {0} listeners and timers at once")]
    TooManyHandlers(usize),
    #[error("{0:?} has a handler already, and a mod gives one answer")]
    DuplicateHookHandler(String),
    #[error("is legal only in answer to {0}: in its handler, or after a query that it awaits")]
    WrongTrigger(String),
    #[error("the game does not retain {0:?}; listen to it with ctx.on")]
    NotRetained(String),
    #[error("there is no {0:.32}")]
    Missing(String),
    #[error("requires a static import: import {{ save }} from \"@outrigger/sdk\"")]
    SaveNotImported,
    /// `location` is that of the unsupported construct, in the mod's source.
    #[error("ctx.rule: {}{message}", .location.as_ref().map_or_default(|it| format!("{it}: ")))]
    InvalidRule {
        location: Option<String>,
        message: String,
    },
    #[error("validation did not finish: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}

impl ApiError {
    /// Prefixes the message with the name of the SDK function.
    pub fn in_function(self, name: &str) -> Self {
        let name = match name {
            PATCH_CALL => "ctx.patch",
            RULE_CALL => "ctx.rule",
            RULE_UPDATE_CALL => "rule.update",
            name => name,
        };
        Self::InFunction(name.to_owned(), self.into())
    }
}
