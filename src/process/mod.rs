//! What the server asks of the operating system: signals, raw standard streams, and a sandbox.

mod damage;
pub mod git;
pub mod log;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod sandbox;
mod stack;

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

pub mod baked;

#[cfg(not(unix))]
pub use portable::*;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use sandbox::confine;
pub use stack::STACK_SIZE;
#[cfg(unix)]
pub use unix::*;

/// Says why there is no sandbox here.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn confine() -> std::io::Result<()> {
    Err(std::io::Error::other("it needs Linux on x86-64 or AArch64"))
}

/// From the environment alone: a static executable cannot ask the system's user database.
pub fn home() -> Option<std::path::PathBuf> {
    let home = std::env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
    home.filter(|home| !home.is_empty()).map(Into::into)
}
