//! `outrigger replay`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use outrigger_proto::check::checked;
use outrigger_proto::v1::{Fault, FaultKind};

use super::inspect::Inspect;
use super::profile::ProfileSession;
use super::report::{count, say, with_source};
use super::target;
use crate::mods;
use crate::recording::{About, Recording, Step};
use crate::test_runner::replay::replay;
use crate::worker::Engine;

const EXAMPLES: &str = "\
Examples:
  outrigger replay
  outrigger replay ~/.cache/outrigger/recordings/1798912800000-my-mod-x3Qe.recording
  outrigger replay from-a-player.recording --mod ./my-mod --inspect
  outrigger replay recordings --mod .
  outrigger replay --profile

The exit status is 1 if the mod faults, or if its output differs from that of a run which
`--record` recorded and which had no fault. Otherwise it is 0.";

/// Gives a mod a recorded run again, to reproduce a fault, to see whether an edit fixes it, or to
/// find where its output has changed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// A recording, which a fault's log line or `--record` names, or a directory of recordings
    /// [default: the newest]
    file: Option<PathBuf>,
    /// The mod's folder [default: where it was when it was recorded]
    #[arg(long = "mod", value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Look only for faults, and do not compare the mod's output with the recorded one.
    #[arg(long)]
    ignore_output: bool,
    /// Print the lines that take the most time, and write a CPU profile [default: MOD_ID.cpuprofile]
    #[arg(
        long,
        value_name = "FILE",
        require_equals = true,
        conflicts_with = "inspection"
    )]
    profile: Option<Option<PathBuf>>,
    #[command(flatten)]
    inspect: Inspect,
}

impl Replay {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let path = self.file.clone().map_or_else(Recording::newest, Ok)?;
        ensure!(
            self.profile.is_none() || !path.is_dir(),
            "--profile takes one recording, and {} is a directory",
            path.display()
        );
        let has_passed = match path.is_dir() {
            true => self.replay_directory(&path).await?,
            false => self.replay_recording(Recording::open(&path)?).await?,
        };
        Ok(ExitCode::from(u8::from(!has_passed)))
    }

    /// Returns whether every recording passes. With `--mod`, it skips those of other mods.
    async fn replay_directory(&self, directory: &Path) -> anyhow::Result<bool> {
        let mod_id = self.dir.clone().map(|dir| mods::read(dir).id);
        let (mut replayed_count, mut failed_count) = (0, 0);
        for file in Recording::list_in(directory) {
            let recording = Recording::open(&file)?;
            if mod_id
                .as_ref()
                .is_none_or(|id| *id == recording.about.mod_id)
            {
                say(file.display().to_string());
                replayed_count += 1;
                failed_count += usize::from(!self.replay_recording(recording).await?);
                say("\n");
            }
        }
        ensure!(
            replayed_count > 0,
            "{} has no recording{}; `outrigger serve --record DIR` writes them",
            directory.display(),
            mod_id.map_or_default(|id| format!(" of {id}"))
        );
        let replayed = count(replayed_count, "recording");
        say(format!("Replayed {replayed}: {failed_count} failed."));
        Ok(failed_count == 0)
    }

    /// Prints the result, and returns whether the mod passes.
    async fn replay_recording(&self, recording: Recording) -> anyhow::Result<bool> {
        let Recording {
            mut about,
            mut steps,
        } = recording;
        about.budgets = checked(&about.budgets)?;
        let id = &about.mod_id;
        let dir = (self.dir.clone()).unwrap_or_else(|| about.mod_dir.clone().into());
        ensure!(
            dir.is_dir(),
            "{id} is not in {}; name its folder with --mod",
            dir.display()
        );
        let contract = about.contract()?;
        let source = target::mod_in(&dir, &contract).await?;
        ensure!(
            source.manifest.id == *id,
            "the recording is of {id}, but {} holds {}",
            dir.display(),
            source.manifest.id
        );
        let is_edited = !source.has_fingerprint(&about.fingerprint);
        say(introduction(&about, &steps, is_edited));

        let is_output = |step: &Step| matches!(step, Step::Outputs(_));
        let output_note = if self.ignore_output {
            Some("Its output was not compared.")
        } else if about.lost_steps > 0 {
            Some("Its output was not compared, since a part of the run is missing.")
        } else if !steps.iter().any(is_output) {
            Some("This recording holds no output to compare; record the run again.")
        } else {
            None
        };
        steps.retain(|step| output_note.is_none() || !is_output(step));

        // A replay is over before anybody could attach, so it always waits.
        let inspector = self.inspect.open(id, true).await?;
        let profile = self
            .profile
            .clone()
            .map(|path| ProfileSession::new(path, id))
            .transpose()?;
        let engine = match &profile {
            Some(profile) => profile.create_engine(&contract)?,
            None => Engine::for_inspector(inspector, &contract).context("cannot replay")?,
        };
        let result = replay(&engine, &source, &about, steps).await;
        if let Some(profile) = profile {
            profile.report(&source, result.is_err())?;
        }
        let fault = match result {
            Ok(difference) => {
                let Some(recorded) = &about.fault else {
                    let note = output_note.unwrap_or("The output is the same as the recorded one.");
                    let no_fault = || format!("No fault. {note}");
                    say(difference
                        .as_ref()
                        .map_or_else(no_fault, ToString::to_string));
                    return Ok(difference.is_none());
                };
                // A fix may well change the output, so only the fault decides.
                difference.inspect(|difference| say(difference.to_string()));
                say(describe_absent_fault(recorded, &about, is_edited));
                return Ok(true);
            }
            Err(fault) if fault.kind() == FaultKind::Engine => bail!(fault.message),
            Err(fault) => fault,
        };
        let verdict = verdict(about.fault.as_ref(), &fault, is_edited);
        say(with_source(
            &format!("{verdict}: {}", fault.message),
            &dir,
            &fault.location,
        ));
        Ok(false)
    }
}

fn introduction(about: &About, steps: &[Step], is_edited: bool) -> String {
    let turns = steps.iter().filter(|step| matches!(step, Step::Input(_)));
    let mut lines = vec![format!(
        "Replaying {} of {} {}.",
        count(turns.count(), "input"),
        about.mod_id,
        about.mod_version
    )];
    lines.extend(
        about
            .fault
            .iter()
            .map(|fault| format!("Recorded fault: {}", fault.message)),
    );
    if is_edited {
        lines.push("The mod's files have changed since.".to_owned());
    }
    if about.lost_steps > 0 {
        lines.push(
            "This recording is too short to be exact: it holds setup and the end of the run, but not \
             all that lay between. `--record` keeps a whole run, up to 256 MiB."
                .to_owned(),
        );
    }
    lines.join("\n")
}

fn verdict(recorded: Option<&Fault>, fault: &Fault, is_edited: bool) -> &'static str {
    let Some(recorded) = recorded else {
        return "A fault";
    };
    // Which time budget a handler meets first depends on the machine.
    let is_overtime = |fault: &Fault| matches!(fault.kind(), FaultKind::Cpu | FaultKind::Wall);
    let are_overtime = is_overtime(recorded) && is_overtime(fault);
    let is_alike = recorded.during == fault.during && (are_overtime || recorded.kind == fault.kind);
    // So does which allocation finds no memory.
    let may_differ = are_overtime || fault.kind() == FaultKind::Memory;
    match is_alike {
        true if is_edited => "It still faults",
        true if may_differ || recorded.message == fault.message => "Reproduced the fault",
        _ => "Another fault",
    }
}

fn describe_absent_fault(recorded: &Fault, about: &About, is_edited: bool) -> &'static str {
    match recorded.kind() {
        FaultKind::Backlog | FaultKind::Exit => {
            "No fault, which proves nothing: that one came from the pace of events or from outside the mod."
        }
        _ if about.lost_steps > 0 && is_edited => {
            "No fault. That shows a fix only if this recording reproduced the fault before the edit."
        }
        _ if about.lost_steps > 0 => "Not reproduced: the cause may lie in the missing part.",
        _ if is_edited => "Fixed: the edited mod gets through the recording with no fault.",
        _ => "Not reproduced: the fault depends on the machine's speed, memory or time zone.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fault_that_depends_on_the_machine_may_read_differently() {
        let fault = |kind: FaultKind, message: &str| Fault {
            kind: kind.into(),
            message: message.to_owned(),
            ..Fault::default()
        };
        for (kind, expected) in [
            (FaultKind::Memory, "Reproduced the fault"),
            (FaultKind::Cpu, "Reproduced the fault"),
            (FaultKind::Throw, "Another fault"),
        ] {
            let (recorded, replayed) = (fault(kind, "at line 1"), fault(kind, "at line 2"));
            assert_eq!(verdict(Some(&recorded), &replayed, false), expected);
        }
    }
}
