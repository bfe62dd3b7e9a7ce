//! The generated catalog as an object of data alone, under the name that `server.rs` looks for.

include!(env!("SKILLBAKE_CATALOG"));

#[expect(unsafe_code, reason = "no other symbol has this name")]
#[unsafe(no_mangle)]
static SKILLBAKE_CATALOG: &skillbake_server::Catalog = &CATALOG;
