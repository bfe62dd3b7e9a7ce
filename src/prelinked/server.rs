//! The whole server as a static library, whose catalog is left for the linker to supply.
#![expect(unsafe_code, reason = "its two ends are symbols of the linker")]

use skillbake_server::Catalog;

// SAFETY: `catalog.rs` defines it with this type, compiled against the same build of the server.
unsafe extern "Rust" {
    safe static SKILLBAKE_CATALOG: &'static Catalog;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    skillbake_server::run(SKILLBAKE_CATALOG, Vec::new()).into()
}
