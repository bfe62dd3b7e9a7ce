//! Tells the loads of withdrawn skills that happened from those that were denied. The prompt hook
//! may record a load before the policy's hook denies it.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::record::Record;
use crate::audit::load;

/// Two hooks are told of one event within this time.
const SAME_EVENT: SignedDuration = SignedDuration::from_secs(10);

/// The person, the machine and the client's event.
type Key = (String, String, String);

#[derive(Default)]
pub struct Attempts {
    passed: Vec<Record>,
    denied: HashMap<Key, Vec<Timestamp>>,
}

impl Attempts {
    pub fn add(&mut self, load: Record) {
        if load.is_refusal() {
            self.denied.entry(key(&load)).or_default().extend(load.time.parse::<Timestamp>());
        } else {
            self.passed.push(load);
        }
    }

    /// The loads that no hook denied.
    pub fn into_loads(mut self) -> Vec<Record> {
        self.passed.retain(|load| {
            let Ok(time) = load.time.parse::<Timestamp>() else { return true };
            let mut denials = self.denied.get(&key(load)).into_iter().flatten();
            !denials.any(|denied| denied.duration_since(time).abs() <= SAME_EVENT)
        });
        self.passed
    }
}

fn key(record: &Record) -> Key {
    (record.user.clone(), record.host().into(), load::clients_event(&record.event).into())
}
