//! `inspect`, `verify`, `export` and `import`.

use std::io::Read;
use std::path::Path;

use crate::client::{Ran, assert_has, command, run};
use crate::fixture::{KITCHEN, build, fresh, read, skill, skillbake, token, write};

fn server(server: &Path, folder: &Path, args: &[&str]) -> Ran {
    run(command(server, args).current_dir(folder), "")
}

#[test]
fn inspect_reads_a_server_and_verify_names_what_differs() {
    let folder = fresh("inspect");
    let inspect = |args: &[&str]| run(skillbake(&folder, &["inspect"]).args(args), "");
    let path = KITCHEN.to_str().unwrap();
    let parts = [
        "kitchen 2.0.0",
        "rustc 1.",
        "standard",
        "rules off: token-budget",
        "The picture is to come",
        "TIER-0 protect-ci",
        "script: scripts/timer.sh",
        "2 agents",
    ];
    assert_has(&inspect(&[path]).expect(0, "").out, &parts);
    let lock = inspect(&[path, "--format", "lock"]).out;
    assert_eq!(lock.matches("\n      \"files\"").count(), 11);
    write(&folder, "approved", &lock);
    server(&KITCHEN, &folder, &["verify", "--lock", "approved"]).expect(0, "match the lock file");
    write(
        &folder,
        "approved",
        lock.replace("\"manual.txt\": \"sha256:", "\"manual.txt\": \"sha256:0")
            .replace("\"porter\"", "\"valet\""),
    );
    assert_has(
        &server(&KITCHEN, &folder, &["verify", "--lock", "approved"]).expect(1, "").out,
        &["`kettle`: file `manual.txt` was changed", "agent `porter` was added"],
    );
    inspect(&["approved"]).expect(2, "not a skillbake server");
}

#[cfg(target_os = "linux")]
#[test]
fn one_changed_byte_of_content_is_found() {
    let (folder, original) = (fresh("tampered"), std::fs::read(&*KITCHEN).unwrap());
    for (text, says) in [
        ("Descale monthly.", "`kettle`: file `manual.txt`"),
        ("# Executing: Green", "not what was compiled"),
        ("Workflows hold", "not what was compiled"),
    ] {
        let mut bytes = original.clone();
        bytes[memchr::memmem::find(&original, text.as_bytes()).unwrap() + 3] ^= 1;
        write(&folder, "bytes", bytes);
        // A file that this process wrote could still be open in a child of another test.
        run(
            command("sh", &["-c", "cp bytes server && chmod +x server && ./server verify"])
                .current_dir(&folder),
            "",
        )
        .expect(1, says);
        run(&mut skillbake(&folder, &["inspect", "bytes"]), "").expect(1, "do not run it");
    }
}

#[cfg(unix)]
#[test]
fn export_import_and_build_give_the_same_digest() {
    let folder = fresh("round-trip");
    write(&folder, "Lone Skill/SKILL.md", "---\ndescription: Alone.\n---\nIt has no name.");
    let lone = build(&folder.join("Lone Skill"), "lone", &["--profile", "standard"]);
    for (path, text) in [
        ("a/SKILL.md", skill("a", "A.", "depends-on: [copy/b, by-link/c, 紅茶]\n", "x")),
        ("b/SKILL.md", skill("b", "B.", "", "x")),
        ("copy/b/SKILL.md", skill("b", "B.", "", "x")),
        ("real/c/SKILL.md", skill("c", "C.", "", "x")),
        ("black/SKILL.md", skill("紅茶", "Black tea.", "", "Boiling.")),
        ("LICENSE", "Ours.".into()),
    ] {
        write(&folder.join("with-links"), path, text);
    }
    std::os::unix::fs::symlink("../b", folder.join("with-links/a/b")).unwrap();
    std::os::unix::fs::symlink("real", folder.join("with-links/by-link")).unwrap();
    let linked = build(&folder.join("with-links"), "linked", &["--profile", "standard"]);
    server(&linked, &folder, &["call", "skill_load", r#"{"name": "紅茶"}"#]).expect(0, "Boiling.");
    for (name, original) in [("many", &*KITCHEN), ("one", &lone), ("linked", &linked)] {
        let file = format!("{name}.tar.gz");
        server(original, &folder, &["export", "-o", &file]).expect(0, "wrote");
        let code = server(original, &folder, &["export", "--code"]).out;
        assert_eq!(code.lines().count(), 1);
        run(
            &mut skillbake(&folder, &["import", "-", "--preview", "-o", name]),
            code.replace('A', "A\r\n"),
        )
        .expect(0, "digest:");
        assert!(!folder.join(name).exists());
        run(&mut skillbake(&folder, &["import", &file, "-o", name]), "")
            .expect(0, &format!("skillbake build {name} -o"));
        let again = build(&folder.join(name), "again", &[]);
        assert_eq!(
            server(&again, &folder, &["--version"]).out,
            server(original, &folder, &["--version"]).expect(0, "sha256:").out
        );
    }
    assert_eq!(read(&folder, "linked/LICENSE"), "Ours.");
    write(&folder, "many/mine.txt", "mine");
    run(&mut skillbake(&folder, &["import", "many.tar.gz", "-o", "many"]), "").expect(2, "--force");
    run(&mut skillbake(&folder, &["import", "many.tar.gz", "-o", "many", "--force"]), "")
        .expect(0, "many.old-1");
    assert_eq!(read(&folder, "many.old-1/mine.txt"), "mine");
    server(&lone, &folder, &["export", "-o", "many.tar.gz"]).expect(2, "--force");
}

#[test]
fn import_refuses_a_damaged_or_hostile_bundle_and_leaves_nothing() {
    let folder = fresh("hostile");
    server(&KITCHEN, &folder, &["export", "-o", "good"]).expect(0, "");
    let good = std::fs::read(folder.join("good")).unwrap();
    let with = |path: &str, kind: tar::EntryType, size: u64, text: &str| {
        let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        let mut original = tar::Archive::new(flate2::read::GzDecoder::new(&good[..]));
        for entry in original
            .entries()
            .unwrap()
            .map(Result::unwrap)
            .filter(|entry| *entry.path_bytes() != *path.as_bytes())
        {
            builder.append(&entry.header().clone(), entry).unwrap();
        }
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size.max(text.len() as u64));
        header.set_cksum();
        builder.append(&header, text.as_bytes().take(1 << 20)).unwrap();
        builder.into_inner().unwrap().finish().unwrap()
    };
    let file = |path: &str, text: &str| with(path, tar::EntryType::Regular, 0, text);
    let mut flipped = good.clone();
    flipped[good.len() - 6] ^= 1;
    for (bundle, status, says) in [
        (good[..good.len() / 2].to_vec(), 2, "damaged"),
        (flipped, 2, "damaged"),
        (b"PK".to_vec(), 2, "not one that"),
        (file("library/../../escaped", "x"), 2, "leaves the library's folder"),
        (file("/escaped", "x"), 2, "leaves the library's folder"),
        (file("library/.git/config", "x"), 2, "leaves the library's folder"),
        (with("library/link", tar::EntryType::Symlink, 0, ""), 2, "is a link"),
        (with("library/huge", tar::EntryType::Regular, 1 << 40, ""), 2, "oversized"),
        (file("manifest.json", "{\"bundle\": 2}"), 2, "update skillbake"),
        (file("library/skillbake.toml", "[[layer]]\npath = \"../..\""), 2, "this path leaves"),
        (
            file("library/extra/SKILL.md", &skill("extra", "Extra.", "", "x")),
            2,
            "skill `extra` was added",
        ),
        (file("library/notes.sh", "x"), 2, "`notes.sh` is no part of"),
        (file("library/long/key.txt", &token("ghp_")), 1, "no-secrets-in-code"),
    ] {
        write(&folder, "bad", bundle);
        run(&mut skillbake(&folder, &["import", "bad"]), "").expect(status, says);
        assert_eq!(folder.read_dir().unwrap().count(), 2, "{says}");
    }
}
