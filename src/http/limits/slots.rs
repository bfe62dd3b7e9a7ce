//! Which connections may stay. One that has made no admitted request yet is a stranger's, and gives
//! way to any newcomer. The others are shared fairly between their callers.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::oneshot;

use super::fair_share::{Busy, Lease};

/// The slots beyond the limit, in which a newcomer can show a token or ask for `/healthz`.
pub const SPARE: usize = 64;

/// Connections, oldest first. Dropping a sender closes its connection.
type Connections = BTreeMap<u64, oneshot::Sender<()>>;

pub struct Slots {
    limit: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    opened: u64,
    strangers: Connections,
    by_caller: HashMap<Arc<str>, Connections>,
    /// How many connections `by_caller` holds.
    claimed: usize,
}

/// One connection's slot, until it is dropped.
pub struct Slot {
    slots: Arc<Slots>,
    number: u64,
    caller: OnceLock<Arc<str>>,
    /// Only a WebSocket has one.
    incoming: Mutex<Option<Incoming>>,
}

/// The WebSocket message that is being read.
struct Incoming {
    /// How many of its bytes have arrived.
    read: usize,
    lease: Lease,
}

impl Slots {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, table: Mutex::default() })
    }

    /// The receiver ends when the connection must give way.
    pub fn enter(self: &Arc<Self>) -> (Arc<Slot>, oneshot::Receiver<()>) {
        let (sender, evicted) = oneshot::channel();
        let mut table = self.table();
        if table.strangers.len() + table.claimed >= self.limit + SPARE {
            table.strangers.pop_first();
        }
        table.opened += 1;
        let number = table.opened;
        table.strangers.insert(number, sender);
        let (caller, incoming) = Default::default();
        (Arc::new(Slot { slots: self.clone(), number, caller, incoming }), evicted)
    }

    /// For when the system has no descriptor left. Says whether there was a stranger to close.
    pub fn close_a_stranger(&self) -> bool {
        self.table().strangers.pop_first().is_some()
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    /// Makes it a caller's. At the limit, whoever has most connections loses their newest.
    pub fn claim(&self, caller: &Arc<str>) -> Result<(), Busy> {
        if self.caller.get().is_some() {
            return Ok(());
        }
        let busy = || Busy("the connections");
        let mut guard = self.slots.table();
        let table = &mut *guard;
        if table.claimed >= self.slots.limit {
            let own = table.by_caller.get(caller).map_or(0, BTreeMap::len);
            let most = table.by_caller.values_mut().max_by_key(|held| held.len());
            match most {
                Some(held) if held.len() > own + 1 => drop(held.pop_last()),
                _ => return Err(busy()),
            }
            table.claimed -= 1;
        }
        let sender = table.strangers.remove(&self.number).ok_or_else(busy)?;
        table.by_caller.entry(caller.clone()).or_default().insert(self.number, sender);
        table.claimed += 1;
        let _ = self.caller.set(caller.clone());
        Ok(())
    }

    /// From now on, what is read must fit this lease, which keeps the size of the longest message
    /// as the socket's buffer does.
    pub fn meter(&self, lease: Lease) {
        *self.incoming() = Some(Incoming { read: 0, lease });
    }

    pub fn count_read(&self, bytes: usize) -> Result<(), Busy> {
        let Some(Incoming { read, lease }) = &mut *self.incoming() else { return Ok(()) };
        *read += bytes;
        lease.grow_to(*read)
    }

    pub fn end_message(&self) {
        if let Some(Incoming { read, .. }) = &mut *self.incoming() {
            *read = 0;
        }
    }

    fn incoming(&self) -> MutexGuard<'_, Option<Incoming>> {
        self.incoming.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut guard = self.slots.table();
        let table = &mut *guard;
        table.strangers.remove(&self.number);
        if let Some(caller) = self.caller.get()
            && let Some(held) = table.by_caller.get_mut(caller)
        {
            table.claimed -= usize::from(held.remove(&self.number).is_some());
            if held.is_empty() {
                table.by_caller.remove(caller);
            }
        }
    }
}
