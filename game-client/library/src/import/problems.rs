//! Counts what an import leaves out, by cause.

use std::path::Path;

use outrigger_proto::v1::{ImportCause, ImportProgress};
use outrigger_scoring::formats::{ErrorKind, FormatError};

const EXAMPLES: usize = 5;

/// `in_folder` says that the player did not name the file, and `has_others` that some of it goes in.
pub fn note_refusal(
    progress: &mut ImportProgress,
    error: &FormatError,
    in_folder: bool,
    has_others: bool,
) {
    // These are to be expected in a collection.
    let is_expected = match error.kind {
        ErrorKind::OtherMode | ErrorKind::TwoPlayers => in_folder || has_others,
        ErrorKind::Empty => has_others,
        _ => false,
    };
    note(
        progress,
        error.kind.cause(),
        !is_expected,
        error.to_string(),
    );
}

pub fn note_unloadable(progress: &mut ImportProgress, error: &FormatError) {
    let cause = match error.kind {
        ErrorKind::Unsupported => "unreadable",
        kind => kind.cause(),
    };
    note(progress, cause, true, error.to_string());
}

pub fn note_hidden(progress: &mut ImportProgress, path: &Path, hider: &Path) {
    let (path, hider) = (
        path.display(),
        hider.file_name().unwrap_or_default().display(),
    );
    let problem = format!("{path}: {hider} is read in its place, as in the game");
    progress.files_done += 1;
    note(progress, "hidden by an .ssc", false, problem);
}

fn note(progress: &mut ImportProgress, cause: &str, is_failure: bool, problem: String) {
    match is_failure {
        true => progress.refused += 1,
        false => progress.skipped += 1,
    }
    let causes = &mut progress.causes;
    let is_it = |known: &ImportCause| known.cause == cause && known.is_failure == is_failure;
    let place = causes.iter().position(is_it).unwrap_or_else(|| {
        causes.push(ImportCause {
            cause: cause.to_owned(),
            is_failure,
            ..ImportCause::default()
        });
        causes.len() - 1
    });
    causes[place].count += 1;
    if causes[place].examples.len() < EXAMPLES {
        causes[place].examples.push(problem.clone());
    }
    progress.problems.push(problem);
}
