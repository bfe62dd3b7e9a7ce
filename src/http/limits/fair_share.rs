//! Divides something scarce between callers, so that none of them can take it all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;

use crate::http::problem::Problem;

/// A caller may never hold more than what stays free afterwards. So the first gets at most half of
/// the pool, and the next at most half of the rest. [`Lease::grow_to`] has one exception.
pub struct Pool {
    capacity: usize,
    /// What the pool holds, as a refusal names it.
    what: &'static str,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    total: usize,
    by_holder: HashMap<Arc<str>, usize>,
}

/// A part of a pool, until it is dropped.
pub struct Lease {
    pool: Arc<Pool>,
    holder: Arc<str>,
    amount: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("you have more than your share of {0} at the moment; try again in a second")]
pub struct Busy(pub &'static str);

impl From<Busy> for Problem {
    fn from(busy: Busy) -> Self {
        Self(StatusCode::TOO_MANY_REQUESTS, busy.to_string())
    }
}

impl Pool {
    pub fn new(capacity: usize, what: &'static str) -> Arc<Self> {
        Arc::new(Self { capacity, what, ledger: Mutex::default() })
    }

    pub fn lease(self: &Arc<Self>, holder: &Arc<str>, amount: usize) -> Result<Lease, Busy> {
        let mut lease = self.empty_lease(holder);
        lease.grow_to(amount)?;
        Ok(lease)
    }

    pub fn empty_lease(self: &Arc<Self>, holder: &Arc<str>) -> Lease {
        Lease { pool: self.clone(), holder: holder.clone(), amount: 0 }
    }
}

impl Lease {
    pub fn grow_to(&mut self, amount: usize) -> Result<(), Busy> {
        if amount <= self.amount {
            return Ok(());
        }
        let mut ledger = self.pool.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        let more = amount - self.amount;
        let held = ledger.by_holder.get(&self.holder).unwrap_or(&0) + more;
        let left = self.pool.capacity.checked_sub(ledger.total + more);
        // A caller with no other lease may take all that is left, up to half of the pool.
        let is_only_one = held == amount && amount <= self.pool.capacity.div_ceil(2);
        if !left.is_some_and(|left| held <= left || is_only_one) {
            return Err(Busy(self.pool.what));
        }
        ledger.total += more;
        ledger.by_holder.insert(self.holder.clone(), held);
        self.amount = amount;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut ledger = self.pool.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.total -= self.amount;
        let held = ledger.by_holder.remove(&self.holder).unwrap_or(0) - self.amount;
        if held > 0 {
            ledger.by_holder.insert(self.holder.clone(), held);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_greedy_caller_leaves_half_of_what_it_found() {
        let pool = super::Pool::new(64, "things");
        let take_all =
            |name: &str| Vec::from_iter(std::iter::from_fn(|| pool.lease(&name.into(), 1).ok()));
        let leases = ["a", "b", "c"].map(take_all);
        assert_eq!(leases.each_ref().map(Vec::len), [32, 16, 8]);
        assert!(pool.lease(&"d".into(), 9).is_err() && pool.lease(&"d".into(), 8).is_ok());
        drop(leases);
        assert_eq!(take_all("c").len(), 32);
    }
}
