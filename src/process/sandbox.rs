//! A seccomp filter that leaves the process its memory, its clock and the streams that it has.

use std::mem::offset_of;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_MISC, BPF_RET, BPF_W};
use seccompiler::sock_filter;

/// `AUDIT_ARCH_*` of `linux/audit.h`. Another architecture's calls have other numbers.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// Copies the accumulator to the index register.
const BPF_TAX: u32 = 0;

/// The calls that every request makes.
const FREQUENT: &[libc::c_long] = &[libc::SYS_read, libc::SYS_write];

/// All other calls fail with EPERM, so a new way to open, connect or execute is denied too.
const RARE: &[libc::c_long] = &[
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
pub fn confine() -> std::io::Result<()> {
    seccompiler::apply_filter(&filter()).map_err(std::io::Error::other)
}

/// The kernel runs a new filter on every call number, to learn which calls need no filter. With
/// a generated one, that took a fifth of the server's start. It gives up at an instruction that it
/// does not expect, so one such stands after the frequent calls.
fn filter() -> Vec<sock_filter> {
    let statement = |code: u32, k: u32| sock_filter { code: code as u16, jt: 0, jf: 0, k };
    let load = |offset: usize| statement(BPF_LD | BPF_W | BPF_ABS, offset as u32);
    let skip_if = |value: u32, skipped: usize| sock_filter {
        jt: skipped as u8,
        ..statement(BPF_JMP | BPF_JEQ | BPF_K, value)
    };
    let verdict = |action: u32| statement(BPF_RET | BPF_K, action);

    // It is written from the end, so that each jump knows how far away the last instruction is.
    let mut reversed = vec![
        verdict(libc::SECCOMP_RET_ALLOW),
        verdict(libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
    ];
    for call in RARE {
        reversed.push(skip_if(*call as u32, reversed.len() - 1));
    }
    reversed.push(statement(BPF_MISC | BPF_TAX, 0));
    for call in FREQUENT {
        reversed.push(skip_if(*call as u32, reversed.len() - 1));
    }
    let start = [
        load(offset_of!(libc::seccomp_data, arch)),
        skip_if(ARCHITECTURE, 1),
        verdict(libc::SECCOMP_RET_KILL_PROCESS),
        load(offset_of!(libc::seccomp_data, nr)),
    ];
    start.into_iter().chain(reversed.into_iter().rev()).collect()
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
