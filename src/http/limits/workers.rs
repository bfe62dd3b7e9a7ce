//! Threads for work that takes too long for the listener's. Callers take turns.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

use crate::process;

/// Each may hold a parsed request of the largest size.
const MAX_THREADS: usize = 8;

/// It gets a runtime of its thread's own, so that what rmcp spawns stays off the listener too.
type Job = Box<dyn FnOnce(&Runtime) + Send>;

pub struct Workers {
    /// The next caller to be served is the first.
    queues: Mutex<VecDeque<Queue>>,
    has_work: Condvar,
    threads: usize,
}

/// How the system weighs the threads against the listener's.
#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    Usual,
    Low,
}

struct Queue {
    caller: Arc<str>,
    waiting: VecDeque<Job>,
    running: usize,
    /// Whether the caller sent a job while an earlier one was still waiting or running.
    has_backlog: bool,
}

impl Workers {
    pub fn start(name: &str, priority: Priority) -> io::Result<Arc<Self>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.clamp(2, MAX_THREADS);
        let workers =
            Arc::new(Self { queues: Mutex::default(), has_work: Condvar::new(), threads });
        for _ in 0..threads {
            let workers = workers.clone();
            let runtime = Builder::new_current_thread().enable_time().build()?;
            let thread =
                std::thread::Builder::new().name(name.into()).stack_size(process::STACK_SIZE);
            thread.spawn(move || workers.work(&runtime, priority))?;
        }
        Ok(workers)
    }

    /// The receiver fails if the job panics. If it is dropped first, the job is not run.
    pub fn run<T: Send + 'static>(
        &self,
        caller: &Arc<str>,
        job: impl FnOnce(&Runtime) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        let job: Job = Box::new(move |runtime| {
            if !sender.is_closed() {
                let _ = sender.send(job(runtime));
            }
        });
        let mut queues = self.queues();
        match queues.iter_mut().find(|queue| queue.caller == *caller) {
            Some(queue) => {
                queue.waiting.push_back(job);
                queue.has_backlog = true;
            }
            None => queues.push_back(Queue {
                caller: caller.clone(),
                waiting: [job].into(),
                running: 0,
                has_backlog: false,
            }),
        }
        self.has_work.notify_one();
        receiver
    }

    fn work(&self, runtime: &Runtime, priority: Priority) {
        if priority == Priority::Low {
            process::lower_thread_priority();
        }
        let mut queues = self.queues();
        loop {
            let Some((caller, job)) = self.next(&mut queues) else {
                queues = self.has_work.wait(queues).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(queues);
            let _ = catch_unwind(AssertUnwindSafe(|| job(runtime)));
            queues = self.queues();
            for queue in queues.iter_mut().filter(|queue| queue.caller == caller) {
                queue.running -= 1;
            }
            queues.retain(|queue| queue.running > 0 || !queue.waiting.is_empty());
        }
    }

    /// Callers with a backlog never get the last free thread. So another caller's single job starts
    /// at once, and the listener finds a free core.
    fn next(&self, queues: &mut VecDeque<Queue>) -> Option<(Arc<str>, Job)> {
        let busy_with_backlogs: usize =
            queues.iter().filter(|it| it.has_backlog).map(|it| it.running).sum();
        let may_start = |queue: &Queue| {
            !queue.waiting.is_empty()
                && (!queue.has_backlog || busy_with_backlogs + 1 < self.threads)
        };
        let mut queue = queues.remove(queues.iter().position(may_start)?)?;
        let turn = (queue.caller.clone(), queue.waiting.pop_front()?);
        queue.running += 1;
        queues.push_back(queue);
        Some(turn)
    }

    fn queues(&self) -> MutexGuard<'_, VecDeque<Queue>> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, RwLock};
    use std::time::Duration;

    use super::{Priority, Workers};

    #[test]
    fn a_lone_job_does_not_wait_for_the_backlogs_of_others() {
        let workers = Workers::start("test", Priority::Usual).unwrap();
        let barrier = Arc::new(RwLock::new(()));
        let _closed = barrier.write().unwrap();
        let mut lines = Vec::new();
        for caller in ["a", "b"].map(Arc::from) {
            // With no job yet, it counts as a backlog from the start.
            let (waiting, running) = Default::default();
            let queue =
                super::Queue { caller: Arc::clone(&caller), waiting, running, has_backlog: true };
            workers.queues().push_back(queue);
            for _ in 0..workers.threads {
                let barrier = barrier.clone();
                lines.push(workers.run(&caller, move |_| drop(barrier.read())));
            }
        }
        let (sender, done) = std::sync::mpsc::channel();
        let _lone = workers.run(&"c".into(), move |_| sender.send(()));
        done.recv_timeout(Duration::from_secs(60)).unwrap();
    }
}
