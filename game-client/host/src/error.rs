//! Why the host could not do what the game asked.

use outrigger_proto::Refusal;
use outrigger_proto::contract::ContractError;
use outrigger_proto::transport::TransportError;
use tonic::Status;

use crate::store::StoreError;

/// Why the host could not do what the game asked. A mod's failure is never one
/// of these: it shows in [`Snapshot::state`](crate::Snapshot::state).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request breaks a bound.
    #[error(transparent)]
    Invalid(#[from] Refusal),
    /// The request names something that does not exist.
    #[error("{0}")]
    NotFound(String),
    /// It cannot be done now, for the reason given.
    #[error("{0}")]
    Unavailable(String),
    /// The game cannot do it for this input, for the reason given.
    #[error("{0}")]
    Unsupported(String),
    /// The game's contract is unusable.
    #[error(transparent)]
    Contract(#[from] ContractError),
    /// The game's store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run directory is unusable, or another game has it.
    #[error(transparent)]
    Transport(#[from] TransportError),
    /// The [`Host`](crate::Host) was dropped.
    #[error("the game is shutting down")]
    Stopped,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Invalid(_) => Self::invalid_argument(message),
            Error::NotFound(_) => Self::not_found(message),
            Error::Unsupported(_) => Self::failed_precondition(message),
            _ => Self::unavailable(message),
        }
    }
}
