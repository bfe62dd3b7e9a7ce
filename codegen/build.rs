//! Tells the command where the server's code is, so that it can embed it, and what it runs on.
//! It also generates the scanner's table for the built-in formats.

use std::path::Path;

fn main() {
    // `cargo package` takes nothing from above the package, and turns the links in `server/` into
    // files. A checkout does without the links, which a clone on Windows may not have.
    let packaged = Path::new("Cargo.toml.orig").exists();
    for (name, in_package, in_checkout) in [
        ("SERVER_SRC", "server/src", "../src"),
        ("SERVER_MANIFEST", "server/server.toml", "../Cargo.toml"),
        ("SERVER_LOCK", "server/server.lock", "../Cargo.lock"),
        ("CRATES", "server/crates", "../crates"),
        ("STARTER", "server/skills", "../skills"),
    ] {
        let path = if packaged { in_package } else { in_checkout };
        println!("cargo::rustc-env=SKILLBAKE_{name}={path}");
    }
    let host = std::env::var("TARGET").expect("cargo sets it");
    println!("cargo::rustc-env=SKILLBAKE_HOST={host}");
    let table = skillbake_secrets::build_table(&[]).expect("the built-in formats are valid");
    let out = std::env::var_os("OUT_DIR").expect("cargo sets it");
    std::fs::write(Path::new(&out).join("secrets.table"), table).expect("cargo made the folder");
    println!("cargo::rerun-if-changed=build.rs");
}
