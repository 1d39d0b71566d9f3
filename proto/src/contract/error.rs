//! Why a contract cannot be used.

use prost_reflect::{FieldDescriptor, FileDescriptor, MessageDescriptor};

/// The file and line of what is wrong with a contract, and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ContractError(pub(super) String);

impl ContractError {
    /// A problem with the part of a file that a descriptor's path names.
    pub(crate) fn at(file: &FileDescriptor, path: &[i32], problem: impl AsRef<str>) -> Self {
        let info = file.file_descriptor_proto().source_code_info.iter();
        let mut locations = info.flat_map(|info| &info.location);
        let location = locations.find(|location| location.path.starts_with(path));
        let line = location.and_then(|location| location.span.first());
        let line = line.map_or(1, |line| line + 1);
        Self(format!("{}:{line}: {}", file.name(), problem.as_ref()))
    }

    pub(crate) fn in_message(message: &MessageDescriptor, problem: String) -> Self {
        let problem = format!("message {} {problem}", message.name());
        Self::at(&message.parent_file(), message.path(), problem)
    }

    pub(crate) fn in_field(field: &FieldDescriptor, problem: impl AsRef<str>) -> Self {
        let (message, problem) = (field.parent_message(), problem.as_ref());
        let problem = format!("{}.{} {problem}", message.name(), field.name());
        Self::at(&field.parent_file(), field.path(), problem)
    }
}

impl From<ContractError> for tonic::Status {
    fn from(error: ContractError) -> Self {
        Self::invalid_argument(format!("the game's contract: {error}"))
    }
}
