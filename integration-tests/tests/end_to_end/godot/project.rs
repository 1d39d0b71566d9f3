//! A Godot project in a temporary directory, and the ways to run it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use harness::os::{self, Signal};
use harness::{Finished, Home, Process, repository, run, wait_for};

/// Every default directory of Godot's and of Outrigger's is inside `home`.
pub struct Project {
    pub home: Home,
}

/// A virtual X display, which ends on drop.
pub struct Display {
    /// The value of `DISPLAY`.
    pub name: String,
    server: Process,
}

impl Project {
    /// Copies the project in `source`, a path in the repository, and adds the debug addon.
    pub fn copy_from(source: &str) -> Self {
        let project = Self { home: Home::new() };
        let mut copy = Command::new("cp");
        // A checkout's demo may hold an earlier addon, whose binaries are large.
        for entry in fs::read_dir(repository().join(source)).unwrap().flatten() {
            if entry.file_name() != "addons" && entry.file_name() != ".godot" {
                copy.arg(entry.path());
            }
        }
        project.write(".godot/extension_list.cfg", EXTENSION_LIST);
        run(copy.arg("-R").arg(project.get_path(""))).success();
        let script = repository().join(".ci/dist/godot-addon");
        run(Command::new(script).arg(project.get_path(""))).success();
        project
    }

    /// Creates a directory with only the addon, from the zip that `make dist-godot` would pack of
    /// the debug build. No file in it is executable, as after Godot's own installer.
    pub fn create_from_zip() -> Self {
        let project = Self { home: Home::new() };
        project.write(".godot/extension_list.cfg", EXTENSION_LIST);
        let mut pack = Command::new(repository().join(".ci/dist/pack-godot"));
        let archive = run(pack.arg(project.home.path("dist")).arg("debug")).success();
        let mut unzip = Command::new("unzip");
        unzip.args(["-q", archive.trim(), "-d"]);
        run(unzip.arg(project.get_path(""))).success();
        fs::remove_file(archive.trim()).unwrap();
        clear_executable_bits(&project.get_path("addons"));
        project
    }

    /// Returns a path inside the project, such as `mods/kale/mod.json`.
    pub fn get_path(&self, relative: &str) -> PathBuf {
        self.home.path("project").join(relative)
    }

    /// Writes a file of the project, and the directories above it.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        self.home.write(&format!("project/{relative}"), contents)
    }

    /// Returns a command that runs `executable` with Godot's system libraries.
    pub fn create_command(&self, executable: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(get_godot_script());
        command
            .current_dir(self.home.path(""))
            .args(["exec", "env"]);
        // The script finds Godot by the real home, so the variables apply only after it.
        for (name, value) in self.home.foreign_command("godot").get_envs() {
            let value = value.unwrap_or_default();
            command.arg(OsString::from_iter([name, "=".as_ref(), value]));
        }
        command.arg(executable);
        command
    }

    /// Returns `godot --headless` on this project.
    pub fn create_headless_command(&self) -> Command {
        let mut command = self.create_command("godot");
        command
            .args(["--headless", "--path"])
            .arg(self.get_path(""));
        command
    }

    /// Returns `godot` on this project, with a window on `display`.
    pub fn create_window_command(&self, display: &Display) -> Command {
        let mut command = self.create_command("godot");
        command
            .env("DISPLAY", &display.name)
            .env_remove("WAYLAND_DISPLAY");
        command.args(["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]);
        command.arg("--path").arg(self.get_path(""));
        command
    }

    /// Runs the editor once, which global classes, resources and the plugin need.
    pub fn import(&self) {
        assert_no_errors(run(self.create_headless_command().arg("--import")));
    }

    /// Makes a release export outside the project, deletes the project, and returns the executable.
    pub fn export(&self) -> PathBuf {
        let template = run(Command::new(get_godot_script()).arg("template")).success();
        self.write(
            "export_presets.cfg",
            EXPORT_PRESETS.replace("TEMPLATE", template.trim()),
        );
        let executable = self.home.path("export/game.x86_64");
        fs::create_dir_all(self.home.path("export")).unwrap();
        let mut command = self.create_headless_command();
        assert_no_errors(run(command
            .args(["--export-release", "Linux"])
            .arg(&executable)));
        fs::remove_dir_all(self.get_path("")).unwrap();
        executable
    }
}

/// Godot 4.6 crashes at the end of a headless import in which it first finds an extension.
const EXTENSION_LIST: &str = "res://addons/outrigger/outrigger.gdextension\n";

const EXPORT_PRESETS: &str = r#"[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""

[preset.0.options]
custom_template/release="TEMPLATE"
binary_format/architecture="x86_64"
"#;

impl Display {
    pub fn start() -> Self {
        let flags = "-displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset".split(' ');
        let server = Process::spawn(Command::new("Xvfb").args(flags));
        let number = wait_for("a display", || server.stdout().trim().parse::<u32>().ok());
        Self {
            name: format!(":{number}"),
            server,
        }
    }
}

/// After `SIGKILL`, the server would leave its socket behind.
impl Drop for Display {
    fn drop(&mut self) {
        self.server.signal(Signal::TERM);
        os::wait_gone(&[self.server.pid()]);
    }
}

/// Asserts that Godot succeeded with no error or leak, and returns its standard output.
#[track_caller]
pub fn assert_no_errors(finished: Finished) -> String {
    let has_error = ["ERROR", "leaked"]
        .iter()
        .any(|it| finished.stderr.contains(it));
    assert!(!has_error, "{}{}", finished.stdout, finished.stderr);
    finished.success()
}

pub fn clear_executable_bits(directory: &Path) {
    let mut find = Command::new("find");
    find.arg(directory)
        .args("-type f -exec chmod a-x {} +".split(' '));
    run(&mut find).success();
}

fn get_godot_script() -> PathBuf {
    repository().join(".ci/tools/godot")
}
