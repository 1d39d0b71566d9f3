//! The way to a kit from other threads.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use crate::core::Core;
use crate::error::Error;
use crate::mailbox::Mailbox;

/// Whoever owns the kits.
pub trait KitAccess {
    fn kit(&mut self, position: usize) -> (&mut dyn Any, &mut Core);
}

/// Where a kit will be once it has started.
#[derive(Clone)]
pub struct KitAddress {
    pub(crate) mailbox: Mailbox<dyn KitAccess>,
    pub(crate) position: usize,
}

/// Runs jobs on the bridge thread, with a kit or a part of one.
pub struct KitHandle<K> {
    address: KitAddress,
    find: Finder<K>,
}

type Finder<K> = Arc<dyn Fn(&mut dyn Any) -> &mut K + Send + Sync>;

impl KitAddress {
    /// The handle for the kit, which must be a `K`.
    pub fn handle<K: Any>(self) -> KitHandle<K> {
        KitHandle {
            address: self,
            find: Arc::new(|kit| kit.downcast_mut().expect("the kit is of this type")),
        }
    }
}

impl<K: 'static> KitHandle<K> {
    /// The handle for a part of the kit, which then need not know the rest.
    pub fn part<P>(&self, part: fn(&mut K) -> &mut P) -> KitHandle<P>
    where
        P: 'static,
    {
        let find = Arc::clone(&self.find);
        KitHandle {
            address: self.address.clone(),
            find: Arc::new(move |kit| part(find(kit))),
        }
    }

    /// Never blocks. After shutdown the job is dropped.
    pub fn post(&self, job: impl FnOnce(&mut K, &mut Core) + Send + 'static) {
        self.address.mailbox.post(self.bind(job));
    }

    /// Runs a job after the events that the game thread has pushed, and blocks
    /// until its effects are published.
    pub fn ask<R: Send + 'static>(
        &self,
        job: impl FnOnce(&mut K, &mut Core) -> R + Send + 'static,
    ) -> Result<R, Error> {
        (self.address.mailbox.ask(self.bind(job))).ok_or(Error::Stopped)
    }

    /// Runs a job later. Only a job or a kit's method may call it.
    pub fn after(&self, delay: Duration, job: impl FnOnce(&mut K, &mut Core) + Send + 'static) {
        self.address.mailbox.after(delay, self.bind(job));
    }

    fn bind<R, J: FnOnce(&mut K, &mut Core) -> R + Send + 'static>(
        &self,
        job: J,
    ) -> impl FnOnce(&mut (dyn KitAccess + 'static)) -> R + Send + use<K, R, J> {
        let (find, position) = (Arc::clone(&self.find), self.address.position);
        move |kits| {
            let (kit, core) = kits.kit(position);
            job(find(kit), core)
        }
    }
}

impl<K> Clone for KitHandle<K> {
    fn clone(&self) -> Self {
        Self {
            address: self.address.clone(),
            find: Arc::clone(&self.find),
        }
    }
}
