//! A game with a healthy mod, the witness, beside a misbehaving one, the culprit.

use std::cell::Cell;
use std::fs;

use harness::v1::{Fault, FaultKind, ResolvedTabs};
use harness::{Home, Mod, Recording, Server, assert_mentions, repository, wait_for};
use serde_json::json;

pub const CULPRIT: &str = "culprit";
pub const WITNESS: &str = "witness";
/// Makes a playback of the library's first chart last about a quarter of a second.
const SPEED: f64 = 50.0;

pub struct Enclosure {
    pub game: Server,
    pub home: Home,
    witness_pid: u32,
    tabs: Recording<ResolvedTabs>,
    plays: Cell<usize>,
    hits: Cell<u32>,
}

/// The source of a mod in `integration-tests/zoo`.
pub fn animal(name: &str) -> String {
    fs::read_to_string(repository().join(format!("integration-tests/zoo/{name}.ts"))).unwrap()
}

impl Enclosure {
    /// With the witness running, and no culprit yet.
    pub fn new(budgets: &str) -> Self {
        let home = Home::new()
            .with_library()
            .with_mod(&Mod::new(WITNESS, &animal("witness")));
        let game = home.game().budget(budgets).start();
        game.wait_all_running(1);
        Self {
            witness_pid: game.wait_running(WITNESS).pid,
            tabs: game.watch_tabs(),
            plays: Cell::new(0),
            hits: Cell::new(0),
            game,
            home,
        }
    }

    /// Installs a culprit that is healthy for now, and returns its process id.
    pub fn admit(&self, culprit: &Mod) -> u32 {
        self.home.install(culprit);
        self.game.wait_running(CULPRIT).pid
    }

    /// Sends the culprit the event on which the zoo's mods misbehave.
    pub fn provoke(&self) {
        assert_eq!(self.game.emit(CULPRIT, "library.chartAdd", json!({})), 1);
    }

    /// Does `mischief` during a playback, and keeps playing until `outcome` gives a value.
    pub fn during_play<T>(
        &self,
        mischief: impl FnOnce(),
        mut outcome: impl FnMut() -> Option<T>,
    ) -> T {
        self.start_play();
        mischief();
        let value = wait_for("the mischief to take effect", || {
            let value = outcome();
            if value.is_none() && self.game.reports(WITNESS, "seen").len() == self.plays.get() {
                self.start_play();
            }
            value
        });
        self.assert_unharmed();
        value
    }

    /// The culprit's fault after `mischief`, which must be logged under its id and version.
    pub fn fault_after(&self, kind: FaultKind, mischief: impl FnOnce()) -> Fault {
        let fault = self.during_play(mischief, || {
            self.game
                .mods()
                .mods
                .into_iter()
                .find(|info| info.id == CULPRIT)?
                .fault
        });
        assert_eq!(fault.kind(), kind, "{fault:?}");
        let name = if kind == FaultKind::Manifest {
            CULPRIT
        } else {
            "culprit 1.2.3"
        };
        assert_mentions(&fault.message, &[name]);
        self.game.wait_log(&["error [culprit]", name]);
        fault
    }

    /// Plays a chart to its end.
    #[cfg(unix)]
    pub fn play(&self, chart_id: u64, speed: f64) {
        self.start(chart_id, speed);
        self.game.wait_reports(WITNESS, "seen", self.plays.get());
    }

    fn start_play(&self) {
        self.start(1, SPEED);
    }

    fn start(&self, chart_id: u64, speed: f64) {
        self.hits
            .set(self.hits.get() + self.game.play(chart_id, speed).hits);
        self.plays.set(self.plays.get() + 1);
    }

    /// Hits come from the game thread, so one more whole play shows that it ticks on.
    pub fn assert_unharmed(&self) {
        self.game.wait_reports(WITNESS, "seen", self.plays.get());
        let ticks = self.game.ticks();
        self.start_play();
        let seen = self
            .game
            .wait_reports(WITNESS, "seen", self.plays.get())
            .pop();
        assert_eq!(
            seen,
            Some(json!({ "starts": self.plays.get(), "hits": self.hits.get(), "gaps": 0 }))
        );
        assert!(self.game.ticks() > ticks);

        let witness = self.game.mod_info(WITNESS);
        assert_eq!((witness.pid, witness.fault), (self.witness_pid, None));
        assert_eq!(self.game.state().sidecar.unwrap().fault, "");
        for tabs in self.tabs.all() {
            let keys: Vec<_> = tabs.tabs.iter().map(|tab| &tab.key).collect();
            assert_eq!(keys, ["witness/main"]);
        }
    }
}

/// A game that the zoo's mods can be let loose in.
pub trait Pen {
    /// The event on which most of them misbehave.
    const EVENT: &str;

    fn new(budgets: &str) -> Self;
    fn animal(name: &str) -> String;
    fn home(&self) -> &Home;
    fn admit(&self, culprit: &Mod) -> u32;
    fn provoke(&self);
    fn fault_after(&self, kind: FaultKind, mischief: impl FnOnce()) -> Fault;
}

impl Pen for Enclosure {
    const EVENT: &str = "library.chartAdd";

    fn new(budgets: &str) -> Self {
        Self::new(budgets)
    }

    fn animal(name: &str) -> String {
        animal(name)
    }

    fn home(&self) -> &Home {
        &self.home
    }

    fn admit(&self, culprit: &Mod) -> u32 {
        self.admit(culprit)
    }

    fn provoke(&self) {
        self.provoke();
    }

    fn fault_after(&self, kind: FaultKind, mischief: impl FnOnce()) -> Fault {
        self.fault_after(kind, mischief)
    }
}
