//! A seccomp filter that leaves the process its memory, its clock and the streams that it has.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// All else fails with EPERM, so a new way to open, connect or execute is denied too.
const ALLOWED: &[libc::c_long] = &[
    libc::SYS_read,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_close,
    libc::SYS_ppoll,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_poll,
    // Memory.
    libc::SYS_brk,
    libc::SYS_mmap,
    libc::SYS_munmap,
    libc::SYS_mremap,
    libc::SYS_madvise,
    libc::SYS_mprotect,
    // The runtime: its locks, its clock and the seeds of its hash maps.
    libc::SYS_futex,
    libc::SYS_sched_yield,
    libc::SYS_clock_gettime,
    libc::SYS_getrandom,
    // This executable's path, for the `extract` command in a prompt.
    libc::SYS_readlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
    // Signals, and ending.
    libc::SYS_rt_sigreturn,
    libc::SYS_rt_sigprocmask,
    libc::SYS_restart_syscall,
    libc::SYS_sigaltstack,
    libc::SYS_setitimer,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_alarm,
    libc::SYS_exit,
    libc::SYS_exit_group,
];

/// Confines this thread, which is the server's only one, for good.
pub fn confine() -> Result<(), String> {
    let install = || -> Result<(), seccompiler::Error> {
        let rules = ALLOWED.iter().map(|call| (*call, Vec::new())).collect();
        let denied = SeccompAction::Errno(libc::EPERM as u32);
        let filter = SeccompFilter::new(
            rules,
            denied,
            SeccompAction::Allow,
            std::env::consts::ARCH.try_into()?,
        )?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    install().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::PermissionDenied;

    #[test]
    fn opening_listening_and_executing_are_denied() {
        let this = std::env::current_exe().unwrap();
        assert!(std::fs::File::open(&this).is_ok());
        let confined = std::thread::spawn(move || {
            super::confine().unwrap();
            [
                std::fs::File::open(&this).map(drop),
                std::net::TcpListener::bind("127.0.0.1:0").map(drop),
                std::process::Command::new("true").status().map(drop),
            ]
        });
        for attempt in confined.join().unwrap() {
            assert_eq!(attempt.unwrap_err().kind(), PermissionDenied);
        }
    }
}
