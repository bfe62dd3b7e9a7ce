//! Lets a caller's requests onto the listener's threads one after the other.
//!
//! Those threads take requests in the order of their arrival. Without this, a caller with a hundred
//! connections would put a hundred calls before each of another's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Gate = Arc<tokio::sync::Mutex<()>>;

/// It has a gate for each caller who is waiting.
#[derive(Default)]
pub struct Turnstile(Mutex<HashMap<Arc<str>, Gate>>);

/// One request's place in its caller's line.
struct Waiting<'w> {
    turnstile: &'w Turnstile,
    caller: &'w Arc<str>,
    gate: Option<Gate>,
}

impl Turnstile {
    pub async fn pass(&self, caller: &Arc<str>) {
        let gate = self.gates().entry(caller.clone()).or_default().clone();
        let mut waiting = Waiting { turnstile: self, caller, gate: None };
        let _turn = waiting.gate.insert(gate).lock().await;
        // The runtime now reads its sockets, and runs what others have sent.
        tokio::task::yield_now().await;
    }

    fn gates(&self) -> MutexGuard<'_, HashMap<Arc<str>, Gate>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let mut gates = self.turnstile.gates();
        self.gate = None;
        if gates.get(self.caller).is_some_and(|gate| Arc::strong_count(gate) == 1) {
            gates.remove(self.caller);
        }
    }
}
