//! `outrigger check`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use outrigger_bundler::PACKAGES_DIRECTORY;
use outrigger_proto::Contract;
use outrigger_proto::log::printable;
use outrigger_proto::v1::{FaultKind, NumberedCall};

use super::conflicts::{print_blocks, print_conflicts, read_base_calls};
use super::game::GameContract;
use super::packed_mods::{ArchiveCatalog, list_archives};
use super::report::{count, say, with_source};
use super::target;
use super::typescript;
use crate::mods::Found;
use crate::test_runner::dry_run;
use crate::worker::{Engine, list_content_calls};

const EXAMPLES: &str = "\
Examples:
  outrigger check
  outrigger check mods           every mod in the folder, with their dependencies and conflicts
  outrigger check mods --base base.json
  outrigger check index --game next.proto    every archive, against the game's next version
  outrigger check --no-types     for a mod without type annotations";

/// Checks a mod's manifest, content and types, and runs its setup and timers through the game's validators.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// A mod's directory or archive, or a directory of mods or of archives.
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Give the contract this version, to try mods whose manifests exclude its real one.
    #[arg(long, value_name = "VERSION")]
    as_version: Option<String>,
    /// Skip the type check.
    #[arg(long)]
    no_types: bool,
    /// The game's own entries of content, as {NAME: [ENTRY]}, for finding conflicts.
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
    #[command(flatten)]
    game: GameContract,
}

struct Checker {
    contract: Contract,
    engine: Engine,
    /// `None` with `--no-types`.
    deno: Option<Engine>,
    base: Option<Vec<NumberedCall>>,
    checked_count: usize,
    /// Each mod's id, or the path of its archive.
    failed_names: Vec<String>,
    has_cycle: bool,
}

impl Check {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let mut contract = self.game.of(&self.paths)?;
        if let Some(version) = self.as_version {
            contract = (contract.amended(|info| info.version = version)).context("--as-version")?;
        }
        let deno = (!self.no_types).then(|| Engine::deno(&contract));
        let base = self.base.map(|path| read_base_calls(&path, &contract));
        let mut checker = Checker {
            engine: Engine::find(&contract)?,
            deno: (deno.transpose())
                .context("checking types needs Deno; --no-types checks the rest")?,
            base: base.transpose()?,
            contract,
            checked_count: 0,
            failed_names: Vec::new(),
            has_cycle: false,
        };
        let mut archives = Vec::new();
        for path in &self.paths {
            match list_archives(path) {
                listed if listed.is_empty() => checker.check_directory(path).await?,
                listed => archives.extend(listed),
            }
        }
        let catalog = ArchiveCatalog::read(&archives);
        for path in &archives {
            checker.check_archive(path, &catalog).await;
        }
        if checker.checked_count > 1 || !archives.is_empty() {
            checker.print_summary();
        }
        Ok(
            match checker.failed_names.is_empty() && !checker.has_cycle {
                true => ExitCode::SUCCESS,
                false => ExitCode::FAILURE,
            },
        )
    }
}

impl Checker {
    async fn check_directory(&mut self, directory: &Path) -> anyhow::Result<()> {
        let found = target::mods_in(directory, &self.contract).await?;
        let mut declared = Vec::new();
        for one in &found {
            let errors = self.check_and_declare(one, true, &mut declared).await?;
            self.record_result(one.id.clone(), &errors);
        }
        self.has_cycle |= print_blocks(&found);
        print_conflicts(&self.contract, self.base.as_deref(), &declared)
    }

    /// Any error is that archive's, so that the others are still checked.
    async fn check_archive(&mut self, path: &Path, catalog: &ArchiveCatalog) {
        let check = async {
            let unpacked = catalog.unpack(path)?;
            let found = target::mods_in(unpacked.get_directory(), &self.contract).await?;
            // An archive has no types for its npm packages, so the type check could only fail.
            let has_packages = unpacked.get_directory().join(PACKAGES_DIRECTORY).exists();
            if has_packages && self.deno.is_some() {
                say(format!(
                    "{} has npm packages, so its types are not checked.",
                    path.display()
                ));
            }
            let mut declared = Vec::new();
            let errors = self
                .check_and_declare(&found[0], !has_packages, &mut declared)
                .await?;
            print_conflicts(&self.contract, self.base.as_deref(), &declared)?;
            anyhow::Ok(Vec::from_iter(
                errors.into_iter().map(|it| unpacked.restore_paths(it)),
            ))
        };
        let errors = check
            .await
            .unwrap_or_else(|error| vec![format!("{error:#}")]);
        self.record_result(path.display().to_string(), &errors);
    }

    /// Returns the mod's errors, and adds its content and that of its dependencies to `declared`.
    async fn check_and_declare(
        &self,
        found: &Found,
        has_types: bool,
        declared: &mut Vec<(String, Vec<NumberedCall>)>,
    ) -> anyhow::Result<Vec<String>> {
        // A patch may name an entry of a dependency that is not being checked.
        for source in found
            .source
            .iter()
            .flat_map(|it| it.with_dependencies().into_iter().rev())
        {
            if declared.iter().all(|(id, _)| *id != source.manifest.id) {
                declared.push((source.manifest.id.clone(), list_content_calls(source)));
            }
        }
        let deno = self.deno.as_ref().filter(|_| has_types);
        let (errors, setup_calls) = check_mod(found, &self.engine, deno).await?;
        if let Some((_, calls)) = declared.iter_mut().find(|(id, _)| *id == found.id) {
            calls.extend(setup_calls);
        }
        Ok(errors)
    }

    fn record_result(&mut self, name: String, errors: &[String]) {
        self.checked_count += 1;
        self.failed_names
            .extend((!errors.is_empty()).then_some(name));
        for error in errors {
            // `eprintln!` would panic once a reader such as `head` has exited.
            format!("error: {error}")
                .lines()
                .for_each(|line| drop(writeln!(io::stderr(), "{}", printable(line))));
        }
    }

    fn print_summary(&self) {
        let (checked, game) = (
            count(self.checked_count, "mod"),
            self.contract.info().title(),
        );
        let failed_count = self.failed_names.len();
        let passed_count = self.checked_count - failed_count;
        say(format!(
            "Checked {checked} against {game}: {passed_count} passed, {failed_count} failed."
        ));
        self.failed_names
            .iter()
            .for_each(|name| say(format!("  failed: {name}")));
    }
}

/// Returns the mod's errors, and the calls of its `setup`.
async fn check_mod(
    found: &Found,
    engine: &Engine,
    deno: Option<&Engine>,
) -> anyhow::Result<(Vec<String>, Vec<NumberedCall>)> {
    let source = match target::usable(found) {
        Ok(source) => source,
        Err(error) => return Ok((vec![error.to_string()], Vec::new())),
    };
    let type_errors = async {
        match deno {
            Some(deno) => typescript::check_types(deno, &source).await,
            None => Ok(None),
        }
    };
    let (type_errors, setup) = tokio::join!(type_errors, dry_run(engine, &source));
    let (id, version) = (&source.manifest.id, &source.manifest.version);
    let mut errors = Vec::from_iter(
        type_errors?.map(|errors| format!("{id} {version} fails the type check\n{errors}")),
    );
    match &setup {
        Err(fault) => {
            // The type check repeats a syntax error or an unresolved import.
            let is_repeated = |error: &String| {
                fault.kind() == FaultKind::Load && typescript::has_module_error(error)
            };
            errors.retain(|error| !is_repeated(error));
            errors.push(with_source(&fault.message, &found.dir, &fault.location));
        }
        Ok(calls) if errors.is_empty() => {
            let mut report = format!("{id} {version} is fine.");
            if source.manifest.has_content() {
                let calls = list_content_calls(&source);
                report += &format!(" Its files declare {}.", summary(&calls, engine.contract()));
            }
            if source.has_code() {
                report += &format!(" Its setup calls {}.", summary(calls, engine.contract()));
            }
            say(report);
        }
        Ok(_) => {}
    }
    Ok((errors, setup.unwrap_or_default()))
}

fn summary(calls: &[NumberedCall], contract: &Contract) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for call in calls
        .iter()
        .filter_map(|made| contract.calls().at(made.call.as_ref()?.number))
    {
        *counts.entry(call.name()).or_default() += 1;
    }
    let describe = |(name, count): (&str, _)| match count {
        1 => name.to_owned(),
        _ => format!("{name} {count} times"),
    };
    let names: Vec<_> = counts.into_iter().map(describe).collect();
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(", ")
    }
}
