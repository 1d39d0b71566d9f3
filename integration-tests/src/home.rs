//! The folders of one test.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Launch, Mod, Role, os, program};

/// A temporary folder with `mods`, `data` and `run` in it.
pub struct Home(TempDir);

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    /// A home with no mod and no library.
    pub fn new() -> Self {
        let home = Self(TempDir::with_prefix("outrigger-test-").unwrap());
        fs::create_dir(home.path("mods")).unwrap();
        home
    }

    /// A path inside the home, such as `mods/skills/main.ts`.
    pub fn path(&self, relative: &str) -> PathBuf {
        (self.0.path()).join(relative.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// This home, with the mod installed.
    pub fn with_mod(self, files: &Mod) -> Self {
        self.install(files);
        self
    }

    /// Adds or replaces a mod in one step, so that a running sidecar never sees half of it.
    pub fn install(&self, files: &Mod) {
        let staged = TempDir::new_in(&self.0).unwrap();
        files.write(staged.path());
        os::put_folder(staged.path(), &self.path("mods").join(&files.folder));
    }

    /// Removes a mod in one step.
    pub fn uninstall(&self, folder: &str) {
        let bin = TempDir::new_in(&self.0).unwrap();
        fs::rename(self.path("mods").join(folder), bin.path().join("mod")).unwrap();
    }

    /// A built program, whose default folders are all inside this home.
    pub fn command(&self, name: &str) -> Command {
        self.foreign_command(program(name))
    }

    /// Any program, with its default folders inside this home.
    pub fn foreign_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("HOME", self.0.path());
        command.env("LOCALAPPDATA", self.path("defaults"));
        for kind in [
            "CACHE_HOME",
            "CONFIG_HOME",
            "DATA_HOME",
            "STATE_HOME",
            "RUNTIME_DIR",
        ] {
            command.env(format!("XDG_{kind}"), self.path("defaults"));
        }
        command
    }

    /// `outrigger-game SUBCOMMAND` on this home's library.
    pub fn game_command(&self, subcommand: &str) -> Command {
        let mut command = self.command("outrigger-game");
        command.arg(subcommand).arg("--data").arg(self.path("data"));
        command
    }

    /// `outrigger serve` on this home's mods, ready to start.
    pub fn sidecar(&self) -> Launch {
        let mut command = self.command("outrigger");
        command.arg("serve");
        Launch::new(command, Role::Sidecar, self)
    }

    /// `outrigger-game serve` on this home's library and mods, ready to start.
    pub fn game(&self) -> Launch {
        Launch::new(self.game_command("serve"), Role::Game, self)
    }
}
