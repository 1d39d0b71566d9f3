//! Joins progression to the host, which brings it the mods' catalogues and reports.

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_host::check::{Declarations, KitChecks};
use outrigger_host::{Builder, DataOwner, Extension, ModSender, v1};
use outrigger_proto_progression::{KIT_NAME, ProgressionDeclarations};
use parking_lot::Mutex;

use crate::rules::IndexedCatalogue;
use crate::state::{OnStoreError, Recipient};
use crate::{GAME, LOCAL_PLAYER, Progression, Report, grpc, writer};

impl Progression {
    /// Has this host's mods fill the codex, and serves `Progression` on its
    /// socket. With a key it serves `ProgressionAdmin` too, to whoever holds it.
    pub fn attach(&self, host: Builder, admin_key: Option<String>) -> Builder {
        let progression = self.clone();
        host.extension(self.extension())
            .services(move |control, services| {
                if control.contract().has_kit(KIT_NAME) {
                    grpc::add_services(services, &progression, admin_key.as_deref());
                }
            })
    }

    /// What [`attach`](Self::attach) gives the host. A command that removes a
    /// mod's data with no host running needs it too.
    pub fn extension(&self) -> Arc<dyn Extension> {
        Arc::new(Link {
            progression: self.clone(),
            owners: Mutex::default(),
            workers: Arc::default(),
        })
    }
}

/// Both maps are by mod id.
struct Link {
    progression: Progression,
    owners: Mutex<HashMap<String, DataOwner>>,
    workers: Arc<Mutex<HashMap<String, v1::WorkerId>>>,
}

impl Extension for Link {
    fn register_checks(&self, checks: &mut KitChecks) {
        checks.register::<ProgressionDeclarations>(KIT_NAME);
    }

    fn start(&self, mods: ModSender) {
        let workers = Arc::clone(&self.workers);
        (self.progression.shared).set_messenger(Box::new(
            move |recipient, event| match recipient {
                Recipient::Worker(mod_id) => {
                    if let Some(worker) = workers.lock().get(mod_id) {
                        mods.send(worker, event);
                    }
                }
                Recipient::Owner(GAME) => {}
                Recipient::Owner(data_key) => mods.send_until_handled(data_key, event),
            },
        ));
    }

    fn introduce(&self, owner: &DataOwner) {
        (self.owners.lock()).insert(owner.mod_id.clone(), owner.clone());
    }

    fn commit(
        &self,
        worker: &v1::WorkerId,
        declarations: &Arc<Declarations>,
        calls: Vec<v1::call::Call>,
    ) {
        let id = &worker.mod_id;
        let owner = self.owners.lock().remove(id);
        let catalogue = ProgressionDeclarations::get_catalogue(declarations).cloned();
        let (Some(catalogue), Some(owner)) = (catalogue, owner) else {
            return self.withdraw(id);
        };
        self.workers.lock().insert(id.clone(), worker.clone());
        let indexed = IndexedCatalogue::new(id, &owner.key, &owner.name, catalogue);
        let reports: Vec<Report> = calls.iter().filter_map(Report::from_call).collect();
        writer::complain(self.progression.install_indexed(indexed, &reports));
    }

    fn call(&self, worker: &v1::WorkerId, call: v1::call::Call) -> Result<(), String> {
        let report = Report::from_call(&call);
        let reported = self.progression.apply_reports(
            LOCAL_PLAYER,
            &worker.mod_id,
            report.as_slice(),
            OnStoreError::Defer,
        );
        reported.map_err(|error| error.to_string())
    }

    fn withdraw(&self, mod_id: &str) {
        self.workers.lock().remove(mod_id);
        self.progression.withdraw(mod_id);
    }

    fn data_keys(&self) -> Vec<String> {
        let owners = self.progression.owners().into_iter();
        owners.filter(|owner| owner != GAME).collect()
    }

    fn remove_data(&self, key: &str) -> Result<(), String> {
        let removed = self.progression.remove_progress(key);
        removed.map_err(|error| error.to_string())
    }
}
