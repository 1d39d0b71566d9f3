//! Real charts and plays against their true results.
//!
//! The corpus is other people's work and not part of the project. It is looked for in
//! `OUTRIGGER_CORPUS`, or else in `../shared/corpus`; without it, these tests are ignored.

#[path = "../../examples/measure/accuracy.rs"]
mod accuracy;
mod charts;
#[path = "../../examples/measure/plays.rs"]
mod plays;
mod replays;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn(&Corpus));

fn main() -> ExitCode {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let folder = std::env::var_os("OUTRIGGER_CORPUS").map_or(beside, PathBuf::from);
    let absent = !folder.is_dir();
    if absent {
        eprintln!("skipped: there is no corpus at {}", folder.display());
    }
    let trials = [charts::TESTS, replays::TESTS]
        .concat()
        .into_iter()
        .map(|(name, test)| {
            let corpus = Corpus(folder.clone());
            let trial = Trial::test(format!("corpus::{name}"), move || {
                test(&corpus);
                Ok(())
            });
            trial.with_ignored_flag(absent)
        });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

struct Corpus(PathBuf);

impl Corpus {
    fn bytes(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.0.join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    /// The files of a folder, by their paths from the corpus.
    fn files(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.join(folder)).unwrap();
        let path = |name: std::ffi::OsString| format!("{folder}/{}", name.display());
        let mut files: Vec<_> = entries
            .map(|entry| path(entry.unwrap().file_name()))
            .collect();
        files.sort();
        assert!(!files.is_empty(), "{folder} is empty");
        files
    }

    /// The rows of a table, by column name.
    fn table(&self, file: &str) -> Vec<HashMap<String, String>> {
        let text = String::from_utf8(self.bytes(file)).unwrap();
        let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
        let names = lines.next().unwrap();
        let rows: Vec<_> = lines.map(|row| names.clone().zip(row).collect()).collect();
        assert!(!rows.is_empty(), "{file} is empty");
        rows
    }
}
