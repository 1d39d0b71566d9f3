//! The queries that return a promise. None is turned away for being busy: a mod's are
//! answered one after another, so that its backlog is its own.

use std::task::Poll;
use std::time::Duration;

use outrigger_proto::limits::WAITING_QUERIES;
use outrigger_proto::{Refusal, v1};

use super::{Kind, LEAST_COST, Queries};
use crate::kit::{Core, Request, Stopwatch};
use crate::rhythm::library::{Library, LibraryError, shielded};

/// What a byte of an answer counts for, since the sidecar and the session carry it too.
const BYTE_COST: Duration = Duration::from_nanos(50);

type Answer<M> = Result<Poll<M>, LibraryError>;
type Read = Box<dyn FnMut(&dyn Library) -> Answer<Vec<u8>> + Send>;

pub struct Promise {
    request: Request,
    kind: Kind,
    read: Read,
}

impl Queries {
    /// Settles a promise with what `read` gives, which runs again for as long as it is pending.
    pub fn promise<M: prost::Message>(
        &mut self,
        by: &Request,
        kind: Kind,
        mut read: impl FnMut(&dyn Library) -> Answer<M> + Send + 'static,
    ) -> Result<(), Refusal> {
        let account = self.account(&by.worker);
        if account.promises.len() >= WAITING_QUERIES {
            let problem = format!("more than {WAITING_QUERIES} queries are waiting");
            return Err(Refusal::new("", problem));
        }
        account.promises.push_back(Promise {
            request: by.clone(),
            kind,
            read: Box::new(move |library| Ok(read(library)?.map(|it| it.encode_to_vec()))),
        });
        if !std::mem::replace(&mut account.is_answering, true) {
            self.answer_next(&by.worker);
        }
        Ok(())
    }

    fn answer_next(&mut self, worker: &v1::WorkerId) {
        let Some(account) = self.current(worker) else {
            return;
        };
        let Some(mut promise) = account.promises.pop_front() else {
            return account.is_answering = false;
        };
        let places = account.pending[0].clone();
        let (library, handle) = (self.library.clone(), self.handle.clone());
        self.lanes[promise.kind as usize].run(&worker.mod_id, move || {
            if places.is_closed() {
                return;
            }
            let started = Stopwatch::start();
            let answer = shielded(|| (promise.read)(&*library));
            let cost = started.elapsed();
            handle.post(move |queries, core| queries.finish(core, promise, answer, cost));
        });
    }

    fn finish(
        &mut self,
        core: &mut Core,
        promise: Promise,
        answer: Answer<Vec<u8>>,
        cost: Duration,
    ) {
        let worker = promise.request.worker.clone();
        let Some(account) = self.current(&worker) else {
            return;
        };
        let answer = match answer {
            Ok(Poll::Ready(bytes)) => Ok(bytes),
            Err(error) => Err(error.to_string()),
            // The library does such work once for all mods, so it holds this one to no share.
            Ok(Poll::Pending) => {
                account.spent += cost;
                account.promises.push_front(promise);
                return self.answer_next(&worker);
            }
        };
        let carrying = BYTE_COST * answer.as_ref().map_or(0, Vec::len) as u32;
        core.answer(&promise.request, answer);
        match self.charge(&worker, cost.max(LEAST_COST) + carrying) {
            Duration::ZERO => self.answer_next(&worker),
            rest => (self.handle).after(rest, move |queries, _| queries.answer_next(&worker)),
        }
    }
}
