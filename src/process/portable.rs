//! The same as `unix`, for a platform without its signals and descriptors.

use std::fs::Metadata;
use std::io::{self, Read, Write};

/// A main thread here has 1 MiB, which a deeply nested command would overflow.
pub fn on_full_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(super::stack::STACK_SIZE);
        let ended = thread.spawn_scoped(scope, work)?.join();
        Ok(ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub fn ignore_closed_pipes() {}

pub fn stop_on_signals() {}

pub fn end_well(deadline: std::time::Duration) {
    static BEGUN: std::sync::Once = std::sync::Once::new();
    BEGUN.call_once(|| {
        std::panic::set_hook(Box::new(|_| std::process::exit(0)));
        // Without the thread, the client's own time limit still ends the hook.
        let _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(deadline);
            std::process::exit(0);
        });
    });
}

pub fn set_busy(_busy: bool) {}

/// Windows does not start a file that lacks one of its sections.
pub fn probe<T>(read: impl FnOnce() -> T) -> T {
    read()
}

pub fn streams() -> (impl Read, impl Write) {
    (io::stdin(), io::stdout())
}

pub fn is_foreign(_file: &Metadata) -> bool {
    false
}

/// Here a file's name says whether it can be run.
pub fn is_executable(_: &std::fs::Metadata) -> bool {
    true
}

pub fn set_executable(_: &std::path::Path, _: bool) -> std::io::Result<()> {
    Ok(())
}

#[cfg(feature = "http")]
pub fn lower_thread_priority() {}

#[cfg(feature = "http")]
pub fn resolve_without_plugins() {}

#[cfg(feature = "http")]
pub fn allow_open_files(_wanted: usize) {}

pub fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}
