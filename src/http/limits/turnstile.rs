//! Lets a caller's requests onto the listener's threads one after the other.
//!
//! Those threads take requests in the order of their arrival. Without this, a caller with a hundred
//! connections would put a hundred calls before each of another's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A caller who keeps sending pauses after this many requests, unless nobody else has called lately.
/// With every core busy, another caller's request would wait milliseconds to be scheduled.
const BURST: usize = 4;
pub const REST: Duration = Duration::from_millis(1);
const ALONE_AFTER: Duration = Duration::from_secs(10);

/// A caller's requests take this lock in turn. It counts those that have passed.
type Gate = Arc<tokio::sync::Mutex<usize>>;

#[derive(Default)]
pub struct Turnstile(Mutex<Lines>);

#[derive(Default)]
struct Lines {
    /// One for each caller who is waiting.
    gates: HashMap<Arc<str>, Gate>,
    last_caller: Option<Arc<str>>,
    /// When a request last followed another caller's.
    changed: Option<Instant>,
}

/// One request's place in its caller's line.
struct Waiting<'w> {
    turnstile: &'w Turnstile,
    caller: &'w Arc<str>,
    gate: Option<Gate>,
}

impl Turnstile {
    pub async fn pass(&self, caller: &Arc<str>) {
        let (gate, is_alone) = self.join(caller);
        let mut waiting = Waiting { turnstile: self, caller, gate: None };
        let mut passed = waiting.gate.insert(gate).lock().await;
        *passed += 1;
        if passed.is_multiple_of(BURST) && !is_alone {
            tokio::time::sleep(REST).await;
        } else {
            // The runtime now reads its sockets, and runs what others have sent.
            tokio::task::yield_now().await;
        }
    }

    /// The caller's gate, and whether nobody else has called lately.
    fn join(&self, caller: &Arc<str>) -> (Gate, bool) {
        let mut lines = self.lines();
        if lines.last_caller.replace(caller.clone()).is_some_and(|last| last != *caller) {
            lines.changed = Some(Instant::now());
        }
        let is_alone = lines.changed.is_none_or(|time| time.elapsed() > ALONE_AFTER);
        (lines.gates.entry(caller.clone()).or_default().clone(), is_alone)
    }

    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let gates = &mut self.turnstile.lines().gates;
        self.gate = None;
        if gates.get(self.caller).is_some_and(|gate| Arc::strong_count(gate) == 1) {
            gates.remove(self.caller);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    #[test]
    fn a_request_overtakes_the_line_of_another_caller() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let (turnstile, order) =
            (Arc::new(super::Turnstile::default()), Arc::new(Mutex::new(Vec::new())));
        let request = |caller: &'static str| {
            let (turnstile, order) = (turnstile.clone(), order.clone());
            runtime.spawn(async move {
                turnstile.pass(&caller.into()).await;
                order.lock().unwrap().push(caller);
            })
        };
        for sent in Vec::from_iter(["flood"; 40].into_iter().chain(["ordinary"]).map(request)) {
            runtime.block_on(sent).unwrap();
        }
        assert!(order.lock().unwrap()[..3].contains(&"ordinary"));
        assert!(turnstile.lines().gates.is_empty());
    }
}
