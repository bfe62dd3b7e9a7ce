//! A process and its descendants, on Unix.
#![expect(unsafe_code, reason = "the standard library has no signals and no process groups")]

use std::ffi::c_int;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

/// A family that is still growing after so many sweeps is given up.
const MAX_SWEEPS: usize = 100;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// All of it is killed when this is dropped. There is one at a time.
pub struct Family {
    pub first: Child,
    /// This process's children from before, which a shell may have left it.
    others: Vec<i32>,
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(SeqCst)
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // The family has its own group, which the terminal's signals do not reach.
        extern "C" fn interrupt(_: c_int) {
            IS_INTERRUPTED.store(true, SeqCst);
        }
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the handler only stores a flag. A signal that `nohup` ignores stays ignored.
            unsafe {
                if libc::signal(signal, interrupt as extern "C" fn(c_int) as libc::sighandler_t)
                    == libc::SIG_IGN
                {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
        // Orphans become this process's children, and the first one dies if this one is killed.
        #[cfg(target_os = "linux")]
        // SAFETY: `prctl` takes numbers here, and may be called between fork and exec.
        unsafe {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let others = children_of(std::process::id() as i32, &parents());
        Ok(Self { first: command.process_group(0).spawn()?, others })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // An agent starts its commands in groups of their own.
        for _ in 0..MAX_SWEEPS {
            let parents = parents();
            let mut own = children_of(std::process::id() as i32, &parents);
            own.retain(|id| !self.others.contains(id));
            let (mut all, mut next) = (own.clone(), 0);
            while let Some(&id) = all.get(next) {
                all.extend(children_of(id, &parents));
                next += 1;
            }
            // SAFETY: the calls take numbers, and a null pointer in place of a status.
            unsafe {
                libc::kill(-(self.first.id() as i32), libc::SIGKILL);
                for id in &all {
                    libc::kill(*id, libc::SIGKILL);
                }
                for id in &own {
                    libc::waitpid(*id, std::ptr::null_mut(), 0);
                }
            }
            if all.is_empty() {
                return;
            }
        }
    }
}

fn children_of(parent: i32, parents: &[(i32, i32)]) -> Vec<i32> {
    parents.iter().filter(|it| it.1 == parent).map(|it| it.0).collect()
}

/// Each process's id, with its parent's.
#[cfg(target_os = "linux")]
fn parents() -> Vec<(i32, i32)> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat =
            String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        // After the name, which may hold anything, come the state and the parent.
        Some((id, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn parents() -> Vec<(i32, i32)> {
    let mut ps = Command::new("/bin/ps");
    let Ok(ps) =
        ps.args(["-A", "-o", "pid=", "-o", "ppid="]).stdout(std::process::Stdio::piped()).spawn()
    else {
        return Vec::new();
    };
    let own = ps.id() as i32;
    let listed = ps.wait_with_output().map(|it| it.stdout).unwrap_or_default();
    let pair = |line: &str| {
        let mut ids = line.split_whitespace().map(str::parse);
        Some((ids.next()?.ok()?, ids.next()?.ok()?))
    };
    String::from_utf8_lossy(&listed).lines().filter_map(pair).filter(|it| it.0 != own).collect()
}
