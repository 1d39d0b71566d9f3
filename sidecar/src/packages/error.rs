//! Why a search or an install failed.

use super::index::IndexError;
use super::policy::Rejection;
use super::solver::SolveError;
use super::source::FetchError;
use crate::mods::archive::ArchiveError;
use crate::mods::installed::TransactionError;

#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("cannot read {location}: {cause}")]
    Fetch { location: String, cause: FetchError },
    #[error("the index {location} is invalid: {cause}")]
    Index { location: String, cause: IndexError },
    #[error(transparent)]
    Solve(#[from] SolveError),
    #[error("{name}: {cause}")]
    Archive { name: String, cause: ArchiveError },
    #[error("{release} {rejection}")]
    Rejected {
        release: String,
        rejection: Rejection,
    },
    #[error("{file} differs from the index's entry for it in {field:?}")]
    EntryMismatch { file: String, field: &'static str },
    #[error(transparent)]
    Transaction(#[from] TransactionError),
    #[error("the install was cancelled")]
    Cancelled,
}

impl PackageError {
    /// Whether `Policy::force` would remove a cause of it.
    pub fn needs_force(&self) -> bool {
        match self {
            Self::Solve(SolveError::NoSolution(explanation)) => explanation.needs_force,
            Self::Rejected { rejection, .. } => rejection.needs_force(),
            Self::Transaction(error) => matches!(error, TransactionError::Edited(_)),
            _ => false,
        }
    }
}
