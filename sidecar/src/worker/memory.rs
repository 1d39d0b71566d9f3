//! What each worker holds beyond the engine's own memory, and the cap on their sum.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use outrigger_proto::v1::{Budgets, FaultKind};
use parking_lot::Mutex;

use super::fault::Cause;
use crate::os::Usage;

/// Room for the young generation and the compiler, on top of the budget.
const MARGIN_MB: u64 = 16;

static ACCOUNTS: Mutex<Vec<Weak<MemoryAccount>>> = Mutex::new(Vec::new());

pub struct MemoryAccount {
    usage: Usage,
    budgets: Budgets,
    /// What the engine held before any of the mod's code ran.
    engine_bytes: OnceLock<u64>,
    held_bytes: AtomicU64,
    /// What the game and the sidecar hold for the mod's declarations.
    outside_bytes: AtomicU64,
    is_evicted: AtomicBool,
}

impl MemoryAccount {
    pub fn new(usage: Usage, budgets: Budgets) -> Arc<Self> {
        let account = Arc::new(Self {
            usage,
            budgets,
            engine_bytes: OnceLock::new(),
            held_bytes: AtomicU64::new(0),
            outside_bytes: AtomicU64::new(0),
            is_evicted: AtomicBool::new(false),
        });
        let mut accounts = ACCOUNTS.lock();
        accounts.retain(|account| account.strong_count() > 0);
        accounts.push(Arc::downgrade(&account));
        account
    }

    /// Counts from here on. True if the system enforces the budget too, between checks.
    pub fn open(&self) -> bool {
        let _ = self.engine_bytes.set(self.usage.private_memory());
        self.usage.limit_growth(self.limit_bytes()).is_ok()
    }

    /// Fails past the worker's own budget. Past the cap on all, kills the workers that hold most.
    pub fn check(&self) -> Result<(), Cause> {
        let before = self.held_bytes.load(Relaxed);
        let held = self.measure();
        if held > self.limit_bytes() + self.outside_bytes.load(Relaxed) {
            return Err(self.over_budget());
        }
        if held > before {
            enforce_cap(u64::from(self.budgets.total_memory_mb()) << 20);
        }
        Ok(())
    }

    /// Counts what is held for the mod in other processes towards the cap. It has the same budget.
    pub fn hold_outside(&self, bytes: u64) -> Result<(), Cause> {
        if bytes > u64::from(self.budgets.memory_mb()) << 20 {
            return Err(self.over_budget());
        }
        self.outside_bytes.store(bytes, Relaxed);
        self.measure();
        enforce_cap(u64::from(self.budgets.total_memory_mb()) << 20);
        self.eviction().map_or(Ok(()), Err)
    }

    pub fn over_budget(&self) -> Cause {
        let limit = self.budgets.memory_mb();
        let text = format!("was stopped for using more than {limit} MB of memory (memoryMb)");
        Cause::new(FaultKind::Memory, text)
    }

    /// Why the worker was killed, if that was for the cap on all.
    pub fn eviction(&self) -> Option<Cause> {
        let cap = self.budgets.total_memory_mb();
        let text = format!(
            "was stopped for holding the most memory when all mods together passed {cap} MB (totalMemoryMb)"
        );
        let is_evicted = self.is_evicted.load(Relaxed);
        is_evicted.then(|| Cause::new(FaultKind::Memory, text))
    }

    fn limit_bytes(&self) -> u64 {
        (u64::from(self.budgets.memory_mb()) + MARGIN_MB) << 20
    }

    fn measure(&self) -> u64 {
        let beyond = |&engine| self.usage.private_memory().saturating_sub(engine);
        let held = self.engine_bytes.get().map_or(0, beyond) + self.outside_bytes.load(Relaxed);
        self.held_bytes.store(held, Relaxed);
        held
    }
}

fn enforce_cap(cap: u64) {
    let accounts = ACCOUNTS.lock();
    let mut live = Vec::from_iter(accounts.iter().filter_map(Weak::upgrade));
    live.retain(|account| !account.is_evicted.load(Relaxed));
    let held = |account: &Arc<MemoryAccount>| account.held_bytes.load(Relaxed);
    if live.iter().map(held).sum::<u64>() <= cap {
        return;
    }
    // An idle worker may have given memory back since its last check.
    let mut total: u64 = live.iter().map(|account| account.measure()).sum();
    live.sort_by_key(held);
    while let Some(largest) = live.pop().filter(|_| total > cap) {
        total -= held(&largest);
        largest.is_evicted.store(true, Relaxed);
        largest.usage.kill();
    }
}
