//! Where the build and the Makefile leave their programs.

use std::env;
use std::path::{Path, PathBuf};

/// A program in the running profile's folder, such as `outrigger` or `examples/embed`.
pub fn program(name: &str) -> PathBuf {
    let path = with_ending(profile_dir().join(name));
    assert!(
        path.exists(),
        "{} is missing: run `make binaries`",
        path.display()
    );
    path
}

/// The engine that the sidecar will use.
pub fn engine() -> PathBuf {
    env::var_os("OUTRIGGER_ENGINE").map_or_else(|| program("deno"), PathBuf::from)
}

/// The top of the source tree.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A program in `target/tools`, which this target of the Makefile puts there.
pub fn tool(name: &str, make_target: &str) -> PathBuf {
    let path = profile_dir().with_file_name("tools").join(name);
    assert!(
        path.exists(),
        "{} is missing: run `make {make_target}`",
        path.display()
    );
    path
}

fn with_ending(path: PathBuf) -> PathBuf {
    match path.extension() {
        Some(_) => path,
        None => path.with_extension(env::consts::EXE_EXTENSION),
    }
}

/// Tests and benchmarks run from a folder below it.
fn profile_dir() -> PathBuf {
    let running = env::current_exe().unwrap();
    let mut folders = running.ancestors();
    let locked = folders.find(|folder| folder.join(".cargo-lock").exists());
    locked.expect("Cargo built this").to_owned()
}
