//! Finds the sidecar's executable.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};

use crate::ffi::get_library_path;
use crate::files::globalize_path;

/// Returns the first candidate that exists, or else the path where the addon should have it.
pub fn find_sidecar() -> PathBuf {
    if let Some(path) = env::var_os("OUTRIGGER_SIDECAR").filter(|path| !path.is_empty()) {
        return path.into();
    }
    let name = format!("outrigger{EXE_SUFFIX}");
    let library = globalize_path(&get_library_path().to_string()).unwrap_or_default();
    let (shipped, game) = (
        library.with_file_name(&name),
        env::current_exe().unwrap_or_default(),
    );
    let search_path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&search_path).map(|directory| directory.join(&name));
    let mut candidates = [shipped.clone(), game.with_file_name(&name)]
        .into_iter()
        .chain(on_path);
    let found = candidates.find(|path| path.is_absolute() && path.is_file() && *path != game);
    found
        .inspect(|path| restore_permissions(path))
        .unwrap_or(shipped)
}

/// Godot's asset library and many zip tools drop the executable bit. If this fails, starting the
/// sidecar reports the file's mode.
#[cfg(unix)]
fn restore_permissions(sidecar: &Path) {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    for path in [sidecar, &sidecar.with_file_name("deno")] {
        if let Ok(mode) = fs::metadata(path).map(|it| it.permissions().mode())
            && mode & 0o100 == 0
        {
            // Whoever may read it may execute it.
            let _ = fs::set_permissions(path, Permissions::from_mode(mode | ((mode & 0o444) >> 2)));
        }
    }
}

#[cfg(windows)]
fn restore_permissions(_sidecar: &Path) {}
