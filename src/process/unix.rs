//! Signals, and standard streams without the standard library's buffers.
#![expect(unsafe_code, reason = "the standard library has no signals and no poll")]

use std::ffi::c_int;
use std::fs::Metadata;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::damage::DAMAGED;

static BUSY: AtomicBool = AtomicBool::new(false);
static STOPPING: AtomicBool = AtomicBool::new(false);
static ENDS_WELL: AtomicBool = AtomicBool::new(false);

/// The main thread has enough.
pub fn on_full_stack<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    Ok(work())
}

/// Makes a write to a closed pipe an error, and not the end of the process.
pub fn ignore_closed_pipes() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// SIGTERM and SIGINT end the process with status 0, once the reply in hand is written. A client
/// that does not read it gets a second.
pub fn stop_on_signals() {
    extern "C" fn stop(signal: c_int) {
        STOPPING.store(true, SeqCst);
        // SAFETY: both calls are async-signal-safe, and nothing is buffered that would be lost.
        unsafe {
            if signal == libc::SIGALRM || !BUSY.load(SeqCst) {
                libc::_exit(0);
            }
            libc::alarm(1);
        }
    }
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGALRM] {
        // SAFETY: the handler touches only atomics.
        unsafe { libc::signal(signal, stop as extern "C" fn(c_int) as libc::sighandler_t) };
    }
}

/// From now on a panic, a crash or the deadline ends the process in silence, and with status 0.
pub fn end_well(deadline: Duration) {
    extern "C" fn end(_signal: c_int) {
        // SAFETY: the call is async-signal-safe.
        unsafe { libc::_exit(0) }
    }
    if ENDS_WELL.swap(true, SeqCst) {
        return;
    }
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    for signal in [libc::SIGALRM, libc::SIGBUS, libc::SIGSEGV, libc::SIGABRT] {
        // SAFETY: the handler touches no memory.
        unsafe { libc::signal(signal, end as extern "C" fn(c_int) as libc::sighandler_t) };
    }
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(deadline.as_secs() as libc::c_uint) };
}

/// Says whether a request is in hand.
pub fn set_busy(busy: bool) {
    BUSY.store(busy, SeqCst);
    if !busy && STOPPING.load(SeqCst) {
        std::process::exit(0);
    }
}

/// Runs `read`. If it touches memory that the file does not back, as happens when the executable
/// was cut short or lost a segment, the process writes [`DAMAGED`] and ends.
pub fn probe<T>(read: impl FnOnce() -> T) -> T {
    extern "C" fn give_up(_signal: c_int) {
        // SAFETY: both calls are async-signal-safe, and each pointer has its slice's length.
        unsafe {
            for part in ["error: ", DAMAGED, "\n"] {
                libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len());
            }
            libc::_exit(if ENDS_WELL.load(SeqCst) { 0 } else { 2 });
        }
    }
    // SAFETY: zeros are a valid `sigaction`.
    let blank = || unsafe { std::mem::zeroed::<libc::sigaction>() };
    let mut ours = blank();
    ours.sa_sigaction = give_up as extern "C" fn(c_int) as libc::sighandler_t;
    let mut earlier = [(libc::SIGBUS, blank()), (libc::SIGSEGV, blank())];
    for (signal, action) in &mut earlier {
        // SAFETY: both pointers are to live values.
        unsafe { libc::sigaction(*signal, &ours, action) };
    }
    let value = read();
    for (signal, action) in &earlier {
        // SAFETY: it puts back what the system gave.
        unsafe { libc::sigaction(*signal, action, std::ptr::null_mut()) };
    }
    value
}

pub fn streams() -> (impl Read, impl Write) {
    (Stream(libc::STDIN_FILENO), Stream(libc::STDOUT_FILENO))
}

/// Whether a file belongs to another user, who could change it.
pub fn is_foreign(file: &Metadata) -> bool {
    // SAFETY: it takes no arguments and cannot fail.
    file.uid() != 0 && file.uid() != unsafe { libc::geteuid() }
}

/// A pipe, a socket, a file or a terminal. It blocks even if the client made it non-blocking.
struct Stream(c_int);

impl Stream {
    fn transfer(
        &self,
        events: libc::c_short,
        mut attempt: impl FnMut() -> isize,
    ) -> io::Result<usize> {
        loop {
            if let Ok(count) = usize::try_from(attempt()) {
                return Ok(count);
            }
            let error = io::Error::last_os_error();
            match error.kind() {
                io::ErrorKind::Interrupted => {}
                io::ErrorKind::WouldBlock => {
                    let mut wanted = libc::pollfd { fd: self.0, events, revents: 0 };
                    // SAFETY: the pointer is to one live `pollfd`.
                    unsafe { libc::poll(&raw mut wanted, 1, -1) };
                }
                _ => return Err(error),
            }
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one writable slice.
        self.transfer(libc::POLLIN, || unsafe {
            libc::read(self.0, buffer.as_mut_ptr().cast(), buffer.len())
        })
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and the length are those of one slice.
        self.transfer(libc::POLLOUT, || unsafe {
            libc::write(self.0, bytes.as_ptr().cast(), bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn is_executable(about: &std::fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&about.permissions()) & 0o100 != 0
}

/// Whoever may read the file may then run it, or nobody may.
pub fn set_executable(path: &std::path::Path, is_executable: bool) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let plain = path.metadata()?.permissions().mode() & !0o111;
    let mode = if is_executable { plain | (plain & 0o444) >> 2 } else { plain };
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode))
}

/// Lets other threads go first when the cores are busy. Elsewhere than on Linux, the call would
/// slow the whole process.
#[cfg(feature = "http")]
pub fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        // SAFETY: it takes no pointer.
        unsafe { libc::nice(10) };
    }
}

/// A static glibc would load the system's plugins for looking names up, which are another glibc's.
#[cfg(feature = "http")]
pub fn resolve_without_plugins() {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::c_char;
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both strings end in a zero, and no other thread looks a name up yet.
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    }
}

/// Raises the limit on open files as far as the system allows, up to `wanted`.
#[cfg(feature = "http")]
pub fn allow_open_files(wanted: usize) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each pointer is to one live `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = (wanted as libc::rlim_t).clamp(limit.rlim_cur, limit.rlim_max);
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

pub fn host_name() -> Option<String> {
    let mut name = [0u8; 256];
    // SAFETY: the pointer and the length are those of one writable array.
    let status = unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    if status != 0 {
        return None;
    }
    Some(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy().into())
}
