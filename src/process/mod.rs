//! What the server asks of the operating system: signals, raw standard streams, and a sandbox.

pub mod baked;
pub mod git;
pub mod log;
#[cfg(not(unix))]
mod portable;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod sandbox;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub use portable::*;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use sandbox::confine;
#[cfg(unix)]
pub use unix::*;

/// What Linux and macOS give a main thread. Parsing a command takes the most of it.
pub const STACK_SIZE: usize = 8 << 20;

/// What a server says when its library is not where `build` put it.
pub const DAMAGED: &str = "this executable is damaged: its skills are missing, as happens when a \
    file is cut short or a tool rewrites it; get a new copy, or run `skillbake build` again";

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
