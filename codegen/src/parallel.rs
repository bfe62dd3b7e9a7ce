//! Spreads independent work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// `work` on each item, with the results in the items' order. `progress` is told how many are done.
pub fn map<I: Sync, R: Send>(
    items: &[I],
    progress: impl Fn(usize) + Sync,
    work: impl Fn(&I) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|at| *at < items.len());
        indexes.inspect(|at| progress(*at)).map(|at| (at, work(&items[at]))).collect::<Vec<_>>()
    };
    let helpers =
        thread::available_parallelism().map_or(1, usize::from).min(items.len() / 16 + 1).min(8) - 1;
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
