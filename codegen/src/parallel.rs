//! Spreads independent work over the cores.

use std::sync::Mutex;
use std::thread;

/// `work` on each item, with the results in the items' order. `progress` is told how many are done.
pub fn map<I, R: Send>(
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator + Send>,
    progress: impl Fn(usize) + Sync,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter().enumerate();
    let helpers =
        thread::available_parallelism().map_or(1, usize::from).min(items.len() / 16 + 1).min(8) - 1;
    let items = Mutex::new(items);
    let take_turns = || {
        let mine = std::iter::from_fn(|| items.lock().unwrap().next());
        mine.inspect(|(at, _)| progress(*at)).map(|(at, item)| (at, work(item))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(finish(helper));
        }
        results
    });
    results.sort_by_cached_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The results of two pieces of work, of which the second has a thread of its own.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let beside = scope.spawn(beside);
        (here(), finish(beside))
    })
}

fn finish<R>(helper: thread::ScopedJoinHandle<'_, R>) -> R {
    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
