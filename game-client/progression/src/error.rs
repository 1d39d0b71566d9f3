//! Why progression refused a request.

use outrigger_host::StoreError;
use outrigger_proto::Refusal;
use tonic::{Code, Status};

use crate::rules::RECORD_FACTS;

/// A refused request changes nothing. No message that a player can get names
/// anything from a catalogue, so an error reveals nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A field of the request or report is wrong.
    #[error(transparent)]
    Invalid(#[from] Refusal),
    /// This kind of thing does not exist, or the viewer may not know of it.
    #[error("no such {0}")]
    NotFound(&'static str),
    /// The credential was never issued, or was replaced.
    #[error("this credential belongs to no player")]
    UnknownCredential,
    /// The operator view was asked for without the right.
    #[error("the operator view needs the credential of a player with the operator right")]
    NotOperator,
    /// A change was asked for from the operator view.
    #[error("the operator view changes nothing; act from the player view")]
    OnlyLooking,
    /// The player lacks the aptitude that opens this feature.
    #[error("this feature needs an aptitude that the player does not have")]
    FeatureLocked,
    /// The quest's set is still locked.
    #[error("this set is locked")]
    SetLocked,
    /// The quest is not reached yet.
    #[error("this quest is not reached yet")]
    Unreached,
    /// The quest was paid under another idempotency key.
    #[error("this quest is already claimed")]
    AlreadyClaimed,
    /// The player's progress changed since they listed their quests.
    #[error("the state version is stale; list the quests again")]
    StaleVersion,
    /// Only an earned feat can be pinned.
    #[error("this feat is not earned yet")]
    Unearned,
    /// The passport has no room for another feat.
    #[error("three feats are pinned already; unpin one first")]
    ShowcaseFull,
    /// The category's favourite was chosen too recently.
    #[error("this favourite cannot change for another {} s", remaining_ms.div_ceil(1000))]
    Cooldown {
        /// How long the player must still wait.
        remaining_ms: u64,
    },
    /// A plan's file would tell of a material that the player has not found.
    #[error("this plan's file needs the plan received and all of its materials discovered")]
    PlanIncomplete,
    /// The wallet holds less than the game asked to spend.
    #[error("the wallet holds too little")]
    TooPoor,
    /// A player's record of one catalogue has reached its limit.
    #[error("a player's record of one catalogue holds at most {RECORD_FACTS} facts")]
    RecordFull,
    /// The store failed, or holds a record that this version cannot read.
    #[error("progression storage: {0}")]
    Store(#[from] StoreError),
    /// The system gave no thread or no random bytes.
    #[error("{0}")]
    System(String),
}

impl Error {
    /// The gRPC status that stands for it.
    pub fn code(&self) -> Code {
        match self {
            Self::Invalid(_) => Code::InvalidArgument,
            Self::NotFound(_) => Code::NotFound,
            Self::UnknownCredential => Code::Unauthenticated,
            Self::NotOperator
            | Self::OnlyLooking
            | Self::FeatureLocked
            | Self::PlanIncomplete
            | Self::SetLocked
            | Self::Unreached => Code::PermissionDenied,
            Self::AlreadyClaimed => Code::AlreadyExists,
            Self::StaleVersion => Code::Aborted,
            Self::Unearned | Self::ShowcaseFull | Self::Cooldown { .. } | Self::TooPoor => {
                Code::FailedPrecondition
            }
            Self::RecordFull => Code::ResourceExhausted,
            Self::Store(_) | Self::System(_) => Code::Unavailable,
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.to_string())
    }
}
