//! The server, with the library that was compiled for it.

// Rust's own start-up reads `/proc/self/maps` on glibc, and the server opens no file.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

include!(env!("SKILLBAKE_CATALOG"));

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "this is the program's one `main`, and it has the C signature")]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    skillbake_server::run(&CATALOG, Vec::new()).into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    skillbake_server::run(&CATALOG, Vec::new()).into()
}
