//! A child process whose output is kept.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::Value;

use crate::os::{self, Signal};
use crate::wait_for;

/// How much of its output a failing test shows.
const SHOWN_LINES: usize = 60;

/// A running program. Dropping it kills and reaps it.
pub struct Process {
    child: Mutex<Child>,
    description: String,
    stdout: Capture,
    stderr: Capture,
}

/// What a program left behind.
#[derive(Debug)]
pub struct Finished {
    /// Its exit status, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Runs a program to its end.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    Process::spawn(command).finish()
}

impl Process {
    /// Starts a program. Its input stays open and empty.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let description = format!("{command:?}");
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().expect(&description);
        Self {
            stdout: Capture::of(child.stdout.take().unwrap()),
            stderr: Capture::of(child.stderr.take().unwrap()),
            child: Mutex::new(child),
            description,
        }
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// Closes its standard input.
    pub fn close_stdin(&self) {
        self.child.lock().unwrap().stdin = None;
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        os::signal(self.pid(), signal);
    }

    /// How it ended, if it has.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().unwrap().try_wait().unwrap()
    }

    /// The whole lines of its standard output so far.
    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    /// The whole lines of its standard error so far.
    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Waits for a line of standard error that holds each of `parts`.
    #[track_caller]
    pub fn wait_log(&self, parts: &[&str]) -> String {
        wait_for(&format!("a line with {parts:?}"), || {
            let text = self.stderr();
            let line = text
                .lines()
                .find(|line| parts.iter().all(|part| crate::mentions(line, part)));
            line.map(str::to_owned)
        })
    }

    /// What a mod has reported under `name` so far. See [`Mod::setup`](crate::Mod::setup).
    pub fn reports(&self, mod_id: &str, name: &str) -> Vec<Value> {
        let (text, prefix) = (self.stderr(), format!("[{mod_id}] {name} "));
        let values = text.lines().filter_map(|line| line.strip_prefix(&prefix));
        values
            .map(|json| serde_json::from_str(json).expect(json))
            .collect()
    }

    /// Waits until a mod has made at least `count` reports under `name`, and returns all.
    #[track_caller]
    pub fn wait_reports(&self, mod_id: &str, name: &str, count: usize) -> Vec<Value> {
        wait_for(&format!("{count} reports of {name} from {mod_id}"), || {
            Some(self.reports(mod_id, name)).filter(|reports| reports.len() >= count)
        })
    }

    /// Waits for a mod's first report under `name`.
    #[track_caller]
    pub fn report(&self, mod_id: &str, name: &str) -> Value {
        self.wait_reports(mod_id, name, 1).swap_remove(0)
    }

    /// Waits until it has exited and nothing holds its output open.
    #[track_caller]
    pub fn finish(&self) -> Finished {
        let is_read = || self.stdout.reader.is_finished() && self.stderr.reader.is_finished();
        let status = wait_for("the program to end", || {
            self.exit_status().filter(|_| is_read())
        });
        Finished {
            code: status.code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(child) = self.child.get_mut() {
            let _ = child.kill();
            let _ = child.wait();
        }
        if thread::panicking() {
            let output = self.stdout() + &self.stderr();
            let skipped = output.lines().count().saturating_sub(SHOWN_LINES);
            eprintln!("--- {}", self.description);
            output
                .lines()
                .skip(skipped)
                .for_each(|line| eprintln!("{line:.600}"));
        }
    }
}

impl Finished {
    /// Its standard output, after asserting that it succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its standard output as JSON, after asserting that it succeeded.
    #[track_caller]
    pub fn json(self) -> Value {
        let stdout = self.success();
        serde_json::from_str(&stdout).expect(&stdout)
    }

    /// Its standard error, after asserting that it exited with a failure.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(self.code.is_some_and(|code| code != 0), "{self:?}");
        self.stderr
    }
}

struct Capture {
    text: Arc<Mutex<String>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(pipe: impl Read + Send + 'static) -> Self {
        let text = Arc::new(Mutex::new(String::new()));
        let shared = text.clone();
        let reader = thread::spawn(move || {
            for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
                *shared.lock().unwrap() += &(String::from_utf8_lossy(&line) + "\n");
            }
        });
        Self { text, reader }
    }

    fn text(&self) -> String {
        self.text.lock().unwrap().clone()
    }
}
