//! `cargo build` and `skillbake build`.

use std::path::Path;
use std::process::Stdio;

use crate::client::{command, run};
use crate::fixture::{KITCHEN, ROOT, fresh, read, skill, skillbake, token, write};

const HEADER: &str = "LEEWAY HEADER - DO NOT REMOVE\nREGION: A\nTAG: A.B.C\nWHAT = a\nWHY = b\nWHO = c\nWHERE = d\nWHEN = e\nHOW = f\nLICENSE: MIT\n\n";

/// The build script fails before anything of the server is replaced.
fn cargo_build_fails(rule: &str, text: String, line: usize) {
    let folder = fresh(rule);
    write(&folder, "tea/SKILL.md", text);
    let mut cargo = command(env!("CARGO"), &["build", "--offline", "--tests", "--keep-going"]);
    // Cargo would take the variables that it gave this test for a change, and build all anew.
    for (name, _) in std::env::vars_os().filter(|(name, _)| {
        name.to_string_lossy().starts_with("CARGO_PKG_")
            || name == "CARGO_MANIFEST_DIR"
            || name == "OUT_DIR"
    }) {
        cargo.env_remove(name);
    }
    let ran = run(cargo.current_dir(ROOT).env("SKILLBAKE_SKILLS", &folder), "")
        .expect(101, &format!("error[{rule}]"));
    assert!(
        ran.err.contains(&format!("tea/SKILL.md:{line}:"))
            && ran.err.contains("= help: ")
            && ran.err.contains("1 error"),
        "{}",
        ran.err
    );
    assert!(!ran.err.contains(&token("")));
}

#[test]
fn a_missing_header_fails_cargo_build() {
    cargo_build_fails("headers-required", skill("tea", "Tea.", "tags: [a]\n", "Steep."), 1);
}

#[test]
fn a_missing_tag_fails_cargo_build() {
    cargo_build_fails("tags-required", skill("tea", "Tea.", "", &format!("{HEADER}Steep.")), 1);
}

#[test]
fn an_empty_body_fails_cargo_build() {
    cargo_build_fails("documentation", skill("tea", "Tea.", "tags: [a]\n", HEADER), 1);
}

#[test]
fn a_cycle_fails_cargo_build() {
    cargo_build_fails(
        "no-circular-deps",
        skill("tea", "Tea.", "tags: [a]\ndepends-on: [tea]\n", &format!("{HEADER}Steep.")),
        5,
    );
}

#[test]
fn a_secret_fails_cargo_build() {
    cargo_build_fails(
        "no-secrets-in-code",
        skill("tea", "Tea.", "tags: [a]\n", &format!("{HEADER}Use {}.", token("ghp_"))),
        17,
    );
}

fn build(folder: &Path, name: &str) -> std::process::Command {
    write(folder, &format!("{name}/{name}/SKILL.md"), skill(name, "A dish.", "", "Cook it."));
    skillbake(folder, &["build", name, "--profile", "standard", "-o", &format!("{name}.server")])
}

fn serves(folder: &Path, name: &str) {
    run(
        &mut command(
            folder.join(format!("{name}.server")),
            &["call", name, r#"{"instruction": "x"}"#],
        ),
        "",
    )
    .expect(0, "Cook it.");
}

#[test]
fn builds_at_once_or_killed_never_give_a_wrong_or_partial_server() {
    let (folder, _warm) = (fresh("concurrent"), &*KITCHEN);
    let quiet =
        |name| build(&folder, name).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    for mut child in ["soup", "stew", "pie"].map(quiet) {
        assert!(child.wait().unwrap().success());
    }
    for milliseconds in [30, 150, 400] {
        let mut child = quiet("pie");
        std::thread::sleep(std::time::Duration::from_millis(milliseconds));
        let _ = child.kill();
        child.wait().unwrap();
        run(&mut build(&folder, "stew"), "").expect(0, "wrote");
        ["soup", "stew", "pie"].iter().for_each(|name| serves(&folder, name));
    }
}

#[test]
fn a_build_that_cannot_succeed_says_why_and_leaves_the_previous_file() {
    let folder = fresh("failing");
    write(&folder, "soup.server", "previous");
    run(build(&folder, "soup").arg("--locked"), "").expect(1, "lock-mismatch");
    run(build(&folder, "soup").env("RUSTC", "no-such-rustc"), "").expect(2, "rustup.rs");
    run(build(&folder, "soup").args(["--target", "sparc64-unknown-linux-gnu"]), "")
        .expect(2, "rustup target add");
    run(build(&folder, "soup").args(["--target", "abacus"]), "").expect(2, "no target `abacus`");
    let no_crates = fresh("failing-home");
    run(
        build(&folder, "soup")
            .arg("--offline")
            .env("CARGO_HOME", &no_crates)
            .env("SKILLBAKE_CACHE", &no_crates),
        "",
    )
    .expect(2, "skillbake vendor");
    assert_eq!(read(&folder, "soup.server"), "previous");
    let onto_itself = ["build", "soup", "--profile", "standard", "-o", "soup/soup/SKILL.md"];
    run(&mut skillbake(&folder, &onto_itself), "").expect(2, "is a file of the library");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_is_static_and_holds_no_path_of_its_library() {
    let bytes = std::fs::read(&*KITCHEN).unwrap();
    for needle in ["/ld-linux", "kitchen-library"] {
        assert!(
            memchr::memmem::find(
                &bytes[..if needle.starts_with('/') { 4096 } else { bytes.len() }],
                needle.as_bytes()
            )
            .is_none(),
            "{needle}"
        );
    }
}

#[test]
fn identical_files_are_embedded_once() {
    let folder = fresh("twins");
    let shared = "The same text in two skills, as a source and as it is served.";
    for name in ["soup", "stew"] {
        write(&folder, &format!("soup/{name}/SKILL.md"), skill(name, "A dish.", "", "Cook it."));
        write(&folder, &format!("soup/{name}/notes.txt"), shared);
    }
    run(&mut build(&folder, "soup"), "").expect(0, "wrote");
    let server = std::fs::read(folder.join("soup.server")).unwrap();
    assert_eq!(memchr::memmem::find_iter(&server, shared).count(), 1);
}

#[test]
fn cargo_has_nothing_to_warn_of() {
    let (folder, _warm) = (fresh("quiet"), &*KITCHEN);
    let ran = run(&mut build(&folder, "soup"), "").expect(0, "wrote");
    assert!(!ran.err.contains("warning:"), "{}", ran.err);
}
