//! `cargo build` and `skillbake build`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
#[cfg(unix)]
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use crate::client::{assert_has, command, run};
use crate::fixture::{ROOT, TEMPLATES, fresh, read, skill, skillbake, token, write};

const HEADER: &str = "LEEWAY HEADER - DO NOT REMOVE\nREGION: A\nTAG: A.B.C\nWHAT = a\nWHY = b\nWHO = c\nWHERE = d\nWHEN = e\nHOW = f\nLICENSE: MIT\n\n";

/// The build script fails before anything of the server is replaced.
#[test]
fn each_violation_fails_cargo_build_with_its_place_and_its_fix() {
    let (folder, tagged, whole) = (fresh("violations"), "tags: [a]\n", format!("{HEADER}Steep."));
    let violations = [
        ("headers-required", "tea", tagged, "Steep.".into(), 1),
        ("tags-required", "soup", "", whole.clone(), 1),
        ("documentation", "pie", tagged, HEADER.into(), 1),
        ("no-circular-deps", "stew", "tags: [a]\ndepends-on: [stew]\n", whole, 5),
        ("no-secrets-in-code", "cake", tagged, format!("{HEADER}Use {}.", token("ghp_")), 17),
    ];
    for (_, name, keys, body, _) in &violations {
        write(&folder, &format!("{name}/SKILL.md"), skill(name, name, keys, body));
    }
    let mut cargo = command(env!("CARGO"), &["build", "--offline", "--tests", "--keep-going"]);
    // Cargo would take the variables that it gave this test for a change, and build all anew.
    for (name, _) in std::env::vars_os().filter(|(name, _)| {
        name.to_string_lossy().starts_with("CARGO_PKG_")
            || name == "CARGO_MANIFEST_DIR"
            || name == "OUT_DIR"
    }) {
        cargo.env_remove(name);
    }
    let ran = run(cargo.current_dir(ROOT).env("SKILLBAKE_SKILLS", &folder), "");
    let said = ran.expect(101, "5 errors").err.replace('\\', "/");
    for (rule, name, .., line) in violations {
        let from_it = said.split_once(&format!("error[{rule}]")).expect(rule).1;
        let diagnostic = from_it.split("error[").next().unwrap();
        assert_has(diagnostic, &[&format!("{name}/SKILL.md:{line}:"), "= help: "]);
    }
    assert!(!said.contains(&token("")));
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
fn call_shows_a_damaged_text_and_spells_out_what_is_invisible() {
    let folder = fresh("damaged");
    write(&folder, "soup/soup/notes.md", b"It\x92s h\0ot\xe2\x80\x8b.");
    run(&mut build(&folder, "soup"), "").expect(0, "1 warning");
    let call = ["call", "skill_read", r#"{"name": "soup", "path": "notes.md"}"#];
    let server = || command(folder.join("soup.server"), &call);
    run(&mut server(), "").expect(0, "It\u{fffd}s hot<U+200B>.");
    run(server().arg("--json"), "").expect(0, r"s hot\u200b.");
}

#[test]
fn builds_at_once_each_give_their_own_server() {
    let folder = fresh("concurrent");
    let quiet =
        |name| build(&folder, name).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    for mut child in ["soup", "stew", "pie"].map(quiet) {
        assert!(child.wait().unwrap().success());
    }
    for name in ["soup", "stew", "pie"] {
        serves(&folder, name);
    }
}

/// The system kills a process at the write that takes a file past the limit on its size.
#[cfg(unix)]
#[test]
fn a_build_that_is_killed_in_mid_write_leaves_the_previous_server() {
    let folder = fresh("killed");
    run(&mut build(&folder, "soup"), "").expect(0, "wrote");
    let previous = fs::read(folder.join("soup.server")).unwrap();
    write(&folder, "soup/soup/more.txt", "So that the next server differs.");
    let again = build(&folder, "soup");
    let status = command("sh", &["-c", "ulimit -c 0 && ulimit -f 1024 && exec \"$@\"", "sh"])
        .arg(again.get_program())
        .args(again.get_args())
        .env("SKILLBAKE_TEMPLATES", &*TEMPLATES)
        .current_dir(&folder)
        .stderr(Stdio::null())
        .status()
        .unwrap();
    assert_eq!(status.signal(), Some(libc::SIGXFSZ));

    let mut files = folder.read_dir().unwrap().map(|entry| entry.unwrap());
    let unfinished =
        files.find(|file| file.file_name().to_string_lossy().starts_with(".skillbake-"));
    let unfinished = fs::read(unfinished.unwrap().path()).unwrap();
    assert!((1..previous.len()).contains(&unfinished.len()) && unfinished[..4] == previous[..4]);
    assert!(fs::read(folder.join("soup.server")).unwrap() == previous);
    serves(&folder, "soup");
    run(&mut build(&folder, "soup"), "").expect(0, "wrote");
    assert!(fs::read(folder.join("soup.server")).unwrap() != previous);
}

#[test]
fn a_build_that_cannot_succeed_says_why_and_leaves_the_previous_file() {
    let folder = fresh("failing");
    write(&folder, "soup.server", "previous");
    run(build(&folder, "soup").arg("--locked"), "").expect(1, "lock-mismatch");
    run(build(&folder, "soup").args(["--templates", "gone"]), "").expect(2, "no folder `gone`");
    let uninstalled =
        run(build(&folder, "soup").args(["--target", "sparc64-unknown-linux-gnu"]), "");
    assert_has(&uninstalled.expect(2, "").err, &["rustup target add", "There are templates for"]);
    run(build(&folder, "soup").args(["--target", "abacus"]), "").expect(2, "no target `abacus`");

    let empty = fresh("failing-home");
    let without_templates = || {
        let mut build = build(&folder, "soup");
        build.env_remove("SKILLBAKE_TEMPLATES").env("SKILLBAKE_CACHE", &empty);
        build
    };
    let no_rust = run(without_templates().env("RUSTC", "no-such-rustc"), "").expect(2, "");
    assert_has(&no_rust.err, &["there is no template", "rustup.rs", "--templates"]);
    run(without_templates().arg("--offline").env("CARGO_HOME", &empty), "")
        .expect(2, "skillbake vendor");
    assert_eq!(read(&folder, "soup.server"), "previous");
    let onto_itself = ["build", "soup", "--profile", "standard", "-o", "soup/soup/SKILL.md"];
    run(&mut skillbake(&folder, &onto_itself), "").expect(2, "is a file of the library");
}

#[test]
fn the_same_library_gives_the_same_bytes_from_any_folder_and_with_no_program_to_run() {
    let [here, there] = ["same-here", "same-there"].map(|name| {
        let folder = fresh(name);
        let mut build = build(&folder, "soup");
        build.arg("--dist").env("PATH", "").env_remove("CARGO").env_remove("RUSTC");
        run(&mut build, "").expect(0, "wrote");
        ["", ".sha256", ".cdx.json"].map(|suffix| {
            fs::read(folder.join(format!("soup.server{EXE_SUFFIX}{suffix}"))).unwrap()
        })
    });
    assert!(here == there);
    assert_has(&String::from_utf8_lossy(&here[2]), &["rustc 1.", "pkg:cargo/rmcp@", "skill:soup"]);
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
    let server = fs::read(folder.join(format!("soup.server{EXE_SUFFIX}"))).unwrap();
    assert_eq!(memchr::memmem::find_iter(&server, shared).count(), 1);
}

/// The linker passes over a line that matches nothing, so a start would only get slower.
#[cfg(target_os = "linux")]
#[test]
fn each_of_our_functions_that_the_linker_is_told_of_exists() {
    let template = fs::read(env!("CARGO_BIN_EXE_skillbake-template")).unwrap();
    let has = |name: &str| memchr::memmem::find(&template, name.as_bytes()).is_some();
    // A user's newer Rust may name functions otherwise than the one that compiles a release.
    if !has("_ZN16skillbake_server") && std::env::var_os("SKILLBAKE_NO_SKIPS").is_none() {
        return;
    }
    let script = read(ROOT.as_ref(), "src/start-up.ld");
    let names =
        script.lines().filter_map(|line| line.trim().strip_prefix("*(.text.")?.split('*').next());
    let ours = Vec::from_iter(names.filter(|name| name.contains("skillbake")));
    let missing = Vec::from_iter(ours.iter().filter(|name| !has(name)));
    assert!(ours.len() > 50 && missing.is_empty(), "run benches/start-up.sh, for {missing:#?}");
}
