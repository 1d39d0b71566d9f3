//! The example game of another genre, with a healthy mod beside a misbehaving one.

use std::path::PathBuf;

use harness::v1::{Fault, FaultKind};
use harness::{Home, Mod, Process, Role, Server, repository, wait_until};
use serde_json::json;

use super::enclosure::{CULPRIT, Pen, WITNESS, animal};

pub struct Orchard {
    game: Process,
    sidecar: Server,
    home: Home,
    witness_pid: u32,
}

fn contract() -> PathBuf {
    repository().join("game-client/host/examples/orchard/orchard.proto")
}

impl Orchard {
    fn sales(&self) -> usize {
        self.game.stdout().matches("witness buys").count()
    }
}

impl Pen for Orchard {
    const EVENT: &str = "frost.came";

    /// The game attaches to a sidecar that has these budgets.
    fn new(budgets: &str) -> Self {
        let home = Home::new().with_mod(&Mod::new(WITNESS, &Self::animal("witness")));
        let mut serve = home.command("outrigger");
        serve.args(["serve", "--mods", "mods", "--budget", budgets, "--game"]);
        let run_dir = home.path("defaults/outrigger-orchard");
        let sidecar = Server::start(serve.arg(contract()), Role::Sidecar, &run_dir);
        let game = Process::spawn(home.command("examples/orchard").arg("unused"));
        wait_until("the first sale", || game.stdout().contains("witness buys"));
        Self {
            witness_pid: sidecar.wait_running(WITNESS).pid,
            game,
            sidecar,
            home,
        }
    }

    /// This game's own form of the mod, if it has one.
    fn animal(name: &str) -> String {
        let own = format!("orchard/{name}");
        match repository()
            .join(format!("integration-tests/zoo/{own}.ts"))
            .exists()
        {
            true => animal(&own),
            false => animal(name).replace("library.chartAdd", Self::EVENT),
        }
    }

    fn home(&self) -> &Home {
        &self.home
    }

    fn admit(&self, culprit: &Mod) -> u32 {
        self.home.install(culprit);
        self.sidecar.wait_running(CULPRIT).pid
    }

    fn provoke(&self) {
        let request = json!({ "modId": CULPRIT, "event": { "frostCame": { "number": 1 } } });
        let answer = self
            .sidecar
            .grpcurl(Role::Sidecar)
            .call("Mods/Emit", request);
        assert_eq!(answer.json()["listeners"], 1);
    }

    /// A sale takes an event, a hook, a query and their answers, all from the game thread.
    fn fault_after(&self, kind: FaultKind, mischief: impl FnOnce()) -> Fault {
        mischief();
        let fault = self.sidecar.wait_fault(CULPRIT);
        assert_eq!(fault.kind(), kind, "{fault:?}");
        self.game.wait_log(&["error [culprit]", "culprit 1.2.3"]);

        let (sales, days) = (self.sales(), self.game.reports(WITNESS, "gaps").len());
        wait_until("another sale", || self.sales() > sales);
        assert_eq!(self.game.wait_reports(WITNESS, "gaps", days + 1)[days], 0);
        let witness = self.sidecar.mod_info(WITNESS);
        assert_eq!((witness.pid, witness.fault), (self.witness_pid, None));
        fault
    }
}
