//! Runs one test file, and the mods that its tests start.

use std::path::Path;
use std::sync::Arc;

use outrigger_proto::v1::Fault;
use serde_json::{Value, json};

use super::mod_under_test::{Action, ModUnderTest};
use crate::mods::ModSource;
use crate::worker::{
    Engine, FromTests, Tester, explain_import, location_in, with_short_paths, without_engine_advice,
};

const MODS_PER_TEST: usize = 32;
const SHOWN_LOG_LINES: usize = 40;

pub enum Progress {
    /// What the test file itself logged.
    Log(String),
    Passed(String),
    Failed(String, Failure),
}

pub struct Failure {
    pub message: String,
    /// Empty when unknown.
    pub location: String,
    /// The last lines that the test's mods logged.
    pub mod_log: Vec<String>,
}

#[derive(serde::Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Request {
    Begin { name: String },
    Boot { now: f64 },
    Act { subject: usize, action: Box<Action> },
    Pass,
    Fail { message: String, stack: String },
    Finish,
}

/// Runs the tests of `file` whose names hold `filter`.
pub async fn run_file(
    engine: &Engine,
    source: &Arc<ModSource>,
    file: &Path,
    filter: &str,
    mut report: impl FnMut(Progress),
) {
    let mut test = Test::named(file.display().to_string());
    let run = async {
        let tests = source.entered_by(file).await;
        let mut tester = Tester::start(engine, tests.clone().into()).await?;
        let mut answer = Ok(json!({ "file": tests.get_module_url(), "filter": filter }));
        loop {
            tester.reply(answer).await;
            let request = loop {
                match tester.next().await? {
                    FromTests::Log(text) => report(Progress::Log(text)),
                    FromTests::Request(json) => break serde_json::from_slice(&json),
                }
            };
            answer = Ok(Value::Null);
            match request {
                Err(error) => answer = Err(format!("a wrong argument: {error}")),
                Ok(Request::Begin { name }) => test = Test::named(name),
                Ok(Request::Boot { now }) => answer = test.boot(engine, source, now).await,
                Ok(Request::Act { subject, action }) => answer = test.act(subject, *action).await,
                Ok(Request::Pass) => report(Progress::Passed(test.name.clone())),
                Ok(Request::Fail { message, stack }) => {
                    let location =
                        location_in(&stack, &tests).or_else(|| location_in(&message, &tests));
                    let message = without_engine_advice(&with_short_paths(&message, &tests));
                    let refusal = explain_import(&message, location.as_deref(), &tests);
                    let message = refusal.map_or(message, |refusal| format!("it {refusal}"));
                    report(test.failed(message, location.unwrap_or_default()));
                }
                Ok(Request::Finish) => return Ok::<_, Fault>(()),
            }
        }
    };
    if let Err(fault) = run.await {
        report(test.failed(fault.message, fault.location));
    }
}

/// The test that is running. Its mods end with it.
struct Test {
    name: String,
    subjects: Vec<ModUnderTest>,
    mod_log: Vec<String>,
}

impl Test {
    fn named(name: String) -> Self {
        Self {
            name,
            subjects: Vec::new(),
            mod_log: Vec::new(),
        }
    }

    async fn boot(
        &mut self,
        engine: &Engine,
        source: &Arc<ModSource>,
        now: f64,
    ) -> Result<Value, String> {
        if self.subjects.len() == MODS_PER_TEST {
            return Err(format!(
                "startMod: a test may start at most {MODS_PER_TEST} mods; split it"
            ));
        }
        let subject = ModUnderTest::boot(engine, source, now).await;
        self.subjects.push(subject.map_err(|fault| fault.message)?);
        Ok((self.subjects.len() - 1).into())
    }

    async fn act(&mut self, subject: usize, action: Action) -> Result<Value, String> {
        let subject = self.subjects.get_mut(subject).ok_or("that mod has ended")?;
        let outcome = subject.act(action).await?;
        let logs = outcome["logs"].as_array().into_iter().flatten();
        self.mod_log
            .extend(logs.filter_map(Value::as_str).map(str::to_owned));
        self.mod_log
            .drain(..self.mod_log.len().saturating_sub(SHOWN_LOG_LINES));
        Ok(outcome)
    }

    fn failed(&mut self, message: String, location: String) -> Progress {
        let mod_log = std::mem::take(&mut self.mod_log);
        Progress::Failed(
            self.name.clone(),
            Failure {
                message,
                location,
                mod_log,
            },
        )
    }
}
