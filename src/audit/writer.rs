//! Appends a host's records on a thread of its own, so that a stalled log holds up no other thread
//! for long.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::chain::{Log, Unwritable};

/// A record that has not got the log's lock by then is not written.
const PATIENCE: Duration = Duration::from_secs(5);
/// The time for the write itself.
const GRACE: Duration = Duration::from_millis(500);

pub struct Writer {
    log: Log,
    jobs: Sender<Job>,
    /// The deadline of the job that is being written.
    in_hand: Arc<Mutex<Option<Instant>>>,
}

struct Job {
    lines: Vec<Value>,
    deadline: Instant,
    done: Sender<Result<(), Unwritable>>,
}

impl Writer {
    pub fn start(log: Log) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let writer = Self { log: log.clone(), jobs, in_hand: Arc::default() };
        let in_hand = writer.in_hand.clone();
        let work = move || {
            let hold = |job| *in_hand.lock().unwrap_or_else(PoisonError::into_inner) = job;
            for Job { lines, deadline, done } in queue {
                hold(Some(deadline));
                let written = lines.iter().try_for_each(|line| log.append_by(deadline, line));
                hold(None);
                let _ = done.send(written);
            }
        };
        std::thread::Builder::new().name("audit".into()).spawn(work)?;
        Ok(writer)
    }

    pub fn append(&self, lines: Vec<Value>) -> Result<(), Unwritable> {
        self.check_moving()?;
        let (done, outcome) = mpsc::channel();
        let _ = self.jobs.send(Job { lines, deadline: Instant::now() + PATIENCE, done });
        outcome.recv_timeout(PATIENCE + GRACE).unwrap_or_else(|_| Err(self.log.stalled()))
    }

    /// While one record is overdue, no other waits.
    pub fn check_moving(&self) -> Result<(), Unwritable> {
        let in_hand = *self.in_hand.lock().unwrap_or_else(PoisonError::into_inner);
        if in_hand.is_some_and(|deadline| deadline < Instant::now()) {
            return Err(self.log.stalled());
        }
        Ok(())
    }
}
